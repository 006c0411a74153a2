// Words are read from odd offsets, and still give their values.
//! global 4
//! buffer out uint [0] * 4
//! buffer data uchar range(16)
//! expect out [int.from_bytes(bytes(range(3 * i, 3 * i + 4)), "little") for i in range(4)]
kernel void k(global uint *out, global const uchar *data)
{
    out[get_global_id(0)] = *(global const uint *)(data + 3 * get_global_id(0)); //! reports alignment 3 work-items in all
}
