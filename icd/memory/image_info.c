/* Asking about images and their formats. */
#include "icd/base/reply.h"
#include "icd/base/validate.h"
#include "icd/memory/flags.h"
#include "icd/memory/image_rules.h"
#include "icd/memory/region.h"

static cl_uint list_formats(cl_mem_object_type image_type, cl_uint capacity, cl_image_format *formats)
{
    cl_uint count = 0;
    for (cl_channel_order order = SCL_ORDER_FIRST; order < SCL_ORDER_END; order++) {
        for (cl_channel_type type = SCL_CHANNEL_FIRST; type < SCL_CHANNEL_END; type++) {
            uint32_t format = scl_format_make(order, type);
            if (format && scl_image_is_offered(format, image_type) && count++ < capacity)
                formats[count - 1] = (cl_image_format){order, type};
        }
    }
    return count;
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint num_entries,
                                  cl_image_format *formats, cl_uint *num_formats)
{
    struct scl_call call = {.name = __func__};
    const struct scl_profile *profile = scl_profile();
    if (!scl_validate_context(&call, context) ||
        !scl_flags_check(&call, flags, profile->version >= 200 ? CL_MEM_KERNEL_READ_AND_WRITE : 0) ||
        !(scl_image_is_type(type) || scl_refuse(&call, CL_INVALID_VALUE, "image_type (%#x) is unknown", type)) ||
        !scl_validate_list_out(&call, "image_formats", num_entries, formats))
        return call.status;
    bool offered = profile->has[SCL_HAS___opencl_c_images];
    cl_uint count = offered ? list_formats(type, formats ? num_entries : 0, formats) : 0;
    if (num_formats)
        *num_formats = count;
    return CL_SUCCESS;
}

cl_int clGetImageInfo(cl_mem image, cl_image_info query, size_t capacity_bytes, void *value, size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_image(&call, "image", image) ||
        (query >= CL_IMAGE_ARRAY_SIZE && query <= CL_IMAGE_NUM_SAMPLES && !scl_reply_since(&reply, query, 120)))
        return call.status;

    const struct scl_image_view *view = &image->view;
    cl_image_format format = {scl_format_order(view->format), scl_format_type(view->format)};
    bool has_slices = scl_region_has_slices(image->type), is_3d = image->type == CL_MEM_OBJECT_IMAGE3D;
    switch (query) {
    case CL_IMAGE_FORMAT:
        return scl_reply_bytes(&reply, &format, sizeof format);
    case CL_IMAGE_ELEMENT_SIZE:
        return SCL_REPLY(&reply, size_t, scl_format_texel_bytes(view->format));
    case CL_IMAGE_ROW_PITCH:
        return SCL_REPLY(&reply, size_t, view->row_pitch);
    case CL_IMAGE_SLICE_PITCH:
        return SCL_REPLY(&reply, size_t, has_slices ? view->slice_pitch : 0);
    case CL_IMAGE_WIDTH:
        return SCL_REPLY(&reply, size_t, view->width);
    case CL_IMAGE_HEIGHT:
        return SCL_REPLY(&reply, size_t, scl_region_has_rows(image->type) ? view->height : 0);
    case CL_IMAGE_DEPTH:
        return SCL_REPLY(&reply, size_t, is_3d ? view->depth : 0);
    case CL_IMAGE_ARRAY_SIZE:
        return SCL_REPLY(&reply, size_t, has_slices && !is_3d ? view->depth : 0);
    case CL_IMAGE_BUFFER:
        return SCL_REPLY(&reply, cl_mem,
                         image->parent && image->parent->type == CL_MEM_OBJECT_BUFFER ? image->parent : NULL);
    case CL_IMAGE_NUM_MIP_LEVELS:
        return SCL_REPLY(&reply, cl_uint, image->mip_levels);
    case CL_IMAGE_NUM_SAMPLES:
        return SCL_REPLY(&reply, cl_uint, 0);
    default:
        return scl_reply_unknown(&reply, query);
    }
}
