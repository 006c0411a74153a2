// A pointer strays outside its buffer, and is only used inside.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! expect out [2] * 32
kernel void k(global int *out)
{
    global int *from_one = out - 1000;
    from_one[get_global_id(0) + 1000] = 1;
    *(global int *)((size_t)out + 4 * get_global_id(0)) += 1;
}
