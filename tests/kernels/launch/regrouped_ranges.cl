// A kernel that cannot observe its groups runs in groups of the driver's choosing, which must cover the range exactly.
//! global 10007
//! buffer hits int [0] * 10008
//! expect hits [1] * 10007 + [0]
//! again
//! global 3 101 7
//! local 3 1 7
//! buffer hits int [0] * (3 * 101 * 7 + 1)
//! expect hits [1] * 3 * 101 * 7 + [0]
//! again
//! global 530 67
//! local 2 1
//! buffer hits int [0] * (530 * 67 + 1)
//! expect hits [1] * 530 * 67 + [0]
//! again
//! global 1 3
//! local 1 1
//! buffer hits int [0] * 4
//! expect hits 1, 1, 1, 0
kernel void k(global int *hits)
{
    hits[(get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0)]++;
}
