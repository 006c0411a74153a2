/* Decides, once for every engine and variant, which multiplications and additions fuse.
 *
 *     call float @llvm.fmuladd(%a, %b, %c)            =>   call float @llvm.fma(%a, %b, %c), or fmul and fadd
 *     fadd contract (fmul contract %a, %b), %c        =>   the same
 *
 * Requires: the built-ins are linked.
 * Ensures: no fast-math flag remains, so no later pass can change a result.
 */
#include "compiler/normalise/normalise.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"

static bool fuses(const struct scl_lowering *lowering, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    return lowering->target.has_fma && LLVMGetTypeKind(type) != LLVMHalfTypeKind;
}

static LLVMValueRef multiply_add(const struct scl_lowering *lowering, LLVMValueRef a, LLVMValueRef b, LLVMValueRef c)
{
    struct scl_unit *unit = lowering->unit;
    if (fuses(lowering, LLVMTypeOf(a)))
        return scl_emit_named(unit, "llvm.fma", LLVMTypeOf(a), (LLVMValueRef[]){a, b, c}, 3);
    return LLVMBuildFAdd(unit->builder, LLVMBuildFMul(unit->builder, a, b, ""), c, "");
}

static bool contracts(LLVMValueRef value, LLVMOpcode opcode)
{
    return scl_inspect_opcode(value) == opcode && LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract;
}

static void contract_sum(const struct scl_lowering *lowering, LLVMValueRef sum)
{
    LLVMBuilderRef builder = lowering->unit->builder;
    unsigned side = contracts(LLVMGetOperand(sum, 0), LLVMFMul) ? 0 : 1;
    LLVMValueRef product = LLVMGetOperand(sum, side), addend = LLVMGetOperand(sum, 1 - side);
    if (!contracts(product, LLVMFMul))
        return;
    LLVMPositionBuilderBefore(builder, sum);
    LLVMValueRef factor = LLVMGetOperand(product, 0);
    if (scl_inspect_opcode(sum) == LLVMFSub && side == 0)
        addend = LLVMBuildFNeg(builder, addend, "");
    else if (scl_inspect_opcode(sum) == LLVMFSub)
        factor = LLVMBuildFNeg(builder, factor, "");
    scl_emit_replace(sum, multiply_add(lowering, factor, LLVMGetOperand(product, 1), addend));
}

bool scl_normalise_floating_point(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_values calls = scl_inspect_calls(unit, "llvm.fmuladd.");
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i];
        LLVMPositionBuilderBefore(unit->builder, call);
        scl_emit_replace(
            call, multiply_add(lowering, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), LLVMGetOperand(call, 2)));
    }
    SCL_EACH_FUNCTION (function, unit->module) {
        SCL_EACH_INSTRUCTION (instruction, function)
            if (contracts(instruction, LLVMFAdd) || contracts(instruction, LLVMFSub))
                contract_sum(lowering, instruction);
        SCL_EACH_INSTRUCTION (instruction, function)
            if (LLVMCanValueUseFastMathFlags(instruction))
                scl_ir_clear_fast_math(instruction);
    }
    return true;
}
