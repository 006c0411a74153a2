// Every integer function of every type, on extreme values, as a scalar and as an element of a vector.
//! let types = [(bits, signed) for bits in (8, 16, 32, 64) for signed in (1, 0)]
//! let edges = lambda bits: [0, 1, 3, -1, -2, bits + 3, 1 << bits - 1, (1 << bits - 1) - 1, 0x5a << bits - 8]
//! let cases = [list(itertools.product(edges(bits), repeat=3)) for bits, signed in types]
//! let def results(bits, signed, case):
//!       low = -signed << bits - 1
//!       x, y, z = ((value - low) % (1 << bits) + low for value in case)
//!       saturate = lambda value: min(max(value, low), low + (1 << bits) - 1)
//!       pattern = x % (1 << bits)
//!       return [value % (1 << bits) for value in (
//!           abs(x), abs(x - y), saturate(x + y), saturate(x - y), x + y >> 1, x + y + 1 >> 1, min(x, y), max(x, y),
//!           min(max(x, y), z), bits - pattern.bit_length(), (x & -x).bit_length() - 1 if x else bits,
//!           bin(pattern).count("1"), pattern << y % bits | pattern >> bits - y % bits, x * y >> bits,
//!           (x * y >> bits) + z, saturate(x * y + z), x & ~z | y & z)] * 2
//! options -cl-std=CL3.0
//! global 729
//! buffer out ulong [0] * 729 * 8 * 34
//! buffer inputs ulong list(zip(*cases))
//! expect out [[results(*kind, case) for kind, case in zip(types, row)] for row in zip(*cases)]
#define ALL(put) \
    put(abs(x)), put(abs_diff(x, y)), put(add_sat(x, y)), put(sub_sat(x, y)), put(hadd(x, y)), put(rhadd(x, y)), \
        put(min(x, y)), put(max(x, y)), put(clamp(x, y, z)), put(clz(x)), put(ctz(x)), put(popcount(x)), \
        put(rotate(x, y)), put(mul_hi(x, y)), put(mad_hi(x, y, z)), put(mad_sat(x, y, z)), put(bitselect(x, y, z))
#define SCALAR(value) *out++ = (ulong)(value) & ULONG_MAX >> (64 - 8 * sizeof(value))
#define LAST(value) SCALAR((value).z)
#define TEST(type) \
    { \
        type x = inputs[0], y = inputs[1], z = inputs[2]; \
        ALL(SCALAR); \
    } \
    { \
        type##3 x = (type)inputs[0], y = (type)inputs[1], z = (type)inputs[2]; \
        ALL(LAST); \
    } \
    inputs += 3;

kernel void k(global ulong *out, global const ulong *inputs)
{
    out += get_global_id(0) * 8 * 34;
    inputs += get_global_id(0) * 8 * 3;
    TEST(char) TEST(uchar) TEST(short) TEST(ushort) TEST(int) TEST(uint) TEST(long) TEST(ulong)
}
