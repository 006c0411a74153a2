/* A scalar function without loops or pointers is copied with every operation widened, so that a kernel written in wide
 * vectors keeps them. Its blocks run in turn, each if any element reaches it. Any other is called once for each
 * element.
 *
 *     %r = call i32 @llvm.smax.i32(i32 %x, i32 %y)   =>   %r = call <4 x i32> @llvm.smax.v4i32(<4 x i32> %x, ...)
 */
#include "compiler/library/derive.h"

#include "compiler/ir/attribute.h"
#include "compiler/library/elements.h"

#include <string.h>

static LLVMValueRef apply(struct scl_unit *unit, LLVMValueRef function, LLVMValueRef *arguments, unsigned width);

static bool is_number(LLVMValueRef value)
{
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMIntegerTypeKind || kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind ||
           kind == LLVMDoubleTypeKind;
}

static unsigned count_inputs(LLVMValueRef step)
{
    return LLVMIsACallInst(step) ? LLVMGetNumArgOperands(step) : (unsigned)LLVMGetNumOperands(step);
}

/* Whether the function only computes numbers from numbers, and every branch goes forwards to one return. */
static bool can_widen(struct scl_unit *unit, LLVMValueRef function)
{
    struct scl_map passed = {0};
    SCL_EACH_BLOCK (block, function) {
        scl_map_set(unit, &passed, block, block);
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        if (LLVMGetNextBasicBlock(block) ? !LLVMIsABranchInst(last) : !LLVMIsAReturnInst(last))
            return false;
        for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++)
            if (scl_map_get(&passed, LLVMGetSuccessor(last, i)))
                return false;
    }
    SCL_EACH_INSTRUCTION (step, function) {
        if (LLVMIsABranchInst(step))
            continue;
        if (!is_number(step) && !LLVMIsAReturnInst(step))
            return false;
        if (!LLVMIsAPHINode(step) && count_inputs(step) > SCL_MAX_PARAMETERS)
            return false;
        for (unsigned i = 0; i < count_inputs(step); i++)
            if (!is_number(LLVMGetOperand(step, i)))
                return false;
    }
    return !LLVMIsDeclaration(function);
}

/* The vector form of an instruction other than a call. */
static LLVMValueRef widen_step(struct scl_unit *unit, LLVMValueRef step, LLVMValueRef *inputs, unsigned width)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(step);
    for (unsigned i = 0; i < count_inputs(step); i++)
        inputs[i] = scl_elements_spread(unit, inputs[i], width);
    if (LLVMIsACastInst(step))
        return LLVMBuildCast(builder, opcode, inputs[0], LLVMVectorType(LLVMTypeOf(step), width), "");
    switch (opcode) {
    case LLVMICmp:
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(step), inputs[0], inputs[1], "");
    case LLVMFCmp:
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(step), inputs[0], inputs[1], "");
    case LLVMSelect:
        return LLVMBuildSelect(builder, inputs[0], inputs[1], inputs[2], "");
    case LLVMFNeg:
        return LLVMBuildFNeg(builder, inputs[0], "");
    case LLVMFreeze:
        return LLVMBuildFreeze(builder, inputs[0], "");
    default:
        return LLVMBuildBinOp(builder, opcode, inputs[0], inputs[1], "");
    }
}

struct copier {
    struct scl_unit *unit;
    unsigned width;
    struct scl_map widened; /* From each value, and from each block to the mask of the elements that reach it. */
    unsigned open_blocks;   /* How many later blocks have a mask. */
};

static LLVMValueRef widened(const struct copier *copier, LLVMValueRef value)
{
    return LLVMIsConstant(value) ? value : scl_map_get(&copier->widened, value);
}

static LLVMValueRef spread(const struct copier *copier, LLVMValueRef value)
{
    return scl_elements_spread(copier->unit, widened(copier, value), copier->width);
}

/* The elements that go from one block to the other. */
static LLVMValueRef edge_mask(const struct copier *copier, LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    LLVMBuilderRef builder = copier->unit->builder;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(from), mask = scl_map_get(&copier->widened, from);
    if (!LLVMIsConditional(branch) || LLVMGetSuccessor(branch, 0) == LLVMGetSuccessor(branch, 1))
        return mask;
    LLVMValueRef taken = spread(copier, LLVMGetCondition(branch));
    taken = LLVMGetSuccessor(branch, 0) == to ? taken : LLVMBuildNot(builder, taken, "");
    return LLVMBuildSelect(builder, mask, taken, LLVMConstNull(LLVMTypeOf(mask)), "");
}

static LLVMValueRef copy_step(const struct copier *copier, LLVMValueRef step)
{
    struct scl_unit *unit = copier->unit;
    if (LLVMIsAPHINode(step)) {
        LLVMValueRef result = spread(copier, LLVMGetIncomingValue(step, 0));
        for (unsigned i = 1; i < LLVMCountIncoming(step); i++) {
            LLVMValueRef mask = edge_mask(copier, LLVMGetIncomingBlock(step, i), LLVMGetInstructionParent(step));
            result = LLVMBuildSelect(unit->builder, mask, spread(copier, LLVMGetIncomingValue(step, i)), result, "");
        }
        return result;
    }
    LLVMValueRef inputs[SCL_MAX_PARAMETERS] = {0};
    for (unsigned i = 0; i < count_inputs(step); i++)
        inputs[i] = widened(copier, LLVMGetOperand(step, i));
    return LLVMIsACallInst(step) ? apply(unit, LLVMGetCalledValue(step), inputs, copier->width)
                                 : widen_step(unit, step, inputs, copier->width);
}

static void copy_steps(struct copier *copier, LLVMBasicBlockRef block)
{
    SCL_EACH_IN_BLOCK (step, block)
        if (!LLVMIsATerminatorInst(step))
            scl_map_set(copier->unit, &copier->widened, step, copy_step(copier, step));
}

/* The branch is as likely as the scalar one that leads to the block, if there is only one. */
static void branch_if_any(const struct copier *copier, LLVMBasicBlockRef block, LLVMBasicBlockRef some,
                          LLVMBasicBlockRef none)
{
    struct scl_unit *unit = copier->unit;
    LLVMValueRef mask = scl_map_get(&copier->widened, block);
    LLVMValueRef any = scl_emit_named(unit, "llvm.vector.reduce.or", scl_emit_int_type(unit, 1), &mask, 1);
    LLVMValueRef model = LLVMGetUser(LLVMGetFirstUse(LLVMBasicBlockAsValue(block)));
    LLVMValueRef branch = LLVMGetSuccessor(model, 0) == block
                              ? LLVMBuildCondBr(unit->builder, any, some, none)
                              : LLVMBuildCondBr(unit->builder, LLVMBuildNot(unit->builder, any, ""), none, some);
    unsigned weights = scl_attribute_metadata(unit, "prof");
    if (scl_inspect_has_one_use(LLVMBasicBlockAsValue(block)))
        LLVMSetMetadata(branch, weights, LLVMGetMetadata(model, weights));
}

static void copy_steps_if_reached(struct copier *copier, LLVMBasicBlockRef block)
{
    struct scl_unit *unit = copier->unit;
    LLVMBasicBlockRef ways[2] = {LLVMGetInsertBlock(unit->builder)};
    LLVMBasicBlockRef after = scl_emit_block(unit, "after"), body = scl_emit_block(unit, "some");
    branch_if_any(copier, block, body, after);
    LLVMPositionBuilderAtEnd(unit->builder, body);
    copy_steps(copier, block);
    ways[1] = LLVMGetInsertBlock(unit->builder);
    LLVMBuildBr(unit->builder, after);

    LLVMPositionBuilderAtEnd(unit->builder, after);
    SCL_EACH_IN_BLOCK (step, block) {
        bool is_used_later = false;
        SCL_EACH_USE (use, step)
            is_used_later |= LLVMGetInstructionParent(LLVMGetUser(use)) != block || LLVMIsABranchInst(LLVMGetUser(use));
        if (!is_used_later)
            continue;
        LLVMValueRef value = widened(copier, step), phi = LLVMBuildPhi(unit->builder, LLVMTypeOf(value), "");
        LLVMAddIncoming(phi, (LLVMValueRef[]){LLVMConstNull(LLVMTypeOf(value)), value}, ways, 2);
        scl_map_set(unit, &copier->widened, step, phi);
    }
}

static void pass_masks_on(struct copier *copier, LLVMBasicBlockRef block)
{
    LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++) {
        LLVMBasicBlockRef next = LLVMGetSuccessor(last, i);
        LLVMValueRef earlier = scl_map_get(&copier->widened, next), mask = edge_mask(copier, block, next);
        copier->open_blocks += !earlier;
        scl_map_set(copier->unit, &copier->widened, next,
                    earlier ? LLVMBuildOr(copier->unit->builder, earlier, mask, "") : mask);
    }
}

/* Emits the function's body in place. */
static LLVMValueRef widen_body(struct scl_unit *unit, LLVMValueRef function, LLVMValueRef *arguments, unsigned width)
{
    struct copier copier = {.unit = unit, .width = width, .open_blocks = 1};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        scl_map_set(unit, &copier.widened, LLVMGetParam(function, i), arguments[i]);
    SCL_EACH_BLOCK (block, function) {
        /* All the elements get here unless some are waiting further on. */
        if (--copier.open_blocks) {
            copy_steps_if_reached(&copier, block);
        } else {
            scl_map_set(unit, &copier.widened, block,
                        LLVMConstAllOnes(LLVMVectorType(scl_emit_int_type(unit, 1), width)));
            copy_steps(&copier, block);
        }
        pass_masks_on(&copier, block);
    }
    return widened(&copier, LLVMGetOperand(LLVMGetBasicBlockTerminator(LLVMGetLastBasicBlock(function)), 0));
}

/* Returns the vector form of an intrinsic that is overloaded on its first parameter alone, else NULL. */
static LLVMValueRef widen_intrinsic(struct scl_unit *unit, LLVMValueRef function, unsigned width)
{
    unsigned id = LLVMGetIntrinsicID(function);
    if (!id || !LLVMIntrinsicIsOverloaded(id))
        return NULL;
    size_t length;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, 0));
    LLVMIntrinsicGetName(id, &length);
    if (strchr(scl_inspect_name(function) + length + 1, '.'))
        return NULL;
    type = LLVMVectorType(type, width);
    return LLVMGetIntrinsicDeclaration(unit->module, id, &type, 1);
}

static LLVMValueRef call_for_each(struct scl_unit *unit, LLVMValueRef function, LLVMValueRef *arguments, unsigned width)
{
    LLVMValueRef result = LLVMGetPoison(LLVMVectorType(LLVMGetReturnType(LLVMGlobalGetValueType(function)), width));
    for (unsigned lane = 0; lane < width; lane++) {
        LLVMValueRef elements[SCL_MAX_PARAMETERS];
        for (unsigned i = 0; i < LLVMCountParams(function); i++)
            elements[i] = scl_elements_get(unit, arguments[i], lane);
        result = scl_elements_set(unit, result, lane, scl_emit_call(unit, function, elements));
    }
    return result;
}

/* Applies a scalar function to each element. With no vector among the arguments, the result is a scalar too. */
static LLVMValueRef apply(struct scl_unit *unit, LLVMValueRef function, LLVMValueRef *arguments, unsigned width)
{
    bool has_vector = false;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        has_vector |= scl_elements_count(LLVMTypeOf(arguments[i])) > 1;
    if (!has_vector)
        return scl_emit_call(unit, function, arguments);

    LLVMValueRef intrinsic = widen_intrinsic(unit, function, width);
    if (intrinsic) {
        for (unsigned i = 0; i < LLVMCountParams(intrinsic); i++)
            arguments[i] =
                scl_elements_spread(unit, arguments[i], scl_elements_count(LLVMTypeOf(LLVMGetParam(intrinsic, i))));
        return scl_emit_call(unit, intrinsic, arguments);
    }
    return can_widen(unit, function) ? widen_body(unit, function, arguments, width)
                                     : call_for_each(unit, function, arguments, width);
}

/* Each call gets a pointer to its own element of the output. */
static LLVMValueRef apply_with_output(struct scl_unit *unit, LLVMValueRef function, LLVMValueRef *arguments,
                                      const struct scl_signature_type *output)
{
    unsigned last = LLVMCountParams(function) - 1;
    LLVMTypeRef pointee = scl_scalar_type(unit->context, output->scalar, 1);
    LLVMTypeRef returned = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    LLVMValueRef result = LLVMGetPoison(LLVMVectorType(returned, output->width));
    for (unsigned lane = 0; lane < output->width; lane++) {
        LLVMValueRef elements[SCL_MAX_PARAMETERS];
        for (unsigned i = 0; i < last; i++)
            elements[i] = scl_elements_get(unit, arguments[i], lane);
        LLVMValueRef index = scl_emit_i64(unit, lane);
        elements[last] = LLVMBuildInBoundsGEP2(unit->builder, pointee, arguments[last], &index, 1, "");
        result = scl_elements_set(unit, result, lane, scl_emit_call(unit, function, elements));
    }
    return result;
}

LLVMValueRef scl_derive_emit(struct scl_unit *unit, const struct scl_signature *signature, LLVMValueRef function,
                             LLVMValueRef element)
{
    LLVMValueRef arguments[SCL_MAX_PARAMETERS] = {0};
    const struct scl_signature_type *output = NULL;
    for (unsigned i = 0; i < signature->count; i++) {
        arguments[i] = LLVMGetParam(function, i);
        if (signature->parameters[i].is_pointer) {
            arguments[i] = LLVMBuildPointerCast(unit->builder, arguments[i], LLVMTypeOf(LLVMGetParam(element, i)), "");
            output = &signature->parameters[i];
        }
    }
    LLVMTypeRef wanted = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    if (wanted == LLVMGetReturnType(LLVMGlobalGetValueType(element)))
        return scl_emit_call(unit, element, arguments);
    if (output)
        return apply_with_output(unit, element, arguments, output);
    unsigned width = scl_elements_count(wanted);
    return scl_elements_spread(unit, apply(unit, element, arguments, width), width);
}
