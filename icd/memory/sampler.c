/* The entry points of samplers. */
#include "runtime/memory/sampler.h"

#include "icd/base/reply.h"
#include "icd/base/validate.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const struct scl_sampler_modes defaults = {CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, CL_FILTER_NEAREST,
                                                  0,       FLT_MAX};

static bool set_filter(struct scl_call *call, const char *name, cl_filter_mode *filter, uint64_t value)
{
    *filter = (cl_filter_mode)value;
    return value == CL_FILTER_NEAREST || value == CL_FILTER_LINEAR ||
           scl_refuse(call, CL_INVALID_VALUE, "%s (%#lx) is unknown", name, value);
}

/* The float's bits are the start of the list's word. */
static bool set_lod(struct scl_call *call, float *lod, uint64_t value)
{
    memcpy(lod, &value, sizeof *lod);
    return !isnan(*lod) || scl_refuse(call, CL_INVALID_VALUE, "a bound of the level of detail is NaN");
}

static bool set_mode(struct scl_call *call, struct scl_sampler_modes *modes, uint64_t name, uint64_t value)
{
    bool has_levels = scl_profile()->has[SCL_HAS_cl_khr_mipmap_image];
    if (name == CL_SAMPLER_NORMALIZED_COORDS) {
        modes->normalized = (cl_bool)value;
        return value <= CL_TRUE ||
               scl_refuse(call, CL_INVALID_VALUE, "normalized_coords (%#lx) is not a cl_bool", value);
    }
    if (name == CL_SAMPLER_ADDRESSING_MODE) {
        modes->addressing = (cl_addressing_mode)value;
        return (value >= CL_ADDRESS_NONE && value <= CL_ADDRESS_MIRRORED_REPEAT) ||
               scl_refuse(call, CL_INVALID_VALUE, "addressing_mode (%#lx) is unknown", value);
    }
    if (name == CL_SAMPLER_FILTER_MODE)
        return set_filter(call, "filter_mode", &modes->filter, value);
    if (name == CL_SAMPLER_MIP_FILTER_MODE && has_levels)
        return set_filter(call, "CL_SAMPLER_MIP_FILTER_MODE_KHR", &modes->level_filter, value);
    if ((name == CL_SAMPLER_LOD_MIN || name == CL_SAMPLER_LOD_MAX) && has_levels)
        return set_lod(call, name == CL_SAMPLER_LOD_MIN ? &modes->least_lod : &modes->greatest_lod, value);
    return scl_refuse(call, CL_INVALID_VALUE, "the property %#lx is not supported", name);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_sampler_modes modes = defaults;
    if (!scl_validate_context(&call, context) || !set_mode(&call, &modes, CL_SAMPLER_NORMALIZED_COORDS, normalized) ||
        !set_mode(&call, &modes, CL_SAMPLER_ADDRESSING_MODE, addressing) ||
        !set_mode(&call, &modes, CL_SAMPLER_FILTER_MODE, filter) || !scl_validate_image_support(&call))
        return scl_return(&call, NULL, status_out);
    return scl_return(&call, scl_sampler_create(context, modes, (struct scl_properties){0}), status_out);
}

static cl_sampler create_from_list(struct scl_call *call, struct scl_properties properties)
{
    struct scl_sampler_modes modes = defaults;
    for (const uint64_t *pair = properties.words; pair && *pair; pair += 2)
        if (!set_mode(call, &modes, pair[0], pair[1]))
            return NULL;
    if (!scl_validate_distinct_properties(call, properties, CL_INVALID_VALUE) || !scl_validate_image_support(call))
        return NULL;
    return scl_sampler_create(call->context, modes, properties);
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties *list, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_context(&call, context) || !scl_validate_version(&call, 200))
        return scl_return(&call, NULL, status_out);
    return scl_return(&call, create_from_list(&call, scl_properties_borrow(list)), status_out);
}

cl_int clRetainSampler(cl_sampler sampler)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_sampler(&call, sampler))
        scl_object_retain(&sampler->object);
    return call.status;
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    struct scl_call call = {.name = __func__};
    return scl_validate_sampler(&call, sampler) ? scl_release(&call, &sampler->object) : call.status;
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info query, size_t capacity_bytes, void *value,
                        size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_sampler(&call, sampler) ||
        (query == CL_SAMPLER_PROPERTIES && !scl_reply_since(&reply, query, 300)))
        return call.status;
    if (query >= CL_SAMPLER_MIP_FILTER_MODE && query <= CL_SAMPLER_LOD_MAX &&
        !scl_profile()->has[SCL_HAS_cl_khr_mipmap_image])
        return scl_reply_unknown(&reply, query);

    switch (query) {
    case CL_SAMPLER_REFERENCE_COUNT:
        return SCL_REPLY(&reply, cl_uint, scl_object_references(&sampler->object));
    case CL_SAMPLER_CONTEXT:
        return SCL_REPLY(&reply, cl_context, sampler->context);
    case CL_SAMPLER_NORMALIZED_COORDS:
        return SCL_REPLY(&reply, cl_bool, sampler->modes.normalized);
    case CL_SAMPLER_ADDRESSING_MODE:
        return SCL_REPLY(&reply, cl_addressing_mode, sampler->modes.addressing);
    case CL_SAMPLER_FILTER_MODE:
        return SCL_REPLY(&reply, cl_filter_mode, sampler->modes.filter);
    case CL_SAMPLER_MIP_FILTER_MODE:
        return SCL_REPLY(&reply, cl_filter_mode, sampler->modes.level_filter);
    case CL_SAMPLER_LOD_MIN:
        return SCL_REPLY(&reply, cl_float, sampler->modes.least_lod);
    case CL_SAMPLER_LOD_MAX:
        return SCL_REPLY(&reply, cl_float, sampler->modes.greatest_lod);
    case CL_SAMPLER_PROPERTIES:
        return scl_reply_bytes(&reply, sampler->properties.words, sampler->properties.bytes);
    default:
        return scl_reply_unknown(&reply, query);
    }
}
