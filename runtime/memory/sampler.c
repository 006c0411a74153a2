/* Makes samplers. */
#include "runtime/memory/sampler.h"

/* The values of OpenCL C's CLK_ constants. The addressing modes go up in twos, in the order of the API's. */
enum { NORMALIZED_BIT = 1, ADDRESSING_STEP = 2, NEAREST_BIT = 0x10, LINEAR_BIT = 0x20 };

static void destroy_sampler(struct scl_object *object)
{
    cl_sampler sampler = (cl_sampler)object;
    scl_properties_free(sampler->properties);
    scl_object_drop(&sampler->context->object);
}

cl_sampler scl_sampler_create(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                              cl_filter_mode filter, struct scl_properties properties)
{
    cl_sampler sampler = scl_object_create(SCL_KIND_SAMPLER, sizeof *sampler, destroy_sampler);
    if (!sampler)
        return NULL;
    scl_object_hold(&context->object);
    sampler->context = context;
    sampler->normalized = normalized;
    sampler->addressing = addressing;
    sampler->filter = filter;
    sampler->bits = (normalized ? NORMALIZED_BIT : 0) | (addressing - CL_ADDRESS_NONE) * ADDRESSING_STEP |
                    (filter == CL_FILTER_LINEAR ? LINEAR_BIT : NEAREST_BIT);
    if (scl_properties_copy(&sampler->properties, properties))
        return sampler;
    scl_object_release(&sampler->object);
    return NULL;
}
