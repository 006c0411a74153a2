/* Makes samplers. */
#include "runtime/memory/sampler.h"

#include "abi/image.h"

/* The values of OpenCL C's CLK_ constants. The addressing modes go up in twos, in the order of the API's. */
enum { NORMALIZED_BIT = 1, ADDRESSING_STEP = 2, NEAREST_BIT = 0x10, LINEAR_BIT = 0x20 };

static void destroy_sampler(struct scl_object *object)
{
    cl_sampler sampler = (cl_sampler)object;
    scl_properties_free(sampler->properties);
    scl_object_drop(&sampler->context->object);
}

static uint64_t fixed_lod(float lod)
{
    return lod >= SCL_MAX_MIP_LEVELS ? SCL_LOD_MASK : lod > 0 ? (uint64_t)(lod * SCL_LOD_ONE) : 0;
}

static uint64_t bits_of(struct scl_sampler_modes modes)
{
    uint32_t language = (modes.normalized ? NORMALIZED_BIT : 0) |
                        (modes.addressing - CL_ADDRESS_NONE) * ADDRESSING_STEP |
                        (modes.filter == CL_FILTER_LINEAR ? LINEAR_BIT : NEAREST_BIT);
    return language | (modes.level_filter == CL_FILTER_LINEAR ? SCL_SAMPLER_BLENDS_LEVELS : 0) |
           fixed_lod(modes.least_lod) << SCL_SAMPLER_LEAST_LOD |
           (SCL_LOD_MASK - fixed_lod(modes.greatest_lod)) << SCL_SAMPLER_GREATEST_LOD;
}

struct scl_sampler_modes scl_sampler_modes_of(uint64_t bits)
{
    uint64_t greatest = SCL_LOD_MASK - (bits >> SCL_SAMPLER_GREATEST_LOD & SCL_LOD_MASK);
    return (struct scl_sampler_modes){bits & NORMALIZED_BIT,
                                      CL_ADDRESS_NONE + (cl_addressing_mode)(bits % NEAREST_BIT / ADDRESSING_STEP),
                                      bits & LINEAR_BIT ? CL_FILTER_LINEAR : CL_FILTER_NEAREST,
                                      bits & SCL_SAMPLER_BLENDS_LEVELS ? CL_FILTER_LINEAR : CL_FILTER_NEAREST,
                                      (float)(bits >> SCL_SAMPLER_LEAST_LOD & SCL_LOD_MASK) / SCL_LOD_ONE,
                                      greatest == SCL_LOD_MASK ? CL_MAXFLOAT : (float)greatest / SCL_LOD_ONE};
}

cl_sampler scl_sampler_create(cl_context context, struct scl_sampler_modes modes, struct scl_properties properties)
{
    cl_sampler sampler = scl_object_create(SCL_KIND_SAMPLER, sizeof *sampler, destroy_sampler);
    if (!sampler)
        return NULL;
    scl_object_hold(&context->object);
    sampler->context = context;
    sampler->modes = modes;
    sampler->bits = bits_of(modes);
    if (scl_properties_copy(&sampler->properties, properties))
        return sampler;
    scl_object_release(&sampler->object);
    return NULL;
}
