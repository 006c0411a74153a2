/* Other drivers optimise a program before they judge it, so programs come to rely on that. Portable IR must stay
 * unoptimised for the checker and the normaliser. So only recursive functions are optimised here. For the rest, a copy
 * of the module shows which of the refused instructions can never run, and those become `unreachable`.
 */
#include "compiler/frontend/fold.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/library/library.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>

#define MARK "scl.reached.%u"

static void run_on_each(struct scl_values functions, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    for (unsigned i = 0; i < functions.count; i++)
        LLVMConsumeError(LLVMRunPassesOnFunction(functions.items[i], passes, NULL, options));
    LLVMDisposePassBuilderOptions(options);
}

/* Gives what a function's calls of itself do a body of its own, which may turn out to make no further call. */
static void peel(struct scl_unit *unit, LLVMValueRef function)
{
    LLVMValueRef copy = NULL;
    struct scl_values users = scl_inspect_users(unit, function);
    for (unsigned i = 0; i < users.count; i++) {
        LLVMValueRef call = users.items[i];
        if (scl_inspect_callee(call) != function || scl_inspect_function(call) != function)
            continue;
        copy = copy ? copy : scl_ir_clone_function(function);
        LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, copy);
    }
    if (!copy)
        return;
    LLVMSetLinkage(copy, LLVMInternalLinkage);
    SCL_EACH_INSTRUCTION (call, copy)
        if (scl_inspect_callee(call) == function)
            LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, copy);
}

/* Shortens each cycle to one function, and makes loops of its tail calls. */
static void unwind_recursion(struct scl_unit *unit, const struct scl_survey *survey)
{
    /* A kernel's body must stay apart from its stub. */
    SCL_EACH_FUNCTION (function, unit->module)
        scl_attribute_remove(function, SCL_ON_FUNCTION, "alwaysinline");
    for (unsigned i = 0; i < survey->cycle_members.count; i++) {
        scl_attribute_remove(survey->cycle_members.items[i], SCL_ON_FUNCTION, "noinline");
        scl_attribute_add(unit, survey->cycle_members.items[i], SCL_ON_FUNCTION, "alwaysinline", 0);
    }
    scl_ir_run_passes(unit->module, "inline-marked", NULL);
    /* Inlining may have deleted functions. */
    struct scl_values heads = scl_survey_program(unit).cycle_heads;
    run_on_each(heads, "sroa,early-cse,simplifycfg");
    /* This learns that a result is only ever 0 or 1, as that of `n && f(n - 1)` is. */
    scl_ir_run_passes(unit->module, "ipsccp", NULL);
    /* spir64 names no width of integer as native, and instcombine would then widen no truth value. */
    const char *layout = scl_unit_format(unit, "%s", LLVMGetDataLayoutStr(unit->module));
    LLVMSetDataLayout(unit->module, scl_unit_format(unit, "%s-n8:16:32:64", layout));
    run_on_each(heads, "instcombine<no-verify-fixpoint>,simplifycfg,tailcallelim");
    LLVMSetDataLayout(unit->module, layout);
    for (unsigned i = 0; i < heads.count; i++)
        peel(unit, heads.items[i]);
}

/* Returns an optimised copy of the module, in which each suspect that may run still has a call of its mark. */
static LLVMModuleRef optimise_copy(struct scl_unit *unit, struct scl_values suspects)
{
    struct scl_values marks = {0};
    for (unsigned i = 0; i < suspects.count; i++) {
        LLVMPositionBuilderBefore(unit->builder, suspects.items[i]);
        scl_values_add(unit, &marks, scl_emit_named(unit, scl_unit_format(unit, MARK, i), NULL, NULL, 0));
    }
    LLVMModuleRef copy = LLVMCloneModule(unit->module);
    for (unsigned i = 0; i < marks.count; i++) {
        LLVMValueRef mark = scl_inspect_callee(marks.items[i]);
        LLVMInstructionEraseFromParent(marks.items[i]);
        LLVMDeleteFunction(mark);
    }
    SCL_EACH_FUNCTION (function, copy)
        if (!LLVMIsDeclaration(function) && !scl_survey_is_kernel(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    scl_ir_run_passes(copy, "default<O2>", NULL);
    return copy;
}

static bool is_used(LLVMValueRef symbol)
{
    return symbol && LLVMGetFirstUse(symbol);
}

/* An undefined variable may be read, or a function without effects called, for a value that nothing needs. */
static void define_unused(struct scl_unit *unit, LLVMModuleRef copy)
{
    SCL_EACH_GLOBAL (global, unit->module)
        if (LLVMIsDeclaration(global) && LLVMTypeIsSized(LLVMGlobalGetValueType(global)) &&
            !is_used(LLVMGetNamedGlobal(copy, scl_inspect_name(global))))
            LLVMSetInitializer(global, LLVMConstNull(LLVMGlobalGetValueType(global)));
    SCL_EACH_FUNCTION (function, unit->module) {
        LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
        if (!LLVMIsDeclaration(function) || LLVMGetIntrinsicID(function) || !LLVMTypeIsSized(result) ||
            !scl_attribute_get(function, SCL_ON_FUNCTION, "memory") || scl_library_provides(unit, function, NULL) ||
            is_used(LLVMGetNamedFunction(copy, scl_inspect_name(function))))
            continue;
        LLVMSetLinkage(function, LLVMInternalLinkage);
        LLVMSetSubprogram(function, NULL);
        LLVMPositionBuilderAtEnd(unit->builder, LLVMAppendBasicBlockInContext(unit->context, function, ""));
        LLVMSetCurrentDebugLocation2(unit->builder, NULL);
        LLVMBuildRet(unit->builder, LLVMConstNull(result));
    }
}

static void drop_dead_suspects(struct scl_unit *unit, struct scl_values all)
{
    struct scl_values suspects = {0};
    for (unsigned i = 0; i < all.count; i++)
        if (!LLVMIsAPHINode(all.items[i]))
            scl_values_add(unit, &suspects, all.items[i]);
    LLVMModuleRef copy = optimise_copy(unit, suspects);
    for (unsigned i = 0; i < suspects.count; i++) {
        if (is_used(LLVMGetNamedFunction(copy, scl_unit_format(unit, MARK, i))))
            continue;
        scl_emit_split_before(unit, suspects.items[i]);
        LLVMBuildUnreachable(unit->builder);
    }
    define_unused(unit, copy);
    LLVMDisposeModule(copy);
    scl_ir_run_passes(unit->module, "function(unreachableblockelim)", NULL);
}

struct scl_survey scl_fold_refusals(struct scl_unit *unit, struct scl_survey survey)
{
    if (survey.is_invalid || !survey.suspects.count)
        return survey;
    unit->is_rewritten = true;
    if (survey.cycle_heads.count) {
        unwind_recursion(unit, &survey);
        survey = scl_survey_program(unit);
    }
    if (!survey.suspects.count)
        return survey;
    drop_dead_suspects(unit, survey.suspects);
    return scl_survey_program(unit);
}
