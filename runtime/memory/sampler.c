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
