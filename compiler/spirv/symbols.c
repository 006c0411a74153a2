/* Declares functions, and gives them and the module's variables their names and linkage. */
#include "compiler/spirv/reader.h"

#include "compiler/ir/attribute.h"

LLVMValueRef scl_spirv_add_function(struct scl_spirv_reader *reader, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(reader->unit->module, name, type);
    LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    scl_attribute_add(reader->unit, function, SCL_ON_FUNCTION, "convergent", 0);
    scl_attribute_add(reader->unit, function, SCL_ON_FUNCTION, "nounwind", 0);
    return function;
}

LLVMValueRef scl_spirv_call_function(struct scl_spirv_reader *reader, LLVMValueRef function, LLVMValueRef *arguments)
{
    LLVMValueRef call = scl_emit_call(reader->unit, function, arguments);
    for (unsigned i = 1; i <= LLVMCountParams(function); i++) {
        LLVMAttributeRef by_value = scl_attribute_get(function, i, "byval");
        if (by_value)
            LLVMAddCallSiteAttribute(call, i, by_value);
    }
    return call;
}

struct scl_spirv_instruction *scl_spirv_entry_point(struct scl_spirv_reader *reader, const char *name)
{
    for (struct scl_spirv_instruction *at = reader->instructions; at < reader->entries_end; at++)
        if (at->opcode == SpvOpEntryPoint && strcmp((const char *)(at->operands + 2), name) == 0)
            return at;
    return NULL;
}

bool scl_spirv_is_imported(const struct scl_spirv_instruction *symbol)
{
    const uint32_t *name = scl_spirv_decoration(symbol, SpvDecorationLinkageAttributes);
    return name && *scl_spirv_after_string(name) == SpvLinkageTypeImport;
}

static bool is_body_name(struct scl_spirv_reader *reader, const char *name)
{
    size_t length = strlen(SCL_KERNEL_BODY_PREFIX);
    return strncmp(name, SCL_KERNEL_BODY_PREFIX, length) == 0 && scl_spirv_entry_point(reader, name + length);
}

void scl_spirv_link_symbol(struct scl_spirv_reader *reader, struct scl_spirv_instruction *symbol)
{
    const uint32_t *linkage = scl_spirv_decoration(symbol, SpvDecorationLinkageAttributes);
    if (!linkage) {
        LLVMSetLinkage(symbol->value, LLVMInternalLinkage);
        return;
    }
    const char *name = (const char *)linkage;
    if (!name[0] || strncmp(name, "llvm.", strlen("llvm.")) == 0)
        scl_spirv_refuse(reader, "a symbol cannot be linked by the name '%s'", name);
    bool is_kernel = scl_spirv_entry_point(reader, name);
    name = is_kernel ? scl_unit_format(reader->unit, SCL_KERNEL_BODY_PREFIX "%s", name) : name;
    /* Clang's own kernels are stubs, and their bodies have that name already. The stub gives way. */
    LLVMValueRef rival = is_body_name(reader, name) ? LLVMGetNamedFunction(reader->unit->module, name) : NULL;
    LLVMValueRef stub = rival && is_kernel ? symbol->value : rival;
    if (stub) {
        LLVMSetValueName2(stub, "", 0);
        LLVMSetLinkage(stub, LLVMInternalLinkage);
    }
    if (stub == symbol->value)
        return;
    LLVMSetValueName2(symbol->value, name, strlen(name));
    if (strcmp(scl_inspect_name(symbol->value), name) != 0)
        scl_spirv_refuse(reader, "two symbols are linked by the name '%s'", name);
    if (*scl_spirv_after_string(linkage) == SpvLinkageTypeLinkOnceODR)
        LLVMSetLinkage(symbol->value, LLVMLinkOnceODRLinkage);
}

static void add_parameter(struct scl_spirv_reader *reader, LLVMValueRef function, unsigned index)
{
    struct scl_spirv_instruction *parameter = reader->at;
    parameter->value = LLVMGetParam(function, index);
    if (parameter->name)
        LLVMSetValueName2(parameter->value, parameter->name, strlen(parameter->name));
    if (!scl_spirv_has_attribute(parameter, SpvFunctionParameterAttributeByVal))
        return;
    LLVMTypeRef type = scl_spirv_sized_type(reader, scl_spirv_pointee(reader, parameter->type));
    scl_attribute_add_by_value(function, index, type);
    LLVMSetParamAlignment(parameter->value, scl_spirv_alignment_of(reader, type));
}

/* This comes first, so that no function is half declared when the device lacks one of its types. */
static void check_parameters(struct scl_spirv_reader *reader, struct scl_spirv_instruction *function, LLVMTypeRef type)
{
    unsigned count = LLVMCountParamTypes(type), found = 0;
    LLVMTypeRef *types = SCL_NEW(reader->unit, LLVMTypeRef, count);
    LLVMGetParamTypes(type, types);
    for (reader->at = function; reader->at->opcode != SpvOpFunctionEnd; reader->at++) {
        if (reader->at->opcode != SpvOpFunctionParameter)
            continue;
        if (found == count || scl_spirv_result_type(reader) != types[found])
            scl_spirv_refuse(reader, "the function's type has no such parameter");
        found++;
        if (scl_spirv_has_attribute(reader->at, SpvFunctionParameterAttributeByVal))
            scl_spirv_sized_type(reader, scl_spirv_pointee(reader, reader->at->type));
    }
    reader->at = function;
}

void scl_spirv_declare_function(struct scl_spirv_reader *reader, struct scl_spirv_instruction *function)
{
    LLVMTypeRef type = scl_spirv_type(reader, scl_spirv_operand(reader, 1));
    if (LLVMGetTypeKind(type) != LLVMFunctionTypeKind)
        scl_spirv_refuse(reader, "operand 2 must be the type of a function");
    check_parameters(reader, function, type);
    if (scl_spirv_intrinsic_name(function))
        return;
    function->value = scl_spirv_add_function(reader, "", type);
    scl_spirv_link_symbol(reader, function);
    for (unsigned count = 0; reader->at->opcode != SpvOpFunctionEnd; reader->at++)
        if (reader->at->opcode == SpvOpFunctionParameter)
            add_parameter(reader, function->value, count++);
}

static void name_if_internal(LLVMValueRef symbol, const char *name)
{
    if (symbol && LLVMIsAGlobalValue(symbol) && !scl_inspect_name(symbol)[0] &&
        strncmp(name, "llvm.", strlen("llvm.")) != 0)
        LLVMSetValueName2(symbol, name, strlen(name));
}

/* OpenCL C in another program calls a kernel by the name of its body. */
static void name_body(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *entry)
{
    LLVMValueRef body = scl_spirv_find(reader, entry->operands[1])->value;
    const char *name = scl_unit_format(reader->unit, SCL_KERNEL_BODY_PREFIX "%s", (const char *)(entry->operands + 2));
    name_if_internal(body, name);
    if (strcmp(scl_inspect_name(body), name) == 0)
        LLVMSetLinkage(body, LLVMExternalLinkage);
}

/* Done last, so that where a name is taken, the one that gives way is only for people to read. */
void scl_spirv_name_internal_symbols(struct scl_spirv_reader *reader)
{
    for (const struct scl_spirv_instruction *at = reader->instructions; at < reader->end; at++) {
        if (at->opcode == SpvOpEntryPoint && !reader->by_id[at->operands[1]]->lack)
            name_body(reader, at);
        else if (at->opcode == SpvOpFunction || (at->opcode == SpvOpVariable && !at->owner && !at->made_for))
            name_if_internal(at->value, at->name && at->name[0] ? at->name : "unnamed");
    }
}
