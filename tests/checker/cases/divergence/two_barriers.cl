// Each half of the group waits at a barrier of its own.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    if (get_local_id(0) < 8) {
        out[get_global_id(0)] = 1;
        barrier(CLK_GLOBAL_MEM_FENCE); //! reports divergence another work-item is here instead
    } else {
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
