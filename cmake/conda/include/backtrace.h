/* conda-forge's GCC has libbacktrace only inside libstdc++exp.a, with a prefix on its names and no header. */
#pragma once

#include <stdint.h>

struct backtrace_state;

typedef void (*backtrace_error_callback)(void *argument, const char *message, int error);
typedef int (*backtrace_full_callback)(void *argument, uintptr_t address, const char *file, int line,
                                       const char *function);
typedef void (*backtrace_syminfo_callback)(void *argument, uintptr_t address, const char *name, uintptr_t start,
                                           uintptr_t bytes);

struct backtrace_state *backtrace_create_state(const char *program, int is_threaded, backtrace_error_callback fail,
                                               void *argument) __asm__("__glibcxx_backtrace_create_state");
int backtrace_pcinfo(struct backtrace_state *state, uintptr_t address, backtrace_full_callback found,
                     backtrace_error_callback fail, void *argument) __asm__("__glibcxx_backtrace_pcinfo");
int backtrace_syminfo(struct backtrace_state *state, uintptr_t address, backtrace_syminfo_callback found,
                      backtrace_error_callback fail, void *argument) __asm__("__glibcxx_backtrace_syminfo");
