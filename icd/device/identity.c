/* Spells out the profile's version and features. */
#include "icd/device/identity.h"

#include "runtime/device/profile.h"

#include <stdio.h>

cl_int scl_identity_reply_version(struct scl_reply *reply, const char *language, unsigned version)
{
    char text[64];
    snprintf(text, sizeof text, "OpenCL%s %u.%u softcl " SOFTCL_VERSION, language, version / 100, version / 10 % 10);
    return scl_reply_string(reply, text);
}

cl_int scl_identity_reply_numeric_version(struct scl_reply *reply)
{
    return SCL_REPLY(reply, cl_version, scl_identity_number(scl_profile()->version));
}

cl_int scl_identity_reply_features(struct scl_reply *reply, bool language)
{
    cl_name_version names[SCL_FEATURE_COUNT] = {0};
    size_t count = 0;
    for (int i = 0; i < SCL_FEATURE_COUNT; i++) {
        if (!scl_profile()->has[i] || (scl_features[i].class == SCL_FEATURE_LANGUAGE) != language)
            continue;
        names[count].version = scl_features[i].revision;
        snprintf(names[count++].name, sizeof names->name, "%s", scl_features[i].name);
    }
    return scl_reply_bytes(reply, names, count * sizeof *names);
}
