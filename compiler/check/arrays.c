/* Marks the arrays that lie inside an object: a struct's members, and the rows of an array of arrays.
 *
 *     getelementptr [8 x float], ptr %row, 0, %x   =>   getelementptr [8 x float], (@scl.mark.array(%row, 32)), 0, %x
 *
 * A member bounds every pointer that is made from it. A row bounds only a subscript that is accessed on the spot, since
 * programs walk a whole tile from the address of its first element.
 *
 * Requires: variables are still in memory, so that a pointer that was kept in one does not look like a subscript.
 */
#include "compiler/check/instrumenter.h"

LLVMValueRef scl_check_mark_extent(struct scl_unit *unit, enum scl_primitive mark, LLVMValueRef pointer, uint64_t bytes)
{
    LLVMValueRef arguments[] = {pointer, scl_emit_i64(unit, (int64_t)bytes)};
    const char *space = scl_unit_format(unit, "%d", scl_inspect_space(pointer));
    return scl_primitive_emit_form(unit, mark, space, LLVMTypeOf(pointer), arguments, 2);
}

/* One of a single element may stand for more. */
static bool is_bounded_array(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMArrayTypeKind && LLVMGetArrayLength2(type) > 1;
}

static bool is_step_inwards(LLVMValueRef value)
{
    return LLVMIsAGetElementPtrInst(value) && LLVMGetNumOperands(value) == 3 &&
           LLVMIsConstant(LLVMGetOperand(value, 1)) && LLVMIsNull(LLVMGetOperand(value, 1));
}

static bool accesses_within(struct scl_unit *unit, LLVMValueRef user, LLVMValueRef pointer, uint64_t bytes)
{
    int64_t length;
    if (scl_inspect_address(user) == pointer)
        return scl_inspect_bytes(unit, scl_inspect_accessed_type(user)) <= bytes;
    if (scl_inspect_call(user, "llvm.mem"))
        return scl_inspect_constant(LLVMGetOperand(user, 2), &length) && (uint64_t)length <= bytes;
    const struct scl_checked_builtin *builtin = scl_check_builtin(unit, &(struct scl_map){0}, user);
    return builtin && builtin->treatment == SCL_TREAT_ATOMIC;
}

static bool is_only_accessed(struct scl_unit *unit, LLVMValueRef pointer, uint64_t bytes)
{
    SCL_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        bool leads_on = LLVMIsAAddrSpaceCastInst(user) || is_step_inwards(user);
        if (leads_on ? !is_only_accessed(unit, user, bytes) : !accesses_within(unit, user, pointer, bytes))
            return false;
    }
    return true;
}

/* The step to the first member of a global has been folded away. */
static bool indexes_inner_array(struct scl_unit *unit, LLVMValueRef gep)
{
    LLVMValueRef base = LLVMGetOperand(gep, 0);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    LLVMTypeRef whole = LLVMIsAGlobalVariable(base) ? LLVMGlobalGetValueType(base)
                        : LLVMIsAAllocaInst(base)   ? LLVMGetAllocatedType(base)
                                                    : NULL;
    if (!is_bounded_array(type) || scl_primitive_is(base, SCL_PRIMITIVE_MARK_ARRAY) ||
        (whole && scl_inspect_bytes(unit, whole) == scl_inspect_bytes(unit, type)))
        return false;
    if (LLVMIsAGlobalVariable(base) && LLVMGetTypeKind(whole) == LLVMStructTypeKind && !LLVMIsLiteralStruct(whole))
        return true;
    int64_t index;
    if (scl_inspect_constant(LLVMGetOperand(gep, 2), &index) && (uint64_t)index < LLVMGetArrayLength2(type))
        return false;
    return is_step_inwards(gep) && is_only_accessed(unit, gep, scl_inspect_bytes(unit, LLVMGetElementType(type)));
}

static void mark_step(struct scl_unit *unit, LLVMValueRef gep)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    if (indexes_inner_array(unit, gep)) {
        LLVMPositionBuilderBefore(unit->builder, gep);
        LLVMSetOperand(gep, 0,
                       scl_check_mark_extent(unit, SCL_PRIMITIVE_MARK_ARRAY, LLVMGetOperand(gep, 0),
                                             scl_inspect_bytes(unit, type)));
        return;
    }
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return;
    type = LLVMStructGetTypeAtIndex(type, (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(gep, 2)));
    if (!is_bounded_array(type))
        return;
    LLVMPositionBuilderBefore(unit->builder, LLVMGetNextInstruction(gep));
    LLVMValueRef mark = scl_check_mark_extent(unit, SCL_PRIMITIVE_MARK_ARRAY, gep, scl_inspect_bytes(unit, type));
    LLVMReplaceAllUsesWith(gep, mark);
    LLVMSetOperand(mark, 0, gep);
}

/* Inlining would fold away a read at a fixed place outside a constant, unless the constant's value is not known. */
static void keep_stray_read(struct scl_unit *unit, LLVMValueRef load)
{
    LLVMValueRef pointer = LLVMGetOperand(load, 0);
    uint64_t offset = 0;
    for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0)) {
        unsigned count;
        const struct scl_offset_term *terms = scl_inspect_offsets(unit, pointer, &count);
        for (unsigned i = 0; i < count; i++) {
            int64_t index = 1;
            if (terms[i].index && !scl_inspect_constant(terms[i].index, &index))
                return;
            offset += (uint64_t)index * (uint64_t)terms[i].bytes;
        }
    }
    if (!LLVMIsAGlobalVariable(pointer) || !LLVMIsGlobalConstant(pointer))
        return;
    uint64_t bytes = scl_inspect_bytes(unit, LLVMGlobalGetValueType(pointer));
    if (offset > bytes || scl_inspect_bytes(unit, LLVMTypeOf(load)) > bytes - offset)
        LLVMSetExternallyInitialized(pointer, true);
}

void scl_check_mark_arrays(struct scl_unit *unit, LLVMValueRef function)
{
    SCL_EACH_INSTRUCTION (instruction, function)
        if (LLVMIsAGetElementPtrInst(instruction) && LLVMGetNumOperands(instruction) == 3)
            mark_step(unit, instruction);
        else if (LLVMIsALoadInst(instruction))
            keep_stray_read(unit, instruction);
}
