// The kernel ends while a copy may still run.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    local int tile[16];
    async_work_group_copy(tile, out, 16, 0); //! reports race ends without waiting
}
