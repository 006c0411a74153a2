/* libsoftcl-debug.so: the symbols that gdb watches for generated code, and those that its script uses.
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

/* The global id, the local id and the group's id, in three dimensions each. */
enum { SCL_DEBUGGER_IDS = 9, SCL_DEBUGGER_MOST_BOXES = 16 };

/* The work-items that some breakpoints are for. tools/gdb/softcl_gdb/focus.py writes it while the process is stopped.
 */
struct scl_debugger_focus {
    uint64_t
        is_asleep; /* The driver sets it while another work-item runs, and calls scl_debugger_notice at a change. */
    uint64_t box_count;
    struct {
        uint64_t least, most;
    } boxes[SCL_DEBUGGER_MOST_BOXES][SCL_DEBUGGER_IDS];
};

__attribute__((visibility("default"))) extern struct scl_debugger_focus scl_debugger_focus;
__attribute__((visibility("default"))) void scl_debugger_notice(void);
