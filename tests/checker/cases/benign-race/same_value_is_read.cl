// Every order of the stores leaves the same value to be read.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    local int flag;
    flag = 1; //! reports benign-race write of 'flag' races with a write of the same value
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = flag;
}
