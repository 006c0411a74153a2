/* Builds vectors, arrays and structs, takes them apart, and chooses between values. */
#include "compiler/spirv/reader.h"

#include "compiler/library/elements.h"

/* LLVM spells out each member of a constant that is changed, so a huge one would exhaust memory. */
enum { MOST_MEMBERS = 1 << 20 };

static void check_index(struct scl_spirv_reader *reader, LLVMValueRef whole, uint32_t index)
{
    uint64_t count = scl_inspect_member_count(LLVMTypeOf(whole));
    if (index >= count)
        scl_spirv_refuse(reader, "a composite has no member %u", index);
    if (count > MOST_MEMBERS)
        scl_spirv_refuse(reader, "an array of more than %d elements can only be reached through a pointer",
                         MOST_MEMBERS);
}

LLVMValueRef scl_spirv_extract(struct scl_spirv_reader *reader, LLVMValueRef whole, uint32_t index)
{
    check_index(reader, whole, index);
    return scl_inspect_is(whole, LLVMVectorTypeKind)
               ? LLVMBuildExtractElement(reader->builder, whole, scl_emit_i64(reader->unit, index), "")
               : LLVMBuildExtractValue(reader->builder, whole, index, "");
}

LLVMValueRef scl_spirv_insert(struct scl_spirv_reader *reader, LLVMValueRef whole, uint32_t index, LLVMValueRef part)
{
    check_index(reader, whole, index);
    if (LLVMTypeOf(part) != scl_inspect_member_type(LLVMTypeOf(whole), index))
        scl_spirv_refuse(reader, "member %u of a composite has another type", index);
    return scl_inspect_is(whole, LLVMVectorTypeKind)
               ? LLVMBuildInsertElement(reader->builder, whole, part, scl_emit_i64(reader->unit, index), "")
               : LLVMBuildInsertValue(reader->builder, whole, part, index, "");
}

static LLVMValueRef blank_result(struct scl_spirv_reader *reader)
{
    return LLVMGetUndef(scl_spirv_sized_type(reader, reader->at->type));
}

static LLVMValueRef construct(struct scl_spirv_reader *reader)
{
    LLVMValueRef whole = blank_result(reader);
    for (unsigned i = 0, filled = 0; i < reader->at->count; i++) {
        LLVMValueRef part = scl_spirv_value(reader, i);
        if (scl_inspect_is(whole, LLVMVectorTypeKind) && scl_inspect_is(part, LLVMVectorTypeKind))
            for (unsigned c = 0; c < scl_elements_count(LLVMTypeOf(part)); c++)
                whole = scl_spirv_insert(reader, whole, filled++, scl_spirv_extract(reader, part, c));
        else
            whole = scl_spirv_insert(reader, whole, filled++, part);
    }
    return whole;
}

static LLVMValueRef extract(struct scl_spirv_reader *reader)
{
    LLVMValueRef value = scl_spirv_value(reader, 0);
    for (unsigned i = 1; i < reader->at->count; i++)
        value = scl_spirv_extract(reader, value, scl_spirv_literal(reader, i));
    return value;
}

/* Follows the indices from operand `first` on. */
static LLVMValueRef insert_into(struct scl_spirv_reader *reader, LLVMValueRef whole, unsigned first)
{
    uint32_t index = scl_spirv_literal(reader, first);
    LLVMValueRef part = first + 1 == reader->at->count
                            ? scl_spirv_value(reader, 0)
                            : insert_into(reader, scl_spirv_extract(reader, whole, index), first + 1);
    return scl_spirv_insert(reader, whole, index, part);
}

static LLVMValueRef insert(struct scl_spirv_reader *reader)
{
    return insert_into(reader, scl_spirv_value(reader, 1), 2);
}

static LLVMValueRef shuffle(struct scl_spirv_reader *reader)
{
    LLVMValueRef first = scl_spirv_value(reader, 0), second = scl_spirv_value(reader, 1), whole = blank_result(reader);
    unsigned first_count = scl_elements_count(LLVMTypeOf(first));
    for (unsigned i = 2; i < reader->at->count; i++) {
        uint32_t index = scl_spirv_literal(reader, i);
        if (index != UINT32_MAX)
            whole = scl_spirv_insert(reader, whole, i - 2,
                                     index < first_count ? scl_spirv_extract(reader, first, index)
                                                         : scl_spirv_extract(reader, second, index - first_count));
    }
    return whole;
}

static LLVMValueRef first_vector(struct scl_spirv_reader *reader)
{
    LLVMValueRef vector = scl_spirv_value(reader, 0);
    if (!scl_inspect_is(vector, LLVMVectorTypeKind))
        scl_spirv_refuse(reader, "operand 1 must be a vector");
    return vector;
}

static LLVMValueRef extract_dynamic(struct scl_spirv_reader *reader)
{
    return LLVMBuildExtractElement(reader->builder, first_vector(reader), scl_spirv_integer(reader, 1, 64), "");
}

static LLVMValueRef insert_dynamic(struct scl_spirv_reader *reader)
{
    LLVMValueRef vector = first_vector(reader);
    return LLVMBuildInsertElement(reader->builder, vector,
                                  scl_spirv_value_of_type(reader, 1, LLVMGetElementType(LLVMTypeOf(vector))),
                                  scl_spirv_integer(reader, 2, 64), "");
}

static LLVMValueRef copy(struct scl_spirv_reader *reader)
{
    return scl_spirv_value(reader, 0);
}

/* Types that match logically are one type to LLVM, unless a struct in only one of them is packed. */
static LLVMValueRef repack(struct scl_spirv_reader *reader, LLVMValueRef value, LLVMTypeRef type)
{
    if (LLVMTypeOf(value) == type)
        return value;
    if (!scl_inspect_member_count(type) ||
        scl_inspect_member_count(type) != scl_inspect_member_count(LLVMTypeOf(value)))
        scl_spirv_refuse(reader, "the result type does not fit the operand");
    LLVMValueRef whole = LLVMGetUndef(type);
    for (unsigned i = 0; i < scl_inspect_member_count(type); i++)
        whole = scl_spirv_insert(reader, whole, i,
                                 repack(reader, scl_spirv_extract(reader, value, i), scl_inspect_member_type(type, i)));
    return whole;
}

static LLVMValueRef copy_logical(struct scl_spirv_reader *reader)
{
    return repack(reader, scl_spirv_value(reader, 0), scl_spirv_sized_type(reader, reader->at->type));
}

static LLVMValueRef choose(struct scl_spirv_reader *reader)
{
    LLVMTypeRef type = scl_spirv_result_type(reader), truth = scl_emit_int_type(reader->unit, 1);
    if (scl_inspect_is(scl_spirv_value(reader, 0), LLVMVectorTypeKind))
        truth = LLVMVectorType(truth, scl_elements_count(type));
    return LLVMBuildSelect(reader->builder, scl_spirv_value_of_type(reader, 0, truth),
                           scl_spirv_value_of_type(reader, 1, type), scl_spirv_value_of_type(reader, 2, type), "");
}

const struct scl_spirv_rule scl_spirv_composite_rules[] = {
    {SpvOpCompositeConstruct, .translate = construct},
    {SpvOpSampledImage, .translate = construct},
    {SpvOpCompositeExtract, .translate = extract},
    {SpvOpCompositeInsert, .translate = insert},
    {SpvOpVectorShuffle, .translate = shuffle},
    {SpvOpVectorExtractDynamic, .translate = extract_dynamic},
    {SpvOpVectorInsertDynamic, .translate = insert_dynamic},
    {SpvOpCopyObject, .translate = copy},
    {SpvOpExpectKHR, .translate = copy},
    {SCL_SPIRV_ARITHMETIC_FENCE, .translate = copy},
    {SpvOpFPGARegINTEL, .translate = copy},
    {SpvOpCopyLogical, .translate = copy_logical},
    {SpvOpSelect, .translate = choose},
    {0},
};
