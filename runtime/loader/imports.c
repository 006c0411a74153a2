/* Everything that generated code may call outside itself. */
#include "runtime/loader/imports.h"

#include "abi/checks.h"
#include "abi/lines.h"
#include "abi/screen.h"
#include "runtime/base/opencl.h"
#include "runtime/process/library.h"

#include <dlfcn.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* A package that brings SLEEF along has renamed it and its functions. */
#ifndef SOFTCL_BUNDLE_PREFIX
#define SOFTCL_BUNDLE_PREFIX ""
#endif
#define SLEEF_LIBRARY "lib" SOFTCL_BUNDLE_PREFIX "sleef.so.3"

__extension__ typedef _Float16 half;

static float half_to_float(half value)
{
    return value;
}

static double half_to_double(half value)
{
    return value;
}

static half float_to_half(float value)
{
    return (half)value;
}

static half double_to_half(double value)
{
    return (half)value;
}

/* The C compiler's own routines for integers of 128 bits, which is what Clang makes of `long long`. */
/* clang-format off */
#define WIDE_ROUTINES(X) \
    X(divti3) X(udivti3) X(modti3) X(umodti3) \
    X(fixhfti) X(fixsfti) X(fixdfti) X(fixunshfti) X(fixunssfti) X(fixunsdfti) \
    X(floattihf) X(floattisf) X(floattidf) X(floatuntihf) X(floatuntisf) X(floatuntidf)
/* clang-format on */
#define DECLARE_ROUTINE(name) void scl_wide_##name(void) __asm__("__" #name);
WIDE_ROUTINES(DECLARE_ROUTINE)

#define IMPORT_ROUTINE(name) {"__" #name, (void *)scl_wide_##name},
#define IMPORT(function) {#function, (void *)(function)}
#define IMPORT_MATH(function) IMPORT(function), IMPORT(function##f)

static const struct {
    const char *name;
    void *address;
} imports[] = {
#define SCL_HOST(enumerator, function, traits) IMPORT(function),
#include "abi/host.def"
#undef SCL_HOST
    /* What LLVM's code generator calls where the CPU has no instruction. Each result is exact, or rounded once. */
    IMPORT(memcpy),
    IMPORT(memmove),
    IMPORT(memset),
    IMPORT_MATH(ceil),
    IMPORT_MATH(floor),
    IMPORT_MATH(fma),
    IMPORT_MATH(fmax),
    IMPORT_MATH(fmin),
    IMPORT_MATH(fmod),
    IMPORT_MATH(frexp),
    IMPORT_MATH(ldexp),
    IMPORT_MATH(nearbyint),
    IMPORT_MATH(rint),
    IMPORT_MATH(round),
    IMPORT_MATH(roundeven),
    IMPORT_MATH(sqrt),
    IMPORT_MATH(trunc),
    {"__extendhfsf2", (void *)half_to_float},
    {"__extendhfdf2", (void *)half_to_double},
    {"__truncsfhf2", (void *)float_to_half},
    {"__truncdfhf2", (void *)double_to_half},
    WIDE_ROUTINES(IMPORT_ROUTINE) /* Each ends with a comma. */
};

static void *_Atomic sleef; /* Threads that race to open it all store the same handle. */

__attribute__((constructor)) void scl_imports_load(void)
{
    if (!sleef)
        sleef = dlopen(SLEEF_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
}

static void *find_in_sleef(const char *name, const char **reason)
{
    void *library = sleef;
    *reason = library ? SLEEF_LIBRARY " lacks it" : SLEEF_LIBRARY " cannot be loaded (Debian's package is libsleef3)";
    char symbol[128];
    snprintf(symbol, sizeof symbol, SOFTCL_BUNDLE_PREFIX "%s", name);
    return library ? scl_library_find(library, symbol) : NULL;
}

void *scl_imports_find(const char *name, const char **reason)
{
    if (strncmp(name, "Sleef_", strlen("Sleef_")) == 0)
        return find_in_sleef(name, reason);
    for (size_t i = 0; i < SCL_COUNT(imports); i++)
        if (strcmp(name, imports[i].name) == 0)
            return imports[i].address;
    *reason = "the driver does not provide it";
    return NULL;
}
