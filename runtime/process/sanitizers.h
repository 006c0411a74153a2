/* What the driver tells Valgrind and LeakSanitizer, so that they report only on the application that they are run on.
 * Without them, each call costs a few instructions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool scl_sanitizers_have_valgrind(void);

/* Valgrind takes a short jump of the stack pointer for a call or a return, unless it knows both stacks. Returns the id
 * by which to forget the stack. */
unsigned scl_sanitizers_add_stack(void *bottom, size_t bytes);
void scl_sanitizers_remove_stack(unsigned id);

/* Valgrind forbids the unused part of a stack, until it is told that the memory has another purpose. */
void scl_sanitizers_reuse(void *start, size_t bytes);

/* Makes any access a report, until the memory is reused. */
void scl_sanitizers_forbid(void *start, size_t bytes);

/* Whether copying would change nothing. Either side may have bytes that were never set. */
bool scl_sanitizers_already_holds(void *to, const void *from, size_t bytes);

/* Around a job of the compiler, on the job's stack, of which it may use `bytes` below `top`. Clang copies and tests
 * bits that it never set, and what it allocates is known only to that stack if the process exits meanwhile. */
void scl_sanitizers_begin_job(const char *top, size_t bytes);
void scl_sanitizers_end_job(const char *top, size_t bytes, const void *result, size_t result_bytes);
