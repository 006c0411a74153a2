// Fixed-point products of narrow factors, computed in 64 bits. Each result takes some of its bits from the sign.
//! global 64
//! buffer a short [random.randint(-32768, 32767) for _ in range(512)]
//! buffer b short [random.randint(-32768, 32767) for _ in range(512)]
//! buffer vectors short [0] * 512
//! buffer scalars short [0] * 512
//! buffer bytes char [0] * 64
//! expect vectors [x * y >> 20 for x, y in zip(a, b)]
//! expect scalars [[f(x, y) for x, y in zip(a[:64], b)] for f in (
//!     lambda x, y: x * y >> 17, lambda x, y: (x + 1 >> 1) * y >> 32, lambda x, y: (x >> 8) * y >> 40,
//!     lambda x, y: (x & 255) * y >> 20, lambda x, y: x * -12345 >> 24, lambda x, y: x * b[0] >> 19,
//!     lambda x, y: (x >> 2) * (y >> 3) >> 18, lambda x, y: (x | 1) * (y | 2) >> 32)]
//! expect bytes [x * (y ^ 1) >> 27 for x, y in zip(a[:64], b)]
kernel void k(global short *a, global short *b, global short8 *vectors, global short *scalars, global char *bytes)
{
    int i = get_global_id(0);
    vectors[i] = convert_short8(convert_long8(vload8(i, a)) * convert_long8(vload8(i, b)) >> 20);
    long x = a[i], y = b[i];
    scalars[i] = x * y >> 17;
    scalars[i + 64] = (x + 1 >> 1) * y >> 32;
    scalars[i + 128] = (x >> 8) * y >> 40;
    scalars[i + 192] = (x & 255) * y >> 20;
    scalars[i + 256] = x * -12345 >> 24;
    scalars[i + 320] = x * b[0] >> 19;
    scalars[i + 384] = (x >> 2) * (y >> 3) >> 18;
    scalars[i + 448] = mul_hi((int)x | 1, (int)y | 2);
    bytes[i] = x * (y ^ 1) >> 27;
}
