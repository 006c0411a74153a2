// Every work-item changes the same words, through the older functions and those of C11.
//! options -cl-std=CL3.0
//! global 1000
//! local 50
//! buffer words int [0, 0, 0, -1, 0, 0, 0, 0]
//! buffer longs ulong [0, 2**64 - 1]
//! expect words [1000, -499500, -500, -1024, 1023, 3000, 2000, 1000]
//! expect longs [499500 << 32, 5]
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

kernel void k(global int *words, global ulong *longs)
{
    local atomic_int count;
    int id = get_global_id(0);
    atomic_inc(words);
    atom_sub(words + 1, id);
    atomic_min(words + 2, id - 500);
    atomic_and(words + 3, ~id);
    atomic_or(words + 4, id);
    for (int seen = 0, before; before = seen, (seen = atomic_cmpxchg(words + 5, before, before + 3)) != before;) {
    }
    int expected = 0;
    while (!atomic_compare_exchange_weak_explicit((global atomic_int *)words + 6, &expected, expected + 2,
                                                  memory_order_relaxed, memory_order_relaxed, memory_scope_work_group)) {
    }
    atom_add(longs, (ulong)id << 32);
    atom_min(longs + 1, id + 5UL);

    if (get_local_id(0) == 0)
        atomic_init(&count, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (atomic_fetch_add_explicit(&count, 1, memory_order_relaxed, memory_scope_work_group) == 49)
        atomic_add(words + 7, 50);
}
