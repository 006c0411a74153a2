/* Loads, stores, copies, and arithmetic on pointers. */
#include "compiler/spirv/reader.h"

#include <llvm-c/Target.h>

/* An array or a struct of at most this size moves member by member, which the vector engine can widen. */
enum { LARGEST_SPLIT_BYTES = 512 };

enum {
    KNOWN_ACCESS_BITS = SpvMemoryAccessVolatileMask | SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask |
                        SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask
};

struct access {
    LLVMValueRef pointer;
    LLVMTypeRef type;
    unsigned alignment;
    bool is_volatile;
};

static LLVMTargetDataRef layout(const struct scl_spirv_reader *reader)
{
    return LLVMGetModuleDataLayout(reader->unit->module);
}

/* A pointer to void moves by bytes. */
static LLVMTypeRef pointee_of(struct scl_spirv_reader *reader, unsigned index)
{
    struct scl_spirv_instruction *type = scl_spirv_pointee(reader, scl_spirv_operand(reader, index)->type);
    return type->opcode == SpvOpTypeVoid ? scl_emit_int_type(reader->unit, 8) : scl_spirv_sized_type(reader, type);
}

/* The pointer in operand `index`, with the memory operands that start at `*next`, if there are any. */
static struct access access_of(struct scl_spirv_reader *reader, unsigned index, LLVMTypeRef type, unsigned *next)
{
    struct access access = {scl_spirv_value_of_kind(reader, index, LLVMPointerTypeKind), type,
                            LLVMABIAlignmentOfType(layout(reader), type), false};
    uint32_t mask = *next < reader->at->count ? scl_spirv_literal(reader, (*next)++) : 0;
    access.is_volatile = mask & SpvMemoryAccessVolatileMask;
    if (mask & SpvMemoryAccessAlignedMask)
        access.alignment = scl_spirv_alignment(scl_spirv_literal(reader, (*next)++));
    *next += !!(mask & SpvMemoryAccessAliasScopeINTELMaskMask) + !!(mask & SpvMemoryAccessNoAliasINTELMaskMask);
    if (mask & ~(uint32_t)KNOWN_ACCESS_BITS)
        scl_spirv_lack(reader, "the device does not support these memory operands");
    return access;
}

static bool splits(const struct scl_spirv_reader *reader, LLVMTypeRef type)
{
    return (LLVMGetTypeKind(type) == LLVMStructTypeKind || LLVMGetTypeKind(type) == LLVMArrayTypeKind) &&
           scl_inspect_bytes(reader->unit, type) <= LARGEST_SPLIT_BYTES;
}

static struct access member_of(struct scl_spirv_reader *reader, struct access whole, unsigned index)
{
    struct access member = whole;
    member.type = scl_inspect_member_type(whole.type, index);
    uint64_t offset = LLVMGetTypeKind(whole.type) == LLVMStructTypeKind
                          ? LLVMOffsetOfElement(layout(reader), whole.type, index)
                          : index * scl_inspect_bytes(reader->unit, member.type);
    member.pointer = scl_emit_offset(reader->unit, whole.pointer, scl_emit_i64(reader->unit, (int64_t)offset));
    member.alignment = 1U << __builtin_ctzll(offset | whole.alignment);
    return member;
}

/* As in Clang's code, a bool is a byte in memory. */
static LLVMTypeRef stored_type(const struct scl_spirv_reader *reader, LLVMTypeRef type)
{
    return type == scl_emit_int_type(reader->unit, 1) ? scl_emit_int_type(reader->unit, 8) : type;
}

static LLVMValueRef load_from(struct scl_spirv_reader *reader, struct access from)
{
    if (splits(reader, from.type)) {
        LLVMValueRef whole = LLVMGetPoison(from.type);
        for (unsigned i = 0; scl_inspect_bytes(reader->unit, from.type) && i < scl_inspect_member_count(from.type); i++)
            whole = scl_spirv_insert(reader, whole, i, load_from(reader, member_of(reader, from, i)));
        return whole;
    }
    LLVMValueRef value = scl_emit_load(reader->unit, stored_type(reader, from.type), from.pointer, from.alignment);
    LLVMSetVolatile(value, from.is_volatile);
    return LLVMTypeOf(value) == from.type ? value : LLVMBuildIsNotNull(reader->builder, value, "");
}

static void store_to(struct scl_spirv_reader *reader, struct access to, LLVMValueRef value)
{
    if (splits(reader, to.type)) {
        for (unsigned i = 0; scl_inspect_bytes(reader->unit, to.type) && i < scl_inspect_member_count(to.type); i++)
            store_to(reader, member_of(reader, to, i), scl_spirv_extract(reader, value, i));
        return;
    }
    if (stored_type(reader, to.type) != to.type)
        value = LLVMBuildZExt(reader->builder, value, stored_type(reader, to.type), "");
    LLVMSetVolatile(scl_emit_store(reader->unit, value, to.pointer, to.alignment), to.is_volatile);
}

static LLVMValueRef load(struct scl_spirv_reader *reader)
{
    return load_from(reader, access_of(reader, 0, pointee_of(reader, 0), &(unsigned){1}));
}

static LLVMValueRef store(struct scl_spirv_reader *reader)
{
    struct access to = access_of(reader, 0, pointee_of(reader, 0), &(unsigned){2});
    store_to(reader, to, scl_spirv_value_of_type(reader, 1, to.type));
    return NULL;
}

static LLVMValueRef copy(struct scl_spirv_reader *reader)
{
    bool is_sized = reader->at->opcode == SpvOpCopyMemorySized;
    LLVMTypeRef type = is_sized ? scl_emit_int_type(reader->unit, 8) : pointee_of(reader, 0);
    LLVMValueRef bytes = is_sized ? scl_spirv_integer(reader, 2, 64)
                                  : scl_emit_i64(reader->unit, (int64_t)scl_inspect_bytes(reader->unit, type));
    unsigned first = is_sized ? 3 : 2, next = first;
    struct access to = access_of(reader, 0, type, &next);
    /* A lone set of memory operands is for both pointers. */
    struct access from = access_of(reader, 1, type, next < reader->at->count ? &next : &first);
    LLVMValueRef call = LLVMBuildMemCpy(reader->builder, to.pointer, to.alignment, from.pointer, from.alignment, bytes);
    LLVMSetOperand(call, 3, scl_emit_integer(scl_emit_int_type(reader->unit, 1), to.is_volatile || from.is_volatile));
    return NULL;
}

static LLVMValueRef signed_index(struct scl_spirv_reader *reader, unsigned index)
{
    LLVMValueRef value = scl_spirv_value(reader, index);
    if (!scl_inspect_is(value, LLVMIntegerTypeKind))
        scl_spirv_refuse(reader, "an index must be a scalar integer");
    return LLVMBuildIntCast2(reader->builder, value, scl_emit_int_type(reader->unit, 64), true, "");
}

enum { HAS_ELEMENT = 1, IN_BOUNDS = 2 };

static LLVMValueRef access_chain(struct scl_spirv_reader *reader)
{
    LLVMValueRef base = scl_spirv_value_of_kind(reader, 0, LLVMPointerTypeKind);
    LLVMGEPNoWrapFlags flags = reader->rule->code & IN_BOUNDS ? LLVMGEPFlagInBounds : 0;
    LLVMTypeRef whole = pointee_of(reader, 0), type = whole;
    LLVMValueRef *indices = SCL_NEW(reader->unit, LLVMValueRef, reader->at->count);
    unsigned next = 1, count = 0;
    indices[count++] = reader->rule->code & HAS_ELEMENT ? signed_index(reader, next++) : scl_emit_i64(reader->unit, 0);

    for (; next < reader->at->count && LLVMGetTypeKind(type) != LLVMVectorTypeKind; next++) {
        bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
        uint64_t member = is_struct ? scl_spirv_constant(reader, scl_spirv_literal(reader, next)) : 0;
        if (member >= scl_inspect_member_count(type))
            scl_spirv_refuse(reader, "operand %u names no member", next + 1);
        indices[count++] = is_struct ? scl_emit_i32(reader->unit, (int64_t)member) : signed_index(reader, next);
        type = scl_inspect_member_type(type, (unsigned)member);
    }
    struct scl_spirv_instruction *result = scl_spirv_pointee(reader, reader->at->type);
    if (next + 1 < reader->at->count)
        scl_spirv_refuse(reader, "operand %u names no member", next + 2);
    if (count > 1 && scl_spirv_type(reader, result) != (next < reader->at->count ? LLVMGetElementType(type) : type))
        scl_spirv_refuse(reader, "the result does not point to the type that the indices reach");
    base = LLVMBuildGEPWithNoWrapFlags(reader->builder, whole, base, indices, count, "", flags);
    if (next >= reader->at->count)
        return base;
    LLVMValueRef component = signed_index(reader, next);
    return LLVMBuildGEPWithNoWrapFlags(reader->builder, LLVMGetElementType(type), base, &component, 1, "", flags);
}

static LLVMValueRef compare(struct scl_spirv_reader *reader)
{
    LLVMValueRef left = scl_spirv_value_of_kind(reader, 0, LLVMPointerTypeKind);
    return LLVMBuildICmp(reader->builder, reader->rule->code, left,
                         scl_spirv_value_of_type(reader, 1, LLVMTypeOf(left)), "");
}

static LLVMValueRef difference(struct scl_spirv_reader *reader)
{
    LLVMValueRef left = scl_spirv_value_of_kind(reader, 0, LLVMPointerTypeKind);
    LLVMValueRef elements = LLVMBuildPtrDiff2(reader->builder, pointee_of(reader, 0), left,
                                              scl_spirv_value_of_type(reader, 1, LLVMTypeOf(left)), "");
    return LLVMBuildIntCast2(reader->builder, elements, scl_spirv_result_like(reader, LLVMIntegerTypeKind, elements),
                             true, "");
}

static LLVMValueRef size_of(struct scl_spirv_reader *reader)
{
    LLVMTypeRef type = scl_spirv_result_type(reader);
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        scl_spirv_refuse(reader, "the result must be a scalar integer");
    return scl_emit_integer(type, (int64_t)scl_inspect_bytes(reader->unit, pointee_of(reader, 0)));
}

const struct scl_spirv_rule scl_spirv_memory_rules[] = {
    {SpvOpLoad, .translate = load},
    {SpvOpStore, .translate = store},
    {SpvOpCopyMemory, .translate = copy},
    {SpvOpCopyMemorySized, .translate = copy},
    {SpvOpAccessChain, .translate = access_chain},
    {SpvOpInBoundsAccessChain, access_chain, .code = IN_BOUNDS},
    {SpvOpPtrAccessChain, access_chain, .code = HAS_ELEMENT},
    {SpvOpInBoundsPtrAccessChain, access_chain, .code = HAS_ELEMENT | IN_BOUNDS},
    {SpvOpPtrEqual, compare, .code = LLVMIntEQ},
    {SpvOpPtrNotEqual, compare, .code = LLVMIntNE},
    {SpvOpPtrDiff, .translate = difference},
    {SpvOpSizeOf, .translate = size_of},
    {0},
};
