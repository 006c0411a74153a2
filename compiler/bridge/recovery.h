/* Turns LLVM's fatal errors, and our own, into the failure of one job. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Ends the calling thread's job at once, with `reason` in its log. */
__attribute__((noreturn)) void scl_recovery_abandon(const char *reason);

#ifdef __cplusplus
}
#endif
