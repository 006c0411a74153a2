// Groups of one work-item are joined. Each keeps its ids and its local memory, passes barriers alone, and can wait
// for the one before it.
//! global 1003
//! local 1
//! buffer sums uint [0] * 1003
//! buffer done uint [0] * 1003
//! expect sums [(i + 1) * 1004 + sum(g * (g % 4) for g in range(i + 1)) for i in range(1003)]
kernel void k(global uint *sums, volatile global uint *done)
{
    local uint cells[2];
    uint group = get_group_id(0);
    cells[get_local_id(0)] = get_num_groups(0) + get_local_size(0);
    for (uint i = 0; i < group % 4; i++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        cells[0] += group;
    }
    while (group && !atomic_or(&done[group - 1], 0)) {}
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    sums[group] = cells[0] + (group ? ((volatile global uint *)sums)[group - 1] : 0);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(&done[group], 1);
}
