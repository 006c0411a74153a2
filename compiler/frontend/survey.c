/* Follows everything that a kernel can reach, to find what it needs and what it may not do. */
#include "compiler/frontend/survey.h"

#include "builtins/abi.h"
#include "compiler/ir/inspect.h"
#include "compiler/library/library.h"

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
    struct scl_map symbols;
    bool valid;
};

static struct symbol *symbol_of(struct scl_survey *survey, LLVMValueRef value)
{
    struct symbol *symbol = scl_map_get(&survey->symbols, value);
    if (!symbol) {
        symbol = SCL_NEW(survey->unit, struct symbol, 1);
        symbol->value = value;
        scl_map_set(survey->unit, &survey->symbols, value, symbol);
    }
    return symbol;
}

struct scl_survey *scl_survey_create(struct scl_unit *unit)
{
    struct scl_survey *survey = SCL_NEW(unit, struct scl_survey, 1);
    *survey = (struct scl_survey){.unit = unit, .valid = true};
    return survey;
}

/* The name that the source used: without the parameters of an overloaded function, or the prefix of a kernel's body. */
static const char *source_name(struct scl_unit *unit, LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    if (strncmp(name, SCL_KERNEL_BODY_PREFIX, strlen(SCL_KERNEL_BODY_PREFIX)) == 0)
        return name + strlen(SCL_KERNEL_BODY_PREFIX);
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

/* LLVM would make these into calls of the C library, which kernels cannot reach. */
static void check_intrinsic(struct scl_survey *survey, LLVMValueRef intrinsic)
{
    static const char *const names[] = {"acos", "asin", "atan",  "atan2", "cos",    "cosh",    "exp",   "exp10",
                                        "exp2", "log",  "log10", "log2",  "llrint", "llround", "lrint", "lround",
                                        "modf", "pow",  "powi",  "sin",   "sincos", "sinh",    "tan",   "tanh"};
    const char *name = scl_inspect_name(intrinsic) + strlen("llvm.");
    for (size_t i = 0; i < SCL_COUNT(names); i++)
        if (strncmp(name, names[i], strlen(names[i])) == 0 && name[strlen(names[i])] == '.')
            survey->valid =
                scl_unit_error(survey->unit, "__builtin_%s is not supported: use OpenCL C's own function", names[i]);
}

static void visit_declaration(struct scl_survey *survey, struct symbol *function)
{
    if (LLVMGetIntrinsicID(function->value)) {
        check_intrinsic(survey, function->value);
        return;
    }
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
    SCL_EACH_BLOCK (block, function) {
        scl_map_set(unit, &passed, block, block);
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; end && i < LLVMGetNumSuccessors(end); i++)
            if (scl_map_get(&passed, LLVMGetSuccessor(end, i)))
                return true;
    }
    return false;
}

/* What __builtin_alloca makes has a count, and in a loop grows the stack on each trip. */
static bool is_plain_variable(LLVMValueRef alloca)
{
    int64_t count;
    return scl_inspect_constant(LLVMGetOperand(alloca, 0), &count) && count == 1 &&
           LLVMGetInstructionParent(alloca) == LLVMGetEntryBasicBlock(scl_inspect_function(alloca));
}

/* Units that disagree about a function can be linked. Pointers may differ, since their spaces depend on the language.
 */
static bool passes_as(LLVMTypeRef given, LLVMTypeRef taken)
{
    LLVMTypeKind kind = LLVMGetTypeKind(given);
    return given == taken ||
           (kind == LLVMGetTypeKind(taken) && (kind == LLVMPointerTypeKind || kind == LLVMStructTypeKind));
}

static bool suits_callee(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    if (!callee || LLVMIsDeclaration(callee))
        return true;
    bool suits =
        LLVMGetNumArgOperands(call) == LLVMCountParams(callee) &&
        (!LLVMGetFirstUse(call) || passes_as(LLVMGetReturnType(LLVMGlobalGetValueType(callee)), LLVMTypeOf(call)));
    for (unsigned i = 0; suits && i < LLVMCountParams(callee); i++)
        suits = passes_as(LLVMTypeOf(LLVMGetOperand(call, i)), LLVMTypeOf(LLVMGetParam(callee, i)));
    return suits;
}

/* Names the type of a value on which the instruction would need the C compiler's library; NULL if there is none. */
static const char *find_foreign_type(LLVMValueRef instruction, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    bool is_hard = scl_inspect_is_division(instruction) || opcode == LLVMSIToFP || opcode == LLVMUIToFP ||
                   opcode == LLVMFPToSI || opcode == LLVMFPToUI;
    switch (LLVMGetTypeKind(type)) {
    case LLVMFP128TypeKind:
        return "long double";
    case LLVMBFloatTypeKind:
        return "__bf16";
    case LLVMIntegerTypeKind:
        return is_hard && LLVMGetIntTypeWidth(type) > 64 ? "dividing or converting an integer of over 64 bits" : NULL;
    default:
        return NULL;
    }
}

static void check_types(struct scl_survey *survey, LLVMValueRef function)
{
    SCL_EACH_INSTRUCTION (at, function) {
        const char *type = find_foreign_type(at, at);
        if (!type && LLVMIsACastInst(at))
            type = find_foreign_type(at, LLVMGetOperand(at, 0));
        if (type) {
            refuse(survey, scl_unit_format(survey->unit, "%s is not supported, as in function", type), function);
            return;
        }
    }
}

static void visit_body(struct scl_survey *survey, struct symbol *function)
{
    uint64_t frame_bytes = 0;
    check_types(survey, function->value);
    if (may_loop(survey->unit, function->value))
        function->flags |= SCL_KERNEL_MAY_LOOP;
    SCL_EACH_INSTRUCTION (at, function->value) {
        if (LLVMIsAAllocaInst(at) && !is_plain_variable(at))
            refuse(survey, "an array has no constant size in function", function->value);
        else if (LLVMIsAAllocaInst(at))
            frame_bytes = add_sizes(frame_bytes, scl_inspect_bytes(survey->unit, LLVMGetAllocatedType(at)));
        else if (LLVMIsACallInst(at) && LLVMIsAInstruction(LLVMGetCalledValue(at)))
            refuse(survey, "a call goes through a pointer in function", function->value);
        else if (LLVMIsACallInst(at) && !suits_callee(at))
            refuse(survey, "a call has other types than the definition of function", LLVMGetCalledValue(at));
        visit_operands(survey, function, at);
    }
    function->private_bytes = add_sizes(function->private_bytes, frame_bytes);
}

static void visit_variable(struct scl_survey *survey, struct symbol *variable)
{
    if (LLVMIsDeclaration(variable->value))
        refuse(survey, "undefined variable", variable->value);
    if (scl_inspect_space(variable->value) == SCL_SPACE_LOCAL) {
        if (LLVMGetAlignment(variable->value) > SCL_MAX_LOCAL_ALIGNMENT)
            survey->valid = scl_unit_error(survey->unit, "local variable '%s' is aligned to more than %d bytes",
                                           scl_inspect_name(variable->value), SCL_MAX_LOCAL_ALIGNMENT);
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
        return scl_inspect_bytes(survey->unit, LLVMGlobalGetValueType(symbol->value));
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
