// Jumps lead to the barrier by different ways, so there are no iterations to tell apart.
//! global 16
//! local 16
//! buffer out int [0] * 16
//! expect out [3] * 16
kernel void k(global int *out)
{
    int me = get_local_id(0);
    if (me & 1)
        goto meet;
rest:
    me ^= 4;
meet:
    barrier(CLK_LOCAL_MEM_FENCE);
    if (++out[get_global_id(0)] == 3)
        return;
    if (me & 2)
        goto meet;
    goto rest;
}
