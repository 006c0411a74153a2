/* Follows unset bits through computations. Moves, shifts and logic are exact. Sums and products spoil the bits above an
 * unset one, unless a factor is zero, and anything else the whole element, unless intervals.c knows better. */
#include "compiler/check/instrumenter.h"

#include <llvm-c/Target.h>

LLVMTypeRef scl_check_bits_type(struct scl_instrumenter *checker, LLVMTypeRef type)
{
    struct scl_unit *unit = checker->unit;
    switch (LLVMGetTypeKind(type)) {
    case LLVMVectorTypeKind:
        return LLVMVectorType(scl_check_bits_type(checker, LLVMGetElementType(type)), LLVMGetVectorSize(type));
    case LLVMArrayTypeKind:
        return LLVMArrayType2(scl_check_bits_type(checker, LLVMGetElementType(type)), LLVMGetArrayLength2(type));
    case LLVMStructTypeKind: {
        unsigned count = LLVMCountStructElementTypes(type);
        LLVMTypeRef *members = SCL_NEW(unit, LLVMTypeRef, count);
        for (unsigned i = 0; i < count; i++)
            members[i] = scl_check_bits_type(checker, LLVMStructGetTypeAtIndex(type, i));
        return LLVMStructTypeInContext(unit->context, members, count, LLVMIsPackedStruct(type));
    }
    default:
        return scl_emit_int_type(unit, (unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(unit->module), type));
    }
}

struct scl_taint scl_check_taint(struct scl_instrumenter *checker, LLVMValueRef value)
{
    const struct scl_taint *taint = scl_map_get(&checker->taints, value);
    return taint ? *taint : (struct scl_taint){0};
}

void scl_check_set_taint(struct scl_instrumenter *checker, LLVMValueRef value, struct scl_taint taint)
{
    if (!taint.bits || LLVMIsNull(taint.bits))
        return;
    struct scl_taint *kept = SCL_NEW(checker->unit, struct scl_taint, 1);
    *kept = taint;
    scl_map_set(checker->unit, &checker->taints, value, kept);
}

LLVMValueRef scl_check_undefined_at(struct scl_instrumenter *checker, LLVMValueRef instruction, const char *what)
{
    uint64_t site =
        LLVMConstIntGetZExtValue(scl_check_site(checker, instruction, (struct scl_check_site){.what = what}));
    return scl_emit_i64(checker->unit, (int64_t)(site << SCL_ORIGIN_SITE_SHIFT | SCL_NO_ORIGIN));
}

static bool is_aggregate(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind || LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

LLVMValueRef scl_check_any(struct scl_instrumenter *checker, LLVMValueRef bits)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMTypeRef type = LLVMTypeOf(bits);
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        bits = scl_emit_named(checker->unit, "llvm.vector.reduce.or", LLVMGetElementType(type), &bits, 1);
    if (!is_aggregate(type))
        return LLVMBuildIsNotNull(builder, bits, "");
    LLVMValueRef any = LLVMConstNull(scl_emit_int_type(checker->unit, 1));
    for (unsigned i = 0; i < scl_inspect_member_count(type); i++)
        any = LLVMBuildOr(builder, scl_check_any(checker, LLVMBuildExtractValue(builder, bits, i, "")), any, "");
    return any;
}

static unsigned width_of(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

/* All ones where `flags`, which is one i1 or a vector of them, is true. */
static LLVMValueRef spread(struct scl_instrumenter *checker, LLVMValueRef flags, LLVMTypeRef type)
{
    if (!is_aggregate(type))
        return LLVMBuildSelect(checker->builder, flags, LLVMConstAllOnes(type), LLVMConstNull(type), "");
    LLVMValueRef bits = LLVMConstNull(type);
    for (unsigned i = 0; i < scl_inspect_member_count(type); i++) {
        LLVMTypeRef member = LLVMTypeOf(LLVMBuildExtractValue(checker->builder, bits, i, ""));
        bits = LLVMBuildInsertValue(checker->builder, bits, spread(checker, flags, member), i, "");
    }
    return bits;
}

/* That of the first operand that is unset. */
static LLVMValueRef origin_among(struct scl_instrumenter *checker, LLVMValueRef user, unsigned count)
{
    LLVMValueRef origin = NULL;
    while (count-- > 0) {
        struct scl_taint taint = scl_check_taint(checker, LLVMGetOperand(user, count));
        if (taint.bits && taint.origin != origin)
            origin =
                origin ? LLVMBuildSelect(checker->builder, scl_check_any(checker, taint.bits), taint.origin, origin, "")
                       : taint.origin;
    }
    return origin;
}

struct scl_taint scl_check_smear(struct scl_instrumenter *checker, LLVMValueRef user, unsigned count, LLVMTypeRef type,
                                 bool by_element)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef flags = NULL;
    unsigned width = width_of(type);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef bits = scl_check_taint(checker, LLVMGetOperand(user, i)).bits;
        if (!bits)
            continue;
        bool keeps_elements = by_element && width > 1 && width_of(LLVMTypeOf(bits)) == width;
        LLVMValueRef own = keeps_elements ? LLVMBuildIsNotNull(builder, bits, "") : scl_check_any(checker, bits);
        if (width > 1 && !keeps_elements)
            own = scl_emit_splat(checker->unit, own, width);
        flags = flags ? LLVMBuildOr(builder, flags, own, "") : own;
    }
    if (!flags)
        return (struct scl_taint){0};
    return (struct scl_taint){spread(checker, flags, scl_check_bits_type(checker, type)),
                              origin_among(checker, user, count)};
}

static LLVMValueRef bits_of(struct scl_instrumenter *checker, LLVMValueRef user, unsigned operand)
{
    LLVMValueRef value = LLVMGetOperand(user, operand), bits = scl_check_taint(checker, value).bits;
    return bits ? bits : LLVMConstNull(scl_check_bits_type(checker, LLVMTypeOf(value)));
}

/* An operand's value, which may be poison in the element that pads a vector of three. */
static LLVMValueRef value_of(struct scl_instrumenter *checker, LLVMValueRef user, unsigned operand)
{
    return LLVMBuildFreeze(checker->builder, LLVMGetOperand(user, operand), "");
}

/* A bit is set if the other operand decides it alone. */
static LLVMValueRef through_logic(struct scl_instrumenter *checker, LLVMValueRef instruction, bool decided_by_ones)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef result = LLVMBuildOr(builder, bits_of(checker, instruction, 0), bits_of(checker, instruction, 1), "");
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef value = value_of(checker, instruction, i);
        value = decided_by_ones ? LLVMBuildNot(builder, value, "") : value;
        result = LLVMBuildAnd(builder, result, LLVMBuildOr(builder, value, bits_of(checker, instruction, i), ""), "");
    }
    return result;
}

/* What is unset of the first two operands, unless either is a zero that is set. */
static LLVMValueRef bits_of_factors(struct scl_instrumenter *checker, LLVMValueRef product)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef bits = LLVMBuildOr(builder, bits_of(checker, product, 0), bits_of(checker, product, 1), "");
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef factor = LLVMGetOperand(product, i);
        if (!scl_check_taint(checker, LLVMGetOperand(product, 1 - i)).bits ||
            (LLVMIsAConstantInt(factor) && !LLVMIsNull(factor)))
            continue;
        LLVMValueRef possible = LLVMBuildOr(builder, value_of(checker, product, i), bits_of(checker, product, i), "");
        bits =
            LLVMBuildSelect(builder, LLVMBuildIsNull(builder, possible, ""), LLVMConstNull(LLVMTypeOf(bits)), bits, "");
    }
    return bits;
}

/* A constant power of two makes it a shift or a mask. Returns NULL for any other second operand. */
static LLVMValueRef through_power_of_two(struct scl_instrumenter *checker, LLVMValueRef instruction)
{
    LLVMValueRef power = LLVMGetOperand(instruction, 1);
    int64_t constant;
    if (!scl_inspect_constant(power, &constant) || constant <= 0 || constant & (constant - 1))
        return NULL;
    return LLVMBuildBinOp(checker->builder, scl_inspect_opcode(instruction), bits_of(checker, instruction, 0), power,
                          "");
}

/* One set bit that differs decides a test of equality. Returns NULL where there is no better rule than to smear. */
static LLVMValueRef through_comparison(struct scl_instrumenter *checker, LLVMValueRef test)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef first = bits_of(checker, test, 0);
    if (LLVMTypeOf(first) != LLVMTypeOf(LLVMGetOperand(test, 0)))
        return NULL;
    if (LLVMGetICmpPredicate(test) != LLVMIntEQ && LLVMGetICmpPredicate(test) != LLVMIntNE)
        return scl_check_through_threshold(checker, test);
    LLVMValueRef bits = LLVMBuildOr(builder, first, bits_of(checker, test, 1), "");
    LLVMValueRef difference = LLVMBuildXor(builder, value_of(checker, test, 0), value_of(checker, test, 1), "");
    LLVMValueRef is_open = LLVMBuildICmp(builder, LLVMIntEQ, LLVMBuildOr(builder, difference, bits, ""), bits, "");
    return LLVMBuildAnd(builder, LLVMBuildIsNotNull(builder, bits, ""), is_open, "");
}

/* The i1 that says whether both are one value, or were read from one place. NULL if that cannot be. */
static LLVMValueRef are_same(struct scl_instrumenter *checker, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef first = scl_check_taint(checker, a).origin, second = scl_check_taint(checker, b).origin;
    if (!first || !second || (a != b && !(LLVMIsALoadInst(a) && LLVMIsALoadInst(b))))
        return NULL;
    LLVMValueRef difference = LLVMBuildAnd(checker->builder, LLVMBuildXor(checker->builder, first, second, ""),
                                           scl_emit_i64(checker->unit, (INT64_C(1) << SCL_ORIGIN_SITE_SHIFT) - 1), "");
    return LLVMBuildIsNull(checker->builder, difference, "");
}

/* Takes the bits of `first` where the mask has zeros, and those of `second` elsewhere. */
static LLVMValueRef pick(struct scl_instrumenter *checker, LLVMValueRef first, LLVMValueRef second, LLVMValueRef user,
                         unsigned mask_operand)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef unsure = bits_of(checker, user, mask_operand);
    LLVMValueRef mask = LLVMBuildBitCast(builder, value_of(checker, user, mask_operand), LLVMTypeOf(unsure), "");
    first = LLVMBuildAnd(builder, first, LLVMBuildNot(builder, mask, ""), "");
    return LLVMBuildOr(builder, LLVMBuildOr(builder, first, LLVMBuildAnd(builder, second, mask, ""), ""), unsure, "");
}

/* `a ^ ((a ^ b) & mask)` is a bitselect, with the operands of each step in either order. */
static LLVMValueRef through_xor(struct scl_instrumenter *checker, LLVMValueRef merge, LLVMValueRef bits)
{
    for (unsigned order = 0; order < 8; order++) {
        unsigned kept = order & 1, mask = order >> 1 & 1, given = order >> 2;
        LLVMValueRef masked = LLVMGetOperand(merge, !kept);
        LLVMValueRef change = scl_inspect_opcode(masked) == LLVMAnd ? LLVMGetOperand(masked, !mask) : NULL;
        LLVMValueRef cancels = change && scl_inspect_opcode(change) == LLVMXor
                                   ? are_same(checker, LLVMGetOperand(merge, kept), LLVMGetOperand(change, !given))
                                   : NULL;
        if (cancels)
            bits = LLVMBuildSelect(
                checker->builder, cancels,
                pick(checker, bits_of(checker, merge, kept), bits_of(checker, change, given), masked, mask), bits, "");
    }
    return bits;
}

/* The upper and the odd half of a vector of three have a second component that it lacks. */
static bool is_half_of_three(LLVMValueRef value)
{
    return LLVMIsAShuffleVectorInst(value) && LLVMGetNumMaskElements(value) == 2 &&
           LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(value, 0))) == 3 && LLVMIsUndef(LLVMGetOperand(value, 1)) &&
           (unsigned)LLVMGetMaskValue(value, 1) >= 3;
}

static LLVMValueRef through_shuffle(struct scl_instrumenter *checker, LLVMValueRef shuffle)
{
    unsigned count = LLVMGetNumMaskElements(shuffle);
    LLVMValueRef *picks = SCL_NEW(checker->unit, LLVMValueRef, count),
                 *kept = SCL_NEW(checker->unit, LLVMValueRef, count);
    LLVMTypeRef element = LLVMGetElementType(scl_check_bits_type(checker, LLVMTypeOf(shuffle)));
    for (unsigned i = 0; i < count; i++) {
        int pick = LLVMGetMaskValue(shuffle, i);
        picks[i] = scl_emit_i32(checker->unit, pick < 0 ? 0 : pick);
        kept[i] = scl_emit_integer(element, pick < 0 ? 0 : -1);
    }
    LLVMValueRef bits = LLVMBuildShuffleVector(checker->builder, bits_of(checker, shuffle, 0),
                                               bits_of(checker, shuffle, 1), LLVMConstVector(picks, count), "");
    return LLVMBuildAnd(checker->builder, bits, LLVMConstVector(kept, count), "");
}

/* The same instruction, on the bits of its first `count` operands. Returns NULL if any other operand may be unset. */
static LLVMValueRef through_move(struct scl_instrumenter *checker, LLVMValueRef instruction, unsigned count)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef index = (int)count < LLVMGetNumOperands(instruction) ? LLVMGetOperand(instruction, count) : NULL;
    if (index && scl_check_taint(checker, index).bits)
        return NULL;
    LLVMValueRef first = bits_of(checker, instruction, 0), second = count > 1 ? bits_of(checker, instruction, 1) : NULL;
    switch (scl_inspect_opcode(instruction)) {
    case LLVMExtractElement:
        return LLVMBuildFreeze(builder, LLVMBuildExtractElement(builder, first, index, ""), "");
    case LLVMInsertElement:
        return LLVMBuildFreeze(builder, LLVMBuildInsertElement(builder, first, second, index, ""), "");
    case LLVMExtractValue:
        for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++)
            first = LLVMBuildExtractValue(builder, first, LLVMGetIndices(instruction)[i], "");
        return first;
    case LLVMInsertValue:
        return LLVMGetNumIndices(instruction) == 1
                   ? LLVMBuildInsertValue(builder, first, second, LLVMGetIndices(instruction)[0], "")
                   : NULL;
    default:
        return LLVMBuildFreeze(builder, LLVMBuildBinOp(builder, scl_inspect_opcode(instruction), first, index, ""), "");
    }
}

/* Returns NULL where there is no better rule than to smear. */
static LLVMValueRef derive(struct scl_instrumenter *checker, LLVMValueRef instruction)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMOpcode opcode = scl_inspect_opcode(instruction);
    LLVMTypeRef type = scl_check_bits_type(checker, LLVMTypeOf(instruction));
    switch (opcode) {
    case LLVMAnd:
    case LLVMOr:
        return through_logic(checker, instruction, opcode == LLVMOr);
    case LLVMXor:
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul: {
        if ((opcode == LLVMXor || opcode == LLVMSub) &&
            LLVMGetOperand(instruction, 0) == LLVMGetOperand(instruction, 1))
            return LLVMConstNull(type);
        LLVMValueRef shifted = opcode == LLVMMul ? through_power_of_two(checker, instruction) : NULL;
        if (shifted)
            return shifted;
        LLVMValueRef bits = opcode == LLVMMul ? bits_of_factors(checker, instruction)
                                              : LLVMBuildOr(builder, bits_of(checker, instruction, 0),
                                                            bits_of(checker, instruction, 1), "");
        if (opcode == LLVMXor)
            return through_xor(checker, instruction, bits);
        LLVMValueRef carries = opcode == LLVMMul ? NULL : scl_check_carries(checker, instruction);
        return LLVMBuildOr(builder, bits, carries ? carries : LLVMBuildNeg(builder, bits, ""), "");
    }
    case LLVMUDiv:
    case LLVMURem:
        return through_power_of_two(checker, instruction);
    case LLVMICmp:
        return through_comparison(checker, instruction);
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMExtractElement:
    case LLVMExtractValue:
        return through_move(checker, instruction, 1);
    case LLVMInsertElement:
    case LLVMInsertValue:
        return through_move(checker, instruction, 2);
    case LLVMShuffleVector:
        return through_shuffle(checker, instruction);
    case LLVMBitCast:
        return LLVMBuildBitCast(builder, bits_of(checker, instruction, 0), type, "");
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
    case LLVMFNeg:
        return LLVMBuildIntCast2(builder, bits_of(checker, instruction, 0), type, opcode == LLVMSExt, "");
    default:
        return NULL;
    }
}

static struct scl_taint through_select(struct scl_instrumenter *checker, LLVMValueRef select)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef condition = value_of(checker, select, 0), origin = origin_among(checker, select, 3);
    LLVMValueRef bits =
        LLVMBuildSelect(builder, condition, bits_of(checker, select, 1), bits_of(checker, select, 2), "");
    LLVMValueRef unsure = scl_check_taint(checker, LLVMGetOperand(select, 0)).bits;
    if (unsure && !is_aggregate(LLVMTypeOf(bits)))
        bits = LLVMBuildSelect(builder, unsure, LLVMConstAllOnes(LLVMTypeOf(bits)), bits, "");
    LLVMValueRef other = scl_check_taint(checker, LLVMGetOperand(select, 2)).origin;
    if (other && !unsure && scl_inspect_is(condition, LLVMIntegerTypeKind))
        origin = LLVMBuildSelect(builder, condition, origin, other, "");
    return (struct scl_taint){bits, origin};
}

static struct scl_taint through_half_of_three(struct scl_instrumenter *checker, LLVMValueRef shuffle)
{
    struct scl_unit *unit = checker->unit;
    struct scl_taint whole = scl_check_taint(checker, LLVMGetOperand(shuffle, 0));
    LLVMValueRef bits = through_shuffle(checker, shuffle);
    LLVMValueRef origin = scl_check_undefined_at(checker, shuffle, "past the end of a vector of three");
    if (whole.bits)
        origin = LLVMBuildSelect(unit->builder, scl_check_any(checker, bits), whole.origin, origin, "");
    LLVMValueRef all = LLVMConstAllOnes(LLVMGetElementType(LLVMTypeOf(bits)));
    return (struct scl_taint){LLVMBuildInsertElement(unit->builder, bits, all, scl_emit_i32(unit, 1), ""), origin};
}

void scl_check_propagate(struct scl_instrumenter *checker, LLVMValueRef instruction)
{
    if (is_half_of_three(instruction)) {
        scl_check_set_taint(checker, instruction, through_half_of_three(checker, instruction));
        return;
    }
    unsigned count = (unsigned)LLVMGetNumOperands(instruction);
    bool is_tainted = false;
    for (unsigned i = 0; i < count; i++)
        is_tainted |= scl_check_taint(checker, LLVMGetOperand(instruction, i)).bits != NULL;
    if (!is_tainted || !LLVMGetFirstUse(instruction))
        return;
    LLVMValueRef bits = derive(checker, instruction);
    scl_check_set_taint(checker, instruction,
                        bits ? (struct scl_taint){bits, origin_among(checker, instruction, count)}
                        : LLVMIsASelectInst(instruction)
                            ? through_select(checker, instruction)
                            : scl_check_smear(checker, instruction, count, LLVMTypeOf(instruction), true));
}

struct scl_taint scl_check_move_bits(struct scl_instrumenter *checker, LLVMValueRef call, unsigned count)
{
    LLVMValueRef origin = origin_among(checker, call, count), bits[2];
    if (!origin)
        return (struct scl_taint){0};
    for (unsigned i = 0; i < count; i++)
        bits[i] =
            LLVMBuildBitCast(checker->builder, bits_of(checker, call, i), LLVMTypeOf(LLVMGetOperand(call, i)), "");
    LLVMValueRef moved = scl_emit_clone(checker->unit, call);
    for (unsigned i = 0; i < count; i++)
        LLVMSetOperand(moved, i, bits[i]);
    return (struct scl_taint){
        LLVMBuildBitCast(checker->builder, moved, scl_check_bits_type(checker, LLVMTypeOf(call)), ""), origin};
}

static bool has_integers(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(scl_inspect_is(value, LLVMVectorTypeKind) ? LLVMGetElementType(type) : type) ==
           LLVMIntegerTypeKind;
}

/* Returns NULL where there is no better rule than to smear. */
static LLVMValueRef derive_call(struct scl_instrumenter *checker, LLVMValueRef call,
                                const struct scl_checked_builtin *builtin)
{
    uint32_t traits = builtin->traits;
    LLVMBuilderRef builder = checker->builder;
    unsigned count = LLVMGetNumArgOperands(call), moved_count = traits & SCL_CALL_MOVES_TWO ? 2 : 1;
    LLVMTypeRef type = scl_check_bits_type(checker, LLVMTypeOf(call));
    if (traits & SCL_CALL_PICKS_BITS)
        return pick(checker, bits_of(checker, call, 0), bits_of(checker, call, 1), call, 2);
    if (traits & SCL_CALL_IS_MONOTONIC)
        return scl_check_through_monotonic(checker, call, builtin);
    if (traits & SCL_CALL_MULTIPLIES) {
        LLVMValueRef bits = bits_of_factors(checker, call);
        bits = count > 2 ? LLVMBuildOr(builder, bits, bits_of(checker, call, 2), "") : bits;
        return spread(checker, LLVMBuildIsNotNull(builder, bits, ""), type);
    }
    if (!(traits & SCL_CALL_MOVES_BITS) || !has_integers(LLVMGetOperand(call, 0)))
        return NULL;
    LLVMValueRef bits = scl_check_move_bits(checker, call, moved_count).bits;
    for (unsigned i = moved_count; bits && i < count; i++) {
        LLVMValueRef unsure = scl_check_taint(checker, LLVMGetOperand(call, i)).bits;
        if (unsure)
            bits = LLVMBuildSelect(builder, LLVMBuildIsNotNull(builder, unsure, ""), LLVMConstAllOnes(type), bits, "");
    }
    return bits;
}

void scl_check_compute(struct scl_instrumenter *checker, LLVMValueRef call, const struct scl_checked_builtin *builtin)
{
    unsigned count = LLVMGetNumArgOperands(call);
    LLVMValueRef origin = LLVMGetFirstUse(call) ? origin_among(checker, call, count) : NULL;
    if (!origin)
        return;
    LLVMValueRef bits = derive_call(checker, call, builtin);
    scl_check_set_taint(
        checker, call,
        bits ? (struct scl_taint){bits, origin}
             : scl_check_smear(checker, call, count, LLVMTypeOf(call), !(builtin->traits & SCL_CALL_MIXES_COMPONENTS)));
}

void scl_check_use(struct scl_instrumenter *checker, LLVMValueRef instruction, LLVMValueRef value, const char *what)
{
    scl_check_use_taint(checker, instruction, scl_check_taint(checker, value), what);
}

void scl_check_use_taint(struct scl_instrumenter *checker, LLVMValueRef instruction, struct scl_taint taint,
                         const char *what)
{
    if (taint.bits)
        SCL_CHECK_CALL_IF(checker, scl_check_any(checker, taint.bits), NULL, SCL_HOST_CHECK_USE,
                          scl_check_site(checker, instruction, (struct scl_check_site){.what = what}), taint.origin);
}
