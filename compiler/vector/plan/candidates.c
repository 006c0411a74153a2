/* Lists the gangs that could run a kernel, and rules out those that would be wrong or would break a limit.
 *
 * Nothing here weighs one gang against another: rank.c does that.
 *
 * Requires: the item function is simplified.   Ensures: `lowering->plan` exists, and has a candidate that can be used.
 */
#include "compiler/vector/vector.h"

#include "compiler/ir/inspect.h"
#include "compiler/ir/primitive.h"
#include "compiler/vector/plan/plan.h"

#include <assert.h>
#include <sys/param.h>

#define MAX_GANG_PRIVATE_BYTES (UINT64_C(4) << 20)

enum {
    MIN_LANES = 4,
    MOST_INTERLEAVE = 4,
    FEWEST_ITEM_REGISTERS = 4, /* Where work-items are interleaved without lanes, more fit if each has these. */
    /* In all the vectors of a gang. They bound the time to compile it, which a launch waits for in the first case. */
    MOST_BASELINE_OPERATIONS = 400,
    MOST_OPERATIONS = 3000,
    MOST_PAIRED_OPERATIONS = 5000, /* A second vector gains most, as in the long chains of a hash. */
    MOST_WHOLE_OPERATIONS = 10000, /* Long vectors in the optimised tier, whose rival is to split each of them. */
};

static const struct scl_gang one_item = {1, 1, SCL_LAYOUT_ROW};

static void add(struct scl_ranking *ranking, struct scl_gang gang, const char *ruled_out)
{
    assert(ranking->count < SCL_MAX_CANDIDATES);
    ranking->candidates[ranking->count++] = (struct scl_candidate){.gang = gang, .ruled_out = ruled_out};
}

static void constrain(struct scl_plan *plan, struct scl_gang gang, const char *reason)
{
    add(&plan->gangs, gang, NULL);
    plan->constraint = reason;
    plan->splits_vectors = gang.lanes > 1;
    plan->needs_loop_form = plan->joins_scalars = gang.lanes == 1 && gang.interleave > 1;
}

static struct scl_gang sub_group_gang(const struct scl_variant_key *variant, unsigned lanes)
{
    unsigned size = variant->sub_group_size;
    lanes = MIN(MAX(variant->gang.lanes > 1 ? variant->gang.lanes : lanes, size / SCL_MAX_INTERLEAVE), size);
    return (struct scl_gang){lanes, size / lanes,
                             variant->flags & SCL_VARIANT_SHORT_ROWS ? SCL_LAYOUT_FLAT : SCL_LAYOUT_ROW};
}

/* Collectives need the work-items in the order of their linear ids, which a tile keeps only if it is a row wide. */
static bool keeps_order(struct scl_lowering *lowering, struct scl_gang gang)
{
    uint32_t row = lowering->variant->local_size[0];
    return gang.layout != SCL_LAYOUT_TILE || (row && row <= gang.lanes) ||
           !scl_primitive_calls(lowering->unit, SCL_PRIMITIVE_ACCUMULATE).count;
}

/* One vector, of no more lanes than the group can fill more than half of. It spans rows if they are short. */
static struct scl_gang single_vector(const struct scl_variant_key *variant, unsigned lanes)
{
    const uint32_t *size = variant->local_size;
    bool short_rows =
        size[0] ? size[0] < SCL_SHORT_ROW && size[1] * size[2] > 1 : variant->flags & SCL_VARIANT_SHORT_ROWS;
    uint32_t run = short_rows ? size[0] * size[1] * size[2] : size[0];
    while (run && lanes > MIN_LANES && run <= lanes / 2)
        lanes /= 2;
    return (struct scl_gang){lanes, 1, short_rows ? SCL_LAYOUT_FLAT : SCL_LAYOUT_ROW};
}

static void add_tile(struct scl_lowering *lowering, struct scl_gang gang)
{
    add(&lowering->plan->gangs, gang,
        keeps_order(lowering, gang) ? NULL : "a collective needs the work-items in order");
}

static void add_interleaved(struct scl_lowering *lowering, struct scl_gang gang)
{
    struct scl_ranking *gangs = &lowering->plan->gangs;
    const uint32_t *size = lowering->variant->local_size;
    if (gang.layout == SCL_LAYOUT_FLAT) {
        uint32_t items = size[0] * size[1] * size[2];
        add(gangs, gang, items && items % scl_gang_items(gang) == 0 ? NULL : "it may not divide the group");
        return;
    }
    add(gangs, gang, NULL);
    gang.layout = SCL_LAYOUT_TILE;
    if (lowering->variant->usable_height > 1)
        add_tile(lowering, gang);
}

static void list_free_choices(struct scl_lowering *lowering, struct scl_gang single)
{
    struct scl_plan *plan = lowering->plan;
    plan->splits_vectors = true;
    add(&plan->gangs, single, NULL);
    if (lowering->variant->usable_width) {
        for (unsigned count = 2; count <= MOST_INTERLEAVE; count *= 2)
            add_interleaved(lowering, (struct scl_gang){single.lanes, count, single.layout});
        struct scl_gang tall = {single.lanes, SCL_MAX_INTERLEAVE, SCL_LAYOUT_TILE};
        if (single.layout == SCL_LAYOUT_ROW && lowering->variant->usable_height >= tall.interleave)
            add_tile(lowering, tall);
        add(&plan->gangs, one_item, NULL);
    } else {
        plan->constraint = "this tier must be quick to make, and serve groups of any size";
    }
    if (!scl_workload_has_long_vectors(lowering))
        return;
    bool is_optimised = lowering->variant->flags & SCL_VARIANT_OPTIMISED;
    unsigned most = MAX(is_optimised ? lowering->target.vector_registers / FEWEST_ITEM_REGISTERS : 0, MOST_INTERLEAVE);
    for (unsigned count = 1; count <= most; count *= 2)
        add(&plan->long_vectors, (struct scl_gang){1, count, SCL_LAYOUT_ROW},
            count > 1 && single.layout == SCL_LAYOUT_FLAT ? "the rows are short" : NULL);
    add(&plan->long_vectors, single, NULL);
}

bool scl_vector_list_candidates(struct scl_lowering *lowering)
{
    const struct scl_variant_key *variant = lowering->variant;
    const uint32_t *size = variant->local_size;
    struct scl_plan *plan = lowering->plan = SCL_NEW(lowering->unit, struct scl_plan, 1);
    unsigned lanes = lowering->target.vector_bits / 32;
    struct scl_gang asked = variant->gang;
    if (lowering->lanes_cooperate) {
        constrain(plan, sub_group_gang(variant, lanes), "the gang must be one sub-group");
    } else if (variant->flags & SCL_VARIANT_SINGLE_ITEMS || size[0] * size[1] * size[2] == 1) {
        constrain(plan, one_item, "each group is one work-item");
    } else if (scl_workload_private_bytes(lowering) * (asked.lanes ? scl_gang_items(asked) : lanes) >
               MAX_GANG_PRIVATE_BYTES) {
        constrain(plan, one_item, "its private memory is large");
        fprintf(lowering->generation->remarks, "one work-item at a time, because %s\n", plan->constraint);
    } else if (asked.lanes) {
        if (scl_gang_items(asked) > 1 && !keeps_order(lowering, asked))
            asked.layout = SCL_LAYOUT_ROW;
        constrain(plan, asked, "SOFTCL_GANG asks for it");
    } else if (variant->flags & SCL_VARIANT_JOINED_ITEMS && !(variant->flags & SCL_VARIANT_OPTIMISED)) {
        constrain(plan, one_item, "the kernel was launched for one work-item at a time, and this tier must be quick");
    } else {
        list_free_choices(lowering, single_vector(variant, lanes));
    }
    plan->needs_loop_form |= plan->splits_vectors && scl_workload_has_long_vectors(lowering);
    return true;
}

void scl_plan_limit_code(const struct scl_lowering *lowering, struct scl_ranking *ranking, unsigned operations)
{
    for (unsigned i = 0; i < ranking->count; i++) {
        struct scl_candidate *candidate = &ranking->candidates[i];
        /* Whole vectors are far fewer instructions than the lanes that the baseline tier would make of them. */
        bool is_awaited = !(lowering->variant->flags & SCL_VARIANT_OPTIMISED) && candidate->gang.lanes > 1;
        unsigned most = is_awaited ? MOST_BASELINE_OPERATIONS : MOST_OPERATIONS;
        if (lowering->variant->flags & SCL_VARIANT_OPTIMISED && candidate->gang.lanes == 1)
            most = MOST_WHOLE_OPERATIONS;
        else if (lowering->variant->flags & SCL_VARIANT_OPTIMISED && candidate->gang.interleave == 2)
            most = MOST_PAIRED_OPERATIONS;
        if (!candidate->ruled_out && candidate->gang.interleave > 1 && candidate->gang.interleave * operations > most)
            candidate->ruled_out = "it would take too long to compile";
    }
}
