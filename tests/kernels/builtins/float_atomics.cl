// Sums that are exact in any order, in global and local memory, and extremes that pass over NaN.
//! options -cl-std=CL3.0
//! global 1024
//! local 64
//! buffer halves half [0, 2048, 0, 5]
//! buffer floats float [0, nan, nan]
//! buffer doubles double [0]
//! expect halves [1024, 1024, 1023, 7]
//! expect floats [1024 * 1023 / 2, -1000, 23]
//! expect doubles [-1024 * 2.0 ** 40]
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global atomic_half *halves, global atomic_float *floats, global atomic_double *doubles)
{
    local atomic_float sum;
    int i = get_global_id(0);
    atomic_fetch_add(halves, (half)1);
    atomic_fetch_sub_explicit(halves + 1, (half)1, memory_order_relaxed);
    atomic_fetch_max(halves + 2, (half)i);
    if (i == 0)
        atomic_store(halves + 3, atomic_exchange(halves + 3, atomic_load(halves + 3)) + (half)2);
    atomic_fetch_min(floats + 1, i % 3 ? NAN : i - 1000.0f);
    atomic_fetch_max(floats + 2, i - 1000.0f);
    atomic_fetch_sub(doubles, 0x1p40);

    if (get_local_id(0) == 0)
        atomic_init(&sum, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add_explicit(&sum, (float)i, memory_order_relaxed, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_fetch_add(floats, atomic_load(&sum));
}
