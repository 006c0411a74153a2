// A buffer that nobody wrote gives an index.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! flags READ_WRITE
//! buffer order int [0] * 32
//! prints ""
kernel void k(global int *out, global const int *order)
{
    int place = order[get_global_id(0)] & 31;
    atomic_inc(out + place); //! reports uninitialized from 'order' forms an address
}
