// Raises numbers to a power modulo a prime, by Montgomery's multiplication, which needs the high half of each product.
//! global 131072
//! in uint 131072 0 2013265921
//! out uint 131072
//! int 2013265919
#define PRIME 2013265921U
#define INVERSE 2281701377U // Of the prime, modulo 2^32.

uint multiply(uint a, uint b)
{
    uint high = mul_hi(a, b), excess = mul_hi(a * b * INVERSE, PRIME);
    return high - excess + (high < excess ? PRIME : 0);
}

kernel void k(global const uint *bases, global uint *powers, int exponent)
{
    uint square = bases[get_global_id(0)], power = (uint)(0x100000000UL % PRIME);
    for (; exponent; exponent >>= 1) {
        if (exponent & 1)
            power = multiply(power, square);
        square = multiply(square, square);
    }
    powers[get_global_id(0)] = power;
}
