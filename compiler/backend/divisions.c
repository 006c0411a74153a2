/* Divides vectors of integers in floating point, where the CPU has a vector instruction for it.
 *
 * The quotient of two integers below 2^32 (2^16) never rounds across an integer in double (single) precision, so the
 * result is exact. 64-bit operands take that way whenever they happen to be small.
 *
 * Requires: LLVM has had its chance to simplify the divisions.
 * Ensures: no such division is left for LLVM to take apart.
 */
#include "compiler/backend/backend.h"

#include "compiler/ir/emit.h"

static LLVMValueRef divide(struct scl_unit *unit, LLVMOpcode opcode, LLVMValueRef dividend, LLVMValueRef divisor)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(dividend);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    bool is_short = LLVMGetIntTypeWidth(LLVMGetElementType(type)) <= 16;
    LLVMTypeRef real =
        LLVMVectorType(is_short ? LLVMFloatTypeInContext(unit->context) : LLVMDoubleTypeInContext(unit->context),
                       LLVMGetVectorSize(type));
    LLVMOpcode in = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef ratio = LLVMBuildFDiv(builder, LLVMBuildCast(builder, in, dividend, real, ""),
                                       LLVMBuildCast(builder, in, divisor, real, ""), "");
    LLVMValueRef quotient = LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, ratio, type, "");
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    return LLVMBuildSub(builder, dividend, LLVMBuildMul(builder, quotient, divisor, ""), "");
}

static void divide_if_small(struct scl_unit *unit, LLVMValueRef division)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(division), i64 = LLVMGetElementType(type);
    LLVMTypeRef narrow = LLVMVectorType(scl_emit_int_type(unit, 32), LLVMGetVectorSize(type));
    LLVMOpcode opcode = scl_inspect_opcode(division);
    LLVMBasicBlockRef after = scl_emit_split_before(unit, division), ways[2];
    ways[1] = scl_emit_block(unit, "large");
    ways[0] = scl_emit_block(unit, "small");
    LLVMValueRef dividend = LLVMBuildFreeze(builder, LLVMGetOperand(division, 0), ""),
                 divisor = LLVMGetOperand(division, 1);
    LLVMValueRef bits = LLVMBuildOr(builder, dividend, divisor, ""), results[2];
    bits = scl_emit_named(unit, "llvm.vector.reduce.or", i64, &bits, 1);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULE, bits, scl_emit_i64(unit, INT32_MAX), ""), ways[0],
                    ways[1]);

    LLVMPositionBuilderAtEnd(builder, ways[0]);
    results[0] = divide(unit, opcode == LLVMSDiv || opcode == LLVMUDiv ? LLVMSDiv : LLVMSRem,
                        LLVMBuildTrunc(builder, dividend, narrow, ""), LLVMBuildTrunc(builder, divisor, narrow, ""));
    results[0] = LLVMBuildZExt(builder, results[0], type, "");
    LLVMBuildBr(builder, after);
    LLVMPositionBuilderAtEnd(builder, ways[1]);
    results[1] = scl_emit_clone(unit, division);
    LLVMBuildBr(builder, after);
    LLVMPositionBuilderBefore(builder, division);
    LLVMValueRef phi = LLVMBuildPhi(builder, type, "");
    LLVMAddIncoming(phi, results, ways, 2);
    scl_emit_replace(division, phi);
}

bool scl_backend_lower_divisions(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    SCL_EACH_FUNCTION (function, unit->module)
        SCL_EACH_INSTRUCTION (division, function) {
            if (!scl_inspect_is_division(division) || !scl_inspect_is(division, LLVMVectorTypeKind) ||
                LLVMIsConstant(LLVMGetOperand(division, 1)))
                continue;
            unsigned bits = LLVMGetIntTypeWidth(LLVMGetElementType(LLVMTypeOf(division)));
            LLVMPositionBuilderBefore(unit->builder, division);
            if (bits <= 32)
                scl_emit_replace(division, divide(unit, scl_inspect_opcode(division), LLVMGetOperand(division, 0),
                                                  LLVMGetOperand(division, 1)));
            else if (bits == 64)
                divide_if_small(unit, division);
        }
    return true;
}
