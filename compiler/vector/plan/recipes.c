/* Chooses how each instruction is widened. */
#include "compiler/vector/plan/body.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/operation.h"
#include "compiler/ir/primitive.h"
#include "compiler/lower/lower.h"
#include "compiler/vector/plan/lookups.h"

bool scl_body_is_free(LLVMValueRef instruction)
{
    return LLVMIsAPHINode(instruction) || LLVMIsAGetElementPtrInst(instruction) || LLVMIsACastInst(instruction) ||
           LLVMIsATerminatorInst(instruction) || LLVMIsAFreezeInst(instruction);
}

static bool has_only_scalars(LLVMValueRef instruction)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (!scl_inspect_is_scalar(LLVMTypeOf(LLVMGetOperand(instruction, (unsigned)i))))
            return false;
    return LLVMIsACallInst(instruction) || scl_inspect_is_scalar(LLVMTypeOf(instruction));
}

static bool is_elementwise_call(const struct scl_body *body, LLVMValueRef call)
{
    if (scl_primitive_has(call, SCL_TRAIT_ELEMENTWISE))
        return true;
    unsigned id = scl_inspect_callee(call) ? LLVMGetIntrinsicID(scl_inspect_callee(call)) : 0;
    if (!id || !scl_ir_is_elementwise(id))
        return false;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (scl_ir_keeps_scalar_operand(id, i) &&
            !scl_shape_is_uniform(scl_analysis_shape(&body->analysis, LLVMGetOperand(call, i))))
            return false;
    return true;
}

int scl_body_member_index(LLVMValueRef instruction)
{
    if (LLVMIsAExtractValueInst(instruction) || LLVMIsAInsertValueInst(instruction))
        return LLVMGetNumIndices(instruction) == 1 ? (int)LLVMGetIndices(instruction)[0] : -1;
    int64_t index;
    LLVMValueRef last = LLVMGetOperand(instruction, (unsigned)LLVMGetNumOperands(instruction) - 1);
    return scl_inspect_constant(last, &index) && index < LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(instruction, 0)))
               ? (int)index
               : -1;
}

static bool has_vector_form(const struct scl_body *body, LLVMValueRef instruction)
{
    switch (scl_inspect_opcode(instruction)) {
    case LLVMExtractValue:
    case LLVMInsertValue:
    case LLVMExtractElement:
    case LLVMInsertElement:
        return scl_body_member_index(instruction) >= 0;
    case LLVMSelect:
        return scl_inspect_is(LLVMGetOperand(instruction, 0), LLVMIntegerTypeKind);
    case LLVMFreeze:
        return true;
    case LLVMCall:
        return has_only_scalars(instruction) && is_elementwise_call(body, instruction);
    default:
        return !scl_inspect_address(instruction) && has_only_scalars(instruction);
    }
}

static bool has_uniform_operands(const struct scl_body *body, LLVMValueRef instruction)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (!scl_shape_is_uniform(scl_analysis_shape(&body->analysis, LLVMGetOperand(instruction, (unsigned)i))))
            return false;
    return true;
}

static bool can_combine(const struct scl_body *body, LLVMValueRef instruction)
{
    const struct scl_operation *operation = scl_operation_of(instruction);
    if (!operation || !scl_shape_is_scalar(scl_analysis_shape(&body->analysis, LLVMGetOperand(instruction, 0))))
        return false;
    /* Reals are taken in order, which is much code. */
    return operation->identity != SCL_IDENTITY_NONE ||
           (!operation->intrinsic && body->lowering->variant->flags & SCL_VARIANT_OPTIMISED);
}

/* A round of aggregation costs about as much as the atomic instructions of this many lanes. */
enum { LANES_WORTH_A_ROUND = 4 };

static bool is_worth_aggregating(const struct scl_body *body, LLVMValueRef instruction)
{
    bool is_update = LLVMIsAAtomicRMWInst(instruction);
    if ((!is_update && !LLVMIsAAtomicCmpXchgInst(instruction)) || body->gang.lanes < LANES_WORTH_A_ROUND)
        return false;
    LLVMValueRef address = LLVMGetOperand(instruction, 0), value = LLVMGetOperand(instruction, 1);
    if (!is_update || LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg)
        return scl_shape_is_uniform(scl_analysis_shape(&body->analysis, address)) &&
               scl_inspect_is(value, LLVMIntegerTypeKind);
    double bytes = (double)scl_inspect_bytes(body->analysis.unit, LLVMTypeOf(value));
    return scl_operation_of(instruction) && (scl_shape_is_uniform(scl_analysis_shape(&body->analysis, address)) ||
                                             scl_body_address_slope(body, address) * LANES_WORTH_A_ROUND <= bytes);
}

static bool accumulates_in_a_row(const struct scl_body *body, LLVMValueRef call)
{
    if (!scl_primitive_is(call, SCL_PRIMITIVE_ACCUMULATE) || LLVMGetNumArgOperands(call) < 3 || LLVMGetFirstUse(call) ||
        body->gang.lanes > LLVMConstIntGetZExtValue(LLVMGetOperand(call, 2)))
        return false;
    struct scl_shape cells = scl_analysis_shape(&body->analysis, LLVMGetOperand(call, 0));
    return cells.kind != SCL_SHAPE_VARYING &&
           cells.stride == (int64_t)scl_inspect_bytes(body->analysis.unit, LLVMTypeOf(call));
}

/* The loop over the lanes matters only around an operation that is itself cheap. */
static enum scl_recipe scalarisation(const struct scl_body *body, LLVMValueRef instruction)
{
    LLVMValueRef address = scl_inspect_address(instruction);
    bool is_cheap = address ? scl_inspect_space(address) == SCL_SPACE_LOCAL : scl_operation_of(instruction) != NULL;
    return is_cheap && body->lowering->variant->flags & SCL_VARIANT_OPTIMISED ? SCL_RECIPE_SCALARISE_UNROLLED
                                                                              : SCL_RECIPE_SCALARISE;
}

static enum scl_recipe access_recipe(const struct scl_body *body, LLVMValueRef access)
{
    if (scl_shape_is_uniform(scl_analysis_shape(&body->analysis, scl_inspect_address(access))))
        return SCL_RECIPE_STORE_LAST;
    return scl_lookup_plan(body, access, &(struct scl_lookup){0}) ? SCL_RECIPE_LOOKUP : SCL_RECIPE_ACCESS;
}

enum scl_recipe scl_body_recipe(const struct scl_body *body, LLVMValueRef instruction)
{
    if (scl_primitive_has(instruction, SCL_TRAIT_COOPERATES))
        return SCL_RECIPE_SUB_GROUP;
    if (scl_primitive_has(instruction, SCL_TRAIT_SPINS))
        return SCL_RECIPE_SPIN;
    if (scl_primitive_has(instruction, SCL_TRAIT_SCREENS))
        return SCL_RECIPE_SCREEN;
    if (scl_lower_is_callee(scl_inspect_callee(instruction)))
        return SCL_RECIPE_CALL;
    bool is_uniform = scl_shape_is_uniform(scl_analysis_shape(&body->analysis, instruction));
    if (is_uniform && has_uniform_operands(body, instruction))
        return SCL_RECIPE_UNIFORM;
    if (scl_inspect_is_plain_access(instruction) && scl_inspect_is_scalar(scl_inspect_accessed_type(instruction)))
        return access_recipe(body, instruction);
    if (accumulates_in_a_row(body, instruction))
        return SCL_RECIPE_ACCUMULATE_ROW;
    if (can_combine(body, instruction))
        return SCL_RECIPE_COMBINE;
    if (is_worth_aggregating(body, instruction))
        return SCL_RECIPE_AGGREGATE;
    /* Strides that cancel leave a uniform value, which needs no vector. */
    return is_uniform || has_vector_form(body, instruction) ? SCL_RECIPE_WIDEN : scalarisation(body, instruction);
}
