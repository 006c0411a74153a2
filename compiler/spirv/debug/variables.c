/* Translates the variables of debug information, and says where their values are. */
#include "compiler/spirv/debug/debug.h"

#include "compiler/bridge/debug.h"

/* A DebugDeclare or a DebugValue, and where it stood. */
struct scl_binding {
    scl_entry *entry;
    LLVMBasicBlockRef block;
    LLVMValueRef previous; /* NULL at the start of the block. */
    struct scl_described *variable;
    LLVMMetadataRef inlined_at;
    struct scl_binding *next;
};

/* The operands of those two. */
enum { VARIABLE, VALUE, EXPRESSION };

/* Returns 0 unless it is a parameter whose number no other has taken. */
static unsigned take_argument(struct scl_spirv_debug *debug, scl_entry *entry, unsigned index,
                              struct scl_described *scope)
{
    uint32_t number =
        debug->has_literal_arguments ? scl_entry_word(entry, index) : scl_entry_number(debug, entry, index);
    if (scope != scope->function || number == 0 || number > 64 || scope->arguments >> (number - 1) & 1)
        return 0;
    scope->arguments |= UINT64_C(1) << (number - 1);
    return number;
}

static void translate_variable(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    enum { NAME, TYPE, SOURCE, LINE, COLUMN, PARENT, FLAGS, ARGUMENT };
    if (scl_entry_kind(debug, entry) != SCL_ENTRY(LocalVariable))
        return;
    struct scl_described *scope = scl_entry_scope(debug, scl_entry_operand(debug, entry, PARENT));
    if (!scope->node)
        return;
    const struct scl_described *type = scl_entry_type(debug, scl_entry_operand(debug, entry, TYPE));
    const char *name = scl_entry_text(debug, entry, NAME);
    LLVMMetadataRef file = scl_entry_file(debug, entry, SOURCE), solid = scl_entry_solid_type(debug, type->node);
    unsigned line = scl_entry_number(debug, entry, LINE), argument = take_argument(debug, entry, ARGUMENT, scope);
    LLVMDIFlags flags = scl_entry_number(debug, entry, FLAGS) & OpenCLDebugInfo100FlagArtificial ? LLVMDIFlagArtificial
                                                                                                 : LLVMDIFlagZero;
    made->node = argument ? LLVMDIBuilderCreateParameterVariable(debug->builder, scope->node, SCL_TEXT(name), argument,
                                                                 file, line, solid, true, flags)
                          : LLVMDIBuilderCreateAutoVariable(debug->builder, scope->node, SCL_TEXT(name), file, line,
                                                            solid, true, flags, 0);
    made->bits = type->bits;
    made->function = scope->function;
}

void scl_entry_bind(struct scl_spirv_debug *debug, scl_entry *entry)
{
    LLVMBasicBlockRef block = LLVMGetInsertBlock(debug->reader->builder);
    struct scl_described *variable =
        scl_entry_translate(debug, &debug->variables, scl_entry_operand(debug, entry, VARIABLE), translate_variable);
    if (!block || !variable->node || variable->function != debug->scope->function)
        return;
    struct scl_binding *binding = *debug->bindings_end = SCL_NEW(debug->unit, struct scl_binding, 1);
    *binding = (struct scl_binding){entry, block, LLVMGetLastInstruction(block), variable,
                                    .inlined_at = debug->inlined_at ? debug->inlined_at->node : NULL};
    debug->bindings_end = &binding->next;
}

struct expression {
    uint64_t *steps;
    size_t count;
    uint64_t fragment_offset, fragment_bits; /* The part of the variable that it is about, if not all. */
    bool is_understood;
};

static uint32_t operation_at(struct scl_spirv_debug *debug, scl_entry *expression, unsigned index)
{
    scl_entry *operation = scl_entry_operand(debug, expression, index);
    return scl_entry_kind(debug, operation) == SCL_ENTRY(Operation) ? scl_entry_number(debug, operation, 0)
                                                                    : UINT32_MAX;
}

/* Every address space lies in the host's memory, so the steps that name one are left out. */
static struct expression read_expression(struct scl_spirv_debug *debug, scl_entry *entry, bool is_address)
{
    static const struct {
        uint64_t dwarf;
        bool has_operand;
        int growth; /* Of the stack. */
    } operations[] = {
        [OpenCLDebugInfo100Deref] = {0x06, false, 0},      [OpenCLDebugInfo100Plus] = {0x22, false, -1},
        [OpenCLDebugInfo100Minus] = {0x1c, false, -1},     [OpenCLDebugInfo100PlusUconst] = {0x23, true, 0},
        [OpenCLDebugInfo100StackValue] = {0x9f, false, 0}, [OpenCLDebugInfo100Constu] = {0x10, true, 1},
    };
    unsigned count = scl_entry_kind(debug, entry) == SCL_ENTRY(Expression) ? scl_entry_count(entry) : 0;
    struct expression read = {SCL_NEW(debug->unit, uint64_t, 2 * count + 3), .is_understood = true};
    if (count && operation_at(debug, entry, count - 1) == OpenCLDebugInfo100Fragment) {
        scl_entry *fragment = scl_entry_operand(debug, entry, --count);
        read.fragment_offset = scl_entry_number(debug, fragment, 1);
        read.fragment_bits = scl_entry_number(debug, fragment, 2);
    }
    int height = 1;
    for (unsigned i = 0; i < count && read.is_understood; i++) {
        uint32_t code = operation_at(debug, entry, i);
        if (code == OpenCLDebugInfo100Constu && operation_at(debug, entry, i + 1) == OpenCLDebugInfo100Swap &&
            operation_at(debug, entry, i + 2) == OpenCLDebugInfo100Xderef) {
            i += 2;
        } else if (code < SCL_COUNT(operations) && operations[code].dwarf) {
            height += operations[code].growth;
            read.is_understood =
                height > 0 && (code != OpenCLDebugInfo100StackValue || (!is_address && i + 1 == count));
            read.steps[read.count++] = operations[code].dwarf;
            if (operations[code].has_operand)
                read.steps[read.count++] = scl_entry_number(debug, scl_entry_operand(debug, entry, i), 1);
        } else {
            read.is_understood = false;
        }
    }
    read.is_understood &= height == 1;
    read.count = read.is_understood ? read.count : 0;
    return read;
}

/* Returns NULL if it is about a part that the variable does not have. */
static LLVMMetadataRef make_expression(struct scl_spirv_debug *debug, struct expression read, uint64_t variable_bits)
{
    enum { LLVM_FRAGMENT = 0x1000 };
    if (read.fragment_offset + read.fragment_bits > variable_bits)
        return NULL;
    if (read.fragment_bits && read.fragment_bits < variable_bits) {
        read.steps[read.count++] = LLVM_FRAGMENT;
        read.steps[read.count++] = read.fragment_offset;
        read.steps[read.count++] = read.fragment_bits;
    }
    return LLVMDIBuilderCreateExpression(debug->builder, read.steps, read.count);
}

/* NULL unless it is a number, a vector or a pointer that this function has. */
static LLVMValueRef value_of(struct scl_spirv_debug *debug, scl_entry *operand)
{
    LLVMValueRef value = operand && operand->type && !operand->made_for ? operand->value : NULL;
    if (!value || (operand->owner && operand->owner != debug->reader->function))
        return NULL;
    LLVMTypeKind kind = scl_spirv_kind(LLVMTypeOf(value));
    if (kind != LLVMIntegerTypeKind && kind != LLVMFloatTypeKind && kind != LLVMPointerTypeKind)
        return NULL;
    return !LLVMIsConstant(value) || LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value) || LLVMIsNull(value) ? value
                                                                                                                : NULL;
}

/* Unoptimised code keeps a parameter in a variable of its own. */
static LLVMValueRef stored_parameter(LLVMValueRef address)
{
    SCL_EACH_USE (use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef found =
            LLVMIsAAddrSpaceCastInst(user) && LLVMIsAAllocaInst(address) ? stored_parameter(user) : NULL;
        found = LLVMIsAStoreInst(user) ? LLVMIsAArgument(LLVMGetOperand(user, 0)) : found;
        if (found)
            return found;
    }
    return NULL;
}

static void name_parameter(struct scl_spirv_debug *debug, const struct scl_binding *binding, LLVMValueRef value)
{
    if (binding->inlined_at)
        return;
    value = LLVMIsAAllocaInst(value) ? stored_parameter(value) : value;
    const char *name = scl_entry_text(debug, scl_entry_operand(debug, binding->entry, VARIABLE), 0);
    if (LLVMIsAArgument(value) && !scl_map_get(&debug->parameter_names, value))
        scl_map_set(debug->unit, &debug->parameter_names, value, (void *)name);
}

static void attach_to_global(struct scl_spirv_debug *debug, LLVMValueRef global, LLVMMetadataRef context,
                             scl_entry *variable)
{
    enum { NAME, TYPE, SOURCE, LINE, DEBUG_KIND = 0 };
    const char *name = scl_entry_text(debug, variable, NAME);
    LLVMMetadataRef type = scl_entry_type(debug, scl_entry_operand(debug, variable, TYPE))->node;
    if (!name[0] || !type)
        return;
    LLVMGlobalSetMetadata(global, DEBUG_KIND,
                          LLVMDIBuilderCreateGlobalVariableExpression(
                              debug->builder, context, SCL_TEXT(name), "", 0, scl_entry_file(debug, variable, SOURCE),
                              scl_entry_number(debug, variable, LINE), scl_entry_solid_type(debug, type), true,
                              LLVMDIBuilderCreateExpression(debug->builder, NULL, 0), NULL, 0));
}

static LLVMValueRef global_of(scl_entry *operand)
{
    return operand && operand->opcode == SpvOpVariable && !operand->made_for ? LLVMIsAGlobalVariable(operand->value)
                                                                             : NULL;
}

static void insert(struct scl_spirv_debug *debug, const struct scl_binding *binding)
{
    LLVMValueRef next =
        binding->previous ? LLVMGetNextInstruction(binding->previous) : LLVMGetFirstInstruction(binding->block);
    bool is_address = scl_entry_kind(debug, binding->entry) == SCL_ENTRY(Declare);
    struct expression read = read_expression(debug, scl_entry_operand(debug, binding->entry, EXPRESSION), is_address);
    LLVMMetadataRef variable = binding->variable->node, scope = LLVMDIVariableGetScope(variable);
    LLVMMetadataRef expression = make_expression(debug, read, binding->variable->bits);
    scl_entry *operand = scl_entry_operand(debug, binding->entry, VALUE);
    LLVMValueRef value = read.is_understood ? value_of(debug, operand) : NULL;
    /* DPC++ moves the variables of a work-group's scope to local memory. */
    if (is_address && global_of(operand))
        attach_to_global(debug, global_of(operand), scope, scl_entry_operand(debug, binding->entry, VARIABLE));
    if (!next || !expression || (is_address && (!value || !scl_inspect_is(value, LLVMPointerTypeKind))))
        return;
    next = scl_inspect_after_phis(next);
    LLVMMetadataRef location = LLVMDIBuilderCreateDebugLocation(debug->unit->context, LLVMDIVariableGetLine(variable),
                                                                0, scope, binding->inlined_at);
    if (value && !read.fragment_bits)
        name_parameter(debug, binding, value);
    if (is_address)
        LLVMDIBuilderInsertDeclareRecordBefore(debug->builder, value, variable, expression, location, next);
    else
        LLVMDIBuilderInsertDbgValueRecordBefore(debug->builder,
                                                value ? value : LLVMGetPoison(scl_emit_int_type(debug->unit, 32)),
                                                variable, expression, location, next);
}

void scl_entry_insert_bindings(struct scl_spirv_debug *debug)
{
    for (const struct scl_binding *binding = debug->bindings; binding; binding = binding->next)
        insert(debug, binding);
}

static void describe_global(struct scl_spirv_debug *debug, scl_entry *entry)
{
    enum { PARENT = 5, LINKAGE_NAME, GLOBAL };
    LLVMValueRef global = global_of(scl_entry_operand(debug, entry, GLOBAL));
    if (!global)
        return;
    scl_entry *parent = scl_entry_operand(debug, entry, PARENT);
    const struct scl_described *scope = scl_entry_scope(debug, parent);
    LLVMMetadataRef context =
        scope->node ? scope->function->node : scl_entry_context(debug, parent, &(struct scl_described){0});
    attach_to_global(debug, global, context, entry);
}

void scl_entry_describe_rest(struct scl_spirv_debug *debug)
{
    for (scl_entry *at = debug->reader->instructions; at < debug->reader->end; at++) {
        uint32_t kind = scl_entry_kind(debug, at);
        if (kind == SCL_ENTRY(GlobalVariable))
            describe_global(debug, at);
        else if (kind == SCL_ENTRY(LocalVariable))
            scl_entry_translate(debug, &debug->variables, at, translate_variable);
    }
}

/* The translator wraps each kernel in a function that passes its parameters on. */
const char *scl_spirv_debug_parameter_name(const struct scl_spirv_reader *reader, LLVMValueRef parameter)
{
    enum { MOST_WRAPPERS = 4 };
    for (int depth = 0; reader->debug && depth < MOST_WRAPPERS; depth++) {
        const char *name = scl_map_get(&reader->debug->parameter_names, parameter);
        if (name || !scl_inspect_has_one_use(parameter))
            return name;
        LLVMValueRef call = LLVMGetUser(LLVMGetFirstUse(parameter)), callee = scl_inspect_callee(call);
        for (unsigned i = 0; callee && i < LLVMCountParams(callee); i++)
            if (LLVMGetOperand(call, i) == parameter)
                parameter = LLVMGetParam(callee, i);
    }
    return NULL;
}
