/* Serves all the lanes that meet at one address with as few atomic instructions as their operation allows.
 *
 * Each lane gets what it would have seen if the lanes had taken their turns in order, with no other thread in between.
 * combine.c has the simplest case: an operation such as addition, on an address that is known to be uniform.
 */
#include "compiler/vector/widen/widener.h"

#include "compiler/ir/operation.h"

/* One vector of the gang at one atomic instruction. */
struct turn {
    struct scl_widener *widener;
    LLVMValueRef atomic;
    unsigned vector;
    LLVMValueRef results; /* A variable, for the lanes that have been served. */
};

static LLVMValueRef operand(const struct turn *turn, unsigned index)
{
    return scl_widen_vector(turn->widener, LLVMGetOperand(turn->atomic, index), turn->vector);
}

static LLVMValueRef first_lane(const struct turn *turn, LLVMValueRef mask)
{
    return scl_emit_lowest_bit(turn->widener->unit, scl_widen_mask_bits(turn->widener, mask));
}

static LLVMValueRef element(const struct turn *turn, LLVMValueRef values, LLVMValueRef lane)
{
    return LLVMBuildExtractElement(turn->widener->builder, values, lane, "");
}

static LLVMValueRef last_element(const struct turn *turn, LLVMValueRef values)
{
    return element(turn, values, scl_emit_i64(turn->widener->unit, turn->widener->lanes - 1));
}

static LLVMValueRef splat(const struct turn *turn, LLVMValueRef value)
{
    return scl_emit_splat(turn->widener->unit, value, turn->widener->lanes);
}

static LLVMValueRef equal_lanes(const struct turn *turn, LLVMValueRef mask, LLVMValueRef values, LLVMValueRef wanted)
{
    return scl_widen_both(turn->widener, mask,
                          LLVMBuildICmp(turn->widener->builder, LLVMIntEQ, values, splat(turn, wanted), ""));
}

static void serve(const struct turn *turn, LLVMValueRef mask, LLVMValueRef values)
{
    struct scl_widener *widener = turn->widener;
    LLVMValueRef earlier = scl_emit_read(widener->unit, turn->results);
    LLVMBuildStore(widener->builder, scl_widen_blend(widener, mask, values, earlier), turn->results);
}

static LLVMValueRef update(const struct turn *turn, LLVMValueRef address, LLVMValueRef value)
{
    LLVMValueRef copy = scl_emit_clone(turn->widener->unit, turn->atomic);
    LLVMSetOperand(copy, 0, address);
    LLVMSetOperand(copy, 1, value);
    return copy;
}

/* Each of the next three serves some of the `waiting` lanes, the first among them, and returns which. */
static LLVMValueRef fold_at_one_address(const struct turn *turn, LLVMValueRef waiting)
{
    struct scl_unit *unit = turn->widener->unit;
    const struct scl_operation *operation = scl_operation_of(turn->atomic);
    LLVMValueRef addresses = operand(turn, 0), address = element(turn, addresses, first_lane(turn, waiting));
    LLVMValueRef peers = equal_lanes(turn, waiting, addresses, address);
    LLVMValueRef values = operand(turn, 1), identities = scl_operation_identity(unit, operation, LLVMTypeOf(values));
    LLVMValueRef scan = scl_operation_scan(unit, operation, scl_widen_blend(turn->widener, peers, values, identities),
                                           identities, false);
    LLVMValueRef old = splat(turn, update(turn, address, last_element(turn, scan)));
    serve(turn, peers, scl_operation_apply(unit, operation, old, scl_emit_shift_up(unit, scan, identities, 1)));
    return peers;
}

/* In a run of neighbouring lanes, each hands its value to the next, and memory gets the last one's. */
static LLVMValueRef exchange(const struct turn *turn, LLVMValueRef waiting)
{
    struct scl_widener *widener = turn->widener;
    LLVMBuilderRef builder = widener->builder;
    LLVMValueRef bits = scl_widen_mask_bits(widener, waiting), values = operand(turn, 1);
    LLVMValueRef first = LLVMBuildAnd(builder, bits, LLVMBuildNeg(builder, bits, ""), "");
    LLVMValueRef run =
        LLVMBuildAnd(builder, bits, LLVMBuildNot(builder, LLVMBuildAdd(builder, bits, first, ""), ""), "");
    LLVMValueRef address = scl_widen_form(widener, LLVMGetOperand(turn->atomic, 0), turn->vector).base;
    LLVMValueRef old = splat(turn, update(turn, address, element(turn, values, scl_widen_last_lane(widener, run))));
    LLVMValueRef served = LLVMBuildBitCast(builder, run, LLVMTypeOf(waiting), "");
    serve(turn, served,
          scl_widen_blend(widener, LLVMBuildBitCast(builder, first, LLVMTypeOf(waiting), ""), old,
                          scl_emit_shift_up(widener->unit, values, values, 1)));
    return served;
}

static LLVMValueRef outcomes(const struct turn *turn, LLVMValueRef seen, LLVMValueRef succeeded)
{
    LLVMBuilderRef builder = turn->widener->builder;
    LLVMValueRef pairs = LLVMGetPoison(LLVMGetAllocatedType(turn->results));
    pairs = LLVMBuildInsertValue(builder, pairs, splat(turn, seen), 0, "");
    return LLVMBuildInsertValue(builder, pairs, splat(turn, succeeded), 1, "");
}

/* A compare-and-swap that fails is a load. So one load serves the lanes before the first that expects what it finds. */
static LLVMValueRef compare_and_swap(const struct turn *turn, LLVMValueRef waiting)
{
    struct scl_widener *widener = turn->widener;
    struct scl_unit *unit = widener->unit;
    LLVMBuilderRef builder = widener->builder;
    LLVMValueRef address = scl_widen_form(widener, LLVMGetOperand(turn->atomic, 0), turn->vector).base;
    LLVMValueRef seen =
        scl_emit_load(unit, LLVMTypeOf(LLVMGetOperand(turn->atomic, 1)), address, LLVMGetAlignment(turn->atomic));
    LLVMSetOrdering(seen, LLVMGetCmpXchgFailureOrdering(turn->atomic));
    LLVMSetVolatile(seen, true);
    serve(turn, waiting, outcomes(turn, seen, LLVMConstNull(scl_emit_int_type(unit, 1))));
    LLVMValueRef hopeful = equal_lanes(turn, waiting, LLVMBuildFreeze(builder, operand(turn, 1), ""), seen);
    LLVMBasicBlockRef ways[] = {LLVMGetInsertBlock(builder), NULL}, after = scl_emit_block(unit, "swapped");
    ways[1] = scl_emit_block(unit, "swap");
    LLVMBuildCondBr(builder, scl_widen_any(widener, hopeful), ways[1], after);

    LLVMPositionBuilderAtEnd(builder, ways[1]);
    LLVMValueRef lane = first_lane(turn, hopeful), value = element(turn, operand(turn, 2), lane);
    LLVMValueRef outcome = update(turn, address, seen);
    LLVMSetOperand(outcome, 2, value);
    LLVMValueRef numbers = scl_emit_ramp(unit, scl_emit_int_type(unit, 32), widener->lanes, 0, 1);
    lane = LLVMBuildIntCast2(builder, lane, scl_emit_int_type(unit, 32), false, "");
    serve(
        turn, equal_lanes(turn, NULL, numbers, lane),
        outcomes(turn, LLVMBuildExtractValue(builder, outcome, 0, ""), LLVMBuildExtractValue(builder, outcome, 1, "")));
    LLVMValueRef so_far = LLVMBuildICmp(builder, LLVMIntSLE, numbers, splat(turn, lane), "");
    LLVMBuildBr(builder, after);

    LLVMPositionBuilderAtEnd(builder, after);
    LLVMValueRef served = LLVMBuildPhi(builder, LLVMTypeOf(waiting), "");
    LLVMAddIncoming(served, (LLVMValueRef[]){waiting, so_far}, ways, 2);
    return served;
}

/* If any lanes wait, serves some, and then goes on at the builder's new position. Returns those that are left. */
static LLVMValueRef emit_round(const struct turn *turn, LLVMValueRef waiting, LLVMBasicBlockRef after)
{
    LLVMBuilderRef builder = turn->widener->builder;
    LLVMBasicBlockRef round = scl_emit_block(turn->widener->unit, "round");
    LLVMBuildCondBr(builder, scl_widen_any(turn->widener, waiting), round, after);
    LLVMPositionBuilderAtEnd(builder, round);
    LLVMValueRef served = LLVMIsAAtomicCmpXchgInst(turn->atomic) ? compare_and_swap(turn, waiting)
                          : scl_operation_of(turn->atomic)       ? fold_at_one_address(turn, waiting)
                                                                 : exchange(turn, waiting);
    return LLVMBuildAnd(builder, waiting, LLVMBuildNot(builder, served, ""), "");
}

static bool is_in_loop(const struct turn *turn)
{
    const struct scl_cfg *cfg = &turn->widener->body->analysis.cfg;
    return cfg->blocks[scl_cfg_index(cfg, LLVMGetInstructionParent(turn->atomic))].loop_depth;
}

static void serve_all(const struct turn *turn)
{
    struct scl_widener *widener = turn->widener;
    LLVMBuilderRef builder = widener->builder;
    LLVMValueRef left = scl_widen_mask_vector(widener, widener->mask.vectors[turn->vector]);
    LLVMBasicBlockRef after = scl_emit_block(widener->unit, "served"), again = scl_emit_block(widener->unit, "again");
    /* One round is usually enough. On its own, most of it can move out of the kernel's loop. */
    if (is_in_loop(turn))
        left = emit_round(turn, left, after);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    LLVMBuildBr(builder, again);
    LLVMPositionBuilderAtEnd(builder, again);
    LLVMValueRef waiting = LLVMBuildPhi(builder, LLVMTypeOf(left), ""), rest = emit_round(turn, waiting, after);
    LLVMAddIncoming(waiting, (LLVMValueRef[]){left, rest}, (LLVMBasicBlockRef[]){before, LLVMGetInsertBlock(builder)},
                    2);
    LLVMBuildBr(builder, again);
    LLVMPositionBuilderAtEnd(builder, after);
}

void scl_widen_aggregate(struct scl_widener *widener, LLVMValueRef atomic)
{
    struct scl_form *forms = scl_widen_define(widener, atomic);
    LLVMTypeRef type = scl_widen_type(widener, LLVMTypeOf(atomic));
    for (unsigned vector = 0; vector < widener->interleave; vector++) {
        const struct turn turn = {widener, atomic, vector, scl_emit_variable(widener->unit, type)};
        LLVMBuildStore(widener->builder, LLVMConstNull(type), turn.results);
        serve_all(&turn);
        forms[vector].wide = scl_emit_read(widener->unit, turn.results);
    }
}
