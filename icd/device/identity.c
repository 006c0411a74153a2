/* Spells out the profile's version and features. */
#include "icd/device/identity.h"

#include "runtime/device/profile.h"
#include "runtime/device/spirv.h"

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

static cl_int reply_spirv_versions(struct scl_reply *reply, bool as_text)
{
    cl_name_version versions[SCL_SPIRV_LAST_MINOR + 1];
    char text[SCL_COUNT(versions) * sizeof " SPIR-V_1.0"] = "";
    unsigned count = scl_profile()->has[SCL_HAS_cl_khr_il_program] ? SCL_COUNT(versions) : 0;
    for (unsigned minor = 0, used = 0; minor < count; minor++) {
        versions[minor] = (cl_name_version){CL_MAKE_VERSION(1, minor, 0), "SPIR-V"};
        used += (unsigned)snprintf(text + used, sizeof text - used, "%sSPIR-V_1.%u", minor ? " " : "", minor);
    }
    return as_text ? scl_reply_string(reply, text) : scl_reply_bytes(reply, versions, count * sizeof *versions);
}

cl_int scl_identity_reply_spirv(struct scl_reply *reply, cl_device_info query)
{
    if (query == CL_DEVICE_IL_VERSION || query == CL_DEVICE_ILS_WITH_VERSION)
        return reply_spirv_versions(reply, query == CL_DEVICE_IL_VERSION);
    if (!scl_profile()->has[SCL_HAS_cl_khr_spirv_queries])
        return scl_reply_unknown(reply, query);
    const struct scl_spirv_support support = scl_spirv_support(scl_profile()->dialect);
    if (query == CL_DEVICE_SPIRV_CAPABILITIES)
        return scl_reply_bytes(reply, support.capabilities, support.capability_count * sizeof(cl_uint));
    if (query == CL_DEVICE_SPIRV_EXTENSIONS)
        return scl_reply_bytes(reply, support.extensions, support.extension_count * sizeof(char *));
    return scl_reply_bytes(reply, support.instruction_sets, support.instruction_set_count * sizeof(char *));
}
