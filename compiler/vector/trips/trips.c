/* Chooses the loops whose trips run in lanes, and widens their slices. slice.h explains those.
 *
 * Requires: the gang is one work-item, LLVM has vectorised the loops that it can, and loops are formed.
 * Ensures: each such loop calls a function that is marked for inlining, and its state is in private variables.
 */
#include "compiler/vector/vector.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/vector/plan/plan.h"
#include "compiler/vector/trips/slice.h"

#include <math.h>

/* Each try takes time in proportion to the whole kernel. */
enum { MOST_TRIES = 24, MOST_OPERATIONS = 800 };

struct choice {
    struct scl_slice slice;
    LLVMValueRef back_edges, widened;
};

/* The slots that the slice takes on one trip of the loop as it is. */
static double scalar_slots(const struct scl_costs *costs, const struct scl_slice *slice)
{
    double slots = slice->filter ? costs->skip : 0;
    for (unsigned b = slice->header; b < slice->end; b++)
        SCL_EACH_IN_BLOCK (member, slice->cfg->blocks[b].ref)
            if (scl_map_get(&slice->members, member) && !scl_body_is_free(member))
                slots += scl_workload_operation_slots(costs, member);
    return slots;
}

/* What each trip still costs the loop itself, however fast the slice is. */
static double feeding_slots(const struct scl_costs *costs, const struct scl_slice *slice)
{
    double slots = costs->chunk_trip + slice->advancing.count * costs->operation;
    for (unsigned i = 0; i < slice->results.count; i++)
        slots += fmax((double)scl_inspect_member_count(LLVMTypeOf(slice->results.items[i])), 1) * costs->operation;
    return slots;
}

static const struct scl_body *plan_slice(struct scl_lowering *lowering, const struct scl_slice *slice,
                                         struct scl_gang gang, bool chunks_are_full)
{
    LLVMValueRef function = scl_slice_add_function(lowering, slice, chunks_are_full);
    scl_ir_run_function_passes(
        function, "sroa,simplifycfg,scalarizer<load-store>,early-cse," SCL_INSTCOMBINE ",adce,simplifycfg,lower-switch",
        lowering->machine);
    unsigned count = LLVMCountParams(function);
    struct scl_shape *shapes = SCL_NEW(lowering->unit, struct scl_shape, count);
    for (unsigned i = 0; i < count; i++)
        shapes[i] = (struct scl_shape){.kind = SCL_SHAPE_AFFINE, .extends = true};
    for (unsigned r = 0; r < slice->recurrence_count; r++)
        if (!slice->recurrences[r].step)
            shapes[count - slice->recurrence_count + r] =
                (struct scl_shape){.kind = SCL_SHAPE_VARYING, .per_vector = true};
    return scl_body_plan_callee(lowering, gang, function, shapes, false);
}

/* Sets `widened` if lanes pay. */
static void try_slice(struct scl_lowering *lowering, struct choice *choice, struct scl_gang gang)
{
    const struct scl_costs *costs = lowering->target.costs;
    const struct scl_slice *slice = &choice->slice;
    choice->back_edges = scl_ir_count_back_edges(slice->cfg->blocks[slice->header].ref);
    if (!choice->back_edges)
        return;
    int64_t back_edges;
    bool is_known = scl_inspect_constant(choice->back_edges, &back_edges) && back_edges >= 0 && back_edges < INT32_MAX;
    double trips = is_known ? (double)back_edges + 1 : costs->loop_trips;
    const struct scl_body *body =
        plan_slice(lowering, slice, gang, is_known && (back_edges + 1) % SCL_CHUNK_TRIPS == 0);
    double chunk_slots = scl_workload_straight_slots(body) * gang.interleave + costs->skip;
    if (ceil(trips / SCL_CHUNK_TRIPS) * chunk_slots <
        trips * (scalar_slots(costs, slice) - feeding_slots(costs, slice)))
        choice->widened = scl_vector_widen_function(body);
    LLVMDeleteFunction(body->function);
}

/* LLVM marks the loops that it has made, and those that it has left for their last trips. */
static bool is_vectorised(struct scl_unit *unit, const struct scl_cfg *cfg, unsigned header)
{
    LLVMValueRef closing = LLVMGetBasicBlockTerminator(cfg->blocks[cfg->blocks[header].end - 1].ref);
    return LLVMGetMetadata(closing, scl_attribute_metadata(unit, "llvm.loop"));
}

bool scl_vector_widen_trips(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    const struct scl_costs *costs = lowering->target.costs;
    struct scl_cfg cfg = scl_cfg_build(unit, lowering->item);
    struct scl_objects objects = scl_objects_list(lowering);
    unsigned lanes = lowering->target.vector_bits / 32, count = 0;
    struct scl_gang gang = {lanes, SCL_CHUNK_TRIPS / lanes, SCL_LAYOUT_ROW};
    struct choice *choices = SCL_NEW(unit, struct choice, MOST_TRIES);
    for (unsigned b = 0; b < cfg.count && count < MOST_TRIES; b++) {
        struct scl_slice *slice = &choices[count].slice;
        *slice = (struct scl_slice){.unit = unit, .cfg = &cfg, .header = b};
        if (cfg.blocks[b].is_header && !is_vectorised(unit, &cfg, b) && scl_slice_find(slice, &objects) &&
            slice->members.count < MOST_OPERATIONS && scalar_slots(costs, slice) > feeding_slots(costs, slice))
            try_slice(lowering, &choices[count++], gang);
    }
    for (unsigned i = 0; i < count; i++) {
        if (!choices[i].widened)
            continue;
        scl_slice_feed_loop(lowering, &choices[i].slice, choices[i].widened, gang, choices[i].back_edges);
        scl_attribute_remove(choices[i].widened, SCL_ON_FUNCTION, "noinline");
        scl_attribute_add(unit, choices[i].widened, SCL_ON_FUNCTION, "alwaysinline", 0);
        lowering->plan->sliced_loops++;
    }
    return true;
}
