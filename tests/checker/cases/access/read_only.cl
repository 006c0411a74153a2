// A write to a read-only buffer is reported, and still made.
//! global 32
//! local 16
//! flags READ_ONLY COPY_HOST_PTR
//! buffer data int range(32)
//! expect data range(0, 64, 2)
kernel void k(global int *data)
{
    data[get_global_id(0)] *= 2; //! reports access write to 'data', which is CL_MEM_READ_ONLY
}
