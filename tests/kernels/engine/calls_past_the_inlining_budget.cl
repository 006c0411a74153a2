// A tree of calls that would grow to millions of instructions keeps its calls.
//! let def step(x): return (x * 3 + (x >> 5)) % 2 ** 32
//! let def many(x):
//!         return next(itertools.islice(itertools.accumulate(itertools.repeat(0), lambda y, _: step(y), initial=x),
//!                                      4 ** 8, None))
//! global 5
//! buffer data uint range(1, 6)
//! expect data [many(x) for x in data]
#define LEVEL(name, inner) uint name(uint x) { return inner(inner(inner(inner(x)))); }
uint step0(uint x) { return x * 3 + (x >> 5); }
LEVEL(step1, step0) LEVEL(step2, step1) LEVEL(step3, step2) LEVEL(step4, step3)
LEVEL(step5, step4) LEVEL(step6, step5) LEVEL(step7, step6) LEVEL(step8, step7)
kernel void k(global uint *data)
{
    data[get_global_id(0)] = step8(data[get_global_id(0)]);
}
