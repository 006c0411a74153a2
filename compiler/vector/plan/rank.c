/* Prices the candidates, and takes the cheapest. */
#include "compiler/vector/vector.h"

#include "compiler/vector/plan/plan.h"

static void price(const struct scl_lowering *lowering, struct scl_candidate *candidate,
                  const struct scl_workload *workload)
{
    if (candidate->ruled_out)
        return;
    candidate->cost = scl_cost_estimate(&lowering->target, lowering->variant, workload, candidate->gang);
    candidate->is_priced = true;
}

static bool is_better(const struct scl_candidate *a, const struct scl_candidate *b)
{
    return !a->ruled_out && (b->ruled_out || a->cost.total < b->cost.total);
}

/* Of two that cost the same, the one that was listed first stays ahead. Returns the best. */
static struct scl_gang sort(struct scl_ranking *ranking)
{
    for (unsigned i = 1; i < ranking->count; i++) {
        struct scl_candidate moved = ranking->candidates[i];
        unsigned place = i;
        for (; place > 0 && is_better(&moved, &ranking->candidates[place - 1]); place--)
            ranking->candidates[place] = ranking->candidates[place - 1];
        ranking->candidates[place] = moved;
    }
    return ranking->candidates[0].gang;
}

/* Ranks the gangs that leave a kernel in its own long vectors, with one lane in each of theirs, against lanes.
 * Splitting a float16 into lanes transposes it at every load and store, and takes sixteen times the registers.
 *
 * Requires: the candidates are listed, and loops are formed if the plan needs that.
 * Ensures: the plan says whether vector types are split. If they are not, one candidate is left.
 */
bool scl_vector_rank_long_vectors(struct scl_lowering *lowering)
{
    struct scl_plan *plan = lowering->plan;
    struct scl_ranking *ranking = &plan->long_vectors;
    if (!ranking->count)
        return true;
    struct scl_workload whole, in_lanes;
    scl_workload_long_vectors(lowering, plan->gangs.candidates[0].gang.lanes, &whole, &in_lanes);
    scl_plan_limit_code(lowering, ranking, whole.operations);
    for (unsigned i = 0; i < ranking->count; i++) {
        struct scl_candidate *candidate = &ranking->candidates[i];
        if (!candidate->ruled_out && candidate->gang.interleave > 1 && whole.needs_masks &&
            !(lowering->variant->flags & SCL_VARIANT_OPTIMISED))
            candidate->ruled_out = "masks for work-items without lanes take too long to compile";
        price(lowering, candidate, candidate->gang.lanes == 1 ? &whole : &in_lanes);
    }
    struct scl_gang best = sort(ranking);
    if (best.lanes == 1) {
        plan->splits_vectors = false;
        plan->joins_scalars = best.interleave > 1;
        plan->gangs = (struct scl_ranking){{{.gang = best}}, 1};
        plan->constraint = "its long vectors stay whole";
    }
    return true;
}

/* For each gang of several vectors along a row, adds the same work-items as one long vector, if that saves work. */
static void add_joined(const struct scl_lowering *lowering, struct scl_ranking *ranking,
                       const struct scl_workload *workload)
{
    for (unsigned i = 0, count = ranking->count; i < count && ranking->count < SCL_MAX_CANDIDATES; i++) {
        struct scl_candidate joined = ranking->candidates[i];
        double share = scl_cost_joining_share(lowering->target.costs, workload, joined.gang.interleave);
        if (joined.ruled_out || joined.gang.lanes == 1 || joined.gang.layout != SCL_LAYOUT_ROW || share <= 0)
            continue;
        joined.gang = (struct scl_gang){scl_gang_items(joined.gang), 1, SCL_LAYOUT_ROW};
        joined.cost.total *= 1 - share;
        for (unsigned term = 0; term < SCL_COST_TERMS; term++)
            joined.cost.terms[term] *= 1 - share;
        ranking->candidates[ranking->count++] = joined;
    }
}

static void rank_gangs(struct scl_lowering *lowering, struct scl_ranking *ranking)
{
    struct scl_workload in_lanes = scl_workload_lanes(lowering, ranking->candidates[0].gang);
    struct scl_workload alone = scl_workload_one_item(lowering, &in_lanes);
    lowering->plan->doubts = scl_cost_doubts(lowering->target.costs, &in_lanes);
    scl_plan_limit_code(lowering, ranking, in_lanes.operations);
    for (unsigned i = 0; i < ranking->count; i++) {
        struct scl_candidate *candidate = &ranking->candidates[i];
        /* The table has no figures for the stalls and mispredictions of other scalar code. */
        if (candidate->gang.lanes == 1 && !in_lanes.walks_ragged_rows)
            candidate->ruled_out = "only a timing can rank it, unless all inner loops walk rows of different lengths";
        price(lowering, candidate, candidate->gang.lanes == 1 ? &alone : &in_lanes);
    }
    add_joined(lowering, ranking, &in_lanes);
    if (sort(ranking).lanes == 1)
        fputs("one work-item at a time, because its loops do little but walk rows of different lengths\n",
              lowering->generation->remarks);
}

/* Ranks the candidates that are left. Nothing else sets the vector engine's gang.
 *
 * Requires: vector types are split, and loops formed, if the plan says so.   Ensures: `lowering->gang` is final.
 */
bool scl_vector_choose_gang(struct scl_lowering *lowering)
{
    struct scl_ranking *ranking = &lowering->plan->gangs;
    if (ranking->count > 1)
        rank_gangs(lowering, ranking);
    lowering->gang = ranking->candidates[0].gang;
    return true;
}
