// The application's local size holds when only a function that the kernel calls asks about it.
//! global 60
//! local 5
//! buffer out int [0] * 60
//! expect out [i // 5 for i in range(60)]
__attribute__((noinline)) int group(void)
{
    return get_group_id(0);
}

kernel void k(global int *out)
{
    out[get_global_id(0)] = group();
}
