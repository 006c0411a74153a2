/* Gives a program's variables one home that all its kernels and their variants share (see builtins/abi.h).
 *
 *     @count = addrspace(1) global i32 7   =>   @scl.variable.0 = external addrspace(1) global i32
 *
 * The initialiser keeps the definitions instead, lists them, and calls the program's constructors. A constant is
 * shared too if a variable starts out pointing at it, so that its address is the same everywhere.
 */
#include "compiler/normalise/normalise.h"

#include "compiler/ir/emit.h"

#include <string.h>

static void mark_shared(struct scl_unit *unit, struct scl_map *marks, LLVMValueRef constant)
{
    if (LLVMIsAFunction(constant) || !LLVMGetNumOperands(constant) || scl_map_get(marks, constant))
        return;
    scl_map_set(unit, marks, constant, constant);
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
        mark_shared(unit, marks, LLVMGetOperand(constant, (unsigned)i));
}

/* In the module's order, which is the same for every kernel. */
static struct scl_list list_shared(struct scl_unit *unit)
{
    struct scl_map marks = {0};
    SCL_EACH_GLOBAL (global, unit->module)
        if (scl_inspect_is_program_variable(global))
            mark_shared(unit, &marks, global);
    struct scl_list shared = {0};
    SCL_EACH_GLOBAL (global, unit->module)
        if (scl_map_get(&marks, global))
            scl_list_add(unit, &shared, global);
    return shared;
}

static void import(struct scl_lowering *lowering, LLVMValueRef variable, unsigned place)
{
    struct scl_unit *unit = lowering->unit;
    const char *name = scl_unit_format(unit, SCL_VARIABLE_PREFIX "%u", place);
    LLVMValueRef imported =
        LLVMAddGlobalInAddressSpace(unit->module, LLVMGlobalGetValueType(variable), name, scl_inspect_space(variable));
    LLVMSetAlignment(imported, LLVMGetAlignment(variable));
    LLVMSetGlobalConstant(imported, LLVMIsGlobalConstant(variable));
    LLVMReplaceAllUsesWith(variable, imported);
    scl_map_set(unit, &lowering->variable_names, imported, scl_unit_format(unit, "%s", scl_inspect_name(variable)));
}

static LLVMValueRef add_table(struct scl_unit *unit, struct scl_list variables)
{
    LLVMTypeRef word = scl_emit_int_type(unit, 64);
    uint64_t word_count = (uint64_t)2 * variables.count;
    LLVMValueRef *words = SCL_NEW(unit, LLVMValueRef, word_count);
    for (size_t i = 0; i < variables.count; i++) {
        uint64_t bytes = scl_inspect_bytes(unit, LLVMGlobalGetValueType(variables.items[i]));
        words[2 * i] = LLVMConstPtrToInt(variables.items[i], word);
        words[2 * i + 1] = scl_emit_i64(unit, (int64_t)bytes);
    }
    LLVMValueRef table = LLVMAddGlobal(unit->module, LLVMArrayType2(word, word_count), SCL_VARIABLES_SYMBOL);
    LLVMSetInitializer(table, LLVMConstArray2(word, words, word_count));
    return table;
}

/* Clang lists the constructors in the order in which they are to run. */
static void add_initialiser(struct scl_unit *unit)
{
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(unit->context), NULL, 0, false);
    scl_emit_function(unit, SCL_INITIALISER_NAME, type);
    LLVMValueRef list = LLVMGetNamedGlobal(unit->module, "llvm.global_ctors");
    LLVMValueRef entries = list ? LLVMGetInitializer(list) : NULL;
    for (int i = 0; entries && i < LLVMGetNumOperands(entries); i++) {
        LLVMValueRef constructor = LLVMIsAFunction(LLVMGetAggregateElement(LLVMGetOperand(entries, (unsigned)i), 1));
        if (constructor && LLVMGlobalGetValueType(constructor) == type)
            LLVMSetInstructionCallConv(scl_emit_call(unit, constructor, NULL), LLVMGetFunctionCallConv(constructor));
    }
    LLVMBuildRetVoid(unit->builder);
}

bool scl_normalise_variables(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_list variables = list_shared(unit);
    if (strcmp(lowering->generation->kernel, SCL_INITIALISER_NAME) == 0) {
        lowering->variables = add_table(unit, variables);
        add_initialiser(unit);
        return true;
    }
    for (unsigned i = 0; i < variables.count; i++)
        import(lowering, variables.items[i], i);
    return true;
}
