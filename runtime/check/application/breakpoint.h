/* Notices one thread's accesses to one byte, through a debug register of the processor. It needs no signal and no page
 * of its own, but a thread has only about four, and many sandboxes forbid them. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

struct scl_breakpoint;

/* Returns NULL if there is none to be had. A child process does not inherit it. */
struct scl_breakpoint *scl_breakpoint_set(uint64_t address, pid_t thread);

/* Each returns the first access by the application's own code as a call of runtime/check/calls.h, or 0. Accepts NULL.
 */
uint32_t scl_breakpoint_find_hit(const struct scl_breakpoint *breakpoint);
uint32_t scl_breakpoint_remove(struct scl_breakpoint *breakpoint);
