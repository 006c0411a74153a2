/* Gives a program's variables one home that all its kernels and their variants share (see abi/kernel.h).
 *
 *     @count = addrspace(1) global i32 7   =>   @scl.variable.0 = external addrspace(1) global i32
 *
 * The initialiser keeps the definitions instead, lists them, and calls the program's constructors. A constant stays in
 * each kernel, for LLVM to read, as a weak symbol that the loader gives one address.
 *
 * Requires: the module is the whole program.
 * Ensures: only the initialiser defines a variable.
 */
#include "compiler/normalise/normalise.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"

#include <string.h>

static void share_constant(struct scl_lowering *lowering, LLVMValueRef constant, unsigned place)
{
    struct scl_unit *unit = lowering->unit;
    scl_map_set(unit, &lowering->variable_names, constant, scl_unit_format(unit, "%s", scl_inspect_name(constant)));
    const char *name = scl_unit_format(unit, SCL_CONSTANT_PREFIX "%u", place);
    LLVMSetValueName2(constant, name, strlen(name));
    scl_ir_make_weak(constant);
    /* A debugger may be asked for one that the kernel does not read, or whose values LLVM has put in its code. */
    if (lowering->variant->flags & SCL_VARIANT_DEBUG)
        LLVMSetLinkage(constant, LLVMWeakODRLinkage);
}

/* Places follow the module's order, which is the same for every kernel. Returns the variables. */
static struct scl_values sort_globals(struct scl_lowering *lowering)
{
    struct scl_values variables = {0};
    unsigned constant_count = 0;
    SCL_EACH_GLOBAL (global, lowering->unit->module) {
        if (scl_inspect_is_program_variable(global))
            scl_values_add(lowering->unit, &variables, global);
        else if (LLVMIsGlobalConstant(global) && !LLVMIsDeclaration(global) &&
                 LLVMGetLinkage(global) != LLVMAppendingLinkage && scl_inspect_space(global) != SCL_SPACE_LOCAL)
            share_constant(lowering, global, constant_count++);
    }
    return variables;
}

static void import(struct scl_lowering *lowering, LLVMValueRef variable, unsigned place)
{
    struct scl_unit *unit = lowering->unit;
    const char *name = scl_unit_format(unit, SCL_VARIABLE_PREFIX "%u", place);
    LLVMValueRef imported =
        LLVMAddGlobalInAddressSpace(unit->module, LLVMGlobalGetValueType(variable), name, scl_inspect_space(variable));
    LLVMSetAlignment(imported, LLVMGetAlignment(variable));
    LLVMReplaceAllUsesWith(variable, imported);
    scl_map_set(unit, &lowering->variable_names, imported, scl_unit_format(unit, "%s", scl_inspect_name(variable)));
}

static LLVMValueRef add_table(struct scl_unit *unit, struct scl_values variables)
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
    struct scl_values variables = sort_globals(lowering);
    if (strcmp(lowering->generation->kernel, SCL_INITIALISER_NAME) == 0) {
        lowering->variables = add_table(unit, variables);
        add_initialiser(unit);
        return true;
    }
    for (unsigned i = 0; i < variables.count; i++)
        import(lowering, variables.items[i], i);
    return true;
}
