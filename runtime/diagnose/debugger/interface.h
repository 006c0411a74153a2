/* libsoftcl-debug.so: the two symbols that gdb watches for generated code.
 *
 * gdb needs them exported, which the driver's own library must not do, and it loads the script that lies beside this
 * one only into a process that asked for debugging.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* gdb's struct jit_code_entry. */
struct scl_debugger_entry {
    struct scl_debugger_entry *next, *previous;
    char *object;
    uint64_t bytes;
};

/* Adds or removes an entry, and lets gdb see that. One thread at a time. */
typedef void scl_debugger_change(struct scl_debugger_entry *entry, bool adding);
__attribute__((visibility("default"))) scl_debugger_change scl_debugger_change_list;
