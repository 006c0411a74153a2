/* Makes the keys of both tiers, and checks launches against them. */
#include "runtime/code/keys.h"

#include "runtime/code/variant.h"

enum { SMALL_ITEMS = 1 << 16, CACHED_BYTES = 32 << 20, CORE_CACHED_BYTES = 8 << 20, LONG_WALK_BYTES = 512 };

bool scl_keys_is_integer(const struct scl_parameter *parameter)
{
    static const char *const types[] = {"char", "short", "int", "long"};
    for (size_t i = 0; parameter->traits.kind == SCL_PARAMETER_VALUE && i < SCL_COUNT(types); i++)
        if (!strcmp(parameter->base_type + (parameter->base_type[0] == 'u'), types[i]))
            return true;
    return false;
}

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
    if (!has_rows && range->joins_columns)
        flags |= SCL_VARIANT_JOINED_ITEMS;
    if (!has_rows && range->local_size[0] == 1)
        flags |= SCL_VARIANT_SINGLE_ITEMS;
    return flags;
}

static void know_images_and_samplers(struct scl_variant_key *key, const struct scl_kernel_info *info, const char *block)
{
    for (uint32_t i = 0; i < info->traits.parameter_count && key->known_count < SCL_MAX_KNOWN_ARGUMENTS; i++) {
        const struct scl_parameter *parameter = &info->parameters[i];
        if (parameter->traits.kind == SCL_PARAMETER_SAMPLER || parameter->traits.kind == SCL_PARAMETER_IMAGE)
            key->known[key->known_count++] = (struct scl_known_argument){i, scl_keys_argument(parameter, block)};
    }
}

void scl_keys_make_baseline(struct scl_variant_key *key, const struct scl_kernel_info *info,
                            const struct scl_launch *range, const char *block)
{
    memset(key, 0, offsetof(struct scl_variant_key, known));
    key->engine = info->mode.engine;
    key->flags = flags_for(info, range);
    if (info->traits.flags & SCL_KERNEL_OBSERVES_SUB_GROUPS || key->flags & SCL_VARIANT_DEBUG)
        key->sub_group_size = info->sub_group_size;
    key->gang = info->mode.gang;
    if (info->mode.knows_arguments)
        know_images_and_samplers(key, info, block);
}

/* The largest power of two whose multiples cover `size` with at most an eighth to spare. */
static uint32_t fitting_extent(uint64_t size, uint32_t most)
{
    while (most > 1 && (-size & (most - 1)) > size / 8)
        most /= 2;
    return most;
}

/* The groups that the driver shapes for itself differ with every range, and their size does not matter. */
static bool has_fixed_groups(const struct scl_kernel_info *info, const struct scl_launch *range)
{
    bool fixed = info->traits.flags & SCL_KERNEL_OBSERVES_GROUPS || info->traits.required_size[0];
    for (int i = 0; i < 3; i++)
        fixed = fixed && range->group_count[i] * range->local_size[i] == range->global_size[i];
    return fixed;
}

bool scl_keys_is_small(const struct scl_launch *range)
{
    return range->global_size[0] * range->global_size[1] * range->global_size[2] <= SMALL_ITEMS;
}

static void allow_interleaving(struct scl_variant_key *key, const struct scl_kernel_info *info,
                               const struct scl_launch *range)
{
    if (info->traits.flags & SCL_KERNEL_MAY_LOOP &&
        fitting_extent(range->local_size[0], SCL_MAX_LANES) == SCL_MAX_LANES) {
        key->usable_width = SCL_MAX_LANES;
        key->usable_height = 1;
    }
}

void scl_keys_suit_to_length(struct scl_variant_key *key, const struct scl_kernel_info *info,
                             const struct scl_launch *range)
{
    if (!scl_keys_is_small(range))
        allow_interleaving(key, info, range);
    else if (!(info->traits.flags & SCL_KERNEL_MAY_LOOP))
        key->flags |= SCL_VARIANT_SHORT_LIVED;
}

bool scl_keys_suit_to_groups(struct scl_variant_key *key, const struct scl_kernel_info *info,
                             const struct scl_launch *range)
{
    if (!has_fixed_groups(info, range))
        return false;
    for (int i = 0; i < 3; i++)
        key->local_size[i] = (uint32_t)range->local_size[i];
    allow_interleaving(key, info, range);
    return true;
}

struct scl_launch_facts scl_keys_gather_facts(const struct scl_variant *baseline, const struct scl_launch *range,
                                              const char *block, bool buffers_are_disjoint, size_t buffer_bytes)
{
    uint32_t flags = (baseline->key.flags & ~(uint32_t)SCL_VARIANT_SHORT_LIVED) | SCL_VARIANT_OPTIMISED;
    if (buffers_are_disjoint)
        flags |= SCL_VARIANT_DISJOINT_BUFFERS | (buffer_bytes <= INT32_MAX ? SCL_VARIANT_SMALL_OBJECTS : 0);
    if (buffer_bytes > CACHED_BYTES && range->global_size[1] * range->global_size[2] == 1)
        flags |= SCL_VARIANT_UNCACHED;
    if (buffer_bytes > CORE_CACHED_BYTES && range->global_size[1] * range->global_size[2] > 1)
        flags |= SCL_VARIANT_LARGE_ROWS;
    else if (buffer_bytes > CORE_CACHED_BYTES && buffer_bytes / LONG_WALK_BYTES >= range->global_size[0])
        flags |= SCL_VARIANT_LONG_WALKS;
    return (struct scl_launch_facts){range,
                                     block,
                                     flags,
                                     (uint8_t)fitting_extent(range->local_size[0], SCL_MAX_LANES),
                                     (uint8_t)fitting_extent(range->local_size[1], SCL_MAX_INTERLEAVE),
                                     has_fixed_groups(baseline->info, range)};
}

struct scl_variant_key scl_keys_make_optimised(const struct scl_variant *baseline, const struct scl_launch_facts *facts,
                                               bool knows_size)
{
    struct scl_variant_key key = baseline->key;
    key.flags = facts->flags;
    key.usable_width = facts->usable_width;
    key.usable_height = facts->usable_height;
    for (int i = 0; i < 3; i++)
        key.local_size[i] = knows_size && facts->has_fixed_groups ? (uint32_t)facts->range->local_size[i] : 0;
    return key;
}

bool scl_keys_know(struct scl_variant_key *key, const struct scl_kernel_info *info, uint32_t index, const char *block)
{
    bool is_new = key->known_count < SCL_MAX_KNOWN_ARGUMENTS;
    for (uint32_t i = 0; i < key->known_count; i++)
        is_new = is_new && key->known[i].index != index;
    if (is_new)
        key->known[key->known_count++] =
            (struct scl_known_argument){index, scl_keys_argument(&info->parameters[index], block)};
    return is_new;
}

bool scl_keys_match(const struct scl_variant *variant, const struct scl_launch_facts *facts)
{
    const struct scl_variant_key *key = &variant->key;
    bool matches = key->flags == facts->flags && key->usable_width == facts->usable_width &&
                   key->usable_height == facts->usable_height;
    for (int i = 0; i < 3 && matches && key->local_size[0]; i++)
        matches = facts->has_fixed_groups && key->local_size[i] == facts->range->local_size[i];
    for (uint32_t i = 0; i < key->known_count && matches; i++)
        matches =
            key->known[i].value == scl_keys_argument(&variant->info->parameters[key->known[i].index], facts->block);
    return matches;
}
