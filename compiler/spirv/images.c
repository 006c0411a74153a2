/* Reads, writes and queries of images. */
#include "compiler/spirv/reader.h"

#include "compiler/library/elements.h"

/* The operands of OpTypeImage that matter here. */
enum { DIM = 1, DEPTH, ARRAYED };

/* The API's first channel order and first channel type, from which SPIR-V counts. */
enum { FIRST_ORDER = 0x10B0, FIRST_TYPE = 0x10D0 };

static const struct scl_spirv_instruction *image_type(struct scl_spirv_reader *reader)
{
    scl_spirv_value(reader, 0);
    const struct scl_spirv_instruction *type = scl_spirv_operand(reader, 0)->type;
    if (type->opcode == SpvOpTypeSampledImage)
        type = scl_spirv_find(reader, type->operands[0]);
    if (type->opcode != SpvOpTypeImage)
        scl_spirv_refuse(reader, "operand 1 must be an image");
    return type;
}

static unsigned dimensions_of(const struct scl_spirv_instruction *type)
{
    return type->operands[DIM] == SpvDim3D ? 3 : type->operands[DIM] == SpvDim2D ? 2 : 1;
}

/* Cuts a scalar or a vector to `width` components, or fills it with zeros. */
static LLVMValueRef resize(struct scl_spirv_reader *reader, LLVMValueRef value, unsigned width)
{
    unsigned given = scl_elements_count(LLVMTypeOf(value));
    scl_spirv_number_name(reader, LLVMTypeOf(value), 's');
    if (given == width)
        return value;
    LLVMValueRef first = scl_elements_get(reader->unit, value, 0);
    if (width == 1)
        return first;
    LLVMValueRef resized = LLVMConstNull(LLVMVectorType(LLVMTypeOf(first), width));
    for (unsigned i = 0; i < given && i < width; i++)
        resized = scl_spirv_insert(reader, resized, i, scl_elements_get(reader->unit, value, i));
    return resized;
}

/* Operand `index`, with `count` components as OpenCL C passes them: three come as four. */
static struct scl_spirv_argument vector_of(struct scl_spirv_reader *reader, unsigned index, unsigned count)
{
    return scl_spirv_number(reader, resize(reader, scl_spirv_value(reader, index), count == 3 ? 4 : count), 's');
}

static struct scl_spirv_argument coordinates_of(struct scl_spirv_reader *reader)
{
    const struct scl_spirv_instruction *type = image_type(reader);
    return vector_of(reader, 1, dimensions_of(type) + type->operands[ARRAYED]);
}

/* Adds the level of detail or the gradients, from the image operands whose mask is at `index`. Returns the mask. */
static uint32_t add_detail(struct scl_spirv_reader *reader, unsigned index, struct scl_spirv_argument *arguments)
{
    enum {
        KNOWN = SpvImageOperandsLodMask | SpvImageOperandsGradMask | SpvImageOperandsSignExtendMask |
                SpvImageOperandsZeroExtendMask | SpvImageOperandsNontemporalMask
    };
    uint32_t mask = index < reader->at->count ? scl_spirv_literal(reader, index) : 0;
    if (mask & ~(uint32_t)KNOWN)
        scl_spirv_lack(reader, "the device does not support these image operands");
    if (mask & SpvImageOperandsGradMask) {
        arguments[0] = vector_of(reader, index + 1, dimensions_of(image_type(reader)));
        arguments[1] = vector_of(reader, index + 2, dimensions_of(image_type(reader)));
    } else if (mask & SpvImageOperandsLodMask && !LLVMIsNull(scl_spirv_value(reader, index + 1))) {
        arguments[0] = scl_spirv_argument(reader, index + 1, 's');
    }
    return mask;
}

/* The library extends an integer channel as the image's format says, so either function serves where SPIR-V names no
 * sign. */
static const char *function_for(struct scl_spirv_reader *reader, const char *verb, LLVMTypeRef texel, uint32_t mask)
{
    const char *name = scl_spirv_number_name(reader, texel, mask & SpvImageOperandsSignExtendMask ? 's' : 'u');
    return scl_unit_format(reader->unit, "%s_image%.*s", verb, name[0] == 'u' ? 2 : 1, name);
}

static unsigned texel_width(struct scl_spirv_reader *reader)
{
    return image_type(reader)->operands[DEPTH] == 1 ? 1 : 4;
}

static LLVMValueRef read_with(struct scl_spirv_reader *reader, struct scl_spirv_argument *arguments, unsigned count)
{
    arguments[count] = coordinates_of(reader);
    uint32_t mask = add_detail(reader, 2, arguments + count + 1);
    LLVMTypeRef wanted = scl_spirv_result_type(reader);
    const char *name = function_for(reader, "read", wanted, mask);
    LLVMTypeRef texel = LLVMTypeOf(resize(reader, LLVMGetUndef(wanted), texel_width(reader)));
    return resize(reader, scl_spirv_call_list(reader, name, texel, arguments), scl_elements_count(wanted));
}

/* Takes a pair apart where it was made, so that the calls are those of OpenCL C. */
static struct scl_spirv_argument part_of_pair(struct scl_spirv_reader *reader, unsigned part)
{
    struct scl_spirv_instruction *user = reader->at, *pair = scl_spirv_operand(reader, 0);
    LLVMValueRef whole = scl_spirv_value(reader, 0);
    if (pair->type->opcode != SpvOpTypeSampledImage)
        scl_spirv_refuse(reader, "operand 1 must be a sampled image");
    LLVMValueRef value = NULL;
    if (pair->opcode == SpvOpSampledImage) {
        reader->at = pair;
        value = scl_spirv_value(reader, part);
        reader->at = user;
    }
    return (struct scl_spirv_argument){
        value ? value : scl_spirv_extract(reader, whole, part),
        part ? "11ocl_sampler" : scl_spirv_mangle(reader, scl_spirv_find(reader, pair->type->operands[0]), 's')};
}

static LLVMValueRef image_of_pair(struct scl_spirv_reader *reader)
{
    return part_of_pair(reader, 0).value;
}

static LLVMValueRef sample(struct scl_spirv_reader *reader)
{
    return read_with(reader, (struct scl_spirv_argument[6]){part_of_pair(reader, 0), part_of_pair(reader, 1)}, 2);
}

static LLVMValueRef read(struct scl_spirv_reader *reader)
{
    return read_with(reader, (struct scl_spirv_argument[5]){scl_spirv_argument(reader, 0, 's')}, 1);
}

static LLVMValueRef write(struct scl_spirv_reader *reader)
{
    struct scl_spirv_argument arguments[5] = {scl_spirv_argument(reader, 0, 's'), coordinates_of(reader)};
    uint32_t mask = add_detail(reader, 3, arguments + 2);
    LLVMValueRef texel = resize(reader, scl_spirv_value(reader, 2), texel_width(reader));
    arguments[arguments[2].value ? 3 : 2] =
        scl_spirv_number(reader, texel, mask & SpvImageOperandsSignExtendMask ? 's' : 'u');
    return scl_spirv_call_list(reader, function_for(reader, "write", LLVMTypeOf(texel), mask), NULL, arguments);
}

static LLVMValueRef ask(struct scl_spirv_reader *reader, const char *name, unsigned bits, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        scl_spirv_refuse(reader, "the result must be an integer");
    LLVMValueRef answer =
        SCL_SPIRV_CALL(reader, name, scl_emit_int_type(reader->unit, bits), scl_spirv_argument(reader, 0, 's'));
    return LLVMBuildIntCast2(reader->builder, answer, type, false, "");
}

static LLVMValueRef query(struct scl_spirv_reader *reader)
{
    LLVMTypeRef type = scl_spirv_result_type(reader);
    LLVMValueRef answer = ask(reader, reader->rule->name, 32, type);
    return LLVMBuildSub(reader->builder, answer, scl_emit_integer(type, reader->rule->code), "");
}

static LLVMValueRef shrink_to_level(struct scl_spirv_reader *reader, LLVMValueRef size)
{
    LLVMTypeRef type = LLVMTypeOf(size);
    LLVMValueRef level = scl_spirv_integer(reader, 1, LLVMGetIntTypeWidth(type));
    return LLVMIsNull(level)
               ? size
               : scl_emit_binary(reader->unit, "llvm.umax", LLVMBuildLShr(reader->builder, size, level, ""),
                                 scl_emit_integer(type, 1));
}

static LLVMValueRef query_size(struct scl_spirv_reader *reader)
{
    static const char *const names[] = {"get_image_width", "get_image_height", "get_image_depth"};
    LLVMTypeRef type = scl_spirv_result_type(reader);
    unsigned width = scl_elements_count(type), dimensions = dimensions_of(image_type(reader));
    LLVMTypeRef scalar = width > 1 ? LLVMGetElementType(type) : type;
    LLVMValueRef sizes = LLVMGetUndef(type);
    for (unsigned i = 0; i < width; i++) {
        LLVMValueRef size =
            i < dimensions ? ask(reader, names[i], 32, scalar) : ask(reader, "get_image_array_size", 64, scalar);
        if (i < dimensions && reader->at->count > 1)
            size = shrink_to_level(reader, size);
        sizes = width > 1 ? scl_spirv_insert(reader, sizes, i, size) : size;
    }
    return sizes;
}

const struct scl_spirv_rule scl_spirv_image_rules[] = {
    {SpvOpImage, .translate = image_of_pair},
    {SpvOpImageSampleExplicitLod, .translate = sample},
    {SpvOpImageRead, .translate = read},
    {SpvOpImageWrite, .translate = write},
    {SpvOpImageQuerySize, .translate = query_size},
    {SpvOpImageQuerySizeLod, .translate = query_size},
    {SpvOpImageQueryFormat, query, .code = FIRST_TYPE, .name = "get_image_channel_data_type"},
    {SpvOpImageQueryOrder, query, .code = FIRST_ORDER, .name = "get_image_channel_order"},
    {SpvOpImageQueryLevels, query, .name = "get_image_num_mip_levels"},
    {0},
};
