/* Rewrites the operations that mix a vector's components, which LLVM's scalariser would leave whole.
 *
 *     bitcast <2 x i16> %v to i32            =>   or (zext %v.0), (shl (zext %v.1), 16)
 *     llvm.vector.reduce.or(<2 x i32> %v)    =>   or %v.0, %v.1
 *
 * Requires: the plan splits vector types.   Ensures: no such cast or integer reduction is left, and the padding of a
 * stored 3-vector is zero.
 */
#include "compiler/vector/vector.h"

#include "compiler/ir/emit.h"
#include "compiler/ir/operation.h"

#include <llvm-c/Target.h>

enum { MOST_DEPTH = 4 };

static unsigned count_of(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

static LLVMTypeRef element_of(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

static unsigned element_bits(const struct scl_unit *unit, LLVMTypeRef type)
{
    return (unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(unit->module), element_of(type));
}

static LLVMValueRef component(struct scl_unit *unit, LLVMValueRef value, unsigned index)
{
    return scl_inspect_is(value, LLVMVectorTypeKind)
               ? LLVMBuildExtractElement(unit->builder, value, scl_emit_i64(unit, index), "")
               : value;
}

/* The `bits` bits of `source` that start at `first`, as an integer. */
static LLVMValueRef take_bits(struct scl_unit *unit, LLVMValueRef source, unsigned first, unsigned bits)
{
    LLVMBuilderRef builder = unit->builder;
    unsigned source_bits = element_bits(unit, LLVMTypeOf(source));
    LLVMTypeRef from = scl_emit_int_type(unit, source_bits), to = scl_emit_int_type(unit, bits);
    LLVMValueRef result = NULL;
    for (unsigned at = first; at < first + bits; at += source_bits - at % source_bits) {
        LLVMValueRef piece = LLVMBuildBitCast(builder, component(unit, source, at / source_bits), from, "");
        /* The padding of a 3-vector must not spoil its neighbours. */
        if (source_bits < bits)
            piece = LLVMBuildFreeze(builder, piece, "");
        piece = LLVMBuildLShr(builder, piece, scl_emit_integer(from, at % source_bits), "");
        piece = LLVMBuildShl(builder, LLVMBuildIntCast2(builder, piece, to, false, ""),
                             scl_emit_integer(to, at - first), "");
        result = result ? LLVMBuildOr(builder, result, piece, "") : piece;
    }
    return result;
}

static LLVMValueRef expand_cast(struct scl_unit *unit, LLVMValueRef cast)
{
    LLVMTypeRef type = LLVMTypeOf(cast);
    unsigned bits = element_bits(unit, type);
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < count_of(type); i++) {
        LLVMValueRef piece = take_bits(unit, LLVMGetOperand(cast, 0), i * bits, bits);
        piece = LLVMBuildBitCast(unit->builder, piece, element_of(type), "");
        result = element_of(type) == type
                     ? piece
                     : LLVMBuildInsertElement(unit->builder, result, piece, scl_emit_i64(unit, i), "");
    }
    return result;
}

static LLVMValueRef expand_reduction(struct scl_unit *unit, const struct scl_operation *operation, LLVMValueRef wide)
{
    LLVMValueRef result = component(unit, wide, 0);
    for (unsigned i = 1; i < count_of(LLVMTypeOf(wide)); i++)
        result = scl_operation_apply(unit, operation, result, component(unit, wide, i));
    return result;
}

/* LLVM tests whether any or all of a vector's conditions hold by comparing their bits. Returns NULL for other code. */
static LLVMValueRef expand_test(struct scl_unit *unit, LLVMValueRef test)
{
    LLVMValueRef bits = LLVMIsAICmpInst(test) ? LLVMIsABitCastInst(LLVMGetOperand(test, 0)) : NULL;
    if (!bits || !scl_inspect_is(bits, LLVMIntegerTypeKind) ||
        element_bits(unit, LLVMTypeOf(LLVMGetOperand(bits, 0))) > 1)
        return NULL;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    bool is_all = LLVMGetOperand(test, 1) == LLVMConstAllOnes(LLVMTypeOf(bits));
    if ((predicate != LLVMIntEQ && predicate != LLVMIntNE) || (!is_all && !LLVMIsNull(LLVMGetOperand(test, 1))))
        return NULL;
    LLVMValueRef result = expand_reduction(unit, scl_operation_named(is_all ? "and" : "or"), LLVMGetOperand(bits, 0));
    return is_all == (predicate == LLVMIntEQ) ? result : LLVMBuildNot(unit->builder, result, "");
}

static void expand_tests(struct scl_unit *unit, LLVMValueRef function)
{
    SCL_EACH_INSTRUCTION (instruction, function) {
        LLVMPositionBuilderBefore(unit->builder, instruction);
        LLVMValueRef expanded = expand_test(unit, instruction);
        if (expanded)
            scl_emit_replace(instruction, expanded);
    }
}

static bool regroups(LLVMValueRef instruction)
{
    if (!LLVMIsABitCastInst(instruction))
        return false;
    LLVMTypeRef from = LLVMTypeOf(LLVMGetOperand(instruction, 0)), to = LLVMTypeOf(instruction);
    return count_of(from) != count_of(to) || scl_inspect_is_scalar(from) != scl_inspect_is_scalar(to);
}

static bool is_undefined(LLVMValueRef vector, unsigned index, unsigned depth)
{
    int64_t place;
    if (LLVMIsAShuffleVectorInst(vector)) {
        int source = LLVMGetMaskValue(vector, index), count = (int)count_of(LLVMTypeOf(LLVMGetOperand(vector, 0)));
        return source == LLVMGetUndefMaskElem() ||
               (depth < MOST_DEPTH &&
                is_undefined(LLVMGetOperand(vector, source >= count), (unsigned)(source % count), depth + 1));
    }
    if (LLVMIsAInsertElementInst(vector))
        return depth < MOST_DEPTH && scl_inspect_constant(LLVMGetOperand(vector, 2), &place) && place != index &&
               is_undefined(LLVMGetOperand(vector, 0), index, depth + 1);
    LLVMValueRef element = LLVMIsAConstant(vector) ? LLVMGetAggregateElement(vector, index) : NULL;
    return element && LLVMIsUndef(element);
}

/* A 3-vector is stored as four components. If the last stayed undefined its store would be dropped, and the gap would
 * take a mask. */
static void define_padding(struct scl_unit *unit, LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0), last = scl_emit_i64(unit, 3);
    if (count_of(LLVMTypeOf(value)) == 4 && is_undefined(value, 3, 0))
        LLVMSetOperand(
            store, 0,
            LLVMBuildInsertElement(unit->builder, value, LLVMConstNull(element_of(LLVMTypeOf(value))), last, ""));
}

bool scl_vector_expand_casts(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    SCL_EACH_FUNCTION (function, unit->module)
        expand_tests(unit, function);
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_INSTRUCTION (instruction, function) {
            const char *reduction = scl_inspect_call(instruction, "llvm.vector.reduce.");
            const struct scl_operation *operation = reduction ? scl_operation_named(reduction) : NULL;
            LLVMPositionBuilderBefore(unit->builder, instruction);
            if (operation && operation->identity != SCL_IDENTITY_NONE)
                scl_emit_replace(instruction, expand_reduction(unit, operation, LLVMGetOperand(instruction, 0)));
            else if (regroups(instruction))
                scl_emit_replace(instruction, expand_cast(unit, instruction));
            else if (LLVMIsAStoreInst(instruction))
                define_padding(unit, instruction);
        }
    return true;
}
