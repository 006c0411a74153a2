/* Making images, and asking about them and their formats. */
#include "icd/check.h"
#include "icd/memory/flags.h"
#include "icd/memory/memory.h"
#include "icd/memory/region.h"
#include "icd/reply.h"

static bool is_supported(uint32_t format)
{
    uint32_t order = scl_format_order(format);
    bool since_2_0 = order == CL_ABGR || scl_format_type(format) == CL_UNORM_INT_101010_2;
    return order != CL_DEPTH && !scl_format_is_srgb(format) && (!since_2_0 || scl_profile()->version >= 200);
}

static bool is_image_type(cl_mem_object_type type)
{
    cl_mem_object_type last = scl_profile()->version < 120 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE1D_BUFFER;
    return type >= CL_MEM_OBJECT_IMAGE2D && type <= last;
}

static bool has_rows(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
}

static bool check_format(struct scl_call *call, const cl_image_format *given, uint32_t *format)
{
    if (!given)
        return scl_refuse(call, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is NULL");
    *format = scl_format_make(given->image_channel_order, given->image_channel_data_type);
    return (*format && is_supported(*format)) ||
           scl_refuse(call, *format ? CL_IMAGE_FORMAT_NOT_SUPPORTED : CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                      "the channel order %#x with the type %#x is not %s", given->image_channel_order,
                      given->image_channel_data_type, *format ? "supported" : "a format");
}

static bool check_description(struct scl_call *call, const cl_image_desc *shape)
{
    if (!shape)
        return scl_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is NULL");
    if (!is_image_type(shape->image_type))
        return scl_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "image_type (%#x) is unknown", shape->image_type);
    if (shape->num_mip_levels || shape->num_samples)
        return scl_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "num_mip_levels (%u) and num_samples (%u) must be 0",
                          shape->num_mip_levels, shape->num_samples);
    cl_mem parent = shape->buffer;
    if (shape->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return (scl_object_is(parent, SCL_KIND_MEMORY) && parent->type == CL_MEM_OBJECT_BUFFER &&
                parent->context == call->context) ||
               scl_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "buffer (%p) is not a buffer of the context",
                          (void *)parent);
    bool optional = shape->image_type == CL_MEM_OBJECT_IMAGE2D && scl_profile()->version >= 300;
    return !parent || scl_refuse(call, optional ? CL_INVALID_OPERATION : CL_INVALID_IMAGE_DESCRIPTOR,
                                 "only a CL_MEM_OBJECT_IMAGE1D_BUFFER can be made from another object");
}

static bool check_dimension(struct scl_call *call, const char *name, size_t pixels, uint64_t limit, uint32_t *field)
{
    *field = (uint32_t)pixels;
    return (pixels > 0 && pixels <= limit) ||
           scl_refuse(call, CL_INVALID_IMAGE_SIZE, "%s (%zu) must be from 1 to %lu", name, pixels, limit);
}

static bool check_size(struct scl_call *call, const cl_image_desc *shape, struct scl_image_view *view)
{
    const struct scl_limits *limits = &scl_profile()->limits;
    cl_mem_object_type type = shape->image_type;
    uint64_t limit = type == CL_MEM_OBJECT_IMAGE3D          ? limits->image3d_pixels
                     : type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? limits->image_buffer_pixels
                                                            : limits->image2d_pixels;
    view->height = view->depth = 1;
    if (!check_dimension(call, "image_width", shape->image_width, limit, &view->width) ||
        (has_rows(type) && !check_dimension(call, "image_height", shape->image_height, limit, &view->height)))
        return false;
    if (type == CL_MEM_OBJECT_IMAGE3D)
        return check_dimension(call, "image_depth", shape->image_depth, limit, &view->depth);
    return !scl_region_has_slices(type) ||
           check_dimension(call, "image_array_size", shape->image_array_size, limits->image_array_layers, &view->depth);
}

/* `refusal` differs between the old entry points and the new. */
static bool check_pitches(struct scl_call *call, const cl_image_desc *shape, struct scl_memory_request *request,
                          cl_int refusal)
{
    struct scl_image_view *view = &request->view;
    size_t texel_bytes = scl_format_texel_bytes(view->format), row_bytes = view->width * texel_bytes;
    if (request->parent && row_bytes > request->parent->bytes)
        return scl_refuse(call, CL_INVALID_IMAGE_SIZE, "the image's %zu bytes exceed the buffer's %zu", row_bytes,
                          request->parent->bytes);
    size_t row_pitch = request->parent ? 0 : shape->image_row_pitch;
    size_t slice_pitch = scl_region_has_slices(shape->image_type) ? shape->image_slice_pitch : 0;
    if (!request->host_pointer && (row_pitch || slice_pitch))
        return scl_refuse(call, refusal, "the pitches (%zu, %zu) must be 0 without host_ptr", row_pitch, slice_pitch);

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

static cl_mem create_image(struct scl_call *call, const cl_mem_properties *properties, cl_mem_flags flags,
                           const cl_image_format *format, const cl_image_desc *shape, void *host_ptr,
                           cl_int pitch_refusal)
{
    struct scl_memory_request request = {
        .context = call->context,
        .flags = flags,
        .host_pointer = host_ptr,
        .properties = scl_properties_borrow(properties),
    };
    if (!scl_check_image_support(call) || !scl_flags_check(call, flags, 0) ||
        !check_format(call, format, &request.view.format) || !check_description(call, shape))
        return NULL;
    request.type = shape->image_type;
    request.parent = shape->buffer;
    if (!scl_flags_check_request(call, &request) || !check_size(call, shape, &request.view) ||
        !check_pitches(call, shape, &request, pitch_refusal))
        return NULL;
    return scl_memory_create_or_refuse(call, &request);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *shape,
                     void *host_ptr, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_check_context(&call, context) || !scl_check_version(&call, 120))
        return scl_return(&call, NULL, status_out);
    cl_mem image = create_image(&call, NULL, flags, format, shape, host_ptr, CL_INVALID_IMAGE_DESCRIPTOR);
    return scl_return(&call, image, status_out);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                   const cl_image_format *format, const cl_image_desc *shape, void *host_ptr,
                                   cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_check_context(&call, context) || !scl_check_version(&call, 300))
        return scl_return(&call, NULL, status_out);
    cl_mem image = create_image(&call, properties, flags, format, shape, host_ptr, CL_INVALID_IMAGE_DESCRIPTOR);
    return scl_return(&call, image, status_out);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                       size_t height, size_t row_pitch, void *host_ptr, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_check_context(&call, context))
        return scl_return(&call, NULL, status_out);
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = row_pitch};
    cl_mem image = create_image(&call, NULL, flags, format, &shape, host_ptr, CL_INVALID_IMAGE_SIZE);
    return scl_return(&call, image, status_out);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host_ptr,
                       cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_check_context(&call, context) ||
        !(depth > 1 || scl_refuse(&call, CL_INVALID_IMAGE_SIZE, "image_depth (%zu) must be at least 2", depth)))
        return scl_return(&call, NULL, status_out);
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE3D, width, height, depth, .image_row_pitch = row_pitch, slice_pitch};
    cl_mem image = create_image(&call, NULL, flags, format, &shape, host_ptr, CL_INVALID_IMAGE_SIZE);
    return scl_return(&call, image, status_out);
}

static cl_uint list_formats(cl_uint room, cl_image_format *formats)
{
    cl_uint count = 0;
    for (cl_channel_order order = SCL_ORDER_FIRST; order < SCL_ORDER_END; order++) {
        for (cl_channel_type type = SCL_CHANNEL_FIRST; type < SCL_CHANNEL_END; type++) {
            uint32_t format = scl_format_make(order, type);
            if (format && is_supported(format) && count++ < room)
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
    if (!scl_check_context(&call, context) ||
        !scl_flags_check(&call, flags, profile->version >= 200 ? CL_MEM_KERNEL_READ_AND_WRITE : 0) ||
        !(is_image_type(type) || scl_refuse(&call, CL_INVALID_VALUE, "image_type (%#x) is unknown", type)) ||
        !scl_check_list_out(&call, "image_formats", num_entries, formats))
        return call.status;
    bool offered = profile->has[SCL_HAS___opencl_c_images] && !(flags & CL_MEM_KERNEL_READ_AND_WRITE);
    cl_uint count = offered ? list_formats(formats ? num_entries : 0, formats) : 0;
    if (num_formats)
        *num_formats = count;
    return CL_SUCCESS;
}

cl_int clGetImageInfo(cl_mem image, cl_image_info query, size_t room_bytes, void *value, size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, room_bytes, value, bytes_out};
    if (!scl_check_image(&call, "image", image) ||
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
        return SCL_REPLY(&reply, size_t, has_rows(image->type) ? view->height : 0);
    case CL_IMAGE_DEPTH:
        return SCL_REPLY(&reply, size_t, is_3d ? view->depth : 0);
    case CL_IMAGE_ARRAY_SIZE:
        return SCL_REPLY(&reply, size_t, has_slices && !is_3d ? view->depth : 0);
    case CL_IMAGE_BUFFER:
        return SCL_REPLY(&reply, cl_mem, image->parent);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
        return SCL_REPLY(&reply, cl_uint, 0);
    default:
        return scl_reply_unknown(&reply, query);
    }
}
