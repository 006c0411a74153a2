/* Scalarisation: whatever has no vector form runs in a loop over the active lanes. */
#include "compiler/vector/widen/widener.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/primitive.h"

/* Reading each address just before its use puts the read behind the last lane's update, which is slower on Intel's
 * cores. This many fit in registers. */
enum { ADDRESSES_READ_AHEAD = 8 };

/* `results` is the variable that collects the lanes' values, or NULL. Returns the lane's copy. */
static LLVMValueRef run_lane(struct scl_widener *widener, LLVMValueRef instruction, unsigned vector, LLVMValueRef lane,
                             LLVMValueRef results)
{
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++) {
        LLVMValueRef operand = LLVMGetOperand(copy, (unsigned)i);
        struct scl_form form = scl_widen_form(widener, operand, vector);
        LLVMSetOperand(copy, (unsigned)i,
                       form.wide ? scl_widen_extract(widener, form.wide, lane, LLVMTypeOf(operand)) : form.base);
    }
    LLVMInsertIntoBuilder(widener->builder, copy);
    if (results)
        LLVMBuildStore(widener->builder, scl_widen_insert(widener, scl_emit_read(widener->unit, results), lane, copy),
                       results);
    return copy;
}

static void loop_over_lanes(struct scl_widener *widener, LLVMValueRef instruction, unsigned vector, LLVMValueRef mask,
                            LLVMValueRef results)
{
    struct scl_unit *unit = widener->unit;
    LLVMBuilderRef builder = widener->builder;
    LLVMTypeRef type = scl_emit_int_type(unit, 64);
    LLVMValueRef all = LLVMBuildZExtOrBitCast(builder, scl_widen_mask_bits(widener, mask), type, "");
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder), after = scl_emit_block(unit, "lanes.end");
    LLVMBasicBlockRef body = scl_emit_block(unit, "lane");
    LLVMBuildCondBr(builder, LLVMBuildIsNotNull(builder, all, ""), body, after);

    LLVMPositionBuilderAtEnd(builder, body);
    LLVMValueRef left = LLVMBuildPhi(builder, type, "");
    run_lane(widener, instruction, vector, scl_emit_lowest_bit(unit, left), results);
    LLVMValueRef rest = LLVMBuildAnd(builder, left, LLVMBuildSub(builder, left, scl_emit_i64(unit, 1), ""), "");
    LLVMAddIncoming(left, (LLVMValueRef[]){all, rest}, (LLVMBasicBlockRef[]){before, body}, 2);
    LLVMBuildCondBr(builder, LLVMBuildIsNotNull(builder, rest, ""), body, after);
    LLVMPositionBuilderAtEnd(builder, after);
}

/* Sends the lanes' addresses through the stack. When they come straight from a vector register, Zen 4 often falls into
 * mispredicting which updates depend on each other, and takes ten times as long. */
static void run_lanes_on_listed_addresses(struct scl_widener *widener, LLVMValueRef access, unsigned vector,
                                          LLVMValueRef results)
{
    struct scl_unit *unit = widener->unit;
    LLVMValueRef address = scl_inspect_address(access), wide = scl_widen_vector(widener, address, vector);
    LLVMValueRef list = scl_emit_variable(unit, LLVMTypeOf(wide));
    LLVMSetVolatile(LLVMBuildStore(widener->builder, wide, list), true);
    for (unsigned first = 0; first < widener->lanes; first += ADDRESSES_READ_AHEAD) {
        LLVMValueRef own[ADDRESSES_READ_AHEAD];
        unsigned left = widener->lanes - first, count = left < ADDRESSES_READ_AHEAD ? left : ADDRESSES_READ_AHEAD;
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef offset = scl_emit_i64(unit, (first + i) * (int64_t)sizeof(uint64_t));
            own[i] = scl_emit_load(unit, LLVMTypeOf(address), scl_emit_offset(unit, list, offset), sizeof(uint64_t));
            LLVMSetVolatile(own[i], true);
        }
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef copy = run_lane(widener, access, vector, scl_emit_i64(unit, first + i), results);
            LLVMSetOperand(copy, LLVMIsAStoreInst(copy) ? 1 : 0, own[i]);
        }
    }
}

/* For a full mask, which is the usual one, constant lanes are much cheaper to take out of their vectors. */
static void unroll_over_lanes(struct scl_widener *widener, LLVMValueRef instruction, unsigned vector, LLVMValueRef mask,
                              LLVMValueRef results)
{
    LLVMBuilderRef builder = widener->builder;
    LLVMBasicBlockRef after = scl_emit_block(widener->unit, "lanes.end"), some = scl_emit_block(widener->unit, "some");
    LLVMBasicBlockRef all = scl_emit_block(widener->unit, "all");
    LLVMBuildCondBr(builder, scl_widen_all(widener, mask), all, some);
    LLVMPositionBuilderAtEnd(builder, all);
    if (scl_inspect_address(instruction))
        run_lanes_on_listed_addresses(widener, instruction, vector, results);
    else
        for (unsigned lane = 0; lane < widener->lanes; lane++)
            run_lane(widener, instruction, vector, scl_emit_i64(widener->unit, lane), results);
    LLVMBuildBr(builder, after);
    LLVMPositionBuilderAtEnd(builder, some);
    loop_over_lanes(widener, instruction, vector, mask, results);
    LLVMBuildBr(builder, after);
    LLVMPositionBuilderAtEnd(builder, after);
}

static void remark(struct scl_widener *widener, LLVMValueRef instruction)
{
    LLVMValueRef callee = scl_inspect_callee(instruction);
    const char *what = "an operation on a vector type";
    if (scl_primitive_is(instruction, SCL_PRIMITIVE_ACCUMULATE))
        what = "a floating-point collective";
    else if (callee)
        what = scl_unit_format(widener->unit, "a call of %s", scl_inspect_name(callee));
    else if (scl_inspect_address(instruction))
        what = LLVMIsAtomic(instruction) ? "an atomic operation" : "a volatile or aggregate access";
    scl_vector_explain(widener->lowering, instruction, scl_unit_format(widener->unit, "per-lane loop: %s", what));
    if (!(widener->lowering->variant->flags & SCL_VARIANT_EXPLAINED))
        fprintf(widener->lowering->generation->remarks, "per-lane escape for %s\n", what);
}

void scl_widen_scalarise(struct scl_widener *widener, LLVMValueRef instruction, bool unroll)
{
    if (!widener->lowering->gang_function)
        remark(widener, instruction);
    scl_widen_each_lane(widener, instruction, unroll);
}

void scl_widen_each_lane(struct scl_widener *widener, LLVMValueRef instruction, bool unroll)
{
    struct scl_form *forms = scl_widen_define(widener, instruction);
    for (unsigned vector = 0; vector < scl_widen_form_count(widener, instruction); vector++) {
        LLVMValueRef results = NULL, mask = scl_widen_mask_for(widener, instruction, vector);
        if (LLVMGetFirstUse(instruction)) {
            LLVMTypeRef type = scl_widen_type(widener, LLVMTypeOf(instruction));
            results = scl_emit_variable(widener->unit, type);
            LLVMBuildStore(widener->builder, LLVMConstNull(type), results);
        }
        (unroll ? unroll_over_lanes : loop_over_lanes)(widener, instruction, vector, mask, results);
        forms[vector].wide = results ? scl_emit_read(widener->unit, results) : NULL;
    }
}
