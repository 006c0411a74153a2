/* The floating-point mode, and the hint for spinning. */
#include "runtime/arch/arch.h"

/* With no bit set, the control register rounds to nearest and traps nothing. */
enum { FLUSH_DENORMALS = 1 << 24 };

/* The control register goes in the low half, and the sticky flags in the high one. */
uint64_t scl_arch_enter_float_mode(bool flush_denormals)
{
    uint64_t control, flags, wanted = flush_denormals ? FLUSH_DENORMALS : 0;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(control), "=r"(flags));
    if (control != wanted)
        __asm__ volatile("msr fpcr, %0" : : "r"(wanted));
    return flags << 32 | (uint32_t)control;
}

void scl_arch_restore_float_mode(uint64_t saved)
{
    uint64_t control, wanted = (uint32_t)saved;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    if (control != wanted)
        __asm__ volatile("msr fpcr, %0" : : "r"(wanted));
    __asm__ volatile("msr fpsr, %0" : : "r"(saved >> 32));
}

/* On most cores `yield` takes no time at all. */
void scl_arch_relax(void)
{
    __asm__ volatile("isb");
}
