/* A dialect: the part of a profile that decides which programs compile, and what macros they see. */
#pragma once

#include "runtime/base/opencl.h"

/* Such as SCL_HAS_cl_khr_fp64 and SCL_HAS___opencl_c_images. */
enum scl_feature {
#define SCL_FEATURE(name, class, revision, since) SCL_HAS_##name,
#include "runtime/device/features.def"
#undef SCL_FEATURE
    SCL_FEATURE_COUNT,
};

/* The version of OpenCL, times 100, with these bits. Program binaries store it. */
typedef uint64_t scl_dialect;
enum {
    SCL_DIALECT_VERSION = 0xffff,
    SCL_DIALECT_LEAST = 1 << 16,          /* It has only the features that are mandatory. */
    SCL_DIALECT_ALL_EXTENSIONS = 1 << 17, /* It has those that are hidden by default. */
    SCL_DIALECT_DEFAULT = 310,
};

bool scl_dialect_has(scl_dialect dialect, enum scl_feature feature);

/* Whether programs can be built as a version of OpenCL C, times 100. */
bool scl_dialect_has_language(scl_dialect dialect, unsigned language);

/* Whether `wider` offers all that `narrower` does. */
bool scl_dialect_covers(scl_dialect wider, scl_dialect narrower);
