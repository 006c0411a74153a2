/* Variables, and the values that SPIR-V declares once but that OpenCL C gets from a call: ids, sizes and samplers. */
#include "compiler/spirv/reader.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/primitive.h"
#include "compiler/library/elements.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

static const struct query {
    SpvBuiltIn builtin;
    const char *function;
    unsigned bits;
    unsigned width; /* With 3, the function takes a dimension. */
} queries[] = {
    {SpvBuiltInWorkDim, "get_work_dim", 32, 1},
    {SpvBuiltInGlobalSize, "get_global_size", 64, 3},
    {SpvBuiltInGlobalInvocationId, "get_global_id", 64, 3},
    {SpvBuiltInWorkgroupSize, "get_local_size", 64, 3},
    {SpvBuiltInEnqueuedWorkgroupSize, "get_enqueued_local_size", 64, 3},
    {SpvBuiltInLocalInvocationId, "get_local_id", 64, 3},
    {SpvBuiltInNumWorkgroups, "get_num_groups", 64, 3},
    {SpvBuiltInWorkgroupId, "get_group_id", 64, 3},
    {SpvBuiltInGlobalOffset, "get_global_offset", 64, 3},
    {SpvBuiltInGlobalLinearId, "get_global_linear_id", 64, 1},
    {SpvBuiltInLocalInvocationIndex, "get_local_linear_id", 64, 1},
    {SpvBuiltInSubgroupSize, "get_sub_group_size", 32, 1},
    {SpvBuiltInSubgroupMaxSize, "get_max_sub_group_size", 32, 1},
    {SpvBuiltInNumSubgroups, "get_num_sub_groups", 32, 1},
    {SpvBuiltInNumEnqueuedSubgroups, "get_enqueued_num_sub_groups", 32, 1},
    {SpvBuiltInSubgroupId, "get_sub_group_id", 32, 1},
    {SpvBuiltInSubgroupLocalInvocationId, "get_sub_group_local_id", 32, 1},
    {SpvBuiltInSubgroupEqMask, "get_sub_group_eq_mask", 32, 4},
    {SpvBuiltInSubgroupGeMask, "get_sub_group_ge_mask", 32, 4},
    {SpvBuiltInSubgroupGtMask, "get_sub_group_gt_mask", 32, 4},
    {SpvBuiltInSubgroupLeMask, "get_sub_group_le_mask", 32, 4},
    {SpvBuiltInSubgroupLtMask, "get_sub_group_lt_mask", 32, 4},
};

/* Returns NULL for a variable that is not built in. */
static const struct query *query_of(struct scl_spirv_reader *reader, struct scl_spirv_instruction *variable)
{
    const uint32_t *builtin = scl_spirv_decoration(variable, SpvDecorationBuiltIn);
    if (!builtin)
        return NULL;
    LLVMTypeRef type = scl_spirv_type(reader, scl_spirv_pointee(reader, variable->type));
    for (const struct query *query = queries; query < queries + SCL_COUNT(queries); query++)
        if (query->builtin == *builtin && scl_spirv_kind(type) == LLVMIntegerTypeKind &&
            scl_elements_count(type) == query->width)
            return query;
    scl_spirv_lack(reader, "OpenCL has no such built-in variable, or none of this type");
}

static LLVMValueRef ask(struct scl_spirv_reader *reader, const struct query *query)
{
    LLVMTypeRef scalar = scl_emit_int_type(reader->unit, query->bits);
    LLVMTypeRef type = query->width > 1 ? LLVMVectorType(scalar, query->width) : scalar;
    if (query->width != 3)
        return SCL_SPIRV_CALL(reader, query->function, type);
    LLVMValueRef all = LLVMGetPoison(type);
    for (unsigned i = 0; i < 3; i++)
        all = scl_spirv_insert(reader, all, i,
                               SCL_SPIRV_CALL(reader, query->function, scalar, {scl_emit_i32(reader->unit, i), "j"}));
    return all;
}

/* A private copy serves every way of reaching the variable, and soon turns into the calls alone. */
static LLVMValueRef copy_builtin(struct scl_spirv_reader *reader, struct scl_spirv_instruction *variable)
{
    LLVMTypeRef type = scl_spirv_type(reader, scl_spirv_pointee(reader, variable->type));
    LLVMValueRef copy = scl_emit_variable(reader->unit, type), answer = ask(reader, query_of(reader, variable));
    LLVMBuildStore(reader->builder, LLVMBuildIntCast2(reader->builder, answer, type, false, ""), copy);
    LLVMValueRef cast = LLVMBuildPointerCast(reader->builder, copy, scl_spirv_type(reader, variable->type), "");
    if (cast != copy)
        scl_values_add(reader->unit, &reader->disguised, cast);
    return cast;
}

static void read_privately(struct scl_spirv_reader *reader, LLVMValueRef disguised, LLVMValueRef private,
                           int steps_left)
{
    struct scl_values users = scl_inspect_users(reader->unit, disguised);
    for (unsigned i = 0; i < users.count; i++) {
        LLVMValueRef user = users.items[i];
        if (LLVMIsALoadInst(user)) {
            LLVMSetOperand(user, 0, private);
        } else if (LLVMIsAGetElementPtrInst(user) && steps_left) {
            unsigned count = (unsigned)LLVMGetNumOperands(user) - 1;
            LLVMValueRef *indices = SCL_NEW(reader->unit, LLVMValueRef, count);
            for (unsigned index = 0; index < count; index++)
                indices[index] = LLVMGetOperand(user, index + 1);
            LLVMPositionBuilderBefore(reader->builder, user);
            read_privately(
                reader, user,
                LLVMBuildGEP2(reader->builder, LLVMGetGEPSourceElementType(user), private, indices, count, ""),
                steps_left - 1);
        }
    }
}

/* DPC++ declares them in global memory, and the checker would report a global pointer to a private copy. */
void scl_spirv_read_builtins_privately(struct scl_spirv_reader *reader)
{
    enum { MOST_STEPS = 4 };
    for (unsigned i = 0; i < reader->disguised.count; i++)
        read_privately(reader, reader->disguised.items[i], LLVMGetOperand(reader->disguised.items[i], 0), MOST_STEPS);
}

static LLVMValueRef make_sampler(struct scl_spirv_reader *reader, struct scl_spirv_instruction *sampler)
{
    enum { ADDRESSING, NORMALIZED, FILTER, CLK_FILTER_NEAREST = 0x10 };
    const uint32_t *is = sampler->operands;
    if (is[ADDRESSING] > SpvSamplerAddressingModeRepeatMirrored || is[FILTER] > SpvSamplerFilterModeLinear ||
        sampler->type->opcode != SpvOpTypeSampler)
        scl_spirv_refuse(reader, "an operand is a constant sampler with a wrong mode or type");
    LLVMValueRef bits =
        scl_emit_i32(reader->unit, is[ADDRESSING] << 1 | (is[NORMALIZED] != 0) | CLK_FILTER_NEAREST << is[FILTER]);
    return scl_spirv_call_plain(reader, scl_primitive_symbol(SCL_PRIMITIVE_MAKE_SAMPLER),
                                scl_spirv_type(reader, sampler->type), &bits, 1);
}

void scl_spirv_make_for_function(struct scl_spirv_reader *reader, struct scl_spirv_instruction *instruction)
{
    bool is_sampler = instruction->opcode == SpvOpConstantSampler;
    if (!is_sampler && (instruction->opcode != SpvOpVariable || !query_of(reader, instruction)))
        return;
    if (!reader->function)
        scl_spirv_lack(reader, "a sampler or a built-in variable cannot be part of a constant");
    if (instruction->made_for == reader->function->value)
        return;
    LLVMBasicBlockRef block = LLVMGetInsertBlock(reader->builder);
    LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(reader->builder);
    LLVMPositionBuilderBefore(reader->builder,
                              LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(reader->function->value)));
    instruction->value = is_sampler ? make_sampler(reader, instruction) : copy_builtin(reader, instruction);
    instruction->made_for = reader->function->value;
    LLVMPositionBuilderAtEnd(reader->builder, block);
    LLVMSetCurrentDebugLocation2(reader->builder, location);
}

unsigned scl_spirv_alignment_of(struct scl_spirv_reader *reader, LLVMTypeRef type)
{
    const uint32_t *literal = scl_spirv_decoration(reader->at, SpvDecorationAlignment);
    const uint32_t *id = scl_spirv_decoration(reader->at, SpvDecorationAlignmentId);
    unsigned natural = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(reader->unit->module), type);
    unsigned asked = scl_spirv_alignment(literal ? *literal : id ? (uint32_t)scl_spirv_constant(reader, *id) : 0);
    return asked > natural ? asked : natural;
}

/* The host may then read and write it, whatever access the decoration names. */
static void show_to_host(struct scl_spirv_reader *reader, struct scl_spirv_instruction *variable)
{
    struct scl_unit *unit = reader->unit;
    const uint32_t *access = scl_spirv_decoration(variable, SCL_SPIRV_HOST_ACCESS);
    access = access ? access : scl_spirv_decoration(variable, SCL_SPIRV_EARLY_HOST_ACCESS);
    if (!access || scl_inspect_space(variable->value) != SCL_SPACE_GLOBAL)
        return;
    const char *name = (const char *)(access + 1);
    LLVMMetadataRef text = LLVMMDStringInContext2(unit->context, name, strlen(name));
    LLVMGlobalSetMetadata(variable->value, scl_attribute_metadata(unit, "host_name"),
                          LLVMMDNodeInContext2(unit->context, &text, 1));
    LLVMSetGlobalConstant(variable->value, false);
    /* A link would drop an internal variable that only the host uses. */
    if (LLVMGetLinkage(variable->value) == LLVMInternalLinkage) {
        name = scl_unit_format(unit, "host.%s", name);
        LLVMSetValueName2(variable->value, name, strlen(name));
        LLVMSetLinkage(variable->value, LLVMWeakODRLinkage);
    }
}

static LLVMValueRef add_global(struct scl_spirv_reader *reader, LLVMTypeRef type, LLVMValueRef initial)
{
    struct scl_spirv_instruction *variable = reader->at;
    enum scl_space space = scl_spirv_space(reader, variable->operands[0]);
    if (space == SCL_SPACE_PRIVATE || space == SCL_SPACE_GENERIC)
        scl_spirv_lack(reader, "a variable outside a function cannot have this storage class");
    if (space == SCL_SPACE_LOCAL && initial && !LLVMIsUndef(initial))
        scl_spirv_lack(reader, "a variable in Workgroup storage cannot have an initializer");

    variable->value = LLVMAddGlobalInAddressSpace(reader->unit->module, type, "", space);
    LLVMSetGlobalConstant(variable->value,
                          space == SCL_SPACE_CONSTANT || (initial && space == SCL_SPACE_GLOBAL &&
                                                          scl_spirv_decoration(variable, SpvDecorationConstant)));
    if (!scl_spirv_is_imported(variable))
        LLVMSetInitializer(variable->value, initial                    ? initial
                                            : space == SCL_SPACE_LOCAL ? LLVMGetUndef(type)
                                                                       : LLVMConstNull(type));
    scl_spirv_link_symbol(reader, variable);
    show_to_host(reader, variable);
    return variable->value;
}

static LLVMValueRef variable(struct scl_spirv_reader *reader)
{
    scl_spirv_pointee(reader, reader->at->type);
    LLVMTypeRef pointer = scl_spirv_result_type(reader);
    if (query_of(reader, reader->at))
        return NULL;
    if (scl_spirv_space(reader, reader->at->operands[0]) != LLVMGetPointerAddressSpace(pointer))
        scl_spirv_refuse(reader, "the variable and its type differ in their storage class");
    LLVMTypeRef type = scl_spirv_sized_type(reader, scl_spirv_pointee(reader, reader->at->type));
    LLVMValueRef initial = reader->at->count > 1 ? scl_spirv_value_of_type(reader, 1, type) : NULL;
    unsigned alignment = scl_spirv_alignment_of(reader, type);
    LLVMValueRef made = reader->function ? scl_emit_variable(reader->unit, type) : add_global(reader, type, initial);
    LLVMSetAlignment(made, alignment);
    if (reader->function && initial)
        LLVMBuildStore(reader->builder, initial, made);
    if (reader->function && reader->at->name)
        LLVMSetValueName2(made, reader->at->name, strlen(reader->at->name));
    return made;
}

const struct scl_spirv_rule scl_spirv_variable_rules[] = {
    {SpvOpVariable, .translate = variable},
    {.opcode = SpvOpConstantSampler},
    {0},
};
