/* The scalar engine: the group function is a plain loop over work-items, or starts a fiber for each if they wait
 * for each other. The kernel's control flow is left as it is, so this is right for any kernel.
 *
 * Requires: rendezvous are lowered.   Ensures: `group` is set.
 */
#include "compiler/scalar/scalar.h"

#include "compiler/backend/backend.h"
#include "compiler/ir/primitive.h"
#include "compiler/lower/gang_loop.h"
#include "compiler/lower/lower.h"

/* void fiber(group's parameters in a struct, linear id) */
static LLVMValueRef make_fiber(struct scl_lowering *lowering, LLVMTypeRef record)
{
    struct scl_unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef types[] = {scl_emit_pointer_type(unit, SCL_SPACE_PRIVATE), scl_emit_int_type(unit, 32)};
    LLVMValueRef fiber =
        scl_emit_function(unit, "scl.fiber", LLVMFunctionType(LLVMVoidTypeInContext(unit->context), types, 2, false));
    LLVMValueRef *group = SCL_NEW(unit, LLVMValueRef, lowering->parameter_count);
    for (unsigned i = 0; i < lowering->parameter_count; i++) {
        LLVMValueRef field = LLVMBuildStructGEP2(builder, record, LLVMGetParam(fiber, 0), i, "");
        group[i] = LLVMBuildLoad2(builder, lowering->types[i], field, "");
    }
    LLVMValueRef rest = LLVMGetParam(fiber, 1), local_id[3];
    for (unsigned d = 0; d < 3; d++) {
        local_id[d] = LLVMBuildURem(builder, rest, group[SCL_ITEM_LOCAL_SIZE + d], "");
        rest = LLVMBuildUDiv(builder, rest, group[SCL_ITEM_LOCAL_SIZE + d], "");
    }
    scl_emit_call(unit, lowering->item, scl_gang_item_parameters(lowering, group, local_id));
    LLVMBuildRetVoid(builder);
    return fiber;
}

static void run_on_fibers(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    LLVMValueRef *group;
    LLVMTypeRef type = LLVMStructTypeInContext(unit->context, lowering->types, lowering->parameter_count, false);
    LLVMValueRef fiber = make_fiber(lowering, type);
    /* An odd multiple keeps the tops of the stacks out of each other's cache sets. */
    lowering->code.gang_bytes = scl_backend_stack_bytes(unit) | SCL_MAX_ALIGNMENT;

    lowering->group = scl_lower_add_function(lowering, "scl.group", NULL, false, &group);
    LLVMValueRef record = scl_emit_variable(unit, type);
    for (unsigned i = 0; i < lowering->parameter_count; i++)
        LLVMBuildStore(unit->builder, group[i], LLVMBuildStructGEP2(unit->builder, type, record, i, ""));
    LLVMValueRef arguments[] = {group[SCL_ITEM_WORKER],
                                fiber,
                                record,
                                scl_gang_group_items(lowering, group),
                                scl_emit_i64(unit, (int64_t)lowering->code.gang_bytes),
                                scl_emit_i32(unit, lowering->lanes_cooperate ? lowering->variant->sub_group_size : 1)};
    scl_primitive_emit(unit, SCL_HOST_RUN_FIBERS, NULL, arguments, 6);
}

bool scl_scalar_make_group(struct scl_lowering *lowering)
{
    lowering->gang = (struct scl_gang){1, 1, SCL_LAYOUT_ROW};
    if (lowering->variant->flags & SCL_VARIANT_SHUFFLED ||
        scl_primitive_calls_with(lowering->unit, SCL_TRAIT_NEEDS_FIBERS).count) {
        run_on_fibers(lowering);
    } else {
        LLVMValueRef *group;
        lowering->group = scl_lower_add_function(lowering, "scl.group", NULL, false, &group);
        struct scl_gang_loop loop = scl_gang_loop_begin(lowering, group);
        scl_emit_call(lowering->unit, lowering->item, loop.parameters);
        scl_gang_loop_end(lowering, &loop);
    }
    LLVMBuildRetVoid(lowering->unit->builder);
    LLVMSetLinkage(lowering->item, LLVMInternalLinkage);
    return true;
}
