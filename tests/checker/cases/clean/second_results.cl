// Built-ins set what their pointers point to.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! pipe p 4 32
//! expect out [5] * 32
kernel void k(global int *out, write_only pipe int p)
{
    int exponent, seen[1] = {0};
    float cosine[2];
    frexp(8.0f, &exponent);
    sincos(0.0f, cosine + (get_global_id(0) & 1));
    write_pipe(p, &exponent);
    atomic_compare_exchange_strong((global atomic_int *)out + get_global_id(0), seen, exponent);
    out[get_global_id(0)] += cosine[get_global_id(0) & 1];
}
