/* The order among commands that the application has guaranteed, whatever order they ran in.
 *
 * A command is a *node*, which names the nodes that it waits for. Once those have ended it is *placed*: it takes the
 * next position on a *chain* of commands that follow each other, and gets a vector clock with the latest command of
 * each other chain that precedes it.
 *
 * The host is not a chain. When it learns that a command has ended, that command and all before it are marked with the
 * time, and precede whatever is enqueued later. So clocks hold only what the host has not waited for. All of the host's
 * threads count as one, since the driver cannot see how they order each other.
 *
 * Every function requires the lock of runtime/check/application/lock.h. A shortage of memory, or over a thousand
 * unordered commands, makes up some order. That can hide a race, and never reports one.
 */
#pragma once

#include "runtime/base/list.h"

#include <stdbool.h>
#include <stdint.h>

/* What is kept of a command for as long as anything refers to it. */
struct scl_stamp {
    size_t references;
    uint64_t serial; /* In the order of enqueuing. */
    uint32_t call;
    struct scl_timeline *timeline; /* Retained, or NULL. */
    struct scl_chain *chain;       /* NULL until it is placed. */
    uint64_t position;
    uint64_t known_at; /* UINT64_MAX until the host knows that it has ended. */
    struct scl_link in_unknown;
};

struct scl_nodes {
    struct scl_node **list; /* Retained. */
    size_t count, capacity;
};

struct scl_node {
    size_t references;
    struct scl_stamp *stamp;
    uint64_t enqueued_at;
    uint64_t horizon;         /* What the host knew by this time precedes it. */
    uint64_t learnt_at;       /* Like the stamp's time, but for all that precedes it too. */
    struct scl_nodes awaited; /* Until it is placed. */
    struct scl_clock *before, *after;
    bool is_on_spine, is_placed, has_ended;
    struct scl_link in_unfinished;
};

/* The order within a queue. */
struct scl_timeline {
    size_t references;
    struct scl_chain *spine;   /* Of its commands that follow all earlier ones. */
    struct scl_nodes frontier; /* Every command precedes or is one of these, unless the host has waited for it. */
    struct scl_node *barrier;
    size_t thinned_count, enqueued_count; /* The frontier's size when it was last thinned out, and commands since. */
    uint64_t flushed_serial;
    bool is_replay; /* Of a command buffer, whose commands follow the host only through its first barrier. */
    bool has_gaps;  /* Memory ran out. */
};

/* Both return NULL without memory. */
struct scl_timeline *scl_order_create_timeline(bool is_replay);
struct scl_node *scl_order_create_node(uint32_t call);

/* Accepts NULL. */
void scl_order_close_timeline(struct scl_timeline *timeline);
void scl_order_flush(struct scl_timeline *timeline);

struct scl_node *scl_order_retain(struct scl_node *node);
struct scl_stamp *scl_order_retain_stamp(struct scl_stamp *stamp);

/* Both accept NULL. */
void scl_order_release(struct scl_node *node);
void scl_order_release_stamp(struct scl_stamp *stamp);

/* These three say what a node waits for, before it is placed. */
void scl_order_follow(struct scl_node *node, struct scl_node *earlier);
void scl_order_follow_timeline(struct scl_node *node, const struct scl_timeline *timeline);
void scl_order_enqueue(struct scl_node *node, struct scl_timeline *timeline, bool follows_all, bool precedes_all);

/* Makes it follow all that the host knows now. A user event needs no more than that, and is never placed. */
void scl_order_follow_host(struct scl_node *node);

/* Requires: all that it waits for is placed. Does nothing if it is placed itself. */
void scl_order_place(struct scl_node *node);

/* Places it too. It will touch no more memory. */
void scl_order_end(struct scl_node *node);

/* `node` is placed. A command precedes itself. */
bool scl_order_precedes(const struct scl_stamp *stamp, const struct scl_node *node);

static inline bool scl_order_is_known(const struct scl_stamp *stamp)
{
    return stamp->known_at != UINT64_MAX;
}

/* Whether it precedes every command that has yet to end or to be enqueued. */
bool scl_order_is_past(const struct scl_stamp *stamp);

/* The host learns that all before a placed node has ended, and perhaps the node too. Returns one of these that nobody
 * has flushed, or NULL. */
const struct scl_stamp *scl_order_learn(struct scl_node *node, bool includes_it);

/* The host may have learnt of any command that has begun. */
void scl_order_learn_all(void);

/* For a child process, in which the parent's commands never end. */
void scl_order_abandon_unfinished(void);
