/* Making images. */
#include "icd/base/validate.h"
#include "icd/memory/flags.h"
#include "icd/memory/image_rules.h"
#include "icd/memory/memory.h"
#include "icd/memory/region.h"

/* An image made from another is the same texels in another order of channels. */
static bool check_same_image(struct scl_call *call, const cl_image_desc *shape, struct scl_memory_request *request)
{
    const struct scl_image_view *parent = &request->parent->view;
    struct scl_image_view *view = &request->view;
    if (view->width != parent->width || view->height != parent->height || parent->level_count > 1 ||
        (shape->image_row_pitch && shape->image_row_pitch != parent->row_pitch))
        return scl_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "image_desc differs from that of its mem_object");
    view->row_pitch = parent->row_pitch;
    view->slice_pitch = parent->slice_pitch;
    /* Linear and sRGB orders pair up by having the same slots, as do CL_R and CL_DEPTH. */
    return (scl_format_type(view->format) == scl_format_type(parent->format) &&
            view->format >> SCL_FORMAT_BYTES == parent->format >> SCL_FORMAT_BYTES) ||
           scl_refuse(call, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                      "image_format is not compatible with that of mem_object");
}

/* `pitch_refusal` differs between the old entry points and the new. */
static bool check_layout(struct scl_call *call, const cl_image_desc *shape, struct scl_memory_request *request,
                         cl_int pitch_refusal)
{
    cl_mem parent = request->parent;
    const struct scl_image_view *view = &request->view;
    if (view->level_count > 1 && (request->host_pointer || parent))
        return scl_refuse(call, parent ? CL_INVALID_IMAGE_DESCRIPTOR : CL_INVALID_VALUE,
                          "a mipmapped image can have neither host_ptr nor mem_object");
    if (parent && parent->type != CL_MEM_OBJECT_BUFFER)
        return check_same_image(call, shape, request);
    size_t slice_pitch = scl_region_has_slices(shape->image_type) ? shape->image_slice_pitch : 0;
    if (!request->host_pointer && !parent && (shape->image_row_pitch || slice_pitch))
        return scl_refuse(call, pitch_refusal, "the pitches (%zu, %zu) must be 0 without host_ptr",
                          shape->image_row_pitch, slice_pitch);
    if (!scl_image_check_pitches(call, shape, &request->view,
                                 parent ? CL_INVALID_IMAGE_FORMAT_DESCRIPTOR : pitch_refusal))
        return false;
    return !parent || view->slice_pitch * view->depth <= parent->bytes ||
           scl_refuse(call, CL_INVALID_IMAGE_SIZE, "the image's %zu bytes exceed the buffer's %zu",
                      view->slice_pitch * view->depth, parent->bytes);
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
    if (!scl_validate_image_support(call) || !scl_flags_check(call, flags, 0) ||
        !scl_image_check_format(call, format, &request.view.format) || !scl_image_check_type(call, shape, &request) ||
        !scl_image_check_parent(call, shape, &request) || !scl_flags_check_request(call, &request) ||
        !scl_image_check_size(call, shape, &request) || !check_layout(call, shape, &request, pitch_refusal))
        return NULL;
    return scl_memory_create_or_refuse(call, &request);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *shape,
                     void *host_ptr, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_context(&call, context) || !scl_validate_version(&call, 120))
        return scl_return(&call, NULL, status_out);
    cl_mem image = create_image(&call, NULL, flags, format, shape, host_ptr, CL_INVALID_IMAGE_DESCRIPTOR);
    return scl_return(&call, image, status_out);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                   const cl_image_format *format, const cl_image_desc *shape, void *host_ptr,
                                   cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_context(&call, context) || !scl_validate_version(&call, 300))
        return scl_return(&call, NULL, status_out);
    cl_mem image = create_image(&call, properties, flags, format, shape, host_ptr, CL_INVALID_IMAGE_DESCRIPTOR);
    return scl_return(&call, image, status_out);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                       size_t height, size_t row_pitch, void *host_ptr, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_context(&call, context))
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
    if (!scl_validate_context(&call, context) ||
        !(depth > 1 || scl_refuse(&call, CL_INVALID_IMAGE_SIZE, "image_depth (%zu) must be at least 2", depth)))
        return scl_return(&call, NULL, status_out);
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE3D, width, height, depth, .image_row_pitch = row_pitch, slice_pitch};
    cl_mem image = create_image(&call, NULL, flags, format, &shape, host_ptr, CL_INVALID_IMAGE_SIZE);
    return scl_return(&call, image, status_out);
}
