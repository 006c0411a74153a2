// Two readings around some work differ, and the halves are in their places.
//! global 40
//! buffer data uint range(40)
//! buffer out int [0] * 40
//! expect out [1] * 40
kernel void k(volatile global uint *data, global int *out)
{
    ulong before = clock_read_device();
    for (int i = 0; i < 10000; i++)
        data[get_global_id(0)]++;
    uint2 between = clock_read_hilo_work_group();
    ulong middle = upsample(between.hi, between.lo), after = clock_read_sub_group();
    out[get_global_id(0)] = before < middle && middle <= after;
}
