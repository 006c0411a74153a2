/* Tiered compilation.
 *
 * The baseline tier is general and quick to make. Once it is hot, each kind of launch earns an optimised variant that
 * knows its group size, its integer arguments that have never changed, and whether its buffers overlap. That variant
 * opens a tournament. Its winner is refined if further integers keep their values for long.
 */
#include "runtime/code/tiers.h"

#include "runtime/code/churn.h"

#include <sys/param.h>

/* A process that uses this many variants of a tier makes no more that know their arguments or their group size. */
enum { MOST_VARIANTS = 8 };

/* A kernel that keeps being launched will repay a compilation: see is_hot. */
enum { EARLIER_NS = 10000000, LARGE_NS = 1000000, LARGE_ITEMS = 1 << 17 };

/* One launch does so by itself once it has run for as long as a compilation takes, or looks set to take much longer. */
enum { LONG_NS = 50000000, EXPECTED_NS = 3 * LONG_NS };

/* In a process that throws optimised code away, a kernel must first have run for about as long as making it takes. */
enum { PROVEN_NS = 100000000 };

/* A launch that is over in this time gains nothing from code of its own. */
enum { BRIEF_NS = 1000000 };

/* By the kernel's running time. The integers are watched for ever longer, so one that changes slowly costs little. */
enum { REVIEW_NS = 500000, FIRST_REFINE_NS = 400000000 };

static unsigned count_baselines(struct scl_kernel_info *info)
{
    unsigned count = 0;
    for (const struct scl_variant *variant = info->variants; variant; variant = variant->next)
        count += !(variant->key.flags & SCL_VARIANT_OPTIMISED);
    return count;
}

/* Code for groups of any size also serves groups of one work-item, with one lane of each gang. */
static struct scl_variant *find_stand_in(struct scl_kernel_info *info, struct scl_variant_key key,
                                         const struct scl_launch *range)
{
    if (!(key.flags & SCL_VARIANT_SINGLE_ITEMS))
        return NULL;
    key.flags &= ~(uint32_t)SCL_VARIANT_SINGLE_ITEMS;
    struct scl_variant *variant = scl_variant_find(info, &key);
    uint64_t item_ns = variant && variant->is_ready ? (variant->item_cost_ps + 999) / 1000 : 0;
    uint64_t items = range->global_size[0] * range->global_size[1] * range->global_size[2];
    return item_ns && items <= BRIEF_NS / item_ns / variant->loaded.code->gang_width ? variant : NULL;
}

static struct scl_variant *get_general(struct scl_kernel_info *info, const struct scl_launch *range, const char *block)
{
    struct scl_variant_key key;
    scl_keys_make_baseline(&key, info, range, block);
    struct scl_variant *variant = scl_variant_find(info, &key);
    if (!variant && info->mode.specialises) {
        scl_keys_suit_to_length(&key, info, range);
        variant = scl_variant_find(info, &key);
    }
    if (variant)
        return variant;
    bool may_be_brief = info->mode.specialises && scl_keys_is_small(range);
    if (may_be_brief && key.known_count && scl_churn_count_formats(info, &key) > MOST_VARIANTS) {
        key.known_count = 0;
        key.flags &= ~(uint32_t)SCL_VARIANT_SHORT_LIVED;
    } else if (count_baselines(info) >= MOST_VARIANTS) {
        key.known_count = 0;
    }
    variant = may_be_brief ? find_stand_in(info, key, range) : NULL;
    return variant ? variant : scl_variant_get(info, &key);
}

/* Most kernels keep one size of group. Only the first baseline bets on that, so others wait at most once more. */
static struct scl_variant *get_sized(struct scl_kernel_info *info, const struct scl_launch *range, const char *block)
{
    const struct scl_variant *first = info->variants;
    if (first ? !first->key.local_size[0] : scl_keys_is_small(range))
        return NULL;
    struct scl_variant_key key;
    scl_keys_make_baseline(&key, info, range, block);
    if (!scl_keys_suit_to_groups(&key, info, range))
        return NULL;
    return first ? scl_variant_find(info, &key) : scl_variant_get(info, &key);
}

struct scl_variant *scl_tiers_choose(struct scl_kernel_info *info, const struct scl_launch *range, const char *block)
{
    struct scl_variant *variant = info->mode.specialises ? get_sized(info, range, block) : NULL;
    variant = variant ? variant : get_general(info, range, block);
    return variant && (!info->mode.specialises || scl_history_watch(info, block)) ? variant : NULL;
}

/* Code that can be had at once comes first, and then that which knows most. */
static unsigned merit(const struct scl_tournament *tournament)
{
    const struct scl_variant_key *key = &tournament->first->key;
    bool has_code = tournament->is_recalled || tournament->champion->is_ready;
    return (has_code ? SCL_MAX_KNOWN_ARGUMENTS + 2 : 0) + key->known_count + (key->local_size[0] != 0);
}

static bool knows_what_varies(const struct scl_history *history, const struct scl_variant_key *key)
{
    for (uint32_t i = 0; i < history->integer_count; i++)
        for (uint32_t j = 0; j < key->known_count && history->integers[i].has_varied; j++)
            if (key->known[j].index == history->integers[i].index)
                return true;
    return false;
}

struct scl_tournament *scl_tiers_find(const struct scl_variant *baseline, const struct scl_launch_facts *facts)
{
    struct scl_history *history = baseline->info->history;
    for (;;) {
        struct scl_tournament *best = NULL;
        for (struct scl_tournament *other = history->tournaments; other; other = other->next)
            if (scl_keys_match(other->first, facts) && !other->is_dropped && (!best || merit(other) > merit(best)))
                best = other;
        if (!best || !best->is_recalled)
            return best;
        scl_tournament_recall(best, !knows_what_varies(history, &best->first->key));
    }
}

static bool has_room(const struct scl_history *history)
{
    unsigned count = 0;
    for (const struct scl_tournament *tournament = history->tournaments; tournament; tournament = tournament->next)
        count += !tournament->is_recalled && !tournament->is_dropped;
    return count < MOST_VARIANTS;
}

struct scl_tournament *scl_tiers_promote(const struct scl_variant *baseline, const struct scl_launch_facts *facts,
                                         bool is_large)
{
    struct scl_history *history = baseline->info->history;
    bool is_exact = has_room(history);
    struct scl_standings standings = {scl_keys_make_optimised(baseline, facts, is_exact),
                                      .serves_large_launches = is_large};
    for (uint32_t i = 0; i < history->integer_count && is_exact; i++)
        if (!history->integers[i].has_varied)
            scl_keys_know(&standings.key, baseline->info, history->integers[i].index, facts->block);
    history->baseline_ns = 0;
    return scl_history_enter(history, &standings);
}

/* The refined variant keeps the champion's plan, and so has no rivals. Returns whether there is one. */
static bool refine(struct scl_history *history, const struct scl_tournament *tournament,
                   const struct scl_launch_facts *facts)
{
    struct scl_standings standings = {tournament->champion->key, .has_rivals_listed = true};
    bool knows_more = false;
    for (uint32_t i = 0; i < history->integer_count; i++) {
        struct scl_integer *integer = &history->integers[i];
        if (atomic_exchange(&integer->is_steady, true) &&
            integer->value == scl_keys_argument(&history->info->parameters[integer->index], facts->block))
            knows_more |= scl_keys_know(&standings.key, history->info, integer->index, facts->block);
    }
    history->refine_ns = history->run_ns + MAX(history->run_ns / 2, FIRST_REFINE_NS);
    struct scl_tournament *refined = knows_more && has_room(history) ? scl_history_enter(history, &standings) : NULL;
    if (refined)
        scl_tournament_advance(refined);
    return refined;
}

/* Two threads may lose one's count, which costs less than keeping them apart. */
static uint64_t add(_Atomic uint64_t *counter, uint64_t amount)
{
    uint64_t sum = atomic_load_explicit(counter, memory_order_relaxed) + amount;
    atomic_store_explicit(counter, sum, memory_order_relaxed);
    return sum;
}

static bool is_hot(const struct scl_history *history, struct scl_progress progress, bool is_large)
{
    if (scl_churn_wastes_optimising())
        return history->baseline_ns >= PROVEN_NS || progress.expected_ns >= EXPECTED_NS;
    return history->baseline_ns >= progress.total_ns + EARLIER_NS || (is_large && history->has_run_large) ||
           progress.total_ns >= LONG_NS || progress.expected_ns >= EXPECTED_NS;
}

struct scl_tournament *scl_tiers_count(const struct scl_variant *baseline, struct scl_tournament *tournament,
                                       const struct scl_launch_facts *facts, struct scl_progress progress)
{
    struct scl_history *history = baseline->info->history;
    if (tournament && tournament->is_settled &&
        tournament->first->key.known_count == baseline->key.known_count + history->integer_count)
        return tournament;
    const uint64_t *size = facts->range->global_size;
    bool is_large = progress.total_ns >= LARGE_NS || size[0] * size[1] * size[2] >= LARGE_ITEMS;
    uint64_t run_ns = add(&history->run_ns, progress.further_ns);
    add(tournament ? &tournament->run_ns : &history->baseline_ns, progress.further_ns);
    if (run_ns < history->review_ns && !(tournament ? tournament->has_news : is_large))
        return tournament;
    atomic_store_explicit(&history->review_ns, run_ns + REVIEW_NS, memory_order_relaxed);

    bool has_news = false;
    if (!tournament && is_hot(history, progress, is_large))
        tournament = scl_tiers_promote(baseline, facts, is_large);
    if (is_large && progress.has_ended)
        has_news = !atomic_exchange(&history->has_run_large, true);
    if (tournament) {
        scl_tournament_advance(tournament);
        has_news |= tournament->has_news;
    }
    bool is_settled = tournament && tournament->is_settled;
    if (is_settled && run_ns >= history->refine_ns)
        has_news |= refine(history, tournament, facts);
    if (has_news || (!is_settled && run_ns >= history->save_ns))
        scl_history_save(history);
    return tournament;
}
