// The upper half of the long is 0, where the int is 5.
//! global 32
//! local 16
//! buffer out int [0] * 2
//! prints ""
kernel void k(global int *out)
{
    if (get_global_id(0) == 0)
        *(global long *)out = 1;
    if (get_global_id(0) == 1)
        out[1] = 5; //! reports race
}
