/* Kernel clocks. Every scope reads the processor's counter, which all its cores share. */
#include "builtins/builtin.h"

#define CLOCK(scope)                                                                                                   \
    SCL_BUILTIN ulong clock_read_##scope(void)                                                                         \
    {                                                                                                                  \
        return __builtin_readcyclecounter();                                                                           \
    }                                                                                                                  \
    SCL_BUILTIN uint2 clock_read_hilo_##scope(void)                                                                    \
    {                                                                                                                  \
        ulong ticks = clock_read_##scope();                                                                            \
        return (uint2)(ticks, ticks >> 32);                                                                            \
    }

CLOCK(device)
CLOCK(work_group)
CLOCK(sub_group)
