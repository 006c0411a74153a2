/* Samples a kernel's time and its conflicts, first on wide code and then on narrow. */
#include "runtime/code/contention.h"

#include "runtime/code/background.h"

enum {
    SAMPLE_NS = 1000000,
    CONFLICT_NS = 25,       /* About what a trip costs that a conflict has made needless. */
    SUSPECT_FRACTION = 8,   /* Narrow code is tried when conflicts take this part of the time. */
    MOST_CALM_SAMPLES = 64, /* Then the kernel is left alone. */
};

const struct scl_variant *scl_contention_choose(struct scl_variant *general)
{
    struct scl_contention *contention = &general->contention;
    bool is_wanted = contention->state == SCL_CONTENTION_TRYING || contention->state == SCL_CONTENTION_NARROW;
    const struct scl_variant *narrow = contention->narrow;
    return is_wanted && narrow && atomic_load_explicit(&narrow->is_ready, memory_order_acquire) ? narrow : NULL;
}

bool scl_contention_is_open(const struct scl_variant *general)
{
    return general->key.engine == SCL_ENGINE_VECTOR && !general->key.gang.lanes && general->info->mode.specialises &&
           general->contention.state <= SCL_CONTENTION_TRYING;
}

static void try_narrow(struct scl_variant *general)
{
    struct scl_variant_key key = general->key;
    key.flags &= ~(uint32_t)SCL_VARIANT_SHORT_LIVED;
    key.gang = (struct scl_gang){1, 1, SCL_LAYOUT_ROW};
    struct scl_variant *narrow = scl_variant_get(general->info, &key);
    if (!narrow)
        return;
    general->contention.narrow = narrow;
    general->contention.state = SCL_CONTENTION_TRYING;
    scl_background_request(narrow);
}

void scl_contention_note(struct scl_variant *general, const struct scl_variant *ran, uint64_t spent_ns,
                         uint64_t item_count, uint64_t conflict_count)
{
    struct scl_contention *contention = &general->contention;
    bool is_trying = contention->state == SCL_CONTENTION_TRYING;
    if (is_trying != (ran == contention->narrow))
        return;
    contention->item_count += item_count;
    contention->conflict_count += conflict_count;
    contention->spent_ns += spent_ns;
    if (contention->spent_ns < SAMPLE_NS)
        return;
    spent_ns = atomic_exchange(&contention->spent_ns, 0);
    item_count = atomic_exchange(&contention->item_count, 0);
    conflict_count = atomic_exchange(&contention->conflict_count, 0);
    if (spent_ns < SAMPLE_NS || !item_count)
        return;
    uint64_t item_ps = spent_ns * 1000 / item_count;
    if (is_trying) {
        /* The wide code may still get faster, in the optimised tier. */
        contention->state = item_ps < contention->wide_item_ps * 2 / 3 ? SCL_CONTENTION_NARROW : SCL_CONTENTION_WIDE;
    } else if (conflict_count * CONFLICT_NS * SUSPECT_FRACTION >= spent_ns) {
        contention->wide_item_ps = item_ps;
        try_narrow(general);
    } else if (++contention->calm_samples >= MOST_CALM_SAMPLES) {
        contention->state = SCL_CONTENTION_WIDE;
    }
}
