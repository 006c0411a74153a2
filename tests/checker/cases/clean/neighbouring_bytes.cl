// Work-items write the bytes of one word.
//! global 32
//! local 16
//! buffer out uchar [0] * 32
//! expect out [i % 16 // 4 * 4 for i in range(32)]
kernel void k(global uchar *out)
{
    local uint words[4];
    ((local uchar *)words)[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = words[get_local_id(0) / 4];
}
