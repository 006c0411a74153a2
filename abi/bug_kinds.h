/* The table of abi/bug_kinds.def. A set of kinds is an unsigned with a bit for each. */
#pragma once

#include <stdbool.h>

enum scl_bug {
#define SCL_BUG(id, name, level, parts, summary) SCL_BUG_##id,
#include "abi/bug_kinds.def"
#undef SCL_BUG
    SCL_BUG_COUNT,
};
_Static_assert(SCL_BUG_COUNT <= 32, "A set of kinds has 32 bits");

enum scl_bug_level {
    SCL_LEVEL_DEFAULT,  /* An error that SOFTCL_CHECK=1 includes. */
    SCL_LEVEL_OPTIONAL, /* An error that must be asked for. */
    SCL_LEVEL_WARNING,  /* Reported whenever the checker is on. It changes no exit status. */
};

/* SCL_IF_IN_RUNTIME_##parts(...) gives its arguments if a row has that part, and else nothing. */
#define SCL_IF_IN_RUNTIME_RUNTIME(...) __VA_ARGS__
#define SCL_IF_IN_RUNTIME_COMPILER(...)
#define SCL_IF_IN_RUNTIME_BOTH(...) __VA_ARGS__
#define SCL_IF_IN_RUNTIME_NEITHER(...)
#define SCL_IF_IN_COMPILER_NEITHER(...)
#define SCL_IF_IN_COMPILER_RUNTIME(...)
#define SCL_IF_IN_COMPILER_COMPILER(...) __VA_ARGS__
#define SCL_IF_IN_COMPILER_BOTH(...) __VA_ARGS__

/* Numbers the kinds that change a checked kernel's code. */
enum {
#define SCL_BUG(id, name, level, parts, summary) SCL_IF_IN_COMPILER_##parts(SCL_PROBE_##id, )
#include "abi/bug_kinds.def"
#undef SCL_BUG
    SCL_PROBE_COUNT,
};
_Static_assert(SCL_PROBE_COUNT <= 8, "Each has a flag of the variant, from SCL_VARIANT_FIRST_PROBE on");

struct scl_bug_kind {
    const char *name, *summary;
    enum scl_bug_level level;
};

static inline const struct scl_bug_kind *scl_bug_kind(enum scl_bug kind)
{
    static const struct scl_bug_kind kinds[] = {
#define SCL_BUG(id, name, level, parts, summary) {name, summary, SCL_LEVEL_##level},
#include "abi/bug_kinds.def"
#undef SCL_BUG
    };
    return &kinds[kind];
}

static inline unsigned scl_bug_kinds_of(enum scl_bug_level level)
{
    unsigned kinds = 0;
    for (enum scl_bug kind = 0; kind < SCL_BUG_COUNT; kind++)
        kinds |= (unsigned)(scl_bug_kind(kind)->level == level) << kind;
    return kinds;
}
