/* Names the plans that might beat the chosen one, for the runtime to time on real launches.
 *
 * The cost model cannot know how far lanes diverge, or which accesses miss the cache. Each rival costs a compilation,
 * so the list is short, and the runtime tries it in order for as long as the kernel's running time pays for that.
 *
 * Requires: the plan is finished.   Ensures: `lowering->generation->rivals` is filled, in the optimised tier.
 */
#include "compiler/vector/vector.h"

#include "compiler/ir/inspect.h"
#include "compiler/vector/analysis/objects.h"
#include "compiler/vector/plan/plan.h"

static const struct scl_gang one_item = {1, 1, SCL_LAYOUT_ROW};

static void add(struct scl_lowering *lowering, struct scl_rival rival)
{
    struct scl_rivals *rivals = lowering->generation->rivals;
    const struct scl_rival chosen = {lowering->gang, lowering->variant->choices};
    bool is_new = memcmp(&rival, &chosen, sizeof rival) != 0;
    for (uint32_t i = 0; i < rivals->count; i++)
        is_new = is_new && memcmp(&rival, &rivals->list[i], sizeof rival) != 0;
    if (is_new && rivals->count < SCL_MAX_RIVALS)
        rivals->list[rivals->count++] = rival;
}

/* A long kernel takes a core for seconds to compile, which a rival that the model puts far behind will not repay. */
static bool is_long_shot(const struct scl_lowering *lowering, const struct scl_ranking *ranking, unsigned place)
{
    enum { LONG_INSTRUCTIONS = 1000 };
    unsigned count = 0;
    SCL_EACH_INSTRUCTION (instruction, lowering->item)
        count++;
    return count > LONG_INSTRUCTIONS && ranking == &lowering->plan->long_vectors &&
           ranking->candidates[place].cost.total > 1.5 * ranking->candidates[0].cost.total;
}

/* Adds the best `most` of a ranking that have lanes, or that have none. */
static void add_ranked(struct scl_lowering *lowering, const struct scl_ranking *ranking, bool has_lanes, unsigned most)
{
    const struct scl_rivals *rivals = lowering->generation->rivals;
    uint32_t end = rivals->count + most;
    for (unsigned i = 0; i < ranking->count && rivals->count < end; i++) {
        const struct scl_candidate *candidate = &ranking->candidates[i];
        if (!candidate->ruled_out && (candidate->gang.lanes > 1) == has_lanes && !is_long_shot(lowering, ranking, i))
            add(lowering, (struct scl_rival){.gang = candidate->gang});
    }
}

/* Whether locked updates could take most of the kernel's time, and nothing but other kernels can share their words. */
static bool may_gain_from_exclusion(const struct scl_lowering *lowering)
{
    const struct scl_costs *costs = lowering->target.costs;
    double locked_slots = 0, other_slots = 0;
    SCL_EACH_INSTRUCTION (instruction, lowering->item)
        if (scl_objects_is_update_of_buffer(lowering, instruction))
            locked_slots += costs->locked_update;
        else if (scl_inspect_is_shared_update(instruction))
            other_slots += costs->locked_update;
        else if (!scl_body_is_free(instruction))
            other_slots += costs->operation;
    bool waits_for_arithmetic = lowering->gang.lanes == 1 && lowering->gang.interleave > 1;
    return locked_slots > other_slots && !waits_for_arithmetic &&
           lowering->variant->flags & SCL_VARIANT_DISJOINT_BUFFERS && !lowering->code.may_wait &&
           !lowering->lanes_cooperate;
}

/* Whether some loop diverges, beside enough other work that one work-item at a time would not do as well. */
static bool may_gain_from_serial_loops(const struct scl_lowering *lowering)
{
    const struct scl_body *body = lowering->plan->body;
    if (!body || body->gang.lanes == 1 || lowering->lanes_cooperate)
        return false;
    const struct scl_cfg *cfg = &body->analysis.cfg;
    unsigned loop = scl_vector_next_serial_loop(&body->analysis, 0);
    bool has_loop = loop < cfg->count, has_other_work = false;
    double slots = 0;
    for (unsigned b = 0; b < cfg->count; b++) {
        if (b == loop) {
            b = cfg->blocks[loop].end - 1;
            loop = scl_vector_next_serial_loop(&body->analysis, b + 1);
            continue;
        }
        SCL_EACH_IN_BLOCK (instruction, cfg->blocks[b].ref)
            slots += scl_body_is_free(instruction) ? 0 : lowering->target.costs->operation;
        has_other_work |= cfg->blocks[b].is_header || slots > lowering->target.costs->reorder_window;
    }
    return has_loop && has_other_work;
}

/* Work-items that branch alike are interleaved, to hide latency and to share loads. */
static void add_without_lanes(struct scl_lowering *lowering)
{
    const struct scl_plan *plan = lowering->plan;
    double least = lowering->target.costs->doubtful_share;
    bool moves = plan->doubts.moving > least, diverges = plan->doubts.masked > least;
    struct scl_gang interleaved = {1, SCL_MAX_INTERLEAVE / 2, SCL_LAYOUT_ROW};
    if (moves && !diverges && plan->body && lowering->variant->usable_width >= interleaved.interleave &&
        !lowering->code.may_wait && plan->body->analysis.cfg.count > 1)
        add(lowering, (struct scl_rival){.gang = interleaved});
    if (moves || diverges || lowering->code.may_wait || lowering->gang.lanes == 1)
        add(lowering, (struct scl_rival){.gang = one_item});
}

bool scl_vector_list_rivals(struct scl_lowering *lowering)
{
    const struct scl_plan *plan = lowering->plan;
    if (lowering->variant->gang.lanes)
        return true;
    if (may_gain_from_exclusion(lowering))
        add(lowering, (struct scl_rival){one_item, SCL_CHOICE_EXCLUSION});
    if (plan->gangs.count > 1 || plan->long_vectors.count) {
        add_ranked(lowering, &plan->long_vectors, !plan->splits_vectors, 1);
        add_without_lanes(lowering);
        if (lowering->gang.lanes > 1 && plan->doubts.gathering > lowering->target.costs->doubtful_share)
            add(lowering, (struct scl_rival){lowering->gang, SCL_CHOICE_NO_GATHERS});
        if (may_gain_from_serial_loops(lowering))
            add(lowering, (struct scl_rival){lowering->gang, SCL_CHOICE_SERIAL_LOOPS});
        add_ranked(lowering, plan->splits_vectors ? &plan->gangs : &plan->long_vectors, plan->splits_vectors, 2);
    }
    if (plan->sliced_loops)
        add(lowering, (struct scl_rival){one_item, SCL_CHOICE_NO_SLICES});
    return true;
}
