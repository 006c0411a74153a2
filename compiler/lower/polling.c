/* Lets others run while a work-item waits in a loop for memory to change.
 *
 * The scalar engine yields before each further trip of a loop that may wait. The vector engine only counts the trips,
 * and asks the host what to do when there have been many (see scl_host_spin):
 *
 *     br i1 %again, label %header, label %exit   =>   if ((--%watch & SCL_SPIN_TRIPS) == 0)
 *                                                         %watch = call @__scl_spin(%watch, %again, ...)
 *                                                     br i1 %again, label %header, label %exit
 *
 * Requires: loops are simplified.   Ensures: `code.may_wait` is set.
 */
#include "compiler/lower/lower.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"
#include "compiler/lower/waiting.h"

/* The trips between two looks of the host. A lock with a limit on its tries must not use them up meanwhile, while a
 * long loop that takes tickets or watches a flag should hardly notice. */
static const uint32_t patience[] = {
    [SCL_POLL_EXCHANGE] = SCL_SPIN_EXCHANGE_PATIENCE, [SCL_POLL_COUNT] = 64, [SCL_POLL_LOAD] = 256};

struct wait {
    enum scl_poll cause;
    LLVMValueRef entering, closing; /* The terminators of the preheader and of the latch. */
    unsigned back_edge;             /* Among the latter's successors. */
    bool has_barrier;               /* On every trip, so the whole group takes its turns anyway. */
    bool may_livelock;
    unsigned first_after; /* The first block that can run after a trip. */
};

static bool has_barrier(LLVMBasicBlockRef block)
{
    SCL_EACH_IN_BLOCK (instruction, block)
        if (scl_primitive_is(instruction, SCL_PRIMITIVE_BARRIER))
            return true;
    return false;
}

static struct wait describe(struct scl_unit *unit, const struct scl_cfg *cfg, unsigned header)
{
    const struct scl_block *blocks = cfg->blocks, *latch = &blocks[blocks[header].end - 1];
    struct wait wait = {.cause = scl_waiting_cause(unit, cfg, header),
                        .entering = LLVMGetBasicBlockTerminator(blocks[blocks[header].parent].ref),
                        .closing = LLVMGetBasicBlockTerminator(latch->ref),
                        .back_edge = latch->successors[0] != header};
    if (wait.cause == SCL_POLL_NONE)
        return wait;
    wait.may_livelock = scl_waiting_may_livelock(cfg, header, wait.cause);
    for (unsigned b = blocks[header].end - 1; b >= header; b = blocks[b].parent)
        wait.has_barrier |= has_barrier(blocks[b].ref);
    for (unsigned b = header; blocks[b].loop_depth; b = blocks[b].parent)
        wait.first_after = b;
    return wait;
}

static LLVMValueRef goes_round(struct scl_unit *unit, const struct wait *wait)
{
    if (!LLVMIsConditional(wait->closing))
        return LLVMConstAllOnes(scl_emit_int_type(unit, 1));
    LLVMValueRef condition = LLVMGetCondition(wait->closing);
    return wait->back_edge ? LLVMBuildNot(unit->builder, condition, "") : condition;
}

/* Only a work-item that goes round again yields: one that leaves may have just taken a lock. */
static void add_yield(struct scl_unit *unit, const struct wait *wait)
{
    LLVMBasicBlockRef rest = scl_emit_split_before(unit, wait->closing), again = scl_emit_block(unit, "yield");
    LLVMBuildCondBr(unit->builder, goes_round(unit, wait), again, rest);
    LLVMPositionBuilderAtEnd(unit->builder, again);
    scl_attribute_add(unit, scl_primitive_emit(unit, SCL_PRIMITIVE_YIELD, NULL, NULL, 0), SCL_ON_FUNCTION, "convergent",
                      0);
    LLVMBuildBr(unit->builder, rest);
}

/* Returns the variable of the watch. */
static LLVMValueRef add_watch(struct scl_unit *unit, const struct wait *wait, bool lanes_may_split)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef trips = scl_emit_i32(unit, patience[wait->cause]);
    LLVMPositionBuilderBefore(builder, wait->entering);
    LLVMValueRef variable = scl_emit_variable(unit, LLVMTypeOf(trips));
    LLVMBuildStore(builder, trips, variable);

    LLVMBasicBlockRef rest = scl_emit_split_before(unit, wait->closing), spin = scl_emit_block(unit, "spin");
    LLVMValueRef watch = LLVMBuildSub(builder, scl_emit_read(unit, variable), scl_emit_i32(unit, 1), "");
    LLVMBuildStore(builder, watch, variable);
    LLVMValueRef left = LLVMBuildAnd(builder, watch, scl_emit_i32(unit, SCL_SPIN_TRIPS), "");
    scl_emit_likely_branch(unit, LLVMBuildIsNotNull(builder, left, ""), rest, spin);
    LLVMPositionBuilderAtEnd(builder, spin);
    LLVMValueRef arguments[] = {[SCL_SPIN_WATCH] = watch,
                                [SCL_SPIN_AGAIN] = goes_round(unit, wait),
                                [SCL_SPIN_PATIENCE] = trips,
                                [SCL_SPIN_MAY_LIVELOCK] = scl_emit_i32(unit, wait->may_livelock)};
    LLVMValueRef call =
        scl_primitive_emit(unit, lanes_may_split ? SCL_PRIMITIVE_SPIN_OF_LANES : SCL_PRIMITIVE_SPIN_OF_GANG,
                           LLVMTypeOf(watch), arguments, SCL_COUNT(arguments));
    scl_attribute_add(unit, call, SCL_ON_FUNCTION, "convergent", 0);
    LLVMBuildStore(builder, call, variable);
    LLVMBuildBr(builder, rest);
    return variable;
}

static void add_watches(struct scl_lowering *lowering, const struct scl_cfg *cfg, const struct wait *waits,
                        unsigned count)
{
    struct scl_unit *unit = lowering->unit;
    unsigned cooperation_end = 0, first_after = cfg->count;
    for (unsigned b = 0; b < cfg->count; b++)
        SCL_EACH_IN_BLOCK (instruction, cfg->blocks[b].ref)
            if (scl_primitive_has(instruction, SCL_TRAIT_COOPERATES))
                cooperation_end = b + 1;
    for (unsigned i = 0; i < count; i++)
        if (!waits[i].has_barrier && waits[i].first_after < first_after)
            first_after = waits[i].first_after;
    struct scl_values accumulations = {0}, variables = {0};
    for (unsigned b = first_after; b < cfg->count; b++)
        SCL_EACH_IN_BLOCK (instruction, cfg->blocks[b].ref)
            if (scl_primitive_is(instruction, SCL_PRIMITIVE_ACCUMULATE))
                scl_values_add(unit, &accumulations, instruction);

    LLVMValueRef worker = LLVMGetParam(lowering->item, SCL_ITEM_WORKER);
    for (unsigned i = 0; i < count; i++) {
        LLVMPositionBuilderBefore(unit->builder, waits[i].closing);
        if (waits[i].has_barrier)
            scl_primitive_emit(unit, SCL_HOST_SPIN_STALL, NULL, &worker, 1);
        else
            scl_values_add(unit, &variables, add_watch(unit, &waits[i], waits[i].first_after >= cooperation_end));
    }
    if (variables.count)
        scl_ir_promote_variables(variables.items, variables.count);
    scl_lower_accumulate_in_any_order(lowering, accumulations);
}

bool scl_lower_watch_loops(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_cfg cfg = scl_cfg_build(unit, lowering->item);
    struct wait *waits = SCL_NEW(unit, struct wait, cfg.count);
    unsigned count = 0;
    for (unsigned b = 0; b < cfg.count; b++)
        if (cfg.blocks[b].is_header) {
            waits[count] = describe(unit, &cfg, b);
            count += waits[count].cause != SCL_POLL_NONE;
        }
    lowering->code.may_wait = count > 0;
    if (lowering->variant->engine == SCL_ENGINE_VECTOR)
        add_watches(lowering, &cfg, waits, count);
    else
        for (unsigned i = 0; i < count; i++)
            add_yield(unit, &waits[i]);
    return true;
}
