/* Gives one warning for each place that made objects or allocations which the application never released. */
#include "runtime/check/application/handles.h"
#include "runtime/check/application/lock.h"
#include "runtime/check/application/region.h"
#include "runtime/check/detector.h"
#include "runtime/check/host_report.h"

enum { MOST_NAMED = 5, MOST_PLACES = 16 };

struct tally {
    uint32_t call;
    uint64_t identity;
    size_t count;
    char names[MOST_NAMED * 64];
};

/* The last tally takes all further places. */
struct tallies {
    struct tally list[MOST_PLACES + 1];
};

static void count(struct tallies *tallies, uint32_t call, size_t bytes, const char *name)
{
    uint64_t identity = scl_calls_find(call)->identity;
    struct tally *tally = tallies->list;
    while (tally < tallies->list + MOST_PLACES && tally->count && tally->identity != identity)
        tally++;
    if (tally->count++ == 0 && tally < tallies->list + MOST_PLACES) {
        tally->call = call;
        tally->identity = identity;
    }
    size_t used = strlen(tally->names), room = sizeof tally->names - used;
    const char *separator = used ? ", " : ": ";
    if (tally->count > MOST_NAMED)
        snprintf(tally->names + used, room, "%s", used && tally->count == MOST_NAMED + 1 ? ", ..." : "");
    else if (bytes)
        snprintf(tally->names + used, room, "%s%zu bytes", separator, bytes);
    else if (name)
        snprintf(tally->names + used, room, "%s%.50s", separator, name);
}

static void count_object(struct scl_object *object, void *tallies)
{
    count(tallies, scl_handles_origin(object), object->kind == SCL_KIND_MEMORY ? ((cl_mem)object)->bytes : 0,
          object->kind == SCL_KIND_KERNEL ? ((cl_kernel)object)->info->name : NULL);
}

static void count_allocation(struct scl_region *region, void *tallies)
{
    count(tallies, region->owner.call, region->shadow.bytes, NULL);
}

static void report(struct tallies *tallies, const char *noun, const char *verb)
{
    for (const struct tally *tally = tallies->list; tally <= tallies->list + MOST_PLACES && tally->count; tally++)
        scl_host_report(&(struct scl_host_bug){SCL_BUG_LEAK, .call = tally->call}, "%zu %s%s%s never %s%s",
                        tally->count, tally == tallies->list + MOST_PLACES ? "more " : "", noun,
                        tally->count == 1 ? " was" : "s were", verb, tally->names);
    *tallies = (struct tallies){0};
}

static void end_process(void)
{
    static struct tallies tallies;
    for (enum scl_kind kind = 0; kind < SCL_KIND_COUNT; kind++) {
        if (scl_handles_noun(kind))
            scl_object_visit_unreleased(kind, count_object, &tallies);
        report(&tallies, scl_handles_noun(kind), "released");
    }
    scl_application_lock();
    scl_region_visit_shared(count_allocation, &tallies);
    scl_application_unlock();
    report(&tallies, "shared allocation", "freed");
}

const struct scl_detector scl_detector_LEAK = {.end_process = end_process};
