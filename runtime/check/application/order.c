/* Keeps the chains and the clocks. A clock is shared for as long as commands only extend one chain. */
#include "runtime/check/application/order.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MOST_UNORDERED = 1024 };

struct scl_chain {
    size_t references;
    uint64_t serial, length;
    bool is_spine;           /* Of a queue that still exists, so no other may extend it. */
    struct scl_list unknown; /* Its stamps that exist and are not known, by position. */
    struct scl_link in_active;
    struct scl_stamp *latest; /* Only while clocks are joined. */
};

/* Constant but for its counts. */
struct scl_clock {
    size_t references, count;
    size_t extended_count;      /* So many of the first stamps are known not to end a chain that is free. */
    uint64_t joined_for;        /* The last join that took it in. */
    struct scl_stamp *stamps[]; /* Retained, by their chains' serials. */
};

static uint64_t now, serial;
static struct scl_list unfinished; /* Nodes that were enqueued, oldest first. */
static struct scl_list active;     /* Chains with stamps that are not known. */

static void release_chain(struct scl_chain *chain)
{
    if (chain && --chain->references == 0)
        free(chain);
}

static struct scl_chain *create_chain(void)
{
    struct scl_chain *chain = calloc(1, sizeof *chain);
    if (chain)
        chain->serial = ++serial;
    return chain;
}

static void release_timeline(struct scl_timeline *timeline)
{
    if (timeline && --timeline->references == 0)
        free(timeline);
}

static void leave_unknown(struct scl_stamp *stamp)
{
    scl_list_remove(&stamp->chain->unknown, &stamp->in_unknown);
    if (!stamp->chain->unknown.first)
        scl_list_remove(&active, &stamp->chain->in_active);
}

struct scl_stamp *scl_order_retain_stamp(struct scl_stamp *stamp)
{
    stamp->references++;
    return stamp;
}

void scl_order_release_stamp(struct scl_stamp *stamp)
{
    if (!stamp || --stamp->references)
        return;
    if (stamp->chain && !scl_order_is_known(stamp))
        leave_unknown(stamp);
    release_chain(stamp->chain);
    release_timeline(stamp->timeline);
    free(stamp);
}

static struct scl_clock *retain_clock(struct scl_clock *clock)
{
    if (clock)
        clock->references++;
    return clock;
}

static void release_clock(struct scl_clock *clock)
{
    if (!clock || --clock->references)
        return;
    for (size_t i = 0; i < clock->count; i++)
        scl_order_release_stamp(clock->stamps[i]);
    free(clock);
}

struct scl_node *scl_order_create_node(uint32_t call)
{
    struct scl_node *node = malloc(sizeof *node);
    struct scl_stamp *stamp = node ? malloc(sizeof *stamp) : NULL;
    if (!stamp) {
        free(node);
        return NULL;
    }
    *stamp = (struct scl_stamp){1, ++serial, call, .known_at = UINT64_MAX};
    *node = (struct scl_node){1, stamp, .learnt_at = UINT64_MAX};
    return node;
}

struct scl_node *scl_order_retain(struct scl_node *node)
{
    node->references++;
    return node;
}

// NOLINTBEGIN(misc-no-recursion): a node that is released has been placed, or waits only for nodes that others hold.
static void clear(struct scl_nodes *nodes)
{
    for (size_t i = 0; i < nodes->count; i++)
        scl_order_release(nodes->list[i]);
    free((void *)nodes->list);
    *nodes = (struct scl_nodes){0};
}

void scl_order_release(struct scl_node *node)
{
    if (!node || --node->references)
        return;
    clear(&node->awaited);
    release_clock(node->before);
    release_clock(node->after);
    scl_order_release_stamp(node->stamp);
    free(node);
}
// NOLINTEND(misc-no-recursion)

static bool append(struct scl_nodes *nodes, struct scl_node *node)
{
    if (nodes->count == nodes->capacity) {
        void *grown = reallocarray((void *)nodes->list, 2 * nodes->capacity + 2, sizeof(void *));
        if (!grown)
            return false;
        nodes->list = (struct scl_node **)grown;
        nodes->capacity = 2 * nodes->capacity + 2;
    }
    nodes->list[nodes->count++] = scl_order_retain(node);
    return true;
}

/* Marks a chain up to a position. Returns one of those stamps that nobody has flushed, or else `unflushed`. */
static const struct scl_stamp *mark(struct scl_chain *chain, uint64_t position, uint64_t time,
                                    const struct scl_stamp *unflushed)
{
    while (chain->unknown.first) {
        struct scl_stamp *stamp = SCL_ELEMENT(chain->unknown.first, struct scl_stamp, in_unknown);
        if (stamp->position > position)
            break;
        leave_unknown(stamp);
        stamp->known_at = time;
        if (stamp->timeline && stamp->serial > stamp->timeline->flushed_serial)
            unflushed = stamp;
    }
    return unflushed;
}

static const struct scl_stamp *mark_all(struct scl_node *node, bool includes_it, uint64_t time)
{
    const struct scl_stamp *unflushed = NULL;
    if (node->learnt_at != UINT64_MAX || !node->stamp->chain)
        return NULL;
    for (size_t i = 0; node->before && i < node->before->count; i++)
        unflushed = mark(node->before->stamps[i]->chain, node->before->stamps[i]->position, time, unflushed);
    node->learnt_at = includes_it ? now : UINT64_MAX;
    return mark(node->stamp->chain, node->stamp->position - !includes_it, time, unflushed);
}

const struct scl_stamp *scl_order_learn(struct scl_node *node, bool includes_it)
{
    const struct scl_stamp *unflushed = mark_all(node, includes_it, ++now);
    if (node->horizon == UINT64_MAX)
        scl_order_learn_all();
    return unflushed;
}

void scl_order_learn_all(void)
{
    for (now++; active.first;)
        mark(SCL_ELEMENT(active.first, struct scl_chain, in_active), UINT64_MAX, now, NULL);
}

struct scl_timeline *scl_order_create_timeline(bool is_replay)
{
    struct scl_timeline *timeline = malloc(sizeof *timeline);
    struct scl_chain *spine = timeline ? create_chain() : NULL;
    if (!spine) {
        free(timeline);
        return NULL;
    }
    spine->references = 1;
    spine->is_spine = true;
    *timeline = (struct scl_timeline){.references = 1, .spine = spine, .is_replay = is_replay};
    timeline->flushed_serial = is_replay ? UINT64_MAX : 0;
    return timeline;
}

void scl_order_close_timeline(struct scl_timeline *timeline)
{
    if (!timeline)
        return;
    clear(&timeline->frontier);
    scl_order_release(timeline->barrier);
    timeline->spine->is_spine = false;
    release_chain(timeline->spine);
    timeline->flushed_serial = UINT64_MAX;
    release_timeline(timeline);
}

void scl_order_flush(struct scl_timeline *timeline)
{
    timeline->flushed_serial = serial;
}

void scl_order_follow(struct scl_node *node, struct scl_node *earlier)
{
    if (!append(&node->awaited, earlier))
        node->horizon = UINT64_MAX;
}

void scl_order_follow_timeline(struct scl_node *node, const struct scl_timeline *timeline)
{
    for (size_t i = 0; i < timeline->frontier.count; i++)
        scl_order_follow(node, timeline->frontier.list[i]);
    if (timeline->has_gaps)
        node->horizon = UINT64_MAX;
}

void scl_order_follow_host(struct scl_node *node)
{
    node->horizon = MAX(node->horizon, now);
}

/* Leaves out what the host has waited for. If too many have ended without that, the oldest count as ended long ago. */
static void thin_out(struct scl_nodes *frontier)
{
    size_t ended_count = 0, kept = 0;
    for (size_t i = frontier->count; i-- > 0;)
        if (frontier->list[i]->has_ended && ++ended_count > MOST_UNORDERED)
            mark_all(frontier->list[i], true, 0);
    for (size_t i = 0; i < frontier->count; i++) {
        if (frontier->list[i]->learnt_at == UINT64_MAX)
            frontier->list[kept++] = frontier->list[i];
        else
            scl_order_release(frontier->list[i]);
    }
    frontier->count = kept;
}

void scl_order_enqueue(struct scl_node *node, struct scl_timeline *timeline, bool follows_all, bool precedes_all)
{
    struct scl_nodes *frontier = &timeline->frontier;
    timeline->references++;
    node->stamp->timeline = timeline;
    node->stamp->serial = ++serial;
    node->is_on_spine = follows_all;
    node->enqueued_at = timeline->is_replay ? 0 : now;
    node->horizon = MAX(node->horizon, node->enqueued_at);
    scl_list_append(&unfinished, &node->in_unfinished);
    if (follows_all) {
        scl_order_follow_timeline(node, timeline);
        while (frontier->count)
            scl_order_release(frontier->list[--frontier->count]);
    } else if (timeline->barrier) {
        scl_order_follow(node, timeline->barrier);
    }
    if (++timeline->enqueued_count > MAX(timeline->thinned_count, 16)) {
        thin_out(frontier);
        timeline->thinned_count = frontier->count;
        timeline->enqueued_count = 0;
    }
    timeline->has_gaps |= !append(frontier, node);
    if (precedes_all) {
        scl_order_release(timeline->barrier);
        timeline->barrier = scl_order_retain(node);
    }
}

bool scl_order_precedes(const struct scl_stamp *stamp, const struct scl_node *node)
{
    if (stamp == node->stamp || stamp->known_at <= node->horizon)
        return true;
    if (!stamp->chain)
        return false;
    if (stamp->chain == node->stamp->chain)
        return stamp->position <= node->stamp->position;
    for (size_t first = 0, end = node->before ? node->before->count : 0; first < end;) {
        size_t middle = first + (end - first) / 2;
        const struct scl_stamp *latest = node->before->stamps[middle];
        if (latest->chain == stamp->chain)
            return stamp->position <= latest->position;
        if (latest->chain->serial < stamp->chain->serial)
            first = middle + 1;
        else
            end = middle;
    }
    return false;
}

bool scl_order_is_past(const struct scl_stamp *stamp)
{
    return stamp->known_at <=
           (unfinished.first ? SCL_ELEMENT(unfinished.first, struct scl_node, in_unfinished)->enqueued_at : now);
}

/* Collects a stamp for each chain, and leaves the latest of that chain in the chain itself. */
static void take_in(struct scl_clock *clock, struct scl_stamp *stamp, uint64_t horizon)
{
    struct scl_chain *chain = stamp->chain;
    if (!chain || stamp->known_at <= horizon)
        return;
    if (!chain->latest)
        clock->stamps[clock->count++] = stamp;
    if (!chain->latest || chain->latest->position < stamp->position)
        chain->latest = stamp;
}

static int compare_chains(const void *left, const void *right)
{
    uint64_t a = (*(struct scl_stamp *const *)left)->chain->serial,
             b = (*(struct scl_stamp *const *)right)->chain->serial;
    return (a > b) - (a < b);
}

static struct scl_clock *settle(struct scl_clock *clock)
{
    qsort((void *)clock->stamps, clock->count, sizeof(void *), compare_chains);
    size_t surplus = clock->count > MOST_UNORDERED ? clock->count - MOST_UNORDERED : 0, kept = 0;
    for (size_t i = 0; i < clock->count; i++) {
        struct scl_chain *chain = clock->stamps[i]->chain;
        /* One that is known must stay, since its time may be beyond the horizon. */
        if (i < surplus && !scl_order_is_known(chain->latest))
            mark(chain, chain->latest->position, 0, NULL);
        clock->stamps[kept] = chain->latest;
        kept += chain->latest->known_at != 0;
        chain->latest = NULL;
    }
    clock->count = kept;
    for (size_t i = 0; i < kept; i++)
        scl_order_retain_stamp(clock->stamps[i]);
    struct scl_clock *shrunk = realloc(clock, sizeof *clock + kept * sizeof(void *));
    return shrunk ? shrunk : clock;
}

/* The clock of what comes right after all these nodes. Returns NULL without memory. */
static struct scl_clock *join(struct scl_node *const *nodes, size_t count, uint64_t horizon)
{
    size_t most = count;
    serial++;
    for (size_t i = 0; i < count; i++)
        if (nodes[i]->before && nodes[i]->before->joined_for != serial) {
            nodes[i]->before->joined_for = serial;
            most += nodes[i]->before->count;
        }
    struct scl_clock *clock = malloc(sizeof *clock + most * sizeof(void *));
    if (!clock)
        return NULL;
    *clock = (struct scl_clock){.references = 1};
    for (size_t i = 0; i < count; i++) {
        struct scl_clock *before = nodes[i]->before;
        take_in(clock, nodes[i]->stamp, horizon);
        for (size_t j = 0; before && before->joined_for && j < before->count; j++)
            take_in(clock, before->stamps[j], horizon);
        if (before)
            before->joined_for = 0;
    }
    return settle(clock);
}

static bool ends_free_chain(const struct scl_stamp *stamp)
{
    return stamp->chain && !stamp->chain->is_spine && stamp->position == stamp->chain->length;
}

/* Reuses a chain where it can, so that there are about as many as commands that can run at once. */
static struct scl_chain *find_chain(struct scl_clock *clock)
{
    for (; clock && clock->extended_count < clock->count; clock->extended_count++)
        if (ends_free_chain(clock->stamps[clock->extended_count]))
            return clock->stamps[clock->extended_count]->chain;
    return create_chain();
}

/* Leaves out the awaited nodes that add nothing, where that is quick to see. */
static void reduce(struct scl_node *node)
{
    struct scl_nodes *awaited = &node->awaited;
    struct scl_node *newest = NULL;
    for (size_t i = 0; i < awaited->count; i++) {
        node->horizon = MAX(node->horizon, awaited->list[i]->horizon);
        if (awaited->list[i]->stamp->chain && (!newest || awaited->list[i]->stamp->serial > newest->stamp->serial))
            newest = awaited->list[i];
    }
    if (newest)
        scl_order_retain(newest);
    size_t kept = 0;
    for (size_t i = 0; i < awaited->count; i++) {
        struct scl_node *earlier = awaited->list[i];
        if (!earlier->stamp->chain || earlier->learnt_at <= node->horizon ||
            (kept && awaited->list[kept - 1] == earlier) ||
            (earlier != newest && !scl_order_is_known(earlier->stamp) && scl_order_precedes(earlier->stamp, newest)))
            scl_order_release(earlier);
        else
            awaited->list[kept++] = earlier;
    }
    awaited->count = kept;
    scl_order_release(newest);
}

void scl_order_place(struct scl_node *node)
{
    struct scl_stamp *stamp = node->stamp;
    if (node->is_placed)
        return;
    node->is_placed = true;
    reduce(node);
    struct scl_node *only = node->awaited.count == 1 ? node->awaited.list[0] : NULL;
    struct scl_chain *chain = node->is_on_spine                      ? stamp->timeline->spine
                              : only && ends_free_chain(only->stamp) ? only->stamp->chain
                                                                     : NULL;
    if (only && only->stamp->chain == chain) {
        node->before = retain_clock(only->before);
    } else if (node->awaited.count) {
        if (only && !only->after)
            only->after = join(&only, 1, only->horizon);
        node->before = only ? retain_clock(only->after) : join(node->awaited.list, node->awaited.count, node->horizon);
        node->horizon = node->before ? node->horizon : UINT64_MAX;
    }
    chain = chain ? chain : find_chain(node->before);
    clear(&node->awaited);
    if (!chain) {
        stamp->known_at = 0;
        node->horizon = UINT64_MAX;
        return;
    }
    chain->references++;
    stamp->chain = chain;
    stamp->position = ++chain->length;
    if (!chain->unknown.first)
        scl_list_append(&active, &chain->in_active);
    scl_list_append(&chain->unknown, &stamp->in_unknown);
}

void scl_order_end(struct scl_node *node)
{
    scl_order_place(node);
    if (node->stamp->timeline && !node->has_ended)
        scl_list_remove(&unfinished, &node->in_unfinished);
    node->has_ended = true;
}

void scl_order_abandon_unfinished(void)
{
    unfinished = (struct scl_list){0};
    scl_order_learn_all();
}
