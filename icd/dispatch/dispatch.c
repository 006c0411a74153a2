/* The table through which an ICD loader calls the driver, and the functions by which it finds the table. */
#include "icd/base/extensions.h"
#include "icd/base/validate.h"
#include "icd/dispatch/traced.h"
#include "icd/kernel/listing.h"
#include "runtime/device/profile.h"
#include "runtime/diagnose/trace.h"

#include <pthread.h>
#include <string.h>

static struct {
    cl_icd_dispatch slots;
    /* For those that newer versions of OpenCL add, so that a newer loader reads NULL and not other data. */
    void *unknown_slots[16];
} dispatch = {.slots = {
#define SCL_ENTRY(name) .name = (name),
#include "icd/dispatch/entry_points.def"
#undef SCL_ENTRY
              }};

/* Headers from before OpenCL 3.1 have no name for its slot. */
static void fill_last_slot(void *function)
{
    char *slot = (char *)&dispatch + offsetof(cl_icd_dispatch, clSetContextDestructorCallback) + sizeof(void *);
    memcpy(slot, (const void *)&function, sizeof function);
}

__attribute__((constructor)) static void publish_dispatch(void)
{
    fill_last_slot((void *)clGetKernelSuggestedLocalWorkSize);
    scl_object_dispatch = &dispatch;
}

static void trace_calls(void)
{
    scl_trace_open();
    if (!scl_tracing)
        return;
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument names a member. */
#define SCL_ENTRY(name) dispatch.slots.name = (__typeof__(dispatch.slots.name))scl_traced_find(#name);
#include "icd/dispatch/entry_points.def"
#undef SCL_ENTRY
    fill_last_slot(scl_traced_find("clGetKernelSuggestedLocalWorkSize"));
}

SCL_EXPORT cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    /* No loader has seen the table before this. */
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, trace_calls);
    return clGetPlatformIDs(num_entries, platforms, num_platforms);
}

SCL_EXPORT void *clGetExtensionFunctionAddress(const char *name)
{
    static const struct {
        const char *name;
        void *address;
        enum scl_feature extension;
    } functions[] = {
#define SCL_EXTENSION_ENTRY(extension, name, function) {#name, (void *)(function), SCL_HAS_##extension},
/* Passed on to the first macro, an extension's name would expand, since newer headers define it. */
#define SCL_EXTENSION_NEW_ENTRY(extension, result, name, ...) {#name, (void *)(name), SCL_HAS_##extension},
#include "icd/base/extensions.def"
    };
    for (size_t i = 0; name && i < SCL_COUNT(functions); i++)
        if (!strcmp(name, functions[i].name) && scl_profile()->has[functions[i].extension])
            return scl_tracing ? scl_traced_find(name) : functions[i].address;
    static const struct {
        const char *name;
        void *address;
    } for_command[] = {{SCL_LISTING_FUNCTION, (void *)clListKernelSOFTCL},
                       {SCL_HEADERS_FUNCTION, (void *)clListHeadersSOFTCL},
                       {SCL_VARIABLES_FUNCTION, (void *)clListVariablesSOFTCL},
                       {SCL_UNSET_FUNCTION, (void *)clMarkUnsetSOFTCL}};
    for (size_t i = 0; name && i < SCL_COUNT(for_command); i++)
        if (!strcmp(name, for_command[i].name))
            return for_command[i].address;
    return NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    struct scl_call call = {.name = __func__};
    return scl_validate_platform(&call, platform) ? clGetExtensionFunctionAddress(name) : NULL;
}
