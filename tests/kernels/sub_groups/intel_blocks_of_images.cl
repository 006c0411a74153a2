// A block's elements may be smaller than the texels or larger. Reads are clamped, and writes outside are dropped.
//! let def moved(texel, size, x):
//!         clamp = lambda value, last: max(0, min(value, last))
//!         byte = lambda x, y: clamp(y, 2) * 24 + clamp(x // texel, 24 // texel - 1) * texel + x % texel
//!         return [byte(x + b - 4, y + 1) if 4 <= b < 4 + 8 * size and y > 0 else 255 for y in range(3) for b in range(24)]
//! options -DSUFFIX=_ui2 -DX=-4
//! global 8
//! local 8
//! image source 2d RGBA UNSIGNED_INT8 6x3 range(72)
//! image target 2d RGBA UNSIGNED_INT8 6x3 [255] * 72
//! expect target moved(4, 4, -4)
//! again
//! options -DSUFFIX=_uc2 -DX=17
//! global 8
//! local 8
//! image source 2d RGBA UNSIGNED_INT8 6x3 range(72)
//! image target 2d RGBA UNSIGNED_INT8 6x3 [255] * 72
//! expect target moved(4, 1, 17)
//! again
//! options -DSUFFIX=_us2 -DX=3
//! global 8
//! local 8
//! image source 2d RG UNSIGNED_INT8 12x3 range(72)
//! image target 2d RG UNSIGNED_INT8 12x3 [255] * 72
//! expect target moved(2, 2, 3)
//! again
//! options -DSUFFIX=_ul2 -DX=9
//! global 8
//! local 8
//! image source 2d R UNSIGNED_INT8 24x3 range(72)
//! image target 2d R UNSIGNED_INT8 24x3 [255] * 72
//! expect target moved(1, 8, 9)
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

__attribute__((intel_reqd_sub_group_size(8))) kernel void k(read_only image2d_t source, write_only image2d_t target)
{
    JOIN(intel_sub_group_block_write, SUFFIX)(target, (int2)(4, 1), JOIN(intel_sub_group_block_read, SUFFIX)(source, (int2)(X, 2)));
}
