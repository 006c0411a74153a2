/* Names the plans that might beat the chosen one, for the runtime to time on real launches.
 *
 * The cost model cannot know how far lanes diverge, or which accesses miss the cache. Each rival costs a compilation,
 * so the list is short, and the runtime tries it in order for as long as the kernel's running time pays for that.
 *
 * Requires: the gang is chosen.   Ensures: `lowering->generation->rivals` is filled, in the optimised tier.
 */
#include "compiler/vector/vector.h"

#include "compiler/vector/plan/plan.h"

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

/* Adds the best `most` of a ranking that have lanes, or that have none. */
static void add_ranked(struct scl_lowering *lowering, const struct scl_ranking *ranking, bool has_lanes, unsigned most)
{
    const struct scl_rivals *rivals = lowering->generation->rivals;
    uint32_t end = rivals->count + most;
    for (unsigned i = 0; i < ranking->count && rivals->count < end; i++) {
        const struct scl_candidate *candidate = &ranking->candidates[i];
        if (!candidate->ruled_out && (candidate->gang.lanes > 1) == has_lanes)
            add(lowering, (struct scl_rival){.gang = candidate->gang});
    }
}

bool scl_vector_list_rivals(struct scl_lowering *lowering)
{
    const struct scl_plan *plan = lowering->plan;
    bool had_choice = plan->gangs.count > 1 || plan->long_vectors.count;
    if (!had_choice)
        return true;
    add_ranked(lowering, &plan->long_vectors, !plan->splits_vectors, 1);
    add(lowering, (struct scl_rival){.gang = {1, 1, SCL_LAYOUT_ROW}});
    add_ranked(lowering, plan->splits_vectors ? &plan->gangs : &plan->long_vectors, plan->splits_vectors, 2);
    return true;
}
