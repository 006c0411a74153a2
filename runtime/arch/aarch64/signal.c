/* Reads and changes the registers that a signal's handler will return to. */
#include "runtime/arch/arch.h"

#include <ucontext.h>

/* In context.S: resumes the context that the stack pointer is at. */
void scl_arch_resume(void);

uintptr_t scl_arch_interrupted_at(const void *signal_context)
{
    return ((const ucontext_t *)signal_context)->uc_mcontext.pc;
}

void scl_arch_divert(void *signal_context, void *context)
{
    mcontext_t *registers = &((ucontext_t *)signal_context)->uc_mcontext;
    registers->sp = (uintptr_t)context;
    registers->pc = (uintptr_t)scl_arch_resume;
}
