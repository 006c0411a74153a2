/* Follows everything that a kernel can reach, to find what it needs and what it may not do. */
#include "compiler/frontend/survey.h"

#include "compiler/ir/table.h"
#include "compiler/library/library.h"

#include <llvm-c/Target.h>

#define KERNEL_BODY_PREFIX "__clang_ocl_kern_imp_"

/* A function or a variable. Once it is DONE, the fields below `state` cover all that it reaches. */
struct symbol {
    LLVMValueRef value;
    enum { UNSEEN, OPEN, DONE } state;
    uint32_t flags; /* enum scl_kernel_flag */
    uint64_t private_bytes;
    bool reaches_locals;
    struct edge *edges_to_locals;
    LLVMValueRef counted_for; /* The last kernel whose local memory took this in. */
};

struct edge {
    struct symbol *target;
    struct edge *next;
};

struct scl_survey {
    struct scl_unit *unit;
    LLVMTargetDataRef layout;
    struct symbol *symbols; /* In the order of their values' addresses. */
    size_t symbol_count;
    bool valid;
};

static int compare_symbols(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const struct symbol *)left)->value, b = (uintptr_t)((const struct symbol *)right)->value;
    return (a > b) - (a < b);
}

static struct symbol *symbol_of(struct scl_survey *survey, LLVMValueRef value)
{
    const struct symbol key = {.value = value};
    return bsearch(&key, survey->symbols, survey->symbol_count, sizeof key, compare_symbols);
}

/* Counts the module's symbols, and lists them if there is a list. */
static size_t list_symbols(LLVMModuleRef module, struct symbol *list)
{
    size_t count = 0;
    for (LLVMValueRef value = LLVMGetFirstFunction(module); value; value = LLVMGetNextFunction(value), count++)
        if (list)
            list[count].value = value;
    for (LLVMValueRef value = LLVMGetFirstGlobal(module); value; value = LLVMGetNextGlobal(value), count++)
        if (list)
            list[count].value = value;
    return count;
}

struct scl_survey *scl_survey_create(struct scl_unit *unit)
{
    struct scl_survey *survey = SCL_NEW(unit, struct scl_survey, 1);
    size_t count = list_symbols(unit->module, NULL);
    *survey = (struct scl_survey){unit, LLVMGetModuleDataLayout(unit->module), SCL_NEW(unit, struct symbol, count),
                                  count, true};
    list_symbols(unit->module, survey->symbols);
    qsort(survey->symbols, count, sizeof *survey->symbols, compare_symbols);
    return survey;
}

/* The name that the source used: without the parameters of an overloaded function, or the prefix of a kernel's body. */
static const char *source_name(struct scl_unit *unit, LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    if (strncmp(name, KERNEL_BODY_PREFIX, strlen(KERNEL_BODY_PREFIX)) == 0)
        return name + strlen(KERNEL_BODY_PREFIX);
    if (strncmp(name, "_Z", 2) != 0)
        return name;
    char *rest;
    length = strtoul(name + 2, &rest, 10);
    return length ? scl_unit_format(unit, "%.*s", (int)strnlen(rest, length), rest) : name;
}

static void refuse(struct scl_survey *survey, const char *problem, LLVMValueRef value)
{
    survey->valid = scl_unit_error(survey->unit, "%s '%s'", problem, source_name(survey->unit, value));
}

static uint64_t add_sizes(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static bool observes_groups(const char *builtin)
{
    /* "group" covers the ids and counts of groups, collectives and asynchronous copies. */
    return strstr(builtin, "group") || strstr(builtin, "barrier") || strstr(builtin, "local_id") ||
           strstr(builtin, "local_linear_id") || strstr(builtin, "local_size");
}

static void visit_declaration(struct scl_survey *survey, struct symbol *function)
{
    if (LLVMGetIntrinsicID(function->value))
        return;
    const char *name = source_name(survey->unit, function->value);
    if (strcmp(name, "printf") == 0)
        function->flags = SCL_KERNEL_PRINTS;
    else if (strcmp(name, "__translate_sampler_initializer") != 0 &&
             !scl_library_provides(survey->unit, function->value))
        refuse(survey, "undefined function", function->value);
    else if (strstr(name, "enqueue_") || strcmp(name, "get_default_queue") == 0)
        function->flags = SCL_KERNEL_ENQUEUES;
    else if (strstr(name, "sub_group"))
        function->flags = SCL_KERNEL_OBSERVES_GROUPS | SCL_KERNEL_OBSERVES_SUB_GROUPS;
    else if (observes_groups(name))
        function->flags = SCL_KERNEL_OBSERVES_GROUPS;
}

static void visit(struct scl_survey *survey, struct symbol *symbol);

static void depend_on(struct scl_survey *survey, struct symbol *user, struct symbol *used)
{
    if (used->state == OPEN && LLVMIsAFunction(used->value))
        refuse(survey, "OpenCL C does not allow recursion, as in function", used->value);
    visit(survey, used);
    user->flags |= used->flags;
    if (used->private_bytes > user->private_bytes)
        user->private_bytes = used->private_bytes;
    if (used->reaches_locals) {
        struct edge *edge = SCL_NEW(survey->unit, struct edge, 1);
        *edge = (struct edge){used, user->edges_to_locals};
        user->edges_to_locals = edge;
        user->reaches_locals = true;
    }
}

static void visit_operands(struct scl_survey *survey, struct symbol *user, LLVMValueRef value)
{
    for (int i = 0, count = LLVMGetNumOperands(value); i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        switch (LLVMGetValueKind(operand)) {
        case LLVMFunctionValueKind:
            /* A block's functions are only named here, and a block may enqueue itself. */
            if (!LLVMIsAConstantExpr(value))
                depend_on(survey, user, symbol_of(survey, operand));
            break;
        case LLVMGlobalVariableValueKind:
            depend_on(survey, user, symbol_of(survey, operand));
            break;
        case LLVMInlineAsmValueKind:
            refuse(survey, "inline assembly is not supported, as in function", user->value);
            break;
        case LLVMGlobalAliasValueKind:
        case LLVMConstantExprValueKind:
        case LLVMConstantArrayValueKind:
        case LLVMConstantStructValueKind:
        case LLVMConstantVectorValueKind:
            visit_operands(survey, user, operand);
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
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block)) {
        scl_map_set(unit, &passed, block, block);
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; end && i < LLVMGetNumSuccessors(end); i++)
            if (scl_map_get(&passed, LLVMGetSuccessor(end, i)))
                return true;
    }
    return false;
}

static void visit_body(struct scl_survey *survey, struct symbol *function)
{
    uint64_t frame_bytes = 0;
    if (may_loop(survey->unit, function->value))
        function->flags |= SCL_KERNEL_MAY_LOOP;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function->value); block;
         block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
            if (LLVMIsAAllocaInst(at) && !LLVMIsAConstantInt(LLVMGetOperand(at, 0)))
                refuse(survey, "an array has no constant size in function", function->value);
            else if (LLVMIsAAllocaInst(at))
                frame_bytes = add_sizes(frame_bytes, LLVMABISizeOfType(survey->layout, LLVMGetAllocatedType(at)));
            else if (LLVMIsACallInst(at) && LLVMIsAInstruction(LLVMGetCalledValue(at)))
                refuse(survey, "a call goes through a pointer in function", function->value);
            visit_operands(survey, function, at);
        }
    }
    function->private_bytes = add_sizes(function->private_bytes, frame_bytes);
}

static void visit_variable(struct scl_survey *survey, struct symbol *variable)
{
    if (LLVMIsDeclaration(variable->value))
        refuse(survey, "undefined variable", variable->value);
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(variable->value)) == SCL_SPACE_LOCAL) {
        variable->flags = SCL_KERNEL_OBSERVES_GROUPS;
        variable->reaches_locals = true;
    } else {
        visit_operands(survey, variable, variable->value);
    }
}

static void visit(struct scl_survey *survey, struct symbol *symbol)
{
    if (symbol->state != UNSEEN)
        return;
    symbol->state = OPEN;
    if (!LLVMIsAFunction(symbol->value))
        visit_variable(survey, symbol);
    else if (LLVMIsDeclaration(symbol->value))
        visit_declaration(survey, symbol);
    else
        visit_body(survey, symbol);
    symbol->state = DONE;
}

static uint64_t count_local_bytes(struct scl_survey *survey, struct symbol *symbol, LLVMValueRef kernel)
{
    if (symbol->counted_for == kernel || !symbol->reaches_locals)
        return 0;
    symbol->counted_for = kernel;
    if (!symbol->edges_to_locals)
        return LLVMABISizeOfType(survey->layout, LLVMGlobalGetValueType(symbol->value));
    uint64_t bytes = 0;
    for (struct edge *edge = symbol->edges_to_locals; edge; edge = edge->next)
        bytes = add_sizes(bytes, count_local_bytes(survey, edge->target, kernel));
    return bytes;
}

bool scl_survey_kernel(struct scl_survey *survey, LLVMValueRef kernel, struct scl_kernel_traits *traits)
{
    struct symbol *symbol = symbol_of(survey, kernel);
    visit(survey, symbol);
    traits->flags |= symbol->flags;
    traits->private_bytes = symbol->private_bytes;
    traits->local_bytes = count_local_bytes(survey, symbol, kernel);
    return survey->valid;
}
