/* Checks for arithmetic whose result is undefined, and for operations that make a NaN out of numbers. */
#include "compiler/check/probe.h"

#include "compiler/bridge/ir.h"

#include <math.h>
#include <string.h>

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

static void check_nan(struct scl_instrumenter *checker, LLVMValueRef instruction,
                      const struct scl_checked_builtin *builtin)
{
    LLVMBuilderRef builder = checker->builder;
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

static unsigned element_bits(LLVMValueRef integer)
{
    LLVMTypeRef type = LLVMTypeOf(integer);
    return LLVMGetIntTypeWidth(scl_inspect_is(integer, LLVMVectorTypeKind) ? LLVMGetElementType(type) : type);
}

/* The same number in each element, if `like` has several. */
static LLVMValueRef spread_like(struct scl_unit *unit, LLVMValueRef value, LLVMValueRef like)
{
    bool must_spread = scl_inspect_is(like, LLVMVectorTypeKind) && !scl_inspect_is(value, LLVMVectorTypeKind);
    return must_spread ? scl_emit_splat(unit, value, LLVMGetVectorSize(LLVMTypeOf(like))) : value;
}

/* Whether the integer cannot hold the real, once this intrinsic has rounded it. A NaN fits none. */
static LLVMValueRef is_out_of_range(struct scl_unit *unit, LLVMValueRef real, const char *rounding,
                                    LLVMValueRef integer, bool is_signed)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef wide = LLVMDoubleTypeInContext(unit->context);
    double end = ldexp(1, (int)element_bits(integer) - is_signed);
    LLVMValueRef low = spread_like(unit, LLVMConstReal(wide, is_signed ? -end : 0), real);
    LLVMValueRef high = spread_like(unit, LLVMConstReal(wide, end), real);
    real = LLVMBuildFPCast(builder, real, LLVMTypeOf(low), "");
    real = scl_emit_named(unit, rounding, LLVMTypeOf(low), &real, 1);
    LLVMValueRef is_below = LLVMBuildFCmp(builder, LLVMRealULT, real, low, "");
    return LLVMBuildOr(builder, is_below, LLVMBuildFCmp(builder, LLVMRealOGE, real, high, ""), "");
}

#define OUT_OF_RANGE "a real is converted to an integer type that cannot hold it"

/* It would be poison where it overflows, and so decide its own test. */
static LLVMValueRef overflows(struct scl_unit *unit, LLVMValueRef operation)
{
    LLVMOpcode opcode = scl_inspect_opcode(operation);
    LLVMValueRef operands[] = {LLVMGetOperand(operation, 0), LLVMGetOperand(operation, 1)};
    LLVMTypeRef members[] = {LLVMTypeOf(operation), scl_emit_int_type(unit, 1)};
    const char *name = opcode == LLVMAdd   ? "llvm.sadd.with.overflow"
                       : opcode == LLVMSub ? "llvm.ssub.with.overflow"
                                           : "llvm.smul.with.overflow";
    scl_ir_drop_assumptions(operation);
    LLVMValueRef both =
        scl_emit_named(unit, name, LLVMStructTypeInContext(unit->context, members, 2, false), operands, 2);
    return LLVMBuildExtractValue(unit->builder, both, 1, "");
}

/* Later steps make casts total, and the built-ins' own arithmetic would look like the program's. */
static void prepare(struct scl_unit *unit, LLVMValueRef function)
{
    SCL_EACH_INSTRUCTION (at, function) {
        if (!scl_inspect_is(at, LLVMIntegerTypeKind) || LLVMIsAPHINode(at))
            continue;
        LLVMOpcode opcode = scl_inspect_opcode(at);
        bool is_signed = opcode == LLVMFPToSI || scl_inspect_call(at, "llvm.fptosi.sat.");
        LLVMPositionBuilderBefore(unit->builder, at);
        if (is_signed || opcode == LLVMFPToUI || scl_inspect_call(at, "llvm.fptoui.sat."))
            scl_probe_mark_report(unit, SCL_BUG_ARITHMETIC,
                                  is_out_of_range(unit, LLVMGetOperand(at, 0), "llvm.trunc", at, is_signed),
                                  OUT_OF_RANGE);
        else if ((opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul) && LLVMGetNSW(at))
            scl_probe_mark_report(unit, SCL_BUG_ARITHMETIC, overflows(unit, at), "signed integer overflow");
    }
}

/* An unset operand is no bug until it is used. */
static void report_if(struct scl_instrumenter *checker, LLVMValueRef instruction, LLVMValueRef is_wrong,
                      const char *what)
{
    unsigned count = (unsigned)LLVMGetNumOperands(instruction);
    LLVMValueRef unset = scl_check_smear(checker, instruction, count, LLVMTypeOf(is_wrong), true).bits;
    if (unset)
        is_wrong = LLVMBuildSelect(checker->builder, unset, LLVMConstNull(LLVMTypeOf(is_wrong)), is_wrong, "");
    scl_probe_report_if(checker, SCL_BUG_ARITHMETIC, instruction, is_wrong, what);
}

static void check_division(struct scl_instrumenter *checker, LLVMValueRef division)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef dividend = LLVMGetOperand(division, 0), divisor = LLVMGetOperand(division, 1);
    LLVMOpcode opcode = scl_inspect_opcode(division);
    report_if(checker, division, LLVMBuildIsNull(builder, divisor, ""), "integer division by zero");
    if ((opcode != LLVMSDiv && opcode != LLVMSRem) || element_bits(division) > 64)
        return;
    LLVMValueRef least = scl_emit_integer(LLVMTypeOf(division), INT64_MIN >> (64 - element_bits(division)));
    LLVMValueRef is_least = LLVMBuildICmp(builder, LLVMIntEQ, dividend, least, "");
    LLVMValueRef negates = LLVMBuildICmp(builder, LLVMIntEQ, divisor, LLVMConstAllOnes(LLVMTypeOf(divisor)), "");
    report_if(checker, division, LLVMBuildAnd(builder, is_least, negates, ""), "signed integer overflow");
}

/* `name` is what follows "convert_". */
static void check_conversion(struct scl_instrumenter *checker, LLVMValueRef call, const char *name)
{
    if (is_real(call) || !is_real(LLVMGetOperand(call, 0)) || strstr(name, "_sat"))
        return;
    const char *rounding = strstr(name, "_rte")   ? "llvm.roundeven"
                           : strstr(name, "_rtp") ? "llvm.ceil"
                           : strstr(name, "_rtn") ? "llvm.floor"
                                                  : "llvm.trunc";
    report_if(checker, call, is_out_of_range(checker->unit, LLVMGetOperand(call, 0), rounding, call, *name != 'u'),
              OUT_OF_RANGE);
}

static void check_factors(struct scl_instrumenter *checker, LLVMValueRef call,
                          const struct scl_checked_builtin *builtin)
{
    enum { FACTOR_BITS = 24 };
    LLVMBuilderRef builder = checker->builder;
    bool is_signed = scl_scalar_is_signed_integer(builtin->signature.parameters[0].scalar);
    LLVMValueRef bias = scl_emit_integer(LLVMTypeOf(call), is_signed ? 1 << (FACTOR_BITS - 1) : 0);
    LLVMValueRef first = LLVMBuildAdd(builder, LLVMGetOperand(call, 0), bias, "");
    LLVMValueRef both = LLVMBuildOr(builder, first, LLVMBuildAdd(builder, LLVMGetOperand(call, 1), bias, ""), "");
    report_if(checker, call,
              LLVMBuildICmp(builder, LLVMIntUGE, both, scl_emit_integer(LLVMTypeOf(call), 1 << FACTOR_BITS), ""),
              scl_unit_format(checker->unit, "%s is given a factor that does not fit in 24 bits", builtin->name));
}

static void check_clamp(struct scl_instrumenter *checker, LLVMValueRef call, enum scl_scalar scalar)
{
    LLVMValueRef low = LLVMGetOperand(call, 1), high = LLVMGetOperand(call, 2);
    LLVMValueRef is_wrong =
        scl_scalar_is_real(scalar)
            ? LLVMBuildFCmp(checker->builder, LLVMRealOGT, low, high, "")
            : LLVMBuildICmp(checker->builder, scl_scalar_is_signed_integer(scalar) ? LLVMIntSGT : LLVMIntUGT, low, high,
                            "");
    report_if(checker, call, is_wrong, "clamp is given a minimum above its maximum");
}

static void check_instruction(struct scl_instrumenter *checker, LLVMValueRef instruction,
                              const struct scl_checked_builtin *builtin)
{
    const char *name = builtin && builtin->signature.count ? builtin->name : "";
    if (scl_inspect_is_division(instruction))
        check_division(checker, instruction);
    else if (scl_check_starts(name, "convert_"))
        check_conversion(checker, instruction, name + strlen("convert_"));
    else if (!strcmp(name, "mul24") || !strcmp(name, "mad24"))
        check_factors(checker, instruction, builtin);
    else if (!strcmp(name, "clamp"))
        check_clamp(checker, instruction, builtin->signature.parameters[0].scalar);
    check_nan(checker, instruction, builtin);
}

const struct scl_probe scl_probe_ARITHMETIC = {.prepare = prepare, .instruction = check_instruction};
