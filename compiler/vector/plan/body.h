/* How the item function is widened for one gang: the shapes, the masks, and a recipe for each instruction. */
#pragma once

#include "compiler/lower/lowering.h"
#include "compiler/vector/analysis/analysis.h"

enum scl_recipe {
    SCL_RECIPE_UNIFORM,            /* It stays scalar. */
    SCL_RECIPE_WIDEN,              /* The same operation on vectors. */
    SCL_RECIPE_ACCESS,             /* A load or a store, with a struct scl_access_plan. */
    SCL_RECIPE_LOOKUP,             /* One by permutes or selects: see lookups.h. */
    SCL_RECIPE_STORE_LAST,         /* A store to a uniform address, of the last active lane's value. */
    SCL_RECIPE_COMBINE,            /* An atomic or an accumulation on a uniform address, made once for all lanes. */
    SCL_RECIPE_AGGREGATE,          /* Another atomic whose lanes share addresses: see widen/atomics.c. */
    SCL_RECIPE_ACCUMULATE_ROW,     /* An accumulation on consecutive cells, made for one vector after another. */
    SCL_RECIPE_SCALARISE,          /* A loop over the active lanes. */
    SCL_RECIPE_SCALARISE_UNROLLED, /* The same, with a copy for each lane when all are active. */
    SCL_RECIPE_CALL,               /* A call of the widened function. */
    SCL_RECIPE_SUB_GROUP,
    SCL_RECIPE_SPIN,
    SCL_RECIPE_SCREEN,
};

#define SCL_MAX_FIELDS 16

/* Loads, or stores, of one size at constant distances from each other, which move as one. */
struct scl_interleaved_group {
    LLVMValueRef members[SCL_MAX_FIELDS]; /* By position. A group of loads may have gaps, which are NULL. */
    unsigned span;                        /* Positions from the first member to the last. */
    unsigned leader;                      /* The position of the member at which the group is emitted. */
};

enum scl_access_form {
    /* These move one block of memory, so the address must be affine. */
    SCL_ACCESS_CONSECUTIVE, /* One element for each lane. */
    SCL_ACCESS_STRIDED,     /* Several, which are shuffled. */
    SCL_ACCESS_REVERSED,    /* Either of those, from the last lane to the first. */
    SCL_ACCESS_BROADCAST,   /* All lanes load the same elements. */
    /* These use each lane's own address, so they are always right. */
    SCL_ACCESS_GATHER, /* The CPU's gather or scatter, for each field. */
    SCL_ACCESS_PER_LANE,
};

static inline bool scl_access_is_block(enum scl_access_form form)
{
    return form < SCL_ACCESS_GATHER;
}

struct scl_access_way {
    enum scl_access_form form;
    unsigned word_bytes;     /* If not 0, the fields are first packed into words of this size. */
    unsigned window_vectors; /* If not 0, a gather is first tried as a window of so many: see widen/window.c. */
};

struct scl_access_plan {
    struct scl_interleaved_group group;
    bool is_scattered; /* Its elements are too far apart for a block. */
    struct scl_access_way way;
    double slots;
    bool tries_even_spacing; /* If its guard passes and all lanes are active, their addresses need no vector. */

    /* For a block. */
    bool can_mask;          /* The CPU can apply a mask to its elements. */
    bool is_guarded;        /* The address is only speculatively affine. */
    bool needs_all_lanes;   /* Some lanes may be inactive, and the CPU cannot mask them. */
    bool blends;            /* It is private, so a store can write back what inactive lanes hold, and needs no mask. */
    bool prefers_all_lanes; /* A masked store takes ten times as long as a plain one. */
    bool loads_in_page;     /* With `needs_all_lanes`, it is still loaded whole whenever it lies in one page. */
    bool tries_two_pieces;  /* If its guard fails, the lanes may still form two blocks, as at the end of a row. */
    /* What is done when those tests fail, with the fields as `way` has packed them. */
    struct scl_access_way fallback;
};

/* So many bytes, times a value of the item function if there is one. The whole gang agrees on that. */
struct scl_distance {
    LLVMValueRef factor;
    uint64_t bytes;
};

struct scl_body {
    struct scl_lowering *lowering;
    LLVMValueRef function; /* The item function, or a callee. */
    LLVMValueRef widened;  /* For a callee, once the widener has declared it. */
    bool takes_mask;       /* It is a callee, and some lanes may not have called it. */
    struct scl_gang gang;
    struct scl_analysis analysis;
    /* It gives up, having done nothing, unless every lane lies in the group and passes the kernel's opening tests. */
    bool is_whole;
    bool overhangs[2];         /* Whether the gang may reach past the group in dimension 0, or if flat its end; in 1. */
    unsigned first_after_spin; /* The first block that the host may have taken lanes from; or the number of blocks. */
    struct scl_map accesses;   /* From each instruction with SCL_RECIPE_ACCESS to its group's plan. */
    unsigned further_ways;     /* The guarded accesses so far that may try a window or two pieces. */
    struct scl_map prefetches; /* From the accesses that prefetch, to a struct scl_distance. */
};

/* body.c. These require that loops are formed. The first leaves the analysis to be solved. */
struct scl_analysis scl_body_begin_analysis(struct scl_lowering *lowering, struct scl_gang gang);
struct scl_body *scl_body_plan(struct scl_lowering *lowering, struct scl_gang gang);
/* `shapes` has an element for each parameter. Those before SCL_ITEM_ARGUMENTS are ignored. */
struct scl_body *scl_body_plan_callee(struct scl_lowering *lowering, struct scl_gang gang, LLVMValueRef callee,
                                      const struct scl_shape *shapes, bool takes_mask);

/* calls.c: the body that serves a call, which is planned if there is none yet. */
struct scl_body *scl_body_for_call(const struct scl_body *caller, LLVMValueRef call, bool is_masked);
/* The instructions of all callees, without those that are free. */
unsigned scl_body_callee_operations(const struct scl_unit *unit);

/* How many copies of a value the gang has: one for each vector, or one that all share. */
unsigned scl_body_copies(const struct scl_body *body, LLVMValueRef value);
bool scl_body_is_masked(const struct scl_body *body, unsigned block);

/* recipes.c. A recipe is for any instruction but a phi, an alloca or a terminator. */
enum scl_recipe scl_body_recipe(const struct scl_body *body, LLVMValueRef instruction);
/* Whether an instruction usually leaves no trace in the machine code. */
bool scl_body_is_free(LLVMValueRef instruction);
/* The index of the member that an instruction extracts or inserts, or -1 if it is not one constant. */
int scl_body_member_index(LLVMValueRef instruction);

/* slopes.c: the bytes by which an address is expected to rise from one lane to the next. Infinite if that is not known,
 * or if it is not a uniform pointer with one varying index. */
double scl_body_address_slope(const struct scl_body *body, LLVMValueRef address);

/* Whether an address depends on a quotient or a remainder, at which it may jump. */
bool scl_body_address_jumps(const struct scl_body *body, LLVMValueRef address);

/* Each of these plans one block, in this order: interleaved_groups.c, accesses.c and prefetch.c. */
void scl_body_find_groups(struct scl_body *body, unsigned block);
void scl_body_plan_accesses(struct scl_body *body, unsigned block);
void scl_body_plan_prefetches(struct scl_body *body, unsigned block);
