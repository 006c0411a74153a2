/* The state that the steps from portable IR to an object share.
 *
 * Both engines turn the kernel into an *item function*, which runs one work-item and receives everything that it can
 * ask about the launch as parameters. From it each engine makes a *group function* with the same signature, which the
 * entry point calls with the ids of the group's first work-item.
 */
#pragma once

#include "abi/job.h"
#include "abi/kernel.h"
#include "compiler/arch/target.h"
#include "compiler/ir/table.h"

/* What is asked for. */
struct scl_generation {
    const char *kernel;
    const struct scl_variant_key *variant;
    const struct scl_cpu *cpu;
    enum scl_tag form;        /* SCL_TAG_IR or SCL_TAG_ASSEMBLY for that text in place of the object. */
    FILE *remarks;            /* Receives a line for each scalarised instruction, and for each reason to stay narrow. */
    FILE *plan;               /* If not NULL, the vector engine's plan is written here. */
    FILE *dump;               /* If not NULL, the module is written here after each step, with the step's time. */
    struct scl_record *lines; /* Receives the fields of SCL_VARIANT_LINES. */
    struct scl_rivals *rivals;    /* Empty at first. Receives the plans that are worth timing against the chosen one. */
    struct scl_memo_lookup *memo; /* See compiler/pipeline/memo.h. */
    bool verifies;                /* Invalid IR after any step is an error. */

    /* For tests: NULL, or the PHASE/NAME of the only step to dump, which is also the last to run. */
    const char *tested_step;
    const char *skipped_step;   /* For tests: NULL, or one to switch off. */
    bool starts_at_tested_step; /* The module is ready for it, and `kernel` names its item function. */
};

/* The attribute that retargeting leaves in the place of the program's `noinline`. */
#define SCL_NOINLINE_WISH "scl.noinline"

/* The parameters of those functions. The kernel's arguments follow, and then a pointer for each local variable. */
enum scl_item_parameter {
    SCL_ITEM_GLOBAL_ID = 0,
    SCL_ITEM_LOCAL_ID = SCL_ITEM_GLOBAL_ID + 3,
    SCL_ITEM_LINEAR_ID = SCL_ITEM_LOCAL_ID + 3,
    SCL_ITEM_LANE, /* The work-item's place in its gang. */
    /* From here on, each is the same for the whole group. */
    SCL_ITEM_GROUP_ID,
    SCL_ITEM_LOCAL_SIZE = SCL_ITEM_GROUP_ID + 3,
    SCL_ITEM_ENQUEUED_SIZE = SCL_ITEM_LOCAL_SIZE + 3,
    SCL_ITEM_GLOBAL_SIZE = SCL_ITEM_ENQUEUED_SIZE + 3,
    SCL_ITEM_GLOBAL_OFFSET = SCL_ITEM_GLOBAL_SIZE + 3,
    SCL_ITEM_GROUP_COUNT = SCL_ITEM_GLOBAL_OFFSET + 3,
    SCL_ITEM_DIMENSIONS = SCL_ITEM_GROUP_COUNT + 3,
    SCL_ITEM_WORKER,
    SCL_ITEM_PRIVATE_ARENA,
    SCL_ITEM_ARGUMENTS,
};

/* Where the entry point finds a kernel argument or a local variable. */
struct scl_input {
    enum { SCL_INPUT_VALUE, SCL_INPUT_STRUCT, SCL_INPUT_LOCAL_ARGUMENT, SCL_INPUT_LOCAL_VARIABLE } kind;
    uint64_t offset_bytes; /* In the block of arguments, or for a variable in the local arena. */
    uint64_t bytes;
    unsigned alignment; /* Of the memory that it points to, unless it is a value. */
    bool unaliased;     /* No other input reaches the memory that this one points to. */
};

struct scl_lowering {
    struct scl_unit *unit;
    const struct scl_generation *generation;
    const struct scl_variant_key *variant;
    struct scl_target target;
    LLVMTargetMachineRef machine;
    LLVMCodeGenOptLevel level; /* The machine's. */

    LLVMValueRef kernel;           /* Until it is inlined into `item`. */
    LLVMValueRef variables;        /* The table that the initialiser exports; NULL for any other kernel. */
    struct scl_map variable_names; /* From each of the program's constants, and variables that are imported. */
    LLVMValueRef item, group;
    LLVMValueRef gang_function;       /* Runs one gang, given its first work-item's ids. */
    LLVMValueRef whole_gang_function; /* If not NULL, tried first: see scl_vector_widen. */
    LLVMTypeRef *types;               /* Of the parameters. */
    bool *is_image;                   /* For each of the kernel's arguments. */
    struct scl_values locals;         /* The local variables, until they are parameters. */
    struct scl_input *inputs;         /* One for each parameter from SCL_ITEM_ARGUMENTS on. */
    unsigned parameter_count;

    bool has_callees;                           /* Some functions were not inlined. */
    struct scl_widened_callee *pending_callees; /* Widened ones that have no body yet. */

    bool lanes_cooperate; /* The kernel has operations that a sub-group performs together. */
    bool gangs_may_split; /* The host may set a gang aside while it spins, */
    bool lanes_may_split; /* or some of its lanes. */
    bool has_many_barriers;
    bool interleaves_columns; /* Each offset in the local arena is SCL_JOINED_COLUMNS times as far. */
    struct scl_plan *plan;    /* The vector engine's. */
    struct scl_gang gang;
    struct scl_code code;
};

/* A step of a pipeline. Returns false if the kernel cannot be compiled, with the reason in the log. */
typedef bool scl_step(struct scl_lowering *lowering);
