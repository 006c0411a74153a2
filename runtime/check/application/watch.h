/* A *watch* looks for the host's accesses to some memory. It is *armed*, with protections or seals, only while no
 * command that uses the memory is running. A running command has a *claim* on each such range. Requires the lock. */
#pragma once

#include "runtime/base/list.h"
#include "runtime/check/application/protection.h"

struct scl_watch;

struct scl_claim {
    struct scl_range range;
    bool writes;
    const struct scl_watch *through; /* The watch of the object that the command names, or NULL. */
    struct scl_link link;
};

/* Each but `arm` may be NULL. */
struct scl_watch_hooks {
    /* Sets its seals, and adds protections with the watch as their owner. */
    void (*arm)(struct scl_watch *watch);

    /* A claim has been made on its memory, and the protections are lifted. */
    void (*disturb)(struct scl_watch *watch, const struct scl_claim *claim);

    /* The host has touched a protected page, in this call. */
    void (*trip)(struct scl_watch *watch, const struct scl_incident *incident, uint32_t call);

    /* The host has learnt that commands have ended. It may stop its own watch. */
    void (*review)(struct scl_watch *watch);

    /* It has been stopped to make room for another. */
    void (*evict)(struct scl_watch *watch);
};

struct scl_watch {
    const struct scl_watch_hooks *hooks;
    struct scl_range bounds;
    bool allows_reads; /* Commands that only read do not disturb it. */
    bool is_due;       /* It is to be armed as soon as nothing has a claim on it. */
    bool is_armed, is_started;
    struct scl_link link;
};

/* Makes it due. It takes effect with scl_watch_settle. */
void scl_watch_start(struct scl_watch *watch);

/* Both lift its protections, and deliver its incidents. After the first it is due. */
void scl_watch_renew(struct scl_watch *watch);
void scl_watch_stop(struct scl_watch *watch);

/* Returns the newest watch for which `matches` is true, or NULL. */
struct scl_watch *scl_watch_find(bool (*matches)(const struct scl_watch *, const void *), const void *argument);

/* A claim must not move until it is withdrawn. */
void scl_watch_claim(struct scl_claim *claim);
void scl_watch_withdraw(struct scl_claim *claim);

/* Delivers the incidents, and arms what is due and has no claim on it. */
void scl_watch_settle(void);

void scl_watch_review_all(void);

/* Whether an `arm` may protect and seal so many bytes. Watching gets about an eighth of the process's time, so that a
 * stream of small commands on a large buffer stays quick. */
bool scl_watch_can_afford(uint64_t protected_bytes, uint64_t sealed_bytes);

/* The same for time that only makes watching likelier to succeed, and must leave some for it. */
bool scl_watch_can_spend(uint64_t cost_ns);

/* For a child process, once the protections are lifted. */
void scl_watch_abandon_all(void);
