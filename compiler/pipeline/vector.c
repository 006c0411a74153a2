/* The vector engine's steps. */
#include "compiler/vector/vector.h"

#include "compiler/ir/primitive.h"
#include "compiler/lower/lower.h"
#include "compiler/lower/screen.h"
#include "compiler/pipeline/stage.h"
#include "compiler/vector/plan/plan.h"

static bool is_optimised(struct scl_lowering *lowering)
{
    return lowering->variant->flags & SCL_VARIANT_OPTIMISED;
}

static bool is_optimised_with_few_barriers(struct scl_lowering *lowering)
{
    return is_optimised(lowering) && !lowering->has_many_barriers;
}

static bool needs_loop_form(struct scl_lowering *lowering)
{
    return lowering->plan->needs_loop_form;
}

static bool joins_scalars(struct scl_lowering *lowering)
{
    return lowering->plan->joins_scalars;
}

static bool splits_vectors(struct scl_lowering *lowering)
{
    return lowering->plan->splits_vectors;
}

static bool unrolls_rows(struct scl_lowering *lowering)
{
    return lowering->plan->unrolled_loops;
}

static bool is_one_item(struct scl_lowering *lowering)
{
    return scl_gang_items(lowering->gang) == 1;
}

static bool optimises_one_item(struct scl_lowering *lowering)
{
    return is_optimised(lowering) && is_one_item(lowering);
}

static bool interleaves_items(struct scl_lowering *lowering)
{
    return lowering->gang.lanes == 1 && lowering->gang.interleave > 1;
}

static bool interleaves_optimised_items(struct scl_lowering *lowering)
{
    return interleaves_items(lowering) && is_optimised_with_few_barriers(lowering);
}

static bool prefers_exclusion(struct scl_lowering *lowering)
{
    return lowering->variant->choices & SCL_CHOICE_EXCLUSION;
}

static bool serialises_loops(struct scl_lowering *lowering)
{
    return lowering->variant->choices & SCL_CHOICE_SERIAL_LOOPS;
}

/* A large launch of a kernel with loops gets a usable width from the start. */
static bool runs_long(struct scl_lowering *lowering)
{
    return is_optimised(lowering) || lowering->variant->usable_width;
}

static bool may_slice(struct scl_lowering *lowering)
{
    return !(lowering->variant->choices & SCL_CHOICE_NO_SLICES);
}

static bool has_slices(struct scl_lowering *lowering)
{
    return lowering->plan->sliced_loops;
}

static bool has_barriers(struct scl_lowering *lowering)
{
    return scl_primitive_calls(lowering->unit, SCL_PRIMITIVE_BARRIER).count;
}

static bool may_narrow_regions(struct scl_lowering *lowering)
{
    return has_barriers(lowering) && lowering->gang.layout != SCL_LAYOUT_FLAT && !lowering->gangs_may_split &&
           LLVMGetFirstUse(LLVMGetParam(lowering->item, SCL_ITEM_LOCAL_ID));
}

static const struct scl_stage unroll[] = {
    {"request-unrolling", .pass = scl_vector_request_unrolling},
    /* Ensures: loops that are marked or short are unrolled, and arrays that they counted through are registers. */
    {"unroll",
     .llvm = "function(loop(loop-unroll-full),sroa," SCL_INSTCOMBINE ",simplifycfg,loop(loop-unroll-full),sroa,gvn)"},
    {0},
};

static const struct scl_stage hoist[] = {
    {"form-loops", .pass = scl_lower_form_loops},
    {"unswitch-filters", .pass = scl_vector_unswitch_filters},
    /* Ensures: a loop holds no invariant code, and keeps in a register what every trip updates at one address. */
    {"hoist", .llvm = "function(simplifycfg,loop-mssa(licm))"},
    {0},
};

static const struct scl_stage promote[] = {
    {"form-loops", .pass = scl_lower_form_loops},
    {"promote-sums", .pass = scl_vector_promote_sums},
    /* Ensures: the promoted values are registers. */
    {"lift", .llvm = "function(sroa,simplifycfg)"},
    {0},
};

static const struct scl_stage long_vectors[] = {
    {"form-loops", .pass = scl_lower_form_loops},
    {"rank-long-vectors", .pass = scl_vector_rank_long_vectors},
    {0},
};

static const struct scl_stage split_vectors[] = {
    {"expand-copies", .pass = scl_vector_expand_copies},
    {"expand-casts", .pass = scl_vector_expand_casts},
    /* Ensures: the kernel's own vectors are scalars. */
    {"split-vectors", .llvm = "function(scalarizer<load-store>,early-cse," SCL_INSTCOMBINE ",simplifycfg)"},
    {"form-loops", .pass = scl_lower_form_loops},
    {"restore-extensions", .pass = scl_vector_restore_extensions},
    {"separate-loads", .pass = scl_vector_separate_loads},
    {0},
};

static const struct scl_stage serial_loops[] = {
    {"outline", .pass = scl_vector_serialise_loops},
    {"form-loops", .pass = scl_lower_form_loops},
    {0},
};

static const struct scl_stage own_rows[] = {
    /* Requires: the loops are marked.   Ensures: each trip covers a run of its row. */
    {"unroll-rows", .llvm = "function(loop-unroll<O1;no-partial;no-peeling;no-runtime;no-upperbound>,"
                            "early-cse," SCL_INSTCOMBINE ",simplifycfg)"},
    {"form-loops", .pass = scl_lower_form_loops},
    {0},
};

static const struct scl_stage narrow[] = {
    {"form-loops", .pass = scl_lower_form_loops, .when = is_one_item},
    {"mark-regions", .pass = scl_vector_mark_narrow_regions},
    {0},
};

static const struct scl_stage barriers[] = {
    /* Ensures: few values are left that could be live across a barrier. */
    {"canonicalise", .llvm = "function(" SCL_INSTCOMBINE ",simplifycfg)"},
    {"form-loops", .pass = scl_lower_form_loops},
    {0},
};

/* A gang of one work-item is ordinary scalar code, which LLVM's own vectorisers suit. They reorder no sum of reals. */
static const struct scl_stage one_item[] = {
    {"drop-hints", .pass = scl_vector_drop_loop_hints},
    {"offer-vector-forms", .pass = scl_lower_offer_vector_forms},
    /* Ensures: an innermost loop whose trips are independent runs several at once. */
    {"vectorise-loops", .llvm = "function(loop(indvars),loop-vectorize," SCL_INSTCOMBINE ",simplifycfg)"},
    {"form-loops", .pass = scl_lower_form_loops},
    {"widen-trips", .pass = scl_vector_widen_trips, .when = may_slice},
    /* Ensures: each slice is part of its loop, and the scalar code that it replaces is gone. */
    {"inline-slices", .llvm = "inline-marked,function(sroa,adce,early-cse," SCL_INSTCOMBINE ",simplifycfg)",
     .when = has_slices},
    /* Ensures: like operations on neighbouring scalars are operations on vectors. */
    {"join-scalars", .llvm = "function(slp-vectorizer,vector-combine," SCL_INSTCOMBINE ",loop-mssa(licm))"},
    {0},
};

const struct scl_stage scl_vector_engine[] = {
    /* Ensures: a pointer is generic only where its space depends on the run. */
    {"infer-spaces", .llvm = "function(early-cse,simplifycfg,infer-generic)"},
    {"hoist-views", .pass = scl_vector_hoist_views},
    {"drop-volatile", .pass = scl_vector_drop_volatile},
    {"separate-objects", .pass = scl_vector_separate_objects},
    /* Ensures: loops are rotated, and hold no invariant code. */
    {"simplify", .llvm = "function(sroa," SCL_INSTCOMBINE ",simplifycfg,loop-mssa(loop-rotate,licm))",
     .is_checkpoint = true},
    {"unroll", .phase = unroll, .when = is_optimised},
    {"hoist", .phase = hoist, .when = runs_long},
    {"promote", .phase = promote, .when = runs_long},
    {"list-candidates", .pass = scl_vector_list_candidates},
    {"long-vectors", .phase = long_vectors, .when = needs_loop_form},
    /* Ensures: like operations on neighbouring scalars are operations on vectors. */
    {"join-scalars", .llvm = "function(slp-vectorizer)", .when = joins_scalars},
    {"split-vectors", .phase = split_vectors, .when = splits_vectors},
    {"spread-columns", .pass = scl_lower_spread_columns, .when = scl_lower_joins_columns},
    {"choose-gang", .pass = scl_vector_choose_gang},
    {"serial-loops", .phase = serial_loops, .when = serialises_loops},
    {"plan-row-unrolling", .pass = scl_vector_plan_row_unrolling, .when = is_optimised},
    {"own-rows", .phase = own_rows, .when = unrolls_rows},
    {"one-item", .phase = one_item, .when = optimises_one_item},
    {"unlock-atomics", .pass = scl_vector_unlock_atomics, .when = prefers_exclusion},
    {"drop-assumptions", .pass = scl_vector_drop_assumptions},
    {"spread-privates", .pass = scl_vector_spread_privates},
    {"expose-exits", .pass = scl_vector_expose_exits},
    {"narrow", .phase = narrow, .when = may_narrow_regions},
    {"plan-bodies", .pass = scl_vector_plan_bodies},
    {"list-rivals", .pass = scl_vector_list_rivals, .when = is_optimised},
    {"widen", .pass = scl_vector_widen, .is_last_explained = true},
    /* Ensures: masks and phis are values again, and not variables. */
    {"registers", .llvm = "function(sroa,adce,early-cse,simplifycfg)"},
    /* Ensures: no mask is a vector of one element. Longer vectors stay. */
    {"scalar-masks", .llvm = "function(" SCL_INSTCOMBINE ",scalarizer<min-bits=4096>,simplifycfg)",
     .when = interleaves_items},
    {"keep-packed", .pass = scl_vector_keep_packed, .when = is_optimised},
    {"barriers", .phase = barriers, .when = has_barriers},
    {"make-group", .pass = scl_vector_make_group},
    /* Earlier, their loads would look like ones that the whole group agrees on. */
    {"accumulations", .pass = scl_lower_accumulations},
    {"elementwise", .pass = scl_lower_elementwise},
    {"local-atomics", .pass = scl_vector_lower_local_atomics},
    {"screen", .pass = scl_lower_screen, .when = scl_lower_is_screen},
    {"make-entry", .pass = scl_lower_make_entry},
    /* Ensures: the entry point holds the group and the gang functions. */
    {"merge", .llvm = "inline-marked,function(sroa,early-cse<memssa>," SCL_INSTCOMBINE
                      ",simplifycfg,loop-mssa(licm)),globaldce"},
    /* Ensures: no load or store is redundant, across blocks either. */
    {"optimise", .when = is_optimised_with_few_barriers,
     .llvm = "function(gvn,loop-mssa(licm),loop(indvars,loop-deletion),dse," SCL_INSTCOMBINE ",simplifycfg)"},
    /* Ensures: a loop that work-items without lanes share, and whose trips are independent, runs several at once. */
    {"vectorise-loops", .when = interleaves_optimised_items,
     .llvm = "function(loop-vectorize," SCL_INSTCOMBINE ",simplifycfg)"},
    {0},
};
