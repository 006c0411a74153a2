/* Divides vectors of integers in floating point, where the CPU has a vector instruction for it.
 *
 * The quotient of two integers below 2^32 (2^16) never rounds across an integer in double (single) precision, so the
 * result is exact. 64-bit operands take that way whenever they happen to be small.
 *
 * Where all lanes have one 32-bit divisor, they multiply by its reciprocal instead, after Granlund and Montgomery.
 *
 * Requires: LLVM has had its chance to simplify the divisions.
 * Ensures: no such division is left for LLVM to take apart.
 */
#include "compiler/backend/backend.h"

#include "compiler/bridge/ir.h"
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

/* With t = mul_hi(x, factor), the quotient of an unsigned x is (t + (x - t >> shifts[0])) >> shifts[1]. */
struct reciprocal {
    LLVMValueRef factor, shifts[2];
};

static LLVMValueRef magnitude(struct scl_unit *unit, LLVMValueRef value)
{
    LLVMValueRef arguments[] = {value, LLVMConstNull(scl_emit_int_type(unit, 1))};
    return scl_emit_named(unit, "llvm.abs", LLVMTypeOf(value), arguments, 2);
}

/* It is computed where the divisor is, which may be outside a loop, and before the test that it is not zero. */
static struct reciprocal invert(struct scl_unit *unit, LLVMValueRef function, LLVMValueRef divisor, bool is_signed)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef place = LLVMIsAInstruction(divisor) ? LLVMGetNextInstruction(divisor) : scl_inspect_first(function);
    while (LLVMIsAPHINode(place) || LLVMIsAAllocaInst(place))
        place = LLVMGetNextInstruction(place);
    LLVMPositionBuilderBefore(builder, place);
    LLVMTypeRef word = LLVMTypeOf(divisor), wide = scl_emit_int_type(unit, 64);
    LLVMValueRef one = scl_emit_i32(unit, 1);
    divisor = LLVMBuildFreeze(builder, divisor, "");
    divisor = scl_emit_binary(unit, "llvm.umax", is_signed ? magnitude(unit, divisor) : divisor, one);
    LLVMValueRef arguments[] = {LLVMBuildSub(builder, divisor, one, ""), LLVMConstNull(scl_emit_int_type(unit, 1))};
    LLVMValueRef bits =
        LLVMBuildSub(builder, scl_emit_i32(unit, 32), scl_emit_named(unit, "llvm.ctlz", word, arguments, 2), "");

    divisor = LLVMBuildZExt(builder, divisor, wide, "");
    LLVMValueRef power = LLVMBuildShl(builder, scl_emit_i64(unit, 1), LLVMBuildZExt(builder, bits, wide, ""), "");
    LLVMValueRef excess = LLVMBuildShl(builder, LLVMBuildSub(builder, power, divisor, ""), scl_emit_i64(unit, 32), "");
    LLVMValueRef factor = LLVMBuildTrunc(builder, LLVMBuildUDiv(builder, excess, divisor, ""), word, "");
    LLVMValueRef first = scl_emit_binary(unit, "llvm.umin", bits, one);
    return (struct reciprocal){LLVMBuildZExt(builder, LLVMBuildAdd(builder, factor, one, ""), wide, ""),
                               {first, LLVMBuildSub(builder, bits, first, "")}};
}

static LLVMValueRef divide_by_scalar(struct scl_unit *unit, LLVMValueRef division, LLVMValueRef scalar)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMOpcode opcode = scl_inspect_opcode(division);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    struct reciprocal reciprocal = invert(unit, scl_inspect_function(division), scalar, is_signed);

    LLVMPositionBuilderBefore(builder, division);
    LLVMTypeRef type = LLVMTypeOf(division);
    unsigned lanes = LLVMGetVectorSize(type);
    LLVMValueRef dividend = LLVMGetOperand(division, 0), divisor = LLVMGetOperand(division, 1);
    LLVMValueRef size = is_signed ? magnitude(unit, dividend) : dividend;
    LLVMValueRef factor = scl_emit_splat(unit, reciprocal.factor, lanes);
    LLVMValueRef high = LLVMBuildMul(builder, LLVMBuildZExt(builder, size, LLVMTypeOf(factor), ""), factor, "");
    high = LLVMBuildTrunc(builder, LLVMBuildLShr(builder, high, scl_emit_integer(LLVMTypeOf(high), 32), ""), type, "");
    LLVMValueRef rest = LLVMBuildLShr(builder, LLVMBuildSub(builder, size, high, ""),
                                      scl_emit_splat(unit, reciprocal.shifts[0], lanes), "");
    LLVMValueRef quotient = LLVMBuildLShr(builder, LLVMBuildAdd(builder, high, rest, ""),
                                          scl_emit_splat(unit, reciprocal.shifts[1], lanes), "");
    if (is_signed) {
        LLVMValueRef sign =
            LLVMBuildAShr(builder, LLVMBuildXor(builder, dividend, divisor, ""), scl_emit_integer(type, 31), "");
        quotient = LLVMBuildSub(builder, LLVMBuildXor(builder, quotient, sign, ""), sign, "");
    }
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
            LLVMValueRef scalar = scl_ir_splat_value(LLVMGetOperand(division, 1));
            if (bits == 32 && scalar && lowering->variant->flags & SCL_VARIANT_OPTIMISED)
                scl_emit_replace(division, divide_by_scalar(unit, division, scalar));
            else if (bits <= 32)
                scl_emit_replace(division, divide(unit, scl_inspect_opcode(division), LLVMGetOperand(division, 0),
                                                  LLVMGetOperand(division, 1)));
            else if (bits == 64)
                divide_if_small(unit, division);
        }
    return true;
}
