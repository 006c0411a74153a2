/* Tells `softcl compile --explain` which lines of the source the lanes do not run well. */
#include "compiler/vector/vector.h"

#include "compiler/debug/debug.h"
#include "compiler/ir/inspect.h"

#include <llvm-c/DebugInfo.h>

/* An instruction that the optimiser made, or merged from several lines, takes its place from a neighbour. */
static LLVMMetadataRef location_near(LLVMValueRef instruction)
{
    for (LLVMValueRef before = instruction, after = instruction; before || after;) {
        if (before && LLVMGetDebugLocLine(before))
            return LLVMInstructionGetDebugLoc(before);
        if (after && LLVMGetDebugLocLine(after))
            return LLVMInstructionGetDebugLoc(after);
        before = before ? LLVMGetPreviousInstruction(before) : NULL;
        after = after ? LLVMGetNextInstruction(after) : NULL;
    }
    return NULL;
}

void scl_vector_explain(struct scl_lowering *lowering, LLVMValueRef instruction, const char *text)
{
    if (!(lowering->variant->flags & SCL_VARIANT_EXPLAINED) || lowering->gang_function)
        return;
    FILE *remarks = lowering->generation->remarks;
    LLVMMetadataRef location = location_near(instruction);
    if (location)
        fprintf(remarks, "%s:%u:%u: ", scl_debug_file_of(lowering->unit, LLVMDILocationGetScope(location)),
                LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location));
    fprintf(remarks, "%s\n", text);
}
