/* Decides the shape of a launch's work-groups. */
#include "runtime/launch/local_size.h"

enum {
    VECTOR_ITEMS = 16,      /* The lanes of the widest vector of floats. */
    GANG_ITEMS = 64,        /* Rows of a multiple of this fill every gang. */
    FREE_ITEMS = 4096,      /* In a larger group, the cost of starting it has long ceased to matter. */
    FREE_ROWS = 8,          /* Neighbouring rows often read the same memory. */
    OBSERVED_ITEMS = 256,   /* What kernels that leave the size open tend to expect. */
    GROUPS_PER_THREAD = 16, /* Enough to even out work-items that take different times. */
    COLUMNS_PER_THREAD = 4, /* With fewer, joining them leaves more threads idle than it gains. */
    FEWEST_JOINED_ITEMS = 4,
    JOINED_GROUPS_PER_THREAD = 4,
    COLUMN_PRIVATE_BYTES = 1 << 20,
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

// NOLINTBEGIN(clang-analyzer-core.DivideZero): a range that gets a shape has no size of 0.
static uint64_t divide_up(uint64_t a, uint64_t b)
{
    return a <= b ? 1 : (a - 1) / b + 1;
}

static uint64_t round_up(uint64_t a, uint64_t multiple)
{
    return divide_up(a, multiple) * multiple;
}

/* In a small range, using every thread comes before filling every lane. */
static uint64_t free_group_items(uint64_t items, uint64_t threads, uint64_t most, bool asked_for_single_items)
{
    uint64_t share = divide_up(items, threads);
    if (share < VECTOR_ITEMS)
        return asked_for_single_items ? 1 : share;
    if (share < GANG_ITEMS)
        return round_up(share, VECTOR_ITEMS);
    return round_up(least(share / GROUPS_PER_THREAD, most), GANG_ITEMS);
}

/* The kernel cannot tell, so groups need not divide the range, and the application's size is only a hint. */
static void choose_freely(struct scl_launch *range, uint64_t items, unsigned threads, bool may_loop)
{
    uint64_t *local = range->local_size;
    const uint64_t *global = range->global_size;
    uint64_t rows = least(global[1], FREE_ROWS);
    /* A kernel without loops streams through its rows, and the CPU's prefetcher starts afresh with each. */
    uint64_t most = may_loop ? FREE_ITEMS : FREE_ITEMS * rows;
    uint64_t budget = free_group_items(items, threads, most, local[0] * local[1] * local[2] == 1);
    local[0] = least(global[0], rows == 1 || budget <= GANG_ITEMS ? budget : round_up(budget / rows, GANG_ITEMS));
    local[1] = global[1] == 1 ? 1 : least(global[1], budget / local[0]);
    local[2] = global[2] == 1 ? 1 : least(global[2], budget / (local[0] * local[1]));
}

/* Work-items that wait for each other rely on the application's groups staying whole, and on their order. */
static void join_groups(struct scl_launch *range, uint64_t items, unsigned threads)
{
    uint64_t *local = range->local_size, group_items = local[0] * local[1] * local[2];
    uint64_t joined = divide_up(free_group_items(items, threads, FREE_ITEMS, group_items == 1), group_items);
    local[0] = least(range->global_size[0], joined * local[0]);
}

static bool can_join_columns(const struct scl_kernel_info *info)
{
    return !(info->traits.flags & (SCL_KERNEL_NEEDS_OWN_GROUP | SCL_KERNEL_OBSERVES_SUB_GROUPS)) &&
           info->mode.engine == SCL_ENGINE_VECTOR && !info->mode.passes_spans && !info->mode.is_screen;
}

/* Groups that are one work-item wide and several high would put each lane in another row. See compiler/lower/columns.c.
 */
static bool should_join_columns(const struct scl_launch *range, const struct scl_kernel_info *info, uint64_t items,
                                unsigned threads)
{
    uint64_t height = range->local_size[1] * range->local_size[2];
    if (range->local_size[0] != 1 || height == 1 || info->traits.flags & SCL_KERNEL_POLLS || !can_join_columns(info))
        return false;
    return range->global_size[0] >= SCL_JOINED_COLUMNS / 2 &&
           items / height >= (uint64_t)COLUMNS_PER_THREAD * threads &&
           info->traits.private_bytes <= COLUMN_PRIVATE_BYTES / height;
}

/* Groups of one work-item, as libraries launch on a CPU, leave nothing to interleave. Returns how many to join, or 0.
 * They need no barriers, so they may wait for each other. */
static uint64_t single_items_to_join(const struct scl_launch *range, const struct scl_kernel_info *info, uint64_t items,
                                     unsigned threads)
{
    const uint64_t *local = range->local_size;
    if (local[0] * local[1] * local[2] != 1 || !can_join_columns(info) || !info->mode.specialises ||
        !(info->traits.flags & SCL_KERNEL_MAY_LOOP) || info->traits.private_bytes > COLUMN_PRIVATE_BYTES)
        return 0;
    for (uint64_t count = SCL_JOINED_COLUMNS; count >= FEWEST_JOINED_ITEMS; count /= 4)
        if (range->global_size[0] >= count && items >= count * JOINED_GROUPS_PER_THREAD * threads)
            return count;
    return 0;
}

/* The largest divisor of `size` that is a multiple of `step` and at most `most`, or 0. */
static uint64_t largest_divisor(uint64_t size, uint64_t step, uint64_t most)
{
    uint64_t divisor = size % step ? 0 : least(size, most) / step * step;
    while (divisor && size % divisor)
        divisor -= step;
    return divisor;
}

static void choose_divisors(struct scl_launch *range, uint64_t items, unsigned threads, uint64_t largest)
{
    uint64_t budget = least(least(round_up(items / threads / 4, GANG_ITEMS), OBSERVED_ITEMS), largest);
    for (int i = 0; i < 3; i++) {
        uint64_t whole_vectors = i == 0 ? largest_divisor(range->global_size[i], VECTOR_ITEMS, budget) : 0;
        range->local_size[i] = whole_vectors ? whole_vectors : largest_divisor(range->global_size[i], 1, budget);
        budget /= range->local_size[i];
    }
}
// NOLINTEND(clang-analyzer-core.DivideZero)

void scl_local_size_choose(struct scl_launch *range, const struct scl_kernel_info *info, unsigned threads)
{
    uint64_t items = range->global_size[0] * range->global_size[1] * range->global_size[2];
    /* The compiler may rely on a required size. */
    bool is_free = !(info->traits.flags & SCL_KERNEL_OBSERVES_GROUPS) && !info->traits.required_size[0] &&
                   !info->mode.keeps_groups;
    bool may_wait = info->traits.flags & SCL_KERNEL_MAY_LOOP && info->traits.flags & SCL_KERNEL_POLLS;
    uint64_t columns = should_join_columns(range, info, items, threads)
                           ? SCL_JOINED_COLUMNS
                           : single_items_to_join(range, info, items, threads);
    range->joins_columns = !is_free && columns;
    if (range->joins_columns)
        range->local_size[0] = columns;
    else if (is_free && may_wait && range->local_size[0])
        join_groups(range, items, threads);
    else if (is_free)
        choose_freely(range, items, threads, info->traits.flags & SCL_KERNEL_MAY_LOOP);
    else if (!range->local_size[0])
        choose_divisors(range, items, threads, info->largest_group);
    for (int i = 0; i < 3; i++)
        range->group_count[i] = divide_up(range->global_size[i], range->local_size[i]);
}

void scl_local_size_suggest(struct scl_launch *range, const struct scl_kernel_info *info, unsigned threads)
{
    uint64_t items = range->global_size[0] * range->global_size[1] * range->global_size[2];
    if (!range->local_size[0])
        choose_divisors(range, items, threads, info->largest_group);
}
