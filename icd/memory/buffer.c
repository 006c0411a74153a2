/* Making buffers and sub-buffers. */
#include "abi/kernel.h"
#include "icd/base/validate.h"
#include "icd/memory/flags.h"
#include "icd/memory/memory.h"
#include "icd/memory/region.h"
#include "runtime/memory/shared.h"

bool scl_memory_check_size(struct scl_call *call, size_t size)
{
    uint64_t limit = scl_profile()->limits.allocation_bytes;
    return (size > 0 && size <= limit) ||
           scl_refuse(call, CL_INVALID_BUFFER_SIZE, "size (%zu) must be from 1 to %lu", size, limit);
}

/* A buffer that is to use a shared allocation is that allocation's memory, however it is aligned. */
static bool find_shared(struct scl_call *call, struct scl_memory_request *request)
{
    struct scl_shared shared;
    if (!(request->flags & CL_MEM_USE_HOST_PTR) || !scl_shared_find(request->host_pointer, &shared))
        return true;
    if (shared.is_freed)
        return scl_refuse(call, CL_INVALID_HOST_PTR, "host_ptr is within an allocation that has been freed");
    request->uses_svm = true;
    size_t capacity_bytes = (size_t)(shared.start + shared.bytes - (char *)request->host_pointer);
    return request->bytes <= capacity_bytes ||
           scl_refuse(call, CL_INVALID_BUFFER_SIZE,
                      "size (%zu) exceeds the %zu bytes that follow host_ptr in its allocation", request->bytes,
                      capacity_bytes);
}

static cl_mem create_buffer(struct scl_call *call, const cl_mem_properties *properties, cl_mem_flags flags, size_t size,
                            void *host_ptr)
{
    struct scl_memory_request request = {
        .context = call->context,
        .type = CL_MEM_OBJECT_BUFFER,
        .flags = flags,
        .bytes = size,
        .host_pointer = host_ptr,
        .properties = scl_properties_borrow(properties),
    };
    if (!scl_flags_check_request(call, &request) || !scl_memory_check_size(call, size) || !find_shared(call, &request))
        return NULL;
    return scl_memory_create_or_refuse(call, &request);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_context(&call, context))
        return scl_return(&call, NULL, status_out);
    return scl_return(&call, create_buffer(&call, NULL, flags, size, host_ptr), status_out);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                    size_t size, void *host_ptr, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_context(&call, context) || !scl_validate_version(&call, 300))
        return scl_return(&call, NULL, status_out);
    return scl_return(&call, create_buffer(&call, properties, flags, size, host_ptr), status_out);
}

static bool check_part(struct scl_call *call, cl_mem buffer, cl_buffer_create_type type, const cl_buffer_region *region)
{
    if (buffer->parent)
        return scl_refuse(call, CL_INVALID_MEM_OBJECT, "buffer is itself a sub-buffer");
    if (type != CL_BUFFER_CREATE_TYPE_REGION)
        return scl_refuse(call, CL_INVALID_VALUE, "buffer_create_type (%#x) is unknown", type);
    struct scl_place place;
    return scl_validate_pointer(call, "buffer_create_info", region) &&
           scl_region_of_range(call, buffer, region->origin, region->size, &place) &&
           scl_memory_check_size(call, region->size) &&
           (region->origin % SCL_MAX_ALIGNMENT == 0 ||
            scl_refuse(call, CL_MISALIGNED_SUB_BUFFER_OFFSET, "origin (%zu) is not a multiple of %d", region->origin,
                       SCL_MAX_ALIGNMENT));
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void *info,
                         cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_memory_request request = {.parent = buffer, .type = CL_MEM_OBJECT_BUFFER, .flags = flags};
    const cl_buffer_region *region = info;
    if (!scl_validate_buffer(&call, "buffer", buffer) || !scl_flags_check_request(&call, &request) ||
        !check_part(&call, buffer, type, region))
        return scl_return(&call, NULL, status_out);
    request.context = buffer->context;
    request.offset = region->origin;
    request.bytes = region->size;
    return scl_return(&call, scl_memory_create_or_refuse(&call, &request), status_out);
}
