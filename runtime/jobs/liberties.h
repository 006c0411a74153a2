/* Which liberties a program may take. The profiles that stand for another version of OpenCL, `minimal` among them,
 * grant none, so that tests find what would not be portable. */
#pragma once

#include "abi/job.h"
#include "runtime/device/profile.h"

static inline uint64_t scl_liberties_withheld(scl_dialect dialect)
{
    return (dialect & SCL_DIALECT_VERSION) < 310 ? UINT64_MAX : 0;
}

static inline bool scl_liberties_include(enum scl_liberty liberty)
{
    return !(scl_liberties_withheld(scl_profile()->dialect) & liberty);
}
