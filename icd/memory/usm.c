/* The entry points of cl_intel_unified_shared_memory. Its three kinds of allocation differ only in their queries. */
#include "icd/base/extensions.h"
#include "icd/base/submit.h"
#include "icd/base/validate.h"
#include "icd/memory/flags.h"
#include "icd/memory/memory.h"
#include "icd/memory/transfers.h"
#include "runtime/check/application/application.h"

static bool take_properties(struct scl_call *call, struct scl_shared *request, struct scl_properties properties)
{
    const cl_bitfield placement =
        CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
    cl_bitfield known = CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (request->type == CL_MEM_TYPE_SHARED_INTEL ? placement : 0);
    for (const uint64_t *pair = properties.words; pair && *pair; pair += 2) {
        if (pair[0] != CL_MEM_ALLOC_FLAGS_INTEL || pair[1] & ~known || (pair[1] & placement) == placement)
            return scl_refuse(call, CL_INVALID_PROPERTY, "the property %#lx is not supported, or not as %#lx", pair[0],
                              pair[1]);
        request->flags = pair[1];
    }
    return scl_validate_distinct_properties(call, properties, CL_INVALID_PROPERTY);
}

static void *allocate(struct scl_call *call, struct scl_shared *request, const cl_mem_properties_intel *properties,
                      cl_uint alignment)
{
    if (!take_properties(call, request, scl_properties_borrow(properties)))
        return NULL;
    return scl_memory_allocate_or_refuse(call, request, alignment);
}

void *clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel *properties, size_t size, cl_uint alignment,
                          cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_shared request = {.bytes = size, .context = context, .type = CL_MEM_TYPE_HOST_INTEL};
    bool valid = scl_validate_context(&call, context);
    return scl_return(&call, valid ? allocate(&call, &request, properties, alignment) : NULL, status_out);
}

void *clDeviceMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel *properties,
                            size_t size, cl_uint alignment, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_shared request = {.bytes = size, .context = context, .device = device, .type = CL_MEM_TYPE_DEVICE_INTEL};
    bool valid = scl_validate_context(&call, context) && scl_validate_context_device(&call, device);
    return scl_return(&call, valid ? allocate(&call, &request, properties, alignment) : NULL, status_out);
}

void *clSharedMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel *properties,
                            size_t size, cl_uint alignment, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_shared request = {.bytes = size, .context = context, .device = device, .type = CL_MEM_TYPE_SHARED_INTEL};
    bool valid = scl_validate_context(&call, context) && (!device || scl_validate_context_device(&call, device));
    return scl_return(&call, valid ? allocate(&call, &request, properties, alignment) : NULL, status_out);
}

cl_int clMemFreeINTEL(cl_context context, void *pointer)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_context(&call, context))
        scl_memory_free_or_refuse(&call, pointer);
    return call.status;
}

/* Any kernel may reach the allocation through another, so this waits for every command of the context. */
cl_int clMemBlockingFreeINTEL(cl_context context, void *pointer)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_context(&call, context) || !pointer)
        return call.status;
    scl_queue_wait_for_all(context);
    scl_application_learn_all();
    scl_memory_free_or_refuse(&call, pointer);
    return call.status;
}

cl_int clGetMemAllocInfoINTEL(cl_context context, const void *pointer, cl_mem_info_intel query, size_t capacity_bytes,
                              void *value, size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_context(&call, context))
        return call.status;
    struct scl_shared shared;
    if (!scl_shared_find(pointer, &shared) || shared.is_freed || shared.context != context ||
        shared.type == SCL_SHARED_SVM)
        shared = (struct scl_shared){.type = CL_MEM_TYPE_UNKNOWN_INTEL};

    switch (query) {
    case CL_MEM_ALLOC_TYPE_INTEL:
        return SCL_REPLY(&reply, cl_unified_shared_memory_type_intel, shared.type);
    case CL_MEM_ALLOC_BASE_PTR_INTEL:
        return SCL_REPLY(&reply, void *, shared.start);
    case CL_MEM_ALLOC_SIZE_INTEL:
        return SCL_REPLY(&reply, size_t, shared.bytes);
    case CL_MEM_ALLOC_DEVICE_INTEL:
        return SCL_REPLY(&reply, cl_device_id, shared.device);
    case CL_MEM_ALLOC_FLAGS_INTEL:
        return SCL_REPLY(&reply, cl_mem_alloc_flags_intel, shared.flags);
    default:
        return scl_reply_unknown(&reply, query);
    }
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void *dst_ptr, const void *pattern, size_t pattern_size,
                             size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *command = scl_transfers_fill_memory(&call, dst_ptr, pattern, pattern_size, size);
    return scl_submit(&call, queue, CL_COMMAND_MEMFILL_INTEL, command, wait_count, wait_list, event_out);
}

cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void *dst_ptr, cl_int value, size_t size, cl_uint wait_count,
                            const cl_event *wait_list, cl_event *event_out)
{
    return clEnqueueMemFillINTEL(queue, dst_ptr, &(cl_uchar){(cl_uchar)value}, 1, size, wait_count, wait_list,
                                 event_out);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void *dst_ptr, const void *src_ptr, size_t size,
                            cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *command = scl_transfers_copy_memory(&call, dst_ptr, src_ptr, size);
    return scl_submit_blocking(&call, queue, CL_COMMAND_MEMCPY_INTEL, command, blocking, wait_count, wait_list,
                               event_out);
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void *ptr, size_t size, cl_mem_migration_flags flags,
                                cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_place place;
    if (!scl_validate_queue(&call, queue) || !scl_validate_wait_list(&call, wait_count, wait_list) ||
        !scl_region_of_address(&call, "ptr", ptr, size, &place) || !scl_flags_check_migration(&call, flags))
        return call.status;
    return scl_submit_nothing(&call, queue, CL_COMMAND_MIGRATEMEM_INTEL, false, wait_count, wait_list, event_out);
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void *ptr, size_t size, cl_mem_advice_intel advice,
                               cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_place place;
    if (!scl_validate_queue(&call, queue) || !scl_validate_wait_list(&call, wait_count, wait_list) ||
        !scl_region_of_address(&call, "ptr", ptr, size, &place) ||
        !(advice == 0 || scl_refuse(&call, CL_INVALID_VALUE, "advice (%#x) is not supported", advice)))
        return call.status;
    return scl_submit_nothing(&call, queue, CL_COMMAND_MEMADVISE_INTEL, false, wait_count, wait_list, event_out);
}

bool scl_usm_answer(struct scl_reply *reply, cl_device_id device, cl_device_info query)
{
    (void)device;
    const cl_bitfield access = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
                               CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
                               CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
    switch (query) {
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
        SCL_REPLY(reply, cl_bitfield, access);
        return true;
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
        SCL_REPLY(reply, cl_bitfield, scl_profile()->svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM ? access : 0);
        return true;
    default:
        return false;
    }
}
