/* The functions of abi/lines.h. */
#include "runtime/host/counter.h"

#include "abi/lines.h"
#include "runtime/base/clock.h"
#include "runtime/host/worker.h"
#include "runtime/host/worker_state.h"

#include <sys/param.h>

enum { CALLS_PER_LOOK = 1 << 10, MOST_IDLE_CALLS = 1 << 24 };

enum space { PRIVATE, LOCAL, GLOBAL };

static struct scl_counter *hear_from(struct scl_worker *worker, uint32_t item)
{
    struct scl_counter *counter = scl_worker_state(worker)->groups->counter;
    if (item != counter->item) {
        /* The scalar engine takes a whole sub-group from one barrier to the next before it turns to another. */
        if (item / SCL_MAX_SUB_GROUP_SIZE != counter->item / SCL_MAX_SUB_GROUP_SIZE)
            scl_warps_tally(&counter->warps);
        counter->item = item;
        memcpy(counter->totals_before_item, counter->totals, sizeof counter->totals);
    }
    counter->call_count++;
    if (counter->call_count % CALLS_PER_LOOK == 0 &&
        ((counter->deadline_ns && scl_clock_now_ns() > counter->deadline_ns) ||
         (counter->may_wait && counter->call_count - counter->calls_at_change > MOST_IDLE_CALLS)))
        scl_fault_abort(SCL_ABORT_ABANDONED);
    return counter;
}

void scl_counter_end_group(struct scl_counter *counter)
{
    scl_warps_tally(&counter->warps);
    counter->item = 0;
    counter->calls_at_change = counter->call_count;
    memcpy(counter->totals_before_item, counter->totals, sizeof counter->totals);
}

void scl_counter_finish(struct scl_counter *counter)
{
    scl_warps_finish(&counter->warps);
    scl_overlay_finish(&counter->overlay);
}

static enum space space_of(const struct scl_worker *worker, const char *address)
{
    if ((uintptr_t)address - worker->stack.start < worker->stack.bytes ||
        (uintptr_t)address - (uintptr_t)worker->private_arena < worker->private_bytes)
        return PRIVATE;
    return (uintptr_t)address - (uintptr_t)worker->local_arena < worker->local_bytes ? LOCAL : GLOBAL;
}

static void add_lane(struct scl_counter *counter, const struct scl_lane *lane)
{
    if (counter->warps.sheet)
        counter->untracked_count += !scl_warps_add(&counter->warps, lane);
}

static void count_access(struct scl_counter *counter, struct scl_lane lane, enum space space, const char *address,
                         bool writes)
{
    if (!lane.site || !lane.bytes || space == PRIVATE)
        return;
    counter->totals[space == LOCAL ? SCL_TOTAL_LOCAL_BYTES
                    : writes       ? SCL_TOTAL_WRITTEN_BYTES
                                   : SCL_TOTAL_READ_BYTES] += lane.bytes;
    lane.kind = (space == LOCAL ? SCL_STEP_LOCAL_READ : SCL_STEP_GLOBAL_READ) + writes;
    lane.value = (uintptr_t)address;
    add_lane(counter, &lane);
}

static char *find(struct scl_counter *counter, enum space space, const char *address, size_t *bytes, bool writes)
{
    char *found = space == GLOBAL ? scl_overlay_find(&counter->overlay, address, bytes, writes) : (char *)address;
    if (!found)
        scl_fault_abort(SCL_ABORT_ABANDONED);
    return found;
}

void scl_host_count_move(struct scl_worker *worker, uint64_t site, uint64_t trip, uint32_t item, char *to,
                         const char *from, uint64_t bytes)
{
    struct scl_counter *counter = hear_from(worker, item);
    enum space to_space = space_of(worker, to), from_space = space_of(worker, from);
    const struct scl_lane lane = {.item = item, .site = site, .trip = trip, .bytes = bytes};
    count_access(counter, lane, from_space, from, false);
    count_access(counter, lane, to_space, to, true);
    for (size_t done = 0, piece; done < bytes; done += piece) {
        piece = bytes - done;
        char *target = find(counter, to_space, to + done, &piece, true);
        const char *source = find(counter, from_space, from + done, &piece, false);
        if (counter->may_wait && to_space != PRIVATE && item != counter->changer &&
            memcmp(target, source, piece) != 0) {
            counter->calls_at_change = counter->call_count;
            counter->changer = item;
        }
        memmove(target, source, piece);
    }
}

void scl_host_count_fill(struct scl_worker *worker, uint64_t site, uint64_t trip, uint32_t item, char *to,
                         uint32_t value, uint64_t bytes)
{
    struct scl_counter *counter = hear_from(worker, item);
    enum space space = space_of(worker, to);
    count_access(counter, (struct scl_lane){.item = item, .site = site, .trip = trip, .bytes = bytes}, space, to, true);
    for (size_t done = 0, piece; done < bytes; done += piece) {
        piece = bytes - done;
        char *target = find(counter, space, to + done, &piece, true);
        memset(target, (int)value, piece);
    }
}

void scl_host_count_branch(struct scl_worker *worker, uint64_t site, uint64_t trip, uint32_t item, uint32_t is_taken)
{
    add_lane(hear_from(worker, item), &(struct scl_lane){SCL_STEP_BRANCH, item, site, trip, .value = is_taken});
}

void scl_host_count_work(struct scl_worker *worker, uint64_t site, uint64_t trip, uint32_t item,
                         uint32_t real_operations, uint32_t integer_operations)
{
    (void)site, (void)trip;
    struct scl_counter *counter = hear_from(worker, item);
    counter->totals[SCL_TOTAL_REAL_OPERATIONS] += real_operations;
    counter->totals[SCL_TOTAL_INTEGER_OPERATIONS] += integer_operations;
}
