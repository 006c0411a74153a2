// A two-dimensional array is walked as one row, and a struct through its first member.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! expect out [18] * 32
typedef struct { int x, y, z; } point;
kernel void k(global int *out)
{
    local int tile[4][4];
    (&tile[0][0])[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    point p = {1, 2, 3};
    out[get_global_id(0)] = tile[3][3] + (&p.x)[2];
}
