// The second odd component of three does not exist.
//! buffer out int [1, 2, 3]
//! prints ""
kernel void k(global int *out)
{
    int2 odd = vload3(0, out).odd;
    out[0] = odd.x;
    out[1] = odd.y; //! reports uninitialized from past the end of a vector of three
}
