/* Reads and changes the registers that a signal's handler will return to. */
#include "runtime/arch/arch.h"

#include <ucontext.h>

/* In context.S: resumes the context that the stack pointer is at. */
void scl_arch_resume(void);

uintptr_t scl_arch_interrupted_at(const void *signal_context)
{
    return (uintptr_t)((const ucontext_t *)signal_context)->uc_mcontext.gregs[REG_RIP];
}

uintptr_t scl_arch_interrupted_stack(const void *signal_context, uintptr_t *link)
{
    *link = 0;
    return (uintptr_t)((const ucontext_t *)signal_context)->uc_mcontext.gregs[REG_RSP];
}

void scl_arch_divert(void *signal_context, void *context)
{
    enum { DIRECTION_FLAG = 1 << 10 };
    greg_t *registers = ((ucontext_t *)signal_context)->uc_mcontext.gregs;
    registers[REG_RSP] = (greg_t)context;
    registers[REG_RIP] = (greg_t)scl_arch_resume;
    registers[REG_EFL] &= ~DIRECTION_FLAG;
}

bool scl_arch_fault_writes(const void *signal_context)
{
    enum { IS_WRITE = 1 << 1 };
    return ((const ucontext_t *)signal_context)->uc_mcontext.gregs[REG_ERR] & IS_WRITE;
}
