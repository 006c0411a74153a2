/* Finds the components of a vector that an access is about. Clang reads some by loading them all, and sets some by
 * loading the vector, changing it, and storing it all.
 *
 *     store (insertelement (load ptr %p), %x, 1), ptr %p    =>   the same, with !scl.components !{i32 2}
 *     store (insertelement (load ptr %p), %x, %i), ptr %p   =>   store %x, ptr (%p, which may reach one vector, + %i)
 *     extractelement (load ptr %p), %i                      =>   load ptr (%p, which may reach one vector, + %i)
 *
 * Requires: variables are still in memory, since a copy of a whole vector through one would look the same.
 */
#include "compiler/check/checker.h"

#include "compiler/ir/attribute.h"

#define COMPONENTS_METADATA "scl.components"

enum { MOST_COMPONENTS = 16 };

static unsigned width_of(LLVMValueRef value)
{
    return scl_inspect_is(value, LLVMVectorTypeKind) ? LLVMGetVectorSize(LLVMTypeOf(value)) : 0;
}

static bool has_one_use(LLVMValueRef value)
{
    return LLVMGetFirstUse(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

/* Whether `load` is only for the sake of `user`, and memory is still the same there. */
static bool is_fresh_load(LLVMValueRef load, LLVMValueRef user)
{
    if (!LLVMIsALoadInst(load) || !has_one_use(load))
        return false;
    LLVMValueRef at = load;
    while (at && at != user && !LLVMIsAStoreInst(at) && !LLVMIsACallInst(at))
        at = LLVMGetNextInstruction(at);
    return at == user;
}

/* The load of the same vector that a store's value is one change of, or NULL. */
static LLVMValueRef merged_load(LLVMValueRef store)
{
    LLVMValueRef change = LLVMGetOperand(store, 0);
    if (!(LLVMIsAInsertElementInst(change) || LLVMIsAShuffleVectorInst(change)) || !has_one_use(change))
        return NULL;
    LLVMValueRef load = LLVMGetOperand(change, 0);
    return is_fresh_load(load, store) && LLVMGetOperand(load, 0) == LLVMGetOperand(store, 1) &&
                   LLVMTypeOf(load) == LLVMTypeOf(change)
               ? load
               : NULL;
}

static uint32_t component_at(LLVMValueRef index, unsigned width)
{
    int64_t constant;
    return scl_inspect_constant(index, &constant) && (uint64_t)constant < width ? 1U << constant : SCL_ALL_COMPONENTS;
}

static uint32_t changed_by(LLVMValueRef change)
{
    unsigned width = width_of(change);
    if (LLVMIsAInsertElementInst(change))
        return component_at(LLVMGetOperand(change, 2), width);
    uint32_t changed = 0;
    for (unsigned i = 0; i < width; i++) {
        int pick = LLVMGetMaskValue(change, i);
        if (pick != (int)i && pick < (int)width)
            return SCL_ALL_COMPONENTS;
        changed |= (uint32_t)(pick != (int)i) << i;
    }
    return changed ? changed : SCL_ALL_COMPONENTS;
}

static uint32_t picked_from(LLVMValueRef vector)
{
    uint32_t picked = 0;
    SCL_EACH_USE (use, vector) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAExtractElementInst(user))
            picked |= component_at(LLVMGetOperand(user, 1), width_of(vector));
        else if (LLVMIsAShuffleVectorInst(user) && LLVMIsUndef(LLVMGetOperand(user, 1)))
            for (unsigned i = 0; i < LLVMGetNumMaskElements(user); i++)
                picked |= (unsigned)LLVMGetMaskValue(user, i) < width_of(vector) ? 1U << LLVMGetMaskValue(user, i) : 0;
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
    pointer = scl_check_mark_array(unit, pointer, LLVMGetVectorSize(vector) * scl_inspect_bytes(unit, element));
    return LLVMBuildGEP2(unit->builder, element, pointer, &index, 1, "");
}

/* A vector of three is loaded as four, and then cut. */
static LLVMValueRef uncut(LLVMValueRef vector)
{
    if (!LLVMIsAShuffleVectorInst(vector) || width_of(vector) != 3 || !has_one_use(vector))
        return vector;
    for (unsigned i = 0; i < 3; i++)
        if (LLVMGetMaskValue(vector, i) != (int)i)
            return vector;
    return width_of(LLVMGetOperand(vector, 0)) == 4 ? LLVMGetOperand(vector, 0) : vector;
}

/* Where memory may have changed since the vector was loaded, a copy is indexed, under the same name. */
static void read_by_index(struct scl_unit *unit, LLVMValueRef extract)
{
    LLVMValueRef vector = LLVMGetOperand(extract, 0), whole = uncut(vector);
    LLVMValueRef from = LLVMIsALoadInst(whole) ? LLVMGetOperand(whole, 0) : NULL, pointer = from;
    LLVMPositionBuilderBefore(unit->builder, extract);
    if (!is_fresh_load(whole, extract)) {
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
    } else if (from && has_one_use(whole) && has_one_use(vector)) {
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
    LLVMValueRef change = LLVMGetOperand(store, 0), load = merged_load(store);
    if (!load)
        return;
    if (changed_by(change) != SCL_ALL_COMPONENTS) {
        mark(unit, load, 0);
        mark(unit, store, changed_by(change));
    } else if (LLVMIsAInsertElementInst(change)) {
        write_by_index(unit, store);
        LLVMInstructionEraseFromParent(load);
    }
}

static bool has_components(struct scl_unit *unit, LLVMValueRef vector)
{
    return width_of(vector) > 1 && width_of(vector) <= MOST_COMPONENTS &&
           LLVMGetElementType(LLVMTypeOf(vector)) != scl_emit_int_type(unit, 1);
}

void scl_check_find_components(struct scl_unit *unit, LLVMValueRef function)
{
    SCL_EACH_INSTRUCTION (at, function) {
        if (LLVMIsALoadInst(at) && has_components(unit, at) && picked_from(at) != SCL_ALL_COMPONENTS)
            mark(unit, at, picked_from(at));
        else if (LLVMIsAStoreInst(at) && has_components(unit, LLVMGetOperand(at, 0)))
            narrow_store(unit, at);
        else if (LLVMIsAExtractElementInst(at) && has_components(unit, LLVMGetOperand(at, 0)) &&
                 component_at(LLVMGetOperand(at, 1), width_of(LLVMGetOperand(at, 0))) == SCL_ALL_COMPONENTS)
            read_by_index(unit, at);
    }
}
