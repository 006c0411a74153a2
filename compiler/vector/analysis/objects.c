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

static bool passes_on(LLVMValueRef pointer)
{
    return LLVMIsAGetElementPtrInst(pointer) || LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer) ||
           LLVMIsAAddrSpaceCastInst(pointer);
}

/* Visits all that the walk's pointers come from. Returns false if that is too much. */
static bool go_back(struct walk *walk)
{
    for (unsigned i = 0; i < walk->count; i++) {
        LLVMValueRef step = walk->pointers[i];
        for (unsigned j = 0; passes_on(step) && j < (unsigned)LLVMGetNumOperands(step); j++)
            if (scl_inspect_is(LLVMGetOperand(step, j), LLVMPointerTypeKind) && !visit(walk, LLVMGetOperand(step, j)))
                return false;
    }
    return true;
}

scl_object_set scl_objects_reached(const struct scl_objects *objects, LLVMValueRef pointer)
{
    struct walk walk = {{pointer}, 1};
    if (!go_back(&walk))
        return anywhere_in_space(objects, pointer);
    scl_object_set reached = 0;
    for (unsigned i = 0; i < walk.count; i++) {
        const scl_object_set *input = scl_map_get(&objects->by_input, walk.pointers[i]);
        if (input)
            reached |= *input;
        else if (!passes_on(walk.pointers[i]) && !LLVMIsAAllocaInst(walk.pointers[i]))
            return anywhere_in_space(objects, pointer);
    }
    return reached;
}

bool scl_objects_may_be_system_svm(const struct scl_lowering *lowering, LLVMValueRef pointer)
{
    struct walk walk = {{pointer}, 1};
    if (!go_back(&walk))
        return true;
    for (unsigned i = 0; i < walk.count; i++) {
        LLVMValueRef step = walk.pointers[i];
        bool is_named =
            LLVMIsAGlobalVariable(step) || (LLVMIsAArgument(step) && LLVMGetParamParent(step) == lowering->item);
        if (!passes_on(step) && !is_named && scl_inspect_space(step) != SCL_SPACE_PRIVATE &&
            scl_inspect_space(step) != SCL_SPACE_LOCAL)
            return true;
    }
    return false;
}

bool scl_objects_is_update_of_buffer(const struct scl_lowering *lowering, LLVMValueRef instruction)
{
    return scl_inspect_is_shared_update(instruction) &&
           !scl_objects_may_be_system_svm(lowering, scl_inspect_address(instruction));
}
