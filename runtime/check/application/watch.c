/* Keeps the watches and the claims apart. */
#include "runtime/check/application/watch.h"

#include "runtime/base/clock.h"

#include <sys/param.h>

enum {
    MOST_WATCHES = 512, /* Each claim looks at them all. */
    /* Arming and disarming together, roughly. */
    ARMING_NS = 8000,
    PROTECTED_BYTES_PER_NS = 64,
    SEALED_BYTES_PER_NS = 2,
    TIME_FRACTION = 8,
    MOST_CREDIT_NS = 500000000,
};

static struct scl_list watches; /* Least recently started first. */
static struct scl_list claims;
static size_t watch_count;
static bool has_due;

static struct scl_watch *watch_at(struct scl_link *link)
{
    return SCL_ELEMENT(link, struct scl_watch, link);
}

static void deliver_incidents(void)
{
    for (struct scl_incident incident; scl_protection_take_incident(&incident);) {
        struct scl_watch *watch = incident.owner;
        watch->hooks->trip(watch, &incident, scl_calls_add("", NULL, incident.stack, incident.frame_count));
    }
}

static void disarm(struct scl_watch *watch)
{
    if (watch->is_armed)
        scl_protection_lift(watch);
    watch->is_armed = false;
    deliver_incidents();
}

void scl_watch_stop(struct scl_watch *watch)
{
    if (!watch->is_started)
        return;
    disarm(watch);
    scl_list_remove(&watches, &watch->link);
    watch_count--;
    watch->is_started = false;
}

void scl_watch_start(struct scl_watch *watch)
{
    if (watch->is_started) {
        scl_list_remove(&watches, &watch->link);
    } else if (watch_count++ == MOST_WATCHES) {
        struct scl_watch *oldest = watch_at(watches.first);
        scl_watch_stop(oldest);
        if (oldest->hooks->evict)
            oldest->hooks->evict(oldest);
    }
    scl_list_append(&watches, &watch->link);
    watch->is_started = true;
    watch->is_due = !watch->is_armed;
    has_due = true;
}

void scl_watch_renew(struct scl_watch *watch)
{
    disarm(watch);
    watch->is_due = has_due = true;
}

struct scl_watch *scl_watch_find(bool (*matches)(const struct scl_watch *, const void *), const void *argument)
{
    for (struct scl_link *link = watches.last; link; link = link->previous)
        if (matches(watch_at(link), argument))
            return watch_at(link);
    return NULL;
}

static bool disturbs(const struct scl_claim *claim, const struct scl_watch *watch)
{
    return scl_range_overlaps(claim->range, watch->bounds) && (claim->writes || !watch->allows_reads);
}

void scl_watch_claim(struct scl_claim *claim)
{
    scl_list_append(&claims, &claim->link);
    for (struct scl_link *link = watches.first; link; link = link->next) {
        struct scl_watch *watch = watch_at(link);
        if (!disturbs(claim, watch))
            continue;
        scl_watch_renew(watch);
        if (watch->hooks->disturb)
            watch->hooks->disturb(watch, claim);
    }
}

void scl_watch_withdraw(struct scl_claim *claim)
{
    scl_list_remove(&claims, &claim->link);
}

static bool is_claimed(const struct scl_watch *watch)
{
    for (struct scl_link *link = claims.first; link; link = link->next)
        if (disturbs(SCL_ELEMENT(link, struct scl_claim, link), watch))
            return true;
    return false;
}

void scl_watch_settle(void)
{
    deliver_incidents();
    if (!has_due)
        return;
    has_due = false;
    for (struct scl_link *link = watches.last; link; link = link->previous) {
        struct scl_watch *watch = watch_at(link);
        if (watch->is_due && is_claimed(watch)) {
            has_due = true;
        } else if (watch->is_due) {
            watch->is_due = false;
            watch->is_armed = true;
            watch->hooks->arm(watch);
        }
    }
}

void scl_watch_review_all(void)
{
    for (struct scl_link *link = watches.first, *next; link; link = next) {
        next = link->next;
        if (watch_at(link)->hooks->review)
            watch_at(link)->hooks->review(watch_at(link));
    }
    scl_watch_settle();
}

static bool spend(uint64_t cost_ns, int64_t reserve_ns)
{
    static int64_t credit_ns;
    static uint64_t credited_ns;
    uint64_t now_ns = scl_clock_now_ns();
    credit_ns =
        credited_ns ? MIN(credit_ns + (int64_t)(now_ns - credited_ns) / TIME_FRACTION, MOST_CREDIT_NS) : MOST_CREDIT_NS;
    credited_ns = now_ns;
    if (credit_ns <= reserve_ns)
        return false;
    credit_ns -= (int64_t)cost_ns;
    return true;
}

bool scl_watch_can_afford(uint64_t protected_bytes, uint64_t sealed_bytes)
{
    return spend(ARMING_NS + protected_bytes / PROTECTED_BYTES_PER_NS + sealed_bytes / SEALED_BYTES_PER_NS, 0);
}

bool scl_watch_can_spend(uint64_t cost_ns)
{
    return spend(cost_ns, MOST_CREDIT_NS / 2);
}

void scl_watch_abandon_all(void)
{
    static struct scl_link *volatile inherited; /* So that no leak checker misses them. */
    inherited = watches.first ? watches.first : inherited;
    for (struct scl_link *link = watches.first; link; link = link->next)
        watch_at(link)->is_started = watch_at(link)->is_armed = false;
    watches = claims = (struct scl_list){0};
    watch_count = 0;
}
