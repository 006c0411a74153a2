/* Follows everything that a program's kernels and variables can reach, to find what they need and may not do. */
#include "compiler/frontend/survey.h"

#include "abi/kernel.h"
#include "abi/limits.h"
#include "compiler/frontend/obstacles.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/primitive.h"
#include "compiler/library/library.h"

#include <llvm-c/Analysis.h>

/* A function or a variable. Once it is DONE, the fields below `state` cover all that it reaches. */
struct symbol {
    LLVMValueRef value;
    unsigned order; /* In which it was opened. */
    bool heads_cycle;
    enum { UNSEEN, OPEN, DONE } state;
    uint32_t flags;  /* enum scl_kernel_flag */
    uint32_t traits; /* Of a built-in function: enum scl_trait. */
    uint64_t private_bytes;
    uint64_t instruction_count; /* With the callees that ask about their work-item, which are always inlined. */
    bool asks_about_item, reaches_locals, reaches_refusal;
    struct symbol *comes_back_to; /* The outermost of its callers that it calls in turn. */
    struct edge *edges_to_locals;
    LLVMValueRef counted_for; /* The last kernel whose local memory took this in. */
};

struct edge {
    struct symbol *target;
    struct edge *next;
};

struct walk {
    struct scl_unit *unit;
    struct scl_survey survey;
    struct scl_open_shards shards;
    unsigned opened_count;
    LLVMValueRef place; /* The instruction or the variable that has led here. */
};

static struct symbol *symbol_of(struct walk *walk, LLVMValueRef value)
{
    struct symbol *symbol = scl_map_get(&walk->survey.symbols, value);
    if (!symbol) {
        symbol = SCL_NEW(walk->unit, struct symbol, 1);
        symbol->value = value;
        scl_map_set(walk->unit, &walk->survey.symbols, value, symbol);
    }
    return symbol;
}

static void suspect(struct walk *walk, struct symbol *user)
{
    struct scl_values *suspects = &walk->survey.suspects;
    user->reaches_refusal = true;
    if (LLVMIsAInstruction(walk->place) && (!suspects->count || suspects->items[suspects->count - 1] != walk->place))
        scl_values_add(walk->unit, suspects, walk->place);
}

static void refuse(struct walk *walk, struct symbol *user, const char *text)
{
    scl_refusals_add(&walk->survey.refusals, walk->place, text);
    suspect(walk, user);
}

static void refuse_named(struct walk *walk, struct symbol *user, const char *problem, LLVMValueRef value)
{
    refuse(walk, user, scl_unit_format(walk->unit, "%s '%s'", problem, scl_refusals_name(walk->unit, value)));
}

static uint64_t add_sizes(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static uint32_t flags_for(uint32_t traits)
{
    return (traits & SCL_TRAIT_SEES_GROUPS ? SCL_KERNEL_OBSERVES_GROUPS : 0) |
           (traits & SCL_TRAIT_SEES_SUB_GROUPS ? SCL_KERNEL_OBSERVES_SUB_GROUPS : 0) |
           (traits & SCL_TRAIT_NEEDS_OWN_GROUP ? SCL_KERNEL_NEEDS_OWN_GROUP : 0) |
           (traits & SCL_TRAIT_PRINTS ? SCL_KERNEL_PRINTS : 0) |
           (traits & SCL_TRAIT_ENQUEUES ? SCL_KERNEL_ENQUEUES : 0);
}

/* Whether it is one of the two that the normaliser lowers, as Clang declares them. */
static bool is_lowered(LLVMValueRef function)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    if (LLVMCountParams(function) != 1)
        return false;
    if (strcmp(scl_inspect_name(function), "printf") == 0)
        return scl_inspect_is(LLVMGetParam(function, 0), LLVMPointerTypeKind) &&
               LLVMGetTypeKind(LLVMGetReturnType(type)) == LLVMIntegerTypeKind;
    return scl_primitive_of_function(function) == SCL_PRIMITIVE_MAKE_SAMPLER &&
           LLVMGetTypeKind(LLVMGetReturnType(type)) == LLVMTargetExtTypeKind;
}

static void visit_declaration(struct walk *walk, struct symbol *function)
{
    if (LLVMGetIntrinsicID(function->value))
        return;
    if (is_lowered(function->value))
        function->traits = scl_primitive_of_function(function->value) ? 0 : SCL_TRAIT_PRINTS | SCL_TRAIT_NEEDS_ITEM;
    else if (!scl_library_provides(walk->unit, function->value, &function->traits))
        refuse_named(walk, function, "undefined function", function->value);
    else if (!walk->unit->has_standard_declarations && !scl_library_agrees(&walk->shards, function->value))
        refuse_named(walk, function, "the program gives another type to the built-in function", function->value);
    function->flags = flags_for(function->traits);
    function->asks_about_item = function->traits & SCL_TRAIT_NEEDS_ITEM;
}

static void note_cycle(struct walk *walk, struct symbol *user, struct symbol *used)
{
    if (used->state == OPEN && LLVMIsAFunction(used->value)) {
        refuse_named(walk, user, "OpenCL C does not allow recursion, as in function", used->value);
        used->heads_cycle = true;
    }
    struct symbol *head = used->state == OPEN ? used : used->comes_back_to;
    if (head && head->heads_cycle && head->state == OPEN &&
        (!user->comes_back_to || head->order < user->comes_back_to->order))
        user->comes_back_to = head;
}

static void visit(struct walk *walk, struct symbol *symbol);

static void depend_on(struct walk *walk, struct symbol *user, struct symbol *used)
{
    visit(walk, used);
    note_cycle(walk, user, used);
    if (used->reaches_refusal)
        suspect(walk, user);
    user->flags |= used->flags;
    if (used->private_bytes > user->private_bytes)
        user->private_bytes = used->private_bytes;
    if (used->asks_about_item && used->state == DONE) {
        user->asks_about_item = true;
        user->instruction_count = add_sizes(user->instruction_count, used->instruction_count);
    }
    if (used->reaches_locals) {
        struct edge *edge = SCL_NEW(walk->unit, struct edge, 1);
        *edge = (struct edge){used, user->edges_to_locals};
        user->edges_to_locals = edge;
        user->reaches_locals = true;
    }
}

static void visit_function_operand(struct walk *walk, struct symbol *user, LLVMValueRef holder, int index)
{
    LLVMValueRef function = LLVMGetOperand(holder, index);
    /* A block's functions are only named, and a block may enqueue itself. */
    if (LLVMIsAConstantExpr(holder) && scl_inspect_is(holder, LLVMPointerTypeKind))
        return;
    if ((LLVMIsACallInst(holder) && index == LLVMGetNumOperands(holder) - 1) || LLVMIsAGlobalAlias(holder) ||
        LLVMGetLinkage(user->value) == LLVMAppendingLinkage)
        depend_on(walk, user, symbol_of(walk, function));
    else
        refuse_named(walk, user, "OpenCL C does not allow a pointer to function", function);
}

static void visit_operands(struct walk *walk, struct symbol *user, LLVMValueRef value)
{
    for (int i = 0, count = LLVMGetNumOperands(value); i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        switch (LLVMGetValueKind(operand)) {
        case LLVMFunctionValueKind:
            visit_function_operand(walk, user, value, i);
            break;
        case LLVMGlobalVariableValueKind:
            depend_on(walk, user, symbol_of(walk, operand));
            break;
        case LLVMBlockAddressValueKind:
            refuse_named(walk, user, "the address of a label is not supported, as in", user->value);
            break;
        case LLVMGlobalAliasValueKind:
        case LLVMConstantExprValueKind:
        case LLVMConstantArrayValueKind:
        case LLVMConstantStructValueKind:
        case LLVMConstantVectorValueKind:
            visit_operands(walk, user, operand);
            break;
        default:
            break;
        }
    }
}

/* Every cycle has an edge that does not go forwards. */
static bool may_loop(struct scl_unit *unit, LLVMValueRef function)
{
    struct scl_map passed = {0};
    SCL_EACH_BLOCK (block, function) {
        scl_map_set(unit, &passed, block, block);
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; end && i < LLVMGetNumSuccessors(end); i++)
            if (scl_map_get(&passed, LLVMGetSuccessor(end, i)))
                return true;
    }
    return false;
}

static void check_alignment(struct walk *walk, struct symbol *user, LLVMValueRef value)
{
    if (LLVMGetAlignment(value) > SCL_MOST_ALIGNMENT_MIB << 20)
        refuse(walk, user, scl_unit_format(walk->unit, "an alignment exceeds %d MiB", SCL_MOST_ALIGNMENT_MIB));
}

/* Clang takes `long long` for 64 bits in some of its __builtin_ functions, and then makes invalid code. Verifying every
 * function would slow down every build. */
static bool is_unusual(LLVMValueRef instruction)
{
    const char *name = scl_inspect_call(instruction, "llvm.");
    return name && strncmp(name, "lifetime.", strlen("lifetime.")) != 0 &&
           strncmp(name, "fmuladd.", strlen("fmuladd.")) != 0 && strncmp(name, "mem", strlen("mem")) != 0 &&
           strncmp(name, "fpto", strlen("fpto")) != 0;
}

/* Requires: its callee has been visited. */
static bool polls(struct walk *walk, LLVMValueRef instruction)
{
    LLVMValueRef callee = scl_inspect_callee(instruction);
    if (!callee)
        return scl_inspect_address(instruction) && !scl_inspect_is_plain_access(instruction) &&
               LLVMGetFirstUse(instruction);
    return symbol_of(walk, callee)->traits & SCL_TRAIT_POLLS &&
           (LLVMGetFirstUse(instruction) || scl_inspect_is(instruction, LLVMVoidTypeKind));
}

static void visit_body(struct walk *walk, struct symbol *function)
{
    uint64_t frame_bytes = 0;
    LLVMValueRef unusual = NULL;
    if (may_loop(walk->unit, function->value))
        function->flags |= SCL_KERNEL_MAY_LOOP;
    SCL_EACH_INSTRUCTION (at, function->value) {
        walk->place = at;
        function->instruction_count = add_sizes(function->instruction_count, 1);
        const char *obstacle = scl_obstacles_find(walk->unit, at);
        if (obstacle)
            refuse(walk, function, obstacle);
        if (LLVMIsAAllocaInst(at)) {
            check_alignment(walk, function, at);
            uint64_t slack = LLVMGetAlignment(at) > SCL_MAX_ALIGNMENT ? LLVMGetAlignment(at) : 0;
            frame_bytes =
                add_sizes(frame_bytes, add_sizes(scl_inspect_bytes(walk->unit, LLVMGetAllocatedType(at)), slack));
        }
        unusual = !unusual && is_unusual(at) ? at : unusual;
        visit_operands(walk, function, at);
        if (polls(walk, at))
            function->flags |= SCL_KERNEL_POLLS;
    }
    function->private_bytes = add_sizes(function->private_bytes, frame_bytes);
    if (unusual && LLVMVerifyFunction(function->value, LLVMReturnStatusAction)) {
        walk->place = unusual;
        refuse_named(walk, function, "Clang makes invalid code of a __builtin_ in function", function->value);
        walk->survey.is_invalid = true;
    }
}

static void visit_variable(struct walk *walk, struct symbol *variable)
{
    if (LLVMIsDeclaration(variable->value)) {
        refuse_named(walk, variable, "undefined variable", variable->value);
        return;
    }
    walk->place = variable->value;
    if (scl_inspect_space(variable->value) == SCL_SPACE_LOCAL) {
        if (LLVMGetAlignment(variable->value) > SCL_MAX_LOCAL_ALIGNMENT)
            refuse(walk, variable,
                   scl_unit_format(walk->unit, "local variable '%s' is aligned to more than %d bytes",
                                   scl_inspect_name(variable->value), SCL_MAX_LOCAL_ALIGNMENT));
        variable->flags = SCL_KERNEL_OBSERVES_GROUPS |
                          (LLVMGetAlignment(variable->value) > SCL_MAX_ALIGNMENT ? SCL_KERNEL_NEEDS_OWN_GROUP : 0);
        variable->reaches_locals = variable->asks_about_item = true;
    } else {
        check_alignment(walk, variable, variable->value);
        visit_operands(walk, variable, variable->value);
    }
}

static void visit(struct walk *walk, struct symbol *symbol)
{
    if (symbol->state != UNSEEN)
        return;
    LLVMValueRef place = walk->place;
    symbol->state = OPEN;
    symbol->order = walk->opened_count++;
    if (!LLVMIsAFunction(symbol->value)) {
        visit_variable(walk, symbol);
    } else if (LLVMIsDeclaration(symbol->value)) {
        visit_declaration(walk, symbol);
    } else {
        check_alignment(walk, symbol, symbol->value);
        visit_body(walk, symbol);
        if (symbol->comes_back_to)
            scl_values_add(walk->unit, symbol->heads_cycle ? &walk->survey.cycle_heads : &walk->survey.cycle_members,
                           symbol->value);
    }
    symbol->state = DONE;
    walk->place = place;
}

/* A kernel, or a variable that the program's initialiser defines or whose constructors it runs. */
static void visit_root(struct walk *walk, LLVMValueRef value)
{
    struct scl_unit *unit = walk->unit;
    struct symbol *root = symbol_of(walk, value);
    walk->place = value;
    visit(walk, root);
    bool is_large = root->private_bytes > (uint64_t)SCL_MOST_PRIVATE_MIB << 20;
    if (!is_large && root->instruction_count <= SCL_MOST_INLINED_INSTRUCTIONS)
        return;
    const char *name =
        LLVMIsAFunction(value) ? scl_unit_format(unit, "kernel '%s'", scl_inspect_name(value)) : "a constructor";
    refuse(walk, root,
           is_large ? scl_unit_format(unit, "a work-item of %s needs more than %d MiB of private memory", name,
                                      SCL_MOST_PRIVATE_MIB)
                    : scl_unit_format(unit, "%s has more than %d instructions once its calls are inlined", name,
                                      SCL_MOST_INLINED_INSTRUCTIONS));
}

struct scl_survey scl_survey_program(struct scl_unit *unit)
{
    struct walk walk = {.unit = unit};
    scl_shards_init(&walk.shards, unit);
    SCL_EACH_FUNCTION (function, unit->module)
        if (scl_survey_is_kernel(function))
            visit_root(&walk, function);
    SCL_EACH_GLOBAL (global, unit->module)
        if (scl_inspect_is_program_variable(global) || strcmp(scl_inspect_name(global), "llvm.global_ctors") == 0)
            visit_root(&walk, global);
    scl_shards_finish(&walk.shards);
    return walk.survey;
}

static uint64_t count_local_bytes(struct scl_unit *unit, struct symbol *symbol, LLVMValueRef kernel)
{
    if (symbol->counted_for == kernel || !symbol->reaches_locals)
        return 0;
    symbol->counted_for = kernel;
    if (!symbol->edges_to_locals)
        return scl_inspect_bytes(unit, LLVMGlobalGetValueType(symbol->value));
    uint64_t bytes = 0;
    for (struct edge *edge = symbol->edges_to_locals; edge; edge = edge->next)
        bytes = add_sizes(bytes, count_local_bytes(unit, edge->target, kernel));
    return bytes;
}

void scl_survey_describe(struct scl_unit *unit, const struct scl_survey *survey, LLVMValueRef kernel,
                         struct scl_kernel_traits *traits)
{
    struct symbol *symbol = scl_map_get(&survey->symbols, kernel);
    traits->flags |= symbol->flags;
    traits->private_bytes = symbol->private_bytes;
    traits->local_bytes = count_local_bytes(unit, symbol, kernel);
}
