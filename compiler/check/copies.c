/* Hands copies and fills of memory to the host, and works out which of their bytes are padding. */
#include "compiler/check/instrumenter.h"

#include "compiler/ir/attribute.h"

#include <llvm-c/Target.h>
#include <string.h>

LLVMTypeRef scl_check_pointee(LLVMValueRef pointer)
{
    while (LLVMIsAAddrSpaceCastInst(pointer) || scl_primitive_is(pointer, SCL_PRIMITIVE_MARK_ARRAY))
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

static bool is_union(LLVMTypeRef type)
{
    const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
    return name && scl_check_starts(name, "union.");
}

/* The type of `bytes` bytes at a pointer, or NULL. The steps to a first element or member leave no trace. */
static LLVMTypeRef copied_type(struct scl_unit *unit, LLVMValueRef pointer, uint64_t bytes)
{
    LLVMTypeRef outer = scl_check_pointee(pointer), type = outer;
    while (type && scl_inspect_bytes(unit, type) > bytes)
        type = scl_inspect_member_count(type) && !is_union(type) ? scl_inspect_member_type(type, 0) : NULL;
    if (!type || scl_inspect_bytes(unit, type) != bytes)
        return NULL;
    /* An array of numbers may be mere room for structs. */
    return type == outer || LLVMGetTypeKind(type) == LLVMStructTypeKind ? type : NULL;
}

/* Any byte of a union may be past the member that was set. */
static void mark_data(struct scl_unit *unit, LLVMTypeRef type, char *is_data)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(unit->module);
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type) && !is_union(type); i++)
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

/* Clang calls a field "omnipotent char" if it is a union, an array or a vector, any of which may hold padding. */
static bool is_number_field(struct scl_unit *unit, LLVMValueRef tag)
{
    const char *type = scl_check_text_of(unit, scl_check_operand_of(unit, scl_check_operand_of(unit, tag, 0), 0));
    return *type && strcmp(type, "omnipotent char") != 0;
}

static void mark_number_fields(struct scl_unit *unit, LLVMValueRef fields, char *is_data, uint64_t bytes)
{
    unsigned count = LLVMGetMDNodeNumOperands(fields);
    LLVMValueRef *triples = SCL_NEW(unit, LLVMValueRef, count);
    LLVMGetMDNodeOperands(fields, triples);
    for (unsigned i = 0; i + 2 < count; i += 3) {
        uint64_t start = LLVMConstIntGetZExtValue(triples[i]), length = LLVMConstIntGetZExtValue(triples[i + 1]);
        if (start <= bytes && length <= bytes - start && is_number_field(unit, triples[i + 2]))
            memset(is_data + start, true, length);
    }
}

const char *scl_check_find_data(struct scl_unit *unit, LLVMValueRef copy, uint64_t bytes)
{
    if (bytes == 0 || bytes > SCL_CHECK_SINK_BYTES)
        return NULL;
    LLVMTypeRef type = copied_type(unit, LLVMGetOperand(copy, 0), bytes);
    type = type ? type : copied_type(unit, LLVMGetOperand(copy, 1), bytes);
    LLVMValueRef fields = LLVMGetMetadata(copy, scl_attribute_metadata(unit, SCL_FIELDS_METADATA));
    char *is_data = SCL_NEW(unit, char, bytes);
    if (type)
        mark_data(unit, type, is_data);
    if (fields)
        (type ? unmark_between_fields : mark_number_fields)(unit, fields, is_data, bytes);
    return type || memchr(is_data, true, bytes) ? is_data : NULL;
}

struct scl_check_site scl_check_describe_side(LLVMValueRef call, unsigned operand)
{
    LLVMValueRef length = LLVMGetOperand(call, 2);
    LLVMAttributeRef alignment = scl_attribute_get(call, operand + 1, "align");
    uint64_t bytes = LLVMIsAConstantInt(length) ? LLVMConstIntGetZExtValue(length) : 0;
    return (struct scl_check_site){.flags = SCL_SITE_COPIES | (operand ? SCL_SITE_READS : SCL_SITE_WRITES),
                                   .bytes = bytes,
                                   .alignment = alignment ? LLVMGetEnumAttributeValue(alignment) : 1,
                                   .element_bytes = bytes};
}

void scl_check_copy(struct scl_instrumenter *checker, LLVMValueRef call)
{
    LLVMValueRef length = LLVMGetOperand(call, 2);
    struct scl_check_site site = scl_check_describe_side(call, 0);
    if (scl_inspect_call(call, "llvm.memset.")) {
        struct scl_checked_access to = scl_check_locate(checker, call, 0, site, length);
        SCL_CHECK_CALL(checker, SCL_HOST_CHECK_FILL, to.site, to.bounds.object, to.bounds.start, to.bounds.bytes,
                       to.address, length, LLVMGetOperand(call, 1));
    } else {
        struct scl_check_site source = scl_check_describe_side(call, 1);
        source.flags |= scl_check_poll_flags(checker, call);
        struct scl_checked_access from = scl_check_access(checker, call, 1, source, length);
        site.is_data = scl_check_find_data(checker->unit, call, site.bytes);
        struct scl_checked_access to = scl_check_locate(checker, call, 0, site, length);
        SCL_CHECK_CALL(checker, SCL_HOST_CHECK_COPY, to.site, to.bounds.object, to.bounds.start, to.bounds.bytes,
                       to.address, length, from.address, from.allowed_shadow, from.origin);
    }
    LLVMInstructionEraseFromParent(call);
}
