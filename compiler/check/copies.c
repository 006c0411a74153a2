/* Hands copies and fills of memory to the host, and works out which of their bytes are padding. */
#include "compiler/check/checker.h"

#include "compiler/ir/attribute.h"

#include <llvm-c/Target.h>
#include <stddef.h>
#include <string.h>

/* The type that a pointer was made to point to, or NULL. */
static LLVMTypeRef pointee_of(LLVMValueRef pointer)
{
    while (LLVMIsAAddrSpaceCastInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    if (LLVMIsAAllocaInst(pointer))
        return LLVMGetAllocatedType(pointer);
    if (LLVMIsAGlobalVariable(pointer))
        return LLVMGlobalGetValueType(pointer);
    if (!LLVMIsAGetElementPtrInst(pointer))
        return NULL;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(pointer);
    for (unsigned i = 2; i < (unsigned)LLVMGetNumOperands(pointer); i++)
        type = LLVMGetTypeKind(type) == LLVMStructTypeKind
                   ? LLVMStructGetTypeAtIndex(type, (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(pointer, i)))
                   : LLVMGetElementType(type);
    return type;
}

/* Any byte of a union may be past the member that was set. */
static void mark_data(struct scl_unit *unit, LLVMTypeRef type, char *is_data)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(unit->module);
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
        const char *name = LLVMGetStructName(type);
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type) && !(name && scl_check_starts(name, "union.")); i++)
            mark_data(unit, LLVMStructGetTypeAtIndex(type, i), is_data + LLVMOffsetOfElement(layout, type, i));
    } else if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
        for (uint64_t i = 0; i < LLVMGetArrayLength2(type); i++)
            mark_data(unit, LLVMGetElementType(type), is_data + i * scl_inspect_bytes(unit, LLVMGetElementType(type)));
    } else {
        memset(is_data, true, LLVMStoreSizeOfType(layout, type));
    }
}

/* Clang spells out some padding as arrays of bytes, which only its list of the fields tells from data. */
static void unmark_between_fields(struct scl_unit *unit, LLVMValueRef fields, char *is_data, uint64_t bytes)
{
    unsigned count = LLVMGetMDNodeNumOperands(fields);
    LLVMValueRef *triples = SCL_NEW(unit, LLVMValueRef, count);
    LLVMGetMDNodeOperands(fields, triples);
    uint64_t end = 0;
    for (unsigned i = 0; i <= count; i += 3) {
        uint64_t start = i < count ? LLVMConstIntGetZExtValue(triples[i]) : bytes;
        if (end < start && start <= bytes)
            memset(is_data + end, false, start - end);
        end = i < count ? start + LLVMConstIntGetZExtValue(triples[i + 1]) : bytes;
    }
}

static const char *find_data(struct scl_unit *unit, LLVMValueRef copy, uint64_t bytes)
{
    for (unsigned i = 0; i < 2 && bytes > 0 && bytes <= SCL_CHECK_SCRATCH_BYTES; i++) {
        LLVMTypeRef type = pointee_of(LLVMGetOperand(copy, i));
        if (!type || scl_inspect_bytes(unit, type) != bytes)
            continue;
        char *is_data = SCL_NEW(unit, char, bytes);
        mark_data(unit, type, is_data);
        LLVMValueRef fields = LLVMGetMetadata(copy, scl_attribute_metadata(unit, SCL_FIELDS_METADATA));
        if (fields)
            unmark_between_fields(unit, fields, is_data, bytes);
        return is_data;
    }
    return NULL;
}

static struct scl_checked_access check_side(struct scl_checker *checker, LLVMValueRef call, unsigned operand,
                                            struct scl_check_site site)
{
    LLVMAttributeRef alignment = scl_attribute_get(call, operand + 1, "align");
    site.alignment = alignment ? LLVMGetEnumAttributeValue(alignment) : 1;
    site.flags = SCL_SITE_COPIES | (operand ? SCL_SITE_READS : SCL_SITE_WRITES);
    return scl_check_access(checker, call, operand, site);
}

void scl_check_copy(struct scl_checker *checker, LLVMValueRef call)
{
    LLVMValueRef zero = LLVMConstNull(checker->word), length = LLVMGetOperand(call, 2);
    bool fills = scl_inspect_call(call, "llvm.memset.");
    struct scl_check_site site = {.bytes = LLVMIsAConstantInt(length) ? LLVMConstIntGetZExtValue(length) : 0};
    site.element_bytes = site.bytes;
    scl_check_pass(checker, offsetof(struct scl_check_item, bytes), length);
    struct scl_checked_access from = {.allowed_shadow = zero, .origin = zero};
    if (fills)
        scl_check_pass(checker, offsetof(struct scl_check_item, value), LLVMGetOperand(call, 1));
    else
        from = check_side(checker, call, 1, site);
    site.is_data = fills ? NULL : find_data(checker->unit, call, site.bytes);
    struct scl_checked_access to = check_side(checker, call, 0, site);
    SCL_CHECK_CALL(checker, "scl_host_check_copy", to.site, to.object, LLVMGetOperand(call, 0), to.allowed_shadow,
                   fills ? zero : LLVMGetOperand(call, 1), from.allowed_shadow, from.origin);
    LLVMInstructionEraseFromParent(call);
}
