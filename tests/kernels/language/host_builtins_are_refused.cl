// What could not be generated fails the build, and not a later launch.
//! options -DCALL=__builtin_sinf(*x)
//! refused __builtin_sin is not supported
//! again
//! options "-DCALL=*(private float *)__builtin_alloca(64)"
//! refused an array has no constant size
kernel void k(global float *x)
{
    *x = CALL;
}
