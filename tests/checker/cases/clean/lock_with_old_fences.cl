// A lock of OpenCL C 1.2 orders its data with fences. One work-item of each sub-group takes it.
//! global 512
//! local 32
//! buffer total int [0]
//! buffer lock int [0]
//! expect total [32]
kernel void k(global int *total, global int *lock)
{
    if (get_local_id(0) % 16)
        return;
    while (atomic_cmpxchg(lock, 0, 1))
        ;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    *total += 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(lock, 0);
}
