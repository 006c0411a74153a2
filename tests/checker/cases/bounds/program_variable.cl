// A variable of the program has a name and a size too.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
atomic_int histogram[10];
void count(int bin)
{
    atomic_fetch_add(&histogram[bin], 1); //! reports bounds in count, called at
}
kernel void k(global int *out)
{
    count(get_global_id(0) % 11);
}
