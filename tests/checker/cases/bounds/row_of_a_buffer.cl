// A counter's column is one before its row.
//! global 4
//! buffer counts int [0] * 8
//! expect counts [0, 0, 0, 1, 1, 1, 1, 0]
kernel void k(global int (*counts)[4])
{
    atomic_inc(&counts[1][(int)get_global_id(0) - 1]); //! reports bounds the index is -1, of 4
}
