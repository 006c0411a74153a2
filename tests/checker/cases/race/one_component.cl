// Two work-items' stores have one component in common.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer v int [0] * 64
//! prints ""
kernel void k(global int4 *v)
{
    int i = get_global_id(0);
    if (i % 2)
        v[i / 2].xy = 1; //! reports race write of 'v' races with a write
    else
        v[i / 2].yz = 2; //! reports race
}
