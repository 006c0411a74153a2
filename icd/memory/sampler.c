/* The entry points of samplers. */
#include "runtime/memory/sampler.h"

#include "icd/check.h"
#include "icd/reply.h"

static cl_sampler create_sampler(struct scl_call *call, uint64_t normalized, uint64_t addressing, uint64_t filter,
                                 struct scl_properties properties)
{
    if (normalized > CL_TRUE)
        scl_refuse(call, CL_INVALID_VALUE, "normalized_coords (%#lx) is not a cl_bool", normalized);
    else if (addressing < CL_ADDRESS_NONE || addressing > CL_ADDRESS_MIRRORED_REPEAT)
        scl_refuse(call, CL_INVALID_VALUE, "addressing_mode (%#lx) is unknown", addressing);
    else if (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR)
        scl_refuse(call, CL_INVALID_VALUE, "filter_mode (%#lx) is unknown", filter);
    else if (scl_check_image_support(call))
        return scl_sampler_create(call->context, (cl_bool)normalized, (cl_addressing_mode)addressing,
                                  (cl_filter_mode)filter, properties);
    return NULL;
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_check_context(&call, context))
        return scl_return(&call, NULL, status_out);
    cl_sampler sampler = create_sampler(&call, normalized, addressing, filter, (struct scl_properties){0});
    return scl_return(&call, sampler, status_out);
}

static cl_sampler create_from_list(struct scl_call *call, struct scl_properties properties)
{
    uint64_t normalized = CL_TRUE, addressing = CL_ADDRESS_CLAMP, filter = CL_FILTER_NEAREST;
    for (const uint64_t *pair = properties.words; pair && *pair; pair += 2) {
        if (pair[0] == CL_SAMPLER_NORMALIZED_COORDS) {
            normalized = pair[1];
        } else if (pair[0] == CL_SAMPLER_ADDRESSING_MODE) {
            addressing = pair[1];
        } else if (pair[0] == CL_SAMPLER_FILTER_MODE) {
            filter = pair[1];
        } else {
            scl_refuse(call, CL_INVALID_VALUE, "the property %#lx is not supported", pair[0]);
            return NULL;
        }
    }
    if (!scl_check_distinct_properties(call, properties, CL_INVALID_VALUE))
        return NULL;
    return create_sampler(call, normalized, addressing, filter, properties);
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties *list, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_check_context(&call, context) || !scl_check_version(&call, 200))
        return scl_return(&call, NULL, status_out);
    return scl_return(&call, create_from_list(&call, scl_properties_borrow(list)), status_out);
}

cl_int clRetainSampler(cl_sampler sampler)
{
    struct scl_call call = {.name = __func__};
    if (scl_check_sampler(&call, sampler))
        scl_object_retain(&sampler->object);
    return call.status;
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    struct scl_call call = {.name = __func__};
    return scl_check_sampler(&call, sampler) ? scl_release(&call, &sampler->object) : call.status;
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info query, size_t room_bytes, void *value, size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, room_bytes, value, bytes_out};
    if (!scl_check_sampler(&call, sampler) || (query == CL_SAMPLER_PROPERTIES && !scl_reply_since(&reply, query, 300)))
        return call.status;

    switch (query) {
    case CL_SAMPLER_REFERENCE_COUNT:
        return SCL_REPLY(&reply, cl_uint, scl_object_references(&sampler->object));
    case CL_SAMPLER_CONTEXT:
        return SCL_REPLY(&reply, cl_context, sampler->context);
    case CL_SAMPLER_NORMALIZED_COORDS:
        return SCL_REPLY(&reply, cl_bool, sampler->normalized);
    case CL_SAMPLER_ADDRESSING_MODE:
        return SCL_REPLY(&reply, cl_addressing_mode, sampler->addressing);
    case CL_SAMPLER_FILTER_MODE:
        return SCL_REPLY(&reply, cl_filter_mode, sampler->filter);
    case CL_SAMPLER_PROPERTIES:
        return scl_reply_bytes(&reply, sampler->properties.words, sampler->properties.bytes);
    default:
        return scl_reply_unknown(&reply, query);
    }
}
