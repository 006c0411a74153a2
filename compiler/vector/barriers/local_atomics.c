/* Makes atomics on local memory plain: a group's lanes take their turns on one thread.
 *
 * Requires: the code is widened, so each atomic is one lane's or stands for all of them.
 * Ensures: no access to local memory is atomic.
 */
#include "compiler/vector/vector.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/inspect.h"

bool scl_vector_lower_local_atomics(struct scl_lowering *lowering)
{
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_INSTRUCTION (instruction, function) {
            LLVMValueRef address = scl_inspect_address(instruction);
            if (address && scl_inspect_space(address) == SCL_SPACE_LOCAL && LLVMIsAtomic(instruction))
                scl_ir_make_plain(instruction);
        }
    return true;
}
