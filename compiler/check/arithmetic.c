/* Checks for integer division by zero, and for operations that make a NaN out of numbers. */
#include "compiler/check/checker.h"

#include <string.h>

static bool is_real(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind = LLVMGetTypeKind(scl_inspect_is(value, LLVMVectorTypeKind) ? LLVMGetElementType(type) : type);
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

static void report_if(struct scl_checker *checker, LLVMValueRef instruction, LLVMValueRef flags, const char *what)
{
    SCL_CHECK_CALL_IF(checker, scl_check_any(checker, LLVMBuildFreeze(checker->builder, flags, "")), NULL,
                      SCL_HOST_CHECK_ARITHMETIC,
                      scl_check_site(checker, instruction, (struct scl_check_site){.what = what}));
}

/* The operation's name, or NULL if it can only pass a NaN on, or is asked for one. */
static const char *name_of(struct scl_unit *unit, LLVMValueRef instruction)
{
    const char *builtin = scl_check_builtin(unit, instruction);
    if (builtin)
        return strstr(builtin, "image") || strstr(builtin, "_group_") || scl_check_starts(builtin, "atom") ||
                       !strcmp(builtin, "nan")
                   ? NULL
                   : builtin;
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

static LLVMValueRef is_nan(struct scl_checker *checker, LLVMValueRef value)
{
    return LLVMBuildFCmp(checker->builder, LLVMRealUNO, value, value, "");
}

void scl_check_arithmetic(struct scl_checker *checker, LLVMValueRef instruction)
{
    LLVMBuilderRef builder = checker->builder;
    if (scl_inspect_is_division(instruction))
        report_if(checker, instruction, LLVMBuildIsNull(builder, LLVMGetOperand(instruction, 1), ""),
                  "integer division by zero");
    const char *name = is_real(instruction) ? name_of(checker->unit, instruction) : NULL;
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
        if (LLVMTypeOf(given) != LLVMTypeOf(made) || strstr(name, "normalize"))
            given = scl_check_any(checker, given);
        made = LLVMBuildSelect(builder, given, LLVMConstNull(LLVMTypeOf(made)), made, "");
    }
    report_if(checker, instruction, made, scl_unit_format(checker->unit, "%s makes a NaN", name));
}
