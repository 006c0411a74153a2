/* What each dialect offers. */
#include "runtime/device/dialect.h"

#include "runtime/device/profile.h"

#include <string.h>

/* What the full profile of OpenCL 3.0 cannot do without. */
static bool is_mandatory(enum scl_feature feature)
{
    return feature == SCL_HAS_cl_khr_icd || feature == SCL_HAS_cl_khr_byte_addressable_store ||
           feature == SCL_HAS___opencl_c_int64 || strstr(scl_features[feature].name, "_int32_");
}

bool scl_dialect_has(scl_dialect dialect, enum scl_feature feature)
{
    unsigned since = scl_features[feature].since & ~(dialect & SCL_DIALECT_ALL_EXTENSIONS ? SCL_ON_REQUEST : 0);
    return since <= (dialect & SCL_DIALECT_VERSION) && (!(dialect & SCL_DIALECT_LEAST) || is_mandatory(feature));
}

bool scl_dialect_has_language(scl_dialect dialect, unsigned language)
{
    /* OpenCL C 2.0 has no optional features, so only a device with all of them can list it. */
    return language <= (dialect & SCL_DIALECT_VERSION) && (language != 200 || !(dialect & SCL_DIALECT_LEAST));
}

bool scl_dialect_covers(scl_dialect wider, scl_dialect narrower)
{
    if ((wider & SCL_DIALECT_VERSION) < (narrower & SCL_DIALECT_VERSION))
        return false;
    return narrower & SCL_DIALECT_LEAST ||
           (!(wider & SCL_DIALECT_LEAST) && !(narrower & ~wider & SCL_DIALECT_ALL_EXTENSIONS));
}
