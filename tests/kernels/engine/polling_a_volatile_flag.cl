// The first work-item can wait for the last, even in OpenCL C 1.2.
//! global 64
//! local 64
//! buffer out int [0]
//! expect out [42]
kernel void k(global int *out)
{
    volatile local int flag;
    flag = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        while (!flag)
            ;
        *out = flag;
    }
    if (get_local_id(0) == 63)
        flag = 42;
}
