// A sum is kept in a write-only buffer.
//! global 32
//! local 16
//! flags WRITE_ONLY COPY_HOST_PTR
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    out[get_global_id(0)] += 2; //! reports access read of 'out', which is CL_MEM_WRITE_ONLY
}
