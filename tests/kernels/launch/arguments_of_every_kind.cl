// Narrow and wide values, a struct, and local blocks of odd sizes all arrive, aligned and apart.
//! global 6
//! local 3
//! buffer out long [0] * 6
//! value small char -3
//! scratch 3
//! value wide long range(16)
//! value pair short 7, -9, 11
//! scratch 3 * 128
//! buffer table int 1000, 2000, 3000
//! expect out [-3 + 15 + 7 * -9 + 11 + 11 * (2 - i % 3) + table[i % 3] for i in range(6)]
typedef struct {
    short a, b, c;
} triple;

kernel void k(global long *out, char small, local char *odd, long16 wide, triple t, local long16 *cells,
              constant int *table)
{
    int id = get_local_id(0);
    odd[id] = id;
    cells[id] = 10 * id;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = small + wide.sf + t.a * t.b + t.c + odd[2 - id] + cells[2 - id].s0 + table[id];
}
