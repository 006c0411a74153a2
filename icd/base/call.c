/* Refuses calls, and ends them. */
#include "icd/base/call.h"

#include "runtime/check/application/handles.h"
#include "runtime/check/checker.h"
#include "runtime/context/context.h"

#include <stdarg.h>
#include <stdio.h>

const char *scl_status_name(cl_int status)
{
#define NAME(code)                                                                                                     \
    {                                                                                                                  \
        code, #code                                                                                                    \
    }
    static const struct {
        cl_int status;
        const char *name;
    } names[] = {
        NAME(CL_SUCCESS),
        NAME(CL_DEVICE_NOT_FOUND),
        NAME(CL_DEVICE_NOT_AVAILABLE),
        NAME(CL_COMPILER_NOT_AVAILABLE),
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAME(CL_OUT_OF_RESOURCES),
        NAME(CL_OUT_OF_HOST_MEMORY),
        NAME(CL_PROFILING_INFO_NOT_AVAILABLE),
        NAME(CL_MEM_COPY_OVERLAP),
        NAME(CL_IMAGE_FORMAT_MISMATCH),
        NAME(CL_IMAGE_FORMAT_NOT_SUPPORTED),
        NAME(CL_BUILD_PROGRAM_FAILURE),
        NAME(CL_MAP_FAILURE),
        NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET),
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAME(CL_COMPILE_PROGRAM_FAILURE),
        NAME(CL_LINKER_NOT_AVAILABLE),
        NAME(CL_LINK_PROGRAM_FAILURE),
        NAME(CL_DEVICE_PARTITION_FAILED),
        NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
        NAME(CL_INVALID_VALUE),
        NAME(CL_INVALID_DEVICE_TYPE),
        NAME(CL_INVALID_PLATFORM),
        NAME(CL_INVALID_DEVICE),
        NAME(CL_INVALID_CONTEXT),
        NAME(CL_INVALID_QUEUE_PROPERTIES),
        NAME(CL_INVALID_COMMAND_QUEUE),
        NAME(CL_INVALID_HOST_PTR),
        NAME(CL_INVALID_MEM_OBJECT),
        NAME(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
        NAME(CL_INVALID_IMAGE_SIZE),
        NAME(CL_INVALID_SAMPLER),
        NAME(CL_INVALID_BINARY),
        NAME(CL_INVALID_BUILD_OPTIONS),
        NAME(CL_INVALID_PROGRAM),
        NAME(CL_INVALID_PROGRAM_EXECUTABLE),
        NAME(CL_INVALID_KERNEL_NAME),
        NAME(CL_INVALID_KERNEL_DEFINITION),
        NAME(CL_INVALID_KERNEL),
        NAME(CL_INVALID_ARG_INDEX),
        NAME(CL_INVALID_ARG_VALUE),
        NAME(CL_INVALID_ARG_SIZE),
        NAME(CL_INVALID_KERNEL_ARGS),
        NAME(CL_INVALID_WORK_DIMENSION),
        NAME(CL_INVALID_WORK_GROUP_SIZE),
        NAME(CL_INVALID_WORK_ITEM_SIZE),
        NAME(CL_INVALID_GLOBAL_OFFSET),
        NAME(CL_INVALID_EVENT_WAIT_LIST),
        NAME(CL_INVALID_EVENT),
        NAME(CL_INVALID_OPERATION),
        NAME(CL_INVALID_GL_OBJECT),
        NAME(CL_INVALID_BUFFER_SIZE),
        NAME(CL_INVALID_MIP_LEVEL),
        NAME(CL_INVALID_GLOBAL_WORK_SIZE),
        NAME(CL_INVALID_PROPERTY),
        NAME(CL_INVALID_IMAGE_DESCRIPTOR),
        NAME(CL_INVALID_COMPILER_OPTIONS),
        NAME(CL_INVALID_LINKER_OPTIONS),
        NAME(CL_INVALID_DEVICE_PARTITION_COUNT),
        NAME(CL_INVALID_PIPE_SIZE),
        NAME(CL_INVALID_DEVICE_QUEUE),
        NAME(CL_INVALID_SPEC_ID),
        NAME(CL_MAX_SIZE_RESTRICTION_EXCEEDED),
        NAME(CL_INVALID_COMMAND_BUFFER_KHR),
        NAME(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR),
        NAME(CL_INCOMPATIBLE_COMMAND_QUEUE_KHR),
        NAME(CL_INVALID_MUTABLE_COMMAND_KHR),
        NAME(CL_INVALID_SEMAPHORE_KHR),
    };
#undef NAME
    for (size_t i = 0; i < SCL_COUNT(names); i++)
        if (names[i].status == status)
            return names[i].name;
    return "an unnamed status";
}

bool scl_refuse(struct scl_call *call, cl_int status, const char *format, ...)
{
    char reason[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    call->status = status;
    scl_context_report(call->context, "%s: %s: %s", call->name, scl_status_name(status), reason);
    scl_checker_refuse_call(call->name, scl_status_name(status), reason);
    return false;
}

bool scl_validate_allocated(struct scl_call *call, const void *allocation)
{
    return allocation || scl_refuse(call, CL_OUT_OF_HOST_MEMORY, "the system has no memory or thread left to give");
}

void *scl_return(struct scl_call *call, void *result, cl_int *status_out)
{
    if (call->status == CL_SUCCESS)
        scl_validate_allocated(call, result);
    scl_handles_create(result, call->name);
    if (status_out)
        *status_out = call->status;
    return result;
}
