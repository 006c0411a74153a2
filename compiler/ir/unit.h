/* The state of one compilation job, which every step of the compiler receives.
 *
 * A unit belongs to one thread. Everything that it holds is freed together by scl_unit_finish.
 */
#pragma once

#include "abi/count.h"
#include "abi/job.h"

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* The address spaces of the spir64 target, which the IR keeps to the end. */
enum scl_space { SCL_SPACE_PRIVATE, SCL_SPACE_GLOBAL, SCL_SPACE_CONSTANT, SCL_SPACE_LOCAL, SCL_SPACE_GENERIC };

/* In portable IR a kernel is a stub that calls its body, which has this before its name. */
#define SCL_KERNEL_BODY_PREFIX "__clang_ocl_kern_imp_"

/* A function of portable IR with this attribute needs something that the device lacks, and its value says what. No
 * code is generated for a kernel that reaches it. */
#define SCL_LACK_ATTRIBUTE "softcl-lacks"

struct scl_unit {
    LLVMContextRef context;
    LLVMModuleRef module; /* Owned by the context. */
    LLVMBuilderRef builder;
    FILE *log; /* The build log, collected in log_text. */
    char *log_text;
    size_t log_bytes;
    struct scl_arena_chunk *arena;
    uint64_t withheld; /* The job's SCL_TAG_WITHHELD. */
    bool has_taken_liberty;
    bool has_standard_declarations; /* The module is known to give each built-in that it calls its right type. */
    bool is_rewritten;              /* The module is no longer the one that the job brought. */
};

static inline bool scl_unit_grants(const struct scl_unit *unit, enum scl_liberty liberty)
{
    return !(unit->withheld & liberty);
}

/* The same, where the program is known to need it. */
static inline bool scl_unit_take(struct scl_unit *unit, enum scl_liberty liberty)
{
    unit->has_taken_liberty |= scl_unit_grants(unit, liberty);
    return scl_unit_grants(unit, liberty);
}

/* Returns false when memory runs out. The unit must not move afterwards. */
bool scl_unit_init(struct scl_unit *unit);
void scl_unit_finish(struct scl_unit *unit);

/* Returns zeroed memory that lives as long as the unit. Never fails: without memory, the job is abandoned in the same
 * way as when LLVM runs out. */
void *scl_unit_allocate(struct scl_unit *unit, size_t count, size_t element_bytes) __attribute__((returns_nonnull));
#define SCL_NEW(unit, type, count) ((type *)scl_unit_allocate(unit, count, sizeof(type)))

/* Formats a string that lives as long as the unit. */
char *scl_unit_format(struct scl_unit *unit, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds the line "error: ..." to the log, and returns false. */
bool scl_unit_error(struct scl_unit *unit, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Whether a module of the unit's is well formed. If not, the log gets an error that starts with `what`. */
bool scl_unit_verify(struct scl_unit *unit, LLVMModuleRef module, const char *what);
