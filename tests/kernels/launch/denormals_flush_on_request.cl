// Only -cl-denorms-are-zero flushes, and the next launch on the same thread is not affected.
//! options -cl-denorms-are-zero
//! buffer x float 2.0 ** -126, 0.25
//! expect x 0, 0.25
//! again
//! buffer x float 2.0 ** -126, 0.25
//! expect x 2.0 ** -128, 0.25
kernel void k(global float *x)
{
    x[0] *= x[1];
}
