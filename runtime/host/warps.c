/* Gathers lanes into steps, and counts each step's sectors, bank conflicts or divergence. */
#include "runtime/host/warps.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_STEPS = 1 << 18 };

struct scl_warp_step {
    uint64_t site, trip;
    uint32_t variety; /* Its warp and its kind. */
    uint32_t slot, lane_count;
    uint32_t bytes;
    uint64_t values[SCL_WARP_ITEMS];
};

enum { KINDS = SCL_STEP_BRANCH + 1 };

static bool is_step(const struct scl_warp_step *step, uint64_t site, uint64_t trip, uint32_t variety)
{
    return step->site == site && step->trip == trip && step->variety == variety;
}

static uint32_t slot_of(const struct scl_warps *warps, uint64_t site, uint64_t trip, uint32_t variety)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    for (uint64_t at = ((trip * odd + (site >> 32)) * odd + variety) * odd >> 32;; at++) {
        uint32_t slot = at & (2 * warps->capacity - 1), place = warps->slots[slot];
        if (!place || is_step(&warps->steps[place - 1], site, trip, variety))
            return slot;
    }
}

static bool grow(struct scl_warps *warps)
{
    uint32_t capacity = MAX(2 * warps->capacity, 64);
    uint32_t *slots = capacity <= MOST_STEPS ? calloc(2 * (size_t)capacity, sizeof *slots) : NULL;
    struct scl_warp_step *steps = slots ? reallocarray(warps->steps, capacity, sizeof *steps) : NULL;
    if (!steps) {
        free(slots);
        return false;
    }
    free(warps->slots);
    *warps = (struct scl_warps){warps->sheet, steps, slots, warps->count, capacity, warps->next};
    for (uint32_t i = 0; i < warps->count; i++) {
        steps[i].slot = slot_of(warps, steps[i].site, steps[i].trip, steps[i].variety);
        slots[steps[i].slot] = i + 1;
    }
    return true;
}

static struct scl_warp_step *find_or_add(struct scl_warps *warps, const struct scl_lane *lane)
{
    uint32_t variety = lane->item / SCL_WARP_ITEMS * KINDS + lane->kind;
    /* Most work-items take the steps of the one before. */
    if (warps->next < warps->count && is_step(&warps->steps[warps->next], lane->site, lane->trip, variety))
        return &warps->steps[warps->next];
    bool has_room = warps->count < warps->capacity || grow(warps);
    if (!warps->capacity)
        return NULL;
    uint32_t slot = slot_of(warps, lane->site, lane->trip, variety);
    if (warps->slots[slot] || !has_room)
        return warps->slots[slot] ? &warps->steps[warps->slots[slot] - 1] : NULL;
    struct scl_warp_step *step = &warps->steps[warps->count];
    warps->slots[slot] = ++warps->count;
    step->site = lane->site;
    step->trip = lane->trip;
    step->variety = variety;
    step->slot = slot;
    step->lane_count = step->bytes = 0;
    return step;
}

bool scl_warps_add(struct scl_warps *warps, const struct scl_lane *lane)
{
    struct scl_warp_step *step = find_or_add(warps, lane);
    if (!step || step->lane_count == SCL_WARP_ITEMS)
        return false;
    warps->next = (uint32_t)(step - warps->steps) + 1;
    step->bytes = (uint32_t)MAX(step->bytes, MIN(lane->bytes, UINT32_MAX));
    /* They are kept in order, which is mostly the order in which they come. */
    uint32_t at = step->lane_count++;
    for (; at && step->values[at - 1] > lane->value; at--)
        step->values[at] = step->values[at - 1];
    step->values[at] = lane->value;
    return true;
}

/* How many aligned units the lanes touch. Counts those of each bank too, unless `banks` is NULL. */
static uint64_t count_units(const struct scl_warp_step *step, uint64_t unit_bytes, uint64_t *banks)
{
    uint64_t count = 0, next = 0;
    for (uint32_t i = 0; i < step->lane_count; i++) {
        uint64_t first = MAX(step->values[i] / unit_bytes, next);
        next = howmany(step->values[i] + step->bytes, unit_bytes);
        count += next - first;
        for (; banks && first < next; first++)
            banks[first % SCL_BANKS]++;
    }
    return count;
}

static void add(struct scl_sheet_place *place, enum scl_tally tally, uint64_t amount)
{
    if (amount)
        atomic_fetch_add_explicit(&place->tallies[tally], amount, memory_order_relaxed);
}

static void tally(struct scl_sheet_place *place, const struct scl_warp_step *step)
{
    enum scl_step_kind kind = step->variety % KINDS;
    if (kind == SCL_STEP_BRANCH) {
        add(place, SCL_TALLY_BRANCHES, 1);
        add(place, SCL_TALLY_DIVERGENT, step->values[0] != step->values[step->lane_count - 1]);
    } else if (kind <= SCL_STEP_GLOBAL_WRITE) {
        uint64_t sectors = count_units(step, SCL_SECTOR_BYTES, NULL);
        uint64_t needed = howmany(count_units(step, 1, NULL), SCL_SECTOR_BYTES);
        add(place, SCL_TALLY_GLOBAL_ACCESSES, 1);
        add(place, SCL_TALLY_UNCOALESCED, sectors > needed);
        add(place, SCL_TALLY_SECTORS, sectors);
        add(place, SCL_TALLY_NEEDED_SECTORS, needed);
    } else {
        uint64_t banks[SCL_BANKS] = {0}, words = count_units(step, SCL_BANK_BYTES, banks), passes = 0;
        for (int i = 0; i < SCL_BANKS; i++)
            passes = MAX(passes, banks[i]);
        add(place, SCL_TALLY_LOCAL_ACCESSES, 1);
        add(place, SCL_TALLY_CONFLICTS, passes - howmany(words, SCL_BANKS));
    }
}

void scl_warps_tally(struct scl_warps *warps)
{
    for (const struct scl_warp_step *step = warps->steps; step < warps->steps + warps->count; step++) {
        tally(&warps->sheet->places[(uint32_t)step->site], step);
        warps->slots[step->slot] = 0;
    }
    warps->count = warps->next = 0;
}

void scl_warps_finish(struct scl_warps *warps)
{
    free(warps->steps);
    free(warps->slots);
}
