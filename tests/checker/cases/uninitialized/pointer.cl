// Where an unset pointer points is no second bug.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    global int *to;
    if (get_local_id(0) > 3)
        to = out;
    to[get_global_id(0)] = 1; //! reports uninitialized forms an address
}
