/* Arithmetic, bit operations and comparisons. */
#include "compiler/spirv/reader.h"

#include "compiler/library/elements.h"

static LLVMValueRef integer(struct scl_spirv_reader *reader, unsigned index)
{
    return scl_spirv_value_of_kind(reader, index, LLVMIntegerTypeKind);
}

static LLVMValueRef real(struct scl_spirv_reader *reader, unsigned index)
{
    return scl_spirv_value_of_kind(reader, index, LLVMFloatTypeKind);
}

static LLVMValueRef like(struct scl_spirv_reader *reader, unsigned index, LLVMValueRef other)
{
    return scl_spirv_value_of_type(reader, index, LLVMTypeOf(other));
}

static unsigned bits_of(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetIntTypeWidth(scl_elements_count(type) > 1 ? LLVMGetElementType(type) : type);
}

static LLVMValueRef promise_no_wrap(const struct scl_spirv_reader *reader, LLVMValueRef result)
{
    LLVMOpcode opcode = scl_inspect_opcode(result);
    if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl) {
        LLVMSetNSW(result, scl_spirv_decoration(reader->at, SpvDecorationNoSignedWrap) != NULL);
        LLVMSetNUW(result, scl_spirv_decoration(reader->at, SpvDecorationNoUnsignedWrap) != NULL);
    }
    return result;
}

/* Of all that FPFastMathMode can allow, contraction is the one liberty that the compiler takes. */
static LLVMValueRef allow_contraction(const struct scl_spirv_reader *reader, LLVMValueRef result)
{
    const uint32_t *mode = scl_spirv_decoration(reader->at, SpvDecorationFPFastMathMode);
    if (LLVMIsAInstruction(result) &&
        (reader->contracts ||
         (mode && *mode & (SpvFPFastMathModeFastMask | SpvFPFastMathModeAllowContractFastINTELMask))))
        LLVMSetFastMathFlags(result, LLVMFastMathAllowContract);
    return result;
}

static LLVMValueRef integer_binary(struct scl_spirv_reader *reader)
{
    LLVMValueRef left = integer(reader, 0);
    return promise_no_wrap(reader,
                           LLVMBuildBinOp(reader->builder, reader->rule->code, left, like(reader, 1, left), ""));
}

static LLVMValueRef real_binary(struct scl_spirv_reader *reader)
{
    LLVMValueRef left = real(reader, 0);
    return allow_contraction(reader,
                             LLVMBuildBinOp(reader->builder, reader->rule->code, left, like(reader, 1, left), ""));
}

static LLVMValueRef negate(struct scl_spirv_reader *reader)
{
    return reader->at->opcode == SpvOpFNegate
               ? LLVMBuildFNeg(reader->builder, real(reader, 0), "")
               : promise_no_wrap(reader, LLVMBuildNeg(reader->builder, integer(reader, 0), ""));
}

static LLVMValueRef complement(struct scl_spirv_reader *reader)
{
    return LLVMBuildNot(reader->builder, integer(reader, 0), "");
}

/* The distance wraps, as in OpenCL C, where SPIR-V leaves the result open. */
static LLVMValueRef shift(struct scl_spirv_reader *reader)
{
    LLVMValueRef base = integer(reader, 0), distance = integer(reader, 1);
    LLVMTypeRef type = LLVMTypeOf(base);
    if (scl_elements_count(LLVMTypeOf(distance)) != scl_elements_count(type))
        scl_spirv_refuse(reader, "the operands differ in their number of components");
    unsigned bits = bits_of(base);
    distance = LLVMBuildIntCast2(reader->builder, distance, type, false, "");
    distance = bits & (bits - 1) ? LLVMBuildURem(reader->builder, distance, scl_emit_integer(type, bits), "")
                                 : LLVMBuildAnd(reader->builder, distance, scl_emit_integer(type, bits - 1), "");
    return promise_no_wrap(reader, LLVMBuildBinOp(reader->builder, reader->rule->code, base, distance, ""));
}

/* The remainder that has the sign of the divisor. */
static LLVMValueRef integer_modulus(struct scl_spirv_reader *reader)
{
    LLVMBuilderRef builder = reader->builder;
    LLVMValueRef dividend = integer(reader, 0), divisor = like(reader, 1, dividend);
    LLVMValueRef rest = LLVMBuildSRem(builder, dividend, divisor, ""), zero = LLVMConstNull(LLVMTypeOf(rest));
    LLVMValueRef differ = LLVMBuildICmp(builder, LLVMIntSLT, LLVMBuildXor(builder, rest, divisor, ""), zero, "");
    differ = LLVMBuildAnd(builder, differ, LLVMBuildIsNotNull(builder, rest, ""), "");
    return LLVMBuildAdd(builder, rest, LLVMBuildSelect(builder, differ, divisor, zero, ""), "");
}

static LLVMValueRef real_remainder(struct scl_spirv_reader *reader)
{
    LLVMValueRef dividend = real(reader, 0), divisor = like(reader, 1, dividend);
    return reader->function ? scl_spirv_call_with_operands(reader, "fmod", 0, "s")
                            : LLVMBuildFRem(reader->builder, dividend, divisor, "");
}

static LLVMValueRef real_modulus(struct scl_spirv_reader *reader)
{
    LLVMBuilderRef builder = reader->builder;
    LLVMValueRef rest = real_remainder(reader), divisor = like(reader, 1, rest), zero = LLVMConstNull(LLVMTypeOf(rest));
    LLVMValueRef differ = LLVMBuildXor(builder, LLVMBuildFCmp(builder, LLVMRealOLT, rest, zero, ""),
                                       LLVMBuildFCmp(builder, LLVMRealOLT, divisor, zero, ""), "");
    differ = LLVMBuildAnd(builder, differ, LLVMBuildFCmp(builder, LLVMRealONE, rest, zero, ""), "");
    return LLVMBuildSelect(builder, differ, LLVMBuildFAdd(builder, rest, divisor, ""), rest, "");
}

static LLVMValueRef scale(struct scl_spirv_reader *reader)
{
    LLVMValueRef vector = real(reader, 0);
    if (!scl_inspect_is(vector, LLVMVectorTypeKind))
        scl_spirv_refuse(reader, "operand 1 must be a vector");
    LLVMValueRef factor = scl_spirv_value_of_type(reader, 1, LLVMGetElementType(LLVMTypeOf(vector)));
    factor = scl_emit_splat(reader->unit, factor, scl_elements_count(LLVMTypeOf(vector)));
    return allow_contraction(reader, LLVMBuildFMul(reader->builder, vector, factor, ""));
}

static LLVMValueRef fold(struct scl_spirv_reader *reader, LLVMOpcode opcode, LLVMValueRef vector)
{
    LLVMValueRef result = scl_spirv_extract(reader, vector, 0);
    for (unsigned i = 1; i < scl_elements_count(LLVMTypeOf(vector)); i++)
        result = LLVMBuildBinOp(reader->builder, opcode, result, scl_spirv_extract(reader, vector, i), "");
    return result;
}

static LLVMValueRef any_or_all(struct scl_spirv_reader *reader)
{
    return fold(reader, reader->rule->code, integer(reader, 0));
}

static LLVMValueRef real_dot(struct scl_spirv_reader *reader)
{
    LLVMValueRef left = real(reader, 0);
    if (scl_elements_count(LLVMTypeOf(left)) <= 4)
        return scl_spirv_call_with_operands(reader, "dot", 0, "s");
    return fold(reader, LLVMFAdd, LLVMBuildFMul(reader->builder, left, like(reader, 1, left), ""));
}

/* A scalar operand packs four bytes. */
static LLVMValueRef dot_factor(struct scl_spirv_reader *reader, unsigned index, LLVMTypeRef result)
{
    LLVMValueRef factor = like(reader, index, integer(reader, 0));
    if (scl_elements_count(LLVMTypeOf(factor)) == 1)
        factor = LLVMBuildBitCast(reader->builder, scl_spirv_integer(reader, index, 32),
                                  LLVMVectorType(scl_emit_int_type(reader->unit, 8), 4), "");
    return LLVMBuildIntCast2(reader->builder, factor, LLVMVectorType(result, scl_elements_count(LLVMTypeOf(factor))),
                             reader->rule->signs[index] == 's', "");
}

static LLVMValueRef integer_dot(struct scl_spirv_reader *reader)
{
    LLVMTypeRef type = scl_spirv_result_type(reader);
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        scl_spirv_refuse(reader, "the result must be a scalar integer");
    LLVMValueRef left = dot_factor(reader, 0, type), right = dot_factor(reader, 1, type);
    LLVMValueRef sum = fold(reader, LLVMAdd, LLVMBuildMul(reader->builder, left, right, ""));
    return reader->rule->name ? scl_emit_binary(reader->unit, reader->rule->name, sum, like(reader, 2, sum)) : sum;
}

static LLVMValueRef pair(struct scl_spirv_reader *reader, LLVMValueRef low, LLVMValueRef high)
{
    LLVMValueRef both = LLVMGetPoison(scl_spirv_sized_type(reader, reader->at->type));
    return scl_spirv_insert(reader, scl_spirv_insert(reader, both, 0, low), 1, high);
}

static LLVMValueRef with_carry(struct scl_spirv_reader *reader)
{
    LLVMValueRef left = integer(reader, 0), right = like(reader, 1, left);
    LLVMValueRef low = LLVMBuildBinOp(reader->builder, reader->rule->code, left, right, "");
    LLVMValueRef carry =
        LLVMBuildICmp(reader->builder, LLVMIntULT, reader->rule->code == LLVMAdd ? low : left, right, "");
    return pair(reader, low, LLVMBuildZExt(reader->builder, carry, LLVMTypeOf(low), ""));
}

static LLVMValueRef full_product(struct scl_spirv_reader *reader)
{
    LLVMValueRef left = integer(reader, 0), right = like(reader, 1, left);
    char sign = reader->rule->signs[0];
    LLVMValueRef high = SCL_SPIRV_CALL(reader, "mul_hi", LLVMTypeOf(left), scl_spirv_number(reader, left, sign),
                                       scl_spirv_number(reader, right, sign));
    return pair(reader, LLVMBuildMul(reader->builder, left, right, ""), high);
}

static LLVMValueRef count_bits(struct scl_spirv_reader *reader)
{
    LLVMValueRef base = integer(reader, 0);
    LLVMValueRef count = scl_emit_named(reader->unit, "llvm.ctpop", LLVMTypeOf(base), &base, 1);
    return LLVMBuildIntCast2(reader->builder, count, scl_spirv_result_like(reader, LLVMIntegerTypeKind, count), false,
                             "");
}

/* The last two operands are the offset and the count, which may have any width. */
static LLVMValueRef bit_field(struct scl_spirv_reader *reader)
{
    scl_spirv_expect_operands(reader, 3, 4);
    unsigned last = reader->at->count - 1;
    struct scl_spirv_argument arguments[5] = {0};
    for (unsigned i = 0; i <= last; i++)
        arguments[i] = i + 1 < last ? scl_spirv_argument(reader, i, 'u')
                                    : (struct scl_spirv_argument){scl_spirv_integer(reader, i, 32), "j"};
    return scl_spirv_call_list(reader, reader->rule->name, LLVMTypeOf(arguments[0].value), arguments);
}

static LLVMValueRef integer_compare(struct scl_spirv_reader *reader)
{
    LLVMValueRef left = integer(reader, 0);
    return LLVMBuildICmp(reader->builder, reader->rule->code, left, like(reader, 1, left), "");
}

static LLVMValueRef real_compare(struct scl_spirv_reader *reader)
{
    LLVMValueRef left = real(reader, 0);
    return LLVMBuildFCmp(reader->builder, reader->rule->code, left, like(reader, 1, left), "");
}

static LLVMValueRef classify(struct scl_spirv_reader *reader)
{
    LLVMValueRef x = real(reader, 0);
    unsigned width = scl_elements_count(LLVMTypeOf(x));
    /* A vector's answers have its components' size, and a scalar's is an int. */
    LLVMTypeRef answer = scl_emit_int_type(reader->unit, 32);
    if (width > 1) {
        uint64_t bytes = scl_inspect_bytes(reader->unit, LLVMGetElementType(LLVMTypeOf(x)));
        answer = LLVMVectorType(scl_emit_int_type(reader->unit, (unsigned)bytes * 8), width);
    }
    x = SCL_SPIRV_CALL(reader, reader->rule->name, answer, scl_spirv_number(reader, x, 's'));
    return LLVMBuildIsNotNull(reader->builder, x, "");
}

const struct scl_spirv_rule scl_spirv_arithmetic_rules[] = {
    {SpvOpIAdd, integer_binary, .code = LLVMAdd},
    {SpvOpISub, integer_binary, .code = LLVMSub},
    {SpvOpIMul, integer_binary, .code = LLVMMul},
    {SpvOpUDiv, integer_binary, .code = LLVMUDiv},
    {SpvOpSDiv, integer_binary, .code = LLVMSDiv},
    {SpvOpUMod, integer_binary, .code = LLVMURem},
    {SpvOpSRem, integer_binary, .code = LLVMSRem},
    {SpvOpSMod, .translate = integer_modulus},
    {SpvOpSNegate, .translate = negate},
    {SpvOpIAddCarry, with_carry, .code = LLVMAdd},
    {SpvOpISubBorrow, with_carry, .code = LLVMSub},
    {SpvOpUMulExtended, full_product, .signs = "u"},
    {SpvOpSMulExtended, full_product, .signs = "s"},
    {SpvOpSDot, integer_dot, .signs = "ss"},
    {SpvOpUDot, integer_dot, .signs = "uu"},
    {SpvOpSUDot, integer_dot, .signs = "su"},
    {SpvOpSDotAccSat, integer_dot, .name = "llvm.sadd.sat", .signs = "ss"},
    {SpvOpUDotAccSat, integer_dot, .name = "llvm.uadd.sat", .signs = "uu"},
    {SpvOpSUDotAccSat, integer_dot, .name = "llvm.sadd.sat", .signs = "su"},

    {SpvOpFAdd, real_binary, .code = LLVMFAdd},
    {SpvOpFSub, real_binary, .code = LLVMFSub},
    {SpvOpFMul, real_binary, .code = LLVMFMul},
    {SpvOpFDiv, real_binary, .code = LLVMFDiv},
    {SpvOpFRem, .translate = real_remainder},
    {SpvOpFMod, .translate = real_modulus},
    {SpvOpFNegate, .translate = negate},
    {SpvOpVectorTimesScalar, .translate = scale},
    {SpvOpDot, .translate = real_dot},

    {SpvOpShiftLeftLogical, shift, .code = LLVMShl},
    {SpvOpShiftRightLogical, shift, .code = LLVMLShr},
    {SpvOpShiftRightArithmetic, shift, .code = LLVMAShr},
    {SpvOpBitwiseAnd, integer_binary, .code = LLVMAnd},
    {SpvOpBitwiseOr, integer_binary, .code = LLVMOr},
    {SpvOpBitwiseXor, integer_binary, .code = LLVMXor},
    {SpvOpNot, .translate = complement},
    {SpvOpBitCount, .translate = count_bits},
    {SpvOpBitReverse, scl_spirv_call_by_rule, .name = "bit_reverse"},
    {SpvOpBitFieldInsert, bit_field, .name = "bitfield_insert"},
    {SpvOpBitFieldSExtract, bit_field, .name = "bitfield_extract_signed"},
    {SpvOpBitFieldUExtract, bit_field, .name = "bitfield_extract_unsigned"},

    {SpvOpLogicalAnd, integer_binary, .code = LLVMAnd},
    {SpvOpLogicalOr, integer_binary, .code = LLVMOr},
    {SpvOpLogicalNot, .translate = complement},
    {SpvOpLogicalEqual, integer_compare, .code = LLVMIntEQ},
    {SpvOpLogicalNotEqual, integer_compare, .code = LLVMIntNE},
    {SpvOpAny, any_or_all, .code = LLVMOr},
    {SpvOpAll, any_or_all, .code = LLVMAnd},

    {SpvOpIEqual, integer_compare, .code = LLVMIntEQ},
    {SpvOpINotEqual, integer_compare, .code = LLVMIntNE},
    {SpvOpUGreaterThan, integer_compare, .code = LLVMIntUGT},
    {SpvOpSGreaterThan, integer_compare, .code = LLVMIntSGT},
    {SpvOpUGreaterThanEqual, integer_compare, .code = LLVMIntUGE},
    {SpvOpSGreaterThanEqual, integer_compare, .code = LLVMIntSGE},
    {SpvOpULessThan, integer_compare, .code = LLVMIntULT},
    {SpvOpSLessThan, integer_compare, .code = LLVMIntSLT},
    {SpvOpULessThanEqual, integer_compare, .code = LLVMIntULE},
    {SpvOpSLessThanEqual, integer_compare, .code = LLVMIntSLE},

    {SpvOpFOrdEqual, real_compare, .code = LLVMRealOEQ},
    {SpvOpFUnordEqual, real_compare, .code = LLVMRealUEQ},
    {SpvOpFOrdNotEqual, real_compare, .code = LLVMRealONE},
    {SpvOpFUnordNotEqual, real_compare, .code = LLVMRealUNE},
    {SpvOpFOrdLessThan, real_compare, .code = LLVMRealOLT},
    {SpvOpFUnordLessThan, real_compare, .code = LLVMRealULT},
    {SpvOpFOrdGreaterThan, real_compare, .code = LLVMRealOGT},
    {SpvOpFUnordGreaterThan, real_compare, .code = LLVMRealUGT},
    {SpvOpFOrdLessThanEqual, real_compare, .code = LLVMRealOLE},
    {SpvOpFUnordLessThanEqual, real_compare, .code = LLVMRealULE},
    {SpvOpFOrdGreaterThanEqual, real_compare, .code = LLVMRealOGE},
    {SpvOpFUnordGreaterThanEqual, real_compare, .code = LLVMRealUGE},
    {SpvOpLessOrGreater, real_compare, .code = LLVMRealONE},
    {SpvOpOrdered, real_compare, .code = LLVMRealORD},
    {SpvOpUnordered, real_compare, .code = LLVMRealUNO},
    {SpvOpIsNan, classify, .name = "isnan"},
    {SpvOpIsInf, classify, .name = "isinf"},
    {SpvOpIsFinite, classify, .name = "isfinite"},
    {SpvOpIsNormal, classify, .name = "isnormal"},
    {SpvOpSignBitSet, classify, .name = "signbit"},
    {0},
};
