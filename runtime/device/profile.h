/* What the devices report and enforce: their version, type, features and limits. */
#pragma once

#include "runtime/base/settings.h"
#include "runtime/device/dialect.h"

enum scl_feature_class { SCL_FEATURE_API, SCL_FEATURE_KERNEL, SCL_FEATURE_LANGUAGE };

enum { SCL_ON_REQUEST = 1 << 16 }; /* A bit of `since`. */

struct scl_feature_row {
    const char *name;
    enum scl_feature_class class;
    cl_version revision;
    unsigned since;
};

extern const struct scl_feature_row scl_features[SCL_FEATURE_COUNT];

struct scl_profile {
    unsigned version; /* Of the API and of the newest OpenCL C, times 100: 110, 120, 200, 300 or 310. */
    scl_dialect dialect;
    cl_device_type type;
    cl_device_type answered_types; /* A request for one of these gets all the devices. */
    unsigned warp_size;            /* 0, or the size of sub-groups, which then run in step. */
    cl_device_exec_capabilities execution;
    cl_command_queue_properties queue_modes;
    cl_device_svm_capabilities svm;
    bool has[SCL_FEATURE_COUNT];
    bool separate_memory; /* Memory objects never share bytes with the host. */
    bool confined;        /* Memory starts as zeros, and kernels cannot reach outside their objects. */
    bool webcl;           /* Arguments are described although the version is 1.1, and build logs are short. */
    bool least;           /* No optional capability is offered, beyond those that `has` covers. */
    bool is_strict; /* A profile or a limit was asked for, so limits that the driver does not need are enforced. */
    bool non_uniform_groups;
    struct scl_limits limits;
    const char *extensions; /* The names of the API and KERNEL rows that are on, between spaces. */
};

/* Made from the settings on the first call, and constant afterwards. Thread-safe. */
const struct scl_profile *scl_profile(void);

/* Whether programs can be built as a version of OpenCL C, times 100. */
bool scl_profile_has_language(unsigned language);
