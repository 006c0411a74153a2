/* Keeps the table of protected pages. Nothing allocates under its lock, which the handler takes. */
#include "runtime/check/application/protection.h"

#include "runtime/arch/arch.h"
#include "runtime/process/fault.h"
#include "runtime/process/thread.h"

#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* Each span splits a mapping, and a process may have only so many. */
enum { MOST_SPANS = 2048, MOST_INCIDENTS = 64, RETRY_SLOTS = 64 };

struct span {
    void *owner;
    struct scl_range pages;
    bool allows_reads;
};

/* Guards the rest. It checks its owner, since a handler of the application's may fault while it is held. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static struct span spans[MOST_SPANS];
static size_t span_count;
static struct scl_incident incidents[MOST_INCIDENTS];
static atomic_size_t incident_count; /* May be read without the lock. */
static uint64_t lift_count;
static struct retry {
    pid_t thread;
    uint64_t lift_count;
} retries[RETRY_SLOTS];

/* The thread that reports. */
static void (*deliver_incidents)(void);
static sem_t has_incident;
static atomic_bool is_started, is_stuck;
static _Atomic uint64_t posted_count, delivered_count; /* They only rise. */

void scl_protection_init(void (*deliver)(void))
{
    deliver_incidents = deliver;
    sem_init(&has_incident, false, 0);
}

static void *deliver_forever(void *unused)
{
    for (;;) {
        if (sem_wait(&has_incident) != 0)
            continue;
        uint64_t count = posted_count;
        deliver_incidents();
        delivered_count = count;
    }
    return unused;
}

/* This thread may hold a lock that the report needs. After one wait in vain, there are no more. */
static void await_delivery(void)
{
    enum { NAP_NS = 200000, MOST_NAPS = 10000 };
    uint64_t count = ++posted_count;
    sem_post(&has_incident);
    for (int naps = 0; is_started && !is_stuck && delivered_count < count; naps++) {
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
        if (naps == MOST_NAPS)
            is_stuck = true;
    }
}

struct scl_range scl_protection_pages_within(struct scl_range range)
{
    uint64_t mask = (uint64_t)getpagesize() - 1, start = (range.start + mask) & ~mask, end = range.end & ~mask;
    return start < end ? (struct scl_range){start, end} : (struct scl_range){0};
}

struct scl_range scl_protection_pages_around(struct scl_range range)
{
    uint64_t mask = (uint64_t)getpagesize() - 1;
    return (struct scl_range){range.start & ~mask, (range.end + mask) & ~mask};
}

static bool protect(struct scl_range pages, int rights)
{
    return mprotect((void *)pages.start, pages.end - pages.start, rights) == 0; // NOLINT(performance-no-int-to-ptr)
}

static void lift(const void *owner)
{
    for (size_t i = span_count; i-- > 0;)
        if (spans[i].owner == owner) {
            protect(spans[i].pages, PROT_READ | PROT_WRITE);
            spans[i] = spans[--span_count];
            lift_count++;
        }
}

static void trace(struct scl_incident *incident, const void *context)
{
    enum { HANDLER_FRAMES = 8 };
    void *stack[HANDLER_FRAMES + SCL_STACK_MOST_FRAMES];
    size_t count = (size_t)backtrace(stack, HANDLER_FRAMES + SCL_STACK_MOST_FRAMES), first = 0;
    uintptr_t at = scl_arch_interrupted_at(context);
    while (first < count && (uintptr_t)stack[first] != at)
        first++;
    /* Like the return addresses, it must lie after its instruction's first byte. */
    incident->stack[incident->frame_count++] = (void *)(at + 1); // NOLINT(performance-no-int-to-ptr)
    while (++first < count && incident->frame_count < SCL_STACK_MOST_FRAMES)
        incident->stack[incident->frame_count++] = stack[first];
}

/* Another thread may have lifted the protection since the fault. A true fault comes again with no lifting between. */
static bool deserves_retry(void)
{
    pid_t thread = gettid();
    struct retry *retry = &retries[thread % RETRY_SLOTS];
    bool is_repeated = lift_count == 0 || (retry->thread == thread && retry->lift_count == lift_count);
    *retry = (struct retry){thread, lift_count};
    return !is_repeated;
}

static const struct span *find_span(uint64_t address, bool writes)
{
    for (const struct span *span = spans; span < spans + span_count; span++)
        if (span->pages.start <= address && address < span->pages.end && (writes || !span->allows_reads))
            return span;
    return NULL;
}

static bool claim(uintptr_t address, const void *context, bool is_in_kernel)
{
    int error = errno;
    struct scl_incident incident = {.address = address, .writes = scl_arch_fault_writes(context)};
    bool is_locked = pthread_mutex_lock(&lock) == 0;
    const struct span *span = find_span(address, incident.writes);
    bool is_claimed = span || deserves_retry();
    if (span) {
        incident.owner = span->owner;
        lift(incident.owner);
    }
    bool is_kept = span && !is_in_kernel && incident_count < MOST_INCIDENTS;
    if (is_kept) {
        trace(&incident, context);
        incidents[incident_count++] = incident;
    }
    if (is_locked)
        pthread_mutex_unlock(&lock);
    if (is_kept && is_locked)
        await_delivery();
    errno = error;
    return is_claimed;
}

void scl_protection_add(void *owner, struct scl_range pages, bool allows_reads)
{
    if (pages.start >= pages.end || !scl_fault_intercept(claim))
        return;
    if (!atomic_exchange(&is_started, true))
        is_started = scl_thread_start("softcl-checker", deliver_forever, NULL);
    pthread_mutex_lock(&lock);
    if (span_count < MOST_SPANS && protect(pages, allows_reads ? PROT_READ : PROT_NONE))
        spans[span_count++] = (struct span){owner, pages, allows_reads};
    pthread_mutex_unlock(&lock);
}

void scl_protection_lift(const void *owner)
{
    pthread_mutex_lock(&lock);
    lift(owner);
    pthread_mutex_unlock(&lock);
}

bool scl_protection_take_incident(struct scl_incident *incident)
{
    if (incident_count == 0)
        return false;
    pthread_mutex_lock(&lock);
    bool has_one = incident_count > 0;
    if (has_one) {
        *incident = incidents[0];
        memmove(incidents, incidents + 1, --incident_count * sizeof *incidents);
    }
    pthread_mutex_unlock(&lock);
    return has_one;
}

static void lock_table(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_table(void)
{
    pthread_mutex_unlock(&lock);
}

/* The child's copy of the memory is its own, and no command will touch it. */
static void lift_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    while (span_count)
        protect(spans[--span_count].pages, PROT_READ | PROT_WRITE);
    incident_count = 0;
    is_started = false;
}

const struct scl_fork_handlers scl_protection_fork_handlers = {lock_table, unlock_table, lift_in_child};
