/* Describes a program's kernels for the runtime, from their types and the metadata that Clang attaches. */
#include "abi/kernel.h"
#include "abi/limits.h"
#include "compiler/frontend/fold.h"
#include "compiler/frontend/frontend.h"
#include "compiler/ir/attribute.h"
#include "compiler/ir/inspect.h"

#include <llvm-c/Target.h>
#include <sys/param.h>

/* The operands of one piece of metadata. There are none if the kernel lacks it. */
struct operands {
    LLVMValueRef *values;
    unsigned count;
};

static struct operands metadata_of(struct scl_unit *unit, LLVMValueRef kernel, const char *name)
{
    unsigned kind = LLVMGetMDKindIDInContext(unit->context, name, (unsigned)strlen(name));
    struct operands operands = {0};
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(kernel, &count);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMValueMetadataEntriesGetKind(entries, i) != kind)
            continue;
        LLVMValueRef node = LLVMMetadataAsValue(unit->context, LLVMValueMetadataEntriesGetMetadata(entries, i));
        operands.count = LLVMGetMDNodeNumOperands(node);
        operands.values = SCL_NEW(unit, LLVMValueRef, operands.count);
        LLVMGetMDNodeOperands(node, operands.values);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return operands;
}

static const char *text_at(struct scl_unit *unit, struct operands operands, unsigned index)
{
    unsigned length = 0;
    const char *text = index < operands.count ? LLVMGetMDString(operands.values[index], &length) : NULL;
    return text ? scl_unit_format(unit, "%.*s", (int)length, text) : "";
}

static unsigned number_at(struct operands operands, unsigned index)
{
    bool present = index < operands.count && LLVMIsAConstantInt(operands.values[index]);
    return present ? (unsigned)LLVMConstIntGetZExtValue(operands.values[index]) : 0;
}

static const char *scalar_name(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind:
        return "half";
    case LLVMFloatTypeKind:
        return "float";
    case LLVMIntegerTypeKind: {
        unsigned bits = LLVMGetIntTypeWidth(type);
        return bits <= 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
    }
    default:
        return "double";
    }
}

/* Each attribute starts with a space, here and in size_attribute. */
static const char *type_hint_attribute(struct scl_unit *unit, LLVMValueRef kernel)
{
    struct operands hint = metadata_of(unit, kernel, "vec_type_hint");
    if (hint.count == 0)
        return "";
    LLVMTypeRef type = LLVMTypeOf(hint.values[0]);
    const char *width = "";
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
        width = scl_unit_format(unit, "%u", LLVMGetVectorSize(type));
        type = LLVMGetElementType(type);
    }
    bool is_unsigned = LLVMGetTypeKind(type) == LLVMIntegerTypeKind && !number_at(hint, 1);
    return scl_unit_format(unit, " vec_type_hint(%s%s%s)", is_unsigned ? "u" : "", scalar_name(type), width);
}

static const char *size_attribute(struct scl_unit *unit, LLVMValueRef kernel, const char *name)
{
    struct operands size = metadata_of(unit, kernel, name);
    if (size.count == 0)
        return "";
    return scl_unit_format(unit, " %s(%u,%u,%u)", name, number_at(size, 0), number_at(size, 1), number_at(size, 2));
}

static unsigned required_sub_group_size(struct scl_unit *unit, LLVMValueRef kernel)
{
    return number_at(metadata_of(unit, kernel, "intel_reqd_sub_group_size"), 0);
}

static const char *list_attributes(struct scl_unit *unit, LLVMValueRef kernel)
{
    const char *list =
        scl_unit_format(unit, "%s%s%s", size_attribute(unit, kernel, "reqd_work_group_size"),
                        size_attribute(unit, kernel, "work_group_size_hint"), type_hint_attribute(unit, kernel));
    if (required_sub_group_size(unit, kernel))
        list = scl_unit_format(unit, "%s intel_reqd_sub_group_size(%u)", list, required_sub_group_size(unit, kernel));
    return list + (list[0] == ' ');
}

/* Sets the kind and the size. Returns false for a type that the runtime cannot pass. */
static bool classify(struct scl_unit *unit, LLVMValueRef kernel, unsigned index, struct scl_parameter_traits *traits)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, index));
    LLVMAttributeRef by_value = scl_attribute_get(kernel, index + 1, "byval");
    traits->bytes = sizeof(uint64_t);

    if (LLVMGetTypeKind(type) == LLVMTargetExtTypeKind) {
        static const char *const handles[] = {[SCL_PARAMETER_IMAGE] = "spirv.Image",
                                              [SCL_PARAMETER_SAMPLER] = "spirv.Sampler",
                                              [SCL_PARAMETER_PIPE] = "spirv.Pipe",
                                              [SCL_PARAMETER_QUEUE] = "spirv.Queue"};
        for (traits->kind = SCL_PARAMETER_IMAGE; traits->kind <= SCL_PARAMETER_QUEUE; traits->kind++)
            if (strcmp(LLVMGetTargetExtTypeName(type), handles[traits->kind]) == 0)
                return true;
        return false;
    }
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind && !by_value) {
        unsigned space = LLVMGetPointerAddressSpace(type);
        traits->kind = space == SCL_SPACE_LOCAL      ? SCL_PARAMETER_LOCAL
                       : space == SCL_SPACE_CONSTANT ? SCL_PARAMETER_CONSTANT
                                                     : SCL_PARAMETER_GLOBAL;
        return true;
    }
    traits->kind = SCL_PARAMETER_VALUE;
    traits->bytes =
        LLVMABISizeOfType(LLVMGetModuleDataLayout(unit->module), by_value ? LLVMGetTypeAttributeValue(by_value) : type);
    return true;
}

static uint32_t parse_qualifiers(const char *of_type, const char *of_access)
{
    return (strstr(of_type, "const") ? SCL_QUALIFIER_CONST : 0) |
           (strstr(of_type, "restrict") ? SCL_QUALIFIER_RESTRICT : 0) |
           (strstr(of_type, "volatile") ? SCL_QUALIFIER_VOLATILE : 0) |
           (strstr(of_access, "read") ? SCL_QUALIFIER_READ : 0) |
           (strstr(of_access, "write") ? SCL_QUALIFIER_WRITE : 0);
}

static void describe_parameters(struct scl_unit *unit, struct scl_refusals *refusals, LLVMValueRef kernel,
                                struct scl_record *result)
{
    struct operands names = metadata_of(unit, kernel, "kernel_arg_name");
    struct operands types = metadata_of(unit, kernel, "kernel_arg_type");
    struct operands base_types = metadata_of(unit, kernel, "kernel_arg_base_type");
    struct operands qualifiers = metadata_of(unit, kernel, "kernel_arg_type_qual");
    struct operands access = metadata_of(unit, kernel, "kernel_arg_access_qual");

    for (unsigned i = 0, count = LLVMCountParams(kernel); i < count; i++) {
        struct scl_parameter_traits traits = {
            .qualifiers = parse_qualifiers(text_at(unit, qualifiers, i), text_at(unit, access, i))};
        if (!classify(unit, kernel, i, &traits))
            scl_refusals_add(refusals, kernel,
                             scl_unit_format(unit,
                                             "parameter '%s' has the type '%s', which this device does not support",
                                             text_at(unit, names, i), text_at(unit, types, i)));
        scl_record_add(result, SCL_TAG_PARAMETER, &traits, sizeof traits);
        scl_record_add_text(result, SCL_TAG_NAME, text_at(unit, names, i));
        scl_record_add_text(result, SCL_TAG_TYPE, text_at(unit, types, i));
        scl_record_add_text(result, SCL_TAG_BASE_TYPE, text_at(unit, base_types, i));
    }
}

static bool has_uniform_groups(LLVMValueRef kernel)
{
    static const char name[] = "uniform-work-group-size";
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(kernel, LLVMAttributeFunctionIndex, name, sizeof name - 1);
    unsigned length;
    return attribute && LLVMGetStringAttributeValue(attribute, &length)[0] == 't';
}

static bool has_local_parameter(LLVMValueRef kernel)
{
    for (LLVMValueRef parameter = LLVMGetFirstParam(kernel); parameter; parameter = LLVMGetNextParam(parameter)) {
        LLVMTypeRef type = LLVMTypeOf(parameter);
        if (LLVMGetTypeKind(type) == LLVMPointerTypeKind && LLVMGetPointerAddressSpace(type) == SCL_SPACE_LOCAL)
            return true;
    }
    return false;
}

/* A block's kernel is passed to the functions that enqueue it. */
static bool is_of_block(LLVMValueRef kernel)
{
    SCL_EACH_USE (cast, kernel)
        SCL_EACH_USE (use, LLVMGetUser(cast))
            if (LLVMIsAConstantExpr(LLVMGetUser(cast)) && LLVMIsAInstruction(LLVMGetUser(use)))
                return true;
    return false;
}

static void describe_kernel(struct scl_unit *unit, struct scl_survey *survey, LLVMValueRef kernel,
                            struct scl_record *result)
{
    struct scl_kernel_traits traits = {.parameter_count = LLVMCountParams(kernel)};
    scl_survey_describe(unit, survey, kernel, &traits);
    if (has_uniform_groups(kernel))
        traits.flags |= SCL_KERNEL_UNIFORM_GROUPS;
    if (is_of_block(kernel))
        traits.flags |= SCL_KERNEL_OF_BLOCK;
    if (has_local_parameter(kernel))
        traits.flags |= SCL_KERNEL_OBSERVES_GROUPS;
    struct operands required = metadata_of(unit, kernel, "reqd_work_group_size");
    for (unsigned i = 0; i < 3; i++)
        traits.required_size[i] = number_at(required, i);
    unsigned lanes = required_sub_group_size(unit, kernel);
    if (lanes && (lanes < SCL_MIN_SUB_GROUP_SIZE || lanes > SCL_MAX_SUB_GROUP_SIZE || lanes & (lanes - 1)))
        scl_refusals_add(&survey->refusals, kernel,
                         scl_unit_format(unit,
                                         "kernel '%s' requires sub-groups of %u, but the sizes are 4, 8, 16, 32 and 64",
                                         scl_inspect_name(kernel), lanes));
    traits.required_sub_group_size = lanes;
    traits.required_sub_group_count = number_at(metadata_of(unit, kernel, "required_num_sub_groups"), 0);

    size_t length;
    scl_record_add(result, SCL_TAG_KERNEL, &traits, sizeof traits);
    scl_record_add_text(result, SCL_TAG_NAME, LLVMGetValueName2(kernel, &length));
    scl_record_add_text(result, SCL_TAG_ATTRIBUTES, list_attributes(unit, kernel));
    describe_parameters(unit, &survey->refusals, kernel, result);
}

static void describe_variables(struct scl_unit *unit, struct scl_record *result)
{
    uint64_t total_bytes = 0, largest_bytes = 0;
    bool needs_initialiser = LLVMGetNamedGlobal(unit->module, "llvm.global_ctors");
    SCL_EACH_GLOBAL (global, unit->module) {
        needs_initialiser |= scl_inspect_is_program_variable(global);
        if (LLVMIsDeclaration(global) || scl_inspect_space(global) != SCL_SPACE_GLOBAL)
            continue;
        uint64_t bytes = scl_inspect_bytes(unit, LLVMGlobalGetValueType(global));
        total_bytes += bytes;
        largest_bytes = bytes > largest_bytes ? bytes : largest_bytes;
    }
    scl_record_add_number(result, SCL_TAG_VARIABLE_BYTES, total_bytes);
    scl_record_add_number(result, SCL_TAG_LARGEST_VARIABLE_BYTES, largest_bytes);
    scl_record_add_number(result, SCL_TAG_INITIALISER, needs_initialiser);
}

/* The host calls a variable by the name that SPIR-V gives it for that purpose, or by the one that it is linked by. */
static void describe_host_variables(struct scl_unit *unit, struct scl_record *result)
{
    uint64_t place = 0;
    SCL_EACH_GLOBAL (global, unit->module) {
        if (!scl_inspect_is_program_variable(global))
            continue;
        scl_record_add_text(result, SCL_TAG_VARIABLE_NAME, scl_inspect_name(global));
        const struct scl_host_variable variable = {place++, scl_inspect_bytes(unit, LLVMGlobalGetValueType(global))};
        const char *names[] = {text_at(unit, metadata_of(unit, global, "host_name"), 0),
                               LLVMGetLinkage(global) == LLVMExternalLinkage ? scl_inspect_name(global) : ""};
        for (size_t i = 0; i < SCL_COUNT(names); i++)
            if (names[i][0]) {
                scl_record_add(result, SCL_TAG_HOST_VARIABLE, &variable, sizeof variable);
                scl_record_add_text(result, SCL_TAG_NAME, names[i]);
            }
    }
}

static void describe_constants(struct scl_unit *unit, struct scl_record *result)
{
    uint64_t largest_bytes = 0;
    SCL_EACH_GLOBAL (global, unit->module) {
        /* Clang also keeps strings here, and what private arrays start with. */
        if (!LLVMIsDeclaration(global) && scl_inspect_space(global) == SCL_SPACE_CONSTANT &&
            LLVMGetLinkage(global) != LLVMPrivateLinkage)
            largest_bytes = MAX(largest_bytes, scl_inspect_bytes(unit, LLVMGlobalGetValueType(global)));
    }
    scl_record_add_number(result, SCL_TAG_LARGEST_CONSTANT_BYTES, largest_bytes);
}

/* They lie in one object, which spells out all but the variables that start as zeros. */
static void check_variable_sizes(struct scl_unit *unit, struct scl_refusals *refusals)
{
    uint64_t total_bytes = 0, written_bytes = 0;
    SCL_EACH_GLOBAL (global, unit->module) {
        if (LLVMIsDeclaration(global) || scl_inspect_space(global) == SCL_SPACE_LOCAL)
            continue;
        uint64_t bytes = scl_inspect_bytes(unit, LLVMGlobalGetValueType(global));
        if (LLVMGetAlignment(global) > SCL_MAX_ALIGNMENT)
            bytes += LLVMGetAlignment(global);
        total_bytes += bytes;
        if (LLVMIsGlobalConstant(global) || !LLVMIsNull(LLVMGetInitializer(global)))
            written_bytes += bytes;
        if (written_bytes > (uint64_t)SCL_MOST_CONSTANT_MIB << 20) {
            scl_refusals_add(refusals, global,
                             scl_unit_format(unit, "the program's initial values and constants exceed %d MiB",
                                             SCL_MOST_CONSTANT_MIB));
            return;
        }
        if (total_bytes > (uint64_t)SCL_MOST_VARIABLE_MIB << 20) {
            scl_refusals_add(refusals, global,
                             scl_unit_format(unit, "the program's variables exceed %d MiB", SCL_MOST_VARIABLE_MIB));
            return;
        }
    }
}

static struct scl_refusals describe(struct scl_unit *unit, struct scl_record *result)
{
    struct scl_survey survey = scl_survey_program(unit);
    if (survey.suspects.count && scl_unit_take(unit, SCL_LIBERTY_FOLDING))
        survey = scl_fold_refusals(unit, survey);
    size_t assembly_bytes;
    LLVMGetModuleInlineAsm(unit->module, &assembly_bytes);
    if (assembly_bytes)
        scl_refusals_add(&survey.refusals, NULL, "inline assembly is not supported");
    check_variable_sizes(unit, &survey.refusals);

    describe_constants(unit, result);
    describe_variables(unit, result);
    describe_host_variables(unit, result);
    for (int of_blocks = 0; of_blocks < 2; of_blocks++)
        SCL_EACH_FUNCTION (kernel, unit->module)
            if (scl_survey_is_kernel(kernel) && is_of_block(kernel) == of_blocks)
                describe_kernel(unit, &survey, kernel, result);
    return survey.refusals;
}

/* Returns the same refusals in a module that knows their lines. Clang's warnings are in the log already. */
static struct scl_refusals find_lines(struct scl_unit *unit, struct scl_bytes job, struct scl_refusals refusals)
{
    struct scl_record ignored = {0};
    long log_bytes = ftell(unit->log);
    struct scl_refusals again = scl_compile_with_lines(unit, job, &ignored) ? describe(unit, &ignored) : refusals;
    fseek(unit->log, log_bytes, SEEK_SET);
    free(ignored.data);
    return again.count ? again : refusals;
}

bool scl_describe_program(struct scl_unit *unit, struct scl_bytes job, struct scl_record *result)
{
    struct scl_refusals refusals = describe(unit, result);
    if (refusals.count && scl_record_number(job, SCL_TAG_KIND) == SCL_JOB_COMPILE)
        refusals = find_lines(unit, job, refusals);
    scl_refusals_report(unit, &refusals);
    return refusals.count == 0;
}
