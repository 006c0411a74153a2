// Every work-item runs once, and knows its place in the range and in its group.
//! let def ids(size, local, offset):
//!         return [[x + offset[0], y + offset[1], z + offset[2], x % local[0] + 100 * (z // local[2])]
//!                 for z in range(size[2]) for y in range(size[1]) for x in range(size[0])]
//! global 12 6 4
//! local 4 3 2
//! offset 1 20 300
//! buffer out int [0] * 12 * 6 * 4 * 4
//! expect out ids([12, 6, 4], [4, 3, 2], [1, 20, 300])
//! again
//! global 34 2 3
//! local 17 1 1
//! buffer out int [0] * 34 * 2 * 3 * 4
//! expect out ids([34, 2, 3], [17, 1, 1], [0, 0, 0])
kernel void k(global int4 *out)
{
    size_t index = 0;
    for (int d = 2; d >= 0; d--)
        index = index * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    out[index] += (int4)(get_global_id(0), get_global_id(1), get_global_id(2), get_local_id(0) + 100 * get_group_id(2));
}
