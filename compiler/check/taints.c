/* Follows unset bits through computations. Moves, shifts and logic are exact. Sums and products spoil the bits above an
 * unset one, and anything else the whole element. */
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
        LLVMValueRef bits =
            LLVMBuildOr(builder, bits_of(checker, instruction, 0), bits_of(checker, instruction, 1), "");
        return opcode == LLVMXor ? bits : LLVMBuildOr(builder, bits, LLVMBuildNeg(builder, bits, ""), "");
    }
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

void scl_check_propagate(struct scl_instrumenter *checker, LLVMValueRef instruction)
{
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

void scl_check_use(struct scl_instrumenter *checker, LLVMValueRef instruction, LLVMValueRef value, const char *what)
{
    struct scl_taint taint = scl_check_taint(checker, value);
    if (taint.bits)
        SCL_CHECK_CALL_IF(checker, scl_check_any(checker, taint.bits), NULL, SCL_HOST_CHECK_USE,
                          scl_check_site(checker, instruction, (struct scl_check_site){.what = what}), taint.origin);
}
