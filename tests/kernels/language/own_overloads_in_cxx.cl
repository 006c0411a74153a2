// Templates, namespaces, members and initialisers all see the built-ins beside the program's own functions.
//! options -cl-std=CLC++
//! buffer out float [-1.5] + [0] * 8
//! expect out [1.5, 1.5, 2.5, 1.5, 4.5, 1.5, 1.5, 3.5, 11]
int fabs(int a)
{
    return a < 0 ? -a : a;
}

float at_start = 1 * fabs(-2.5f);
float in_braces{1 * fabs(-3.5f)};

struct length_of {
    float value;
    float get() const
    {
        return fabs(value);
    }
};

length_of fabs(length_of a)
{
    return {3 * fabs(a.value)};
}

template <class T> T size_of(T a)
{
    return fabs(a);
}

template <class T> T fmax(T a, T b, T c)
{
    return fmax(fmax(a, b), c);
}

namespace own
{
int ceil(int a)
{
    return a + 10;
}

float get(float a)
{
    return ::fabs(a);
}
} // namespace own
using own::ceil;

kernel void k(global float *out)
{
    float a = out[0];
    out[0] = fabs(a);
    out[1] = own::get(a);
    out[2] = at_start;
    out[3] = size_of(a);
    out[4] = size_of(length_of{a}).value;
    out[5] = length_of{a}.get();
    out[6] = fmax(a, -a, 0.f);
    out[7] = in_braces;
    out[8] = ceil(2) + ceil(a);
}
