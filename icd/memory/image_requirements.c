/* cl_ext_image_requirements_info: what an image would need, before it is made. */
#include "icd/base/reply.h"
#include "icd/base/validate.h"
#include "icd/memory/flags.h"
#include "icd/memory/image_rules.h"
#include "icd/memory/region.h"
#include "runtime/memory/levels.h"

#include <sys/param.h>

static uint64_t limit_of(cl_image_requirements_info_ext query, cl_mem_object_type type)
{
    bool is_3d = type == CL_MEM_OBJECT_IMAGE3D;
    if (query == CL_IMAGE_REQUIREMENTS_MAX_ARRAY_SIZE_EXT)
        return scl_region_has_slices(type) && !is_3d ? scl_profile()->limits.image_array_layers : 0;
    bool applies = query == CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT ||
                   (query == CL_IMAGE_REQUIREMENTS_MAX_HEIGHT_EXT ? scl_region_has_rows(type) : is_3d);
    return applies ? scl_image_side_limit(type) : 0;
}

/* Without a type, the answer holds for every type that has the dimension. */
static cl_int reply_limit(struct scl_reply *reply, cl_image_requirements_info_ext query, cl_mem_object_type given)
{
    uint64_t least = UINT64_MAX;
    for (cl_mem_object_type type = CL_MEM_OBJECT_IMAGE2D; scl_image_is_type(type); type++)
        if ((!given || type == given) && limit_of(query, type))
            least = MIN(least, limit_of(query, type));
    if (least != UINT64_MAX)
        return SCL_REPLY(reply, cl_uint, (cl_uint)least);
    scl_refuse(reply->call, CL_INVALID_IMAGE_DESCRIPTOR, "image_type (%#x) has no such dimension", given);
    return reply->call->status;
}

static bool check_shape(struct scl_call *call, const cl_image_desc *shape, struct scl_memory_request *request)
{
    bool valid = scl_image_check_type(call, shape, request) && scl_image_check_size(call, shape, request);
    /* This function's errors have no code for a size. */
    if (call->status == CL_INVALID_IMAGE_SIZE)
        call->status = CL_INVALID_IMAGE_DESCRIPTOR;
    return valid;
}

static cl_int reply_size(struct scl_reply *reply, const cl_image_desc *shape, struct scl_memory_request *request)
{
    struct scl_call *call = reply->call;
    if (!shape || !request->view.format)
        scl_refuse(call, CL_INVALID_VALUE, "a size needs both image_format and image_desc");
    else if (check_shape(call, shape, request) &&
             scl_image_check_pitches(call, shape, &request->view, CL_INVALID_IMAGE_DESCRIPTOR))
        return SCL_REPLY(reply, size_t, scl_levels_lay_out(request->view, request->type, NULL));
    return call->status;
}

cl_int clGetImageRequirementsInfoEXT(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                     const cl_image_format *format, const cl_image_desc *shape,
                                     cl_image_requirements_info_ext query, size_t capacity_bytes, void *value,
                                     size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    struct scl_memory_request request = {0};
    if (!scl_validate_context(&call, context) || !scl_flags_check(&call, flags, CL_MEM_KERNEL_READ_AND_WRITE) ||
        (properties && *properties &&
         !scl_refuse(&call, CL_INVALID_PROPERTY, "the property %#lx is not supported", *properties)) ||
        (format && !scl_image_check_format(&call, format, &request.view.format)))
        return call.status;

    switch (query) {
    case CL_IMAGE_REQUIREMENTS_BASE_ADDRESS_ALIGNMENT_EXT:
    case CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT:
    case CL_IMAGE_REQUIREMENTS_SLICE_PITCH_ALIGNMENT_EXT:
        return !shape || check_shape(&call, shape, &request) ? SCL_REPLY(&reply, size_t, 1) : call.status;
    case CL_IMAGE_REQUIREMENTS_SIZE_EXT:
        return reply_size(&reply, shape, &request);
    case CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT:
    case CL_IMAGE_REQUIREMENTS_MAX_HEIGHT_EXT:
    case CL_IMAGE_REQUIREMENTS_MAX_DEPTH_EXT:
    case CL_IMAGE_REQUIREMENTS_MAX_ARRAY_SIZE_EXT:
        return reply_limit(&reply, query, shape ? shape->image_type : 0);
    default:
        return scl_reply_unknown(&reply, query);
    }
}
