/* How values and control flow differ between the work-items that run in lockstep, and the linearisation of the blocks
 * that serves them all.
 *
 * The same analysis, with gangs in the place of lanes, tells the barrier splitter what a whole group agrees on.
 */
#pragma once

#include "compiler/arch/costs.h"
#include "compiler/ir/cfg.h"

#include <stdint.h>

/* What holds for the active lanes of each of a gang's interleaved vectors. The kinds go from most to least known. */
struct scl_shape {
    enum {
        SCL_SHAPE_UNSET,
        SCL_SHAPE_AFFINE,      /* Lane k holds base + k * stride. With a stride of 0 the value is uniform. */
        SCL_SHAPE_SPECULATIVE, /* Affine whenever its guard passes: one scalar test, which nearly always does. */
        SCL_SHAPE_VARYING,
    } kind;
    int64_t stride;
    bool per_vector; /* It may differ from one vector to the next. */
    bool extends;    /* It stays affine when it is sign-extended to 64 bits. */
};

struct scl_flow {
    /* From the shapes. */
    bool diverges;               /* Lanes may leave by different edges. */
    bool is_join;                /* Lanes may arrive by different edges, or after different numbers of trips. */
    bool loop_diverges;          /* For a header: some lanes may leave the loop while others go round. */
    bool is_precondition;        /* Its branch skips the rest of the kernel, and no lane is expected to take it. */
    unsigned expected_successor; /* Of such a branch. */
    bool splits_lanes; /* At its end, the host may set aside any of the lanes, whether they are here or not. */

    /* From the linearisation. A target of cfg.count is the end of the function. */
    unsigned mask_owner; /* The block whose mask this one runs under; 0 if all the lanes that entered are here. */
    bool skips_if_empty; /* It is entered only if a lane is active; otherwise control goes to `skip_target`. */
    bool may_be_empty;   /* It may run with no lane active. */
    unsigned skip_target;
    /* Where control goes next for each successor, since other blocks may have to run first. A divergent branch has
     * only the first. For a back edge it is where control goes if no lane takes it. */
    unsigned targets[2];
};

struct scl_analysis {
    struct scl_unit *unit;
    const struct scl_costs *costs;
    unsigned lanes;
    unsigned sub_group_size; /* Which is the gang's, if its lanes cooperate. */
    bool in_lockstep;        /* The lanes read memory at the same instant, so even an atomic load can be uniform. */
    struct scl_cfg cfg;
    struct scl_flow *flows; /* One for each block. */
    struct scl_map shapes;
};

/* After this, give each parameter that is not uniform its shape, then solve.
 * Requires: what scl_cfg_build does, and LCSSA form. */
struct scl_analysis scl_analysis_begin(struct scl_unit *unit, const struct scl_costs *costs, LLVMValueRef function,
                                       unsigned lanes, bool in_lockstep);
void scl_analysis_set_shape(struct scl_analysis *analysis, LLVMValueRef value, struct scl_shape shape);
void scl_analysis_solve(struct scl_analysis *analysis);

struct scl_shape scl_analysis_shape(const struct scl_analysis *analysis, LLVMValueRef value);

/* Whether each vector is one work-item. Its values then keep their own types, and count as uniform. */
static inline bool scl_analysis_has_no_lanes(const struct scl_analysis *analysis)
{
    return analysis->lanes == 1 && analysis->in_lockstep;
}

/* The same in all lanes of a vector; and in the whole gang. */
bool scl_shape_is_uniform(struct scl_shape shape);
bool scl_shape_is_scalar(struct scl_shape shape);

/* The least that is known of both. */
struct scl_shape scl_shape_meet(struct scl_shape a, struct scl_shape b);

/* The shape of an instruction other than a phi, from those of its operands. */
struct scl_shape scl_shape_derive(const struct scl_analysis *analysis, LLVMValueRef instruction);

/* Whether an instruction is speculatively affine only by a guess, so that its guard must compare all the lanes. */
bool scl_shape_is_guess(const struct scl_analysis *analysis, LLVMValueRef instruction);

/* The shape of a phi at which lanes join. */
struct scl_shape scl_shape_derive_join(const struct scl_analysis *analysis, LLVMValueRef phi);

/* guesses.c: the likely stride of an index for which the rules have none, or 0. */
int64_t scl_shape_guess_stride(const struct scl_analysis *analysis, LLVMValueRef instruction);

/* Whether `and` with the mask only clears low bits, in which lanes at that stride agree. */
bool scl_shape_rounds_evenly(int64_t stride, int64_t mask);

/* For a min or a max, 1 if it is signed and 0 if not; for anything else, -1. */
int scl_shape_clamp_sign(LLVMValueRef instruction);

/* Fills in the linearisation. scl_analysis_solve ends with it. */
void scl_analysis_linearise(struct scl_analysis *analysis);
