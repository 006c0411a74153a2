/* Checks the descriptions of images. */
#include "icd/memory/image_rules.h"

#include "icd/base/validate.h"
#include "icd/memory/region.h"
#include "runtime/memory/levels.h"

bool scl_image_is_type(cl_mem_object_type type)
{
    cl_mem_object_type last = scl_profile()->version < 120 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE1D_BUFFER;
    return type >= CL_MEM_OBJECT_IMAGE2D && type <= last;
}

bool scl_image_is_offered(uint32_t format, cl_mem_object_type type)
{
    const struct scl_profile *profile = scl_profile();
    uint32_t order = scl_format_order(format);
    if (order == CL_DEPTH)
        return profile->has[SCL_HAS_cl_khr_depth_images] &&
               (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY);
    bool since_2_0 = order == CL_ABGR || scl_format_is_srgb(format) || scl_format_type(format) == CL_UNORM_INT_101010_2;
    return !since_2_0 || profile->version >= 200;
}

uint64_t scl_image_side_limit(cl_mem_object_type type)
{
    const struct scl_limits *limits = &scl_profile()->limits;
    return type == CL_MEM_OBJECT_IMAGE3D          ? limits->image3d_pixels
           : type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? limits->image_buffer_pixels
                                                  : limits->image2d_pixels;
}

bool scl_image_check_format(struct scl_call *call, const cl_image_format *given, uint32_t *format)
{
    if (!given)
        return scl_refuse(call, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is NULL");
    *format = scl_format_make(given->image_channel_order, given->image_channel_data_type);
    return *format || scl_refuse(call, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                                 "the channel order %#x with the type %#x is not a format", given->image_channel_order,
                                 given->image_channel_data_type);
}

bool scl_image_check_type(struct scl_call *call, const cl_image_desc *shape, struct scl_memory_request *request)
{
    if (!shape)
        return scl_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is NULL");
    if (!scl_image_is_type(shape->image_type))
        return scl_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "image_type (%#x) is unknown", shape->image_type);
    if (shape->num_samples)
        return scl_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "num_samples (%u) must be 0", shape->num_samples);
    request->type = shape->image_type;
    uint32_t format = request->view.format;
    return !format || scl_image_is_offered(format, request->type) ||
           scl_refuse(call, CL_IMAGE_FORMAT_NOT_SUPPORTED,
                      "the channel order %#x with the type %#x is not supported for this image_type",
                      scl_format_order(format), scl_format_type(format));
}

bool scl_image_check_parent(struct scl_call *call, const cl_image_desc *shape, struct scl_memory_request *request)
{
    const struct scl_profile *profile = scl_profile();
    cl_mem parent = request->parent = shape->buffer;
    bool needs_one = request->type == CL_MEM_OBJECT_IMAGE1D_BUFFER, is_2d = request->type == CL_MEM_OBJECT_IMAGE2D;
    if (!parent && !needs_one)
        return true;
    if (!needs_one && !profile->has[is_2d ? SCL_HAS_cl_khr_image2d_from_buffer : SCL_HAS_cl_ext_image_from_buffer])
        return scl_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR,
                          "under SOFTCL_PROFILE this image_type cannot be made from another object");
    bool takes_image = is_2d && profile->version >= 200;
    return (parent && scl_object_is(parent, SCL_KIND_MEMORY) && parent->context == call->context &&
            (parent->type == CL_MEM_OBJECT_BUFFER || (takes_image && parent->type == CL_MEM_OBJECT_IMAGE2D))) ||
           scl_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "mem_object (%p) is not a buffer%s of the context",
                      (void *)parent, takes_image ? " or a 2D image" : "");
}

static bool check_dimension(struct scl_call *call, const char *name, size_t pixels, uint64_t limit, uint32_t *field)
{
    *field = (uint32_t)pixels;
    return (pixels > 0 && pixels <= limit) ||
           scl_refuse(call, CL_INVALID_IMAGE_SIZE, "%s (%zu) must be from 1 to %lu", name, pixels, limit);
}

static bool check_levels(struct scl_call *call, cl_uint count, struct scl_memory_request *request)
{
    struct scl_image_view *view = &request->view;
    /* The specification gives depth images no mipmaps, but OpenCL C has functions for them, and the suite makes them.
     */
    bool single = request->type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    uint32_t most = !scl_profile()->has[SCL_HAS_cl_khr_mipmap_image] ? 0
                    : single                                         ? 1
                                                                     : scl_levels_most(*view, request->type);
    request->mip_levels = count;
    view->level_count = count ? count : 1;
    return count <= most || scl_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR,
                                       "num_mip_levels (%u) must be at most %u for this image", count, most);
}

bool scl_image_check_size(struct scl_call *call, const cl_image_desc *shape, struct scl_memory_request *request)
{
    struct scl_image_view *view = &request->view;
    cl_mem_object_type type = request->type;
    uint64_t limit = scl_image_side_limit(type), layers = scl_profile()->limits.image_array_layers;
    bool is_3d = type == CL_MEM_OBJECT_IMAGE3D, is_array = scl_region_has_slices(type) && !is_3d;
    view->height = view->depth = 1;
    return check_dimension(call, "image_width", shape->image_width, limit, &view->width) &&
           (!scl_region_has_rows(type) ||
            check_dimension(call, "image_height", shape->image_height, limit, &view->height)) &&
           (!is_3d || check_dimension(call, "image_depth", shape->image_depth, limit, &view->depth)) &&
           (!is_array || check_dimension(call, "image_array_size", shape->image_array_size, layers, &view->depth)) &&
           check_levels(call, shape->num_mip_levels, request);
}

bool scl_image_check_pitches(struct scl_call *call, const cl_image_desc *shape, struct scl_image_view *view,
                             cl_int refusal)
{
    size_t texel_bytes = scl_format_texel_bytes(view->format), row_bytes = view->width * texel_bytes;
    size_t row_pitch = shape->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? 0 : shape->image_row_pitch;
    size_t slice_pitch = scl_region_has_slices(shape->image_type) ? shape->image_slice_pitch : 0;
    view->row_pitch = row_pitch ? row_pitch : row_bytes;
    size_t slice_bytes, bytes;
    if (view->row_pitch < row_bytes || view->row_pitch % texel_bytes != 0 ||
        __builtin_mul_overflow(view->row_pitch, view->height, &slice_bytes))
        return scl_refuse(call, refusal, "image_row_pitch (%zu) must be a multiple of %zu, at least %zu", row_pitch,
                          texel_bytes, row_bytes);
    view->slice_pitch = slice_pitch ? slice_pitch : slice_bytes;
    if (view->slice_pitch < slice_bytes || view->slice_pitch % view->row_pitch != 0)
        return scl_refuse(call, refusal, "image_slice_pitch (%zu) must be a multiple of %lu, at least %zu", slice_pitch,
                          view->row_pitch, slice_bytes);
    return (!__builtin_mul_overflow(view->slice_pitch, view->depth, &bytes) && bytes <= PTRDIFF_MAX) ||
           scl_refuse(call, refusal, "the pitches (%zu, %zu) reach past all memory", row_pitch, slice_pitch);
}
