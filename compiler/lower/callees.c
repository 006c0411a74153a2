/* Gives each function that was not inlined the form of the item function, so that later steps treat both alike.
 *
 * Such a *callee* receives the parameters that describe the work-item, before its own. The back end drops those that
 * it does not use. A struct that is passed by value becomes a pointer, from which the callee makes its own copy.
 *
 *     define float @f(ptr byval(%pair) %p)   =>   define float @f(i32 %global_id.0, ..., ptr %original)
 *                                                   %p = alloca %pair
 *                                                   call void @llvm.memcpy(%p, %original, 8)
 *
 * Requires: inlining is done.   Ensures: each function with a body is the item function or a callee.
 */
#include "compiler/lower/lower.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <sys/param.h>

#define MARK "scl.callee"

bool scl_lower_is_callee(LLVMValueRef function)
{
    return function && LLVMGetStringAttributeAtIndex(function, SCL_ON_FUNCTION, MARK, sizeof MARK - 1);
}

/* LLVM 22 for AVX-512 cannot pass a vector of one bool, and packs and unpacks longer ones. */
static LLVMTypeRef passed_type(const struct scl_unit *unit, LLVMTypeRef type)
{
    return type == scl_emit_int_type(unit, 1) ? scl_emit_int_type(unit, 32) : type;
}

static LLVMValueRef convert(struct scl_unit *unit, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMTypeOf(value) == type ? value : LLVMBuildIntCast2(unit->builder, value, type, true, "");
}

static LLVMValueRef take_parameter(struct scl_unit *unit, LLVMValueRef old, unsigned index, LLVMValueRef parameter)
{
    LLVMAttributeRef by_value = scl_attribute_get(old, index + 1, "byval");
    if (!by_value)
        return convert(unit, parameter, LLVMTypeOf(LLVMGetParam(old, index)));
    LLVMTypeRef type = LLVMGetTypeAttributeValue(by_value);
    LLVMAttributeRef promised = scl_attribute_get(old, index + 1, "align");
    unsigned natural = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(unit->module), type);
    unsigned alignment = promised ? (unsigned)LLVMGetEnumAttributeValue(promised) : natural;
    LLVMValueRef copy = scl_emit_variable(unit, type);
    LLVMSetAlignment(copy, MAX(alignment, natural));
    LLVMBuildMemCpy(unit->builder, copy, alignment, parameter, MIN(alignment, sizeof(float)),
                    scl_emit_i64(unit, (int64_t)scl_inspect_bytes(unit, type)));
    return LLVMBuildPointerCast(unit->builder, copy, LLVMTypeOf(parameter), "");
}

/* Moves the body of `old` into a new function, which it returns. */
static LLVMValueRef move_body(struct scl_lowering *lowering, LLVMValueRef old, bool adds_pointer)
{
    struct scl_unit *unit = lowering->unit;
    LLVMTypeRef result = passed_type(unit, LLVMGetReturnType(LLVMGlobalGetValueType(old)));
    LLVMTypeRef *own = SCL_NEW(unit, LLVMTypeRef, LLVMCountParams(old) + 1);
    own[LLVMCountParams(old)] = scl_emit_pointer_type(unit, SCL_SPACE_PRIVATE);
    for (unsigned i = 0; i < LLVMCountParams(old); i++)
        own[i] = passed_type(unit, LLVMTypeOf(LLVMGetParam(old, i)));
    const char *name = scl_unit_format(unit, "%s", scl_inspect_name(old));
    LLVMSetValueName2(old, "", 0);
    LLVMValueRef callee = scl_lower_add_callee(lowering, name, result, own, LLVMCountParams(old) + adds_pointer);
    LLVMSetSubprogram(callee, LLVMGetSubprogram(old));

    LLVMDeleteBasicBlock(LLVMGetEntryBasicBlock(callee));
    SCL_EACH_BLOCK (block, old) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(callee, block);
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        LLVMPositionBuilderBefore(unit->builder, last);
        if (LLVMIsAReturnInst(last) && LLVMGetNumOperands(last))
            LLVMSetOperand(last, 0, convert(unit, LLVMGetOperand(last, 0), result));
    }
    LLVMPositionBuilderBefore(unit->builder, scl_inspect_first(callee));
    for (unsigned i = 0; i < LLVMCountParams(old); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(old, i),
                               take_parameter(unit, old, i, LLVMGetParam(callee, SCL_ITEM_ARGUMENTS + i)));
    return callee;
}

static void redirect_calls(struct scl_unit *unit, LLVMValueRef old, LLVMValueRef callee)
{
    struct scl_values users = scl_inspect_users(unit, old);
    LLVMValueRef *arguments = SCL_NEW(unit, LLVMValueRef, LLVMCountParams(callee));
    for (unsigned u = 0; u < users.count; u++) {
        LLVMValueRef call = users.items[u];
        if (scl_inspect_callee(call) != old)
            continue;
        LLVMPositionBuilderBefore(unit->builder, call);
        arguments[LLVMCountParams(callee) - 1] = LLVMGetPoison(LLVMTypeOf(LLVMGetLastParam(callee)));
        for (unsigned i = 0; i < SCL_ITEM_ARGUMENTS + LLVMCountParams(old); i++)
            arguments[i] = i < SCL_ITEM_ARGUMENTS ? LLVMGetParam(scl_inspect_function(call), i)
                                                  : convert(unit, LLVMGetOperand(call, i - SCL_ITEM_ARGUMENTS),
                                                            LLVMTypeOf(LLVMGetParam(callee, i)));
        scl_emit_replace(call, convert(unit, scl_emit_call(unit, callee, arguments), LLVMTypeOf(call)));
    }
    /* A block's literal holds its function's address, which nothing calls. */
    LLVMReplaceAllUsesWith(old, callee);
    LLVMDeleteFunction(old);
}

struct scl_values scl_lower_give_item_parameters(struct scl_lowering *lowering, struct scl_values olds,
                                                 bool adds_pointer)
{
    struct scl_values functions = {0};
    for (unsigned i = 0; i < olds.count; i++)
        scl_values_add(lowering->unit, &functions, move_body(lowering, olds.items[i], adds_pointer));
    for (unsigned i = 0; i < olds.count; i++)
        redirect_calls(lowering->unit, olds.items[i], functions.items[i]);
    return functions;
}

bool scl_lower_make_callees(struct scl_lowering *lowering)
{
    struct scl_values functions = {0};
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        if (function != lowering->item && !LLVMIsDeclaration(function))
            scl_values_add(lowering->unit, &functions, function);
    functions = scl_lower_give_item_parameters(lowering, functions, false);
    for (unsigned i = 0; i < functions.count; i++)
        LLVMAddTargetDependentFunctionAttr(functions.items[i], MARK, "");
    lowering->has_callees = functions.count;
    return true;
}
