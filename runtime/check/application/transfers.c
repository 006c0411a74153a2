/* A source is sealed. A target's whole pages are protected and the rest is sealed, so its neighbours are left alone.
 * Where its first and last bytes are only sealed, breakpoints see them read. */
#include "runtime/check/application/transfers.h"

#include "runtime/check/application/breakpoint.h"
#include "runtime/check/application/seal.h"
#include "runtime/check/application/watch.h"
#include "runtime/check/host_report.h"

struct transfer {
    struct scl_watch watch;
    struct scl_host_end end;
    struct scl_stamp *stamp;
    bool is_on_spine, is_reported;
    struct scl_seal seal;
    struct scl_breakpoint *breakpoints[2]; /* Either may be NULL. */
};

static void report(const struct scl_host_end *end, const char *verb)
{
    scl_host_report(&(struct scl_host_bug){SCL_BUG_HOST_RACE, .call = end->call},
                    "the host %s the %s of %s before it has waited for it", verb, end->is_target ? "target" : "source",
                    scl_calls_find(end->call)->name);
}

static void report_access(struct transfer *transfer, uint64_t address, uint32_t call, const char *verb)
{
    struct scl_range bounds = transfer->watch.bounds;
    char detail[100];
    snprintf(detail, sizeof detail, "it touches byte %lu of %lu", address - bounds.start, bounds.end - bounds.start);
    if (!transfer->is_reported)
        scl_host_report(&(struct scl_host_bug){SCL_BUG_HOST_RACE, call, {{transfer->end.call, "the transfer"}}, detail},
                        "the host %s the target of %s before it has waited for it", verb,
                        scl_calls_find(transfer->end.call)->name);
    transfer->is_reported = true;
}

static uint64_t outermost_byte(const struct transfer *transfer, size_t side)
{
    return side ? transfer->watch.bounds.end - 1 : transfer->watch.bounds.start;
}

static void remove_breakpoints(struct transfer *transfer)
{
    for (size_t side = 0; side < 2; side++) {
        uint32_t call = scl_breakpoint_remove(transfer->breakpoints[side]);
        transfer->breakpoints[side] = NULL;
        if (call)
            report_access(transfer, outermost_byte(transfer, side), call, "uses");
    }
}

static void open_seal(struct transfer *transfer)
{
    remove_breakpoints(transfer);
    enum scl_seal_state state = scl_seal_open(&transfer->seal);
    if (state != SCL_SEAL_WHOLE && !transfer->is_reported)
        report(&transfer->end, state == SCL_SEAL_FREED ? "frees" : "changes or frees");
    transfer->is_reported |= state != SCL_SEAL_WHOLE;
}

static void arm(struct scl_watch *watch)
{
    struct transfer *transfer = (struct transfer *)watch;
    struct scl_seal *seal = &transfer->seal;
    uint64_t hole_bytes = seal->hole.end - seal->hole.start;
    if (transfer->is_reported || !scl_watch_can_afford(hole_bytes, scl_extent_bytes(seal->extent) - hole_bytes))
        return;
    scl_seal_set(seal);
    scl_protection_add(watch, seal->hole, false);
    for (size_t side = 0; side < 2 && transfer->end.is_target; side++) {
        uint64_t address = outermost_byte(transfer, side);
        if (!scl_range_overlaps(seal->hole, (struct scl_range){address, address + 1}) && scl_watch_can_afford(0, 0))
            transfer->breakpoints[side] = scl_breakpoint_set(address, transfer->end.thread);
    }
}

static void disturb(struct scl_watch *watch, const struct scl_claim *claim)
{
    (void)claim;
    open_seal((struct transfer *)watch);
}

static void trip(struct scl_watch *watch, const struct scl_incident *incident, uint32_t call)
{
    report_access((struct transfer *)watch, incident->address, call, incident->writes ? "changes" : "reads");
}

static void destroy(struct scl_watch *watch)
{
    remove_breakpoints((struct transfer *)watch);
    scl_order_release_stamp(((struct transfer *)watch)->stamp);
    free(watch);
}

static void conclude(struct scl_watch *watch)
{
    scl_watch_stop(watch);
    open_seal((struct transfer *)watch);
    destroy(watch);
}

static void review(struct scl_watch *watch)
{
    if (scl_order_is_known(((struct transfer *)watch)->stamp))
        conclude(watch);
}

static const struct scl_watch_hooks hooks = {arm, disturb, trip, review, destroy};

/* Whether the host can learn of the newer transfer's end only with the watched one's, and must leave the same alone. */
static bool is_outlasted_by(const struct scl_watch *watch, const void *argument)
{
    const struct transfer *older = (const struct transfer *)watch, *newer = argument;
    return watch->hooks == &hooks && newer->is_on_spine && older->stamp->timeline == newer->stamp->timeline &&
           older->stamp->serial < newer->stamp->serial && older->end.is_target == newer->end.is_target &&
           watch->bounds.start == newer->watch.bounds.start && watch->bounds.end == newer->watch.bounds.end;
}

void scl_transfers_watch(const struct scl_host_end *end, const struct scl_node *node)
{
    struct transfer *transfer = scl_order_is_known(node->stamp) ? NULL : malloc(sizeof *transfer);
    if (!transfer)
        return;
    struct scl_range bounds = scl_range_around(end->rectangle, end->extent);
    *transfer = (struct transfer){{&hooks, bounds, .allows_reads = !end->is_target},
                                  *end,
                                  scl_order_retain_stamp(node->stamp),
                                  node->is_on_spine,
                                  .seal = {end->rectangle, .extent = end->extent}};
    if (bounds.end - bounds.start == scl_extent_bytes(end->extent)) {
        transfer->seal.extent = (struct scl_extent){bounds.end - bounds.start, 1, 1};
        if (end->is_target && !end->is_on_stack)
            transfer->seal.hole = scl_protection_pages_within(bounds);
    }
    struct scl_watch *older = scl_watch_find(is_outlasted_by, transfer);
    if (older)
        conclude(older);
    scl_watch_start(&transfer->watch);
}

static bool is_within(const struct scl_watch *watch, const void *range)
{
    return watch->hooks == &hooks && scl_range_overlaps(watch->bounds, *(const struct scl_range *)range);
}

void scl_transfers_forget(struct scl_range range)
{
    for (struct scl_watch *watch; (watch = scl_watch_find(is_within, &range));) {
        scl_watch_stop(watch);
        destroy(watch);
    }
}

bool scl_transfers_check_exists(const struct scl_host_end *end)
{
    bool exists = !scl_seal_is_unmapped(&(struct scl_seal){.rectangle = end->rectangle, .extent = end->extent});
    if (!exists)
        report(end, "frees");
    return exists;
}
