/* Sets up the checking of a launch, of each thread's part in it, and of each group and work-item. */
#include "runtime/check/state.h"

#include "runtime/process/thread.h"

#include <sys/mman.h>
#include <sys/param.h>

enum { STAMP_FLAG_BITS = 4, LEAST_TIME_BITS = 8 };

static unsigned bits_for(uint64_t count)
{
    return count > 1 ? 64 - (unsigned)__builtin_clzll(count - 1) : 0;
}

static uint64_t group_items(const struct scl_launch *range)
{
    return range->local_size[0] * range->local_size[1] * range->local_size[2];
}

/* From its lowest bit, a stamp has flags, a site, a time and a work-item. */
static void lay_out_stamps(struct scl_launch_state *inspection)
{
    const struct scl_launch *range = inspection->launch.range;
    inspection->group_count = range->group_count[0] * range->group_count[1] * range->group_count[2];
    inspection->local_bits = bits_for(group_items(range));
    inspection->time_shift = STAMP_FLAG_BITS + bits_for(inspection->launch.tables->site_count);
    unsigned taken = inspection->time_shift + inspection->local_bits + bits_for(inspection->group_count);
    if (!scl_looks_for(SCL_BUG_RACE) || taken + LEAST_TIME_BITS > 63)
        return;
    unsigned time_bits = MIN(63 - taken, 31);
    inspection->item_shift = inspection->time_shift + time_bits;
    inspection->last_time = (UINT32_C(1) << time_bits) - 1;
}

struct scl_launch_state *scl_launch_state_create(const struct scl_checked_launch *launch)
{
    struct scl_launch_state *inspection = malloc(sizeof *inspection);
    if (!inspection)
        return NULL;
    *inspection =
        (struct scl_launch_state){.launch = *launch, .stops = scl_checker_stops(), .lock = PTHREAD_MUTEX_INITIALIZER};
    lay_out_stamps(inspection);
    inspection->released_at = calloc(SCL_SYNC_SLOTS, sizeof *inspection->released_at);
    if (!inspection->released_at || !scl_memory_objects_describe(inspection)) {
        scl_launch_state_conclude(inspection);
        return NULL;
    }
    scl_checker_count_launch();
    return inspection;
}

void scl_launch_state_conclude(struct scl_launch_state *inspection)
{
    if (!inspection)
        return;
    scl_findings_deliver(inspection);
    scl_ordering_finish(inspection);
    scl_memory_objects_finish(inspection);
    free((void *)inspection->released_at);
    free(inspection);
}

const struct scl_span *scl_launch_state_reaches(const struct scl_launch_state *inspection)
{
    return inspection->spans;
}

static void destroy_inspector(void *argument)
{
    struct scl_thread_state *inspector = argument;
    if (inspector->private_shadow)
        munmap(inspector->private_shadow, inspector->private_shadow_bytes);
    free(inspector);
}

static struct scl_thread_state *own_inspector(void)
{
    struct scl_thread_state *inspector = scl_thread_get(SCL_THREAD_CHECKER);
    if (inspector)
        return inspector;
    inspector = aligned_alloc(alignof(struct scl_thread_state), sizeof *inspector);
    if (inspector)
        memset(inspector, 0, offsetof(struct scl_thread_state, scratch));
    if (inspector && scl_thread_set(SCL_THREAD_CHECKER, inspector, destroy_inspector))
        return inspector;
    free(inspector);
    return NULL;
}

/* Private variables are all on the stack, or with fibers, all in the arena. */
static bool shadow_private_memory(struct scl_thread_state *inspector, const struct scl_worker *worker)
{
    struct scl_span reach = worker->private_bytes
                                ? (struct scl_span){(uintptr_t)worker->private_arena, worker->private_bytes}
                                : worker->stack;
    if (reach.bytes > inspector->private_shadow_bytes) {
        char *mapping =
            mmap(NULL, reach.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (mapping == MAP_FAILED)
            return false;
        if (inspector->private_shadow)
            munmap(inspector->private_shadow, inspector->private_shadow_bytes);
        inspector->private_shadow = mapping;
        inspector->private_shadow_bytes = reach.bytes;
    }
    inspector->private_delta = (uintptr_t)inspector->private_shadow - reach.start;
    return true;
}

bool scl_launch_state_enter(struct scl_launch_state *inspection, struct scl_worker *worker)
{
    struct scl_thread_state *inspector = own_inspector();
    if (!inspector)
        return false;
    memset(inspector, 0, offsetof(struct scl_thread_state, private_shadow));
    inspector->inspection = inspection;
    inspector->sites = inspection->launch.tables->sites;
    inspector->worker = worker;
    inspector->items = malloc(group_items(inspection->launch.range) * sizeof *inspector->items);
    inspector->local_shadow = malloc(worker->local_bytes + 1);
    return inspector->items && inspector->local_shadow && shadow_private_memory(inspector, worker) &&
           scl_memory_objects_place(inspector);
}

void scl_launch_state_leave(bool has_ended_well)
{
    struct scl_thread_state *inspector = scl_thread_get(SCL_THREAD_CHECKER);
    if (!inspector || !inspector->inspection)
        return;
    if (inspector->has_group && has_ended_well)
        scl_barriers_end_group(inspector);
    scl_findings_forget_hitters(inspector);
    free(inspector->subjects ? inspector->subjects - 1 : NULL);
    free(inspector->items);
    free(inspector->local_shadow);
    free(inspector->local_cells);
    free(inspector->released_at);
    inspector->inspection = NULL;
}

static void begin_group(struct scl_thread_state *inspector, uint64_t group)
{
    const struct scl_launch *range = inspector->inspection->launch.range;
    if (inspector->has_group)
        scl_barriers_end_group(inspector);
    if (inspector->has_synchronised && inspector->released_at)
        memset(inspector->released_at, 0, SCL_SYNC_SLOTS * sizeof *inspector->released_at);
    inspector->has_group = true;
    inspector->group = group;
    inspector->item_count = 1;
    for (uint64_t d = 0, rest = group; d < 3; rest /= range->group_count[d++])
        inspector->item_count *= (uint32_t)MIN(
            range->local_size[d], range->global_size[d] - rest % range->group_count[d] * range->local_size[d]);
    inspector->now = 1;
    memset(inspector->barrier_time, 0, sizeof inspector->barrier_time);
    inspector->barrier_count = inspector->copy_count = 0;
    inspector->has_synchronised = inspector->has_diverged = false;
    inspector->gathering = (struct scl_gathering){0};
    bool is_zeroed = inspector->inspection->launch.info->module->zeroes_memory || scl_profile()->confined;
    memset(inspector->local_shadow, is_zeroed ? 0 : -1, inspector->worker->local_bytes);
    for (uint32_t i = 0; i < inspector->item_count; i++)
        inspector->items[i] = (struct scl_item){
            .shared = {.scratch = (uintptr_t)inspector->scratch, .private_delta = inspector->private_delta},
            .inspector = inspector,
            .id = group << inspector->inspection->local_bits | i,
            .local_id = i};
}

struct scl_check_item *scl_host_check_begin(struct scl_worker *worker, uint64_t group, uint64_t local_id)
{
    (void)worker;
    struct scl_thread_state *inspector = scl_thread_get(SCL_THREAD_CHECKER);
    if (!inspector->has_group || inspector->group != group)
        begin_group(inspector, group);
    return &inspector->items[local_id].shared;
}
