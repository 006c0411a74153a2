/* Gives an access through a cast pointer the alignment that the language asks for.
 *
 *     *(uint *)bytes   is   load i32, ptr %bytes, align 1   =>   the same, align 4
 *
 * Requires: the module is as the front end left it.
 */
#include "compiler/check/instrumenter.h"

#include "compiler/ir/attribute.h"

#include <llvm-c/DebugInfo.h>

/* Takes a list of types, or a pointer or a typedef, and looks through those. */
static bool has_aligned_type(struct scl_unit *unit, LLVMValueRef node)
{
    unsigned count = node ? LLVMGetMDNodeNumOperands(node) : 0;
    LLVMValueRef *operands = SCL_NEW(unit, LLVMValueRef, count);
    if (count)
        LLVMGetMDNodeOperands(node, operands);
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef type = operands[i] ? LLVMValueAsMetadata(operands[i]) : NULL;
        if (type && LLVMGetMetadataKind(type) == LLVMDIDerivedTypeMetadataKind &&
            (LLVMDITypeGetAlignInBits(type) || has_aligned_type(unit, operands[i])))
            return true;
    }
    return false;
}

/* Whether the program casts to a type that states its own alignment. Clang's debug information lists those of casts. */
static bool states_alignment(struct scl_unit *unit)
{
    enum { TYPES_OPERAND = 5 };
    unsigned count = LLVMGetNamedMetadataNumOperands(unit->module, "llvm.dbg.cu");
    LLVMValueRef *sources = SCL_NEW(unit, LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(unit->module, "llvm.dbg.cu", sources);
    for (unsigned i = 0; i < count; i++)
        if (has_aligned_type(unit, scl_check_operand_of(unit, sources[i], TYPES_OPERAND)))
            return true;
    return false;
}

/* Clang knows the alignment of an array that is cast on the spot, and asks for no more. The language asks for that of
 * the new type, unless the access is to a member of a struct, which may be packed. */
static void align_as_cast(struct scl_unit *unit, LLVMValueRef access)
{
    LLVMValueRef pointer = scl_inspect_address(access);
    LLVMValueRef tag = LLVMGetMetadata(access, scl_attribute_metadata(unit, "tbaa"));
    uint64_t bytes = scl_inspect_bytes(unit, scl_inspect_accessed_type(access));
    if (LLVMGetAlignment(access) >= bytes || bytes & (bytes - 1) || !tag ||
        scl_check_operand_of(unit, tag, 0) != scl_check_operand_of(unit, tag, 1))
        return;
    while (LLVMIsAAddrSpaceCastInst(pointer) || (LLVMIsAGetElementPtrInst(pointer) && LLVMGetNumOperands(pointer) == 2))
        pointer = LLVMGetOperand(pointer, 0);
    LLVMTypeRef declared = scl_check_pointee(pointer);
    while (declared && LLVMGetTypeKind(declared) == LLVMArrayTypeKind)
        declared = LLVMGetElementType(declared);
    if (declared && LLVMGetTypeKind(declared) != LLVMStructTypeKind && scl_inspect_bytes(unit, declared) < bytes)
        LLVMSetAlignment(access, (unsigned)bytes);
}

void scl_check_align_casts(struct scl_unit *unit)
{
    if (states_alignment(unit))
        return;
    SCL_EACH_FUNCTION (function, unit->module)
        SCL_EACH_INSTRUCTION (access, function)
            if (scl_inspect_address(access))
                align_as_cast(unit, access);
}
