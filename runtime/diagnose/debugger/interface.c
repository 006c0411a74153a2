/* gdb's interface for JIT compilers. */
#include "runtime/diagnose/debugger/interface.h"

#include <stddef.h>

enum { VERSION = 1, REGISTER = 1, UNREGISTER = 2 };

/* NOLINTBEGIN(bugprone-reserved-identifier): gdb looks for these names. */

__attribute__((visibility("default"))) struct {
    uint32_t version, action;
    struct scl_debugger_entry *changed, *first;
} __jit_debug_descriptor = {.version = VERSION};

/* gdb keeps a breakpoint here. */
__attribute__((visibility("default"), noinline)) void __jit_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
}

void scl_debugger_change_list(struct scl_debugger_entry *entry, bool adding)
{
    if (adding) {
        entry->previous = NULL;
        entry->next = __jit_debug_descriptor.first;
    }
    *(entry->previous ? &entry->previous->next : &__jit_debug_descriptor.first) = adding ? entry : entry->next;
    if (entry->next)
        entry->next->previous = adding ? entry : entry->previous;
    __jit_debug_descriptor.changed = entry;
    __jit_debug_descriptor.action = adding ? REGISTER : UNREGISTER;
    __jit_debug_register_code();
}

/* NOLINTEND(bugprone-reserved-identifier) */

struct scl_debugger_focus scl_debugger_focus;

/* The script keeps a breakpoint here. */
void scl_debugger_notice(void)
{
    __asm__ volatile("nop" ::: "memory");
}
