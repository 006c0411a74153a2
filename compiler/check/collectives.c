/* Follows unset values through the built-ins that exchange values between work-items. */
#include "compiler/check/instrumenter.h"

/* The same call, with another first argument. */
static LLVMValueRef call_with(struct scl_instrumenter *checker, LLVMValueRef call, LLVMValueRef first)
{
    LLVMValueRef clone = scl_emit_clone(checker->unit, call);
    LLVMSetOperand(clone, 0, first);
    return clone;
}

static void spoil_if(struct scl_instrumenter *checker, LLVMValueRef call, LLVMValueRef condition, LLVMValueRef origin)
{
    LLVMTypeRef type = scl_check_bits_type(checker, LLVMTypeOf(call));
    scl_check_set_taint(checker, call,
                        (struct scl_taint){LLVMBuildSExt(checker->builder, condition, type, ""), origin});
}

/* Moving the bits that are unset is the same operation as moving the value. */
static void move_between_items(struct scl_instrumenter *checker, LLVMValueRef call)
{
    LLVMBuilderRef builder = checker->builder;
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
        scl_check_use(checker, call, LLVMGetOperand(call, i), "chooses a work-item");
    struct scl_taint taint = scl_check_taint(checker, LLVMGetOperand(call, 0));
    if (!taint.bits)
        return;
    LLVMValueRef bits = LLVMBuildBitCast(builder, taint.bits, LLVMTypeOf(call), "");
    LLVMValueRef moved = call_with(checker, call, bits);
    scl_check_set_taint(checker, call,
                        (struct scl_taint){LLVMBuildBitCast(builder, moved, LLVMTypeOf(taint.bits), ""), taint.origin});
}

/* Scanning a 1 for each value that is unset finds the results that it spoils; or a 0, where zeros prevail. */
static void scan(struct scl_instrumenter *checker, LLVMValueRef call, bool zeros_prevail, struct scl_taint taint)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef zero = LLVMConstNull(type), flag = scl_check_any(checker, taint.bits), spoiled;
    flag = zeros_prevail ? LLVMBuildNot(builder, flag, "") : flag;
    if (scl_inspect_is(call, LLVMIntegerTypeKind))
        spoiled = LLVMBuildICmp(builder, zeros_prevail ? LLVMIntEQ : LLVMIntSGT,
                                call_with(checker, call, LLVMBuildZExt(builder, flag, type, "")), zero, "");
    else
        spoiled = LLVMBuildFCmp(builder, zeros_prevail ? LLVMRealOEQ : LLVMRealOGT,
                                call_with(checker, call, LLVMBuildUIToFP(builder, flag, type, "")), zero, "");
    spoil_if(checker, call, spoiled, taint.origin);
}

static void ballot(struct scl_instrumenter *checker, LLVMValueRef call, struct scl_taint taint)
{
    LLVMValueRef flag = LLVMBuildZExt(checker->builder, scl_check_any(checker, taint.bits), LLVMTypeOf(taint.bits), "");
    scl_check_set_taint(checker, call, (struct scl_taint){call_with(checker, call, flag), taint.origin});
}

/* Asked about the bits that are unset, it says how many of them it looks at. */
static void count_votes(struct scl_instrumenter *checker, LLVMValueRef call, struct scl_taint taint)
{
    spoil_if(checker, call, LLVMBuildIsNotNull(checker->builder, call_with(checker, call, taint.bits), ""),
             taint.origin);
}

bool scl_check_collective(struct scl_instrumenter *checker, LLVMValueRef call,
                          const struct scl_checked_builtin *builtin)
{
    struct scl_taint taint = scl_check_taint(checker, LLVMGetOperand(call, 0));
    if (builtin->treatment == SCL_TREAT_MOVE)
        move_between_items(checker, call);
    else if (builtin->treatment == SCL_TREAT_COMBINE)
        scl_check_use(checker, call, LLVMGetOperand(call, 0), "is combined with those of other work-items");
    else if (taint.bits && builtin->treatment == SCL_TREAT_SCAN && scl_inspect_is_scalar(LLVMTypeOf(call)))
        scan(checker, call, builtin->traits & SCL_CALL_ZEROS_PREVAIL, taint);
    else if (taint.bits && builtin->treatment == SCL_TREAT_BALLOT)
        ballot(checker, call, taint);
    else if (taint.bits && builtin->treatment == SCL_TREAT_COUNT_VOTES)
        count_votes(checker, call, taint);
    else
        return false;
    return true;
}
