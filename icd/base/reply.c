/* Writes the answers to info queries. */
#include "icd/base/reply.h"

#include "runtime/check/application/application.h"
#include "runtime/check/application/handles.h"
#include "runtime/device/profile.h"

#include <string.h>

cl_int scl_reply_bytes(struct scl_reply *reply, const void *value, size_t bytes)
{
    if (reply->value && reply->capacity_bytes < bytes) {
        scl_refuse(reply->call, CL_INVALID_VALUE, "param_value_size (%zu) is less than the answer's %zu bytes",
                   reply->capacity_bytes, bytes);
        return reply->call->status;
    }
    if (reply->value && bytes > 0)
        memcpy(reply->value, value, bytes);
    if (scl_application_is_watched && bytes == sizeof(void *)) {
        void *handle;
        memcpy((void *)&handle, value, sizeof handle);
        scl_handles_reply(handle);
    }
    if (reply->bytes_out)
        *reply->bytes_out = bytes;
    return CL_SUCCESS;
}

cl_int scl_reply_string(struct scl_reply *reply, const char *text)
{
    return scl_reply_bytes(reply, text, strlen(text) + 1);
}

bool scl_reply_since(struct scl_reply *reply, cl_uint query, unsigned version)
{
    return version <= scl_profile()->version ||
           scl_refuse(reply->call, CL_INVALID_VALUE, "param_name (%#x) needs OpenCL %u.%u, which SOFTCL_PROFILE hides",
                      query, version / 100, version / 10 % 10);
}

cl_int scl_reply_unknown(struct scl_reply *reply, cl_uint query)
{
    scl_refuse(reply->call, CL_INVALID_VALUE, "param_name (%#x) is not a supported query", query);
    return reply->call->status;
}
