// Groups on several threads meet at the same words. No value is lost or handed out twice, and no bit is disturbed.
//! global 4096
//! local 64
//! buffer cell int [4096]
//! buffer held int range(4096)
//! buffer tally int [0] * 4097
//! buffer bits int [0] * 32
//! buffer counts int [0, 0]
//! expect bits [0] * 32
//! expect counts [4096 * 20, 0]
//! expect tally [1] * 4097
kernel void k(global int *cell, global int *held, global int *tally, global int *bits, global int *counts)
{
    uint i = get_global_id(0);
    for (int trip = 0; trip < 20; trip++) {
        held[i] = atomic_xchg(cell, held[i]);
        for (int seen = 0, found; (found = atomic_cmpxchg(counts, seen, seen + 1)) != seen;)
            seen = found;
        int own = 1 << i % 32;
        if (i < 1024 && (atomic_or(bits + i / 32, own) & own || !(atomic_and(bits + i / 32, ~own) & own)))
            atomic_inc(counts + 1);
    }
    atomic_inc(tally + held[i]);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    // The last to get here counts the value that the cell is left with.
    if (atomic_add(counts + 1, 1 << 20) >> 20 == -1)
        atomic_inc(tally + atomic_or(cell, 0));
}
