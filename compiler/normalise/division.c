/* Makes integer division total. OpenCL C leaves the result of x / 0 unspecified, but it must not trap.
 *
 *     udiv i32 %x, %y   =>   udiv i32 %x, (select (icmp eq %y, 0), 1, %y)
 *
 * Requires: the built-ins are linked.
 * Ensures: no integer division or remainder can trap.
 */
#include "compiler/normalise/normalise.h"

#include "compiler/ir/emit.h"

bool scl_normalise_division(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    SCL_EACH_FUNCTION (function, unit->module)
        SCL_EACH_INSTRUCTION (division, function) {
            int64_t divisor;
            if (!scl_inspect_is_division(division) ||
                (scl_inspect_constant(LLVMGetOperand(division, 1), &divisor) && divisor > 0))
                continue;
            LLVMPositionBuilderBefore(unit->builder, division);
            scl_emit_replace(division,
                             scl_emit_total_division(unit, scl_inspect_opcode(division), LLVMGetOperand(division, 0),
                                                     LLVMGetOperand(division, 1)));
        }
    return true;
}
