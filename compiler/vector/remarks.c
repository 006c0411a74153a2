/* Tells `softcl compile --explain` and `softcl profile` which lines of the source the lanes do not run well. */
#include "compiler/vector/vector.h"

#include "compiler/debug/debug.h"
#include "compiler/profile/profile.h"

#include <llvm-c/DebugInfo.h>

void scl_vector_explain(struct scl_lowering *lowering, LLVMValueRef instruction, const char *text)
{
    if (lowering->gang_function)
        return;
    scl_profile_remark(lowering, instruction, text);
    if (!(lowering->variant->flags & SCL_VARIANT_EXPLAINED))
        return;
    FILE *remarks = lowering->generation->remarks;
    LLVMMetadataRef location = scl_debug_location_near(instruction);
    if (location)
        fprintf(remarks, "%s:%u:%u: ", scl_debug_file_of(lowering->unit, LLVMDILocationGetScope(location)),
                LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location));
    fprintf(remarks, "%s\n", text);
}
