/* Follows unset values through the built-ins that exchange values between work-items. */
#include "compiler/check/checker.h"

#include <string.h>

/* The same call, with another first argument. */
static LLVMValueRef call_with(struct scl_checker *checker, LLVMValueRef call, LLVMValueRef first)
{
    LLVMValueRef clone = scl_emit_clone(checker->unit, call);
    LLVMSetOperand(clone, 0, first);
    return clone;
}

static void spoil_if(struct scl_checker *checker, LLVMValueRef call, LLVMValueRef condition, LLVMValueRef origin)
{
    LLVMTypeRef type = scl_check_bits_type(checker, LLVMTypeOf(call));
    scl_check_set_taint(checker, call,
                        (struct scl_taint){LLVMBuildSExt(checker->builder, condition, type, ""), origin});
}

/* Moving the bits that are unset is the same operation as moving the value. */
static void move_between_items(struct scl_checker *checker, LLVMValueRef call)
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

static bool moves_between_items(const char *name)
{
    return strstr(name, "_group_") && (strstr(name, "broadcast") || strstr(name, "shuffle") || strstr(name, "rotate"));
}

static bool combines_items(const char *name)
{
    return strstr(name, "_group_") && (strstr(name, "reduce") || strstr(name, "_all") || strstr(name, "_any"));
}

/* Scanning a 1 for each value that is unset finds the results that it spoils; or a 0, where zeros prevail. */
static void scan(struct scl_checker *checker, LLVMValueRef call, const char *name, struct scl_taint taint)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef zero = LLVMConstNull(type), flag = scl_check_any(checker, taint.bits), spoiled;
    bool zeros_prevail = strstr(name, "_min") || strstr(name, "_mul") || strstr(name, "_and");
    flag = zeros_prevail ? LLVMBuildNot(builder, flag, "") : flag;
    if (scl_inspect_is(call, LLVMIntegerTypeKind))
        spoiled = LLVMBuildICmp(builder, zeros_prevail ? LLVMIntEQ : LLVMIntSGT,
                                call_with(checker, call, LLVMBuildZExt(builder, flag, type, "")), zero, "");
    else
        spoiled = LLVMBuildFCmp(builder, zeros_prevail ? LLVMRealOEQ : LLVMRealOGT,
                                call_with(checker, call, LLVMBuildUIToFP(builder, flag, type, "")), zero, "");
    spoil_if(checker, call, spoiled, taint.origin);
}

static void ballot(struct scl_checker *checker, LLVMValueRef call, struct scl_taint taint)
{
    LLVMValueRef flag = LLVMBuildZExt(checker->builder, scl_check_any(checker, taint.bits), LLVMTypeOf(taint.bits), "");
    scl_check_set_taint(checker, call, (struct scl_taint){call_with(checker, call, flag), taint.origin});
}

/* Asked about the bits that are unset, these say how many of them they look at. */
static bool counts_votes(const char *name)
{
    return !strcmp(name, "sub_group_inverse_ballot") ||
           (scl_check_starts(name, "sub_group_ballot_") && !strstr(name, "find"));
}

bool scl_check_exchange(struct scl_checker *checker, LLVMValueRef call, const char *name)
{
    if (!strstr(name, "_group_") || LLVMGetNumArgOperands(call) == 0)
        return false;
    struct scl_taint taint = scl_check_taint(checker, LLVMGetOperand(call, 0));
    if (moves_between_items(name))
        move_between_items(checker, call);
    else if (combines_items(name))
        scl_check_use(checker, call, LLVMGetOperand(call, 0), "is combined with those of other work-items");
    else if (taint.bits && strstr(name, "_scan_") && scl_inspect_is_scalar(LLVMTypeOf(call)))
        scan(checker, call, name, taint);
    else if (taint.bits && !strcmp(name, "sub_group_ballot"))
        ballot(checker, call, taint);
    else if (taint.bits && counts_votes(name))
        spoil_if(checker, call, LLVMBuildIsNotNull(checker->builder, call_with(checker, call, taint.bits), ""),
                 taint.origin);
    else
        return false;
    return true;
}
