/* A *probe* is the compiler's part of a kind of bug: a file in kinds/, and a row of abi/bug_kinds.def. It emits a test
 * of values that no detector in the runtime is shown, and only if its kind is looked for. Any hook may be NULL. */
#pragma once

#include "abi/bug_kinds.h"
#include "compiler/check/instrumenter.h"

struct scl_probed_access {
    LLVMValueRef instruction, pointer;
    LLVMUseRef use;     /* Of the one by the other. */
    LLVMValueRef bytes; /* A word. */
    struct scl_bounds bounds;
    struct scl_check_site site;
};

struct scl_probe {
    /* Takes each of the program's own functions as the front end left it, for what later steps would hide. */
    void (*prepare)(struct scl_unit *unit, LLVMValueRef function);

    /* Comes before any instruction is instrumented. */
    void (*begin)(struct scl_instrumenter *checker);

    /* Takes each access through a pointer. The builder is before it, and must be left there.
     * A screen does not call this hook, so compiler/check/screen/accesses.c must rule the bug out itself. */
    void (*access)(struct scl_instrumenter *checker, const struct scl_probed_access *access);

    /* Takes each instruction, with the builder before it, and may move that. `builtin` is what it calls, or NULL. */
    void (*instruction)(struct scl_instrumenter *checker, LLVMValueRef instruction,
                        const struct scl_checked_builtin *builtin);

    /* The work-items have met for a collective, and the builder is before its call. `lanes` has a bit for each that is
     * there, or is NULL if it is the group's. */
    void (*collective)(struct scl_instrumenter *checker, LLVMValueRef call, const struct scl_checked_builtin *builtin,
                       LLVMValueRef lanes);
};

#define SCL_BUG(id, name, level, parts, summary)                                                                       \
    SCL_IF_IN_COMPILER_##parts(extern const struct scl_probe scl_probe_##id;)
#include "abi/bug_kinds.def"
#undef SCL_BUG

/* Emits a report at the instruction's line, made if any bit of `is_wrong` is set. `what` is its message. */
void scl_probe_report_if(struct scl_instrumenter *checker, enum scl_bug kind, LLVMValueRef instruction,
                         LLVMValueRef is_wrong, const char *what);

/* The same for an access, which is made all the same. One that is outside its object, or whose address is unset, has a
 * report already. The message is the access, then `what`, then the object. An index is counted in `extent`. */
void scl_probe_report_access_if(struct scl_instrumenter *checker, enum scl_bug kind,
                                const struct scl_probed_access *access, struct scl_bounds extent, LLVMValueRef is_wrong,
                                const char *what);

/* The first leaves a mark while a function is prepared, which the second turns into a report. `is_wrong` is an i1, and
 * counts for nothing if it is unset. */
void scl_probe_mark_report(struct scl_unit *unit, enum scl_bug kind, LLVMValueRef is_wrong, const char *what);
void scl_probe_report_marked(struct scl_instrumenter *checker, LLVMValueRef mark);

/* Each calls that hook of the probes that are on. */
void scl_probes_prepare(struct scl_lowering *lowering, LLVMValueRef function);
void scl_probes_begin(struct scl_instrumenter *checker);
void scl_probes_visit_access(struct scl_instrumenter *checker, const struct scl_probed_access *access);
void scl_probes_visit_instruction(struct scl_instrumenter *checker, LLVMValueRef instruction);
void scl_probes_visit_collective(struct scl_instrumenter *checker, LLVMValueRef call,
                                 const struct scl_checked_builtin *builtin, LLVMValueRef lanes);
