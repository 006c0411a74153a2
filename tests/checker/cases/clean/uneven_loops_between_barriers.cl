// Work-items make different numbers of trips, but only after the barrier's.
//! global 16
//! local 16
//! buffer out int [0] * 16
//! expect out [3 * (i + 1) for i in range(16)]
kernel void k(global int *out)
{
    for (int round = 0; round < 3; round++)
        for (int i = 0; i <= get_local_id(0); i++) {
            if (i == 0)
                barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)]++;
        }
}
