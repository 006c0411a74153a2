// Templates, lambdas, destructors, and constructors of a program's variables, in both versions of the language.
//! options -cl-std=CLC++
//! global 20
//! buffer out int [0] * 20
//! expect out [3 * i * i + 100 + 1 + 100 for i in range(20)]
//! again
//! options -cl-std=CLC++2021
//! global 20
//! buffer out int [0] * 20
//! expect out [3 * i * i + 100 + 1 + 202100 for i in range(20)]
namespace shapes
{
template <typename T> struct scale {
    T factor;
    explicit scale(T seed) : factor(max(seed, 3)) {}
    ~scale() { factor = 0; }
    T operator()(T x) const { return factor * x; }
};
} // namespace shapes

struct counter {
    global int *target;
    ~counter() { ++*target; }
};

shapes::scale<int> triple(1);

template <typename F> int apply(F function, int x) { return function(x); }

kernel void k(global int *out)
{
    int i = get_global_id(0);
    counter last{out + i};
    out[i] = apply([=](int x) { return triple(x * i); }, i) + 100 + __OPENCL_CPP_VERSION__;
}
