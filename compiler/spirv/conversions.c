/* Conversions between numbers, between pointers, and from one to the other. */
#include "compiler/spirv/reader.h"

#include "compiler/library/elements.h"

#include <llvm-c/Target.h>

static LLVMTypeKind kind_of(char sign)
{
    return sign == 'f' ? LLVMFloatTypeKind : LLVMIntegerTypeKind;
}

/* The rule's signs are the operand's and the result's, with 'f' for a real. Its code says that it always saturates. */
static LLVMValueRef number(struct scl_spirv_reader *reader)
{
    static const char *const roundings[] = {"_rte", "_rtz", "_rtp", "_rtn"};
    LLVMBuilderRef builder = reader->builder;
    char from = reader->rule->signs[0], to = reader->rule->signs[1];
    LLVMValueRef value = scl_spirv_value_of_kind(reader, 0, kind_of(from));
    LLVMTypeRef type = scl_spirv_result_like(reader, kind_of(to), value);
    const uint32_t *rounding = scl_spirv_decoration(reader->at, SpvDecorationFPRoundingMode);
    bool saturates =
        reader->rule->code || (to != 'f' && scl_spirv_decoration(reader->at, SpvDecorationSaturatedConversion));

    if (rounding && *rounding >= SCL_COUNT(roundings))
        scl_spirv_refuse(reader, "%u is not a rounding mode", *rounding);
    if (rounding || saturates) {
        const char *name = scl_unit_format(reader->unit, "convert_%s%s%s", scl_spirv_number_name(reader, type, to),
                                           saturates ? "_sat" : "", rounding ? roundings[*rounding] : "");
        return SCL_SPIRV_CALL(reader, name, type, scl_spirv_number(reader, value, from));
    }
    if (from == 'f')
        return to == 'f' ? LLVMBuildFPCast(builder, value, type, "")
                         : LLVMBuildCast(builder, to == 's' ? LLVMFPToSI : LLVMFPToUI, value, type, "");
    return to == 'f' ? LLVMBuildCast(builder, from == 's' ? LLVMSIToFP : LLVMUIToFP, value, type, "")
                     : LLVMBuildIntCast2(builder, value, type, from == 's', "");
}

/* Both names hold the width twice, as in intel_convert_bfloat164_as_ushort4. */
static LLVMValueRef bfloat16(struct scl_spirv_reader *reader)
{
    const char *type = scl_spirv_number_name(reader, scl_spirv_result_type(reader), 'u');
    const char *width = type + strcspn(type, "123456789");
    const char *name = reader->at->opcode == SCL_SPIRV_CONVERT_F_TO_BF16
                           ? scl_unit_format(reader->unit, "intel_convert_bfloat16%s_as_%s", width, type)
                           : scl_unit_format(reader->unit, "intel_convert_as_bfloat16%s_%s", width, type);
    return scl_spirv_call_with_operands(reader, name, 0, "u");
}

static LLVMValueRef pointer_to_integer(struct scl_spirv_reader *reader)
{
    LLVMValueRef pointer = scl_spirv_value_of_kind(reader, 0, LLVMPointerTypeKind);
    return LLVMBuildPtrToInt(reader->builder, pointer, scl_spirv_result_like(reader, LLVMIntegerTypeKind, pointer), "");
}

static LLVMValueRef integer_to_pointer(struct scl_spirv_reader *reader)
{
    LLVMValueRef address = scl_spirv_integer(reader, 0, 64);
    return LLVMBuildIntToPtr(reader->builder, address, scl_spirv_result_like(reader, LLVMPointerTypeKind, address), "");
}

static LLVMValueRef change_space(struct scl_spirv_reader *reader)
{
    LLVMValueRef pointer = scl_spirv_value_of_kind(reader, 0, LLVMPointerTypeKind);
    return LLVMBuildPointerCast(reader->builder, pointer, scl_spirv_result_like(reader, LLVMPointerTypeKind, pointer),
                                "");
}

static LLVMValueRef try_space(struct scl_spirv_reader *reader)
{
    enum scl_space space = scl_spirv_space(reader, scl_spirv_literal(reader, 1));
    LLVMValueRef pointer = scl_spirv_pointer(reader, 0, SCL_SPACE_GENERIC);
    const char *name = space == SCL_SPACE_GLOBAL  ? "__to_global"
                       : space == SCL_SPACE_LOCAL ? "__to_local"
                                                  : "__to_private";
    return scl_spirv_call_plain(reader, name, scl_emit_pointer_type(reader->unit, space), &pointer, 1);
}

static uint64_t bits_of(struct scl_spirv_reader *reader, LLVMTypeRef type)
{
    LLVMTypeKind kind = scl_spirv_kind(type);
    if (kind != LLVMIntegerTypeKind && kind != LLVMFloatTypeKind && kind != LLVMPointerTypeKind)
        scl_spirv_refuse(reader, "only numbers and pointers can be reinterpreted");
    return LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(reader->unit->module), type);
}

static LLVMValueRef reinterpret(struct scl_spirv_reader *reader)
{
    LLVMBuilderRef builder = reader->builder;
    LLVMValueRef value = scl_spirv_value(reader, 0);
    LLVMTypeRef type = scl_spirv_result_type(reader), address = scl_emit_int_type(reader->unit, 64);
    if (bits_of(reader, type) != bits_of(reader, LLVMTypeOf(value)))
        scl_spirv_refuse(reader, "the result differs in size from the operand");
    bool from_pointer = scl_inspect_is(value, LLVMPointerTypeKind);
    if (LLVMGetTypeKind(type) != LLVMPointerTypeKind)
        return LLVMBuildBitCast(builder, from_pointer ? LLVMBuildPtrToInt(builder, value, address, "") : value, type,
                                "");
    return from_pointer ? LLVMBuildPointerCast(builder, value, type, "")
                        : LLVMBuildIntToPtr(builder, LLVMBuildBitCast(builder, value, address, ""), type, "");
}

const struct scl_spirv_rule scl_spirv_conversion_rules[] = {
    {SpvOpConvertFToU, number, .signs = "fu"},
    {SpvOpConvertFToS, number, .signs = "fs"},
    {SpvOpConvertSToF, number, .signs = "sf"},
    {SpvOpConvertUToF, number, .signs = "uf"},
    {SpvOpUConvert, number, .signs = "uu"},
    {SpvOpSConvert, number, .signs = "ss"},
    {SpvOpFConvert, number, .signs = "ff"},
    {SpvOpSatConvertSToU, number, .code = true, .signs = "su"},
    {SpvOpSatConvertUToS, number, .code = true, .signs = "us"},
    {SpvOpConvertPtrToU, .translate = pointer_to_integer},
    {SpvOpConvertUToPtr, .translate = integer_to_pointer},
    {SpvOpPtrCastToGeneric, .translate = change_space},
    {SpvOpPtrCastToCrossWorkgroupINTEL, .translate = change_space},
    {SpvOpCrossWorkgroupCastToPtrINTEL, .translate = change_space},
    {SCL_SPIRV_CONVERT_F_TO_BF16, .translate = bfloat16},
    {SCL_SPIRV_CONVERT_BF16_TO_F, .translate = bfloat16},
    {SpvOpGenericCastToPtr, .translate = change_space},
    {SpvOpGenericCastToPtrExplicit, .translate = try_space},
    {SpvOpBitcast, .translate = reinterpret},
    {0},
};
