/* Drops `volatile` from accesses to local and private memory. Only the group's one thread can see that memory, so they
 * may be widened like any other.
 *
 * Requires: address spaces are inferred.   Ensures: no access to local or private memory is volatile.
 */
#include "compiler/vector/vector.h"

#include "compiler/ir/inspect.h"

bool scl_vector_drop_volatile(struct scl_lowering *lowering)
{
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_INSTRUCTION (instruction, function) {
            LLVMValueRef address = scl_inspect_address(instruction);
            if (address &&
                (scl_inspect_space(address) == SCL_SPACE_LOCAL || scl_inspect_space(address) == SCL_SPACE_PRIVATE))
                LLVMSetVolatile(instruction, false);
        }
    return true;
}
