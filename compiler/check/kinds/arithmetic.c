/* Checks for integer division by zero, and for operations that make a NaN out of numbers. */
#include "compiler/check/probe.h"

static bool is_real(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind = LLVMGetTypeKind(scl_inspect_is(value, LLVMVectorTypeKind) ? LLVMGetElementType(type) : type);
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

/* The operation's name, or NULL if it can only pass a NaN on, or is asked for one. */
static const char *name_of(LLVMValueRef instruction, const struct scl_checked_builtin *builtin)
{
    if (builtin) {
        bool computes = builtin->treatment == SCL_TREAT_COMPUTE || builtin->treatment == SCL_TREAT_SECOND_RESULT;
        return computes && !(builtin->traits & SCL_CALL_IS_ASKED_FOR_NAN) ? builtin->name : NULL;
    }
    switch (scl_inspect_opcode(instruction)) {
    case LLVMFAdd:
        return "an addition";
    case LLVMFSub:
        return "a subtraction";
    case LLVMFMul:
        return "a multiplication";
    case LLVMFDiv:
    case LLVMFRem:
        return "a division";
    default:
        return scl_inspect_call(instruction, "llvm.fma") ? "a multiply-add" : NULL;
    }
}

static LLVMValueRef is_nan(struct scl_instrumenter *checker, LLVMValueRef value)
{
    return LLVMBuildFCmp(checker->builder, LLVMRealUNO, value, value, "");
}

static void check_instruction(struct scl_instrumenter *checker, LLVMValueRef instruction,
                              const struct scl_checked_builtin *builtin)
{
    LLVMBuilderRef builder = checker->builder;
    if (scl_inspect_is_division(instruction))
        scl_probe_report_if(checker, SCL_BUG_ARITHMETIC, instruction,
                            LLVMBuildIsNull(builder, LLVMGetOperand(instruction, 1), ""), "integer division by zero");
    const char *name = is_real(instruction) ? name_of(instruction, builtin) : NULL;
    if (!name)
        return;
    LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(builder);
    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(instruction));
    LLVMSetCurrentDebugLocation2(builder, location);
    LLVMValueRef made = is_nan(checker, instruction);
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
        if (!is_real(operand))
            continue;
        LLVMValueRef given = is_nan(checker, operand);
        if (LLVMTypeOf(given) != LLVMTypeOf(made) || (builtin && builtin->traits & SCL_CALL_MIXES_COMPONENTS))
            given = scl_check_any(checker, given);
        made = LLVMBuildSelect(builder, given, LLVMConstNull(LLVMTypeOf(made)), made, "");
    }
    scl_probe_report_if(checker, SCL_BUG_ARITHMETIC, instruction, made,
                        scl_unit_format(checker->unit, "%s makes a NaN", name));
}

const struct scl_probe scl_probe_ARITHMETIC = {.instruction = check_instruction};
