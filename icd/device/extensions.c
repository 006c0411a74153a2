/* Answers the queries about a device that extensions add, from their rows in icd/base/extensions.def. */
#include "icd/base/extensions.h"

#include "icd/device/device.h"
#include "runtime/device/profile.h"

cl_int scl_device_reply_extension(struct scl_reply *reply, cl_device_id device, cl_device_info query)
{
    const bool *has = scl_profile()->has;
#define SCL_EXTENSION_QUERY(extension, name, type, value)                                                              \
    if (has[SCL_HAS_##extension] && query == (name))                                                                   \
        return SCL_REPLY(reply, type, value);
#define SCL_EXTENSION_QUERIES(extension, function)                                                                     \
    if (has[SCL_HAS_##extension] && (function)(reply, device, query))                                                  \
        return reply->call->status;
#include "icd/base/extensions.def"
    return scl_reply_unknown(reply, query);
}
