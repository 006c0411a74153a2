// Values outlive a hundred barriers, at the end of a chain of a hundred calls.
//! global 80
//! local 40
//! buffer data uint range(80)
//! let def model(i):
//!         first = i // 40 * 40
//!         return sum(first + (i + step) % 40 + step for step in range(100)) * 3 + (first + 7) * 5 + i
//! expect data [model(i) for i in range(80)]
#define LINK(name, next, step)                                                                                         \
    uint name(local uint *cells, uint a)                                                                               \
    {                                                                                                                  \
        cells[get_local_id(0)] = a + step;                                                                             \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        uint seen = cells[(get_local_id(0) + step) % 40];                                                              \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        return next(cells, a) + seen * 3;                                                                              \
    }
#define TEN(name, next, step)                                                                                          \
    LINK(name##9, next, step + 9) LINK(name##8, name##9, step + 8) LINK(name##7, name##8, step + 7)                    \
    LINK(name##6, name##7, step + 6) LINK(name##5, name##6, step + 5) LINK(name##4, name##5, step + 4)                 \
    LINK(name##3, name##4, step + 3) LINK(name##2, name##3, step + 2) LINK(name##1, name##2, step + 1)                 \
    LINK(name, name##1, step)

uint last(local uint *cells, uint a)
{
    return a;
}

TEN(fj, last, 90) TEN(fi, fj, 80) TEN(fh, fi, 70) TEN(fg, fh, 60) TEN(ff, fg, 50)
TEN(fe, ff, 40) TEN(fd, fe, 30) TEN(fc, fd, 20) TEN(fb, fc, 10) TEN(fa, fb, 0)

kernel void k(global uint *data)
{
    local uint cells[40];
    uint a = data[get_global_id(0)], agreed = data[get_group_id(0) * 40 + 7];
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[get_global_id(0)] = fa(cells, a) + agreed * 5;
}
