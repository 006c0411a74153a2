/* Turns LLVM's fatal errors, and our own, into the failure of one job. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Calls job(argument). If that is abandoned, returns false with the reason; no destructor has run. Signals are not
 * caught: their handlers belong to the application. */
bool scl_recovery_run(void (*job)(void *), void *argument, char *reason, size_t reason_bytes);

/* Ends the calling thread's job at once, with `reason` in its log. */
__attribute__((noreturn)) void scl_recovery_abandon(const char *reason);

#ifdef __cplusplus
}
#endif
