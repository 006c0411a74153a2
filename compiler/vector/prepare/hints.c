/* Drops the source's hints about loops. LLVM takes `#pragma clang loop vectorize(enable)` as leave to reorder a sum of
 * reals, and every variant must give the same bits.
 *
 * Requires: the unrolling that the source asks for is done.   Ensures: no loop has metadata.
 */
#include "compiler/vector/vector.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/inspect.h"

bool scl_vector_drop_loop_hints(struct scl_lowering *lowering)
{
    unsigned kind = scl_attribute_metadata(lowering->unit, "llvm.loop");
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_BLOCK (block, function)
            LLVMSetMetadata(LLVMGetBasicBlockTerminator(block), kind, NULL);
    return true;
}
