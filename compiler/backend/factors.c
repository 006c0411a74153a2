/* Hides from the code generator how few bits one factor of a 64-bit vector product has.
 *
 * Where both fit in 16 bits, LLVM 22 for x86 takes `(short)(x * y >> 20)` from the high half of a 16-bit product, and
 * shifts zeros in where the sign belongs. It also finds that form in code that was written otherwise, so every such
 * product is treated. A fence is no instruction, and a factor of 32 bits still shows as one.
 *
 *     %x = sext <8 x i16> %a to <8 x i64>   =>   %x = ashr (shl (fence (sext %a to <8 x i64>)), 32), 32
 *
 * The fence follows the extension, since with AVX-512 LLVM may find no instruction for an extension that follows a
 * fence, when only the first lanes are used.
 *
 * Requires: no optimisation follows.
 * Ensures: the code generator cannot see how narrow those factors are.
 */
#include "compiler/backend/backend.h"

#include "compiler/ir/emit.h"

static unsigned element_bits(LLVMValueRef vector)
{
    return LLVMGetIntTypeWidth(LLVMGetElementType(LLVMTypeOf(vector)));
}

/* LLVM has a fence only for floating-point values. */
static LLVMValueRef fence(struct scl_unit *unit, LLVMValueRef vector)
{
    LLVMTypeRef type = LLVMTypeOf(vector);
    LLVMTypeRef real = LLVMDoubleTypeInContext(unit->context);
    LLVMValueRef reals = LLVMBuildBitCast(unit->builder, vector, LLVMVectorType(real, LLVMGetVectorSize(type)), "");
    reals = scl_emit_named(unit, "llvm.arithmetic.fence", LLVMTypeOf(reals), &reals, 1);
    return LLVMBuildBitCast(unit->builder, reals, type, "");
}

static bool is_extension(LLVMValueRef factor)
{
    return (LLVMIsASExtInst(factor) || LLVMIsAZExtInst(factor)) && element_bits(LLVMGetOperand(factor, 0)) <= 32;
}

static bool is_half(LLVMValueRef factor)
{
    LLVMOpcode opcode = scl_inspect_opcode(factor);
    if (opcode == LLVMLShr || opcode == LLVMAShr)
        return LLVMGetOperand(factor, 1) == scl_emit_integer(LLVMTypeOf(factor), 32);
    return opcode == LLVMAnd && LLVMGetOperand(factor, 1) == scl_emit_integer(LLVMTypeOf(factor), UINT32_MAX);
}

static LLVMValueRef hide(struct scl_unit *unit, LLVMValueRef factor)
{
    if (is_extension(factor)) {
        LLVMTypeRef type = LLVMTypeOf(factor);
        LLVMValueRef fenced = fence(unit, factor), half = scl_emit_integer(type, 32);
        if (LLVMIsAZExtInst(factor))
            return LLVMBuildAnd(unit->builder, fenced, scl_emit_integer(type, UINT32_MAX), "");
        return LLVMBuildAShr(unit->builder, LLVMBuildShl(unit->builder, fenced, half, ""), half, "");
    }
    if (is_half(factor))
        return LLVMBuildBinOp(unit->builder, scl_inspect_opcode(factor), fence(unit, LLVMGetOperand(factor, 0)),
                              LLVMGetOperand(factor, 1), "");
    return fence(unit, factor);
}

bool scl_backend_hide_factors(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    if (!lowering->target.narrows_products_wrongly)
        return true;
    SCL_EACH_FUNCTION (function, unit->module) {
        SCL_EACH_INSTRUCTION (product, function) {
            if (scl_inspect_opcode(product) != LLVMMul || !scl_inspect_is(product, LLVMVectorTypeKind) ||
                element_bits(product) != 64)
                continue;
            LLVMValueRef second = LLVMGetOperand(product, 1);
            unsigned chosen = is_extension(second) || is_half(second);
            LLVMPositionBuilderBefore(unit->builder, product);
            LLVMSetOperand(product, chosen, hide(unit, LLVMGetOperand(product, chosen)));
        }
    }
    return true;
}
