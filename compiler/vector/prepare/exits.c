/* Gives the analysis a block boundary wherever lanes can leave a gang: at a dead end, and after a call at which the
 * host may set some of them aside.
 *
 * Requires: the gang is chosen.
 * Ensures: the lowering says what the host may split. In a gang of several work-items, no block ends in `unreachable`,
 * and each such call ends its block.
 */
#include "compiler/vector/vector.h"

#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"
#include "compiler/lower/lower.h"

bool scl_vector_expose_exits(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    lowering->gangs_may_split = scl_primitive_calls_with(unit, SCL_TRAIT_SPINS).count;
    if (scl_gang_items(lowering->gang) == 1)
        return true;
    SCL_EACH_FUNCTION (function, unit->module)
        scl_lower_return_at_dead_ends(unit, function);
    struct scl_values calls = scl_primitive_calls(unit, SCL_PRIMITIVE_SPIN_OF_LANES);
    for (unsigned i = 0; i < calls.count; i++)
        LLVMBuildBr(unit->builder, scl_emit_split_before(unit, LLVMGetNextInstruction(calls.items[i])));
    lowering->lanes_may_split = calls.count;
    return true;
}
