/* Wraps each entry point for the trace, so that an application that does not trace pays nothing.
 *
 * Every parameter and result in the API is an integer or a pointer, and the ABIs that we run on give each its own
 * register or stack slot, which the caller clears away. So one signature, as long as the longest, forwards them all.
 */
#include "icd/dispatch/traced.h"

#include "icd/base/extensions.h"
#include "icd/base/validate.h"
#include "icd/dispatch/arguments.h"
#include "runtime/base/clock.h"

#include <string.h>

typedef uintptr_t word;
#define PARAMETERS                                                                                                     \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, word n,    \
        word o, word p
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p

/* `known` caches the signature. Threads that race to find it all store the same. */
static word forward(const char *name, void *function, const word *with, _Atomic(const struct scl_prototype *) *known)
{
    const struct scl_prototype *signature = *known ? *known : (*known = scl_arguments_find(name));
    uint64_t start_ns = scl_clock_now_ns();
    word result =
        ((word (*)(PARAMETERS))function)(with[0], with[1], with[2], with[3], with[4], with[5], with[6], with[7],
                                         with[8], with[9], with[10], with[11], with[12], with[13], with[14], with[15]);
    uint64_t end_ns = scl_clock_now_ns();
    struct scl_trace_members members;
    members.size = 0;
    if (signature)
        scl_arguments_describe(&members, signature, with, result);
    scl_trace_call(name, start_ns, end_ns, &members);
    return result;
}

#define WRAP(wrapper, name, function)                                                                                  \
    static word wrapper(PARAMETERS)                                                                                    \
    {                                                                                                                  \
        static _Atomic(const struct scl_prototype *) known;                                                            \
        return forward(#name, (void *)(function), (word[]){ARGUMENTS}, &known);                                        \
    }
#define SCL_ENTRY(name) WRAP(core_##name, name, name)
#define SCL_EXTENSION_ENTRY(unused, name, function) WRAP(extension_##name, name, function)
#include "icd/base/extensions.def"
#include "icd/dispatch/entry_points.def"
SCL_ENTRY(clGetKernelSuggestedLocalWorkSize)
#undef SCL_ENTRY

void *scl_traced_find(const char *name)
{
    static const struct {
        const char *name;
        word (*wrapper)(PARAMETERS);
    } wrappers[] = {
#define SCL_ENTRY(name) {#name, core_##name},
#define SCL_EXTENSION_ENTRY(unused, name, function) {#name, extension_##name},
#include "icd/base/extensions.def"
#include "icd/dispatch/entry_points.def"
        SCL_ENTRY(clGetKernelSuggestedLocalWorkSize)};
    size_t place = 0;
    while (place + 1 < SCL_COUNT(wrappers) && strcmp(wrappers[place].name, name) != 0)
        place++;
    return (void *)wrappers[place].wrapper;
}
