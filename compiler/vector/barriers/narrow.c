/* Marks the regions in which only the first work-items of each row do anything, so that the loop over their gangs can
 * stop early. Each step of a tree reduction is one.
 *
 *     barrier();                  barrier(); __scl_narrow_region();
 *     if (id < n)         =>      __scl_idle_from(n); if (id < n)
 *         sums[id] += ...;            sums[id] += ...;
 *
 * A test of the global id against the picture's size is a bound too. Joined columns are narrowed by rows instead.
 *
 * In a marked region, a work-item whose local id reaches every bound on its way has no effect on memory. Whether it
 * leaves a value behind, and whether all gangs meet the same bounds, shows only when the barriers are split.
 *
 * Requires: the gang is chosen, loops are formed, and no pass of LLVM's comes before the widener.
 * Ensures: the marks are in place.
 */
#include "compiler/vector/vector.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"
#include "compiler/vector/plan/body.h"

/* For one region. They keep the time linear. */
enum { MOST_BLOCKS = 16, MOST_CONJUNCTS = 3 };

/* A branch that takes its idle side if the local id is at least `value`, or with `is_inclusive` above it. */
struct bound {
    LLVMValueRef branch, value;
    bool is_signed, is_inclusive;
    bool is_global; /* It tests the global id instead. */
};

struct region {
    const struct scl_analysis *analysis;
    LLVMValueRef id, global_id;
    LLVMBasicBlockRef seen[MOST_BLOCKS];
    struct bound bounds[MOST_BLOCKS + 1];
    unsigned seen_count, bound_count;
};

static LLVMValueRef unextended(LLVMValueRef value)
{
    return LLVMIsAZExtInst(value) || LLVMIsASExtInst(value) ? LLVMGetOperand(value, 0) : value;
}

static bool is_id(const struct region *region, LLVMValueRef value)
{
    return unextended(value) == region->id || unextended(value) == region->global_id;
}

/* Whether a large id makes `test` have the value `idle`. */
static bool find_bound(const struct region *region, LLVMValueRef test, bool idle, unsigned depth, struct bound *bound)
{
    LLVMValueRef constant = scl_emit_integer(LLVMTypeOf(test), idle);
    bool is_select = LLVMIsASelectInst(test) && LLVMGetOperand(test, idle ? 1 : 2) == constant;
    if (depth < MOST_CONJUNCTS && (is_select || scl_inspect_opcode(test) == (idle ? LLVMOr : LLVMAnd)))
        return find_bound(region, LLVMGetOperand(test, 0), idle, depth + 1, bound) ||
               find_bound(region, LLVMGetOperand(test, is_select && idle ? 2 : 1), idle, depth + 1, bound);
    if (!LLVMIsAICmpInst(test))
        return false;
    bool is_mirrored = is_id(region, LLVMGetOperand(test, 1));
    bound->value = LLVMGetOperand(test, !is_mirrored);
    if (!is_id(region, LLVMGetOperand(test, is_mirrored)) ||
        !scl_shape_is_scalar(scl_analysis_shape(region->analysis, bound->value)))
        return false;
    bound->is_global = unextended(LLVMGetOperand(test, is_mirrored)) == region->global_id;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE) {
        bound->is_inclusive = true;
        return idle == (predicate == LLVMIntNE);
    }
    bound->is_signed = predicate >= LLVMIntSGT;
    LLVMIntPredicate order = bound->is_signed ? predicate - (LLVMIntSGT - LLVMIntUGT) : predicate;
    bool holds_if_large = (order == LLVMIntUGT || order == LLVMIntUGE) != is_mirrored;
    bool holds_if_equal = order == LLVMIntUGE || order == LLVMIntULE;
    bound->is_inclusive = holds_if_equal != idle;
    return holds_if_large == idle;
}

static bool is_idle_from(struct region *region, LLVMValueRef instruction);

static bool is_idle_in(struct region *region, LLVMBasicBlockRef block)
{
    for (unsigned i = 0; i < region->seen_count; i++)
        if (region->seen[i] == block)
            return true;
    if (region->seen_count == MOST_BLOCKS)
        return false;
    region->seen[region->seen_count++] = block;
    return is_idle_from(region, LLVMGetFirstInstruction(block));
}

/* Whether a work-item past all the bounds reaches a barrier or the end with no effect. */
static bool is_idle_from(struct region *region, LLVMValueRef instruction)
{
    for (; !LLVMIsATerminatorInst(instruction); instruction = LLVMGetNextInstruction(instruction)) {
        if (scl_primitive_is(instruction, SCL_PRIMITIVE_BARRIER))
            return true;
        if (scl_ir_has_side_effects(instruction) || scl_primitive_has(instruction, SCL_TRAIT_COOPERATES))
            return false;
    }
    unsigned count = LLVMGetNumSuccessors(instruction);
    for (unsigned idle = 0; count == 2 && idle < 2; idle++) {
        struct bound bound = {.branch = instruction};
        if (find_bound(region, LLVMGetCondition(instruction), idle, 0, &bound)) {
            region->bounds[region->bound_count++] = bound;
            return is_idle_in(region, LLVMGetSuccessor(instruction, !idle));
        }
    }
    for (unsigned i = 0; i < count; i++)
        if (!is_idle_in(region, LLVMGetSuccessor(instruction, i)))
            return false;
    return true;
}

unsigned scl_vector_narrowed_dimension(const struct scl_lowering *lowering)
{
    return lowering->variant->flags & SCL_VARIANT_COLUMNS && lowering->gang.layout != SCL_LAYOUT_FLAT;
}

static LLVMValueRef first_global_id(struct scl_lowering *lowering, LLVMTypeRef type)
{
    static const enum scl_item_parameter parameters[] = {SCL_ITEM_GROUP_ID, SCL_ITEM_ENQUEUED_SIZE,
                                                         SCL_ITEM_GLOBAL_OFFSET};
    LLVMBuilderRef builder = lowering->unit->builder;
    LLVMValueRef terms[3];
    for (unsigned i = 0; i < 3; i++)
        terms[i] = LLVMBuildZExtOrBitCast(
            builder, LLVMGetParam(lowering->item, parameters[i] + scl_vector_narrowed_dimension(lowering)), type, "");
    return LLVMBuildAdd(builder, LLVMBuildMul(builder, terms[0], terms[1], ""), terms[2], "");
}

static void mark_bound(struct scl_lowering *lowering, struct bound bound)
{
    struct scl_unit *unit = lowering->unit;
    LLVMPositionBuilderBefore(unit->builder, bound.branch);
    LLVMTypeRef type = LLVMTypeOf(bound.value);
    LLVMValueRef limit = LLVMBuildFreeze(unit->builder, bound.value, "");
    if (bound.is_signed)
        limit = scl_emit_binary(unit, "llvm.smax", limit, LLVMConstNull(type));
    if (bound.is_global)
        limit = scl_emit_binary(unit, "llvm.usub.sat", limit, first_global_id(lowering, type));
    limit = scl_emit_binary(unit, "llvm.umin", limit, scl_emit_integer(type, SCL_MAX_GROUP_ITEMS));
    limit = LLVMBuildAdd(unit->builder, LLVMBuildTruncOrBitCast(unit->builder, limit, scl_emit_int_type(unit, 32), ""),
                         scl_emit_i32(unit, bound.is_inclusive), "");
    scl_primitive_emit(unit, SCL_PRIMITIVE_IDLE_FROM, NULL, &limit, 1);
}

bool scl_vector_is_narrowing_mark(LLVMValueRef instruction)
{
    return scl_primitive_is(instruction, SCL_PRIMITIVE_NARROW_REGION) ||
           scl_primitive_is(instruction, SCL_PRIMITIVE_IDLE_FROM);
}

bool scl_vector_mark_narrow_regions(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_values barriers = scl_primitive_calls(unit, SCL_PRIMITIVE_BARRIER);
    struct scl_analysis analysis = scl_body_begin_analysis(lowering, lowering->gang);
    scl_analysis_solve(&analysis);
    unsigned dimension = scl_vector_narrowed_dimension(lowering);
    struct region *regions = SCL_NEW(unit, struct region, barriers.count);
    for (unsigned i = 0; i < barriers.count; i++) {
        regions[i] = (struct region){.analysis = &analysis,
                                     .id = LLVMGetParam(lowering->item, SCL_ITEM_LOCAL_ID + dimension),
                                     .global_id = lowering->variant->flags & SCL_VARIANT_WIDE_IDS
                                                      ? NULL
                                                      : LLVMGetParam(lowering->item, SCL_ITEM_GLOBAL_ID + dimension)};
        if (!is_idle_from(&regions[i], LLVMGetNextInstruction(barriers.items[i])))
            regions[i].bound_count = 0;
    }
    struct scl_map is_marked = {0};
    for (unsigned i = 0; i < barriers.count; i++) {
        LLVMPositionBuilderBefore(unit->builder, LLVMGetNextInstruction(barriers.items[i]));
        if (regions[i].bound_count)
            scl_primitive_emit(unit, SCL_PRIMITIVE_NARROW_REGION, NULL, NULL, 0);
        for (const struct bound *bound = regions[i].bounds; bound < regions[i].bounds + regions[i].bound_count; bound++)
            if (!scl_map_get(&is_marked, bound->branch)) {
                scl_map_set(unit, &is_marked, bound->branch, bound->branch);
                mark_bound(lowering, *bound);
            }
    }
    return true;
}
