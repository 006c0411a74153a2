/* Builds the group function from the gang function.
 *
 * Requires: the gang function exists, with its loops formed if it has barriers.
 * Ensures: `lowering->group` runs every gang of a group, and no barrier remains.
 */
#include "compiler/vector/vector.h"

#include "compiler/ir/primitive.h"
#include "compiler/lower/lower.h"
#include "compiler/vector/barriers/turns.h"

/* With more, the time to optimise a loop over the gangs for each, or loads across them, grows with their square. */
enum { MANY_BARRIERS = 80 };

static bool group_is_one_gang(const struct scl_lowering *lowering)
{
    const uint32_t *size = lowering->variant->local_size;
    struct scl_gang gang = lowering->gang;
    if (!size[0])
        return lowering->variant->flags & SCL_VARIANT_SINGLE_ITEMS;
    if (gang.layout == SCL_LAYOUT_FLAT)
        return size[0] * size[1] * size[2] <= scl_gang_width(gang);
    return size[0] <= scl_gang_width(gang) && size[1] <= scl_gang_height(gang) && size[2] == 1;
}

/* A gang that is left counts as done. */
static void return_when_leaving(struct scl_lowering *lowering, LLVMValueRef function)
{
    struct scl_unit *unit = lowering->unit;
    if (!function || !lowering->gangs_may_split)
        return;
    LLVMBasicBlockRef exit = LLVMAppendBasicBlockInContext(unit->context, function, "leave");
    LLVMPositionBuilderAtEnd(unit->builder, exit);
    LLVMBuildRet(unit->builder,
                 function == lowering->whole_gang_function ? LLVMConstAllOnes(scl_emit_int_type(unit, 1)) : NULL);
    scl_turns_lower_leaving(lowering, exit);
}

static void call_each_gang(struct scl_lowering *lowering, const LLVMValueRef *group)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_gang_loop loop = scl_gang_loop_begin(lowering, group);
    LLVMBasicBlockRef done = scl_emit_block(unit, "gang.done");
    scl_turns_enter_gang(lowering, group, &loop, true, done);
    if (lowering->whole_gang_function) {
        LLVMBasicBlockRef partial = scl_emit_block(unit, "gang.partial");
        scl_emit_likely_branch(unit, scl_emit_call(unit, lowering->whole_gang_function, loop.parameters), done,
                               partial);
        LLVMPositionBuilderAtEnd(unit->builder, partial);
    }
    scl_emit_call(unit, lowering->gang_function, loop.parameters);
    LLVMBuildBr(unit->builder, done);
    LLVMPositionBuilderAtEnd(unit->builder, done);
    scl_gang_loop_end(lowering, &loop);
    scl_turns_end_region(lowering, group, LLVMConstAllOnes(scl_emit_int_type(unit, 1)));
    LLVMBuildRetVoid(unit->builder);
    return_when_leaving(lowering, lowering->gang_function);
    return_when_leaving(lowering, lowering->whole_gang_function);
}

bool scl_vector_make_group(struct scl_lowering *lowering)
{
    LLVMValueRef *group;
    struct scl_values barriers = scl_primitive_calls(lowering->unit, SCL_PRIMITIVE_BARRIER);
    lowering->has_many_barriers = barriers.count > MANY_BARRIERS;
    scl_lower_return_at_dead_ends(lowering->unit, lowering->gang_function);
    lowering->group = scl_lower_add_function(lowering, "scl.group", NULL, true, &group);
    scl_turns_begin_group(lowering, group);
    if (barriers.count && (lowering->lanes_may_split || !group_is_one_gang(lowering))) {
        scl_vector_split_barriers(lowering, group);
        LLVMDeleteFunction(lowering->gang_function);
        return true;
    }
    SCL_EACH_INSTRUCTION (call, lowering->gang_function)
        if (scl_primitive_is(call, SCL_PRIMITIVE_BARRIER) || scl_vector_is_narrowing_mark(call))
            LLVMInstructionEraseFromParent(call);
    call_each_gang(lowering, group);
    LLVMSetLinkage(lowering->gang_function, LLVMInternalLinkage);
    return true;
}
