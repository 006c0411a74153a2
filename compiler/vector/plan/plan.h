/* The vector engine's plan for one variant of a kernel: how it is widened, where that affects only speed.
 *
 * candidates.c lists the gangs that could run the kernel, and rules out those that break a limit. workload.c sums up
 * what the kernel does, cost.c prices each gang from that and from the target's table, and rank.c takes the cheapest.
 * body.c then settles how each block and each access is widened. The widener decides nothing.
 */
#pragma once

#include "compiler/lower/lowering.h"
#include "compiler/vector/plan/body.h"
#include "compiler/vector/plan/cost.h"

enum { SCL_MAX_CANDIDATES = 12 };

/* The bits of a rival's `choices`. Each departs from what the plan would do by itself. */
enum scl_choice {
    SCL_CHOICE_EXCLUSION = 1 << 0,    /* See scl_vector_unlock_atomics. */
    SCL_CHOICE_NO_SLICES = 1 << 1,    /* See scl_vector_widen_trips. */
    SCL_CHOICE_SERIAL_LOOPS = 1 << 2, /* See scl_vector_serialise_loops. */
    SCL_CHOICE_NO_GATHERS = 1 << 3,   /* On some CPUs, a load for each lane is faster than their gather. */
};

struct scl_candidate {
    struct scl_gang gang;
    const char *ruled_out; /* Why it cannot be used, whatever it costs; or NULL. */
    bool is_priced;        /* A candidate without a rival is not. */
    struct scl_cost cost;
};

/* Once it is ranked, the cheapest comes first, and those that are ruled out last. */
struct scl_ranking {
    struct scl_candidate candidates[SCL_MAX_CANDIDATES];
    unsigned count;
};

struct scl_plan {
    const char *constraint; /* Why the kernel has only one candidate; or NULL. */

    /* Splitting vector types into scalars cannot be undone, and takes long. So the gangs that would keep them whole are
     * ranked first, against an estimate for lanes. This is empty if the kernel has no long vectors. */
    struct scl_ranking long_vectors;
    bool needs_loop_form; /* The item function will be analysed with its vector types whole. */
    bool splits_vectors;  /* They are split into scalars, which go into lanes. */
    bool joins_scalars;   /* They stay whole in a gang of several work-items, so more of them are worth making. */
    struct scl_ranking gangs;
    struct scl_doubts doubts; /* About the prices of those that have lanes. */

    unsigned unrolled_loops; /* Those that scl_vector_plan_row_unrolling has marked. */
    unsigned serial_loops;   /* Those that scl_vector_serialise_loops has outlined. */
    unsigned sliced_loops;   /* Those whose trips scl_vector_widen_trips has put in lanes. */

    struct scl_body *body;       /* Of the gang function. NULL for a gang of one work-item. */
    struct scl_body *whole_body; /* Of the whole-gang function, or NULL if there is none. */
    struct scl_map callees;      /* From each to its bodies: see calls.c. */
};

/* candidates.c: rules out the candidates whose code would take too long to compile. */
void scl_plan_limit_code(const struct scl_lowering *lowering, struct scl_ranking *ranking, unsigned operations);

/* explain.c: writes the finished plan for people to read. */
void scl_plan_explain(const struct scl_lowering *lowering, FILE *out);
