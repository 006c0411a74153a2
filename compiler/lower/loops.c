/* Puts the control flow in the form that compiler/ir/cfg.h needs.
 *
 * Requires: inlining is done.
 * Ensures: it is reducible, has no switch, and its loops are simplified and in LCSSA form.
 */
#include "compiler/lower/lower.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/reducible.h"

bool scl_lower_keep_rendezvous(struct scl_lowering *lowering)
{
    scl_reducible_make(lowering->unit, lowering->item, true);
    return true;
}

bool scl_lower_form_loops(struct scl_lowering *lowering)
{
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        if (!lowering->gang_function && scl_lower_is_callee(function))
            scl_reducible_make(lowering->unit, function, false);
    scl_reducible_make(lowering->unit, lowering->gang_function ? lowering->gang_function : lowering->item, false);
    scl_ir_run_passes(lowering->unit->module, "function(lower-switch,loop-simplify,lcssa)", lowering->machine);
    return true;
}
