/* The entry points of shared virtual memory. */
#include "icd/base/submit.h"
#include "icd/base/validate.h"
#include "icd/memory/flags.h"
#include "icd/memory/memory.h"
#include "icd/memory/transfers.h"
#include "runtime/check/application/application.h"
#include "runtime/check/application/handles.h"
#include "runtime/memory/freeing.h"
#include "runtime/memory/mapping.h"

static bool check_flags(struct scl_call *call, cl_svm_mem_flags flags)
{
    const cl_svm_mem_flags access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
    const cl_svm_mem_flags fine = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
    if (flags & ~(access | fine) || __builtin_popcountll(flags & access) > 1 || (flags & fine) == CL_MEM_SVM_ATOMICS)
        return scl_refuse(call, CL_INVALID_VALUE, "flags (%#lx) has unknown bits, or bits that do not go together",
                          flags);
    return !(flags & fine) || scl_profile()->svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER ||
           scl_refuse(call, CL_INVALID_OPERATION, "under SOFTCL_PROFILE the device has no fine-grained SVM");
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_context(&call, context) || !scl_validate_svm_support(&call) || !check_flags(&call, flags))
        return NULL;
    struct scl_shared request = {.bytes = size, .context = context, .type = SCL_SHARED_SVM, .flags = flags};
    return scl_memory_allocate_or_refuse(&call, &request, alignment);
}

void clSVMFree(cl_context context, void *pointer)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_context(&call, context))
        scl_memory_free_or_refuse(&call, pointer);
}

static bool check_command(struct scl_call *call, cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list)
{
    return scl_validate_queue(call, queue) && scl_validate_svm_support(call) &&
           scl_validate_wait_list(call, wait_count, wait_list);
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void *pointers[], scl_freeing_function function,
                        void *user_data, cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!check_command(&call, queue, wait_count, wait_list) ||
        !scl_validate_list(&call, "svm_pointers", count, (const void *)pointers))
        return call.status;
    if (function)
        scl_handles_trust(&queue->object);
    struct scl_command *freeing = scl_freeing_create(queue, count, pointers, function, user_data);
    return scl_submit(&call, queue, CL_COMMAND_SVM_FREE, freeing, wait_count, wait_list, event_out);
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *dst_ptr, const void *src_ptr, size_t size,
                          cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!check_command(&call, queue, wait_count, wait_list))
        return call.status;
    struct scl_command *copy = scl_transfers_copy_memory(&call, dst_ptr, src_ptr, size);
    return scl_submit_blocking(&call, queue, CL_COMMAND_SVM_MEMCPY, copy, blocking, wait_count, wait_list, event_out);
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *svm_ptr, const void *pattern, size_t pattern_size, size_t size,
                           cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!check_command(&call, queue, wait_count, wait_list))
        return call.status;
    struct scl_command *fill = scl_transfers_fill_memory(&call, svm_ptr, pattern, pattern_size, size);
    return scl_submit(&call, queue, CL_COMMAND_SVM_MEMFILL, fill, wait_count, wait_list, event_out);
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *svm_ptr, size_t size,
                       cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_place place;
    if (!check_command(&call, queue, wait_count, wait_list) ||
        !scl_region_of_address(&call, "svm_ptr", svm_ptr, size, &place) ||
        !(size > 0 || scl_refuse(&call, CL_INVALID_VALUE, "size is 0")) || !scl_flags_check_map(&call, flags))
        return call.status;
    struct scl_command *map = scl_mapping_create_for_svm(place, size, flags, true);
    if (scl_submit_blocking(&call, queue, CL_COMMAND_SVM_MAP, map, blocking, wait_count, wait_list, event_out) !=
        CL_SUCCESS)
        scl_application_cancel_map(&(struct scl_mapping){NULL, place.rectangle, {size, 1, 1}, flags});
    return call.status;
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *svm_ptr, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_place place;
    if (!check_command(&call, queue, wait_count, wait_list) ||
        !scl_region_of_address(&call, "svm_ptr", svm_ptr, 0, &place))
        return call.status;
    struct scl_command *unmap = scl_mapping_create_for_svm(place, 0, 0, false);
    return scl_submit(&call, queue, CL_COMMAND_SVM_UNMAP, unmap, wait_count, wait_list, event_out);
}

static bool check_ranges(struct scl_call *call, cl_uint count, const void **pointers, const size_t *sizes)
{
    if (count == 0 || !pointers)
        return scl_refuse(call, CL_INVALID_VALUE, "svm_pointers is empty");
    for (cl_uint i = 0; i < count; i++) {
        struct scl_place place;
        if (!scl_region_of_address(call, "an element of svm_pointers", pointers[i], sizes ? sizes[i] : 0, &place))
            return false;
    }
    return true;
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **pointers, const size_t *sizes,
                              cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *wait_list,
                              cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!check_command(&call, queue, wait_count, wait_list) || !scl_validate_version(&call, 210) ||
        !check_ranges(&call, count, pointers, sizes) || !scl_flags_check_migration(&call, flags))
        return call.status;
    return scl_submit_nothing(&call, queue, CL_COMMAND_SVM_MIGRATE_MEM, false, wait_count, wait_list, event_out);
}
