/* What every program sees after Clang's own header: the parts of the device's extensions that Clang lacks.
 *
 * It is parsed for each build, so it stays short.
 */

#if defined(cl_khr_integer_dot_product) && !defined(__opencl_c_integer_dot_product_input_4x8bit)
#define __opencl_c_integer_dot_product_input_4x8bit 1
#define __opencl_c_integer_dot_product_input_4x8bit_packed 1
#endif

#if defined(cl_khr_kernel_clock) && !defined(__opencl_c_kernel_clock_scope_device)
#define __opencl_c_kernel_clock_scope_device 1
#define __opencl_c_kernel_clock_scope_work_group 1
#define __opencl_c_kernel_clock_scope_sub_group 1
#endif

#define __SCL_DECLARE __attribute__((__overloadable__, __convergent__))

#ifdef cl_khr_extended_async_copies
#define __SCL_COPIES(to, from)                                                                                         \
    __SCL_DECLARE event_t async_work_group_copy_2D2D(to void *, size_t, const from void *, size_t, size_t, size_t,     \
                                                     size_t, size_t, size_t, event_t);                                 \
    __SCL_DECLARE event_t async_work_group_copy_3D3D(to void *, size_t, const from void *, size_t, size_t, size_t,     \
                                                     size_t, size_t, size_t, size_t, size_t, size_t, event_t);
__SCL_COPIES(__local, __global)
__SCL_COPIES(__global, __local)
#endif

#ifdef cl_khr_async_work_group_copy_fence
__SCL_DECLARE void async_work_group_copy_fence(cl_mem_fence_flags);
#endif

#ifdef cl_khr_work_group_uniform_arithmetic
#define __SCL_COLLECTIVES(type, operation)                                                                             \
    __SCL_DECLARE type work_group_reduce##operation(type);                                                             \
    __SCL_DECLARE type work_group_scan_inclusive##operation(type);                                                     \
    __SCL_DECLARE type work_group_scan_exclusive##operation(type);
#define __SCL_INTEGER_COLLECTIVES(type)                                                                                \
    __SCL_COLLECTIVES(type, _mul)                                                                                      \
    __SCL_COLLECTIVES(type, _and) __SCL_COLLECTIVES(type, _or) __SCL_COLLECTIVES(type, _xor)
__SCL_INTEGER_COLLECTIVES(int)
__SCL_INTEGER_COLLECTIVES(uint)
__SCL_INTEGER_COLLECTIVES(long)
__SCL_INTEGER_COLLECTIVES(ulong)
__SCL_COLLECTIVES(int, _logical_and)
__SCL_COLLECTIVES(int, _logical_or)
__SCL_COLLECTIVES(int, _logical_xor)
__SCL_COLLECTIVES(float, _mul)
__SCL_COLLECTIVES(double, _mul)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__SCL_COLLECTIVES(half, _mul)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
