// A local counter is never cleared.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    local int count;
    atomic_inc(&count); //! reports uninitialized is used by an atomic operation
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = count;
}
