/* The floating-point mode, and the hint for spinning. Neither kernels nor the compiler use the x87 unit's mode. */
#include "runtime/arch/arch.h"

#include <xmmintrin.h>

enum {
    STICKY_FLAGS = 0x003f,
    DEFAULT_MODE = 0x1f80, /* Round to nearest, with every exception masked. */
    FLUSH_DENORMALS = 0x8040,
};

uint64_t scl_arch_enter_float_mode(bool flush_denormals)
{
    unsigned saved = _mm_getcsr(), wanted = DEFAULT_MODE | (flush_denormals ? FLUSH_DENORMALS : 0);
    if ((saved & ~STICKY_FLAGS) != wanted)
        _mm_setcsr(wanted | (saved & STICKY_FLAGS));
    return saved;
}

void scl_arch_restore_float_mode(uint64_t saved)
{
    if (_mm_getcsr() != saved)
        _mm_setcsr((unsigned)saved);
}

void scl_arch_relax(void)
{
    _mm_pause();
}
