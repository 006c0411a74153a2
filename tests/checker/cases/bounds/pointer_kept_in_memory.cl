// A pointer keeps its object through a table of pointers.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! buffer other int range(8)
//! prints ""
kernel void k(global int *out, global int *other)
{
    global int *rows[2] = {out, other};
    int i = get_global_id(0);
    if (i < 9)
        out[i + 16] = rows[i & 1 ? 0 : 1][i]; //! reports bounds the index is 8, of 8 elements
}
