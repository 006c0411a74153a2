// The specification allows an error in each of these, but programs compare them with ==.
//! let want = lambda pi: [1, 1, 1, 1024, 1000, 0, 10, 3, 9, 1e10, 0.01, 3, 3, 0.5, 5, pi, pi, pi, pi]
//! buffer floats float [0] * 19
//! buffer doubles double [0] * 19
//! value one int 1
//! expect floats want(math.pi)
//! expect doubles want(math.pi)
#define ALL(out, x) \
    *out++ = cos(0 * x), *out++ = exp(0 * x), *out++ = tanh(50 * x), *out++ = exp2(10 * x), *out++ = pown(10 * x, 3), \
    *out++ = log(x), *out++ = log2(1024 * x), *out++ = log10(1000 * x), *out++ = powr(3 * x, 2 * x), \
    *out++ = pow(10 * x, 10 * x), *out++ = pow(10 * x, -2 * x), *out++ = cbrt(27 * x), *out++ = rootn(81 * x, 4), \
    *out++ = rsqrt(4 * x), *out++ = hypot(3 * x, 4 * x), *out++ = 4 * atan(x), *out++ = acos(-x), \
    *out++ = 2 * asin(x), *out++ = atan2(0 * x, -x)

kernel void k(global float *floats, global double *doubles, int one)
{
    ALL(floats, (float)one);
    ALL(doubles, (double)one);
}
