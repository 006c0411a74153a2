/* Sets spinning work-items aside, so that the rest of their group can run.
 *
 * A split is a continuation: a copy of the entry point's stack, which is put back in the same place to resume it. So
 * the code needs no other form for it, and the thread never leaves its stack. The first split runs the loops over all
 * the gangs. Each other runs the same loops for some lanes of one gang, and skips the rest.
 *
 * A split that took a whole gang joins the first again at the next barrier. One that took some lanes may since have
 * come to disagree with the others on what the code holds once for all lanes, so it stays apart until the group ends.
 */
#include "runtime/host/splits.h"

#include "runtime/arch/arch.h"
#include "runtime/base/list.h"
#include "runtime/host/worker.h"
#include "runtime/host/worker_state.h"
#include "runtime/process/sanitizers.h"

#include <stdlib.h>
#include <string.h>

/* A watch holds, above its trips, how many lanes were spinning at the last look. */
enum { COUNT_SHIFT = 16, COUNT_MASK = 0x3ff };

/* After a lane has left a loop that was stuck, it probably holds the lock. */
enum { TRIPS_AFTER_PARTING = 2 };

/* More than the frames of this file's functions. */
enum { HOST_FRAME_BYTES = 2048 };

struct split {
    struct scl_link link;
    void *context;
    char *frames;
    /* NULL if the gang's share of the private arena is this split's. Else its own version, which is exchanged with
     * that while it runs. */
    char *share;
    uint32_t gang;
    enum scl_spin_outcome outcome;
};

struct scl_splits {
    struct scl_worker *worker;
    char *bottom, *top; /* Of the stack that is copied. The switch itself runs below. */
    size_t share_bytes;
    struct split *first;
    struct split *running; /* In no list. NULL once it has ended. */
    struct split *newborn; /* Is to get the running one's frames. */
    void *last_context;    /* Of a split that has ended. Never resumed. */
    unsigned other_count;
    bool first_has_ended;

    /* In the order of their turns. */
    struct scl_list parted;        /* Their lock is probably free by now. */
    struct scl_list between_gangs; /* At most the first split. */
    /* The others that can run, oldest first, cut where the round has got to. Every second turn goes to the oldest,
     * since that is whose turn it is at a fair lock or in a chain. */
    struct scl_list tried, untried;
    enum { FROM_ELSEWHERE, FROM_ROUND, FROM_OLDEST } running_came;
    struct scl_list at_barrier;
    struct scl_list ended; /* At most the first split. */
};

static struct split *take(struct scl_list *list)
{
    struct scl_link *link = list->first;
    if (!link)
        return NULL;
    list->first = link->next;
    *(link->next ? &link->next->previous : &list->last) = NULL;
    return SCL_ELEMENT(link, struct split, link);
}

static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory)
        scl_fault_abort(SCL_ABORT_NO_MEMORY);
    return memory;
}

static char *share_in_arena(const struct scl_splits *splits, const struct split *split)
{
    return (char *)splits->worker->private_arena + split->gang * splits->share_bytes;
}

static struct split *create_split(struct scl_splits *splits, bool has_own_share)
{
    size_t frame_bytes = (size_t)(splits->top - splits->bottom);
    struct split *split = allocate(sizeof *split + frame_bytes + has_own_share * splits->share_bytes);
    *split = (struct split){.frames = (char *)(split + 1), .gang = splits->worker->gang};
    split->share = has_own_share ? split->frames + frame_bytes : NULL;
    if (has_own_share && splits->share_bytes)
        memcpy(split->share, share_in_arena(splits, split), splits->share_bytes);
    return split;
}

static void exchange_share(const struct scl_splits *splits, const struct split *split)
{
    for (size_t at = 0; split->share && at < splits->share_bytes; at += SCL_MAX_ALIGNMENT) {
        char held[SCL_MAX_ALIGNMENT], *arena = share_in_arena(splits, split) + at;
        memcpy(held, arena, sizeof held);
        memcpy(arena, split->share + at, sizeof held);
        memcpy(split->share + at, held, sizeof held);
    }
}

static void open_barrier(struct scl_splits *splits)
{
    for (struct split *split; (split = take(&splits->at_barrier));) {
        if (split == splits->first || split->share || splits->first_has_ended) {
            scl_list_append(&splits->untried, &split->link);
        } else {
            splits->other_count--;
            free(split);
        }
    }
}

static bool some_can_run(const struct scl_splits *splits)
{
    return splits->parted.first || splits->between_gangs.first || splits->tried.first || splits->untried.first;
}

static struct split *take_oldest(struct scl_splits *splits)
{
    splits->running_came = FROM_OLDEST;
    return take(splits->tried.first ? &splits->tried : &splits->untried);
}

static struct split *choose_next(struct scl_splits *splits)
{
    if (!some_can_run(splits))
        open_barrier(splits);
    bool oldest_has_tried = splits->running && splits->running_came == FROM_OLDEST;
    splits->running_came = FROM_ELSEWHERE;
    if (splits->parted.first || !some_can_run(splits))
        return take(splits->parted.first ? &splits->parted : &splits->ended);
    if (!oldest_has_tried && (splits->tried.first || splits->untried.first))
        return take_oldest(splits);
    if (splits->between_gangs.first)
        return take(&splits->between_gangs);
    if (!splits->untried.first) {
        splits->untried = splits->tried;
        splits->tried = (struct scl_list){0};
    }
    splits->running_came = FROM_ROUND;
    return take(&splits->untried);
}

static void save_frames(const struct scl_splits *splits, struct split *split)
{
    memcpy(split->frames, split->context, (size_t)(splits->top - (char *)split->context));
}

/* Runs below the stack that it copies. */
static void switch_splits(void *argument)
{
    struct scl_splits *splits = argument;
    struct split *next = splits->running;
    if (splits->newborn) {
        splits->newborn->context = next->context;
        save_frames(splits, splits->newborn);
        splits->newborn = NULL;
    } else {
        if (splits->running) {
            save_frames(splits, splits->running);
            exchange_share(splits, splits->running);
        }
        next = splits->running = choose_next(splits);
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the first split is always in some list.
        size_t bytes = (size_t)(splits->top - (char *)next->context);
        scl_sanitizers_reuse(next->context, bytes);
        memcpy(next->context, next->frames, bytes);
        exchange_share(splits, next);
        splits->worker->gang = next->gang;
    }
    scl_arch_switch_context(&splits->last_context, next->context);
}

static void suspend(struct scl_splits *splits, void **context)
{
    enum { FIRST_FRAME_BYTES = 256 };
    scl_sanitizers_reuse(splits->bottom - FIRST_FRAME_BYTES, FIRST_FRAME_BYTES);
    scl_arch_switch_context(context, scl_arch_make_context(splits->bottom, switch_splits, splits));
}

static void wait_in(struct scl_splits *splits, struct scl_list *list)
{
    if (splits->running == splits->first)
        splits->first->gang = splits->worker->gang;
    splits->running->outcome = SCL_SPIN_KEEP_ALL;
    bool keeps_its_age = list == &splits->untried && splits->running_came != FROM_ELSEWHERE;
    if (keeps_its_age && splits->running_came == FROM_OLDEST)
        scl_list_prepend(&splits->tried, &splits->running->link);
    else
        scl_list_append(keeps_its_age ? &splits->tried : list, &splits->running->link);
    suspend(splits, &splits->running->context);
}

static void end_running(struct scl_splits *splits)
{
    exchange_share(splits, splits->running);
    free(splits->running);
    splits->running = NULL;
    splits->other_count--;
    suspend(splits, &splits->last_context);
}

static void begin_splits(struct scl_worker *worker)
{
    char *frame = __builtin_frame_address(0);
    struct scl_splits *splits = worker->splits = allocate(sizeof *splits);
    *splits = (struct scl_splits){
        .worker = worker,
        .bottom = frame - HOST_FRAME_BYTES - (uintptr_t)frame % 16,
        .top = frame + (worker->stack.start + worker->stack.bytes - (uintptr_t)frame),
        .share_bytes = scl_worker_state(worker)->groups->loaded->code->gang_bytes,
    };
    splits->running = splits->first = create_split(splits, false);
}

/* Returns twice: at once, and later in a new split that has the spinning lanes. */
static enum scl_spin_outcome split_off(struct scl_worker *worker, bool has_others)
{
    if (!worker->splits)
        begin_splits(worker);
    struct scl_splits *splits = worker->splits;
    splits->newborn = create_split(splits, has_others);
    splits->newborn->outcome = has_others ? SCL_SPIN_KEEP_SPINNING : SCL_SPIN_KEEP_ALL;
    splits->running->outcome = has_others ? SCL_SPIN_KEEP_OTHERS : SCL_SPIN_LEAVE_GANG;
    splits->other_count++;
    scl_list_append(has_others ? &splits->parted : &splits->untried, &splits->newborn->link);
    suspend(splits, &splits->running->context);
    return splits->running->outcome;
}

uint32_t scl_host_spin(struct scl_worker *worker, uint32_t watch, uint32_t patience, uint32_t spinning_count,
                       uint32_t has_others)
{
    if (spinning_count == 0 || (!(watch & SCL_SPIN_WAS_STUCK) && spinning_count != (watch >> COUNT_SHIFT & COUNT_MASK)))
        return spinning_count << COUNT_SHIFT | patience;
    scl_host_spin_stall(worker);
    struct scl_splits *splits = worker->splits;
    /* The first split keeps the last gang, so that it learns what the group agrees on at the next barrier. */
    bool holds_up_gangs = (!splits || splits->running == splits->first) && worker->gang + 1 < worker->gang_count;
    enum scl_spin_outcome outcome = SCL_SPIN_KEEP_ALL;
    if (has_others || holds_up_gangs)
        outcome = split_off(worker, has_others);
    else if (splits && some_can_run(splits))
        wait_in(splits, &splits->untried);
    return (uint32_t)outcome << SCL_SPIN_OUTCOME_SHIFT | SCL_SPIN_WAS_STUCK |
           (has_others ? TRIPS_AFTER_PARTING : patience);
}

uint32_t scl_host_spin_enter_gang(struct scl_worker *worker, uint32_t is_last_region)
{
    struct scl_splits *splits = worker->splits;
    if (splits->running == splits->first) {
        if (some_can_run(splits))
            wait_in(splits, &splits->between_gangs);
        return true;
    }
    if (is_last_region && worker->gang > splits->running->gang)
        end_running(splits);
    return worker->gang == splits->running->gang;
}

void scl_host_spin_end_region(struct scl_worker *worker, uint32_t ends_group)
{
    struct scl_splits *splits = worker->splits;
    if (ends_group && splits->running != splits->first)
        end_running(splits);
    splits->first_has_ended |= ends_group;
    if (splits->other_count)
        wait_in(splits, ends_group ? &splits->ended : &splits->at_barrier);
    if (!splits->other_count)
        scl_splits_discard(worker);
}

void scl_splits_discard(struct scl_worker *worker)
{
    struct scl_splits *splits = worker->splits;
    if (!splits)
        return;
    struct scl_list *lists[] = {&splits->parted,  &splits->between_gangs, &splits->tried,
                                &splits->untried, &splits->at_barrier,    &splits->ended};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (struct split *split; (split = take(lists[i]));)
            free(split);
    free(splits->running);
    free(splits);
    worker->splits = NULL;
}
