// From OpenCL C 2.0 on, the local size need not divide the global size.
//! options -cl-std=CL3.0
//! global 37 5
//! local 16 2
//! buffer out int [0] * 37 * 5
//! expect out [1602 * 100 + (5 if x >= 32 else 16) * (1 if y == 4 else 2) for y in range(5) for x in range(37)]
kernel void k(global int *out)
{
    int enqueued = get_enqueued_local_size(0) * 100 + get_enqueued_local_size(1);
    out[get_global_linear_id()] = enqueued * 100 + work_group_reduce_add(1);
}
