/* Moves the module from spir64 to this CPU, and withdraws the promises that real programs do not keep.
 *
 * Programs read variables that they never set and pun types through pointers, so noundef and type-based aliasing go.
 * `restrict` speaks of one work-item, but the engines merge many, so it stays only on the kernel's own arguments.
 *
 * Ensures: no target("spirv.*") type and no SPIR calling convention remains.
 */
#include "compiler/normalise/normalise.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/attribute.h"
#include "compiler/ir/inspect.h"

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

static void retarget_body(struct scl_unit *unit, LLVMValueRef function)
{
    const unsigned kinds[] = {scl_attribute_metadata(unit, "tbaa"),        scl_attribute_metadata(unit, "tbaa.struct"),
                              scl_attribute_metadata(unit, "alias.scope"), scl_attribute_metadata(unit, "noalias"),
                              scl_attribute_metadata(unit, "noundef"),     scl_attribute_metadata(unit, "fpmath")};
    SCL_EACH_INSTRUCTION (instruction, function) {
        if (LLVMHasMetadata(instruction))
            for (size_t i = 0; i < SCL_COUNT(kinds); i++)
                LLVMSetMetadata(instruction, kinds[i], NULL);
        if (!LLVMIsACallInst(instruction))
            continue;
        if (is_hint(instruction)) {
            LLVMInstructionEraseFromParent(instruction);
            continue;
        }
        LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
        scl_attribute_remove(instruction, SCL_ON_FUNCTION, "noinline");
        withdraw_promises(instruction, LLVMGetNumArgOperands(instruction), false);
    }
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

    SCL_EACH_FUNCTION (function, unit->module) {
        if (LLVMGetIntrinsicID(function))
            continue;
        LLVMSetFunctionCallConv(function, LLVMCCallConv);
        withdraw_promises(function, LLVMCountParams(function), function == lowering->kernel);
        if (LLVMIsDeclaration(function))
            continue;
        scl_attribute_clear(unit, function);
        scl_attribute_add(unit, function, SCL_ON_FUNCTION, "nounwind", 0);
        scl_attribute_add(unit, function, SCL_ON_FUNCTION, "convergent", 0);
        /* A store through NULL must fault, not delete the code around it. */
        scl_attribute_add(unit, function, SCL_ON_FUNCTION, "null_pointer_is_valid", 0);
        retarget_body(unit, function);
    }
    return true;
}
