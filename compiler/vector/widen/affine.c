/* Emits the scalar side of indices and addresses: the base that their shape speaks of, and the guard of a speculation.
 *
 * Each case answers to a rule in compiler/vector/analysis/shapes.c. A guard tests the first and the last lane
 * alone, which is enough once the lanes between are known not to wrap.
 */
#include "compiler/vector/widen/widener.h"

#include "compiler/bridge/ir.h"

/* The operand that has a stride, and the other one. */
struct operands {
    LLVMValueRef first, last, other;
    int64_t stride;
};

static struct operands strided_operand(struct scl_widener *widener, LLVMValueRef instruction, unsigned vector)
{
    unsigned side = scl_widen_shape(widener, LLVMGetOperand(instruction, 0)).stride ? 0 : 1;
    LLVMValueRef value = LLVMGetOperand(instruction, side);
    struct operands operands = {.first = scl_widen_form(widener, value, vector).base,
                                .stride = scl_widen_shape(widener, value).stride};
    LLVMValueRef span = scl_emit_integer(LLVMTypeOf(value), operands.stride * (widener->lanes - 1));
    operands.last = LLVMBuildAdd(widener->builder, operands.first, span, "");
    if (!LLVMIsACastInst(instruction))
        operands.other = scl_widen_form(widener, LLVMGetOperand(instruction, 1 - side), vector).base;
    return operands;
}

static LLVMValueRef does_not_wrap(struct scl_widener *widener, struct operands operands, bool is_signed)
{
    bool rises = operands.stride > 0;
    return LLVMBuildICmp(widener->builder, is_signed ? LLVMIntSLT : LLVMIntULT, rises ? operands.first : operands.last,
                         rises ? operands.last : operands.first, "");
}

static LLVMValueRef equal(struct scl_widener *widener, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildICmp(widener->builder, LLVMIntEQ, a, b, "");
}

/* The operation passes on, or for a uniform result clears, every bit in which two lanes differ. */
static LLVMValueRef test_bitwise(struct scl_widener *widener, LLVMValueRef instruction, struct operands operands)
{
    LLVMBuilderRef builder = widener->builder;
    LLVMValueRef spared = operands.other;
    if (scl_inspect_opcode(instruction) != LLVMAnd || !scl_widen_shape(widener, instruction).stride)
        spared = LLVMBuildNot(builder, spared, "");
    LLVMValueRef carried = LLVMBuildAdd(builder, spared, scl_emit_integer(LLVMTypeOf(spared), 1), "");
    LLVMValueRef low_ones = LLVMBuildAnd(builder, spared, LLVMBuildNot(builder, carried, ""), "");
    return LLVMBuildICmp(builder, LLVMIntULE, LLVMBuildXor(builder, operands.first, operands.last, ""), low_ones, "");
}

/* Both ends have the same quotient. */
static LLVMValueRef test_division(struct scl_widener *widener, LLVMValueRef instruction, struct operands operands)
{
    LLVMOpcode opcode = scl_inspect_opcode(instruction);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem || opcode == LLVMAShr;
    LLVMValueRef ordered = does_not_wrap(widener, operands, is_signed), ends[2] = {operands.first, operands.last};
    if (!scl_inspect_is_division(instruction) && scl_widen_shape(widener, instruction).stride)
        return ordered;
    for (unsigned i = 0; i < 2; i++)
        ends[i] = scl_inspect_is_division(instruction)
                      ? scl_emit_total_division(widener->unit, is_signed ? LLVMSDiv : LLVMUDiv, ends[i], operands.other)
                      : LLVMBuildBinOp(widener->builder, opcode, ends[i], operands.other, "");
    return scl_widen_both(widener, ordered, equal(widener, ends[0], ends[1]));
}

/* Neither end is clamped. */
static LLVMValueRef test_clamp(struct scl_widener *widener, LLVMValueRef call, struct operands operands)
{
    bool is_signed = scl_shape_clamp_sign(call);
    bool is_min = scl_inspect_call(call, is_signed ? "llvm.smin" : "llvm.umin");
    LLVMValueRef nearest = is_min == (operands.stride > 0) ? operands.last : operands.first;
    LLVMValueRef spared = LLVMBuildICmp(widener->builder, is_signed ? LLVMIntSLE : LLVMIntULE,
                                        is_min ? nearest : operands.other, is_min ? operands.other : nearest, "");
    return scl_widen_both(widener, does_not_wrap(widener, operands, is_signed), spared);
}

static void emit_select(struct scl_widener *widener, LLVMValueRef select, unsigned vector, struct scl_form *form)
{
    LLVMBuilderRef builder = widener->builder;
    LLVMValueRef condition = LLVMGetOperand(select, 0),
                 arms[2] = {LLVMGetOperand(select, 1), LLVMGetOperand(select, 2)};
    struct scl_form forms[2] = {scl_widen_form(widener, arms[0], vector), scl_widen_form(widener, arms[1], vector)};
    struct scl_shape shape = scl_widen_shape(widener, select);
    LLVMValueRef takes_first = scl_widen_form(widener, condition, vector).base, agreed = NULL;
    if (!scl_shape_is_uniform(scl_widen_shape(widener, condition))) {
        LLVMValueRef mask = scl_widen_mask_for(widener, select, vector),
                     chosen = scl_widen_vector(widener, condition, vector);
        LLVMValueRef some_first = scl_widen_any(widener, scl_widen_both(widener, mask, chosen));
        LLVMValueRef some_second =
            scl_widen_any(widener, scl_widen_both(widener, mask, LLVMBuildNot(builder, chosen, "")));
        bool fits[2] = {scl_widen_shape(widener, arms[0]).stride != 0, scl_widen_shape(widener, arms[1]).stride != 0};
        takes_first = fits[0] && fits[1] ? some_first : scl_emit_integer(LLVMTypeOf(some_first), fits[0]);
        LLVMValueRef strays = LLVMBuildSelect(builder, takes_first, some_second, some_first, "");
        agreed = LLVMBuildNot(builder, LLVMBuildFreeze(builder, strays, ""), "");
    }
    form->base = LLVMBuildSelect(builder, takes_first, forms[0].base, forms[1].base, "");
    form->guard = scl_widen_both(widener, agreed, scl_widen_both(widener, forms[0].guard, forms[1].guard));
    if (shape.extends && scl_inspect_is(select, LLVMIntegerTypeKind))
        form->extended = LLVMBuildSelect(builder, takes_first, scl_widen_extended(widener, arms[0], vector),
                                         scl_widen_extended(widener, arms[1], vector), "");
}

static bool is_disjoint_or(LLVMValueRef instruction)
{
    return scl_inspect_opcode(instruction) == LLVMOr && LLVMGetIsDisjoint(instruction);
}

/* The same operation in 64 bits, where an inactive first lane cannot overflow. */
static LLVMValueRef emit_extended(struct scl_widener *widener, LLVMValueRef instruction, unsigned vector)
{
    LLVMValueRef left = scl_widen_extended(widener, LLVMGetOperand(instruction, 0), vector);
    if (!LLVMIsABinaryOperator(instruction))
        return left;
    return LLVMBuildBinOp(widener->builder, is_disjoint_or(instruction) ? LLVMAdd : scl_inspect_opcode(instruction),
                          left, scl_widen_extended(widener, LLVMGetOperand(instruction, 1), vector), "");
}

static bool extends_exactly(const struct scl_widener *widener, LLVMValueRef cast)
{
    return scl_widen_shape(widener, LLVMGetOperand(cast, 0)).extends &&
           (scl_inspect_opcode(cast) == LLVMSExt || LLVMGetNNeg(cast));
}

/* Sets the base of an instruction with a strided operand, and returns the test that it adds, if any. */
static LLVMValueRef emit_strided(struct scl_widener *widener, LLVMValueRef instruction, unsigned vector,
                                 struct scl_form *form)
{
    LLVMOpcode opcode = scl_inspect_opcode(instruction);
    LLVMValueRef left = LLVMGetOperand(instruction, 0);
    bool is_extension = opcode == LLVMSExt || opcode == LLVMZExt;
    if (is_extension && extends_exactly(widener, instruction)) {
        form->base = LLVMBuildTruncOrBitCast(widener->builder, scl_widen_extended(widener, left, vector),
                                             LLVMTypeOf(instruction), "");
        return NULL;
    }
    if (is_disjoint_or(instruction)) {
        form->base = LLVMBuildAdd(widener->builder, scl_widen_form(widener, left, vector).base,
                                  scl_widen_form(widener, LLVMGetOperand(instruction, 1), vector).base, "");
        return NULL;
    }
    if (opcode == LLVMCall) {
        struct operands operands = strided_operand(widener, instruction, vector);
        form->base = operands.first;
        return test_clamp(widener, instruction, operands);
    }
    form->base = scl_widen_on_bases(widener, instruction, vector);
    int64_t constant;
    if (is_extension)
        return does_not_wrap(widener, strided_operand(widener, instruction, vector), opcode == LLVMSExt);
    if (opcode == LLVMXor && scl_inspect_constant(LLVMGetOperand(instruction, 1), &constant) && constant == -1)
        return NULL;
    if (opcode == LLVMAnd && scl_inspect_constant(LLVMGetOperand(instruction, 1), &constant) &&
        scl_shape_rounds_evenly(scl_widen_shape(widener, left).stride, constant))
        return NULL;
    if (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor)
        return test_bitwise(widener, instruction, strided_operand(widener, instruction, vector));
    if (opcode == LLVMLShr || opcode == LLVMAShr || scl_inspect_is_division(instruction))
        return test_division(widener, instruction, strided_operand(widener, instruction, vector));
    return NULL;
}

static void test_guess(struct scl_widener *widener, LLVMValueRef instruction, unsigned vector, struct scl_form *form)
{
    LLVMBuilderRef builder = widener->builder;
    LLVMValueRef lanes = LLVMBuildFreeze(builder, form->wide, "");
    form->base = LLVMBuildExtractElement(builder, lanes, scl_emit_i64(widener->unit, 0), "");
    LLVMValueRef guessed = scl_widen_ramp(widener, form->base, scl_widen_shape(widener, instruction).stride);
    LLVMValueRef strays = scl_widen_both(widener, scl_widen_mask_for(widener, instruction, vector),
                                         LLVMBuildICmp(builder, LLVMIntNE, lanes, guessed, ""));
    form->guard = LLVMBuildNot(builder, scl_widen_any(widener, strays), "");
}

void scl_widen_affine(struct scl_widener *widener, LLVMValueRef instruction, unsigned vector, struct scl_form *form)
{
    if (scl_shape_is_guess(&widener->body->analysis, instruction)) {
        test_guess(widener, instruction, vector, form);
        return;
    }
    if (LLVMIsASelectInst(instruction)) {
        emit_select(widener, instruction, vector, form);
        return;
    }
    bool any_stride = false;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
        any_stride |= scl_widen_shape(widener, operand).stride != 0;
        form->guard = scl_widen_both(widener, form->guard, scl_widen_form(widener, operand, vector).guard);
    }
    if (!any_stride) {
        form->base = scl_widen_on_bases(widener, instruction, vector);
        return;
    }
    form->guard = scl_widen_both(widener, form->guard, emit_strided(widener, instruction, vector, form));
    struct scl_shape shape = scl_widen_shape(widener, instruction);
    if (shape.extends && shape.stride && scl_inspect_is(instruction, LLVMIntegerTypeKind) &&
        LLVMGetIntTypeWidth(LLVMTypeOf(instruction)) < 64)
        form->extended = emit_extended(widener, instruction, vector);
}
