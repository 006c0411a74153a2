/* Gives each access, or interleaved group of them, the cheapest form that is right for it. */
#include "compiler/vector/plan/body.h"

#include "abi/kernel.h"
#include "compiler/ir/inspect.h"
#include "compiler/vector/plan/plan.h"

#include <llvm-c/Target.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    WORD_BYTES = 4,
    MOST_FURTHER_WAYS = 12, /* In one body, for when a guard fails. They seldom run, and take time to compile. */
};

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
    bool falls = step < 0;
    step = llabs(step);
    /* A store must leave the gaps between its fields alone. */
    if (step > SCL_MAX_FIELDS || (!access->is_load && step != access->span && !can_mask(access)))
        return none;
    double slots = (double)step * (costs->vector_access + costs->shuffle);
    return falls ? (struct choice){SCL_ACCESS_REVERSED, slots + access->span * costs->shuffle}
                 : (struct choice){SCL_ACCESS_STRIDED, slots};
}

/* Narrow elements are gathered in the words that hold them. */
static struct choice as_gather(const struct access *access)
{
    const struct scl_costs *costs = access->target->costs;
    if (!(access->is_load ? access->target->has_gather : access->target->has_scatter) || !access->is_dense ||
        access->body->lowering->variant->choices & SCL_CHOICE_NO_GATHERS)
        return (struct choice){SCL_ACCESS_GATHER, INFINITY};
    if (access->element_bytes == 4 || access->element_bytes == 8)
        return (struct choice){SCL_ACCESS_GATHER, access->span * costs->gather};
    unsigned words = howmany(access->span * access->element_bytes, WORD_BYTES);
    return (struct choice){SCL_ACCESS_GATHER, access->is_load && access->element_bytes < WORD_BYTES
                                                  ? words * costs->gather + 2 * costs->operation
                                                  : INFINITY};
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

static struct choice cheaper(struct choice a, struct choice b)
{
    return b.slots < a.slots ? b : a;
}

static struct choice choose_scattered(const struct access *access)
{
    return cheaper(as_gather(access), as_lanes(access));
}

/* Fields that fill words move as those words: shifts are cheaper than the shuffles of a uchar4, and than the second
 * gather of a float2. Returns the size of the words, or 0. */
static unsigned pack(struct access *access, bool is_block)
{
    unsigned bytes = access->span * access->element_bytes, word_bytes = 0;
    if ((access->span == 2 || access->span == 4) && bytes <= (is_block ? 4 : 8))
        word_bytes = bytes;
    else if (!is_block && access->element_bytes < 4 && bytes % 4 == 0 && access->span >= 8)
        word_bytes = WORD_BYTES;
    if (word_bytes) {
        access->span = bytes / word_bytes;
        access->element_bytes = word_bytes;
    }
    return word_bytes;
}

/* LLVM knows the size of a variable, and would take a load that passes its end for a load of something else. */
static bool may_be_variable(const struct access *access)
{
    enum scl_space space = scl_inspect_space(access->address);
    SCL_EACH_GLOBAL (variable, access->body->analysis.unit->module)
        if (scl_inspect_space(variable) == SCL_SPACE_GLOBAL && space == SCL_SPACE_GLOBAL)
            return true;
    return space != SCL_SPACE_GLOBAL && space != SCL_SPACE_LOCAL;
}

/* The vectors of a window that would hold what the lanes read, if that is worth trying; else 0. */
static unsigned window_vectors(const struct access *access, unsigned run_bytes)
{
    const struct scl_body *body = access->body;
    unsigned vector_bytes = body->gang.lanes * WORD_BYTES;
    if (!access->is_load || access->element_bytes != WORD_BYTES || !access->target->permute.name ||
        8 * vector_bytes != access->target->vector_bits || access->shape.kind == SCL_SHAPE_AFFINE ||
        !(body->lowering->variant->flags & SCL_VARIANT_OPTIMISED) || may_be_variable(access))
        return 0;
    double bytes = scl_body_address_slope(body, access->address) * (body->gang.lanes - 1) + run_bytes;
    return bytes <= vector_bytes ? 1 : bytes <= 2 * vector_bytes ? 2 : 0;
}

/* `prefers_short_code` is for a way that seldom runs. */
static struct scl_access_way plan_scattered(struct access access, bool prefers_short_code, double *slots)
{
    unsigned run_bytes = access.span * access.element_bytes;
    struct access words = access;
    words.span = howmany(run_bytes, WORD_BYTES);
    words.element_bytes = WORD_BYTES;
    struct scl_access_way way = {.word_bytes = pack(&access, false)};
    struct choice best =
        prefers_short_code && isfinite(as_gather(&access).slots) ? as_gather(&access) : choose_scattered(&access);
    /* Only a gather or a window can take a word of which some bytes may not be there. */
    if (access.element_bytes < WORD_BYTES &&
        (best.form == SCL_ACCESS_GATHER || (isfinite(as_gather(&access).slots) && window_vectors(&words, run_bytes)))) {
        best = as_gather(&access);
        way.word_bytes = WORD_BYTES;
        access = words;
    }
    way.form = best.form;
    way.window_vectors = window_vectors(&access, run_bytes);
    *slots = way.window_vectors ? access.target->costs->window * access.span : best.slots;
    return way;
}

/* Whether the lanes all use one element of an interleaved private variable. If one may, so may the others. */
static bool is_own_row(const struct access *access)
{
    const struct scl_analysis *analysis = &access->body->analysis;
    if (access->span > 1 || access->shape.stride != access->element_bytes ||
        access->element_bytes * access->body->gang.lanes > SCL_MAX_ALIGNMENT)
        return false;
    for (LLVMValueRef step = access->address; LLVMIsAGetElementPtrInst(step); step = LLVMGetOperand(step, 0)) {
        if (LLVMIsAAllocaInst(LLVMGetOperand(step, 0)))
            return true;
        for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(step); i++)
            if (!scl_shape_is_uniform(scl_analysis_shape(analysis, LLVMGetOperand(step, i))))
                return false;
    }
    return false;
}

/* Lanes outside the group never read their part of a private variable, so they need not keep it. */
static void plan_own_row(const struct scl_body *body, struct scl_access_plan *plan)
{
    unsigned block = scl_cfg_index(&body->analysis.cfg, LLVMGetInstructionParent(plan->group.members[0]));
    plan->blends = body->analysis.flows[block].mask_owner || body->takes_mask || block >= body->first_after_spin;
}

static void plan_tests(struct scl_body *body, struct scl_access_plan *plan, struct access access)
{
    int64_t block_bytes = access.shape.stride * access.body->gang.lanes;
    /* Local memory has slack around it, so a load there needs no mask that would take work. */
    bool ignores_mask = access.is_load && scl_inspect_space(access.address) == SCL_SPACE_LOCAL && block_bytes > 0 &&
                        block_bytes <= SCL_LOCAL_SLACK_BYTES &&
                        (!access.target->has_mask_registers || plan->way.form == SCL_ACCESS_STRIDED);
    plan->can_mask = can_mask(&access) && !ignores_mask;
    plan->is_guarded = access.shape.kind == SCL_SHAPE_SPECULATIVE;
    plan->needs_all_lanes = access.is_masked && !plan->can_mask && !ignores_mask && access.shape.stride;
    plan->prefers_all_lanes = access.is_masked && plan->can_mask && !access.is_load &&
                              access.shape.stride == (int64_t)access.span * access.element_bytes &&
                              !access.target->has_mask_registers &&
                              !(body->lowering->variant->flags & SCL_VARIANT_SHORT_LIVED);
    plan->loads_in_page = plan->needs_all_lanes && access.is_load && access.target->page_bytes && block_bytes > 0 &&
                          block_bytes <= SCL_MAX_ALIGNMENT && !may_be_variable(&access);
    plan->fallback = plan_scattered(access, true, &(double){0});
    bool has_more_ways = plan->is_guarded && body->lowering->variant->flags & SCL_VARIANT_OPTIMISED &&
                         body->further_ways++ < MOST_FURTHER_WAYS;
    bool loads_pieces_whole =
        access.is_load && access.target->page_bytes && block_bytes <= SCL_MAX_ALIGNMENT && !may_be_variable(&access);
    plan->tries_two_pieces = has_more_ways && block_bytes > 0 && (plan->can_mask || loads_pieces_whole) &&
                             scl_body_address_jumps(body, access.address);
    if (!has_more_ways || plan->tries_two_pieces)
        plan->fallback.window_vectors = 0;
}

/* A record of narrow fields that is no longer than a word moves as one, since shifts are cheaper than their shuffles.
 * A load may take in the gaps between its fields only in local memory, whose arena has room after it. */
static unsigned pack_block(struct access *access)
{
    struct access words = *access;
    unsigned bytes = access->span * access->element_bytes;
    int64_t stride = access->shape.stride;
    if (access->is_load && scl_inspect_space(access->address) == SCL_SPACE_LOCAL &&
        (stride == 2 || stride == WORD_BYTES) && stride > bytes)
        words.span = (unsigned)stride / access->element_bytes;
    unsigned word_bytes = pack(&words, true);
    /* Words may not divide the stride, or may leave gaps that no mask can spare. */
    if (!isfinite(as_block(&words).slots))
        return 0;
    *access = words;
    return word_bytes;
}

static void plan_group(struct scl_body *body, struct scl_access_plan *plan, bool is_masked)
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
    plan->is_scattered = !scl_access_is_block(cheaper(as_block(&access), choose_scattered(&access)).form);
    if (!plan->is_scattered) {
        plan->way.word_bytes = pack_block(&access);
        plan->way.form = as_block(&access).form;
        plan->slots = as_block(&access).slots;
        if (is_own_row(&access))
            plan_own_row(body, plan);
        else
            plan_tests(body, plan, access);
    } else {
        plan->way = plan_scattered(access, false, &plan->slots);
        plan->tries_even_spacing = body->lowering->variant->flags & SCL_VARIANT_OPTIMISED && access.shape.stride &&
                                   (is_masked || access.shape.kind == SCL_SHAPE_SPECULATIVE) &&
                                   !plan->way.window_vectors &&
                                   access.span * access.element_bytes % MAX(plan->way.word_bytes, 1) == 0;
    }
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
