// A function returns a pointer to its own array.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
int *twice(int x)
{
    int both[2] = {x, x};
    return both;
}
kernel void k(global int *out)
{
    out[get_global_id(0)] = twice(get_local_id(0))[1]; //! reports uninitialized from 'both'
}
