/* Puts a spare byte after each constant and variable of the program. The checker and confinement find the object of a
 * pointer from memory by its address, so the end of one object must not be the start of another.
 *
 *     @table = constant [2 x i32] ...   =>   @table = constant <{ [2 x i32], [1 x i8] }> ...
 *
 * Requires: no later step reads their sizes.   Ensures: each has SCL_SPARE_BYTES after it, within its symbol.
 */
#include "compiler/backend/backend.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/inspect.h"

#include <string.h>

static bool is_programs(const struct scl_lowering *lowering, LLVMValueRef global)
{
    return !strncmp(scl_inspect_name(global), SCL_CONSTANT_PREFIX, strlen(SCL_CONSTANT_PREFIX)) ||
           (scl_inspect_is_program_variable(global) && global != lowering->variables);
}

bool scl_backend_pad_globals(struct scl_lowering *lowering)
{
    SCL_EACH_GLOBAL (global, lowering->unit->module)
        if (is_programs(lowering, global))
            scl_ir_pad(global, SCL_SPARE_BYTES);
    return true;
}
