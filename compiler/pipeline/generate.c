/* The pipelines from portable IR to an object, and their runner. */
#include "compiler/pipeline/generate.h"

#include "compiler/backend/backend.h"
#include "compiler/bridge/ir.h"
#include "compiler/check/check.h"
#include "compiler/debug/debug.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/primitive.h"
#include "compiler/library/library.h"
#include "compiler/lower/lower.h"
#include "compiler/lower/waiting.h"
#include "compiler/normalise/normalise.h"
#include "compiler/safety/safety.h"
#include "compiler/scalar/scalar.h"
#include "compiler/vector/vector.h"

#include <time.h>

#define INSTCOMBINE "instcombine<no-verify-fixpoint>"

enum condition {
    ALWAYS,
    IF_HOT,
    IF_HOT_WITH_FEW_BARRIERS,
    IF_WIDE,
    IF_LONG_VECTORS,
    IF_SINGLE_LANES,
    IF_OWN_ROWS,
    IF_BARRIERS,
    IF_POLLS,
    IF_COOPERATES,
    IF_IN_LOCKSTEP,
    IF_FILLED,
    IF_CONFINED,
    IF_TRUSTED,
    IF_CHECKED,
    IF_UNCHECKED,
    IF_SWOLLEN,
    IF_MODEST,
    IF_DEBUGGED
};

struct step {
    const char *name;
    scl_step *pass;
    const char *llvm;
    enum condition when;
    const char *for_debugger; /* What a debugger's variant runs instead of `llvm`, if that would hide the source. */
};

static bool link_builtins(struct scl_lowering *lowering)
{
    return scl_library_link(lowering->unit);
}

static const struct step common_pipeline[] = {
    {"variables", .pass = scl_normalise_variables},
    {"select-kernel", .pass = scl_normalise_select_kernel},
    {"mark-variables", .pass = scl_check_mark_variables, .when = IF_CHECKED},
    {"prepare-debugging", .pass = scl_debug_prepare, .when = IF_DEBUGGED},
    {"components", .pass = scl_normalise_components, .when = IF_UNCHECKED},
    {"casts", .pass = scl_normalise_casts},
    {"link-builtins", .pass = link_builtins},
    {"retarget", .pass = scl_normalise_retarget},
    {"floating-point", .pass = scl_normalise_floating_point},
    {"primitives", .pass = scl_normalise_primitives},
    {"fill-privates", .pass = scl_safety_fill_privates, .when = IF_FILLED},
    /* The checker must see a bug before anything has made it harmless, or assumed it away. */
    {"make-item", .pass = scl_lower_make_item, .when = IF_CHECKED},
    {"choose-inlining", .pass = scl_check_choose_inlining, .when = IF_CHECKED},
    {"inline", .llvm = "function(lower-expect),inline-marked,function(unreachableblockelim,mem2reg),globaldce",
     .when = IF_CHECKED},
    {"instrument", .pass = scl_check_instrument, .when = IF_CHECKED},
    {"division", .pass = scl_normalise_division},
    {"traps", .pass = scl_normalise_traps},
    {"printf", .pass = scl_normalise_printf},
    /* SROA takes an access out of bounds as leave to do anything. */
    {"shrink", .llvm = "function(lower-expect,sroa,simplifycfg),globaldce", .when = IF_TRUSTED,
     .for_debugger = "function(lower-expect),globaldce"},
    {"shrink", .llvm = "function(lower-expect,mem2reg),globaldce", .when = IF_CONFINED},
    {"shrink", .llvm = "function(sccp,adce),globaldce", .when = IF_CHECKED, .for_debugger = "function(sccp),globaldce"},
    {"make-item", .pass = scl_lower_make_item, .when = IF_UNCHECKED},
    {"choose-inlining", .pass = scl_lower_choose_inlining},
    {"inline", .llvm = "inline-marked,function(sroa)", .when = IF_TRUSTED, .for_debugger = "inline-marked"},
    {"inline", .llvm = "inline-marked,function(mem2reg)", .when = IF_CONFINED},
    {"inline", .llvm = "inline-marked", .when = IF_CHECKED},
    {"bind-queries", .pass = scl_lower_bind_queries},
    {"bind-formats", .pass = scl_lower_bind_formats},
    {"confine", .pass = scl_safety_confine, .when = IF_CONFINED},
    {"bind-sub-groups", .pass = scl_lower_bind_sub_groups},
    {"keep-meetings", .pass = scl_lower_keep_meetings, .when = IF_IN_LOCKSTEP},
    {"tidy", .llvm = "function(simplifycfg,instsimplify)", .when = IF_POLLS,
     .for_debugger = "function(unreachableblockelim)"},
    {"form-loops", .pass = scl_lower_form_loops, .when = IF_POLLS},
    {"watch-loops", .pass = scl_lower_watch_loops, .when = IF_POLLS},
    {"order-accumulations", .pass = scl_lower_order_accumulations},
    {0},
};

static const struct step scalar_pipeline[] = {
    {"accumulations", .pass = scl_lower_accumulations},
    {"sleef", .pass = scl_lower_sleef},
    {"simplify", .llvm = "function(early-cse,simplifycfg," INSTCOMBINE ",sroa)", .when = IF_MODEST,
     .for_debugger = "function(unreachableblockelim)"},
    /* The time that instcombine takes can grow with the square of the code. */
    {"simplify", .llvm = "function(early-cse,simplifycfg,sroa)", .when = IF_SWOLLEN,
     .for_debugger = "function(unreachableblockelim)"},
    {"form-loops", .pass = scl_lower_form_loops, .when = IF_COOPERATES},
    {"meetings", .pass = scl_scalar_lower_rendezvous},
    {"expose-item", .pass = scl_debug_expose_item, .when = IF_DEBUGGED},
    {"make-group", .pass = scl_scalar_make_group},
    {"make-entry", .pass = scl_lower_make_entry},
    {"clean-up", .llvm = "inline-marked,function(early-cse,simplifycfg),globaldce",
     .for_debugger = "inline-marked,globaldce"},
    {"hide-factors", .pass = scl_backend_hide_factors},
    {"export-code", .pass = scl_backend_export_code},
    {"cut-long-blocks", .pass = scl_backend_cut_long_blocks},
    {0},
};

static const struct step vector_pipeline[] = {
    {"infer-spaces", .llvm = "function(early-cse,simplifycfg,infer-generic)"},
    {"drop-volatile", .pass = scl_vector_drop_volatile},
    {"simplify", .llvm = "function(sroa," INSTCOMBINE ",simplifycfg,loop-mssa(loop-rotate,licm))"},
    {"request-unrolling", .pass = scl_vector_request_unrolling, .when = IF_HOT},
    {"unroll", .when = IF_HOT,
     .llvm = "function(loop(loop-unroll-full),sroa," INSTCOMBINE ",simplifycfg,loop(loop-unroll-full),sroa,gvn)"},
    {"choose-width", .pass = scl_vector_choose_width},
    {"form-loops", .pass = scl_lower_form_loops, .when = IF_LONG_VECTORS},
    {"keep-long-vectors", .pass = scl_vector_keep_long_vectors, .when = IF_LONG_VECTORS},
    {"join-scalars", .llvm = "function(slp-vectorizer)", .when = IF_SINGLE_LANES},
    {"expand-copies", .pass = scl_vector_expand_copies, .when = IF_WIDE},
    {"expand-casts", .pass = scl_vector_expand_casts, .when = IF_WIDE},
    {"scalarise", .when = IF_WIDE, .llvm = "function(scalarizer<load-store>,early-cse," INSTCOMBINE ",simplifycfg)"},
    {"form-loops", .pass = scl_lower_form_loops, .when = IF_WIDE},
    {"choose-gang", .pass = scl_vector_choose_gang},
    {"request-row-unrolling", .pass = scl_vector_request_row_unrolling, .when = IF_HOT},
    {"unroll-rows", .when = IF_OWN_ROWS,
     .llvm = "function(loop-unroll<O1;no-partial;no-peeling;no-runtime;no-upperbound>,early-cse," INSTCOMBINE
             ",simplifycfg)"},
    {"form-loops", .pass = scl_lower_form_loops, .when = IF_OWN_ROWS},
    {"spread-privates", .pass = scl_vector_spread_privates},
    {"widen", .pass = scl_vector_widen},
    {"registers", .llvm = "function(sroa,adce,early-cse,simplifycfg)"},
    {"canonicalise", .llvm = "function(" INSTCOMBINE ",simplifycfg)", .when = IF_BARRIERS},
    {"form-loops", .pass = scl_lower_form_loops, .when = IF_BARRIERS},
    {"make-group", .pass = scl_vector_make_group},
    /* Earlier, their loads would look like ones that the whole group agrees on. */
    {"accumulations", .pass = scl_lower_accumulations},
    {"sleef", .pass = scl_lower_sleef},
    {"local-atomics", .pass = scl_vector_lower_local_atomics},
    {"make-entry", .pass = scl_lower_make_entry},
    {"merge",
     .llvm = "inline-marked,function(sroa,early-cse<memssa>," INSTCOMBINE ",simplifycfg,loop-mssa(licm)),globaldce"},
    {"optimise", .when = IF_HOT_WITH_FEW_BARRIERS,
     .llvm = "function(gvn,loop-mssa(licm),loop(indvars,loop-deletion),dse," INSTCOMBINE ",simplifycfg)"},
    {"divisions", .pass = scl_backend_lower_divisions},
    {"widen-masks", .pass = scl_backend_widen_masks},
    {"hide-factors", .pass = scl_backend_hide_factors},
    {"export-code", .pass = scl_backend_export_code},
    {"cut-long-blocks", .pass = scl_backend_cut_long_blocks},
    {0},
};

static bool polls(LLVMValueRef item)
{
    SCL_EACH_INSTRUCTION (instruction, item)
        if (scl_waiting_poll(instruction) != SCL_POLL_NONE)
            return true;
    return false;
}

/* Checking inlines everything, whatever the budget. */
static bool is_swollen(const struct scl_lowering *lowering)
{
    enum { MODEST_INSTRUCTIONS = 30000 };
    if (!(lowering->variant->flags & SCL_VARIANT_CHECKED))
        return false;
    size_t count = 0;
    SCL_EACH_INSTRUCTION (instruction, lowering->item)
        count++;
    return count > MODEST_INSTRUCTIONS;
}

static bool applies(struct scl_lowering *lowering, enum condition when)
{
    bool hot = lowering->variant->flags & SCL_VARIANT_OPTIMISED, wide = lowering->gang.lanes > 1;
    switch (when) {
    case IF_HOT:
        return hot;
    case IF_HOT_WITH_FEW_BARRIERS:
        return hot && !lowering->has_many_barriers;
    case IF_WIDE:
        return wide;
    case IF_LONG_VECTORS:
        /* A gang of single lanes that was asked for needs the same form. */
        return wide ? scl_vector_has_long_vectors(lowering) : lowering->gang.parts > 1;
    case IF_SINGLE_LANES:
        return !wide && lowering->gang.parts > 1;
    case IF_OWN_ROWS:
        return lowering->walks_own_rows;
    case IF_FILLED:
        /* The checker would take noise for a value that the kernel has set. */
        return lowering->variant->flags & SCL_VARIANT_ZEROED ||
               (lowering->variant->flags & (SCL_VARIANT_SHUFFLED | SCL_VARIANT_CHECKED)) == SCL_VARIANT_SHUFFLED;
    case IF_CONFINED:
        return lowering->variant->flags & SCL_VARIANT_CONFINED;
    case IF_CHECKED:
    case IF_UNCHECKED:
        return !(lowering->variant->flags & SCL_VARIANT_CHECKED) == (when == IF_UNCHECKED);
    case IF_SWOLLEN:
    case IF_MODEST:
        return is_swollen(lowering) == (when == IF_SWOLLEN);
    case IF_TRUSTED:
        return !(lowering->variant->flags & (SCL_VARIANT_CONFINED | SCL_VARIANT_CHECKED));
    case IF_POLLS:
        return polls(lowering->item);
    case IF_COOPERATES:
        return lowering->lanes_cooperate;
    case IF_IN_LOCKSTEP:
        return lowering->lanes_cooperate || lowering->variant->engine == SCL_ENGINE_VECTOR;
    case IF_BARRIERS:
        return scl_primitive_calls(lowering->unit, SCL_PRIMITIVE_BARRIER).count;
    case IF_DEBUGGED:
        return lowering->variant->flags & SCL_VARIANT_DEBUG;
    case ALWAYS:
        break;
    }
    return true;
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void dump(struct scl_lowering *lowering, const char *step, double elapsed_ms)
{
    char *text = LLVMPrintModuleToString(lowering->unit->module);
    fprintf(lowering->generation->dump, "; ==== after %s (%.2f ms)\n%s\n", step, elapsed_ms, text);
    fflush(lowering->generation->dump);
    LLVMDisposeMessage(text);
}

static bool run_pipeline(struct scl_lowering *lowering, const struct step *steps)
{
    for (const struct step *step = steps; step->name; step++) {
        if (!applies(lowering, step->when))
            continue;
        double start_ms = now_ms();
        if (step->llvm)
            scl_ir_run_passes(lowering->unit->module,
                              step->for_debugger && applies(lowering, IF_DEBUGGED) ? step->for_debugger : step->llvm,
                              lowering->machine);
        else if (!step->pass(lowering))
            return false;
        if (lowering->generation->dump)
            dump(lowering, step->name, now_ms() - start_ms);
        if (lowering->generation->verifies &&
            !scl_unit_verify(lowering->unit, lowering->unit->module,
                             scl_unit_format(lowering->unit, "the step %s left invalid IR", step->name)))
            return false;
        if (step->pass == scl_vector_widen && lowering->variant->flags & SCL_VARIANT_EXPLAINED)
            break;
    }
    return true;
}

static bool create_machine(struct scl_lowering *lowering)
{
    const struct scl_target *target = &lowering->target;
    LLVMTargetRef architecture;
    char *complaint = NULL;
    if (LLVMGetTargetFromTriple(target->triple, &architecture, &complaint)) {
        scl_unit_error(lowering->unit, "%s", complaint);
        LLVMDisposeMessage(complaint);
        return false;
    }
    uint32_t flags = lowering->variant->flags;
    LLVMCodeGenOptLevel level = flags & SCL_VARIANT_OPTIMISED                        ? LLVMCodeGenLevelDefault
                                : flags & (SCL_VARIANT_BASELINE | SCL_VARIANT_DEBUG) ? LLVMCodeGenLevelNone
                                                                                     : LLVMCodeGenLevelLess;
    lowering->machine = LLVMCreateTargetMachine(architecture, target->triple, target->cpu, target->features, level,
                                                LLVMRelocPIC, LLVMCodeModelSmall);
    return true;
}

static LLVMMemoryBufferRef emit_object(struct scl_lowering *lowering)
{
    if (lowering->variant->flags & SCL_VARIANT_EXPLAINED)
        return LLVMCreateMemoryBufferWithMemoryRangeCopy("", 0, "");
    if (lowering->generation->form == SCL_TAG_IR) {
        char *text = LLVMPrintModuleToString(lowering->unit->module);
        LLVMMemoryBufferRef listing = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "");
        LLVMDisposeMessage(text);
        return listing;
    }
    double start_ms = now_ms();
    LLVMCodeGenFileType type = lowering->generation->form == SCL_TAG_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile;
    LLVMMemoryBufferRef object = NULL;
    char *complaint = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(lowering->machine, lowering->unit->module, type, &complaint, &object)) {
        scl_unit_error(lowering->unit, "%s", complaint);
        LLVMDisposeMessage(complaint);
        return NULL;
    }
    if (lowering->generation->dump)
        fprintf(lowering->generation->dump, "; ==== after emit (%.2f ms)\n", now_ms() - start_ms);
    return object;
}

LLVMMemoryBufferRef scl_generate(struct scl_unit *unit, const struct scl_generation *generation)
{
    struct scl_lowering lowering = {.unit = unit,
                                    .generation = generation,
                                    .variant = generation->variant,
                                    .target = scl_target_describe(unit, generation->cpu)};
    if (!create_machine(&lowering))
        return NULL;
    bool lowered =
        run_pipeline(&lowering, common_pipeline) &&
        run_pipeline(&lowering, generation->variant->engine == SCL_ENGINE_SCALAR ? scalar_pipeline : vector_pipeline);
    LLVMMemoryBufferRef object = lowered ? emit_object(&lowering) : NULL;
    LLVMDisposeTargetMachine(lowering.machine);
    return object;
}
