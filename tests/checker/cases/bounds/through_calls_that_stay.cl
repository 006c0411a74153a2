//! global 4
//! out int 4
//! out int 4
global int *f0(global int *p, int path) { return p + get_global_id(0) + 1; }
// Inlined, `f15` would hold 32,768 copies of `f0`.
#define TWICE(outer, inner) global int * outer(global int *p, int path) { return path & 1 ? inner(p, path >> 1) : inner(p, path >> 2); }
#define TEN(a, b, c, d, e, f, g, h, i, j, k) TWICE(b, a) TWICE(c, b) TWICE(d, c) TWICE(e, d) TWICE(f, e) TWICE(g, f) \
    TWICE(h, g) TWICE(i, h) TWICE(j, i) TWICE(k, j)
TEN(f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10)
TWICE(f11, f10) TWICE(f12, f11) TWICE(f13, f12) TWICE(f14, f13) TWICE(f15, f14)

kernel void k(global int *a, global int *b)
{
    *f15(b - 1, get_global_id(0)) = 1;
    *f15(a, get_global_id(0)) = 2; //! reports bounds past the end of 'a'
}
