/* Matches threads with ready events. */
#include "runtime/schedule/scheduler.h"

#include "runtime/base/clock.h"
#include "runtime/device/mode.h"
#include "runtime/diagnose/shuffle.h"
#include "runtime/process/futex.h"
#include "runtime/process/proxy.h"
#include "runtime/process/stack.h"
#include "runtime/process/thread.h"
#include "runtime/schedule/execute.h"
#include "runtime/schedule/parallel_for.h"
#include "runtime/schedule/placement.h"

#include <pthread.h>
#include <sched.h>
#include <sys/param.h>

enum {
    MOST_FUTILE_SPINS = 8,
    SPIN_NS = 100000,  /* How long a thread that has run out of work stays awake. */
    WATCH_NS = 500000, /* How long a cheap command can lie unnoticed. */
    TINY_NS = 2000,
    STREAM_COUNT = 32, /* So many tiny commands between two looks of the watcher are a stream. */
    MAX_STREAM_LOOKS = 32,
    REFUSAL_NS = 50000000, /* How long no worker is started after the system has refused one. */
    SHUFFLE_QUIET_NS = 50000000,
    SHUFFLE_CHOICES = 64,
    MAX_WAKES = 4,  /* System calls for one unlocking. Each thread that wakes calls more, so they fan out. */
    MAX_SEARCH = 8, /* How far into an out-of-order queue a waiter looks for work. */
};

struct scl_ready_queue {
    struct scl_list events; /* Oldest first. */
    unsigned places;        /* How many threads they could occupy. */
};

/* A worker or a waiter. It lives on its thread's stack, and all but the futex is guarded by the lock. */
struct thread {
    struct scl_futex futex;
    bool called;             /* It was woken for work, and counts in `coming`. */
    bool spinning;           /* It counts in `spinning`. */
    struct scl_list *parked; /* The list in which it can be found and called, or NULL. */
    struct scl_link in_parked;
    cl_event ended; /* An event to drop as soon as the lock is free. */
};

struct waiter {
    struct thread thread;
    struct scl_link in_event;
    bool resting;
    cl_event goal;          /* NULL once that has ended. */
    uint64_t last_sequence; /* It may also run the events of the goal's queue up to this sequence number. */
    bool lacks_proxy;
};

static struct scheduler {
    pthread_mutex_t lock; /* Guards the rest, and the fields of events and queues that say so. */
    unsigned units;
    unsigned running;  /* Threads that are in scl_execute, waiters included. */
    unsigned coming;   /* Threads that were called or started, and have not looked for work yet. */
    unsigned spinning; /* Threads that are awake with nothing to do. */
    unsigned worker_count;
    uint64_t refused_ns; /* When the system last refused a thread, or 0. */
    unsigned wake_count;
    unsigned tiny_count; /* Tiny commands enqueued since the watcher last looked. */
    unsigned stream_looks;
    bool cheap_seen;        /* A cheap event became ready since the watcher last looked. */
    struct thread *watcher; /* The idle worker that will look for work without being called. */
    struct scl_ready_queue cheap, urgent, ranges;
    struct scl_list idle_workers; /* Longest idle first. */
    struct scl_list spinning_waiters;
    struct scl_futex *wakes[MAX_WAKES];

    /* Under SOFTCL_SHUFFLE every event stays cheap, and a waiter runs any of them, so that the application's calls
     * alone decide what there is to choose from. Workers take over only when nothing has happened for a while. */
    bool shuffles, drains;
    uint64_t run_count, last_active_ns;
} scheduler;

/* A child process has none of the threads, and none of the events are valid there. */
__attribute__((constructor)) static void reset(void)
{
    scheduler = (struct scheduler){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
}

const struct scl_fork_handlers scl_scheduler_fork_handlers = {.in_child = reset};

static unsigned places_of(cl_event event)
{
    return event->parallel ? event->parallel->free_ranges : 1;
}

static void add_ready(struct scl_ready_queue *ready, cl_event event)
{
    event->ready_queue = ready;
    ready->places += places_of(event);
    scl_list_append(&ready->events, &event->in_ready);
}

void scl_scheduler_unqueue(cl_event event)
{
    if (!event->ready_queue)
        return;
    event->ready_queue->places -= places_of(event);
    scl_list_remove(&event->ready_queue->events, &event->in_ready);
    event->ready_queue = NULL;
}

static cl_event oldest_ready(const struct scl_ready_queue *ready)
{
    return ready->events.first ? SCL_ELEMENT(ready->events.first, struct _cl_event, in_ready) : NULL;
}

void scl_scheduler_make_ready(cl_event event, bool urgent)
{
    if (scheduler.shuffles) {
        urgent = false;
        scheduler.last_active_ns = scl_clock_now_ns();
    }
    scheduler.cheap_seen |= !urgent;
    add_ready(urgent ? &scheduler.urgent : &scheduler.cheap, event);
}

void scl_scheduler_share(cl_event event, struct scl_parallel_for *parallel)
{
    event->parallel = parallel;
    add_ready(&scheduler.ranges, event);
}

unsigned scl_scheduler_take_range(cl_event event)
{
    unsigned range = scl_parallel_for_take_range(event->parallel, sched_getcpu());
    scheduler.ranges.places--;
    if (event->parallel->free_ranges == 0)
        scl_scheduler_unqueue(event);
    return range;
}

static void hurry_cheap_events(void)
{
    for (cl_event event; !scheduler.shuffles && (event = oldest_ready(&scheduler.cheap));) {
        scl_scheduler_unqueue(event);
        add_ready(&scheduler.urgent, event);
    }
}

void scl_scheduler_expect(uint64_t cost_ns)
{
    scheduler.tiny_count += cost_ns < TINY_NS;
    if (cost_ns >= SCL_PARALLEL_NS)
        hurry_cheap_events();
}

static void park(struct thread *thread, struct scl_list *list)
{
    thread->parked = list;
    scl_list_append(list, &thread->in_parked);
}

static void stop_spinning(struct thread *thread)
{
    scheduler.spinning -= thread->spinning;
    thread->spinning = false;
}

static void unpark(struct thread *thread)
{
    if (thread->parked)
        scl_list_remove(thread->parked, &thread->in_parked);
    thread->parked = NULL;
    stop_spinning(thread);
    if (scheduler.watcher == thread)
        scheduler.watcher = NULL;
}

static void wake(struct thread *thread)
{
    unpark(thread);
    if (!scl_futex_set(&thread->futex))
        return;
    if (scheduler.wake_count < MAX_WAKES)
        scheduler.wakes[scheduler.wake_count++] = &thread->futex;
    else
        scl_futex_wake(&thread->futex);
}

static void call(struct thread *thread)
{
    thread->called = true;
    scheduler.coming++;
    wake(thread);
}

static cl_event find_shuffled(void)
{
    struct scl_link *link = scheduler.cheap.events.first;
    if (!link)
        return NULL;
    for (uint64_t i = scl_shuffle_mix(2, scheduler.run_count) % MIN(scheduler.cheap.places, SHUFFLE_CHOICES); i; i--)
        link = link->next;
    return SCL_ELEMENT(link, struct _cl_event, in_ready);
}

/* A ready event that the waiter cannot return without. */
static cl_event find_awaited(const struct waiter *waiter)
{
    if (scheduler.shuffles)
        return find_shuffled();
    if (waiter->goal->ready_queue)
        return waiter->goal;
    struct scl_link *link = waiter->last_sequence ? waiter->goal->queue->unfinished.first : NULL;
    for (int searched = 0; link && searched < MAX_SEARCH; searched++, link = link->next) {
        cl_event event = SCL_ELEMENT(link, struct _cl_event, in_queue);
        if (event->sequence > waiter->last_sequence || (searched > 0 && event->follows_all))
            break;
        if (event->ready_queue)
            return event;
    }
    return NULL;
}

static bool needs_thread(void)
{
    if (scheduler.running + scheduler.coming >= scheduler.units)
        return false;
    if (scheduler.urgent.places + scheduler.ranges.places > scheduler.coming)
        return true;
    return scheduler.cheap.places > 0 && !scheduler.watcher && scheduler.coming == 0;
}

static bool may_start_worker(void)
{
    return scheduler.worker_count < scheduler.units &&
           (!scheduler.refused_ns || scl_clock_now_ns() - scheduler.refused_ns > REFUSAL_NS);
}

/* Prefers threads that are still awake. Returns how many new workers to start. */
static unsigned call_threads(void)
{
    for (struct scl_link *link = scheduler.spinning_waiters.first, *next; link && needs_thread(); link = next) {
        struct waiter *waiter = SCL_ELEMENT(link, struct waiter, thread.in_parked);
        next = link->next;
        if (find_awaited(waiter))
            call(&waiter->thread);
    }
    while (scheduler.idle_workers.last && scheduler.wake_count < MAX_WAKES && needs_thread())
        call(SCL_ELEMENT(scheduler.idle_workers.last, struct thread, in_parked));
    unsigned starts = 0;
    while (!scheduler.idle_workers.last && starts < MAX_WAKES && needs_thread() && may_start_worker()) {
        scheduler.worker_count++;
        scheduler.coming++;
        starts++;
    }
    return starts;
}

static void *work_forever(void *unused);

static bool start_worker(void)
{
    return scl_thread_start("softcl-worker", work_forever, NULL);
}

void scl_scheduler_lock(void)
{
    pthread_mutex_lock(&scheduler.lock);
}

/* Returns how many workers could not be started. */
static unsigned call_and_unlock(void)
{
    unsigned starts = needs_thread() ? call_threads() : 0, wake_count = scheduler.wake_count;
    struct scl_futex *wakes[MAX_WAKES];
    for (unsigned i = 0; i < wake_count; i++)
        wakes[i] = scheduler.wakes[i];
    scheduler.wake_count = 0;
    pthread_mutex_unlock(&scheduler.lock);
    for (unsigned i = 0; i < wake_count; i++)
        scl_futex_wake(wakes[i]);
    while (starts > 0 && start_worker())
        starts--;
    return starts;
}

void scl_scheduler_unlock(void)
{
    for (unsigned refused; (refused = call_and_unlock()) > 0;) {
        scl_scheduler_lock();
        scheduler.coming -= refused;
        scheduler.worker_count -= refused;
        scheduler.refused_ns = scl_clock_now_ns();
    }
}

bool scl_scheduler_ensure_one(void)
{
    unsigned units = scl_machine()->compute_units;
    scl_placement_init();
    scl_scheduler_lock();
    if (scheduler.worker_count == 0 && start_worker()) {
        scheduler.units = units;
        scheduler.shuffles = scl_mode()->shuffles;
        scheduler.worker_count = 1;
        scheduler.coming++;
    }
    bool exists = scheduler.worker_count > 0;
    scl_scheduler_unlock();
    return exists;
}

void scl_scheduler_flush(void)
{
    scl_scheduler_lock();
    hurry_cheap_events();
    scl_scheduler_unlock();
}

static void unlock_and_drop(struct thread *thread)
{
    scl_execute_unlock(thread->ended);
    thread->ended = NULL;
}

static void run(struct thread *thread, cl_event event)
{
    scheduler.running++;
    scheduler.run_count += !event->parallel;
    thread->ended = scl_execute(event, thread->ended);
    scheduler.running--;
    if (scheduler.shuffles)
        scheduler.last_active_ns = scl_clock_now_ns();
}

/* Spinning must leave a CPU for each thread that runs, and when none does, for the application. */
static bool may_spin(unsigned reserved)
{
    return MAX(scheduler.running + scheduler.coming, reserved) + scheduler.spinning < scheduler.units;
}

/* Frees the lock while the thread spins or sleeps, for at most `sleep_ns` unless that is 0. */
static void rest(struct thread *thread, bool spin, uint64_t sleep_ns)
{
    scl_futex_reset(&thread->futex);
    thread->spinning = spin;
    scheduler.spinning += spin;
    unlock_and_drop(thread);
    if (spin)
        scl_futex_spin(&thread->futex, SPIN_NS);
    else
        scl_futex_sleep(&thread->futex, sleep_ns);
    scl_scheduler_lock();
    unpark(thread);
    scheduler.coming -= thread->called;
    thread->called = false;
}

static cl_event find_any(void)
{
    if (scheduler.running >= scheduler.units)
        return NULL;
    cl_event event = oldest_ready(&scheduler.urgent);
    event = event ? event : oldest_ready(&scheduler.ranges);
    if (!event && scheduler.drains) {
        event = find_shuffled();
        scheduler.drains = event != NULL;
    }
    /* Every worker may stay busy for long, and then none of them watches. */
    if (event && !scheduler.watcher)
        hurry_cheap_events();
    return event;
}

/* A worker that runs tiny commands while their thread enqueues more shares several cache lines with it for each, which
 * slows that thread by more than the commands cost. So such a stream is left to its own thread for a while. */
static void look_in(void)
{
    if (scheduler.shuffles)
        scheduler.drains = scheduler.running == 0 && scl_clock_now_ns() - scheduler.last_active_ns > SHUFFLE_QUIET_NS;
    bool streaming = scheduler.tiny_count >= STREAM_COUNT && ++scheduler.stream_looks < MAX_STREAM_LOOKS;
    scheduler.tiny_count = 0;
    if (streaming)
        return;
    scheduler.stream_looks = 0;
    hurry_cheap_events();
}

/* Returns whether the worker was called. */
static bool idle(struct thread *worker, bool expects_more)
{
    bool spin = expects_more && may_spin(1);
    bool watch = !scheduler.watcher && (spin || scheduler.cheap_seen || scheduler.cheap.places > 0);
    if (watch) {
        scheduler.watcher = worker;
        scheduler.cheap_seen &= spin;
    }
    park(worker, &scheduler.idle_workers);
    rest(worker, spin, watch ? WATCH_NS : 0);
    bool called = scl_futex_is_set(&worker->futex);
    if (watch && !called)
        look_in();
    return called;
}

static void *work_forever(void *unused)
{
    struct thread worker = {0};
    scl_stack_allow_switching();
    scl_scheduler_lock();
    scheduler.coming--;
    /* One that was called but came too late spins as well, to be in time for the next command. None does while the
     * application keeps leaving longer gaps than a spin would bridge. */
    unsigned long_gaps = 0;
    uint64_t idle_since_ns = 0;
    for (bool expects_more = false;;) {
        cl_event event = find_any();
        if (event) {
            run(&worker, event);
            expects_more = true;
            continue;
        }
        idle_since_ns = expects_more ? scl_clock_now_ns() : idle_since_ns;
        expects_more = idle(&worker, expects_more && long_gaps < MOST_FUTILE_SPINS);
        if (expects_more)
            long_gaps = scl_clock_now_ns() - idle_since_ns < 2 * SPIN_NS ? 0 : MIN(long_gaps + 1, MOST_FUTILE_SPINS);
    }
    return unused;
}

void scl_scheduler_release_waiters(cl_event event)
{
    for (struct scl_link *link = event->waiters.first; link; link = link->next) {
        struct waiter *waiter = SCL_ELEMENT(link, struct waiter, in_event);
        waiter->goal = NULL;
        if (waiter->resting)
            wake(&waiter->thread);
    }
    event->waiters = (struct scl_list){0};
}

static bool fits_stack(cl_event event)
{
    return !event->command || !event->command->stack_bytes ||
           event->command->stack_bytes <= scl_stack_available_bytes();
}

static void continue_waiting(void *waiter);

/* Frees the lock while a proxy thread waits in this thread's place. Without one, the workers must do. */
static void hand_over(struct waiter *waiter)
{
    unlock_and_drop(&waiter->thread);
    bool has_waited = scl_proxy_call(SCL_STACK_ANY, continue_waiting, waiter);
    scl_scheduler_lock();
    waiter->lacks_proxy = !has_waited;
}

static void help_until_goal(struct waiter *waiter)
{
    for (bool expects_more = true; waiter->goal;) {
        cl_event event = find_awaited(waiter);
        /* It starts what nobody has, so that another queue's long kernel cannot hold it up, but joins only if a CPU
         * is free. */
        bool is_wanted = event && (!event->parallel || scheduler.running < scheduler.units);
        if (is_wanted && fits_stack(event)) {
            run(&waiter->thread, event);
            expects_more = true;
            continue;
        }
        if (is_wanted && !waiter->lacks_proxy) {
            hand_over(waiter);
            continue;
        }
        hurry_cheap_events();
        bool spin = expects_more && !waiter->lacks_proxy && may_spin(0);
        if (spin)
            park(&waiter->thread, &scheduler.spinning_waiters);
        waiter->resting = true;
        rest(&waiter->thread, spin, 0);
        waiter->resting = false;
        expects_more = scl_futex_is_set(&waiter->thread.futex);
    }
}

static void continue_waiting(void *argument)
{
    struct waiter *waiter = argument;
    scl_scheduler_lock();
    help_until_goal(waiter);
    unlock_and_drop(&waiter->thread);
}

static void wait_for_goal(struct waiter *waiter)
{
    scl_list_append(&waiter->goal->waiters, &waiter->in_event);
    help_until_goal(waiter);
}

cl_int scl_scheduler_wait(cl_event event)
{
    if (event->status <= CL_COMPLETE)
        return event->status;
    struct waiter waiter = {.goal = event};
    scl_scheduler_lock();
    waiter.last_sequence = event->follows_all ? event->sequence : 0;
    if (event->status > CL_COMPLETE)
        wait_for_goal(&waiter);
    unlock_and_drop(&waiter.thread);
    return event->status;
}

static cl_event newest_unfinished(cl_command_queue queue, uint64_t last_sequence)
{
    for (struct scl_link *link = queue->unfinished.last; link; link = link->previous) {
        cl_event event = SCL_ELEMENT(link, struct _cl_event, in_queue);
        if (event->sequence <= last_sequence)
            return event;
    }
    return NULL;
}

void scl_scheduler_finish(cl_command_queue queue)
{
    scl_scheduler_lock();
    struct waiter waiter = {.last_sequence = queue->submitted_count};
    while ((waiter.goal = newest_unfinished(queue, waiter.last_sequence)))
        wait_for_goal(&waiter);
    unlock_and_drop(&waiter.thread);
}
