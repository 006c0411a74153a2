/* Threads of the driver's that stand in for an application's thread when its own stack will not do.
 *
 * A worker would not serve: all of them may be busy with kernels that wait for the very command in question.
 */
#pragma once

#include "runtime/base/fork.h"

#include <stdbool.h>
#include <stddef.h>

/* Runs function(argument) on this thread if scl_stack_available_bytes() is at least `stack_bytes`. Else a proxy thread
 * runs it, on a stack of the usual size, while this thread waits. Returns false, having run nothing, if no proxy thread
 * can be started. */
bool scl_proxy_call(size_t stack_bytes, void (*function)(void *), void *argument);

extern const struct scl_fork_handlers scl_proxy_fork_handlers;
