/* The way from portable IR to finished code. Read it from the end: a mode makes the item function, an engine makes the
 * entry point from that, and the back end suits it to the code generator.
 *
 * A step of ours states what it requires and ensures in its own file. One of LLVM's does so here.
 */
#include "compiler/backend/backend.h"
#include "compiler/check/check.h"
#include "compiler/debug/debug.h"
#include "compiler/ir/inspect.h"
#include "compiler/library/library.h"
#include "compiler/lower/lower.h"
#include "compiler/lower/waiting.h"
#include "compiler/normalise/normalise.h"
#include "compiler/pipeline/stage.h"
#include "compiler/profile/profile.h"
#include "compiler/safety/safety.h"

static bool is_checked(struct scl_lowering *lowering)
{
    return lowering->variant->flags & SCL_VARIANT_CHECKED;
}

static bool is_confined(struct scl_lowering *lowering)
{
    return lowering->variant->flags & SCL_VARIANT_CONFINED;
}

static bool is_counted(struct scl_lowering *lowering)
{
    return lowering->variant->flags & SCL_VARIANT_COUNTED;
}

static bool is_plain(struct scl_lowering *lowering)
{
    return !is_checked(lowering) && !is_confined(lowering) && !is_counted(lowering);
}

static bool is_debugged(struct scl_lowering *lowering)
{
    return lowering->variant->flags & SCL_VARIANT_DEBUG;
}

/* The checker would take noise for a value that the kernel has set. */
static bool fills_privates(struct scl_lowering *lowering)
{
    uint32_t flags = lowering->variant->flags;
    return flags & SCL_VARIANT_ZEROED || (flags & SCL_VARIANT_SHUFFLED && !is_checked(lowering));
}

static bool is_in_step(struct scl_lowering *lowering)
{
    return lowering->variant->flags & SCL_VARIANT_IN_STEP;
}

static bool is_vector(struct scl_lowering *lowering)
{
    return lowering->variant->engine == SCL_ENGINE_VECTOR;
}

static bool is_scalar(struct scl_lowering *lowering)
{
    return !is_vector(lowering);
}

static bool runs_in_lockstep(struct scl_lowering *lowering)
{
    return is_vector(lowering) || lowering->lanes_cooperate;
}

static bool polls(struct scl_lowering *lowering)
{
    SCL_EACH_INSTRUCTION (instruction, lowering->item)
        if (scl_waiting_poll(instruction) != SCL_POLL_NONE)
            return true;
    return false;
}

static bool makes_callees(struct scl_lowering *lowering)
{
    return !is_debugged(lowering);
}

static bool has_callees(struct scl_lowering *lowering)
{
    return lowering->has_callees;
}

static bool link_builtins(struct scl_lowering *lowering)
{
    return scl_library_link(lowering->unit);
}

static const struct scl_stage select_kernel[] = {
    {"variables", .pass = scl_normalise_variables},
    {"select-kernel", .pass = scl_normalise_select_kernel},
    {"number-lines", .pass = scl_profile_number_lines, .when = scl_profile_has_lines},
    {0},
};

static const struct scl_stage normalise[] = {
    {"casts", .pass = scl_normalise_casts},
    {"link-builtins", .pass = link_builtins},
    {"retarget", .pass = scl_normalise_retarget},
    {"floating-point", .pass = scl_normalise_floating_point},
    {"primitives", .pass = scl_normalise_primitives},
    {"fill-privates", .pass = scl_safety_fill_privates, .when = fills_privates},
    {0},
};

static const struct scl_stage prepare[] = {
    {"prepare-debugging", .pass = scl_debug_prepare, .when = is_debugged},
    {"components", .pass = scl_normalise_components},
    {"normalise", .phase = normalise},
    {0},
};

/* Gives a meaning to what LLVM would take as undefined. After this, only confinement may change a result. */
static const struct scl_stage make_total[] = {
    {"division", .pass = scl_normalise_division},
    {"traps", .pass = scl_normalise_traps},
    {"printf", .pass = scl_normalise_printf},
    {"keep-in-step", .pass = scl_lower_keep_in_step, .when = is_in_step},
    {0},
};

static const struct scl_stage wrap[] = {
    {"make-item", .pass = scl_lower_make_item},
    {"choose-inlining", .pass = scl_lower_choose_inlining},
    {0},
};

static const struct scl_stage bind[] = {
    {"separate-columns", .pass = scl_lower_separate_columns, .when = scl_lower_joins_columns},
    {"make-callees", .pass = scl_lower_make_callees, .when = makes_callees},
    {"bind-queries", .pass = scl_lower_bind_queries},
    {"bind-formats", .pass = scl_lower_bind_formats},
    {0},
};

/* In each mode, `shrink` ensures that sizes say what inlining would cost. `inline` requires that choice, and ensures
 * that only the item function calls a primitive that needs it. */
static const struct scl_stage plain[] = {
    {"prepare", .phase = prepare},
    {"total", .phase = make_total},
    {"shrink", .llvm = "function(lower-expect,sroa,simplifycfg),globaldce",
     .for_debugger = "function(lower-expect),globaldce"},
    {"wrap", .phase = wrap},
    {"inline", .llvm = "inline-marked,function(sroa)", .for_debugger = "inline-marked"},
    {"bind", .phase = bind},
    {0},
};

/* SROA would take an access out of bounds as leave to do anything. */
static const struct scl_stage confined[] = {
    {"prepare", .phase = prepare},
    {"total", .phase = make_total},
    {"shrink", .llvm = "function(lower-expect,mem2reg),globaldce"},
    {"wrap", .phase = wrap},
    {"inline", .llvm = "inline-marked,function(mem2reg)"},
    {"bind", .phase = bind},
    {"confine", .pass = scl_safety_confine},
    {0},
};

/* `shrink` also ensures that the program has no branch or load that any compiler would do without, and no switch. */
static const struct scl_stage counted[] = {
    {"prepare", .phase = prepare},
    {"total", .phase = make_total},
    {"shrink", .llvm = "function(lower-expect,sroa,early-cse,simplifycfg,lower-switch),globaldce"},
    {"mark-counts", .pass = scl_profile_mark_counts},
    {"wrap", .phase = wrap},
    {"inline", .llvm = "inline-marked"},
    {"bind", .phase = bind},
    {"form-loops", .pass = scl_lower_form_loops},
    {"lower-counts", .pass = scl_profile_lower_counts},
    {0},
};

/* The checker must see a bug before anything has made it harmless, or assumed it away. `inline-program` ensures that
 * the item function holds the program's own code, unless that is too large, and still calls the built-ins. Variables
 * must be in memory while it inlines, or it would simplify undefined values. */
static const struct scl_stage checked[] = {
    {"mark-variables", .pass = scl_check_mark_variables},
    {"prepare-debugging", .pass = scl_debug_prepare, .when = is_debugged},
    {"normalise", .phase = normalise},
    {"make-item", .pass = scl_lower_make_item},
    {"mark-program", .pass = scl_check_choose_inlining},
    {"inline-program", .llvm = "function(lower-expect),inline-marked,function(unreachableblockelim,mem2reg),globaldce"},
    {"promote", .pass = scl_check_promote},
    {"instrument", .pass = scl_check_instrument},
    {"total", .phase = make_total},
    {"shrink", .llvm = "function(sccp,adce),globaldce", .for_debugger = "function(sccp),globaldce"},
    {"choose-inlining", .pass = scl_lower_choose_inlining},
    {"inline", .llvm = "inline-marked"},
    {"bind", .phase = bind},
    {0},
};

static const struct scl_stage watch[] = {
    /* Ensures: no branch is on a constant, such as an atomic function's on its memory order. */
    {"tidy", .llvm = "function(simplifycfg,instsimplify)", .for_debugger = "function(unreachableblockelim)"},
    {"form-loops", .pass = scl_lower_form_loops},
    {"watch-loops", .pass = scl_lower_watch_loops},
    {0},
};

static const struct scl_stage synchronise[] = {
    {"bind-sub-groups", .pass = scl_lower_bind_sub_groups},
    {"keep-rendezvous", .pass = scl_lower_keep_rendezvous, .when = runs_in_lockstep},
    {"watch", .phase = watch, .when = polls},
    {"order-accumulations", .pass = scl_lower_order_accumulations},
    {0},
};

static const struct scl_stage backend[] = {
    /* Ensures: a callee has only the parameters that it uses. */
    {"drop-parameters", .llvm = "deadargelim,function(adce)", .when = has_callees},
    {"divisions", .pass = scl_backend_lower_divisions, .when = is_vector},
    {"pair-products", .pass = scl_backend_pair_products, .when = is_vector},
    {"sink-rare-code", .pass = scl_backend_sink_rare_code, .when = is_vector},
    {"convert-longs", .pass = scl_backend_convert_longs, .when = is_vector},
    {"widen-masks", .pass = scl_backend_widen_masks, .when = is_vector},
    {"hide-factors", .pass = scl_backend_hide_factors},
    {"pad-globals", .pass = scl_backend_pad_globals},
    {"export-code", .pass = scl_backend_export_code},
    {"cut-long-blocks", .pass = scl_backend_cut_long_blocks},
    {"spread-lines", .pass = scl_profile_spread_lines, .when = scl_profile_has_lines},
    {0},
};

const struct scl_stage scl_pipeline[] = {
    {"select", .phase = select_kernel},
    {"plain", .phase = plain, .when = is_plain},
    {"confined", .phase = confined, .when = is_confined},
    {"counted", .phase = counted, .when = is_counted},
    {"checked", .phase = checked, .when = is_checked},
    {"synchronise", .phase = synchronise},
    {"scalar", .phase = scl_scalar_engine, .when = is_scalar},
    {"vector", .phase = scl_vector_engine, .when = is_vector},
    {"backend", .phase = backend},
    {0},
};
