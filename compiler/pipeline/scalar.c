/* The scalar engine's steps. */
#include "compiler/scalar/scalar.h"

#include "compiler/debug/debug.h"
#include "compiler/ir/inspect.h"
#include "compiler/lower/lower.h"
#include "compiler/lower/screen.h"
#include "compiler/pipeline/stage.h"

/* The time that instcombine takes can grow with the square of the code, and checking inlines everything. */
static bool is_worth_combining(struct scl_lowering *lowering)
{
    enum { MOST_INSTRUCTIONS = 30000 };
    if (!(lowering->variant->flags & SCL_VARIANT_CHECKED))
        return true;
    size_t count = 0;
    SCL_EACH_INSTRUCTION (instruction, lowering->item)
        count++;
    return count <= MOST_INSTRUCTIONS;
}

static bool lanes_cooperate(struct scl_lowering *lowering)
{
    return lowering->lanes_cooperate;
}

static bool is_debugged(struct scl_lowering *lowering)
{
    return lowering->variant->flags & SCL_VARIANT_DEBUG;
}

const struct scl_stage scl_scalar_engine[] = {
    {"spread-columns", .pass = scl_lower_spread_columns, .when = scl_lower_joins_columns},
    {"accumulations", .pass = scl_lower_accumulations},
    {"elementwise", .pass = scl_lower_elementwise},
    /* These three only make the code smaller. The first ensures that every block can be reached. */
    {"simplify", .llvm = "function(early-cse,simplifycfg)", .for_debugger = "function(unreachableblockelim)"},
    {"combine", .llvm = "function(" SCL_INSTCOMBINE ")", .for_debugger = "no-op-module", .when = is_worth_combining},
    {"registers", .llvm = "function(sroa)", .for_debugger = "no-op-module", .is_checkpoint = true},
    {"form-loops", .pass = scl_lower_form_loops, .when = lanes_cooperate},
    {"rendezvous", .pass = scl_scalar_lower_rendezvous},
    {"expose-item", .pass = scl_debug_expose_item, .when = is_debugged},
    {"screen", .pass = scl_lower_screen, .when = scl_lower_is_screen},
    {"make-group", .pass = scl_scalar_make_group},
    {"make-entry", .pass = scl_lower_make_entry},
    /* Ensures: the entry point holds the group function, and that the item function unless it runs on fibers. */
    {"clean-up", .llvm = "inline-marked,function(early-cse,simplifycfg),globaldce",
     .for_debugger = "inline-marked,globaldce"},
    {0},
};
