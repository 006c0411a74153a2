// Some work-items go round again early, but all meet in each iteration.
//! global 16
//! local 16
//! buffer out int [0] * 16
//! expect out [3, 0] * 8
kernel void k(global int *out)
{
    int round = 0;
    while (round++ < 3) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) % 2)
            continue;
        out[get_global_id(0)]++;
    }
}
