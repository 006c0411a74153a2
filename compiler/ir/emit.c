/* Builds common sequences of instructions. */
#include "compiler/ir/emit.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/attribute.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

LLVMTypeRef scl_emit_int_type(const struct scl_unit *unit, unsigned bits)
{
    return LLVMIntTypeInContext(unit->context, bits);
}

LLVMTypeRef scl_emit_pointer_type(const struct scl_unit *unit, enum scl_space space)
{
    return LLVMPointerTypeInContext(unit->context, space);
}

LLVMTypeRef scl_emit_bytes_type(const struct scl_unit *unit, uint64_t bytes)
{
    return LLVMArrayType2(scl_emit_int_type(unit, 8), bytes);
}

LLVMValueRef scl_emit_i32(const struct scl_unit *unit, int64_t value)
{
    return scl_emit_integer(scl_emit_int_type(unit, 32), value);
}

LLVMValueRef scl_emit_i64(const struct scl_unit *unit, int64_t value)
{
    return scl_emit_integer(scl_emit_int_type(unit, 64), value);
}

LLVMValueRef scl_emit_integer(LLVMTypeRef type, int64_t value)
{
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
        LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
        LLVMValueRef first = scl_emit_integer(LLVMGetElementType(type), value);
        LLVMValueRef one = LLVMConstVector(&first, 1);
        return LLVMConstShuffleVector(one, one, LLVMConstNull(LLVMVectorType(i32, LLVMGetVectorSize(type))));
    }
    unsigned bits = LLVMGetIntTypeWidth(type);
    if (bits >= 64)
        return LLVMConstInt(type, (uint64_t)value, true);
    return LLVMConstInt(type, (uint64_t)value & ((UINT64_C(1) << bits) - 1), false);
}

LLVMValueRef scl_emit_ramp(struct scl_unit *unit, LLVMTypeRef element, unsigned count, int64_t first, int64_t step)
{
    LLVMValueRef *elements = SCL_NEW(unit, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        elements[i] = scl_emit_integer(element, first + step * i);
    return LLVMConstVector(elements, count);
}

LLVMValueRef scl_emit_splat(struct scl_unit *unit, LLVMValueRef scalar, unsigned count)
{
    LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), count));
    LLVMValueRef first = LLVMBuildInsertElement(unit->builder, empty, scalar, scl_emit_i64(unit, 0), "");
    LLVMValueRef zeros = LLVMConstNull(LLVMVectorType(scl_emit_int_type(unit, 32), count));
    return LLVMBuildShuffleVector(unit->builder, first, empty, zeros, "");
}

LLVMValueRef scl_emit_slice(struct scl_unit *unit, LLVMValueRef vector, unsigned count, unsigned first, unsigned step)
{
    unsigned size = LLVMGetVectorSize(LLVMTypeOf(vector));
    if (count == size && first == 0 && step == 1)
        return vector;
    LLVMValueRef *picks = SCL_NEW(unit, LLVMValueRef, count);
    for (unsigned i = 0, at = first; i < count; i++, at += step)
        picks[i] = at < size ? scl_emit_i32(unit, at) : LLVMGetPoison(scl_emit_int_type(unit, 32));
    return LLVMBuildShuffleVector(unit->builder, vector, LLVMGetPoison(LLVMTypeOf(vector)),
                                  LLVMConstVector(picks, count), "");
}

LLVMValueRef scl_emit_shift_up(struct scl_unit *unit, LLVMValueRef vector, LLVMValueRef fill, unsigned distance)
{
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(vector));
    LLVMValueRef picks = scl_emit_ramp(unit, scl_emit_int_type(unit, 32), count, count - distance, 1);
    return LLVMBuildShuffleVector(unit->builder, fill, vector, picks, "");
}

LLVMValueRef scl_emit_concatenate(struct scl_unit *unit, const LLVMValueRef *vectors, unsigned count)
{
    if (count == 1)
        return vectors[0];
    unsigned size = LLVMGetVectorSize(LLVMTypeOf(vectors[0])), low_count = (count + 1) / 2;
    LLVMValueRef low = scl_emit_concatenate(unit, vectors, low_count);
    LLVMValueRef high = scl_emit_concatenate(unit, vectors + low_count, count - low_count);
    high = scl_emit_slice(unit, high, low_count * size, 0, 1);
    LLVMValueRef picks = scl_emit_ramp(unit, scl_emit_int_type(unit, 32), count * size, 0, 1);
    return LLVMBuildShuffleVector(unit->builder, low, high, picks, "");
}

LLVMValueRef scl_emit_offset(struct scl_unit *unit, LLVMValueRef pointer, LLVMValueRef bytes)
{
    if (LLVMIsNull(bytes) && !scl_inspect_is(bytes, LLVMVectorTypeKind))
        return pointer;
    return LLVMBuildGEP2(unit->builder, scl_emit_int_type(unit, 8), pointer, &bytes, 1, "");
}

LLVMValueRef scl_emit_load(struct scl_unit *unit, LLVMTypeRef type, LLVMValueRef pointer, unsigned alignment)
{
    LLVMValueRef load = LLVMBuildLoad2(unit->builder, type, pointer, "");
    LLVMSetAlignment(load, alignment);
    return load;
}

LLVMValueRef scl_emit_store(struct scl_unit *unit, LLVMValueRef value, LLVMValueRef pointer, unsigned alignment)
{
    LLVMValueRef store = LLVMBuildStore(unit->builder, value, pointer);
    LLVMSetAlignment(store, alignment);
    return store;
}

LLVMValueRef scl_emit_variable(struct scl_unit *unit, LLVMTypeRef type)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit->builder)));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return variable;
}

LLVMValueRef scl_emit_read(struct scl_unit *unit, LLVMValueRef variable)
{
    return LLVMBuildLoad2(unit->builder, LLVMGetAllocatedType(variable), variable, "");
}

LLVMValueRef scl_emit_call(struct scl_unit *unit, LLVMValueRef function, LLVMValueRef *arguments)
{
    LLVMValueRef call = LLVMBuildCall2(unit->builder, LLVMGlobalGetValueType(function), function, arguments,
                                       LLVMCountParams(function), "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

static LLVMTypeRef signature_of(struct scl_unit *unit, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef *types = SCL_NEW(unit, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    return LLVMFunctionType(result ? result : LLVMVoidTypeInContext(unit->context), types, count, false);
}

LLVMValueRef scl_emit_intrinsic(struct scl_unit *unit, unsigned id, LLVMTypeRef result, LLVMValueRef *arguments,
                                unsigned count)
{
    LLVMTypeRef signature = signature_of(unit, result, arguments, count);
    return scl_emit_call(unit, scl_ir_declare_intrinsic(unit->module, id, signature), arguments);
}

LLVMValueRef scl_emit_named(struct scl_unit *unit, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                            unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    if (id)
        return scl_emit_intrinsic(unit, id, result, arguments, count);
    LLVMTypeRef signature = signature_of(unit, result, arguments, count);
    return scl_emit_call(unit, LLVMGetOrInsertFunction(unit->module, name, strlen(name), signature), arguments);
}

LLVMValueRef scl_emit_binary(struct scl_unit *unit, const char *name, LLVMValueRef left, LLVMValueRef right)
{
    return scl_emit_named(unit, name, LLVMTypeOf(left), (LLVMValueRef[]){left, right}, 2);
}

LLVMValueRef scl_emit_lowest_bit(struct scl_unit *unit, LLVMValueRef bits)
{
    LLVMValueRef arguments[] = {bits, LLVMConstAllOnes(scl_emit_int_type(unit, 1))};
    return scl_emit_named(unit, "llvm.cttz", LLVMTypeOf(bits), arguments, 2);
}

void scl_emit_insert(struct scl_unit *unit, LLVMValueRef instruction)
{
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    LLVMInsertIntoBuilder(unit->builder, instruction);
    if (location)
        LLVMInstructionSetDebugLoc(instruction, location);
}

LLVMValueRef scl_emit_clone(struct scl_unit *unit, LLVMValueRef instruction)
{
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    scl_emit_insert(unit, copy);
    return copy;
}

static LLVMValueRef spread_like(struct scl_unit *unit, LLVMValueRef value, LLVMValueRef model)
{
    return LLVMTypeOf(value) == LLVMTypeOf(model) ? value
                                                  : scl_emit_splat(unit, value, LLVMGetVectorSize(LLVMTypeOf(model)));
}

/* The guard looks at the divisor alone, so that a uniform one stays uniform. */
LLVMValueRef scl_emit_total_division(struct scl_unit *unit, LLVMOpcode opcode, LLVMValueRef dividend,
                                     LLVMValueRef divisor)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(divisor);
    if (!LLVMIsConstant(divisor))
        divisor = LLVMBuildFreeze(builder, divisor, "");
    LLVMValueRef traps = LLVMBuildIsNull(builder, divisor, "");
    LLVMValueRef negates = LLVMBuildICmp(builder, LLVMIntEQ, divisor, LLVMConstAllOnes(type), "");
    if (opcode == LLVMSDiv || opcode == LLVMSRem)
        traps = LLVMBuildOr(builder, traps, negates, "");
    divisor = LLVMBuildSelect(builder, traps, scl_emit_integer(type, 1), divisor, "");
    LLVMValueRef result = LLVMBuildBinOp(builder, opcode, dividend, spread_like(unit, divisor, dividend), "");
    if (opcode != LLVMSDiv || LLVMIsNull(negates))
        return result;
    LLVMValueRef sign = spread_like(unit, LLVMBuildSExt(builder, negates, type, ""), dividend);
    return LLVMBuildSub(builder, LLVMBuildXor(builder, result, sign, ""), sign, "");
}

LLVMValueRef scl_emit_convergence(struct scl_unit *unit)
{
    LLVMValueRef call = scl_emit_named(unit, "llvm.sideeffect", NULL, NULL, 0);
    scl_attribute_add(unit, call, SCL_ON_FUNCTION, "convergent", 0);
    return call;
}

void scl_emit_replace(LLVMValueRef instruction, LLVMValueRef replacement)
{
    LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

LLVMBasicBlockRef scl_emit_block(struct scl_unit *unit, const char *name)
{
    LLVMBasicBlockRef block = LLVMCreateBasicBlockInContext(unit->context, name);
    LLVMInsertExistingBasicBlockAfterInsertBlock(unit->builder, block);
    return block;
}

LLVMValueRef scl_emit_function(struct scl_unit *unit, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(unit->module, name, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMPositionBuilderAtEnd(unit->builder, LLVMAppendBasicBlockInContext(unit->context, function, "entry"));
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    return function;
}

LLVMBasicBlockRef scl_emit_split_before(struct scl_unit *unit, LLVMValueRef instruction)
{
    /* Moving the head instead of the tail leaves the phis of the successors right. */
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(unit->context, tail, "");
    struct scl_values branches = scl_inspect_users(unit, LLVMBasicBlockAsValue(tail));
    for (unsigned i = 0; i < branches.count; i++)
        for (unsigned j = 0; j < LLVMGetNumSuccessors(branches.items[i]); j++)
            if (LLVMGetSuccessor(branches.items[i], j) == tail)
                LLVMSetSuccessor(branches.items[i], j, head);
    LLVMPositionBuilderAtEnd(unit->builder, head);
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    for (LLVMValueRef first; (first = LLVMGetFirstInstruction(tail)) != instruction;) {
        LLVMInstructionRemoveFromParent(first);
        LLVMInsertIntoBuilder(unit->builder, first);
    }
    return tail;
}

void scl_emit_likely_branch(struct scl_unit *unit, LLVMValueRef condition, LLVMBasicBlockRef usual,
                            LLVMBasicBlockRef rare)
{
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(unit->context, "branch_weights", strlen("branch_weights")),
                                 LLVMValueAsMetadata(scl_emit_i32(unit, 2000)),
                                 LLVMValueAsMetadata(scl_emit_i32(unit, 1))};
    LLVMSetMetadata(LLVMBuildCondBr(unit->builder, condition, usual, rare),
                    LLVMGetMDKindIDInContext(unit->context, "prof", strlen("prof")),
                    LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, weights, 3)));
}

struct scl_emit_loop scl_emit_loop_begin(struct scl_unit *unit, LLVMValueRef first)
{
    LLVMBasicBlockRef before = LLVMGetInsertBlock(unit->builder), header = scl_emit_block(unit, "loop");
    LLVMBuildBr(unit->builder, header);
    LLVMPositionBuilderAtEnd(unit->builder, header);
    LLVMValueRef counter = LLVMBuildPhi(unit->builder, LLVMTypeOf(first), "");
    LLVMAddIncoming(counter, &first, &before, 1);
    return (struct scl_emit_loop){header, counter};
}

void scl_emit_loop_end(struct scl_unit *unit, struct scl_emit_loop loop, int64_t step, LLVMValueRef limit)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(builder), after = scl_emit_block(unit, "after");
    LLVMValueRef next = LLVMBuildNUWAdd(builder, loop.counter, scl_emit_integer(LLVMTypeOf(loop.counter), step), "");
    LLVMSetNSW(next, true);
    LLVMAddIncoming(loop.counter, &next, &latch, 1);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, limit, ""), loop.header, after);
    LLVMPositionBuilderAtEnd(builder, after);
}

void scl_emit_stretch(struct scl_unit *unit, LLVMValueRef gep, unsigned factor)
{
    unsigned count;
    const struct scl_offset_term *terms = scl_inspect_offsets(unit, gep, &count);
    LLVMValueRef pointer = LLVMGetOperand(gep, 0);
    LLVMPositionBuilderBefore(unit->builder, gep);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef index = terms[i].index ? terms[i].index : scl_emit_i64(unit, 1);
        LLVMTypeRef step = scl_emit_bytes_type(unit, (uint64_t)terms[i].bytes * factor);
        pointer = LLVMBuildGEP2(unit->builder, step, pointer, &index, 1, "");
    }
    scl_emit_replace(gep, pointer);
}
