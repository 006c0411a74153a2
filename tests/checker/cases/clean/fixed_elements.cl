// Clang makes each of these addresses a constant.
//! options -cl-std=CL3.0
//! buffer out int [0]
//! expect out [15]
constant struct { int first, rest[2]; } table = {1, {2, 3}};
global int counts[2] = {4, 5};
kernel void k(global int *out)
{
    local int tile[2][2];
    tile[1][1] = ++counts[1];
    int *last = &tile[1][1];
    *out = *last + tile[1][1] + table.rest[1 + *out];
}
