/* Adds the header that a cycle lacks. Each *target* is a block that the header can choose.
 *
 *     br i1 %c, label %a, label %b   =>   %choice = %c ? 1 : 2
 *     a: ... br label %b                  dispatch: switch %choice [1: %a, 2: %b]
 *     b: ... br label %a                  a: ... %choice = 2; br label %dispatch
 *
 * The values that are live at a target pass the header in *slots*, which all targets share. With a phi for each value
 * instead, the code would grow with the square of the cycle.
 */
#include "compiler/ir/dispatch.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"

struct member {
    const struct scl_cycle_block *block;
    struct scl_values carried; /* At a target: the live values and the phis, and later their variables. */
    struct scl_map sources;    /* From the slots that it uses to those variables. */
};

struct builder {
    struct scl_unit *unit;
    struct scl_values *variables;
    struct scl_map members; /* By block. */
    struct scl_values slots, added;
    struct scl_map slots_by_type; /* To lists. */
    LLVMValueRef choice, branch;
    LLVMBasicBlockRef header;
};

static bool is_target(const struct member *member)
{
    return member && (member->block->is_entry || member->block->is_cut);
}

static LLVMValueRef keep_variable(struct builder *builder, LLVMValueRef variable)
{
    if (variable)
        scl_values_add(builder->unit, builder->variables, variable);
    return variable;
}

/* Walks back from the value's uses to its block, and lists it at each target on the way. Returns whether there was
 * any. `visited` maps each block to the last value that was live there. */
static bool note_where_live(struct builder *builder, LLVMValueRef value, struct scl_map *visited,
                            struct scl_values *stack)
{
    struct scl_unit *unit = builder->unit;
    bool is_carried = false;
    scl_map_set(unit, visited, LLVMGetInstructionParent(value), value);
    SCL_EACH_USE (use, value)
        scl_values_add(unit, stack, LLVMBasicBlockAsValue(scl_inspect_block_of_use(use)));
    while (stack->count) {
        LLVMBasicBlockRef block = LLVMValueAsBasicBlock(stack->items[--stack->count]);
        if (scl_map_get(visited, block) == value)
            continue;
        scl_map_set(unit, visited, block, value);
        struct member *member = scl_map_get(&builder->members, block);
        if (is_target(member)) {
            scl_values_add(unit, &member->carried, value);
            is_carried = true;
        }
        SCL_EACH_USE (edge, LLVMBasicBlockAsValue(block))
            scl_values_add(unit, stack, LLVMBasicBlockAsValue(LLVMGetInstructionParent(LLVMGetUser(edge))));
    }
    return is_carried;
}

static void demote_what_is_carried(struct builder *builder, struct member *members, unsigned count)
{
    struct scl_unit *unit = builder->unit;
    struct scl_values values = {0}, stack = {0};
    struct scl_map visited = {0}, variables = {0};
    for (unsigned m = 0; m < count; m++)
        SCL_EACH_IN_BLOCK (value, members[m].block->ref)
            if (note_where_live(builder, value, &visited, &stack))
                scl_values_add(unit, &values, value);
    for (unsigned i = 0; i < values.count; i++)
        scl_map_set(unit, &variables, values.items[i], keep_variable(builder, scl_ir_demote_value(values.items[i])));
    for (unsigned m = 0; m < count; m++) {
        struct scl_values *carried = &members[m].carried;
        for (unsigned i = 0; i < carried->count; i++)
            carried->items[i] = scl_map_get(&variables, carried->items[i]);
        for (LLVMValueRef phi; is_target(&members[m]) && (phi = scl_inspect_first_phi(members[m].block->ref));) {
            LLVMValueRef variable = keep_variable(builder, scl_ir_demote_phi(phi));
            if (variable)
                scl_values_add(unit, carried, variable);
        }
    }
}

static void assign_slots(struct builder *builder, struct member *target)
{
    struct scl_unit *unit = builder->unit;
    struct scl_map taken = {0}; /* By type, how many. */
    for (unsigned i = 0; i < target->carried.count; i++) {
        LLVMTypeRef type = LLVMGetAllocatedType(target->carried.items[i]);
        if (!scl_map_get(&builder->slots_by_type, type))
            scl_map_set(unit, &builder->slots_by_type, type, SCL_NEW(unit, struct scl_values, 1));
        if (!scl_map_get(&taken, type))
            scl_map_set(unit, &taken, type, SCL_NEW(unit, unsigned, 1));
        struct scl_values *slots = scl_map_get(&builder->slots_by_type, type);
        unsigned *count = scl_map_get(&taken, type);
        if (*count == slots->count) {
            scl_values_add(unit, slots, keep_variable(builder, scl_emit_variable(unit, type)));
            scl_values_add(unit, &builder->slots, slots->items[*count]);
        }
        scl_map_set(unit, &target->sources, slots->items[(*count)++], target->carried.items[i]);
    }
}

static LLVMBasicBlockRef begin_block(struct builder *builder, const char *name)
{
    LLVMBasicBlockRef block = scl_emit_block(builder->unit, name);
    LLVMPositionBuilderAtEnd(builder->unit->builder, block);
    scl_values_add(builder->unit, &builder->added, LLVMBasicBlockAsValue(block));
    return block;
}

/* Returns the choice that leads from the header to the block. */
static LLVMValueRef add_case(struct builder *builder, LLVMBasicBlockRef block)
{
    LLVMValueRef choice = scl_emit_i32(builder->unit, LLVMGetNumSuccessors(builder->branch));
    LLVMAddCase(builder->branch, choice, block);
    return choice;
}

/* Returns a block that goes to the header, having filled the slots for `target` unless that is NULL. */
static LLVMBasicBlockRef add_departure(struct builder *builder, const struct member *target, LLVMValueRef choice)
{
    struct scl_unit *unit = builder->unit;
    LLVMBasicBlockRef block = begin_block(builder, "depart");
    for (unsigned i = 0; target && i < builder->slots.count; i++) {
        LLVMValueRef slot = builder->slots.items[i], source = scl_map_get(&target->sources, slot);
        LLVMBuildStore(unit->builder, source ? scl_emit_read(unit, source) : LLVMGetPoison(LLVMGetAllocatedType(slot)),
                       slot);
    }
    LLVMBuildStore(unit->builder, choice, builder->choice);
    LLVMBuildBr(unit->builder, builder->header);
    return block;
}

static LLVMBasicBlockRef add_arrival(struct builder *builder, const struct member *target)
{
    struct scl_unit *unit = builder->unit;
    LLVMBasicBlockRef block = begin_block(builder, "arrive");
    for (unsigned i = 0; i < builder->slots.count; i++) {
        LLVMValueRef source = scl_map_get(&target->sources, builder->slots.items[i]);
        if (source)
            LLVMBuildStore(unit->builder, scl_emit_read(unit, builder->slots.items[i]), source);
    }
    LLVMBuildBr(unit->builder, target->block->ref);
    return block;
}

static void reroute(struct builder *builder, const struct member *target)
{
    const struct scl_cycle_block *block = target->block;
    struct scl_values branches = scl_inspect_users(builder->unit, LLVMBasicBlockAsValue(block->ref));
    LLVMValueRef choice = add_case(builder, add_arrival(builder, target));
    LLVMBasicBlockRef from_inside = block->is_cut ? add_departure(builder, target, choice) : block->ref;
    if (block->waits_first)
        choice = add_case(builder, add_departure(builder, NULL, choice));
    LLVMBasicBlockRef from_outside = block->is_entry ? add_departure(builder, target, choice) : block->ref;
    for (unsigned i = 0; i < branches.count; i++) {
        bool is_inside = scl_map_get(&builder->members, LLVMGetInstructionParent(branches.items[i]));
        for (unsigned j = 0; j < LLVMGetNumSuccessors(branches.items[i]); j++)
            if (LLVMGetSuccessor(branches.items[i], j) == block->ref)
                LLVMSetSuccessor(branches.items[i], j, is_inside ? from_inside : from_outside);
    }
}

struct scl_values scl_dispatch_add(struct scl_unit *unit, const struct scl_cycle *cycle, struct scl_values *variables)
{
    struct builder builder = {.unit = unit, .variables = variables};
    struct member *members = SCL_NEW(unit, struct member, cycle->count);
    for (unsigned m = 0; m < cycle->count; m++) {
        members[m].block = &cycle->blocks[m];
        scl_map_set(unit, &builder.members, cycle->blocks[m].ref, &members[m]);
    }
    demote_what_is_carried(&builder, members, cycle->count);
    LLVMPositionBuilderAtEnd(unit->builder, cycle->blocks[0].ref);
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    for (unsigned m = 0; m < cycle->count; m++)
        assign_slots(&builder, &members[m]);

    builder.choice = keep_variable(&builder, scl_emit_variable(unit, scl_emit_int_type(unit, 32)));
    builder.header = begin_block(&builder, "dispatch");
    /* Else LLVM would lead each edge straight to its target again. */
    scl_emit_convergence(unit);
    builder.branch = LLVMBuildSwitch(unit->builder, scl_emit_read(unit, builder.choice), builder.header, 2);
    for (unsigned m = 0; m < cycle->count; m++)
        if (is_target(&members[m]))
            reroute(&builder, &members[m]);
    LLVMSetSuccessor(builder.branch, 0, LLVMGetSuccessor(builder.branch, 1));
    return builder.added;
}
