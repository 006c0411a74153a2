// Stores of one value are only excused while nothing reads them.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    local int flag;
    flag = 1; //! reports race the same value, which line 11 reads
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = flag;
}
