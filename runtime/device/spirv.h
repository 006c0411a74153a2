/* What each dialect accepts in SPIR-V. */
#pragma once

#include "runtime/device/dialect.h"

/* Every version from 1.0 to this one. */
enum { SCL_SPIRV_LAST_MINOR = 6 };

/* Each list has room for every row of spirv.def. */
enum { SCL_SPIRV_MOST_ROWS = 96 };

struct scl_spirv_support {
    size_t instruction_set_count, extension_count, capability_count;
    const char *instruction_sets[SCL_SPIRV_MOST_ROWS], *extensions[SCL_SPIRV_MOST_ROWS];
    cl_uint capabilities[SCL_SPIRV_MOST_ROWS];
};

/* The lists are empty if it takes no SPIR-V. Their strings last for ever. */
struct scl_spirv_support scl_spirv_support(scl_dialect dialect);
