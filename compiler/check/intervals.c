/* Follows unset bits through operations that keep the order of integers. Each is made for the least and the greatest
 * values that its operands could have, and where the two results agree, the unset bits did not matter.
 *
 *     min(x, 0u)   =>   unset if min(x & ~x.bits, 0u) != min(x | x.bits, 0u)
 */
#include "compiler/check/instrumenter.h"

/* The least or the greatest value of an operand, or of each of its components. */
static LLVMValueRef extreme_of(struct scl_instrumenter *checker, LLVMValueRef value, bool is_signed, bool is_greatest)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef bits = scl_check_taint(checker, value).bits;
    value = LLVMBuildFreeze(builder, value, "");
    if (!bits)
        return value;
    LLVMValueRef ones = LLVMConstAllOnes(LLVMTypeOf(bits));
    LLVMValueRef rising = is_signed ? LLVMBuildLShr(builder, ones, LLVMConstNeg(ones), "") : ones;
    LLVMValueRef cleared = LLVMBuildAnd(builder, bits, is_greatest ? LLVMConstNot(rising) : rising, "");
    return LLVMBuildXor(builder, LLVMBuildOr(builder, value, bits, ""), cleared, "");
}

/* The bits in which the results for both extremes differ. The second operand of a difference counts against it. */
static LLVMValueRef disagreement(struct scl_instrumenter *checker, LLVMValueRef instruction, unsigned count,
                                 bool is_signed)
{
    LLVMValueRef results[2], operands[3];
    for (unsigned end = 0; end < 2; end++) {
        for (unsigned i = 0; i < count; i++)
            operands[i] = extreme_of(checker, LLVMGetOperand(instruction, i), is_signed,
                                     end != (i && scl_inspect_opcode(instruction) == LLVMSub));
        if (LLVMIsABinaryOperator(instruction)) { /* Without the flags that forbid an overflow. */
            results[end] =
                LLVMBuildBinOp(checker->builder, scl_inspect_opcode(instruction), operands[0], operands[1], "");
            continue;
        }
        results[end] = scl_emit_clone(checker->unit, instruction);
        for (unsigned i = 0; i < count; i++)
            LLVMSetOperand(results[end], i, operands[i]);
    }
    return LLVMBuildXor(checker->builder, results[0], results[1], "");
}

LLVMValueRef scl_check_through_monotonic(struct scl_instrumenter *checker, LLVMValueRef call,
                                         const struct scl_checked_builtin *builtin)
{
    enum scl_scalar scalar = builtin->signature.parameters[0].scalar;
    if (!builtin->signature.count || !scl_scalar_is_integer(scalar))
        return NULL;
    bool is_signed = scl_scalar_is_signed_integer(scalar) && !(builtin->traits & SCL_CALL_IGNORES_SIGN);
    LLVMValueRef bits = disagreement(checker, call, LLVMGetNumArgOperands(call), is_signed);
    return LLVMBuildSExt(checker->builder, LLVMBuildIsNotNull(checker->builder, bits, ""), LLVMTypeOf(call), "");
}

LLVMValueRef scl_check_through_threshold(struct scl_instrumenter *checker, LLVMValueRef test)
{
    if (!LLVMIsConstant(LLVMGetOperand(test, 0)) && !LLVMIsConstant(LLVMGetOperand(test, 1)))
        return NULL;
    return disagreement(checker, test, 2, LLVMGetICmpPredicate(test) >= LLVMIntSGT);
}

/* Whether it is a field of a word, with zeros above. */
static bool is_field(LLVMValueRef value)
{
    LLVMOpcode opcode = scl_inspect_opcode(value);
    return opcode == LLVMLShr || opcode == LLVMAnd;
}

LLVMValueRef scl_check_carries(struct scl_instrumenter *checker, LLVMValueRef sum)
{
    return is_field(LLVMGetOperand(sum, 0)) || is_field(LLVMGetOperand(sum, 1)) ? disagreement(checker, sum, 2, false)
                                                                                : NULL;
}
