/* Prices a gang from a kernel's workload. Each function here gives slots for one vector on one trip of a region.
 *
 * Interleaved vectors are independent chains of operations, so they fill each other's stalls and share the scalar work.
 * Every other term grows with their number.
 */
#include "compiler/vector/plan/cost.h"

#include <math.h>

struct pricing {
    const struct scl_costs *costs;
    const struct scl_workload *workload;
    struct scl_gang gang;
    double registers;    /* That the kernel's own values can have. */
    double doublings;    /* Of one vector. */
    double access_share; /* Of the work on long vectors. */
};

static double work(const struct pricing *pricing, const struct scl_region *region)
{
    double slots = region->own_slots + region->shared_slots * pricing->costs->scalar_share / pricing->gang.interleave;
    /* Components that a loop carries make up for the cost of splitting, since each becomes a chain of its own. */
    if (pricing->workload->has_long_vectors && pricing->gang.lanes > 1 && region->carried_registers <= 0)
        slots += region->own_slots * pricing->costs->splitting;
    if (pricing->gang.layout != SCL_LAYOUT_TILE)
        return slots;
    double reused = region->shared_rows * (1 - 1.0 / pricing->gang.interleave);
    return slots + region->own_slots * pricing->costs->tile -
           fmin(reused * pricing->costs->row_reuse, region->own_slots / 4);
}

/* The share of the stalls that remains beside a load on some other resource. It vanishes only near the capacity. */
static double headroom(double amount, double capacity)
{
    double use = amount / capacity;
    return fmax(1 - use * use * use * use, 0);
}

/* The components of a value that no loop carries are computed one after another, to spare registers. They overlap only
 * as far as the CPU looks ahead. */
static double component_chains(const struct scl_costs *costs, const struct scl_region *region)
{
    double overlap = region->carried_registers > 0 ? 1 : fmin(costs->reorder_window / fmax(region->whole_slots, 1), 1);
    return 1 + (costs->component_chains - 1) * overlap;
}

static double stalls(const struct pricing *pricing, const struct scl_region *region)
{
    const struct scl_costs *costs = pricing->costs;
    double chains = pricing->gang.interleave;
    if (pricing->workload->has_long_vectors)
        return region->own_slots * costs->long_vector_stall *
               headroom(pricing->access_share, costs->memory_bound_share) /
               (pricing->gang.lanes > 1 ? component_chains(costs, region) : chains);
    if (!region->is_loop)
        return region->own_slots * costs->straight_stall *
               headroom(costs->reorder_window, fmax(region->operations * costs->operation, 1)) / chains;
    /* One vector can always compute while another waits for memory. */
    if (region->stores_globally)
        chains = fmin(chains, fmax(costs->words_in_flight / region->global_words, 2));
    double stall = region->carried_registers > 0 ? costs->chain_stall : costs->loop_stall;
    return region->own_slots * stall * headroom(region->gathers, costs->gathers_in_flight) / chains;
}

/* In a divergent loop, all the vectors wait for the last lane of any. */
static double divergence(const struct pricing *pricing, const struct scl_region *region)
{
    const struct scl_costs *costs = pricing->costs;
    double share = pricing->gang.layout == SCL_LAYOUT_TILE ? costs->tile_divergence : costs->row_divergence;
    return region->diverges ? region->own_slots * share * pricing->doublings : 0;
}

/* The more values are spilled, the more operands come from memory. Outside loops, a value that is spilled is stored and
 * loaded only once. */
static double spills(const struct pricing *pricing, const struct scl_region *region)
{
    const struct scl_costs *costs = pricing->costs;
    if (!region->is_loop)
        return 0;
    /* The vectors all keep what the loop carries, but take turns with the registers for the rest. */
    double live = region->carried_registers * pricing->gang.interleave +
                  costs->transient_share * fmax(region->live_registers - region->carried_registers, 0);
    double share = pricing->workload->has_long_vectors ? costs->long_vector_spill : costs->spill;
    double spilled = fmax(live - pricing->registers, 0);
    return region->own_slots * share * spilled / pricing->registers;
}

static double memory(const struct pricing *pricing, const struct scl_region *region)
{
    const struct scl_costs *costs = pricing->costs;
    double private_bytes = (double)pricing->workload->private_bytes * pricing->gang.lanes;
    double uncached = log2(fmax(private_bytes * pricing->gang.interleave / costs->cached_private_bytes, 1));
    double for_each_lane =
        (region->own_rows * costs->row_miss + region->atomics * costs->contention) * pricing->doublings +
        region->ragged_gathers * costs->ragged_miss;
    return for_each_lane * pricing->gang.lanes + region->own_slots * costs->private_miss * uncached;
}

static double trips_of(const struct scl_costs *costs, const struct scl_region *region)
{
    return region->is_loop ? costs->loop_trips * pow(costs->nested_trips, region->depth - 1) : 1;
}

static double access_share(const struct scl_costs *costs, const struct scl_workload *workload)
{
    double all = 0, accesses = 0;
    for (unsigned i = 0; workload->has_long_vectors && i < workload->region_count; i++) {
        double trips = trips_of(costs, &workload->regions[i]);
        all += trips * workload->regions[i].whole_slots;
        accesses += trips * workload->regions[i].whole_access_slots;
    }
    return accesses / fmax(all, 1);
}

/* How many lanes run for each that has a work-item, as far as the variant's usable extent tells. */
static double padding(const struct scl_variant_key *variant, struct scl_gang gang)
{
    if (!variant->usable_width || gang.layout == SCL_LAYOUT_FLAT)
        return 1;
    double usable =
        gang.layout == SCL_LAYOUT_TILE ? variant->usable_height : fmax((double)variant->usable_width / gang.lanes, 1);
    return fmax(gang.interleave / usable, 1);
}

struct scl_cost scl_cost_estimate(const struct scl_target *target, const struct scl_variant_key *variant,
                                  const struct scl_workload *workload, struct scl_gang gang)
{
    const struct scl_costs *costs = target->costs;
    double reserved = workload->has_long_vectors ? 0 : costs->reserved_registers;
    struct pricing pricing = {costs,
                              workload,
                              gang,
                              target->vector_registers * (1 - reserved),
                              log2(gang.interleave),
                              access_share(costs, workload)};
    struct scl_cost cost = {0};
    for (unsigned i = 0; i < workload->region_count; i++) {
        const struct scl_region *region = &workload->regions[i];
        double weight = trips_of(costs, region) / gang.lanes;
        cost.terms[SCL_COST_WORK] += weight * work(&pricing, region);
        cost.terms[SCL_COST_STALLS] += weight * stalls(&pricing, region);
        cost.terms[SCL_COST_IDLE] += weight * divergence(&pricing, region);
        cost.terms[SCL_COST_SPILLS] += weight * spills(&pricing, region);
        cost.terms[SCL_COST_MEMORY] += weight * memory(&pricing, region);
        cost.terms[SCL_COST_CODE] += weight * region->own_slots * costs->code * (gang.interleave - 1);
    }
    for (unsigned term = 0; term < SCL_COST_TERMS; term++)
        cost.total += cost.terms[term];
    double outside = cost.total * (padding(variant, gang) - 1);
    cost.terms[SCL_COST_IDLE] += outside;
    cost.total += outside;
    return cost;
}

struct scl_doubts scl_cost_doubts(const struct scl_costs *costs, const struct scl_workload *workload)
{
    struct scl_doubts slots = {0};
    double all = 1;
    for (const struct scl_region *region = workload->regions; region < workload->regions + workload->region_count;
         region++) {
        double trips = trips_of(costs, region);
        all += trips * region->own_slots;
        slots.moving += trips * region->moving_slots;
        slots.gathering += trips * region->gather_slots;
        slots.masked += trips * region->masked_slots;
    }
    return (struct scl_doubts){slots.moving / all, slots.gathering / all, slots.masked / all};
}

double scl_cost_joining_share(const struct scl_costs *costs, const struct scl_workload *workload, unsigned vectors)
{
    double all = 1, narrow = 0;
    for (unsigned i = 0; i < workload->region_count; i++) {
        all += trips_of(costs, &workload->regions[i]) * workload->regions[i].own_slots;
        narrow += trips_of(costs, &workload->regions[i]) * workload->regions[i].narrow_slots;
    }
    return narrow / all * (1 - 1.0 / vectors) - costs->joining;
}
