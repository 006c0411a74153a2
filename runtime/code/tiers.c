/* Tiered compilation: decides which variant of a kernel serves a launch.
 *
 * The baseline tier is general and quick to make. Once it has run for about as long as a compilation takes, each kind
 * of launch earns an optimised one that knows its group size, its integer arguments that never change, and whether its
 * buffers overlap. A small launch of a kernel without loops starts with short-lived code, which is quicker still to
 * make, and a large launch of one with loops with a gang of several vectors.
 */
#include "runtime/code/tiers.h"

#include "abi/image.h"
#include "runtime/base/clock.h"

/* A kernel that has this many variants gets no more that know their arguments or their group size. */
enum { MOST_VARIANTS = 8 };

/* Short-lived code can be five times slower than its successor, and a kernel without loops tends to compile quickly. */
enum { HOT_NS = 80000000, SHORT_LIVED_HOT_NS = 10000000 };

/* The cache is first asked once a kernel has run for this long. Asking takes at most one part in RECALL_SHARE after. */
enum { FIRST_RECALL_NS = 200000, RECALL_SHARE = 20 };

enum { SMALL_ITEMS = 1 << 16, CACHED_BYTES = 32 << 20 };

static uint32_t flags_for(const struct scl_kernel_info *info, const struct scl_launch *range)
{
    uint32_t flags = info->mode.variant_flags | (info->module->zeroes_memory ? SCL_VARIANT_ZEROED : 0);
    for (int i = 0; i < 3; i++)
        if (range->global_size[i] + range->global_offset[i] > SCL_NARROW_ID_LIMIT)
            flags |= SCL_VARIANT_WIDE_IDS;
    if (range->joins_columns)
        flags |= SCL_VARIANT_COLUMNS;
    bool has_rows = range->local_size[1] * range->local_size[2] > 1;
    bool splits_sub_groups = info->traits.flags & SCL_KERNEL_OBSERVES_SUB_GROUPS &&
                             (range->local_size[0] | range->global_size[0]) % info->sub_group_size;
    if (has_rows && (range->local_size[0] < SCL_SHORT_ROW || splits_sub_groups))
        flags |= SCL_VARIANT_SHORT_ROWS;
    if (!has_rows && range->local_size[0] == 1)
        flags |= SCL_VARIANT_SINGLE_ITEMS;
    return flags;
}

static void know_images_and_samplers(struct scl_variant_key *key, const struct scl_kernel_info *info, const char *block)
{
    for (uint32_t i = 0; i < info->traits.parameter_count && key->known_count < SCL_MAX_KNOWN_ARGUMENTS; i++) {
        const struct scl_parameter *parameter = &info->parameters[i];
        const void *argument = block + parameter->offset;
        if (parameter->traits.kind == SCL_PARAMETER_SAMPLER)
            key->known[key->known_count++] = (struct scl_known_argument){i, *(const uint64_t *)argument};
        else if (parameter->traits.kind == SCL_PARAMETER_IMAGE)
            key->known[key->known_count++] =
                (struct scl_known_argument){i, (*(const struct scl_image_view *const *)argument)->format};
    }
}

static bool is_integer(const struct scl_parameter *parameter)
{
    static const char *const types[] = {"char", "short", "int", "long"};
    for (size_t i = 0; parameter->traits.kind == SCL_PARAMETER_VALUE && i < SCL_COUNT(types); i++)
        if (!strcmp(parameter->base_type + (parameter->base_type[0] == 'u'), types[i]))
            return true;
    return false;
}

static uint64_t integer_value(const struct scl_parameter *parameter, const char *block)
{
    return *(const uint64_t *)(block + parameter->offset) & UINT64_MAX >> (64 - 8 * parameter->traits.bytes);
}

static void watch_integers(struct scl_kernel_info *info, const char *block)
{
    for (uint32_t i = 0; i < info->traits.parameter_count; i++) {
        struct scl_parameter *parameter = &info->parameters[i];
        if (parameter->history == SCL_HISTORY_NONE) {
            bool watched = is_integer(parameter);
            parameter->first_value = watched ? integer_value(parameter, block) : 0;
            parameter->history = watched ? SCL_HISTORY_STABLE : SCL_HISTORY_IGNORED;
        } else if (parameter->history == SCL_HISTORY_STABLE &&
                   parameter->first_value != integer_value(parameter, block)) {
            parameter->history = SCL_HISTORY_IGNORED;
        }
    }
}

static unsigned count_variants(struct scl_kernel_info *info)
{
    unsigned count = 0;
    for (const struct scl_variant *variant = info->variants; variant; variant = variant->next)
        count++;
    return count;
}

/* The largest power of two whose multiples cover `size` with at most an eighth to spare. */
static uint32_t fitting_extent(uint64_t size, uint32_t most)
{
    while (most > 1 && (most - size % most) % most > size / 8)
        most /= 2;
    return most;
}

static void suit_to_length(struct scl_variant_key *key, const struct scl_kernel_info *info,
                           const struct scl_launch *range)
{
    bool may_loop = info->traits.flags & SCL_KERNEL_MAY_LOOP;
    bool is_small = range->global_size[0] * range->global_size[1] * range->global_size[2] <= SMALL_ITEMS;
    if (is_small && !may_loop) {
        key->flags |= SCL_VARIANT_SHORT_LIVED;
    } else if (!is_small && may_loop && fitting_extent(range->local_size[0], SCL_MAX_LANES) == SCL_MAX_LANES) {
        key->usable_width = SCL_MAX_LANES;
        key->usable_height = 1;
    }
}

struct scl_variant *scl_tiers_choose(struct scl_kernel_info *info, const struct scl_launch *range, const char *block)
{
    struct scl_variant_key key;
    memset(&key, 0, offsetof(struct scl_variant_key, known));
    key.engine = info->mode.engine;
    key.flags = flags_for(info, range);
    if (info->traits.flags & SCL_KERNEL_OBSERVES_SUB_GROUPS)
        key.sub_group_size = info->sub_group_size;
    key.gang = info->mode.gang;
    if (info->mode.knows_arguments)
        know_images_and_samplers(&key, info, block);
    watch_integers(info, block);

    struct scl_variant *variant = scl_variant_find(info, &key);
    if (!variant && info->mode.specialises) {
        suit_to_length(&key, info, range);
        variant = scl_variant_find(info, &key);
    }
    if (variant)
        return variant;
    if (count_variants(info) >= MOST_VARIANTS)
        key.known_count = 0;
    return scl_variant_get(info, &key);
}

bool scl_tiers_is_hot(const struct scl_variant *baseline)
{
    uint64_t hot_ns = baseline->key.flags & SCL_VARIANT_SHORT_LIVED ? SHORT_LIVED_HOT_NS : HOT_NS;
    return atomic_load_explicit(&baseline->spent_ns, memory_order_relaxed) >= hot_ns;
}

static void know_launch(struct scl_variant_key *key, const struct scl_kernel_info *info, const struct scl_launch *range,
                        const char *block)
{
    /* The groups that the driver shapes for itself differ with every range, and their size does not matter. */
    bool fixed = info->traits.flags & SCL_KERNEL_OBSERVES_GROUPS || info->traits.required_size[0];
    for (int i = 0; i < 3; i++)
        fixed = fixed && range->group_count[i] * range->local_size[i] == range->global_size[i];
    for (int i = 0; i < 3 && fixed; i++)
        key->local_size[i] = (uint32_t)range->local_size[i];
    for (uint32_t i = 0; i < info->traits.parameter_count && key->known_count < SCL_MAX_KNOWN_ARGUMENTS; i++)
        if (info->parameters[i].history == SCL_HISTORY_STABLE)
            key->known[key->known_count++] = (struct scl_known_argument){i, integer_value(&info->parameters[i], block)};
}

/* The key of an optimised variant that knows neither the group's size nor the integers. */
static struct scl_variant_key loose_key(const struct scl_variant *baseline, struct scl_launch_facts facts)
{
    const struct scl_launch *range = facts.range;
    struct scl_variant_key key = baseline->key;
    key.flags &= ~(uint32_t)SCL_VARIANT_SHORT_LIVED;
    key.flags |= SCL_VARIANT_OPTIMISED | (facts.buffers_are_disjoint ? SCL_VARIANT_DISJOINT_BUFFERS : 0);
    if (facts.buffer_bytes > CACHED_BYTES && range->global_size[1] * range->global_size[2] == 1)
        key.flags |= SCL_VARIANT_UNCACHED;
    key.usable_width = fitting_extent(range->local_size[0], SCL_MAX_LANES);
    key.usable_height = fitting_extent(range->local_size[1], SCL_MAX_INTERLEAVE);
    return key;
}

bool scl_tiers_should_recall(struct scl_variant *baseline)
{
    uint64_t spent_ns = atomic_load_explicit(&baseline->spent_ns, memory_order_relaxed);
    uint64_t recall_ns = atomic_load_explicit(&baseline->recall_ns, memory_order_relaxed);
    return spent_ns >= recall_ns && spent_ns >= FIRST_RECALL_NS && baseline->info->mode.specialises &&
           !scl_tiers_is_hot(baseline) &&
           atomic_compare_exchange_strong(&baseline->recall_ns, &recall_ns, 2 * spent_ns);
}

/* One look is not enough: the key changes as launches show which integers vary. */
void scl_tiers_recall(struct scl_variant *baseline, struct scl_launch_facts facts)
{
    uint64_t start_ns = scl_clock_now_ns();
    struct scl_variant_key key = loose_key(baseline, facts);
    know_launch(&key, baseline->info, facts.range, facts.block);
    if (scl_variant_is_cached(baseline->info, &key))
        baseline->spent_ns += HOT_NS;
    else
        baseline->recall_ns += RECALL_SHARE * (scl_clock_now_ns() - start_ns);
}

struct scl_variant *scl_tiers_specialise(struct scl_variant *baseline, struct scl_launch_facts facts)
{
    struct scl_kernel_info *info = baseline->info;
    if (!info->mode.specialises)
        return baseline;
    struct scl_variant_key loose = loose_key(baseline, facts), exact = loose;
    know_launch(&exact, info, facts.range, facts.block);

    struct scl_variant *variant = scl_variant_find(info, &exact);
    return variant ? variant : scl_variant_get(info, count_variants(info) < MOST_VARIANTS ? &exact : &loose);
}
