/* Gives each access, or interleaved group of them, the cheapest form that is right for it. */
#include "compiler/vector/plan/body.h"

#include "abi/kernel.h"
#include "compiler/ir/inspect.h"

#include <llvm-c/Target.h>
#include <math.h>

struct access {
    const struct scl_body *body;
    const struct scl_target *target;
    LLVMValueRef address;
    struct scl_shape shape; /* Of the address. */
    bool is_load, is_masked;
    bool is_dense; /* A vector of the elements is laid out as an array of them is. */
    unsigned element_bytes, span;
};

struct choice {
    enum scl_access_form form;
    double slots; /* Infinite for a form that cannot be used. */
};

static bool can_mask(const struct access *access)
{
    unsigned least = access->target->masked_element_bytes;
    return least && access->element_bytes >= least && access->element_bytes <= 8;
}

static struct choice as_block(const struct access *access)
{
    const struct scl_costs *costs = access->target->costs;
    const struct choice none = {SCL_ACCESS_STRIDED, INFINITY};
    int64_t step = access->shape.stride / access->element_bytes;
    if (access->shape.kind == SCL_SHAPE_VARYING || access->shape.stride % access->element_bytes || !access->is_dense)
        return none;
    if (step == 0)
        return access->is_load ? (struct choice){SCL_ACCESS_BROADCAST, access->span * costs->vector_access} : none;
    if (step == 1)
        return (struct choice){SCL_ACCESS_CONSECUTIVE, costs->vector_access};
    if (step == -1)
        return (struct choice){SCL_ACCESS_REVERSED, costs->vector_access + costs->shuffle};
    /* A store must leave the gaps between its fields alone. */
    if (step < 0 || step > SCL_MAX_FIELDS || (!access->is_load && step != access->span && !can_mask(access)))
        return none;
    return (struct choice){SCL_ACCESS_STRIDED, (double)step * (costs->vector_access + costs->shuffle)};
}

static struct choice as_gather(const struct access *access)
{
    bool is_native = (access->is_load ? access->target->has_gather : access->target->has_scatter) && access->is_dense &&
                     (access->element_bytes == 4 || access->element_bytes == 8);
    return (struct choice){SCL_ACCESS_GATHER, is_native ? access->span * access->target->costs->gather : INFINITY};
}

static struct choice as_lanes(const struct access *access)
{
    /* Addresses at fixed distances need no vector. That saving is not worth longer code in the baseline tier. */
    bool is_regular = access->shape.kind == SCL_SHAPE_AFFINE && !access->is_masked &&
                      access->body->lowering->variant->flags & SCL_VARIANT_OPTIMISED;
    const struct scl_costs *costs = access->target->costs;
    return (struct choice){SCL_ACCESS_PER_LANE,
                           access->span * costs->lane_accesses + (is_regular ? 0 : costs->lane_addresses)};
}

static struct choice cheapest(const struct access *access)
{
    const struct choice choices[] = {as_block(access), as_gather(access), as_lanes(access)};
    struct choice best = choices[0];
    for (size_t i = 1; i < SCL_COUNT(choices); i++)
        if (choices[i].slots < best.slots)
            best = choices[i];
    return best;
}

/* Fields that fill words move as those words: shifts are cheaper than the shuffles of a uchar4, and than the second
 * gather of a float2. Returns the size of the words, or 0. */
static unsigned pack(struct access *access, bool is_block)
{
    unsigned bytes = access->span * access->element_bytes, word_bytes = 0;
    if ((access->span == 2 || access->span == 4) && bytes <= (is_block ? 4 : 8))
        word_bytes = bytes;
    else if (!is_block && access->element_bytes < 4 && bytes % 4 == 0 && access->span >= 8)
        word_bytes = 4;
    if (word_bytes) {
        access->span = bytes / word_bytes;
        access->element_bytes = word_bytes;
    }
    return word_bytes;
}

/* LLVM knows the size of a variable, and would take a load that passes its end for a load of something else. */
static bool may_be_variable(const struct access *access)
{
    SCL_EACH_GLOBAL (variable, access->body->analysis.unit->module)
        if (scl_inspect_space(variable) == SCL_SPACE_GLOBAL)
            return true;
    return scl_inspect_space(access->address) != SCL_SPACE_GLOBAL;
}

static void plan_tests(struct scl_access_plan *plan, struct access access)
{
    int64_t block_bytes = access.shape.stride * access.body->gang.lanes;
    plan->can_mask = can_mask(&access);
    plan->is_guarded = access.shape.kind == SCL_SHAPE_SPECULATIVE;
    plan->needs_all_lanes = access.is_masked && !plan->can_mask && access.shape.stride;
    plan->loads_in_page = plan->needs_all_lanes && access.is_load && access.target->page_bytes && block_bytes > 0 &&
                          block_bytes <= SCL_MAX_ALIGNMENT && !may_be_variable(&access);
    /* The fallback seldom runs, so it takes the form with the least code. */
    plan->fallback.word_bytes = pack(&access, false);
    plan->fallback.form = isfinite(as_gather(&access).slots) ? SCL_ACCESS_GATHER : SCL_ACCESS_PER_LANE;
}

static void plan_group(const struct scl_body *body, struct scl_access_plan *plan, bool is_masked)
{
    struct scl_unit *unit = body->analysis.unit;
    LLVMValueRef leader = plan->group.members[plan->group.leader], address = scl_inspect_address(leader);
    LLVMTypeRef element = scl_inspect_accessed_type(leader);
    uint64_t bytes = scl_inspect_bytes(unit, element);
    struct access access = {
        .body = body,
        .target = &body->lowering->target,
        .address = address,
        .shape = scl_analysis_shape(&body->analysis, address),
        .is_load = LLVMIsALoadInst(leader),
        .is_masked = is_masked,
        .is_dense = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(unit->module), element) == 8 * bytes,
        .element_bytes = (unsigned)bytes,
        .span = plan->group.span,
    };
    plan->is_scattered = !scl_access_is_block(cheapest(&access).form);
    plan->way.word_bytes = pack(&access, !plan->is_scattered);
    struct choice best = cheapest(&access);
    plan->way.form = best.form;
    plan->slots = best.slots;
    if (scl_access_is_block(best.form))
        plan_tests(plan, access);
}

void scl_body_plan_accesses(struct scl_body *body, unsigned block)
{
    struct scl_unit *unit = body->analysis.unit;
    SCL_EACH_IN_BLOCK (instruction, body->analysis.cfg.blocks[block].ref) {
        if (!scl_inspect_is_plain_access(instruction) || scl_body_recipe(body, instruction) != SCL_RECIPE_ACCESS)
            continue;
        struct scl_access_plan *plan = scl_map_get(&body->accesses, instruction);
        if (!plan) {
            plan = SCL_NEW(unit, struct scl_access_plan, 1);
            plan->group = (struct scl_interleaved_group){{instruction}, 1, 0};
            scl_map_set(unit, &body->accesses, instruction, plan);
        }
        if (instruction == plan->group.members[plan->group.leader])
            plan_group(body, plan, scl_body_is_masked(body, block));
    }
}
