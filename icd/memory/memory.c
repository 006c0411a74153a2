/* The entry points that take any memory object. */
#include "icd/memory/memory.h"

#include "icd/base/reply.h"
#include "icd/base/submit.h"
#include "icd/base/validate.h"
#include "icd/memory/flags.h"
#include "runtime/check/application/application.h"
#include "runtime/memory/mapping.h"

#include <stdlib.h>

cl_mem scl_memory_create_or_refuse(struct scl_call *call, const struct scl_memory_request *request)
{
    const char *failure;
    cl_mem memory = scl_memory_create(request, &failure);
    if (!memory && failure)
        scl_refuse(call, CL_MEM_OBJECT_ALLOCATION_FAILURE, "%s", failure);
    return memory;
}

void *scl_memory_allocate_or_refuse(struct scl_call *call, const struct scl_shared *request, cl_uint alignment)
{
    /* The specification stops at the largest type, but applications ask for pages and other drivers agree. */
    enum { MOST_ALIGNMENT = 64 << 10 };
    if (alignment & (alignment - 1) || alignment > MOST_ALIGNMENT) {
        scl_refuse(call, CL_INVALID_VALUE, "alignment (%u) must be 0 or a power of two, at most %d", alignment,
                   MOST_ALIGNMENT);
        return NULL;
    }
    if (!scl_memory_check_size(call, request->bytes))
        return NULL;
    struct scl_shared named = *request;
    named.call = scl_application_call(call->name, NULL);
    void *pointer = scl_shared_allocate(&named, alignment);
    if (!pointer)
        scl_refuse(call, CL_OUT_OF_RESOURCES,
                   "%zu bytes exceed what is left of CL_DEVICE_GLOBAL_MEM_SIZE, or of the system's memory",
                   request->bytes);
    return pointer;
}

bool scl_memory_free_or_refuse(struct scl_call *call, void *pointer)
{
    scl_application_check_free(pointer, call->name);
    if (!pointer || scl_shared_free(call->context, pointer))
        return true;
    struct scl_shared shared;
    scl_shared_find(pointer, &shared);
    return scl_refuse(call, CL_INVALID_VALUE,
                      shared.is_freed ? "the allocation at %p has already been freed"
                                      : "no allocation of the context starts at %p",
                      pointer);
}

cl_int clRetainMemObject(cl_mem memory)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_memory(&call, "memobj", memory))
        scl_object_retain(&memory->object);
    return call.status;
}

cl_int clReleaseMemObject(cl_mem memory)
{
    struct scl_call call = {.name = __func__};
    return scl_validate_memory(&call, "memobj", memory) ? scl_release(&call, &memory->object) : call.status;
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK *callback)(cl_mem, void *), void *user_data)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_memory(&call, "memobj", memory) &&
        scl_validate_pointer(&call, "pfn_notify", (const void *)callback) &&
        !scl_destructors_push(&memory->destructors, (void (*)(void))callback, user_data))
        scl_validate_allocated(&call, NULL);
    if (call.status == CL_SUCCESS)
        scl_application_expect_destructor(&memory->object, &memory->destructors);
    return call.status;
}

static cl_int reply_addresses(struct scl_reply *reply, cl_mem memory)
{
    if (!memory->has_address) {
        scl_refuse(reply->call, CL_INVALID_OPERATION, "memobj was made without CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
        return reply->call->status;
    }
    cl_uint count = memory->context->device_count;
    cl_ulong *addresses = calloc(count, sizeof *addresses);
    if (!addresses) {
        scl_validate_allocated(reply->call, NULL);
        return reply->call->status;
    }
    for (cl_uint i = 0; i < count; i++)
        addresses[i] = (uintptr_t)memory->data;
    scl_reply_bytes(reply, addresses, count * sizeof *addresses);
    free(addresses);
    return reply->call->status;
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info query, size_t capacity_bytes, void *value, size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_memory(&call, "memobj", memory) ||
        (query == CL_MEM_USES_SVM_POINTER && !scl_reply_since(&reply, query, 200)) ||
        (query == CL_MEM_PROPERTIES && !scl_reply_since(&reply, query, 300)))
        return call.status;

    switch (query) {
    case CL_MEM_TYPE:
        return SCL_REPLY(&reply, cl_mem_object_type, memory->type);
    case CL_MEM_FLAGS:
        return SCL_REPLY(&reply, cl_mem_flags, memory->flags);
    case CL_MEM_SIZE:
        return SCL_REPLY(&reply, size_t, memory->bytes);
    case CL_MEM_HOST_PTR:
        return SCL_REPLY(&reply, void *, memory->flags &CL_MEM_USE_HOST_PTR ? memory->mirror : NULL);
    case CL_MEM_MAP_COUNT:
        return SCL_REPLY(&reply, cl_uint, scl_mapping_count(memory));
    case CL_MEM_REFERENCE_COUNT:
        return SCL_REPLY(&reply, cl_uint, scl_object_references(&memory->object));
    case CL_MEM_CONTEXT:
        return SCL_REPLY(&reply, cl_context, memory->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return SCL_REPLY(&reply, cl_mem, memory->parent);
    case CL_MEM_OFFSET:
        return SCL_REPLY(&reply, size_t, memory->offset);
    case CL_MEM_USES_SVM_POINTER:
        return SCL_REPLY(&reply, cl_bool, memory->uses_svm);
    case CL_MEM_DEVICE_ADDRESS_EXT:
        return reply_addresses(&reply, memory);
    case CL_MEM_PROPERTIES:
        return scl_reply_bytes(&reply, memory->properties.words, memory->properties.bytes);
    default:
        return scl_reply_unknown(&reply, query);
    }
}

static bool check_migration(struct scl_call *call, cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags)
{
    if (count == 0 || !objects)
        return scl_refuse(call, CL_INVALID_VALUE, "mem_objects is empty");
    for (cl_uint i = 0; i < count; i++)
        if (!scl_validate_memory(call, "an element of mem_objects", objects[i]))
            return false;
    return scl_flags_check_migration(call, flags);
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *wait_list,
                                  cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !scl_validate_version(&call, 120) ||
        !check_migration(&call, count, objects, flags) || !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    return scl_submit_nothing(&call, queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, false, wait_count, wait_list, event_out);
}
