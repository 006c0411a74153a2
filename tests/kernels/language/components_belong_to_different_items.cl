// Neighbouring work-items set different components of one vector, and none undoes another's.
//! global 64
//! local 32
//! buffer indexed int [-1] * 128
//! buffer named int [-1] * 128
//! buffer triples short [-1] * 128
//! expect indexed [(g, g + 1, -1, -1) for g in range(0, 64, 2)]
//! expect named [(g + 1, 7, g, -1) for g in range(0, 64, 2)]
//! expect triples [(-1, g, g + 1, None) for g in range(0, 64, 2)]
kernel void k(global int4 *indexed, global int4 *named, global short3 *triples)
{
    int g = get_global_id(0);
    indexed[g / 2][g % 2] = g;
    triples[g / 2][1 + g % 2] = g;
    if (g % 2)
        named[g / 2].yx = (int2)(7, g);
    else
        named[g / 2].z += g + 1;
}
