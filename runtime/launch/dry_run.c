/* Runs a kernel's counted variant, a group at a time, on this thread. */
#include "runtime/launch/dry_run.h"

#include "runtime/base/clock.h"
#include "runtime/diagnose/profiler/accounts.h"
#include "runtime/diagnose/profiler/sampling.h"
#include "runtime/diagnose/shuffle.h"
#include "runtime/host/counter.h"
#include "runtime/host/worker.h"
#include "runtime/launch/local_size.h"
#include "runtime/program/options.h"

#include <sys/param.h>

/* An estimate begins groups for the first of these times. It gives the last one up after the second; or after the third
 * if it has barriers, since then nothing is learnt from a part of it. A kernel gets another estimate once those so far
 * have taken less than one part in SHARE of its time, and for a launch that outweighs all those before it. */
enum { ESTIMATE_NS = 1000000, PATIENCE_NS = 10000000, BARRIER_PATIENCE_NS = 200000000, SHARE = 50, OUTWEIGHING = 4 };

static bool is_due(const struct scl_kernel_info *info, const struct scl_account *account, uint64_t items)
{
    /* What kernels enqueue, and the events that they hold, cannot be kept from the process. */
    if (info->traits.flags & (SCL_KERNEL_ENQUEUES | SCL_KERNEL_OF_BLOCK) ||
        info->mode.variant_flags & ~(uint32_t)(SCL_VARIANT_LINES | SCL_VARIANT_IN_STEP))
        return false;
    return (scl_profiler->counting == SCL_COUNTING_EXACT && !account->unfinished_count) ||
           account->counting_ns * SHARE <= account->elapsed_ns || items / OUTWEIGHING > account->item_count - items;
}

static const struct scl_variant *make_counted(const struct scl_variant *real, bool is_exact)
{
    uint32_t kept = real->key.flags & (SCL_VARIANT_WIDE_IDS | SCL_VARIANT_IN_STEP | SCL_VARIANT_ZEROED);
    const struct scl_variant_key key = {
        SCL_ENGINE_SCALAR, kept | SCL_VARIANT_LINES | SCL_VARIANT_COUNTED | (is_exact ? 0 : SCL_VARIANT_SHORT_LIVED),
        .sub_group_size = real->key.sub_group_size};
    struct scl_variant *variant = scl_variant_get(real->info, &key);
    if (variant && !variant->is_ready && !variant->is_abandoned)
        scl_variant_try(variant);
    return variant && variant->is_ready && variant->loaded.sampled ? variant : NULL;
}

static uint64_t items_in_group(const struct scl_launch *range, uint64_t group)
{
    uint64_t items = 1;
    for (int d = 0; d < 3; group /= range->group_count[d++])
        items *=
            MIN(range->local_size[d], range->global_size[d] - group % range->group_count[d] * range->local_size[d]);
    return items;
}

/* Returns how many work-items the counter's `totals_before_item` stand for. */
static uint64_t run_groups(struct scl_groups *groups, uint64_t stop_ns)
{
    const struct scl_launch *range = groups->range;
    struct scl_counter *counter = groups->counter;
    uint64_t group_count = range->group_count[0] * range->group_count[1] * range->group_count[2], items = 0;
    /* An estimate takes groups from all over the range, unless they may wait for earlier ones. */
    bool is_in_order = !stop_ns || counter->may_wait;
    struct scl_shuffle_walk walk = scl_shuffle_begin_walk(stop_ns | 1, group_count);
    for (uint64_t i = 0; i < group_count && (!i || !stop_ns || scl_clock_now_ns() < stop_ns); i++) {
        uint64_t totals[SCL_TOTAL_COUNT];
        memcpy(totals, counter->totals, sizeof totals);
        groups->first = is_in_order ? i : scl_shuffle_step(&walk);
        if (!scl_worker_run(groups, &(struct scl_failure){0})) {
            if (!groups->loaded->code->gang_bytes)
                return items + counter->item;
            /* On fibers, none of the group's work-items need have ended. */
            memcpy(counter->totals_before_item, totals, sizeof totals);
            return items;
        }
        scl_counter_end_group(counter);
        items += items_in_group(range, groups->first);
    }
    return items;
}

void scl_dry_run_count(const struct scl_dry_run *launch)
{
    const struct scl_kernel_info *info = launch->real->info;
    struct scl_launch range = launch->range;
    struct scl_account *account = launch->account;
    bool is_exact = scl_profiler->counting == SCL_COUNTING_EXACT;
    uint64_t all_items = range.global_size[0] * range.global_size[1] * range.global_size[2];
    const struct scl_variant *counted = is_due(info, account, all_items) ? make_counted(launch->real, is_exact) : NULL;
    if (!counted)
        return;
    range.joins_columns = false;
    /* Work-items from all over the range say more than as many neighbours. */
    bool takes_single_items = !is_exact && !(info->traits.flags & (SCL_KERNEL_OBSERVES_GROUPS | SCL_KERNEL_POLLS)) &&
                              !info->traits.required_size[0];
    for (int d = 0; takes_single_items && d < 3; d++)
        range.local_size[d] = 1;
    scl_local_size_suggest(&range, info, launch->units);
    for (int d = 0; d < 3; d++)
        range.group_count[d] = howmany(range.global_size[d], range.local_size[d]);

    uint64_t patience_ns =
        counted->loaded.code->gang_bytes ? MAX(BARRIER_PATIENCE_NS, account->counting_ns) : PATIENCE_NS;
    uint64_t start_ns = scl_clock_now_ns(), most_ns = is_exact ? info->mode.timeout_ns : patience_ns;
    struct scl_counter counter = {.warps.sheet = is_exact ? counted->loaded.sampled->sheet : NULL,
                                  .deadline_ns = most_ns ? start_ns + most_ns : 0,
                                  .may_wait = info->traits.flags & SCL_KERNEL_POLLS};
    struct scl_groups groups = {.loaded = &counted->loaded,
                                .arguments = launch->block,
                                .range = &range,
                                .count = 1,
                                .local_argument_bytes = launch->local_argument_bytes,
                                .counter = &counter,
                                .flush_denormals = info->module->binary.flags & SCL_PROGRAM_FLUSH_DENORMALS};
    uint64_t items = run_groups(&groups, is_exact ? 0 : start_ns + ESTIMATE_NS);
    for (enum scl_total total = 0; total < SCL_TOTAL_COUNT; total++)
        account->totals[total] += counter.totals_before_item[total];
    account->counted_items += items;
    account->unfinished_count += items < all_items;
    account->untracked_count += counter.untracked_count;
    scl_counter_finish(&counter);
    account->counting_ns += scl_clock_now_ns() - start_ns;
}
