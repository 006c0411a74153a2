// A division under a test of its divisor is exact where it runs, in every width.
//! global 48
//! buffer a long [(-1) ** i * (i ** 9 + 5) for i in range(48)]
//! buffer b long [i % 5 * (1 + i // 40 * 2 ** 33) for i in range(48)]
//! buffer c uint [2 ** 32 - 1 - i for i in range(48)]
//! expect a [abs(x) // y * (1 if x > 0 else -1) if y else x for x, y in zip(a, b)]
//! expect c [x % (i % 5) + x // (i % 5) if i % 5 else x for i, x in enumerate(c)]
kernel void k(global long *a, global const long *b, global uint *c)
{
    uint i = get_global_id(0), divisor = i % 5;
    if (b[i])
        a[i] /= b[i];
    if (divisor)
        c[i] = c[i] % divisor + c[i] / divisor;
}
