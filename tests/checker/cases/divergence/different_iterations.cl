// Each work-item meets the barrier once, but the odd ones a trip later.
//! global 16
//! local 16
//! buffer out int [0] * 16
//! prints ""
kernel void k(global int *out)
{
    for (int i = 0; i < 2; i++)
        if (i == get_local_id(0) % 2)
            barrier(CLK_LOCAL_MEM_FENCE); //! reports divergence is not reached in the same iteration
    out[get_global_id(0)] = 1;
}
