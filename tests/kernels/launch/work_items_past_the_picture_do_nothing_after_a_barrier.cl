// The picture ends inside the second group of each column, whose idle rows may be left out.
//! global 19 48
//! local 1 16
//! offset 0 2
//! buffer data int range(19 * 50)
//! int 23
//! expect data [data[((y - 2 ^ 15) + 2) * 19 + x] if x < 18 and 2 <= y <= 23 else data[y * 19 + x]
//!              for y in range(50) for x in range(19)]
kernel void k(global int *data, int last)
{
    local int cells[16];
    int x = get_global_id(0), y = get_global_id(1), me = get_local_id(1);
    cells[me] = data[y * 19 + x];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (x >= 18 || y > last)
        return;
    data[y * 19 + x] = cells[15 - me];
}
