/* What the platform and the devices both say of themselves. */
#pragma once

#include "icd/base/reply.h"

#define SCL_VENDOR "softcl"

static inline cl_version scl_identity_number(unsigned version)
{
    return CL_MAKE_VERSION(version / 100, version / 10 % 10, 0);
}

/* "OpenCL 3.1 softcl 0.2.0", with `language` after the first word: "" or " C". `version` is times 100. */
cl_int scl_identity_reply_version(struct scl_reply *reply, const char *language, unsigned version);
cl_int scl_identity_reply_numeric_version(struct scl_reply *reply);

/* The extensions, or the features of OpenCL C, as cl_name_version. */
cl_int scl_identity_reply_features(struct scl_reply *reply, bool language);

/* One of the queries about SPIR-V: its versions, or what a module may declare. */
cl_int scl_identity_reply_spirv(struct scl_reply *reply, cl_device_info query);
