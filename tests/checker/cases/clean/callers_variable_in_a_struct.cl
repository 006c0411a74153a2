//! global 4
//! local 4
//! out int 4
//! expect arg0 [11, 22, 33, 44]
typedef struct { int *own; local int *shared; } places;
int f0(places at, int path) { return at.own[get_global_id(0)] + at.shared[get_local_id(0)]; }
// Inlined, `f15` would hold 32,768 copies of `f0`.
#define TWICE(outer, inner) int outer(places at, int path) { return path & 1 ? inner(at, path >> 1) : inner(at, path >> 2); }
#define TEN(a, b, c, d, e, f, g, h, i, j, k) TWICE(b, a) TWICE(c, b) TWICE(d, c) TWICE(e, d) TWICE(f, e) TWICE(g, f) \
    TWICE(h, g) TWICE(i, h) TWICE(j, i) TWICE(k, j)
TEN(f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10)
TWICE(f11, f10) TWICE(f12, f11) TWICE(f13, f12) TWICE(f14, f13) TWICE(f15, f14)

kernel void k(global int *out)
{
    local int shared[4];
    int own[4] = {1, 2, 3, 4}, id = get_global_id(0);
    shared[3 - id] = 40 - 10 * id;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = f15((places){own, shared}, id);
}
