// A lock of OpenCL C 1.2 orders its data with fences.
//! global 32
//! local 16
//! buffer total int [0]
//! buffer lock int [0]
//! expect total [32]
kernel void k(global int *total, global int *lock)
{
    while (atomic_cmpxchg(lock, 0, 1))
        ;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    *total += 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(lock, 0);
}
