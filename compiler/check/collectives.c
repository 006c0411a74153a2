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

/* The lane that the call reads, as a word. It may be one that no sub-group has. Intel's shuffles of two values go on
 * into the second. */
static LLVMValueRef source_lane(struct scl_instrumenter *checker, LLVMValueRef call, uint32_t traits)
{
    struct scl_unit *unit = checker->unit;
    LLVMBuilderRef builder = unit->builder;
    unsigned first = traits & SCL_CALL_MOVES_TWO ? 2 : 1;
    int64_t size = checker->lowering->variant->sub_group_size;
    LLVMValueRef last = scl_emit_i64(unit, size - 1);
    LLVMValueRef given = scl_check_word(checker, LLVMBuildFreeze(builder, LLVMGetOperand(call, first), ""));
    LLVMValueRef own = scl_check_word(checker, LLVMGetParam(checker->lowering->item, SCL_ITEM_LINEAR_ID));
    own = LLVMBuildAnd(builder, own, last, "");
    if (traits & SCL_CALL_FROM_LANE)
        return given;
    LLVMValueRef lane = LLVMBuildBinOp(builder,
                                       traits & SCL_CALL_FROM_XOR     ? LLVMXor
                                       : traits & SCL_CALL_FROM_BELOW ? LLVMSub
                                                                      : LLVMAdd,
                                       own, given, "");
    if (traits & SCL_CALL_ROTATES) {
        if (LLVMGetNumArgOperands(call) > 2)
            last = LLVMBuildSub(builder, scl_check_word(checker, LLVMGetOperand(call, 2)), scl_emit_i64(unit, 1), "");
        return LLVMBuildXor(builder, own, LLVMBuildAnd(builder, LLVMBuildXor(builder, own, lane, ""), last, ""), "");
    }
    if (!(traits & SCL_CALL_MOVES_TWO))
        return lane;
    LLVMValueRef further =
        LLVMBuildAdd(builder, lane, scl_emit_i64(unit, traits & SCL_CALL_FROM_BELOW ? size : -size), "");
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULE, lane, last, ""), lane, further, "");
}

static LLVMValueRef is_active(struct scl_instrumenter *checker, LLVMValueRef lane)
{
    struct scl_unit *unit = checker->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef bit = LLVMBuildLShr(builder, scl_check_active_lanes(checker),
                                     LLVMBuildAnd(builder, lane, scl_emit_i64(unit, 63), ""), "");
    bit = LLVMBuildTrunc(builder, bit, scl_emit_int_type(unit, 1), "");
    return LLVMBuildAnd(builder, bit, LLVMBuildICmp(builder, LLVMIntULT, lane, scl_emit_i64(unit, 64), ""), "");
}

static void move_between_items(struct scl_instrumenter *checker, LLVMValueRef call, uint32_t traits)
{
    LLVMBuilderRef builder = checker->builder;
    unsigned count = traits & SCL_CALL_MOVES_TWO ? 2 : 1;
    for (unsigned i = count; i < LLVMGetNumArgOperands(call); i++)
        scl_check_use(checker, call, LLVMGetOperand(call, i), "chooses a work-item");
    struct scl_taint taint = scl_check_move_bits(checker, call, count);
    if (traits &
        (SCL_CALL_FROM_LANE | SCL_CALL_FROM_XOR | SCL_CALL_FROM_ABOVE | SCL_CALL_FROM_BELOW | SCL_CALL_ROTATES)) {
        LLVMTypeRef type = scl_check_bits_type(checker, LLVMTypeOf(call));
        LLVMValueRef is_there = is_active(checker, source_lane(checker, call, traits));
        LLVMValueRef origin = scl_check_undefined_at(checker, call, "a work-item that is not there");
        taint.origin = taint.bits ? LLVMBuildSelect(builder, is_there, taint.origin, origin, "") : origin;
        taint.bits = LLVMBuildSelect(builder, is_there, taint.bits ? taint.bits : LLVMConstNull(type),
                                     LLVMConstAllOnes(type), "");
    }
    scl_check_set_taint(checker, call, taint);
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
        move_between_items(checker, call, builtin->traits);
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
