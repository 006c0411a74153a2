// A program may define a function with a built-in's name, and other built-ins still use the real one. An overload that
// it only declares is a missing symbol, whatever the name.
//! buffer out float [2, 0]
//! expect out [42, 1]
//! again
//! options -DCALL=convert_int4_sat((float2)0)
//! refused convert_int4_sat
//! again
//! options -DCALL=hypot((float2)0,(float4)0)
//! refused hypot
//! again
//! options -DCALL=vload2(0,(float*)0,0)
//! refused vload2
#ifdef CALL
int4 __attribute__((overloadable)) convert_int4_sat(float2);
float4 __attribute__((overloadable)) hypot(float2, float4);
float2 __attribute__((overloadable)) vload2(size_t, float *, int);

kernel void k(global float *out)
{
    *out = CALL.x;
}
#else
float __attribute__((overloadable)) log2(float x)
{
    return 42;
}

kernel void k(global float *out)
{
    out[1] = half_log2(out[0]);
    out[0] = log2(out[0]);
}
#endif
