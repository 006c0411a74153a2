/* Finds the components of a vector that an access is about. Clang reads some by loading them all, and sets some by
 * loading the vector, changing it, and storing it all.
 *
 *     store (insertelement (load ptr %p), %x, 1), ptr %p    =>   the same, with !scl.components !{i32 2}
 *     store (insertelement (load ptr %p), %x, %i), ptr %p   =>   store %x, ptr (%p, which may reach one vector, + %i)
 *     extractelement (load ptr %p), %i                      =>   load ptr (%p, which may reach one vector, + %i)
 *
 * Requires: variables are still in memory, since a copy of a whole vector through one would look the same.
 */
#include "compiler/check/instrumenter.h"

#include "compiler/ir/attribute.h"

#define COMPONENTS_METADATA "scl.components"

static uint32_t picked_from(LLVMValueRef vector)
{
    uint32_t picked = 0;
    SCL_EACH_USE (use, vector) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAExtractElementInst(user))
            picked |= scl_components_at(LLVMGetOperand(user, 1), scl_components_count(vector));
        else if (LLVMIsAShuffleVectorInst(user) && LLVMIsUndef(LLVMGetOperand(user, 1)))
            for (unsigned i = 0; i < LLVMGetNumMaskElements(user); i++)
                picked |= (unsigned)LLVMGetMaskValue(user, i) < scl_components_count(vector)
                              ? 1U << LLVMGetMaskValue(user, i)
                              : 0;
        else
            return SCL_ALL_COMPONENTS;
    }
    return picked;
}

static void mark(struct scl_unit *unit, LLVMValueRef access, uint32_t components)
{
    LLVMValueRef number = scl_emit_i32(unit, components);
    LLVMSetMetadata(access, scl_attribute_metadata(unit, COMPONENTS_METADATA),
                    LLVMMDNodeInContext(unit->context, &number, 1));
}

uint32_t scl_check_components(struct scl_unit *unit, LLVMValueRef access)
{
    LLVMValueRef node = LLVMGetMetadata(access, scl_attribute_metadata(unit, COMPONENTS_METADATA)), number;
    if (!node)
        return SCL_ALL_COMPONENTS;
    LLVMGetMDNodeOperands(node, &number);
    return (uint32_t)LLVMConstIntGetZExtValue(number);
}

static LLVMValueRef address_in(struct scl_unit *unit, LLVMValueRef pointer, LLVMTypeRef vector, LLVMValueRef index)
{
    LLVMTypeRef element = LLVMGetElementType(vector);
    pointer = scl_check_mark_extent(unit, SCL_PRIMITIVE_MARK_VECTOR, pointer,
                                    LLVMGetVectorSize(vector) * scl_inspect_bytes(unit, element));
    return LLVMBuildGEP2(unit->builder, element, pointer, &index, 1, "");
}

/* A vector of three is loaded as four, and then cut. */
static LLVMValueRef uncut(LLVMValueRef vector)
{
    if (!LLVMIsAShuffleVectorInst(vector) || scl_components_count(vector) != 3 || !scl_inspect_has_one_use(vector))
        return vector;
    for (unsigned i = 0; i < 3; i++)
        if (LLVMGetMaskValue(vector, i) != (int)i)
            return vector;
    return scl_components_count(LLVMGetOperand(vector, 0)) == 4 ? LLVMGetOperand(vector, 0) : vector;
}

/* Where memory may have changed since the vector was loaded, a copy is indexed, under the same name. */
static void read_by_index(struct scl_unit *unit, LLVMValueRef extract)
{
    LLVMValueRef vector = LLVMGetOperand(extract, 0), whole = uncut(vector);
    LLVMValueRef from = LLVMIsALoadInst(whole) ? LLVMGetOperand(whole, 0) : NULL, pointer = from;
    LLVMPositionBuilderBefore(unit->builder, extract);
    if (!scl_components_is_fresh_load(whole, extract)) {
        unsigned name = scl_attribute_metadata(unit, SCL_NAME_METADATA);
        pointer = scl_emit_variable(unit, LLVMTypeOf(vector));
        if (from && LLVMIsAAllocaInst(from))
            LLVMSetMetadata(pointer, name, LLVMGetMetadata(from, name));
        scl_emit_store(unit, vector, pointer, 1);
    }
    LLVMValueRef address = address_in(unit, pointer, LLVMTypeOf(vector), LLVMGetOperand(extract, 1));
    scl_emit_replace(extract, scl_emit_load(unit, LLVMTypeOf(extract), address, 1));
    if (pointer == from) {
        if (vector != whole)
            LLVMInstructionEraseFromParent(vector);
        LLVMInstructionEraseFromParent(whole);
    } else if (from && scl_inspect_has_one_use(whole) && scl_inspect_has_one_use(vector)) {
        mark(unit, whole, 0); /* Which is read is not known yet, and to say all could make up a race. */
    }
}

static void write_by_index(struct scl_unit *unit, LLVMValueRef store)
{
    LLVMValueRef insert = LLVMGetOperand(store, 0);
    LLVMPositionBuilderBefore(unit->builder, store);
    LLVMSetOperand(store, 0, LLVMGetOperand(insert, 1));
    LLVMSetOperand(store, 1, address_in(unit, LLVMGetOperand(store, 1), LLVMTypeOf(insert), LLVMGetOperand(insert, 2)));
    LLVMSetAlignment(store, 1);
    LLVMInstructionEraseFromParent(insert);
}

static void narrow_store(struct scl_unit *unit, LLVMValueRef store)
{
    LLVMValueRef change = LLVMGetOperand(store, 0), load = scl_components_merged_load(store);
    if (!load)
        return;
    if (scl_components_changed_by(change) != SCL_ALL_COMPONENTS) {
        mark(unit, load, 0);
        mark(unit, store, scl_components_changed_by(change));
    } else if (LLVMIsAInsertElementInst(change)) {
        write_by_index(unit, store);
        LLVMInstructionEraseFromParent(load);
    }
}

void scl_check_find_components(struct scl_unit *unit, LLVMValueRef function)
{
    SCL_EACH_INSTRUCTION (at, function) {
        if (LLVMIsALoadInst(at) && scl_components_count(at) && picked_from(at) != SCL_ALL_COMPONENTS)
            mark(unit, at, picked_from(at));
        else if (LLVMIsAStoreInst(at) && scl_components_count(LLVMGetOperand(at, 0)))
            narrow_store(unit, at);
        else if (LLVMIsAExtractElementInst(at) && scl_components_count(LLVMGetOperand(at, 0)) &&
                 scl_components_at(LLVMGetOperand(at, 1), scl_components_count(LLVMGetOperand(at, 0))) ==
                     SCL_ALL_COMPONENTS)
            read_by_index(unit, at);
    }
}
