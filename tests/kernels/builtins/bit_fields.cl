// Every field of a byte and the widest of a long, as scalars and as vectors.
//! let fields = [(offset, count) for offset in range(9) for count in range(9 - offset)]
//! let def signed(x, bits): return x - (x >> bits - 1 << bits) if bits else 0
//! let def take(x, offset, count): return x >> offset & (1 << count) - 1
//! global len(fields)
//! buffer where uint fields
//! buffer out char [0] * 4 * len(fields)
//! buffer wide long [0] * 4
//! expect out [(0xa5 ^ take(0xa5 ^ 0x3c, *f) << f[0], signed(take(0xa5, *f), f[1]), take(0xa5, *f), 0x2c) for f in fields]
//! expect wide [-2, -2, 2 ** 63 - 1, 7]
kernel void k(global uint2 *where, global char4 *out, global long *wide)
{
    uint2 field = where[get_global_id(0)];
    out[get_global_id(0)] = (char4)(bitfield_insert((char)0xa5, (char)(0x3c >> field.x), field.x, field.y),
                                    bitfield_extract_signed((uchar3)0xa5, field.x, field.y).z,
                                    bitfield_extract_unsigned((char)0xa5, field.x, field.y), bit_reverse((char2)0x34).y);
    if (get_global_id(0) == 0) {
        wide[0] = bitfield_extract_signed(-2L, 0, 64);
        wide[1] = bitfield_insert(5L, -2L, 0, 64);
        wide[2] = bit_reverse(-2L);
        wide[3] = bitfield_insert(7L, -1L, 64, 0);
    }
}
