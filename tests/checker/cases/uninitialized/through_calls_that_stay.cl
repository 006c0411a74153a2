//! global 4
//! out int 4
int f0(int2 pair, int *own, int path) { return pair.x + own[get_global_id(0)]; }
// Inlined, `f15` would hold 32,768 copies of `f0`.
#define TWICE(outer, inner) int outer(int2 pair, int *own, int path) { return path & 1 ? inner(pair, own, path >> 1) : inner(pair, own, path >> 2); }
#define TEN(a, b, c, d, e, f, g, h, i, j, k) TWICE(b, a) TWICE(c, b) TWICE(d, c) TWICE(e, d) TWICE(f, e) TWICE(g, f) \
    TWICE(h, g) TWICE(i, h) TWICE(j, i) TWICE(k, j)
TEN(f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10)
TWICE(f11, f10) TWICE(f12, f11) TWICE(f13, f12) TWICE(f14, f13) TWICE(f15, f14)

kernel void k(global int *out)
{
    int2 half_set;
    int own[4] = {1, 2, 3, 4}, id = get_global_id(0);
    half_set.x = 1;
    out[id] = f15(half_set, own, id);
    out[id] = f15(half_set.yx, own, id); //! reports uninitialized 'half_set'
}
