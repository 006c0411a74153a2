// A callee prints, asks where a generic pointer points, and is called from a block.
//! global 32
//! local 16
//! options -cl-std=CL2.0
//! buffer out uint [0] * 32
//! let def stir(x, n=20): return stir((x * x + 1) % 2 ** 32, n - 1) if n else x
//! expect out [(stir(i) + 1 + stir(i + 1) + 2 + stir(i + 2) + 4) % 2 ** 32 for i in range(32)]
//! prints "3\n3\n3\n"
#define TEN(step) step step step step step step step step step step
__attribute__((noinline)) uint stir(uint *p)
{
    uint x = *p;
    TEN(x = x * x + 1; x = x * x + 1;)
    if (get_global_id(0) == 3)
        printf("%d\n", (int)get_local_id(0));
    return x + (to_global(p) ? 1 : to_local(p) ? 2 : to_private(p) ? 4 : 8);
}

kernel void k(global uint *out)
{
    local uint cells[16];
    uint i = get_global_id(0), own = i + 2;
    uint (^apply)(uint *) = ^(uint *p) { return stir(p); };
    out[i] = i;
    cells[i % 16] = i + 1;
    out[i] = apply(out + i) + apply(cells + i % 16) + stir(&own);
}
