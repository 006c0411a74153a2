// Each work-item reads the value that it has stored itself, and that the others store too.
//! options -cl-std=CL3.0
//! global 256
//! local 32
//! buffer scale int [0]
//! buffer out int [0] * 256
//! expect out [16 * 3 + 3] * 256
kernel void k(global int *scale, global int *out)
{
    *scale = 3; //! reports benign-race
    int sum = sub_group_reduce_add(3);
    out[get_global_id(0)] = sum + *scale; //! reports benign-race
}
