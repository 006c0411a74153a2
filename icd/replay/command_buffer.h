/* What the entry points of command buffers share, in the manner of icd/base/validate.h. */
#pragma once

#include "icd/base/validate.h"
#include "runtime/replay/command_buffer.h"

#define SCL_UPDATABLE_FIELDS                                                                                           \
    (CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR |                                     \
     CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR | CL_MUTABLE_DISPATCH_ARGUMENTS_KHR | CL_MUTABLE_DISPATCH_EXEC_INFO_KHR)

bool scl_validate_command_buffer(struct scl_call *call, cl_command_buffer_khr buffer);

static inline bool scl_command_buffer_is_mutable(cl_command_buffer_khr buffer)
{
    return scl_properties_find(buffer->properties, CL_COMMAND_BUFFER_FLAGS_KHR, 0) & CL_COMMAND_BUFFER_MUTABLE_KHR;
}

/* What may be changed of a launch that was recorded with these properties. */
static inline cl_mutable_dispatch_fields_khr scl_command_buffer_fields(struct scl_properties properties)
{
    return scl_properties_find(properties, CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, SCL_UPDATABLE_FIELDS);
}

/* Makes a launch for a recording, and takes the dispatch's kernel whatever happens. If `may_lack_arguments`, a kernel
 * that does is no error. NULL is a refusal. */
struct scl_recorded *scl_command_buffer_record_launch(struct scl_call *call, const struct scl_dispatch *dispatch,
                                                      bool may_lack_arguments);
