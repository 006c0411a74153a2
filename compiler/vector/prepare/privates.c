/* Enlarges each private variable to serve every lane of the gang, so that the widener sees ordinary memory.
 *
 * A variable whose address goes nowhere, and whose accesses have one size, is laid out as [element][lane]: lanes that
 * use the same index then touch one vector. Any other gets a whole copy for each lane.
 *
 *     %a = alloca [8 x float]              =>   %all = alloca [8 x [16 x float]]
 *     %p = getelementptr float, %a, %i          %p = getelementptr [16 x float], (%all + 4 * lane), %i
 *
 * Requires: the gang is chosen.   Ensures: each alloca serves the whole gang, and a lane's address in it is affine.
 */
#include "compiler/vector/vector.h"

#include "compiler/ir/emit.h"

/* The pointers derived from one variable. */
struct derived_pointers {
    struct scl_values members;
    struct scl_map is_member;
    uint64_t element_bytes;
};

static void adopt(struct scl_unit *unit, struct derived_pointers *derived, LLVMValueRef pointer)
{
    if (scl_map_get(&derived->is_member, pointer))
        return;
    scl_map_set(unit, &derived->is_member, pointer, pointer);
    scl_values_add(unit, &derived->members, pointer);
}

static bool admit_use(struct scl_unit *unit, struct derived_pointers *derived, LLVMValueRef pointer, LLVMValueRef user)
{
    if (LLVMIsAGetElementPtrInst(user) || LLVMIsAPHINode(user) || LLVMIsASelectInst(user) ||
        LLVMIsAAddrSpaceCastInst(user) || LLVMIsAICmpInst(user)) {
        adopt(unit, derived, user);
        return true;
    }
    if (!scl_inspect_is_plain_access(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == pointer))
        return false;
    uint64_t bytes = scl_inspect_bytes(unit, scl_inspect_accessed_type(user));
    if (!derived->element_bytes)
        derived->element_bytes = bytes;
    return bytes == derived->element_bytes && LLVMGetAlignment(user) >= bytes;
}

static bool can_interleave(struct scl_unit *unit, struct derived_pointers *derived, LLVMValueRef variable)
{
    adopt(unit, derived, variable);
    for (unsigned i = 0; i < derived->members.count; i++) {
        LLVMValueRef member = derived->members.items[i];
        if (!LLVMIsAICmpInst(member))
            SCL_EACH_USE (use, member)
                if (!admit_use(unit, derived, member, LLVMGetUser(use)))
                    return false;
    }
    for (unsigned i = 0; i < derived->members.count; i++) {
        LLVMValueRef member = derived->members.items[i];
        for (int j = 0; j < LLVMGetNumOperands(member); j++) {
            LLVMValueRef operand = LLVMGetOperand(member, (unsigned)j);
            if (scl_inspect_is(operand, LLVMPointerTypeKind) && !scl_map_get(&derived->is_member, operand))
                return false;
        }
    }
    return derived->element_bytes && LLVMGetAlignment(variable) >= derived->element_bytes;
}

static void stretch(struct scl_unit *unit, LLVMValueRef gep, unsigned width)
{
    unsigned count;
    const struct scl_offset_term *terms = scl_inspect_offsets(unit, gep, &count);
    LLVMValueRef pointer = LLVMGetOperand(gep, 0);
    LLVMPositionBuilderBefore(unit->builder, gep);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef index = terms[i].index ? terms[i].index : scl_emit_i64(unit, 1);
        LLVMTypeRef step = scl_emit_bytes_type(unit, (uint64_t)terms[i].bytes * width);
        pointer = LLVMBuildGEP2(unit->builder, step, pointer, &index, 1, "");
    }
    scl_emit_replace(gep, pointer);
}

static void spread(struct scl_lowering *lowering, LLVMValueRef variable)
{
    struct scl_unit *unit = lowering->unit;
    unsigned width = scl_gang_items(lowering->gang), alignment = LLVMGetAlignment(variable);
    uint64_t bytes = (scl_inspect_alloca_bytes(unit, variable) + alignment - 1) / alignment * alignment;
    struct derived_pointers derived = {0};
    bool interleaved = can_interleave(unit, &derived, variable);
    for (unsigned i = 0; interleaved && i < derived.members.count; i++)
        if (LLVMIsAGetElementPtrInst(derived.members.items[i]))
            stretch(unit, derived.members.items[i], width);
    /* Copies a power of two apart would all fall in one set of the cache. */
    if (!interleaved && bytes % (UINT64_C(8) * SCL_CACHE_LINE_BYTES) == 0)
        bytes += alignment > SCL_CACHE_LINE_BYTES ? alignment : SCL_CACHE_LINE_BYTES;

    LLVMPositionBuilderBefore(unit->builder, variable);
    LLVMValueRef all = scl_emit_variable(unit, scl_emit_bytes_type(unit, bytes * width));
    LLVMSetAlignment(all, alignment > SCL_CACHE_LINE_BYTES ? alignment : SCL_CACHE_LINE_BYTES);
    LLVMValueRef lane =
        LLVMBuildSExt(unit->builder, LLVMGetParam(lowering->item, SCL_ITEM_LANE), scl_emit_int_type(unit, 64), "");
    LLVMTypeRef step = scl_emit_bytes_type(unit, interleaved ? derived.element_bytes : bytes);
    scl_emit_replace(variable, LLVMBuildGEP2(unit->builder, step, all, &lane, 1, ""));
}

bool scl_vector_spread_privates(struct scl_lowering *lowering)
{
    struct scl_values variables = scl_inspect_variables(lowering->unit, lowering->item);
    for (unsigned i = 0; i < variables.count && scl_gang_items(lowering->gang) > 1; i++)
        spread(lowering, variables.items[i]);
    return true;
}
