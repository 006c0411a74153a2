// Clang's names for the C library's math give the bits of OpenCL C's functions, even beside the program's own.
//! global 20
//! buffer reals float [x / 4 + 0.5 for x in range(20)]
//! buffer out int [0] * 20 * 4
//! expect out [[1, 1, -int(x + 0.5), round(x)] for x in reals]
__attribute__((overloadable)) float cos(float x)
{
    return __builtin_cosf(x);
}

kernel void k(global float *reals, global int *out)
{
    float x = reals[get_global_id(0)];
    out += 4 * get_global_id(0);
    out[0] = __builtin_sinf(x) == sin(x) && cos(x) == cos((float2)x).y && __builtin_exp(x) == exp((double)x);
    out[1] = __builtin_atan2f(x, 2) == atan2(x, 2) && __builtin_powif(x, 3) == pown(x, 3);
    out[2] = __builtin_lroundf(-x);
    out[3] = __builtin_llrint(x);
}
