/* Chooses the gang: whether lanes pay at all, how many, and in how many parts. */
#include "compiler/vector/vector.h"

#include "compiler/ir/inspect.h"
#include "compiler/ir/primitive.h"
#include "compiler/vector/prepare/workload.h"

#include <sys/param.h>

/* The most private memory that a gang may hold. */
#define MAX_GANG_PRIVATE_BYTES (UINT64_C(4) << 20)

enum {
    MIN_LANES = 4,
    MOST_FIRST_OPERATIONS = 400,  /* In the gang of a variant that a launch waits for. */
    LONG_CHAIN_OPERATIONS = 60,   /* The CPU overlaps a shorter kernel's gangs by itself. */
    ENOUGH_GATHERS = 8,           /* So many in a loop keep the load units busy. */
    MOST_STREAMED_WORDS = 32,     /* A loop that moves more has all the cache misses in flight that the CPU can hold. */
    CACHED_PRIVATE_BYTES = 16384, /* Half of a first-level cache. */
};

static bool stay_narrow(struct scl_lowering *lowering, const char *reason)
{
    lowering->gang = (struct scl_gang){1, 1, SCL_LAYOUT_ROW};
    if (reason)
        fprintf(lowering->generation->remarks, "one work-item at a time, because %s\n", reason);
    return true;
}

static uint64_t private_bytes(const struct scl_lowering *lowering)
{
    uint64_t bytes = 0;
    SCL_EACH_INSTRUCTION (instruction, lowering->item)
        if (LLVMIsAAllocaInst(instruction))
            bytes += scl_inspect_alloca_bytes(lowering->unit, instruction);
    return bytes;
}

static struct scl_gang sub_group_gang(const struct scl_variant_key *variant, unsigned lanes)
{
    unsigned size = variant->sub_group_size;
    lanes = MIN(MAX(variant->gang.lanes > 1 ? variant->gang.lanes : lanes, size / SCL_MAX_PARTS), size);
    return (struct scl_gang){lanes, size / lanes,
                             variant->flags & SCL_VARIANT_SHORT_ROWS ? SCL_LAYOUT_FLAT : SCL_LAYOUT_ROW};
}

bool scl_vector_choose_width(struct scl_lowering *lowering)
{
    const struct scl_variant_key *variant = lowering->variant;
    const uint32_t *size = variant->local_size;
    unsigned lanes = lowering->target.vector_bits / 32;
    if (lowering->lanes_cooperate) {
        lowering->gang = sub_group_gang(variant, lanes);
        return true;
    }
    if (variant->flags & SCL_VARIANT_SINGLE_ITEMS || size[0] * size[1] * size[2] == 1)
        return stay_narrow(lowering, NULL);
    if (variant->gang.lanes)
        lanes = scl_gang_items(variant->gang);
    if (private_bytes(lowering) * lanes > MAX_GANG_PRIVATE_BYTES)
        return stay_narrow(lowering, "its private memory is large");
    if (variant->gang.lanes) {
        lowering->gang = variant->gang;
        return true;
    }
    bool short_rows =
        size[0] ? size[0] < SCL_SHORT_ROW && size[1] * size[2] > 1 : variant->flags & SCL_VARIANT_SHORT_ROWS;
    uint32_t run = short_rows ? size[0] * size[1] * size[2] : size[0];
    while (run && lanes > MIN_LANES && run <= lanes / 2)
        lanes /= 2;
    lowering->gang = (struct scl_gang){lanes, 1, short_rows ? SCL_LAYOUT_FLAT : SCL_LAYOUT_ROW};
    return true;
}

/* Collectives need the work-items in the order of their linear ids, which a tile keeps only if it is a row wide. */
static bool keeps_order(struct scl_lowering *lowering, struct scl_gang gang)
{
    uint32_t row = lowering->variant->local_size[0];
    return gang.layout != SCL_LAYOUT_TILE || (row && row <= gang.lanes) ||
           !scl_primitive_calls(lowering->unit, SCL_PRIMITIVE_ACCUMULATE).count;
}

/* Parts are independent chains of operations, which hide each other's latency until they run out of registers. */
static unsigned useful_parts(const struct scl_lowering *lowering, const struct scl_workload *workload)
{
    if (workload->atomics || workload->own_rows || workload->gathers >= ENOUGH_GATHERS ||
        (!workload->has_loop && workload->operations < LONG_CHAIN_OPERATIONS))
        return 1;
    /* In a divergent loop, all the parts wait for the last lane of any. */
    unsigned parts = workload->has_loop && !workload->has_divergent_loop ? SCL_MOST_PARTS : 2;
    unsigned registers = lowering->target.vector_registers;
    if (workload->carried_words * SCL_MOST_PARTS > registers / 2)
        parts = workload->carried_words * 2 > registers ? 1 : 2;
    if (workload->streams_out && workload->streamed_words * parts > MOST_STREAMED_WORDS)
        parts = MIN(parts, 2);
    uint64_t vector_bytes = private_bytes(lowering) * lowering->gang.lanes;
    unsigned most = lowering->variant->flags & SCL_VARIANT_OPTIMISED ? SCL_MOST_GANG_OPERATIONS : MOST_FIRST_OPERATIONS;
    while (parts > 1 && (parts * workload->operations > most || parts * vector_bytes > CACHED_PRIVATE_BYTES))
        parts /= 2;
    return parts;
}

static void add_parts(struct scl_lowering *lowering, const struct scl_workload *workload)
{
    const struct scl_variant_key *variant = lowering->variant;
    struct scl_gang *gang = &lowering->gang;
    unsigned parts = useful_parts(lowering, workload);
    if (gang->layout == SCL_LAYOUT_FLAT) {
        uint32_t items = variant->local_size[0] * variant->local_size[1] * variant->local_size[2];
        while (parts > 1 && (!items || items % (parts * gang->lanes)))
            parts /= 2;
        gang->parts = parts;
        return;
    }
    struct scl_gang row = {gang->lanes, MIN(parts, MAX(variant->usable_width / gang->lanes, 1)), SCL_LAYOUT_ROW};
    struct scl_gang tile = {gang->lanes, MIN(parts, variant->usable_height), SCL_LAYOUT_TILE};
    /* Neighbours in a tile are nearer than in a long row, so they tend to take the same branches. */
    bool prefers_tile = workload->shared_rows || workload->has_divergent_loop;
    bool tiles = tile.parts > 1 && tile.parts + prefers_tile > row.parts && keeps_order(lowering, tile);
    *gang = tiles ? tile : row;
}

bool scl_vector_choose_gang(struct scl_lowering *lowering)
{
    if (scl_gang_items(lowering->gang) == 1 || lowering->lanes_cooperate)
        return true;
    if (!keeps_order(lowering, lowering->gang))
        lowering->gang.layout = SCL_LAYOUT_ROW;
    if (lowering->variant->gang.lanes || lowering->gang.lanes == 1 || !lowering->variant->usable_width)
        return true;
    struct scl_workload workload = scl_workload_measure(lowering);
    if (workload.walks_ragged_rows)
        return stay_narrow(lowering, "its loops do little but walk rows of different lengths");
    add_parts(lowering, &workload);
    return true;
}
