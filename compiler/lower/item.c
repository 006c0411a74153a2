/* Wraps the kernel in the item function (see compiler/lower/lowering.h), and lays out its inputs.
 *
 * Each local variable becomes a parameter, so that it stays a distinct object until the entry point gives it an
 * address.
 *
 * Requires: `kernel` is set.
 * Ensures: `item` is the only external function. Local variables are external, so that no pass deletes one that the
 * layout names.
 */
#include "compiler/lower/lower.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"

#include <sys/param.h>

static bool is_local_id(unsigned parameter)
{
    return (parameter >= SCL_ITEM_LOCAL_ID && parameter < SCL_ITEM_GROUP_ID) ||
           (parameter >= SCL_ITEM_LOCAL_SIZE && parameter < SCL_ITEM_GLOBAL_SIZE);
}

static LLVMTypeRef query_type(const struct scl_lowering *lowering, unsigned parameter)
{
    if (parameter >= SCL_ITEM_WORKER)
        return scl_emit_pointer_type(lowering->unit, SCL_SPACE_PRIVATE);
    bool wide = lowering->variant->flags & SCL_VARIANT_WIDE_IDS && !is_local_id(parameter);
    return scl_emit_int_type(lowering->unit, wide ? 64 : 32);
}

/* Ranges are what lets LLVM drop the conversions between int and size_t. */
static void add_range(struct scl_lowering *lowering, LLVMValueRef function, unsigned parameter)
{
    if (LLVMGetIntTypeWidth(query_type(lowering, parameter)) == 64)
        return;
    const uint32_t *known = lowering->variant->local_size;
    uint64_t high = is_local_id(parameter) ? SCL_MAX_GROUP_ITEMS + 1 : SCL_NARROW_ID_LIMIT + 1;
    if (known[0] && parameter == SCL_ITEM_LINEAR_ID)
        high = (uint64_t)known[0] * known[1] * known[2];
    else if (known[0] && parameter >= SCL_ITEM_LOCAL_ID && parameter < SCL_ITEM_LINEAR_ID)
        high = known[parameter - SCL_ITEM_LOCAL_ID];
    bool is_size = parameter >= SCL_ITEM_LOCAL_SIZE && parameter < SCL_ITEM_GLOBAL_OFFSET;
    scl_attribute_add_range(lowering->unit, function, parameter, is_size, high);
}

/* `inlining` is an attribute. */
static void describe_function(struct scl_lowering *lowering, LLVMValueRef function, const char *inlining)
{
    const char *const attributes[] = {"nounwind", inlining, "convergent", "null_pointer_is_valid"};
    for (size_t i = 0; i < SCL_COUNT(attributes); i++)
        scl_attribute_add(lowering->unit, function, SCL_ON_FUNCTION, attributes[i], 0);
    for (unsigned i = 0; i < SCL_ITEM_WORKER; i++) {
        add_range(lowering, function, i);
        scl_attribute_add(lowering->unit, function, i + 1, "noundef", 0);
    }
}

LLVMValueRef scl_lower_add_callee(struct scl_lowering *lowering, const char *name, LLVMTypeRef result,
                                  const LLVMTypeRef *types, unsigned count)
{
    LLVMTypeRef *all = SCL_NEW(lowering->unit, LLVMTypeRef, SCL_ITEM_ARGUMENTS + count);
    for (unsigned i = 0; i < SCL_ITEM_ARGUMENTS + count; i++)
        all[i] = i < SCL_ITEM_ARGUMENTS ? lowering->types[i] : types[i - SCL_ITEM_ARGUMENTS];
    LLVMValueRef function =
        scl_emit_function(lowering->unit, name, LLVMFunctionType(result, all, SCL_ITEM_ARGUMENTS + count, 0));
    describe_function(lowering, function, "noinline");
    return function;
}

LLVMValueRef scl_lower_add_function(struct scl_lowering *lowering, const char *name, LLVMTypeRef result, bool unaliased,
                                    LLVMValueRef **parameters)
{
    struct scl_unit *unit = lowering->unit;
    unsigned count = lowering->parameter_count;
    LLVMValueRef function = scl_emit_function(
        unit, name,
        LLVMFunctionType(result ? result : LLVMVoidTypeInContext(unit->context), lowering->types, count, 0));
    *parameters = SCL_NEW(unit, LLVMValueRef, count);
    LLVMGetParams(function, *parameters);

    describe_function(lowering, function, "alwaysinline");
    for (unsigned i = SCL_ITEM_ARGUMENTS; i < count; i++) {
        const struct scl_input *input = &lowering->inputs[i - SCL_ITEM_ARGUMENTS];
        scl_attribute_add(unit, function, i + 1, "noundef", 0);
        if (input->kind == SCL_INPUT_STRUCT || (unaliased && input->unaliased))
            scl_attribute_add(unit, function, i + 1, "noalias", 0);
        if (input->kind == SCL_INPUT_STRUCT)
            scl_attribute_add(unit, function, i + 1, "readonly", 0);
        if (input->kind != SCL_INPUT_VALUE)
            scl_attribute_add(unit, function, i + 1, "align", input->alignment);
        if (input->kind == SCL_INPUT_STRUCT || input->kind == SCL_INPUT_LOCAL_VARIABLE)
            scl_attribute_add(unit, function, i + 1, "dereferenceable", input->bytes ? input->bytes : 1);
    }
    return function;
}

/* Whether work-items of different groups may be talking through memory, which no buffer is then unaliased against. */
static bool synchronises_groups(const struct scl_unit *unit)
{
    SCL_EACH_FUNCTION (function, unit->module)
        SCL_EACH_INSTRUCTION (instruction, function) {
            LLVMValueRef address = scl_inspect_address(instruction);
            if (LLVMIsAFenceInst(instruction) ||
                (address && !scl_inspect_is_plain_access(instruction) &&
                 scl_inspect_space(address) != SCL_SPACE_LOCAL && scl_inspect_space(address) != SCL_SPACE_PRIVATE))
                return true;
        }
    return false;
}

static struct scl_input describe_argument(struct scl_lowering *lowering, unsigned index, bool buffers_disjoint)
{
    LLVMValueRef argument = LLVMGetParam(lowering->kernel, index);
    LLVMAttributeRef by_value = scl_attribute_get(lowering->kernel, index + 1, "byval");
    LLVMTypeRef type = by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(argument);
    struct scl_input input = {.bytes = scl_inspect_bytes(lowering->unit, type), .alignment = SCL_MAX_ALIGNMENT};
    if (by_value) {
        input.kind = SCL_INPUT_STRUCT;
    } else if (scl_inspect_is(argument, LLVMPointerTypeKind)) {
        enum scl_space space = scl_inspect_space(argument);
        input.kind = space == SCL_SPACE_LOCAL ? SCL_INPUT_LOCAL_ARGUMENT : SCL_INPUT_VALUE;
        input.unaliased = space == SCL_SPACE_LOCAL || (space != SCL_SPACE_PRIVATE && buffers_disjoint) ||
                          scl_attribute_get(lowering->kernel, index + 1, "noalias");
        scl_attribute_remove(lowering->kernel, index + 1, "noalias");
    }
    return input;
}

static void lay_out_arguments(struct scl_lowering *lowering)
{
    bool disjoint = lowering->variant->flags & SCL_VARIANT_DISJOINT_BUFFERS && !synchronises_groups(lowering->unit);
    uint64_t offset = 0;
    for (unsigned i = 0; i < LLVMCountParams(lowering->kernel); i++) {
        struct scl_input *input = &lowering->inputs[i];
        *input = describe_argument(lowering, i, disjoint);
        input->offset_bytes = offset;
        offset += roundup(input->bytes, SCL_ARGUMENT_ALIGNMENT);
        lowering->types[SCL_ITEM_ARGUMENTS + i] = LLVMTypeOf(LLVMGetParam(lowering->kernel, i));
    }
}

static void lay_out_locals(struct scl_lowering *lowering)
{
    uint64_t offset = 0;
    for (unsigned i = 0, at = LLVMCountParams(lowering->kernel); i < lowering->locals.count; i++, at++) {
        LLVMValueRef variable = lowering->locals.items[i];
        uint64_t bytes = scl_inspect_bytes(lowering->unit, LLVMGlobalGetValueType(variable));
        unsigned alignment = MAX(LLVMGetAlignment(variable), SCL_CACHE_LINE_BYTES);
        offset = roundup(offset, alignment);
        lowering->inputs[at] = (struct scl_input){SCL_INPUT_LOCAL_VARIABLE, offset, bytes, alignment, true};
        lowering->types[SCL_ITEM_ARGUMENTS + at] = LLVMTypeOf(variable);
        offset +=
            bytes + (lowering->variant->flags & (SCL_VARIANT_CHECKED | SCL_VARIANT_CONFINED) ? SCL_SPARE_BYTES : 0);
        LLVMSetLinkage(variable, LLVMExternalLinkage);
    }
    lowering->code.local_bytes = roundup(offset, SCL_MAX_ALIGNMENT);
}

bool scl_lower_make_item(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    SCL_EACH_GLOBAL (global, unit->module)
        if (scl_inspect_space(global) == SCL_SPACE_LOCAL)
            scl_values_add(unit, &lowering->locals, global);
    lowering->parameter_count = SCL_ITEM_ARGUMENTS + LLVMCountParams(lowering->kernel) + lowering->locals.count;
    lowering->types = SCL_NEW(unit, LLVMTypeRef, lowering->parameter_count);
    lowering->inputs = SCL_NEW(unit, struct scl_input, lowering->parameter_count - SCL_ITEM_ARGUMENTS);
    for (unsigned i = 0; i < SCL_ITEM_ARGUMENTS; i++)
        lowering->types[i] = query_type(lowering, i);
    lay_out_arguments(lowering);
    lay_out_locals(lowering);

    LLVMValueRef *parameters;
    lowering->item = scl_lower_add_function(lowering, "scl.item", NULL, false, &parameters);
    scl_emit_call(unit, lowering->kernel, parameters + SCL_ITEM_ARGUMENTS);
    LLVMBuildRetVoid(unit->builder);
    LLVMSetLinkage(lowering->item, LLVMExternalLinkage);
    LLVMSetLinkage(lowering->kernel, LLVMInternalLinkage);
    return true;
}
