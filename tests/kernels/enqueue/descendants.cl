// A launch is complete only when its descendants are. Blocks keep what they captured, and may enqueue themselves.
//! options -cl-std=CL3.0
//! global 3
//! queue 1 << 20
//! buffer count int [0]
//! buffer sums int [0] * 3
//! expect count [3 * (2 ** 7 - 1)]
//! expect sums [sum(range(5, 25)) * (i + 1) for i in range(3)]
void spawn(global int *count, int depth)
{
    atomic_inc(count);
    if (depth > 0)
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(2), ^{ spawn(count, depth - 1); });
}

kernel void k(queue_t queue, global int *count, global int *sums)
{
    spawn(count, 6);
    int i = get_global_id(0);
    int4 factor = i + 1;
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(5, 20, 20), ^(local void *memory) {
        local int *cells = memory;
        cells[get_local_id(0)] = get_global_id(0) * factor.w;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[i] = work_group_reduce_add(cells[19 - get_local_id(0)]);
    }, 20 * sizeof(int));
}
