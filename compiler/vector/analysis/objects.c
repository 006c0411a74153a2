/* Follows a pointer back to the kernel's arguments and local variables. */
#include "compiler/vector/analysis/objects.h"

#include "compiler/ir/inspect.h"

enum { OTHER_GLOBAL = 1, OTHER_LOCAL = 2, MOST_OBJECTS = 24, MOST_STEPS = 32 };

struct scl_objects scl_objects_list(const struct scl_lowering *lowering)
{
    struct scl_objects objects = {.global = OTHER_GLOBAL, .local = OTHER_LOCAL};
    unsigned count = 2;
    for (unsigned i = SCL_ITEM_ARGUMENTS; i < lowering->parameter_count; i++) {
        LLVMValueRef input = LLVMGetParam(lowering->item, i);
        if (!scl_inspect_is(input, LLVMPointerTypeKind) || !LLVMGetFirstUse(input))
            continue;
        enum scl_space space = scl_inspect_space(input);
        scl_object_set *set = SCL_NEW(lowering->unit, scl_object_set, 1);
        if (space != SCL_SPACE_PRIVATE) {
            bool is_apart = lowering->inputs[i - SCL_ITEM_ARGUMENTS].unaliased && count < MOST_OBJECTS;
            *set = is_apart ? 1U << count++ : space == SCL_SPACE_LOCAL ? OTHER_LOCAL : OTHER_GLOBAL;
            *(space == SCL_SPACE_LOCAL ? &objects.local : &objects.global) |= *set;
        }
        scl_map_set(lowering->unit, &objects.by_input, input, set);
    }
    return objects;
}

static scl_object_set anywhere_in_space(const struct scl_objects *objects, LLVMValueRef pointer)
{
    enum scl_space space = scl_inspect_space(pointer);
    if (space == SCL_SPACE_GLOBAL || space == SCL_SPACE_CONSTANT)
        return objects->global;
    return space == SCL_SPACE_LOCAL ? objects->local : objects->global | objects->local;
}

struct walk {
    LLVMValueRef pointers[MOST_STEPS];
    unsigned count;
};

/* Returns false if the walk has become too long. */
static bool visit(struct walk *walk, LLVMValueRef pointer)
{
    for (unsigned i = 0; i < walk->count; i++)
        if (walk->pointers[i] == pointer)
            return true;
    if (walk->count == MOST_STEPS)
        return false;
    walk->pointers[walk->count++] = pointer;
    return true;
}

/* Returns false unless the pointer comes only from inputs and private variables. */
static bool trace(const struct scl_objects *objects, LLVMValueRef pointer, scl_object_set *reached)
{
    struct walk walk = {{pointer}, 1};
    for (unsigned i = 0; i < walk.count; i++) {
        LLVMValueRef step = walk.pointers[i];
        const scl_object_set *input = scl_map_get(&objects->by_input, step);
        if (input) {
            *reached |= *input;
        } else if (LLVMIsAGetElementPtrInst(step) || LLVMIsAPHINode(step) || LLVMIsASelectInst(step) ||
                   LLVMIsAAddrSpaceCastInst(step)) {
            for (unsigned j = 0; j < (unsigned)LLVMGetNumOperands(step); j++)
                if (scl_inspect_is(LLVMGetOperand(step, j), LLVMPointerTypeKind) &&
                    !visit(&walk, LLVMGetOperand(step, j)))
                    return false;
        } else if (!LLVMIsAAllocaInst(step)) {
            return false;
        }
    }
    return true;
}

scl_object_set scl_objects_reached(const struct scl_objects *objects, LLVMValueRef pointer)
{
    scl_object_set reached = 0;
    return trace(objects, pointer, &reached) ? reached : anywhere_in_space(objects, pointer);
}

bool scl_objects_is_update_of_argument(const struct scl_objects *objects, LLVMValueRef instruction)
{
    return scl_inspect_is_shared_update(instruction) &&
           trace(objects, scl_inspect_address(instruction), &(scl_object_set){0});
}
