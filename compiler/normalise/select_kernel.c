/* Cuts the program down to one kernel, and gives the program's symbols names that cannot meet ours or the host's.
 *
 *     define spir_func i32 @memcpy(i32, i32)   =>   define internal spir_func i32 @cl.memcpy(i32, i32)
 *
 * Requires: the variables have their home.
 * Ensures: the module is fully read; the kernel is its only external definition but the constants, and reaches every
 * other.
 */
#include "compiler/normalise/normalise.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/inspect.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

struct search {
    struct scl_unit *unit;
    struct scl_map seen;
    struct scl_values pending;
};

static void visit_operands(struct search *search, LLVMValueRef user)
{
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
        LLVMValueRef operand = LLVMGetOperand(user, (unsigned)i);
        if (LLVMIsAFunction(operand) && LLVMIsAConstantExpr(user))
            continue;
        if (!LLVMIsAConstant(operand) || LLVMIsAConstantInt(operand) || scl_map_get(&search->seen, operand))
            continue;
        scl_map_set(search->unit, &search->seen, operand, operand);
        scl_values_add(search->unit, &search->pending, operand);
    }
}

static bool check_complete(struct scl_unit *unit, LLVMValueRef function)
{
    LLVMAttributeRef lack = LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, SCL_LACK_ATTRIBUTE,
                                                          strlen(SCL_LACK_ATTRIBUTE));
    unsigned length = 0;
    const char *text = lack ? LLVMGetStringAttributeValue(lack, &length) : NULL;
    return !lack || scl_unit_error(unit, "%.*s", (int)length, text);
}

static bool read_reachable(struct scl_unit *unit, LLVMValueRef kernel)
{
    struct search search = {.unit = unit};
    scl_values_add(unit, &search.pending, kernel);
    while (search.pending.count) {
        LLVMValueRef value = search.pending.items[--search.pending.count];
        if (!LLVMIsAFunction(value)) {
            visit_operands(&search, value);
            continue;
        }
        if (!check_complete(unit, value))
            return false;
        scl_ir_read_body(value);
        SCL_EACH_INSTRUCTION (instruction, value)
            visit_operands(&search, instruction);
    }
    scl_ir_drop_unread_bodies(unit->module);
    return true;
}

/* Only blocks take the addresses of functions, and only so that the runtime can find their kernels. */
static void replace_address_by_name(struct scl_unit *unit, LLVMValueRef function)
{
    struct scl_values users = scl_inspect_users(unit, function);
    for (unsigned i = 0; i < users.count; i++) {
        LLVMValueRef cast = LLVMIsAConstantExpr(users.items[i]);
        if (!cast || !scl_inspect_is(cast, LLVMPointerTypeKind))
            continue;
        const char *name = scl_inspect_name(function);
        LLVMValueRef text = LLVMConstStringInContext2(unit->context, name, strlen(name), false);
        LLVMValueRef global = LLVMAddGlobalInAddressSpace(unit->module, LLVMTypeOf(text), "name", SCL_SPACE_CONSTANT);
        LLVMSetInitializer(global, text);
        LLVMSetGlobalConstant(global, true);
        LLVMReplaceAllUsesWith(cast, LLVMConstPointerCast(global, LLVMTypeOf(cast)));
    }
}

static void make_internal(struct scl_unit *unit, LLVMValueRef symbol)
{
    if (LLVMIsDeclaration(symbol))
        return;
    const char *name = scl_unit_format(unit, "cl.%s", scl_inspect_name(symbol));
    LLVMSetValueName2(symbol, name, strlen(name));
    LLVMSetComdat(symbol, NULL);
    LLVMSetSection(symbol, "");
    LLVMSetVisibility(symbol, LLVMDefaultVisibility);
    LLVMSetLinkage(symbol, LLVMInternalLinkage);
}

bool scl_normalise_select_kernel(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    LLVMValueRef kernel = LLVMGetNamedFunction(unit->module, lowering->generation->kernel);
    if (!kernel || LLVMIsDeclaration(kernel))
        return scl_unit_error(unit, "the program has no kernel named %s", lowering->generation->kernel);
    if (!read_reachable(unit, kernel))
        return false;
    if (!(lowering->variant->flags &
          (SCL_VARIANT_DEBUG | SCL_VARIANT_CHECKED | SCL_VARIANT_EXPLAINED | SCL_VARIANT_LINES)))
        LLVMStripModuleDebugInfo(unit->module);

    SCL_EACH_FUNCTION (function, unit->module) {
        replace_address_by_name(unit, function);
        make_internal(unit, function);
    }
    SCL_EACH_GLOBAL (global, unit->module) {
        if (LLVMGetLinkage(global) == LLVMAppendingLinkage)
            LLVMDeleteGlobal(global);
        else if (global != lowering->variables && !scl_map_get(&lowering->variable_names, global))
            make_internal(unit, global);
    }
    SCL_EACH (LLVMValueRef, alias, LLVMGetFirstGlobalAlias(unit->module), LLVMGetNextGlobalAlias) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMInternalLinkage);
    }
    LLVMSetLinkage(kernel, LLVMExternalLinkage);
    scl_ir_run_passes(unit->module, "globaldce", NULL);
    lowering->kernel = kernel;
    return true;
}
