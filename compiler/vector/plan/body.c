/* Plans the bodies that the widener emits: that of the gang function, and perhaps that of a whole-gang function. */
#include "compiler/vector/plan/body.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/primitive.h"
#include "compiler/lower/gang_loop.h"
#include "compiler/vector/plan/plan.h"
#include "compiler/vector/vector.h"

static struct scl_shape parameter_shape(struct scl_gang gang, unsigned parameter)
{
    struct scl_shape shape = {.kind = SCL_SHAPE_AFFINE, .extends = true};
    if (parameter >= SCL_ITEM_GROUP_ID)
        return shape;
    bool is_linear_id = parameter >= SCL_ITEM_LINEAR_ID;
    unsigned dimension = parameter % 3;
    if (!is_linear_id && gang.layout == SCL_LAYOUT_FLAT)
        return (struct scl_shape){.kind = SCL_SHAPE_VARYING, .per_vector = gang.interleave > 1};
    shape.stride = gang.lanes > 1 && (is_linear_id || dimension == 0);
    shape.per_vector = gang.interleave > 1 && (is_linear_id || dimension == (gang.layout == SCL_LAYOUT_TILE));
    return shape;
}

static struct scl_analysis begin_analysis(struct scl_lowering *lowering, struct scl_gang gang, LLVMValueRef function)
{
    struct scl_analysis analysis =
        scl_analysis_begin(lowering->unit, lowering->target.costs, function, gang.lanes, true);
    analysis.sub_group_size = lowering->variant->sub_group_size;
    for (unsigned i = 0; i < SCL_ITEM_GROUP_ID; i++)
        scl_analysis_set_shape(&analysis, LLVMGetParam(function, i), parameter_shape(gang, i));
    return analysis;
}

struct scl_analysis scl_body_begin_analysis(struct scl_lowering *lowering, struct scl_gang gang)
{
    return begin_analysis(lowering, gang, lowering->item);
}

unsigned scl_body_copies(const struct scl_body *body, LLVMValueRef value)
{
    return scl_analysis_shape(&body->analysis, value).per_vector ? body->gang.interleave : 1;
}

static bool overhangs(const struct scl_body *body)
{
    return body->overhangs[0] || body->overhangs[1];
}

bool scl_body_is_masked(const struct scl_body *body, unsigned block)
{
    return body->analysis.flows[block].mask_owner || body->takes_mask || (overhangs(body) && !body->is_whole) ||
           block >= body->first_after_spin;
}

/* `size` is 0 if it is not known. */
static bool may_overhang(unsigned extent, uint32_t size)
{
    return extent > 1 && (!size || size % extent);
}

static struct scl_body *begin(struct scl_lowering *lowering, struct scl_gang gang)
{
    const uint32_t single[] = {1, 1, 1};
    const uint32_t *size = lowering->variant->flags & SCL_VARIANT_SINGLE_ITEMS ? single : lowering->variant->local_size;
    bool is_flat = gang.layout == SCL_LAYOUT_FLAT;
    struct scl_body *body = SCL_NEW(lowering->unit, struct scl_body, 1);
    *body = (struct scl_body){
        .lowering = lowering,
        .function = lowering->item,
        .gang = gang,
        .analysis = scl_body_begin_analysis(lowering, gang),
        .overhangs = {may_overhang(scl_gang_width(gang), is_flat ? size[0] * size[1] * size[2] : size[0]),
                      !is_flat && may_overhang(scl_gang_height(gang), size[1])}};
    return body;
}

/* In a loop, the blocks before the call follow it too. */
static unsigned first_after_spin(const struct scl_analysis *analysis)
{
    const struct scl_cfg *cfg = &analysis->cfg;
    unsigned first = 0;
    while (first < cfg->count && !analysis->flows[first].splits_lanes)
        first++;
    for (unsigned b = first; b < cfg->count && cfg->blocks[b].loop_depth; b = cfg->blocks[b].parent)
        first = b;
    return first;
}

static struct scl_body *finish(struct scl_body *body)
{
    scl_analysis_solve(&body->analysis);
    body->first_after_spin = first_after_spin(&body->analysis);
    for (unsigned b = 0; b < body->analysis.cfg.count; b++) {
        scl_body_find_groups(body, b);
        scl_body_plan_accesses(body, b);
        scl_body_plan_prefetches(body, b);
    }
    return body;
}

struct scl_body *scl_body_plan(struct scl_lowering *lowering, struct scl_gang gang)
{
    return finish(begin(lowering, gang));
}

struct scl_body *scl_body_plan_callee(struct scl_lowering *lowering, struct scl_gang gang, LLVMValueRef callee,
                                      const struct scl_shape *shapes, bool takes_mask)
{
    struct scl_body *body = SCL_NEW(lowering->unit, struct scl_body, 1);
    *body = (struct scl_body){.lowering = lowering,
                              .function = callee,
                              .takes_mask = takes_mask,
                              .gang = gang,
                              .analysis = begin_analysis(lowering, gang, callee)};
    for (unsigned i = SCL_ITEM_ARGUMENTS; i < LLVMCountParams(callee); i++)
        scl_analysis_set_shape(&body->analysis, LLVMGetParam(callee, i), shapes[i]);
    return finish(body);
}

static bool only_returns(LLVMBasicBlockRef block)
{
    return LLVMIsAReturnInst(LLVMGetFirstInstruction(block));
}

/* Marks the tests that open the kernel and only lead to its end. Returns whether there are any. */
static bool mark_preconditions(struct scl_analysis *analysis)
{
    const struct scl_block *blocks = analysis->cfg.blocks;
    for (unsigned b = 0; blocks[b].successor_count == 2 && blocks[b].predecessor_count <= 1;) {
        SCL_EACH_IN_BLOCK (instruction, blocks[b].ref)
            if (scl_ir_has_side_effects(instruction))
                return b > 0;
        unsigned onwards = only_returns(blocks[blocks[b].successors[0]].ref);
        if (!only_returns(blocks[blocks[b].successors[1 - onwards]].ref))
            return b > 0;
        analysis->flows[b].is_precondition = true;
        analysis->flows[b].expected_successor = onwards;
        b = blocks[b].successors[onwards];
    }
    return analysis->flows[0].is_precondition;
}

/* Without lanes a mask is a scalar, which costs next to nothing in a long kernel. A second copy costs much. */
static bool masks_are_cheap(const struct scl_lowering *lowering)
{
    enum { LONG_INSTRUCTIONS = 500 };
    unsigned count = 0;
    SCL_EACH_INSTRUCTION (instruction, lowering->item)
        count++;
    return lowering->gang.lanes == 1 && count > LONG_INSTRUCTIONS;
}

/* In the optimised tier, a kernel without barriers gets a second function, which is tried first. It has no mask for the
 * edge of the group, nor for the bounds tests that open the kernel. Returns NULL if it would be no different. */
static struct scl_body *plan_whole_body(struct scl_lowering *lowering)
{
    if (!(lowering->variant->flags & SCL_VARIANT_OPTIMISED) || masks_are_cheap(lowering) ||
        scl_primitive_calls(lowering->unit, SCL_PRIMITIVE_BARRIER).count)
        return NULL;
    struct scl_body *body = begin(lowering, lowering->gang);
    body->is_whole = true;
    return mark_preconditions(&body->analysis) || overhangs(body) ? finish(body) : NULL;
}

/* Requires: the gang is chosen, loops are formed, private variables are spread over the lanes, and exits are exposed.
 * Ensures: the plan is finished. The IR is unchanged.
 */
bool scl_vector_plan_bodies(struct scl_lowering *lowering)
{
    struct scl_plan *plan = lowering->plan;
    if (scl_gang_items(lowering->gang) > 1) {
        plan->body = scl_body_plan(lowering, lowering->gang);
        plan->whole_body = plan_whole_body(lowering);
    }
    if (lowering->generation->plan)
        scl_plan_explain(lowering, lowering->generation->plan);
    if (lowering->generation->dump)
        scl_plan_explain(lowering, lowering->generation->dump);
    return true;
}
