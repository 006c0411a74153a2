// The first of an array of structs is copied out with one member never set.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
typedef struct { int x, y; } pair;
kernel void k(global pair *out)
{
    local pair pairs[16];
    pairs[get_local_id(0)].x = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_global_id(0) == 0)
        *out = pairs[0]; //! reports uninitialized from 'pairs' is stored to 'out'
}
