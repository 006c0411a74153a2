/* Kernel clocks. Every scope reads the processor's counter, which all its cores share. */
#include "builtins/builtin.h"

#ifdef SCL_FOR_PROGRAMS
#if defined(cl_khr_kernel_clock) && !defined(__opencl_c_kernel_clock_scope_device)
#define __opencl_c_kernel_clock_scope_device 1
#define __opencl_c_kernel_clock_scope_work_group 1
#define __opencl_c_kernel_clock_scope_sub_group 1
#endif
#endif /* SCL_FOR_PROGRAMS */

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
