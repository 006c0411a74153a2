// Each addressing mode, with both filters, well beyond the edges. No coordinate may reach outside the image.
//! let def texel(x, y, mode):
//!       fold = {"edge": lambda i, n: min(max(i, 0), n - 1), "border": lambda i, n: i, "repeat": lambda i, n: i % n,
//!               "mirror": lambda i, n: min(i % (2 * n), ~i % (2 * n))}[mode]
//!       x, y = fold(x, 4), fold(y, 2)
//!       return 8.0 * (4 * y + x + 1) if 0 <= x < 4 and 0 <= y < 2 else 0.0
//! let def sample(s, t, mode):
//!       u, v = 4 * s - 0.5, 2 * t - 0.5
//!       return [texel(math.floor(4 * s), math.floor(2 * t), mode),
//!               sum((1 - abs(u - x)) * (1 - abs(v - y)) * texel(x, y, mode)
//!                   for x in (math.floor(u), math.floor(u) + 1) for y in (math.floor(v), math.floor(v) + 1))]
//! let points = [(s / 16, t / 8) for s in range(-35, 40, 2) for t in range(-11, 20, 6)]
//! let wild = [(nan, inf), (-inf, nan), (1e30, -1e30), (-1e-30, 3e9)]
//! global 232
//! buffer out float [-1] * 232 * 8
//! buffer at float points + wild
//! image picture 2d R FLOAT 4x2 [8 * i for i in range(1, 9)]
//! sampler NORMALIZED MIRRORED_REPEAT LINEAR
//! expect out [[sample(s, t, mode) for mode in ("edge", "border", "repeat", "mirror")] for s, t in points] + [None] * 32
#define SAMPLE(mode, filter) \
    { \
        const sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_##mode | CLK_FILTER_##filter; \
        *out++ = read_imagef(picture, sampler, at[i]).x; \
    }

kernel void k(global float *out, global const float2 *at, read_only image2d_t picture, sampler_t from_host)
{
    size_t i = get_global_id(0);
    out += 8 * i;
    SAMPLE(CLAMP_TO_EDGE, NEAREST)
    SAMPLE(CLAMP_TO_EDGE, LINEAR)
    SAMPLE(CLAMP, NEAREST)
    SAMPLE(CLAMP, LINEAR)
    SAMPLE(REPEAT, NEAREST)
    SAMPLE(REPEAT, LINEAR)
    SAMPLE(MIRRORED_REPEAT, NEAREST)
    *out = read_imagef(picture, from_host, at[i]).x;
}
