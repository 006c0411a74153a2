/* Rewrites an `int` that is cut from a `size_t` and extended again as those two casts, whose shapes are known. LLVM
 * turns them into shifts, between which the stride would be lost.
 *
 *     ashr (add (shl %x, 32), 5 << 32), 30   =>   shl (sext (add (trunc %x), 5)), 2
 *
 * Requires: vector types are split.   Ensures: no such pair of shifts is left.
 */
#include "compiler/vector/vector.h"

#include "compiler/ir/emit.h"

enum { HALF_BITS = 32, MOST_DEPTH = 3 };

static bool has_only_high_half(LLVMValueRef value, unsigned depth)
{
    int64_t constant;
    if (scl_inspect_constant(value, &constant))
        return (uint32_t)constant == 0;
    LLVMOpcode opcode = depth < MOST_DEPTH ? scl_inspect_opcode(value) : LLVMPHI;
    if (opcode == LLVMShl)
        return scl_inspect_constant(LLVMGetOperand(value, 1), &constant) && constant >= HALF_BITS && constant < 64;
    if (opcode == LLVMMul)
        return LLVMIsAConstantInt(LLVMGetOperand(value, 1)) && has_only_high_half(LLVMGetOperand(value, 1), depth);
    return (opcode == LLVMAdd || opcode == LLVMSub) && has_only_high_half(LLVMGetOperand(value, 0), depth + 1) &&
           has_only_high_half(LLVMGetOperand(value, 1), depth + 1);
}

static LLVMValueRef high_half(struct scl_unit *unit, LLVMValueRef value)
{
    int64_t constant;
    if (scl_inspect_constant(value, &constant))
        return scl_emit_i32(unit, constant >> HALF_BITS);
    LLVMOpcode opcode = scl_inspect_opcode(value);
    LLVMValueRef left = LLVMGetOperand(value, 0), right = LLVMGetOperand(value, 1);
    left = opcode == LLVMShl || opcode == LLVMMul
               ? LLVMBuildTrunc(unit->builder, left, scl_emit_int_type(unit, HALF_BITS), "")
               : high_half(unit, left);
    right =
        opcode == LLVMShl ? scl_emit_i32(unit, LLVMConstIntGetSExtValue(right) - HALF_BITS) : high_half(unit, right);
    return LLVMBuildBinOp(unit->builder, opcode, left, right, "");
}

bool scl_vector_restore_extensions(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    SCL_EACH_FUNCTION (function, unit->module)
        SCL_EACH_INSTRUCTION (shift, function) {
            int64_t bits;
            if (scl_inspect_opcode(shift) != LLVMAShr || LLVMTypeOf(shift) != scl_emit_int_type(unit, 64) ||
                !scl_inspect_constant(LLVMGetOperand(shift, 1), &bits) || bits < 0 || bits > HALF_BITS ||
                !has_only_high_half(LLVMGetOperand(shift, 0), 0))
                continue;
            LLVMPositionBuilderBefore(unit->builder, shift);
            LLVMValueRef whole =
                LLVMBuildSExt(unit->builder, high_half(unit, LLVMGetOperand(shift, 0)), LLVMTypeOf(shift), "");
            scl_emit_replace(shift, bits == HALF_BITS
                                        ? whole
                                        : LLVMBuildShl(unit->builder, whole, scl_emit_i64(unit, HALF_BITS - bits), ""));
        }
    return true;
}
