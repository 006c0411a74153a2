/* Divides vectors of integers in floating point, where the CPU has a vector instruction for it.
 *
 * The quotient of two integers below 2^32 (2^16) never rounds across an integer in double (single) precision, so the
 * result is exact. 64-bit operands take that way whenever they happen to be small.
 *
 * Where all lanes have one divisor of 32 or 64 bits, they multiply by its reciprocal instead, after Granlund and
 * Montgomery.
 *
 * Requires: LLVM has had its chance to simplify the divisions.
 * Ensures: no such division is left for LLVM to take apart.
 */
#include "compiler/backend/backend.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"

#include <sys/param.h>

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

/* The divisor may be zero, since this can come before the test that it is not. */
static struct reciprocal invert(struct scl_unit *unit, LLVMValueRef divisor, bool is_signed)
{
    LLVMBuilderRef builder = unit->builder;
    unsigned width = LLVMGetIntTypeWidth(LLVMTypeOf(divisor));
    LLVMTypeRef word = LLVMTypeOf(divisor), wide = scl_emit_int_type(unit, 2 * width);
    LLVMValueRef one = scl_emit_integer(word, 1);
    if (!LLVMIsConstant(divisor))
        divisor = LLVMBuildFreeze(builder, divisor, "");
    divisor = scl_emit_binary(unit, "llvm.umax", is_signed ? magnitude(unit, divisor) : divisor, one);
    LLVMValueRef arguments[] = {LLVMBuildSub(builder, divisor, one, ""), LLVMConstNull(scl_emit_int_type(unit, 1))};
    LLVMValueRef bits =
        LLVMBuildSub(builder, scl_emit_integer(word, width), scl_emit_named(unit, "llvm.ctlz", word, arguments, 2), "");

    divisor = LLVMBuildZExt(builder, divisor, wide, "");
    LLVMValueRef power = LLVMBuildShl(builder, scl_emit_integer(wide, 1), LLVMBuildZExt(builder, bits, wide, ""), "");
    LLVMValueRef excess =
        LLVMBuildShl(builder, LLVMBuildSub(builder, power, divisor, ""), scl_emit_integer(wide, width), "");
    LLVMValueRef factor = LLVMBuildTrunc(builder, LLVMBuildUDiv(builder, excess, divisor, ""), word, "");
    LLVMValueRef first = scl_emit_binary(unit, "llvm.umin", bits, one);
    return (struct reciprocal){LLVMBuildAdd(builder, factor, one, ""), {first, LLVMBuildSub(builder, bits, first, "")}};
}

static LLVMValueRef high_words(struct scl_unit *unit, LLVMValueRef longs)
{
    return LLVMBuildLShr(unit->builder, longs, scl_emit_integer(LLVMTypeOf(longs), 32), "");
}

static LLVMValueRef low_words(struct scl_unit *unit, LLVMValueRef longs)
{
    return LLVMBuildAnd(unit->builder, longs, scl_emit_integer(LLVMTypeOf(longs), UINT32_MAX), "");
}

/* The high half of each product. Vector units multiply nothing wider than 32 bits. */
static LLVMValueRef multiply_high(struct scl_unit *unit, LLVMValueRef x, LLVMValueRef scalar)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(x), i64 = scl_emit_int_type(unit, 64);
    LLVMValueRef y = scl_emit_splat(unit, LLVMBuildZExtOrBitCast(builder, scalar, i64, ""), LLVMGetVectorSize(type));
    if (LLVMTypeOf(scalar) != i64) {
        LLVMValueRef product = LLVMBuildMul(builder, LLVMBuildZExt(builder, x, LLVMTypeOf(y), ""), y, "");
        return LLVMBuildTrunc(builder, high_words(unit, product), type, "");
    }
    LLVMValueRef xs[] = {low_words(unit, x), high_words(unit, x)}, ys[] = {low_words(unit, y), high_words(unit, y)};
    LLVMValueRef carry = high_words(unit, LLVMBuildMul(builder, xs[0], ys[0], ""));
    LLVMValueRef first = LLVMBuildAdd(builder, LLVMBuildMul(builder, xs[1], ys[0], ""), carry, "");
    LLVMValueRef second = LLVMBuildAdd(builder, LLVMBuildMul(builder, xs[0], ys[1], ""), low_words(unit, first), "");
    LLVMValueRef carries = LLVMBuildAdd(builder, high_words(unit, first), high_words(unit, second), "");
    return LLVMBuildAdd(builder, LLVMBuildMul(builder, xs[1], ys[1], ""), carries, "");
}

static bool is_signed_division(LLVMValueRef division)
{
    return scl_inspect_opcode(division) == LLVMSDiv || scl_inspect_opcode(division) == LLVMSRem;
}

/* Computes the reciprocal where the divisor is, which may be outside a loop. */
static struct reciprocal invert_early(struct scl_unit *unit, LLVMValueRef division, LLVMValueRef divisor)
{
    LLVMValueRef place = LLVMIsAInstruction(divisor) ? LLVMGetNextInstruction(divisor)
                                                     : scl_inspect_first(scl_inspect_function(division));
    while (LLVMIsAPHINode(place) || LLVMIsAAllocaInst(place))
        place = LLVMGetNextInstruction(place);
    LLVMPositionBuilderBefore(unit->builder, place);
    struct reciprocal reciprocal = invert(unit, divisor, is_signed_division(division));
    LLVMPositionBuilderBefore(unit->builder, division);
    return reciprocal;
}

static LLVMValueRef multiply(struct scl_unit *unit, LLVMValueRef division, struct reciprocal reciprocal)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMOpcode opcode = scl_inspect_opcode(division);
    bool is_signed = is_signed_division(division);
    LLVMTypeRef type = LLVMTypeOf(division);
    unsigned lanes = LLVMGetVectorSize(type), sign_bit = LLVMGetIntTypeWidth(LLVMGetElementType(type)) - 1;
    LLVMValueRef dividend = LLVMGetOperand(division, 0), divisor = LLVMGetOperand(division, 1);
    LLVMValueRef size = is_signed ? magnitude(unit, dividend) : dividend;
    LLVMValueRef high = multiply_high(unit, size, reciprocal.factor);
    LLVMValueRef rest = LLVMBuildLShr(builder, LLVMBuildSub(builder, size, high, ""),
                                      scl_emit_splat(unit, reciprocal.shifts[0], lanes), "");
    LLVMValueRef quotient = LLVMBuildLShr(builder, LLVMBuildAdd(builder, high, rest, ""),
                                          scl_emit_splat(unit, reciprocal.shifts[1], lanes), "");
    if (is_signed) {
        LLVMValueRef sign =
            LLVMBuildAShr(builder, LLVMBuildXor(builder, dividend, divisor, ""), scl_emit_integer(type, sign_bit), "");
        quotient = LLVMBuildSub(builder, LLVMBuildXor(builder, quotient, sign, ""), sign, "");
    }
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    return LLVMBuildSub(builder, dividend, LLVMBuildMul(builder, quotient, divisor, ""), "");
}

/* `scalar` is the divisor of all lanes, or NULL. */
static void divide_if_small(struct scl_unit *unit, LLVMValueRef division, LLVMValueRef scalar)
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
    results[1] = scalar ? multiply(unit, division, invert(unit, scalar, is_signed_division(division)))
                        : scl_emit_clone(unit, division);
    LLVMBuildBr(builder, after);
    LLVMPositionBuilderBefore(builder, division);
    LLVMValueRef phi = LLVMBuildPhi(builder, type, "");
    LLVMAddIncoming(phi, results, ways, 2);
    scl_emit_replace(division, phi);
}

static void lower(struct scl_lowering *lowering, LLVMValueRef division)
{
    struct scl_unit *unit = lowering->unit;
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    unsigned bits = LLVMGetIntTypeWidth(LLVMGetElementType(LLVMTypeOf(division)));
    /* A reciprocal is more code, and in narrow vectors slower than 64-bit scalars. */
    bool inverts = lowering->variant->flags & SCL_VARIANT_OPTIMISED &&
                   (bits == 32 || (bits == 64 && lowering->target.vector_bits > 128));
    LLVMValueRef scalar = inverts ? scl_ir_splat_value(divisor) : NULL;
    LLVMPositionBuilderBefore(unit->builder, division);
    if (LLVMIsConstant(divisor)) {
        /* LLVM knows the reciprocal, but would multiply 64-bit lanes one by one. */
        if (bits == 64 && scalar && LLVMIsAConstantInt(scalar) && !powerof2(LLVMConstIntGetZExtValue(scalar)))
            scl_emit_replace(division, multiply(unit, division, invert(unit, scalar, is_signed_division(division))));
    } else if (bits == 32 && scalar) {
        scl_emit_replace(division, multiply(unit, division, invert_early(unit, division, scalar)));
    } else if (bits <= 32) {
        scl_emit_replace(division, divide(unit, scl_inspect_opcode(division), LLVMGetOperand(division, 0), divisor));
    } else if (bits == 64) {
        divide_if_small(unit, division, scalar);
    }
}

bool scl_backend_lower_divisions(struct scl_lowering *lowering)
{
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_INSTRUCTION (division, function)
            if (scl_inspect_is_division(division) && scl_inspect_is(division, LLVMVectorTypeKind))
                lower(lowering, division);
    return true;
}
