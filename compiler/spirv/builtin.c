/* Calls OpenCL C's built-in functions by their mangled names.
 *
 * The names have no qualifiers and no back-references, which the library neither needs nor compares.
 */
#include "compiler/spirv/reader.h"

#include "compiler/library/elements.h"
#include "compiler/library/library.h"
#include "compiler/library/signature.h"

static const char *mangle_number(struct scl_spirv_reader *reader, LLVMTypeRef type, char sign)
{
    static const char *const codes[][2] = {{"char", "c"},  {"uchar", "h"}, {"short", "s"}, {"ushort", "t"},
                                           {"int", "i"},   {"uint", "j"},  {"long", "l"},  {"ulong", "m"},
                                           {"half", "Dh"}, {"float", "f"}, {"double", "d"}};
    unsigned width = scl_elements_count(type);
    const char *name = scl_spirv_number_name(reader, width > 1 ? LLVMGetElementType(type) : type, sign);
    size_t row = 0;
    while (row + 1 < SCL_COUNT(codes) && strcmp(codes[row][0], name) != 0)
        row++;
    return width > 1 ? scl_unit_format(reader->unit, "Dv%u_%s", width, codes[row][1]) : codes[row][1];
}

static const char *mangle_name(struct scl_spirv_reader *reader, const char *name)
{
    return scl_unit_format(reader->unit, "%zu%s", strlen(name), name);
}

const char *scl_spirv_mangle(struct scl_spirv_reader *reader, struct scl_spirv_instruction *type, char sign)
{
    static const char *const accesses[] = {"ro", "wo", "rw"};
    scl_spirv_type(reader, type);
    switch (type->opcode) {
    case SpvOpTypePointer: {
        struct scl_spirv_instruction *pointee = scl_spirv_pointee(reader, type);
        return scl_unit_format(reader->unit, "PU3AS%u%s", scl_spirv_space(reader, type->operands[0]),
                               pointee->opcode == SpvOpTypePointer ? "v" : scl_spirv_mangle(reader, pointee, sign));
    }
    case SpvOpTypeImage:
        return mangle_name(reader, scl_unit_format(reader->unit, "ocl_%s_%s", scl_spirv_image_name(reader, type),
                                                   accesses[type->operands[type->count - 1]]));
    case SpvOpTypeSampler:
        return "11ocl_sampler";
    case SpvOpTypeEvent:
        return "9ocl_event";
    case SpvOpTypeDeviceEvent:
        return "12ocl_clkevent";
    case SpvOpTypeQueue:
        return "9ocl_queue";
    case SpvOpTypeReserveId:
        return "13ocl_reserveid";
    default:
        return mangle_number(reader, scl_spirv_type(reader, type), sign);
    }
}

struct scl_spirv_argument scl_spirv_number(struct scl_spirv_reader *reader, LLVMValueRef value, char sign)
{
    return (struct scl_spirv_argument){value, mangle_number(reader, LLVMTypeOf(value), sign)};
}

struct scl_spirv_argument scl_spirv_argument(struct scl_spirv_reader *reader, unsigned index, char sign)
{
    LLVMValueRef value = scl_spirv_value(reader, index);
    struct scl_spirv_instruction *type = scl_spirv_operand(reader, index)->type;
    if (type->opcode == SpvOpTypeBool)
        return (struct scl_spirv_argument){scl_spirv_integer(reader, index, 32), "i"};
    return (struct scl_spirv_argument){value, scl_spirv_mangle(reader, type, sign)};
}

LLVMValueRef scl_spirv_call_plain(struct scl_spirv_reader *reader, const char *name, LLVMTypeRef result,
                                  LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef *types = SCL_NEW(reader->unit, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type =
        LLVMFunctionType(result ? result : LLVMVoidTypeInContext(reader->unit->context), types, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(reader->unit->module, name);
    if (!function)
        function = scl_spirv_add_function(reader, name, type);
    if (LLVMGlobalGetValueType(function) != type)
        scl_spirv_refuse(reader, "the types do not fit an earlier use of %s", name);
    return scl_emit_call(reader->unit, function, arguments);
}

LLVMValueRef scl_spirv_call_list(struct scl_spirv_reader *reader, const char *name, LLVMTypeRef result,
                                 const struct scl_spirv_argument *arguments)
{
    LLVMValueRef values[SCL_MAX_PARAMETERS];
    const char *mangled = scl_unit_format(reader->unit, "_Z%zu%s%s", strlen(name), name, arguments->value ? "" : "v");
    unsigned count = 0;
    for (; count < SCL_MAX_PARAMETERS && arguments[count].value; count++) {
        values[count] = arguments[count].value;
        mangled = scl_unit_format(reader->unit, "%s%s", mangled, arguments[count].mangled);
    }
    LLVMValueRef earlier = LLVMGetNamedFunction(reader->unit->module, mangled);
    bool is_new = !earlier || (LLVMIsDeclaration(earlier) && !LLVMGetFirstUse(earlier));
    LLVMValueRef call = scl_spirv_call_plain(reader, mangled, result, values, count);
    if (is_new && !scl_library_provides(reader->unit, LLVMGetCalledValue(call), NULL))
        scl_spirv_lack(reader, "the device has no %s for operands of these types", name);
    return call;
}

LLVMValueRef scl_spirv_call_with_operands(struct scl_spirv_reader *reader, const char *name, unsigned first,
                                          const char *signs)
{
    struct scl_spirv_argument arguments[SCL_MAX_PARAMETERS + 1] = {0};
    for (unsigned i = 0; i < SCL_MAX_PARAMETERS && first + i < reader->at->count; i++) {
        arguments[i] = scl_spirv_argument(reader, first + i, *signs);
        signs += signs[1] != '\0';
    }
    if (!reader->at->type || reader->at->type->opcode != SpvOpTypeBool)
        return scl_spirv_call_list(reader, name, scl_spirv_result_type(reader), arguments);
    LLVMValueRef answer = scl_spirv_call_list(reader, name, scl_emit_int_type(reader->unit, 32), arguments);
    return LLVMBuildIsNotNull(reader->builder, answer, "");
}

LLVMValueRef scl_spirv_call_by_rule(struct scl_spirv_reader *reader)
{
    return scl_spirv_call_with_operands(reader, reader->rule->name, 0, reader->rule->signs ? reader->rule->signs : "s");
}

const char *scl_spirv_group_name(struct scl_spirv_reader *reader)
{
    uint64_t scope = scl_spirv_constant(reader, scl_spirv_literal(reader, 0));
    if (scope != SpvScopeWorkgroup && scope != SpvScopeSubgroup)
        scl_spirv_lack(reader, "the execution scope must be Workgroup or Subgroup");
    return scope == SpvScopeWorkgroup ? "work_group" : "sub_group";
}
