/* Lowers the calls of __scl_spin, at which the host may split the gang (see scl_host_spin).
 *
 * Each split goes on in the same code, with its own lanes *alive*. Every block that can follow such a call therefore
 * runs only for those.
 */
#include "compiler/vector/widen/widener.h"

#include "compiler/ir/primitive.h"
#include "compiler/lower/lower.h"

/* Returns the host's outcome, and sets the new watch. */
static LLVMValueRef ask_host(struct scl_unit *unit, LLVMValueRef worker, LLVMValueRef call, LLVMValueRef *watch,
                             LLVMValueRef spinning_count, LLVMValueRef has_others)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef word = scl_emit_int_type(unit, 32);
    LLVMValueRef arguments[] = {worker, *watch, LLVMGetOperand(call, SCL_SPIN_PATIENCE), spinning_count,
                                LLVMBuildZExt(builder, has_others, word, "")};
    *watch = scl_primitive_emit(unit, SCL_HOST_SPIN, word, arguments, SCL_COUNT(arguments));
    LLVMValueRef outcome = LLVMBuildLShr(builder, *watch, scl_emit_i32(unit, SCL_SPIN_OUTCOME_SHIFT), "");
    LLVMValueRef leaves = LLVMBuildICmp(builder, LLVMIntEQ, outcome, scl_emit_i32(unit, SCL_SPIN_LEAVE_GANG), "");
    scl_primitive_emit(unit, SCL_PRIMITIVE_LEAVE_GANG_IF, NULL, &leaves, 1);
    return outcome;
}

void scl_widen_spins_of_item(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_values calls = scl_primitive_calls_with(unit, SCL_TRAIT_SPINS);
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i], watch = LLVMGetOperand(call, SCL_SPIN_WATCH);
        LLVMPositionBuilderBefore(unit->builder, call);
        ask_host(unit, LLVMGetParam(lowering->item, SCL_ITEM_WORKER), call, &watch,
                 LLVMBuildZExt(unit->builder, LLVMGetOperand(call, SCL_SPIN_AGAIN), LLVMTypeOf(watch), ""),
                 LLVMConstNull(scl_emit_int_type(unit, 1)));
        scl_emit_replace(call, watch);
    }
}

void scl_widen_begin_alive(struct scl_widener *widener, const struct scl_mask *lanes)
{
    if (widener->body->first_after_spin == widener->body->analysis.cfg.count)
        return;
    for (unsigned vector = 0; vector < widener->interleave; vector++) {
        LLVMValueRef alive = scl_widen_mask_vector(widener, lanes->vectors[vector]);
        widener->alive_variables.vectors[vector] = scl_emit_variable(widener->unit, LLVMTypeOf(alive));
        LLVMBuildStore(widener->builder, alive, widener->alive_variables.vectors[vector]);
    }
}

void scl_widen_keep_alive(struct scl_widener *widener, unsigned block)
{
    for (unsigned vector = 0; block >= widener->body->first_after_spin && vector < widener->interleave; vector++)
        widener->mask.vectors[vector] =
            scl_widen_both(widener, widener->mask.vectors[vector],
                           scl_emit_read(widener->unit, widener->alive_variables.vectors[vector]));
}

/* The lanes have different watches only where LLVM has merged loops. Then any one's will do. */
static LLVMValueRef common_watch(struct scl_widener *widener, LLVMValueRef watch)
{
    if (scl_shape_is_scalar(scl_widen_shape(widener, watch)))
        return scl_widen_form(widener, watch, 0).base;
    LLVMValueRef watches = LLVMConstNull(scl_widen_type(widener, LLVMTypeOf(watch)));
    for (unsigned vector = 0; vector < widener->interleave; vector++)
        watches =
            scl_widen_blend(widener, widener->mask.vectors[vector], scl_widen_vector(widener, watch, vector), watches);
    return scl_emit_named(widener->unit, "llvm.vector.reduce.umax", LLVMTypeOf(watch), &watches, 1);
}

static LLVMValueRef count_lanes(struct scl_widener *widener, LLVMValueRef mask)
{
    LLVMValueRef bits = scl_widen_mask_bits(widener, mask);
    return LLVMBuildIntCast2(widener->builder, scl_emit_named(widener->unit, "llvm.ctpop", LLVMTypeOf(bits), &bits, 1),
                             scl_emit_int_type(widener->unit, 32), false, "");
}

/* In a loop that is stuck with all its lanes inside, the first of them goes on alone. */
static void break_symmetry(struct scl_widener *widener, LLVMValueRef watch, LLVMValueRef count,
                           struct scl_mask *spinning, struct scl_mask *others)
{
    LLVMBuilderRef builder = widener->builder;
    LLVMValueRef stuck = LLVMBuildAnd(builder, watch, scl_emit_i32(widener->unit, SCL_SPIN_WAS_STUCK), "");
    LLVMValueRef wanted =
        LLVMBuildAnd(builder, LLVMBuildIsNotNull(builder, stuck, ""),
                     LLVMBuildICmp(builder, LLVMIntUGT, count, scl_emit_i32(widener->unit, 1), ""), "");
    wanted = LLVMBuildAnd(builder, wanted,
                          LLVMBuildNot(builder, scl_widen_any(widener, scl_widen_union(widener, others)), ""), "");
    for (unsigned vector = 0; vector < widener->interleave; vector++) {
        LLVMValueRef bits = scl_widen_mask_bits(widener, spinning->vectors[vector]);
        LLVMValueRef first = LLVMBuildAnd(builder, bits, LLVMBuildNeg(builder, bits, ""), "");
        first = LLVMBuildSelect(builder, wanted, first, LLVMConstNull(LLVMTypeOf(bits)), "");
        wanted = LLVMBuildAnd(builder, wanted, LLVMBuildIsNull(builder, first, ""), "");
        first = LLVMBuildBitCast(builder, first, LLVMTypeOf(spinning->vectors[vector]), "");
        spinning->vectors[vector] = LLVMBuildXor(builder, spinning->vectors[vector], first, "");
        others->vectors[vector] = LLVMBuildOr(builder, others->vectors[vector], first, "");
    }
}

void scl_widen_spin(struct scl_widener *widener, LLVMValueRef call)
{
    struct scl_unit *unit = widener->unit;
    LLVMBuilderRef builder = widener->builder;
    bool may_split = scl_primitive_is(call, SCL_PRIMITIVE_SPIN_OF_LANES);
    struct scl_mask spinning = {0}, others = {0};
    LLVMValueRef count = scl_emit_i32(unit, 0);
    for (unsigned vector = 0; vector < widener->interleave; vector++) {
        spinning.vectors[vector] =
            scl_widen_both(widener, widener->mask.vectors[vector],
                           scl_widen_vector(widener, LLVMGetOperand(call, SCL_SPIN_AGAIN), vector));
        count = LLVMBuildAdd(builder, count, count_lanes(widener, spinning.vectors[vector]), "");
        if (may_split)
            others.vectors[vector] =
                LLVMBuildAnd(builder, scl_emit_read(unit, widener->alive_variables.vectors[vector]),
                             LLVMBuildNot(builder, spinning.vectors[vector], ""), "");
    }
    LLVMValueRef watch = common_watch(widener, LLVMGetOperand(call, SCL_SPIN_WATCH));
    if (may_split && !LLVMIsNull(LLVMGetOperand(call, SCL_SPIN_MAY_LIVELOCK)))
        break_symmetry(widener, watch, count, &spinning, &others);
    LLVMValueRef outcome = ask_host(unit, widener->parameters[SCL_ITEM_WORKER], call, &watch, count,
                                    may_split ? scl_widen_any(widener, scl_widen_union(widener, &others))
                                              : LLVMConstNull(scl_emit_int_type(unit, 1)));
    scl_widen_define(widener, call)->base = watch;
    for (unsigned vector = 0; may_split && vector < widener->interleave; vector++) {
        LLVMValueRef variable = widener->alive_variables.vectors[vector], alive = scl_emit_read(unit, variable);
        alive = LLVMBuildSelect(
            builder, LLVMBuildICmp(builder, LLVMIntEQ, outcome, scl_emit_i32(unit, SCL_SPIN_KEEP_OTHERS), ""),
            others.vectors[vector], alive, "");
        alive = LLVMBuildSelect(
            builder, LLVMBuildICmp(builder, LLVMIntEQ, outcome, scl_emit_i32(unit, SCL_SPIN_KEEP_SPINNING), ""),
            spinning.vectors[vector], alive, "");
        LLVMBuildStore(builder, alive, variable);
    }
}
