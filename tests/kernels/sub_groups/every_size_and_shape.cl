// Sub-groups are runs of linear ids at each size, whatever the group's shape.
//! let def results(size, width, height):
//!         count = width * height
//!         for i in range(count):
//!             first = i // size * size
//!             own = list(range(first, min(first + size, count)))
//!             yield [i // size, len(own), sum(own), sum(own[:i - first]), own[(i + 1) % size % len(own)],
//!                    sum(j % 3 == 0 for j in own), sum(j for j in own if j // 4 == i // 4)]
//! options -cl-std=CL3.0 -DSIZE=4
//! global 7 3
//! local 7 3
//! buffer out int [0] * 7 * 3 * 7
//! expect out results(4, 7, 3)
//! again
//! options -cl-std=CL3.0 -DSIZE=8
//! global 21 1
//! local 21 1
//! buffer out int [0] * 21 * 1 * 7
//! expect out results(8, 21, 1)
//! again
//! options -cl-std=CL3.0 -DSIZE=16
//! global 32 3
//! local 32 3
//! buffer out int [0] * 32 * 3 * 7
//! expect out results(16, 32, 3)
//! again
//! options -cl-std=CL3.0 -DSIZE=32
//! global 20 5
//! local 20 5
//! buffer out int [0] * 20 * 5 * 7
//! expect out results(32, 20, 5)
//! again
//! options -cl-std=CL3.0 -DSIZE=64
//! global 70 2
//! local 70 2
//! buffer out int [0] * 70 * 2 * 7
//! expect out results(64, 70, 2)
//! again
//! options -cl-std=CL3.0 -DSIZE=16
//! global 1 1
//! local 1 1
//! buffer out int [0] * 1 * 1 * 7
//! expect out results(16, 1, 1)
__attribute__((intel_reqd_sub_group_size(SIZE))) kernel void k(global int (*out)[7])
{
    int i = get_local_linear_id();
    out[i][0] = get_sub_group_id();
    out[i][1] = get_sub_group_size();
    out[i][2] = sub_group_reduce_add((double)i);
    out[i][3] = sub_group_scan_exclusive_add((short)i);
    out[i][4] = sub_group_shuffle((uchar)i, (i + 1) % SIZE % get_sub_group_size());
    out[i][5] = sub_group_ballot_bit_count(sub_group_ballot(i % 3 == 0));
    out[i][6] = sub_group_clustered_reduce_add((long)i, 4);
}
