// One function serves each kind of memory.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! expect out [3] * 32
void bump(int *cell)
{
    *cell += 1;
}
kernel void k(global int *out)
{
    local int cells[16];
    int own = 0, *all[] = {&own, cells + get_local_id(0), out + get_global_id(0)};
    *all[1] = 0;
    for (int i = 0; i < 3; i++)
        bump(all[(i + get_global_id(0)) % 3]);
    out[get_global_id(0)] += own + *to_local(all[1]);
}
