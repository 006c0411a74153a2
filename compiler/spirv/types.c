/* SPIR-V's types as LLVM's, and by their names in OpenCL C.
 *
 * Structs have no names, so that those of two modules are the same type when they are linked.
 */
#include "compiler/spirv/reader.h"

#include "compiler/library/elements.h"

#include <llvm-c/Target.h>

/* The operands of OpTypeImage. */
enum { SAMPLED_TYPE, DIM, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT, ACCESS, IMAGE_OPERANDS };

/* LLVM recurses over types. */
enum { DEEPEST_TYPE = 1024 };

/* Far more than any memory, and small enough that LLVM's count of an object's bits cannot wrap. */
#define LARGEST_OBJECT_BYTES ((uint64_t)1 << 44)

static LLVMTypeRef part(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *type, unsigned index)
{
    struct scl_spirv_instruction *inner = scl_spirv_find(reader, type->operands[index]);
    LLVMTypeRef made = scl_spirv_sized_type(reader, inner);
    if (inner->depth >= DEEPEST_TYPE)
        scl_spirv_lack(reader, "types are nested more than %d deep", DEEPEST_TYPE);
    if (inner->depth >= reader->at->depth)
        reader->at->depth = inner->depth + 1;
    return made;
}

static LLVMTypeRef *parts_from(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *type,
                               unsigned first)
{
    LLVMTypeRef *parts = SCL_NEW(reader->unit, LLVMTypeRef, type->count - first);
    for (unsigned i = first; i < type->count; i++)
        parts[i - first] = part(reader, type, i);
    return parts;
}

static LLVMTypeRef handle(struct scl_spirv_reader *reader, const char *name)
{
    return LLVMTargetExtTypeInContext(reader->unit->context, name, NULL, 0, NULL, 0);
}

static LLVMTypeRef image(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *type)
{
    scl_spirv_image_name(reader, type);
    LLVMTypeRef sampled = LLVMVoidTypeInContext(reader->unit->context);
    const uint32_t *is = type->operands;
    unsigned traits[] = {is[DIM], is[DEPTH] == 1, is[ARRAYED], 0, 0, 0, is[ACCESS]};
    return LLVMTargetExtTypeInContext(reader->unit->context, "spirv.Image", &sampled, 1, traits, 7);
}

static LLVMTypeRef vector(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *type)
{
    LLVMTypeRef component = part(reader, type, 0);
    uint32_t width = type->operands[1];
    if (LLVMGetTypeKind(component) == LLVMVectorTypeKind ||
        (scl_spirv_kind(component) != LLVMIntegerTypeKind && scl_spirv_kind(component) != LLVMFloatTypeKind))
        scl_spirv_lack(reader, "a vector's components must be numbers or booleans");
    if (width < 2 || width > 16 || (width != 3 && width & (width - 1)))
        scl_spirv_lack(reader, "a vector must have 2, 3, 4, 8 or 16 components");
    return LLVMVectorType(component, width);
}

/* An optimiser leaves odd widths, as in the selector of a switch. */
static LLVMTypeRef integer(struct scl_spirv_reader *reader, uint32_t bits)
{
    if (bits < 2 || bits > 64)
        scl_spirv_lack(reader, "an integer must have 2 to 64 bits");
    return scl_emit_int_type(reader->unit, bits);
}

/* A second operand names an encoding that is not IEEE 754's. */
static LLVMTypeRef real(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *type)
{
    LLVMContextRef context = reader->unit->context;
    uint32_t bits = type->operands[0];
    if (type->count > 1 || (bits != 16 && bits != 32 && bits != 64))
        scl_spirv_lack(reader, "the only floating-point types are half, float and double");
    return bits == 16   ? LLVMHalfTypeInContext(context)
           : bits == 32 ? LLVMFloatTypeInContext(context)
                        : LLVMDoubleTypeInContext(context);
}

static LLVMTypeRef signature(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *type)
{
    struct scl_spirv_instruction *result = scl_spirv_find(reader, type->operands[0]);
    return LLVMFunctionType(result->opcode == SpvOpTypeVoid ? scl_spirv_type(reader, result) : part(reader, type, 0),
                            parts_from(reader, type, 1), type->count - 1, false);
}

static unsigned access_of(struct scl_spirv_reader *reader, uint32_t access)
{
    if (access > SpvAccessQualifierReadWrite)
        scl_spirv_refuse(reader, "%u is not an access qualifier", access);
    return access;
}

static LLVMTypeRef array(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *type)
{
    LLVMTypeRef element = part(reader, type, 0);
    uint64_t length = scl_spirv_constant(reader, type->operands[1]), bytes;
    if (length == 0)
        scl_spirv_refuse(reader, "an array's length is 0");
    if (__builtin_mul_overflow(length, scl_inspect_bytes(reader->unit, element), &bytes) ||
        bytes > LARGEST_OBJECT_BYTES)
        scl_spirv_refuse(reader, "an array is too large");
    return LLVMArrayType2(element, length);
}

static LLVMTypeRef record(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *type)
{
    LLVMTypeRef made = LLVMStructTypeInContext(reader->unit->context, parts_from(reader, type, 0), type->count,
                                               scl_spirv_decoration(type, SpvDecorationCPacked) != NULL);
    if (scl_inspect_bytes(reader->unit, made) > LARGEST_OBJECT_BYTES)
        scl_spirv_refuse(reader, "a struct is too large");
    return made;
}

static LLVMTypeRef convert(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *type)
{
    LLVMContextRef context = reader->unit->context;
    const uint32_t *operands = type->operands;
    switch (type->opcode) {
    case SpvOpTypeVoid:
        return LLVMVoidTypeInContext(context);
    case SpvOpTypeBool:
        return LLVMInt1TypeInContext(context);
    case SpvOpTypeInt:
        return integer(reader, operands[0]);
    case SpvOpTypeFloat:
        return real(reader, type);
    case SpvOpTypeVector:
        return vector(reader, type);
    case SpvOpTypeArray:
        return array(reader, type);
    case SpvOpTypeStruct:
        return record(reader, type);
    case SpvOpTypeOpaque:
        return LLVMStructCreateNamed(context, (const char *)operands);
    case SpvOpTypePointer:
        return scl_emit_pointer_type(reader->unit, scl_spirv_space(reader, operands[0]));
    case SpvOpTypeFunction:
        return signature(reader, type);
    case SpvOpTypeImage:
        return image(reader, type);
    case SpvOpTypeSampledImage:
        scl_spirv_image_name(reader, scl_spirv_find(reader, operands[0]));
        return LLVMStructTypeInContext(context, (LLVMTypeRef[]){part(reader, type, 0), handle(reader, "spirv.Sampler")},
                                       2, false);
    case SpvOpTypePipe:
        scl_spirv_expect_operands(reader, 1, 1);
        return LLVMTargetExtTypeInContext(context, "spirv.Pipe", NULL, 0, &(unsigned){access_of(reader, operands[0])},
                                          1);
    default:
        for (const struct scl_spirv_rule *rule = scl_spirv_type_rules; rule->opcode; rule++)
            if (rule->opcode == type->opcode)
                return handle(reader, rule->name);
        scl_spirv_refuse(reader, "an operand is not a type");
    }
}

LLVMTypeRef scl_spirv_type(struct scl_spirv_reader *reader, struct scl_spirv_instruction *type)
{
    if (type->lack)
        scl_spirv_share_lack(reader, type->lack);
    /* Only a pointer may be used before it is declared, so no type can hold itself. */
    if (!type->llvm_type && type != reader->at && type->opcode != SpvOpTypePointer)
        scl_spirv_refuse(reader, "an operand is not a type that has been declared");
    if (!type->llvm_type)
        type->llvm_type = convert(reader, type);
    return type->llvm_type;
}

LLVMTypeRef scl_spirv_sized_type(struct scl_spirv_reader *reader, struct scl_spirv_instruction *type)
{
    if (type == reader->at || !LLVMTypeIsSized(scl_spirv_type(reader, type)))
        scl_spirv_refuse(reader, "a type has no size");
    return type->llvm_type;
}

LLVMTypeRef scl_spirv_result_type(struct scl_spirv_reader *reader)
{
    return reader->at->type ? scl_spirv_type(reader, reader->at->type) : LLVMVoidTypeInContext(reader->unit->context);
}

LLVMTypeRef scl_spirv_result_like(struct scl_spirv_reader *reader, LLVMTypeKind kind, LLVMValueRef model)
{
    LLVMTypeRef type = scl_spirv_result_type(reader);
    if (scl_spirv_kind(type) != kind || scl_elements_count(type) != scl_elements_count(LLVMTypeOf(model)))
        scl_spirv_refuse(reader, "the result type does not fit the operand");
    return type;
}

struct scl_spirv_instruction *scl_spirv_pointee(struct scl_spirv_reader *reader, struct scl_spirv_instruction *type)
{
    if (type && type->lack)
        scl_spirv_share_lack(reader, type->lack);
    if (!type || type->opcode != SpvOpTypePointer)
        scl_spirv_refuse(reader, "a pointer is needed");
    return scl_spirv_find(reader, type->operands[1]);
}

enum scl_space scl_spirv_space(struct scl_spirv_reader *reader, SpvStorageClass storage)
{
    switch (storage) {
    case SpvStorageClassFunction:
    case SpvStorageClassInput:
        return SCL_SPACE_PRIVATE;
    case SpvStorageClassCrossWorkgroup:
    case SpvStorageClassDeviceOnlyINTEL:
    case SpvStorageClassHostOnlyINTEL:
        return SCL_SPACE_GLOBAL;
    case SpvStorageClassUniformConstant:
        return SCL_SPACE_CONSTANT;
    case SpvStorageClassWorkgroup:
        return SCL_SPACE_LOCAL;
    case SpvStorageClassGeneric:
        return SCL_SPACE_GENERIC;
    default:
        scl_spirv_lack(reader, "OpenCL does not have this storage class");
    }
}

unsigned scl_spirv_alignment(uint32_t bytes)
{
    return bytes ? bytes & -bytes : 1;
}

LLVMTypeKind scl_spirv_kind(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type);
    return kind == LLVMHalfTypeKind || kind == LLVMDoubleTypeKind ? LLVMFloatTypeKind : kind;
}

const char *scl_spirv_number_name(struct scl_spirv_reader *reader, LLVMTypeRef type, char sign)
{
    unsigned width = scl_elements_count(type);
    if (width > 1)
        return scl_unit_format(reader->unit, "%s%u", scl_spirv_number_name(reader, LLVMGetElementType(type), sign),
                               width);
    if (scl_spirv_kind(type) == LLVMFloatTypeKind)
        return LLVMGetTypeKind(type) == LLVMHalfTypeKind    ? "half"
               : LLVMGetTypeKind(type) == LLVMFloatTypeKind ? "float"
                                                            : "double";
    unsigned bits = scl_spirv_kind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
    if (bits < 2)
        scl_spirv_refuse(reader, "a number is needed");
    if (bits < 8 || bits & (bits - 1))
        scl_spirv_lack(reader, "the device does not support this for integers of %u bits", bits);
    return &(bits == 8 ? "uchar" : bits == 16 ? "ushort" : bits == 32 ? "uint" : "ulong")[sign != 'u'];
}

const char *scl_spirv_image_name(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *type)
{
    const uint32_t *is = type->operands;
    if (type->opcode != SpvOpTypeImage)
        scl_spirv_refuse(reader, "an image is needed");
    if (type->count != IMAGE_OPERANDS || is[ACCESS] > SpvAccessQualifierReadWrite)
        scl_spirv_lack(reader, "an image type must have an access qualifier");
    const char *shape = is[DIM] == SpvDim1D                       ? "1d"
                        : is[DIM] == SpvDim2D                     ? "2d"
                        : is[DIM] == SpvDim3D && !is[ARRAYED]     ? "3d"
                        : is[DIM] == SpvDimBuffer && !is[ARRAYED] ? "1d_buffer"
                                                                  : NULL;
    if (!shape || is[ARRAYED] > 1 || is[MULTISAMPLED] || is[FORMAT] != SpvImageFormatUnknown ||
        (is[DEPTH] == 1 && is[DIM] != SpvDim2D))
        scl_spirv_lack(reader, "the device does not have this kind of image");
    return scl_unit_format(reader->unit, "image%s%s%s", shape, is[ARRAYED] ? "_array" : "",
                           is[DEPTH] == 1 ? "_depth" : "");
}

static LLVMValueRef declare(struct scl_spirv_reader *reader)
{
    scl_spirv_type(reader, reader->at);
    return NULL;
}

const struct scl_spirv_rule scl_spirv_type_rules[] = {
    {SpvOpTypeVoid, .translate = declare},
    {SpvOpTypeBool, .translate = declare},
    {SpvOpTypeInt, .translate = declare},
    {SpvOpTypeFloat, .translate = declare},
    {SpvOpTypeVector, .translate = declare},
    {SpvOpTypeArray, .translate = declare},
    {SpvOpTypeStruct, .translate = declare},
    {SpvOpTypeOpaque, .translate = declare},
    {SpvOpTypePointer, .translate = declare},
    {SpvOpTypeFunction, .translate = declare},
    {SpvOpTypeImage, .translate = declare},
    {SpvOpTypeSampledImage, .translate = declare},
    {SpvOpTypePipe, .translate = declare},
    {SpvOpTypeSampler, declare, .name = "spirv.Sampler"},
    {SpvOpTypeEvent, declare, .name = "spirv.Event"},
    {SpvOpTypeDeviceEvent, declare, .name = "spirv.DeviceEvent"},
    {SpvOpTypeReserveId, declare, .name = "spirv.ReserveId"},
    {SpvOpTypeQueue, declare, .name = "spirv.Queue"},
    {0},
};
