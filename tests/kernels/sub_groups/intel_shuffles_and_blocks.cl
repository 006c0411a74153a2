// Intel's shuffles, collectives and blocks of buffers, for each size of element.
//! let def results(n):
//!         for i in range(2 * n):
//!             first, lane = i - i % n, i % n
//!             yield [first + 2, i ^ 1, i + 3 if lane + 3 < n else 50 + i + 3 - n, i - 3 if lane >= 3 else 50 + i - 3 + n,
//!                    (i ^ 1) + 1, sum(range(first, i)) % 128, first + 1, lane + 3 * n]
//! let def blocks(n): return [i % n + i // n % 2 * n for i in range(4 * n)]
//! options -DT=uchar -DSUFFIX=_uc -DSIZE=4
//! global 8
//! local 8
//! buffer in uchar range(128)
//! buffer out uchar [0] * 64
//! buffer copy uchar [0] * 16
//! expect out results(4)
//! expect copy blocks(4)
//! again
//! options -DT=ushort -DSUFFIX=_us -DSIZE=8 -cl-std=CL2.0
//! global 16
//! local 16
//! buffer in ushort range(128)
//! buffer out ushort [0] * 128
//! buffer copy ushort [0] * 32
//! expect out results(8)
//! expect copy blocks(8)
//! again
//! options -DT=uint -DSUFFIX= -DSIZE=16 -cl-std=CL3.0
//! global 32
//! local 32
//! buffer in uint range(128)
//! buffer out uint [0] * 256
//! buffer copy uint [0] * 64
//! expect out results(16)
//! expect copy blocks(16)
//! again
//! options -DT=ulong -DSUFFIX=_ul -DSIZE=32
//! global 64
//! local 64
//! buffer in ulong range(128)
//! buffer out ulong [0] * 512
//! buffer copy ulong [0] * 128
//! expect out results(32)
//! expect copy blocks(32)

// No name is spelt whole, so only Clang's errors can tell that the functions must be declared.
#define PASTE(a, b, c, d) a##b##c##d
#define INTEL(name, suffix, width) PASTE(intel_sub, _group_##name, suffix, width)

__attribute__((intel_reqd_sub_group_size(SIZE))) kernel void k(global const T *in, global T (*out)[8], global T *copy)
{
    T x = get_global_id(0), other = x + 50;
    global T *own = out[x];
    own[0] = INTEL(shuffle, , )(x, 2);
    own[1] = INTEL(shuffle_xor, , )(x, 1);
    own[2] = INTEL(shuffle_down, , )(x, other, 3);
    own[3] = INTEL(shuffle_up, , )(other, x, 3);
    own[4] = INTEL(shuffle_xor, , )((float3)(x, x, x + 1), 1).z;
    own[5] = INTEL(scan_exclusive_add, , )((uchar)x) % 128;
    own[6] = INTEL(broadcast, , )((short)x, 1);
    own[7] = INTEL(block_read, SUFFIX, 4)(in).w;
    INTEL(block_write, SUFFIX, 2)(copy + 2 * SIZE * get_sub_group_id(), INTEL(block_read, SUFFIX, 2)(in));
}
