/* Emits each instruction by its recipe. Those with a plain vector form are done here. */
#include "compiler/vector/widen/widener.h"

#include "compiler/bridge/ir.h"
#include "compiler/lower/lower.h"
#include "compiler/lower/sub_groups.h"

/* The operand's base if that serves all lanes, else its vector. */
static LLVMValueRef narrowest(struct scl_widener *widener, LLVMValueRef value, unsigned vector)
{
    struct scl_form form = scl_widen_form(widener, value, vector);
    return form.wide ? form.wide : form.base;
}

static LLVMValueRef widen_elementwise_call(struct scl_widener *widener, LLVMValueRef call, unsigned vector)
{
    unsigned id = LLVMGetIntrinsicID(scl_inspect_callee(call)), count = LLVMGetNumArgOperands(call);
    LLVMValueRef *arguments = SCL_NEW(widener->unit, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = id && scl_ir_keeps_scalar_operand(id, i)
                           ? narrowest(widener, LLVMGetOperand(call, i), vector)
                           : scl_widen_vector(widener, LLVMGetOperand(call, i), vector);
    if (!id)
        return scl_lower_call_elementwise(widener->lowering, call, arguments);
    return scl_emit_intrinsic(widener->unit, id, scl_widen_type(widener, LLVMTypeOf(call)), arguments, count);
}

static LLVMValueRef widen_offset(struct scl_widener *widener, LLVMValueRef gep, unsigned vector)
{
    unsigned count = (unsigned)LLVMGetNumOperands(gep);
    LLVMValueRef *operands = SCL_NEW(widener->unit, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = narrowest(widener, LLVMGetOperand(gep, i), vector);
    return LLVMBuildGEP2(widener->builder, LLVMGetGEPSourceElementType(gep), operands[0], operands + 1, count - 1, "");
}

static LLVMValueRef widen_two_operands(struct scl_widener *widener, LLVMValueRef instruction, LLVMValueRef left,
                                       LLVMValueRef right)
{
    LLVMBuilderRef builder = widener->builder;
    LLVMOpcode opcode = scl_inspect_opcode(instruction);
    if (opcode == LLVMInsertValue || opcode == LLVMInsertElement)
        return LLVMBuildInsertValue(builder, left, right, (unsigned)scl_body_member_index(instruction), "");
    if (opcode == LLVMICmp)
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(instruction), left, right, "");
    if (opcode == LLVMFCmp)
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), left, right, "");
    return LLVMBuildBinOp(builder, opcode, left, right, "");
}

static LLVMValueRef emit_vector_form(struct scl_widener *widener, LLVMValueRef instruction, unsigned vector)
{
    LLVMBuilderRef builder = widener->builder;
    LLVMOpcode opcode = scl_inspect_opcode(instruction);
    if (opcode == LLVMCall)
        return widen_elementwise_call(widener, instruction, vector);
    if (opcode == LLVMGetElementPtr)
        return widen_offset(widener, instruction, vector);
    if (opcode == LLVMSelect)
        return scl_widen_blend(widener, narrowest(widener, LLVMGetOperand(instruction, 0), vector),
                               scl_widen_vector(widener, LLVMGetOperand(instruction, 1), vector),
                               scl_widen_vector(widener, LLVMGetOperand(instruction, 2), vector));

    LLVMValueRef first = scl_widen_vector(widener, LLVMGetOperand(instruction, 0), vector);
    if (opcode == LLVMExtractValue || opcode == LLVMExtractElement)
        return LLVMBuildExtractValue(builder, first, (unsigned)scl_body_member_index(instruction), "");
    if (opcode == LLVMFreeze)
        return LLVMBuildFreeze(builder, first, "");
    if (opcode == LLVMFNeg)
        return LLVMBuildFNeg(builder, first, "");
    /* LLVM may have dropped the normaliser's guard, on the strength of a branch that inactive lanes did not take. */
    if (scl_inspect_is_division(instruction) && widener->mask.vectors[0])
        return scl_emit_total_division(widener->unit, opcode, first,
                                       narrowest(widener, LLVMGetOperand(instruction, 1), vector));
    if (!LLVMIsACastInst(instruction))
        return widen_two_operands(widener, instruction, first,
                                  scl_widen_vector(widener, LLVMGetOperand(instruction, 1), vector));
    /* A narrow field has often been cut from a word, and LLVM sees that only through an extension. */
    LLVMValueRef source = LLVMGetOperand(instruction, 0);
    if ((opcode == LLVMUIToFP || opcode == LLVMSIToFP) && LLVMGetIntTypeWidth(LLVMTypeOf(source)) < 32) {
        first = LLVMBuildIntCast2(builder, first, scl_widen_type(widener, scl_emit_int_type(widener->unit, 32)),
                                  opcode == LLVMSIToFP, "");
        opcode = LLVMSIToFP;
    }
    /* The signed forms are single instructions, and give gathers 32-bit indices. */
    if ((opcode == LLVMZExt || opcode == LLVMUIToFP) && LLVMGetNNeg(instruction))
        opcode = opcode == LLVMZExt ? LLVMSExt : LLVMSIToFP;
    return LLVMBuildCast(builder, opcode, first, scl_widen_type(widener, LLVMTypeOf(instruction)), "");
}

static void redirect_if_inactive(struct scl_widener *widener, LLVMValueRef access, LLVMValueRef mask)
{
    unsigned operand = LLVMIsAStoreInst(access) ? 1 : 0;
    LLVMPositionBuilderBefore(widener->builder, access);
    LLVMSetOperand(access, operand, scl_widen_safe_address(widener, LLVMGetOperand(access, operand), mask));
    LLVMSetAlignment(access, 1);
    LLVMPositionBuilderAtEnd(widener->builder, LLVMGetInstructionParent(access));
}

static void emit_uniform(struct scl_widener *widener, LLVMValueRef instruction)
{
    struct scl_form *forms = scl_widen_define(widener, instruction);
    unsigned count = scl_widen_form_count(widener, instruction);
    for (unsigned vector = 0; vector < count; vector++) {
        forms[vector].base = scl_widen_on_bases(widener, instruction, vector);
        if (count > 1 && scl_inspect_address(instruction))
            redirect_if_inactive(widener, forms[vector].base, widener->mask.vectors[vector]);
    }
}

/* The last active lane's value stays, as it would if the work-items ran one by one. */
static void store_to_one_address(struct scl_widener *widener, LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    for (unsigned vector = 0; vector < scl_widen_form_count(widener, store); vector++) {
        LLVMValueRef mask = scl_widen_mask_for(widener, store, vector);
        LLVMValueRef lane = scl_widen_last_lane(widener, scl_widen_mask_bits(widener, mask));
        LLVMValueRef last =
            scl_widen_extract(widener, scl_widen_vector(widener, value, vector), lane, LLVMTypeOf(value));
        LLVMValueRef address = scl_widen_form(widener, LLVMGetOperand(store, 1), vector).base;
        LLVMValueRef copy = scl_emit_store(widener->unit, last, address, LLVMGetAlignment(store));
        if (scl_widen_form_count(widener, store) > 1)
            redirect_if_inactive(widener, copy, mask);
    }
}

static void emit_computation(struct scl_widener *widener, LLVMValueRef instruction, enum scl_recipe recipe)
{
    struct scl_shape shape = scl_widen_shape(widener, instruction);
    struct scl_form *forms = scl_widen_define(widener, instruction);
    unsigned count = scl_widen_form_count(widener, instruction);
    if (recipe != SCL_RECIPE_WIDEN)
        scl_widen_scalarise(widener, instruction, recipe == SCL_RECIPE_SCALARISE_UNROLLED);
    else if (!scl_shape_is_uniform(shape))
        for (unsigned vector = 0; vector < count; vector++)
            forms[vector].wide = emit_vector_form(widener, instruction, vector);
    if (shape.kind != SCL_SHAPE_VARYING)
        for (unsigned vector = 0; vector < count; vector++)
            scl_widen_affine(widener, instruction, vector, &forms[vector]);
}

void scl_widen_instruction(struct scl_widener *widener, LLVMValueRef instruction)
{
    enum scl_recipe recipe = scl_body_recipe(widener->body, instruction);
    switch (recipe) {
    case SCL_RECIPE_UNIFORM:
        emit_uniform(widener, instruction);
        break;
    case SCL_RECIPE_ACCESS:
        scl_widen_access(widener, instruction);
        break;
    case SCL_RECIPE_LOOKUP:
        scl_widen_lookup(widener, instruction);
        break;
    case SCL_RECIPE_STORE_LAST:
        store_to_one_address(widener, instruction);
        break;
    case SCL_RECIPE_COMBINE:
        scl_widen_combine(widener, instruction);
        break;
    case SCL_RECIPE_AGGREGATE:
        scl_widen_aggregate(widener, instruction);
        break;
    case SCL_RECIPE_ACCUMULATE_ROW:
        scl_widen_accumulate_row(widener, instruction);
        break;
    case SCL_RECIPE_CALL:
        scl_widen_call(widener, instruction);
        break;
    case SCL_RECIPE_SUB_GROUP:
        scl_widen_sub_group(widener, instruction);
        break;
    case SCL_RECIPE_SPIN:
        scl_widen_spin(widener, instruction);
        break;
    case SCL_RECIPE_SCREEN:
        scl_widen_screen(widener, instruction);
        break;
    case SCL_RECIPE_WIDEN:
    case SCL_RECIPE_SCALARISE:
    case SCL_RECIPE_SCALARISE_UNROLLED:
        emit_computation(widener, instruction, recipe);
        break;
    }
}
