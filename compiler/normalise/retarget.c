/* Moves the module from spir64 to this CPU, and withdraws the promises that real programs do not keep.
 *
 * Programs read variables that they never set and pun types through pointers, so noundef and type-based aliasing go.
 * `restrict` speaks of one work-item, but the engines merge many, so it stays only on the kernel's own arguments.
 * They reach vectors through pointers that are aligned only to an element, and declare a function differently in each
 * unit.
 *
 * Requires: the built-ins are linked.
 * Ensures: no target("spirv.*") type, SPIR calling convention or inline assembly remains, and each call has its
 * callee's type.
 */
#include "compiler/normalise/normalise.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/normalise/assembly.h"

#include <llvm-c/Target.h>
#include <string.h>

static void withdraw_promises(LLVMValueRef holder, unsigned parameter_count, bool keep_restrict)
{
    for (unsigned index = 0; index <= parameter_count; index++) {
        scl_attribute_remove(holder, index, "noundef");
        scl_attribute_remove(holder, index, "nofpclass");
        if (!keep_restrict)
            scl_attribute_remove(holder, index, "noalias");
    }
}

/* Hints that would have to be kept true through widening, and that are worth less than that would cost. */
static bool is_hint(LLVMValueRef call)
{
    return scl_inspect_call(call, "llvm.lifetime.") || scl_inspect_call(call, "llvm.experimental.noalias.") ||
           scl_inspect_call(call, "llvm.assume") || scl_inspect_call(call, "llvm.prefetch");
}

/* No instruction needs more alignment than this, but those on vectors. */
enum { WORD_BYTES = 8 };

/* `holder` is a function or a call. A copy, as of a struct that is passed by value, is ours to align. */
static void relax_parameters(struct scl_unit *unit, LLVMValueRef holder, unsigned parameter_count)
{
    for (unsigned index = 0; index <= parameter_count; index++) {
        LLVMAttributeRef alignment = scl_attribute_get(holder, index, "align");
        if (alignment && !scl_attribute_get(holder, index, "byval") &&
            LLVMGetEnumAttributeValue(alignment) > WORD_BYTES)
            scl_attribute_add(unit, holder, index, "align", sizeof(float));
    }
}

static void relax_access(struct scl_unit *unit, LLVMValueRef access)
{
    LLVMValueRef address = scl_inspect_address(access);
    if (!address || LLVMIsAAllocaInst(address) || LLVMIsAtomic(access))
        return;
    LLVMTypeRef type = scl_inspect_accessed_type(access);
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    else if (LLVMGetAlignment(access) <= WORD_BYTES)
        return;
    uint64_t bytes = scl_inspect_bytes(unit, type);
    bytes = bytes && bytes < WORD_BYTES ? bytes & -bytes : WORD_BYTES;
    if (bytes < LLVMGetAlignment(access))
        LLVMSetAlignment(access, (unsigned)bytes);
}

/* The build has seen to it that only the spaces of pointers differ, or a result that is not used. LLVM would not inline
 * such a call. */
static void suit_call(struct scl_unit *unit, LLVMValueRef call, LLVMValueRef callee)
{
    LLVMPositionBuilderBefore(unit->builder, call);
    LLVMValueRef *arguments = SCL_NEW(unit, LLVMValueRef, LLVMCountParams(callee));
    for (unsigned i = 0; i < LLVMCountParams(callee); i++)
        arguments[i] =
            LLVMBuildPointerCast(unit->builder, LLVMGetOperand(call, i), LLVMTypeOf(LLVMGetParam(callee, i)), "");
    LLVMValueRef result = scl_emit_call(unit, callee, arguments);
    for (unsigned index = 1; index <= LLVMCountParams(callee); index++) {
        LLVMAttributeRef by_value = scl_attribute_get(callee, index, "byval");
        if (by_value)
            LLVMAddCallSiteAttribute(result, index, by_value);
    }
    if (LLVMGetFirstUse(call))
        LLVMReplaceAllUsesWith(call, LLVMBuildPointerCast(unit->builder, result, LLVMTypeOf(call), ""));
    LLVMInstructionEraseFromParent(call);
}

static void retarget_call(struct scl_unit *unit, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (is_hint(call)) {
        LLVMInstructionEraseFromParent(call);
    } else if (LLVMIsAInlineAsm(callee)) {
        scl_assembly_remove(unit, call);
    } else if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee)) {
        suit_call(unit, call, callee);
    } else {
        LLVMSetInstructionCallConv(call, LLVMCCallConv);
        scl_attribute_remove(call, SCL_ON_FUNCTION, "noinline");
        /* A function that takes a built-in's place inherits the promise to have no effects. */
        if (strncmp(scl_inspect_name(callee), "cl.", strlen("cl.")) == 0)
            scl_attribute_remove(call, SCL_ON_FUNCTION, "memory");
        withdraw_promises(call, LLVMGetNumArgOperands(call), false);
    }
}

static void retarget_body(struct scl_unit *unit, LLVMValueRef function, bool relaxes_alignment)
{
    const unsigned kinds[] = {scl_attribute_metadata(unit, "tbaa"),        scl_attribute_metadata(unit, "tbaa.struct"),
                              scl_attribute_metadata(unit, "alias.scope"), scl_attribute_metadata(unit, "noalias"),
                              scl_attribute_metadata(unit, "noundef"),     scl_attribute_metadata(unit, "fpmath")};
    SCL_EACH_INSTRUCTION (instruction, function) {
        if (LLVMHasMetadata(instruction))
            for (size_t i = 0; i < SCL_COUNT(kinds); i++)
                LLVMSetMetadata(instruction, kinds[i], NULL);
        if (relaxes_alignment && LLVMIsACallInst(instruction))
            relax_parameters(unit, instruction, LLVMGetNumArgOperands(instruction));
        else if (relaxes_alignment)
            relax_access(unit, instruction);
        if (LLVMIsACallInst(instruction))
            retarget_call(unit, instruction);
    }
    if (relaxes_alignment)
        relax_parameters(unit, function, LLVMCountParams(function));
}

static void note_images(struct scl_lowering *lowering)
{
    lowering->is_image = SCL_NEW(lowering->unit, bool, LLVMCountParams(lowering->kernel));
    for (unsigned i = 0; i < LLVMCountParams(lowering->kernel); i++) {
        LLVMValueRef argument = LLVMGetParam(lowering->kernel, i);
        lowering->is_image[i] = scl_inspect_is(argument, LLVMTargetExtTypeKind) &&
                                !strcmp(LLVMGetTargetExtTypeName(LLVMTypeOf(argument)), "spirv.Image");
    }
}

bool scl_normalise_retarget(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    const char *kernel_name = scl_unit_format(unit, "%s", scl_inspect_name(lowering->kernel));
    note_images(lowering);
    scl_ir_replace_opaque_types(unit->module);
    lowering->kernel = LLVMGetNamedFunction(unit->module, kernel_name);

    LLVMSetTarget(unit->module, lowering->target.triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(lowering->machine);
    LLVMSetModuleDataLayout(unit->module, layout);
    LLVMDisposeTargetData(layout);

    /* The checker reports such an access. */
    bool relaxes_alignment =
        scl_unit_grants(unit, SCL_LIBERTY_UNALIGNED_VECTORS) && !(lowering->variant->flags & SCL_VARIANT_CHECKED);
    SCL_EACH_FUNCTION (function, unit->module) {
        if (LLVMGetIntrinsicID(function))
            continue;
        LLVMSetFunctionCallConv(function, LLVMCCallConv);
        withdraw_promises(function, LLVMCountParams(function), function == lowering->kernel);
        if (LLVMIsDeclaration(function))
            continue;
        bool is_noinline = scl_attribute_get(function, SCL_ON_FUNCTION, "noinline");
        scl_attribute_clear(unit, function);
        if (is_noinline)
            LLVMAddTargetDependentFunctionAttr(function, SCL_NOINLINE_WISH, "");
        scl_attribute_add(unit, function, SCL_ON_FUNCTION, "nounwind", 0);
        scl_attribute_add(unit, function, SCL_ON_FUNCTION, "convergent", 0);
        /* A store through NULL must fault, not delete the code around it. */
        scl_attribute_add(unit, function, SCL_ON_FUNCTION, "null_pointer_is_valid", 0);
        retarget_body(unit, function, relaxes_alignment);
    }
    return true;
}
