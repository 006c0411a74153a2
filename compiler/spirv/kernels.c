/* Makes a kernel for each entry point, with the metadata that Clang would attach. */
#include "compiler/spirv/reader.h"

#include "abi/kernel.h"
#include "compiler/ir/attribute.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

/* What clGetKernelArgInfo tells. SPIR-V keeps neither signs nor typedefs. */
enum { NAME, TYPE, BASE_TYPE, QUALIFIERS, ACCESS, COLUMN_COUNT };
static const char *const column_names[] = {"kernel_arg_name", "kernel_arg_type", "kernel_arg_base_type",
                                           "kernel_arg_type_qual", "kernel_arg_access_qual"};

/* The execution modes of SPV_INTEL_maximum_registers, which is newer than Debian's headers. */
enum { MAXIMUM_REGISTERS = 6461, MAXIMUM_REGISTERS_ID, NAMED_MAXIMUM_REGISTERS };

static void attach(struct scl_unit *unit, LLVMValueRef kernel, const char *name, LLVMMetadataRef *items, size_t count)
{
    LLVMGlobalSetMetadata(kernel, scl_attribute_metadata(unit, name),
                          LLVMMDNodeInContext2(unit->context, items, count));
}

static const char *type_name(struct scl_spirv_reader *reader, struct scl_spirv_instruction *type, bool is_pointee)
{
    switch (type->opcode) {
    case SpvOpTypePointer:
        return is_pointee
                   ? "void*"
                   : scl_unit_format(reader->unit, "%s*", type_name(reader, scl_spirv_pointee(reader, type), true));
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
        return scl_spirv_number_name(reader, scl_spirv_type(reader, type), 's');
    case SpvOpTypeImage:
        return scl_unit_format(reader->unit, "%s_t", scl_spirv_image_name(reader, type));
    case SpvOpTypeSampler:
        return "sampler_t";
    case SpvOpTypeQueue:
        return "queue_t";
    case SpvOpTypeStruct:
        return type->name ? type->name : "struct";
    default:
        return "void";
    }
}

static void describe(struct scl_spirv_reader *reader, struct scl_spirv_instruction *parameter, const char **columns)
{
    static const char *const accesses[] = {"read_only", "write_only", "read_write"};
    struct scl_spirv_instruction *type = parameter->type;
    if (scl_spirv_has_attribute(parameter, SpvFunctionParameterAttributeByVal))
        type = scl_spirv_pointee(reader, type);
    bool is_pointer = type->opcode == SpvOpTypePointer, is_pipe = type->opcode == SpvOpTypePipe;
    bool is_const = is_pointer && (type->operands[0] == SpvStorageClassUniformConstant ||
                                   scl_spirv_has_attribute(parameter, SpvFunctionParameterAttributeNoWrite));
    const char *name = parameter->name ? parameter->name : scl_spirv_debug_parameter_name(reader, parameter->value);
    columns[NAME] = name ? name : "";
    columns[TYPE] = columns[BASE_TYPE] = type_name(reader, type, false);
    columns[QUALIFIERS] = scl_unit_format(
        reader->unit, "%s%s%s%s", is_pipe ? "pipe" : "", is_const ? "const " : "",
        is_pointer && scl_spirv_has_attribute(parameter, SpvFunctionParameterAttributeNoAlias) ? "restrict " : "",
        is_pointer && scl_spirv_decoration(parameter, SpvDecorationVolatile) ? "volatile" : "");
    columns[ACCESS] = is_pipe || type->opcode == SpvOpTypeImage ? accesses[type->operands[type->count - 1]] : "none";
}

static LLVMMetadataRef *describe_parameters(struct scl_spirv_reader *reader, struct scl_spirv_instruction **parameters,
                                            size_t count)
{
    LLVMMetadataRef *table = SCL_NEW(reader->unit, LLVMMetadataRef, COLUMN_COUNT * count);
    for (size_t i = 0; i < count; i++) {
        const char *columns[COLUMN_COUNT];
        describe(reader, parameters[i], columns);
        for (size_t c = 0; c < COLUMN_COUNT; c++)
            table[c * count + i] = LLVMMDStringInContext2(reader->unit->context, columns[c], strlen(columns[c]));
    }
    return table;
}

static void attach_sizes(struct scl_spirv_reader *reader, LLVMValueRef kernel, const char *name, unsigned count)
{
    LLVMMetadataRef sizes[3];
    for (unsigned i = 0; i < count; i++) {
        uint64_t size = scl_spirv_literal(reader, 2 + i);
        if (reader->at->opcode == SpvOpExecutionModeId)
            size = scl_spirv_constant(reader, (uint32_t)size);
        if (size == 0 || size > INT32_MAX)
            scl_spirv_refuse(reader, "a size (%llu) is out of range", (unsigned long long)size);
        if (scl_spirv_literal(reader, 1) == SpvExecutionModeSubgroupSize &&
            (size < SCL_MIN_SUB_GROUP_SIZE || size > SCL_MAX_SUB_GROUP_SIZE || size & (size - 1)))
            scl_spirv_lack(reader, "the device has no sub-groups of %u", (unsigned)size);
        sizes[i] = LLVMValueAsMetadata(scl_emit_i32(reader->unit, (int64_t)size));
    }
    attach(reader->unit, kernel, name, sizes, count);
}

static void attach_type_hint(struct scl_spirv_reader *reader, LLVMValueRef kernel)
{
    LLVMContextRef context = reader->unit->context;
    const LLVMTypeRef scalars[] = {LLVMInt8TypeInContext(context),  LLVMInt16TypeInContext(context),
                                   LLVMInt32TypeInContext(context), LLVMInt64TypeInContext(context),
                                   LLVMHalfTypeInContext(context),  LLVMFloatTypeInContext(context),
                                   LLVMDoubleTypeInContext(context)};
    uint32_t scalar = scl_spirv_literal(reader, 2) & 0xffff, width = scl_spirv_literal(reader, 2) >> 16;
    if (scalar >= SCL_COUNT(scalars))
        scl_spirv_refuse(reader, "the hint names no type");
    LLVMValueRef sample = LLVMGetPoison(width > 1 ? LLVMVectorType(scalars[scalar], width) : scalars[scalar]);
    LLVMMetadataRef hint[] = {LLVMValueAsMetadata(sample), LLVMValueAsMetadata(scl_emit_i32(reader->unit, 1))};
    attach(reader->unit, kernel, "vec_type_hint", hint, 2);
}

static void apply_mode(struct scl_spirv_reader *reader, LLVMValueRef kernel)
{
    switch (scl_spirv_literal(reader, 1)) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId:
        attach_sizes(reader, kernel, "reqd_work_group_size", 3);
        break;
    case SpvExecutionModeLocalSizeHint:
    case SpvExecutionModeLocalSizeHintId:
        attach_sizes(reader, kernel, "work_group_size_hint", 3);
        break;
    case SpvExecutionModeSubgroupSize:
        attach_sizes(reader, kernel, "intel_reqd_sub_group_size", 1);
        break;
    case SpvExecutionModeSubgroupsPerWorkgroup:
    case SpvExecutionModeSubgroupsPerWorkgroupId:
        attach_sizes(reader, kernel, "required_num_sub_groups", 1);
        break;
    case SpvExecutionModeVecTypeHint:
        attach_type_hint(reader, kernel);
        break;
    /* The device does these anyway, or they only tune code for other hardware. */
    case SpvExecutionModeContractionOff:
    case SpvExecutionModeSignedZeroInfNanPreserve:
    case SpvExecutionModeRoundingModeRTE:
    case SpvExecutionModeMaxWorkgroupSizeINTEL:
    case SpvExecutionModeMaxWorkDimINTEL:
    case SpvExecutionModeNoGlobalOffsetINTEL:
    case SpvExecutionModeNumSIMDWorkitemsINTEL:
    case SpvExecutionModeSchedulerTargetFmaxMhzINTEL:
    case SCL_SPIRV_FP_FAST_MATH_DEFAULT:
    case MAXIMUM_REGISTERS:
    case MAXIMUM_REGISTERS_ID:
    case NAMED_MAXIMUM_REGISTERS:
        break;
    default:
        scl_spirv_lack(reader, "the device does not support this execution mode");
    }
}

static bool asks_for_uniform_groups(const struct scl_spirv_reader *reader)
{
    struct scl_bytes rest = reader->job;
    for (const char *option; (option = scl_record_take(&rest, SCL_TAG_OPTION).data);)
        if (strcmp(option, "-cl-uniform-work-group-size") == 0)
            return true;
    return false;
}

static bool is_passable(const struct scl_spirv_instruction *parameter)
{
    const struct scl_spirv_instruction *type = parameter->type;
    if (type->opcode == SpvOpTypePointer)
        return scl_spirv_has_attribute(parameter, SpvFunctionParameterAttributeByVal)
                   ? type->operands[0] == SpvStorageClassFunction
                   : scl_inspect_space(parameter->value) != SCL_SPACE_PRIVATE &&
                         scl_inspect_space(parameter->value) != SCL_SPACE_GENERIC;
    return type->opcode == SpvOpTypeInt || type->opcode == SpvOpTypeFloat || type->opcode == SpvOpTypeVector ||
           type->opcode == SpvOpTypeStruct || type->opcode == SpvOpTypeImage || type->opcode == SpvOpTypeSampler ||
           type->opcode == SpvOpTypePipe || type->opcode == SpvOpTypeQueue;
}

/* Returns the argument for the body. A kernel always takes a struct through a pointer. */
static LLVMValueRef pass_on(struct scl_spirv_reader *reader, LLVMValueRef kernel, unsigned index,
                            struct scl_spirv_instruction *parameter)
{
    LLVMValueRef own = LLVMGetParam(kernel, index);
    bool is_struct = parameter->type->opcode == SpvOpTypeStruct;
    if (is_struct || scl_spirv_has_attribute(parameter, SpvFunctionParameterAttributeByVal)) {
        LLVMTypeRef type =
            scl_spirv_type(reader, is_struct ? parameter->type : scl_spirv_pointee(reader, parameter->type));
        scl_attribute_add_by_value(kernel, index, type);
        LLVMSetParamAlignment(own, LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(reader->unit->module), type));
        return is_struct ? LLVMBuildLoad2(reader->builder, type, own, "") : own;
    }
    if (parameter->type->opcode == SpvOpTypePointer &&
        (scl_spirv_has_attribute(parameter, SpvFunctionParameterAttributeNoAlias) ||
         scl_spirv_decoration(parameter, SpvDecorationRestrict)))
        scl_attribute_add(reader->unit, kernel, index + 1, "noalias", 0);
    return own;
}

static LLVMValueRef wrap(struct scl_spirv_reader *reader, struct scl_spirv_instruction *entry,
                         struct scl_spirv_instruction *body)
{
    struct scl_unit *unit = reader->unit;
    const char *name = (const char *)(entry->operands + 2);
    unsigned count = LLVMCountParams(body->value), found = 0;
    struct scl_spirv_instruction **parameters = SCL_NEW(unit, struct scl_spirv_instruction *, count);
    LLVMTypeRef *types = SCL_NEW(unit, LLVMTypeRef, count);
    for (reader->at = body; found < count; reader->at++) {
        if (reader->at->opcode == SpvOpFunctionEnd)
            scl_spirv_refuse(reader, "the function lacks parameters that its type has");
        if (reader->at->opcode != SpvOpFunctionParameter)
            continue;
        if (!is_passable(reader->at))
            scl_spirv_lack(reader, "kernel '%s' has a parameter of a type that no application can pass", name);
        types[found] = reader->at->type->opcode == SpvOpTypeStruct ? scl_emit_pointer_type(unit, SCL_SPACE_PRIVATE)
                                                                   : LLVMTypeOf(reader->at->value);
        parameters[found++] = reader->at;
    }

    LLVMMetadataRef *description = describe_parameters(reader, parameters, count);
    LLVMValueRef kernel = entry->value = scl_spirv_add_function(
        reader, name, LLVMFunctionType(LLVMVoidTypeInContext(unit->context), types, count, false));
    LLVMSetFunctionCallConv(kernel, LLVMSPIRKERNELCallConv);
    LLVMPositionBuilderAtEnd(reader->builder, LLVMAppendBasicBlockInContext(unit->context, kernel, ""));
    LLVMValueRef *arguments = SCL_NEW(unit, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = pass_on(reader, kernel, i, parameters[i]);
    scl_spirv_call_function(reader, body->value, arguments);
    LLVMBuildRetVoid(reader->builder);
    for (size_t c = 0; c < COLUMN_COUNT; c++)
        attach(unit, kernel, column_names[c], description + c * count, count);
    return kernel;
}

/* Translators list the function of a block as an entry point, though only enqueue.c can make a kernel of it. */
static bool is_block(LLVMValueRef body)
{
    LLVMValueRef first = LLVMGetFirstParam(body);
    return first && scl_inspect_is(first, LLVMPointerTypeKind) && scl_inspect_space(first) == SCL_SPACE_GENERIC;
}

static void make_kernel(struct scl_spirv_reader *reader, struct scl_spirv_instruction *entry)
{
    reader->at = entry;
    const char *name = (const char *)(entry->operands + 2);
    struct scl_spirv_instruction *body = scl_spirv_operand(reader, 1);
    if (body->opcode != SpvOpFunction || !body->value || LLVMIsDeclaration(body->value))
        scl_spirv_refuse(reader, "an entry point must be a function with a body");
    if (entry->operands[0] != SpvExecutionModelKernel)
        scl_spirv_lack(reader, "an entry point must have the execution model Kernel");
    if (!name[0] || strncmp(name, "llvm.", strlen("llvm.")) == 0 || LLVMGetNamedFunction(reader->unit->module, name))
        scl_spirv_refuse(reader, "the name '%s' is not free for a kernel", name);
    if (is_block(body->value))
        return;

    LLVMValueRef kernel = wrap(reader, entry, body);
    LLVMAddTargetDependentFunctionAttr(kernel, "uniform-work-group-size",
                                       asks_for_uniform_groups(reader) ? "true" : "false");
    for (reader->at = reader->instructions; reader->at < reader->entries_end; reader->at++)
        if ((reader->at->opcode == SpvOpExecutionMode || reader->at->opcode == SpvOpExecutionModeId) &&
            reader->at->operands[0] == entry->operands[1])
            apply_mode(reader, kernel);
}

void scl_spirv_make_kernels(struct scl_spirv_reader *reader)
{
    for (struct scl_spirv_instruction *at = reader->instructions; at < reader->entries_end; at++) {
        if (at->opcode == SpvOpEntryPoint)
            at->lack = scl_spirv_attempt(reader, make_kernel, at);
        if (at->opcode == SpvOpEntryPoint && at->lack && at->value)
            scl_spirv_disable(reader, at->value, at->lack);
    }
}
