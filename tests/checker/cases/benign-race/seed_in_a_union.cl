// A sum of reals starts each compare-and-swap loop from a plain read.
//! global 64
//! local 16
//! buffer sums float [0, 0]
//! expect sums [32, 32]
void add(volatile global float *sum, float value)
{
    union { uint bits; float real; } expected, next, seen;
    seen.real = *sum; //! reports benign-race the plain read of 'sums' that seeds a compare-and-swap loop
    do {
        expected.real = seen.real;
        next.real = expected.real + value;
        seen.bits = atomic_cmpxchg((volatile global uint *)sum, expected.bits, next.bits); //! reports benign-race
    } while (seen.bits != expected.bits);
}
kernel void k(global float *sums)
{
    add(sums + get_global_id(0) % 2, 1);
}
