/* On a CPU without mask registers, combines masks and carries them from block to block in full-width lanes.
 *
 * LLVM would pack each into the narrowest vector that holds it, and unpack it again at every use.
 *
 *     %m = phi <8 x i1> [%a, ...]   =>   %w = phi <8 x i32> [sext %a, ...]
 *                                        %m = icmp slt %w, 0          ; again in each block that uses it
 *
 * Requires: no optimisation follows, since it would undo this.
 * Ensures: without mask registers, no phi and no logical operation is on vectors of i1.
 */
#include "compiler/backend/backend.h"

#include "compiler/ir/emit.h"

static bool is_mask(const struct scl_lowering *lowering, LLVMValueRef value)
{
    return LLVMTypeOf(value) == LLVMVectorType(scl_emit_int_type(lowering->unit, 1), lowering->gang.lanes);
}

static LLVMValueRef narrow(struct scl_unit *unit, LLVMValueRef wide)
{
    return LLVMBuildICmp(unit->builder, LLVMIntSLT, wide, LLVMConstNull(LLVMTypeOf(wide)), "");
}

static void widen_phi(struct scl_unit *unit, LLVMValueRef phi, LLVMTypeRef type, struct scl_map *wide_forms)
{
    LLVMPositionBuilderBefore(unit->builder, phi);
    LLVMValueRef wide = LLVMBuildPhi(unit->builder, type, "");
    struct scl_map by_block = {0};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMValueRef value = scl_map_get(&by_block, from);
        LLVMPositionBuilderBefore(unit->builder, LLVMGetBasicBlockTerminator(from));
        value = value ? value : LLVMBuildSExt(unit->builder, LLVMGetIncomingValue(phi, i), type, "");
        scl_map_set(unit, &by_block, from, value);
        LLVMAddIncoming(wide, &value, &from, 1);
    }
    LLVMPositionBuilderBefore(unit->builder, scl_inspect_after_phis(phi));
    LLVMValueRef mask = narrow(unit, wide);
    scl_map_set(unit, wide_forms, mask, wide);
    scl_emit_replace(phi, mask);
}

/* The freeze keeps LLVM from moving the logic back before the extension. */
static LLVMValueRef wide_operand(struct scl_unit *unit, LLVMValueRef logic, unsigned operand, LLVMTypeRef type,
                                 const struct scl_map *wide_forms)
{
    LLVMValueRef mask = LLVMGetOperand(logic, operand), wide = scl_map_get(wide_forms, mask);
    wide = wide ? wide : LLVMBuildSExt(unit->builder, mask, type, "");
    return LLVMIsConstant(wide) ? wide : LLVMBuildFreeze(unit->builder, wide, "");
}

static void widen_logic(struct scl_unit *unit, LLVMValueRef logic, LLVMTypeRef type, struct scl_map *wide_forms)
{
    LLVMOpcode opcode = scl_inspect_opcode(logic);
    unsigned second = 1;
    if (opcode == LLVMSelect && LLVMTypeOf(LLVMGetOperand(logic, 0)) == LLVMTypeOf(logic)) {
        second = LLVMGetOperand(logic, 1) == LLVMConstAllOnes(LLVMTypeOf(logic)) ? 2 : 1;
        opcode = second == 2 ? LLVMOr : LLVMIsNull(LLVMGetOperand(logic, 2)) ? LLVMAnd : opcode;
    }
    if (opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMXor)
        return;
    LLVMPositionBuilderBefore(unit->builder, logic);
    LLVMValueRef left = wide_operand(unit, logic, 0, type, wide_forms);
    LLVMValueRef wide =
        LLVMBuildBinOp(unit->builder, opcode, left, wide_operand(unit, logic, second, type, wide_forms), "");
    LLVMValueRef mask = narrow(unit, wide);
    scl_map_set(unit, wide_forms, mask, wide);
    scl_emit_replace(logic, mask);
}

static void carry_to_users(struct scl_unit *unit, LLVMValueRef mask, LLVMTypeRef type, LLVMValueRef wide)
{
    struct scl_values users = scl_inspect_users(unit, mask);
    for (unsigned u = 0; u < users.count; u++) {
        LLVMValueRef user = users.items[u];
        bool is_local = LLVMGetInstructionParent(user) == LLVMGetInstructionParent(mask);
        if (!wide && !is_local) {
            LLVMPositionBuilderBefore(unit->builder, LLVMGetNextInstruction(mask));
            wide = LLVMBuildSExt(unit->builder, mask, type, "");
        }
        if (wide && user != wide && LLVMIsASExtInst(user) && LLVMTypeOf(user) == type) {
            LLVMReplaceAllUsesWith(user, wide);
        } else if (!is_local) {
            LLVMPositionBuilderBefore(unit->builder, user);
            LLVMValueRef copy = narrow(unit, wide);
            for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++)
                if (LLVMGetOperand(user, i) == mask)
                    LLVMSetOperand(user, i, copy);
        }
    }
}

static void widen_masks(struct scl_lowering *lowering, LLVMValueRef function)
{
    struct scl_unit *unit = lowering->unit;
    LLVMTypeRef type = LLVMVectorType(scl_emit_int_type(unit, 32), lowering->gang.lanes);
    struct scl_map wide_forms = {0};
    SCL_EACH_BLOCK (block, function)
        SCL_EACH_PHI (phi, block)
            if (is_mask(lowering, phi))
                widen_phi(unit, phi, type, &wide_forms);
    SCL_EACH_INSTRUCTION (instruction, function)
        if (is_mask(lowering, instruction))
            widen_logic(unit, instruction, type, &wide_forms);
    struct scl_values masks = {0};
    SCL_EACH_INSTRUCTION (instruction, function)
        if (is_mask(lowering, instruction))
            scl_values_add(unit, &masks, instruction);
    for (unsigned i = 0; i < masks.count; i++)
        carry_to_users(unit, masks.items[i], type, scl_map_get(&wide_forms, masks.items[i]));
}

bool scl_backend_widen_masks(struct scl_lowering *lowering)
{
    if (lowering->target.has_mask_registers || lowering->gang.lanes == 1)
        return true;
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        widen_masks(lowering, function);
    return true;
}
