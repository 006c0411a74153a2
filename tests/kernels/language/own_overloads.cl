// A program's function with a built-in's name adds to the built-in ones, and replaces only one with its own parameters.
//! global 64
//! buffer out int [0] * 64 * 8
//! let want = [[2 * x, 2 * x, 7 + x, 100 + 8 * x, 9 + x, 1 + x, x, x + 2 * max(x, 3)] for x in range(64)]
//! expect out want
//! again
//! options -cl-std=CL3.0
//! global 64
//! buffer out int [0] * 64 * 8
//! expect out want
//! again
//! options -cl-std=CLC++2021
//! global 64
//! buffer out int [0] * 64 * 8
//! expect out want
#define OVERLOAD __attribute__((overloadable))

OVERLOAD int fabs(int a)
{
    return a < 0 ? -a : a;
}

typedef struct {
    float re, im;
} pair;

OVERLOAD pair floor(pair p)
{
    pair whole = {floor(p.re), floor(p.im)};
    return whole;
}

// This one comes after a use of the name, and differs from the built-in in its linkage and its result.
static OVERLOAD int floor(double a)
{
    return 7;
}

// Not marked as an overload.
int exp2(int a, int b)
{
    return a + b;
}

OVERLOAD float sqrt(float a)
{
    return 9;
}

OVERLOAD float fract(float a, global float *count)
{
    return ++*(global int *)count;
}

kernel void normalize(global float2 *p)
{
    *p = normalize(*p);
}

static inline OVERLOAD int max(int a, int b, int c)
{
    return max(max(a, b), c);
}

kernel void k(global int *out)
{
    int x = get_global_id(0);
    float f = x;
    out += 8 * x;
    out[0] = 8 * fabs(-f / 8) + fabs(-x);
    pair p = {f + 0.5f, 2.5f};
    p = floor(p);
    out[1] = p.re * p.im;
    out[2] = floor(0.5) + floor(f + 0.5f);
    out[3] = exp2(99, 1) + exp2((float2)3).x * x;
    out[4] = sqrt(f) + sqrt((float2)(f * f)).y + 0.5f;
    fract(f, (global float *)&out[5]);
    out[5] += x;
    {
        int max = x;
        out[6] = max;
    }
    out[7] = max(x, 1, 3) + 2 * max(f / 2, 1.5f) + x;
}
