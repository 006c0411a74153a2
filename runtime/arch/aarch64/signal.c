/* Reads and changes the registers that a signal's handler will return to. */
#include "runtime/arch/arch.h"

#include <string.h>
#include <ucontext.h>

/* In context.S: resumes the context that the stack pointer is at. */
void scl_arch_resume(void);

uintptr_t scl_arch_interrupted_at(const void *signal_context)
{
    return ((const ucontext_t *)signal_context)->uc_mcontext.pc;
}

uintptr_t scl_arch_interrupted_stack(const void *signal_context, uintptr_t *link)
{
    enum { LINK_REGISTER = 30 };
    const mcontext_t *registers = &((const ucontext_t *)signal_context)->uc_mcontext;
    *link = registers->regs[LINK_REGISTER];
    return registers->sp;
}

void scl_arch_divert(void *signal_context, void *context)
{
    mcontext_t *registers = &((ucontext_t *)signal_context)->uc_mcontext;
    registers->sp = (uintptr_t)context;
    registers->pc = (uintptr_t)scl_arch_resume;
}

/* One of the records that follow the registers has the exception's syndrome. Without it, this says that it was. */
bool scl_arch_fault_writes(const void *signal_context)
{
    enum { SYNDROME_MAGIC = 0x45535201, IS_WRITE = 1 << 6 };
    struct {
        uint32_t magic, bytes;
        uint64_t syndrome;
    } record;
    const unsigned char *at = ((const ucontext_t *)signal_context)->uc_mcontext.__reserved;
    for (memcpy(&record, at, sizeof record); record.magic && record.magic != SYNDROME_MAGIC;) {
        at += record.bytes;
        memcpy(&record, at, sizeof record);
    }
    return !record.magic || record.syndrome & IS_WRITE;
}
