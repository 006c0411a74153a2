/* Finds accesses that an object's flags, or its being constant or mapped, forbid. */
#include "runtime/check/detector.h"
#include "runtime/check/kinds/restrict.h"
#include "runtime/check/shadow.h"

enum { MOST_MAPPINGS = 8 };

/* Of an allocation, as they were when the launch first met it. */
struct mappings {
    size_t count;
    struct scl_mapping list[MOST_MAPPINGS];
};

static bool add_object(struct scl_launch_state *launch, struct scl_thread_state *thread,
                       struct scl_memory_object *object)
{
    (void)launch, (void)thread;
    if (object->space == SCL_IN_CONSTANT || object->flags & CL_MEM_READ_ONLY)
        scl_detector_watch(object, SCL_BUG_ACCESS, SCL_SITE_WRITES);
    if (object->flags & CL_MEM_WRITE_ONLY)
        scl_detector_watch(object, SCL_BUG_ACCESS, SCL_SITE_READS);
    if (!object->allocation)
        return true;
    struct mappings *mappings = object->allocation->states[SCL_BUG_ACCESS];
    if (!mappings) {
        mappings = object->allocation->states[SCL_BUG_ACCESS] = malloc(sizeof *mappings);
        if (!mappings)
            return false;
        mappings->count = scl_shadow_list_mappings(object->allocation->shadow, mappings->list, MOST_MAPPINGS);
    }
    object->states[SCL_BUG_ACCESS] = mappings;
    if (mappings->count)
        scl_detector_watch(object, SCL_BUG_ACCESS, SCL_SITE_OPERATION);
    return true;
}

/* Returns NULL if no mapping is in the way. */
static const char *objection_of_host(const struct scl_access *access)
{
    const struct mappings *mappings = access->object->states[SCL_BUG_ACCESS];
    struct scl_extent extent = {access->bytes, 1, 1};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    struct scl_rectangle accessed = scl_rectangle_packed((void *)access->address, extent);
    for (size_t i = 0; mappings && i < mappings->count; i++) {
        const struct scl_mapping *mapping = &mappings->list[i];
        if ((access->flags & SCL_SITE_WRITES || (scl_access_reads(access) && mapping->flags != CL_MAP_READ)) &&
            scl_rectangles_overlap(accessed, extent, mapping->rectangle, mapping->extent))
            return mapping->flags == CL_MAP_READ ? "the host has mapped" : "the host has mapped for writing";
    }
    return NULL;
}

/* Only a write to one of the program's own constants is suppressed, since their pages are read-only. */
static bool permit(const struct scl_access *access)
{
    const struct scl_memory_object *object = access->object;
    bool writes = access->flags & SCL_SITE_WRITES;
    const char *objection = writes && object->space == SCL_IN_CONSTANT                      ? "is constant"
                            : writes && object->flags & CL_MEM_READ_ONLY                    ? "is CL_MEM_READ_ONLY"
                            : scl_access_reads(access) && object->flags & CL_MEM_WRITE_ONLY ? "is CL_MEM_WRITE_ONLY"
                                                                                            : NULL;
    objection = objection ? objection : objection_of_host(access);
    if (!objection)
        return true;
    struct scl_hit hit = scl_hit_in_object(SCL_BUG_ACCESS, access);
    hit.leaves_unset = !writes;
    scl_findings_add(access->item, &hit, "%s %s, which %s", scl_report_operation_on(access),
                     scl_report_title(object).text, objection);
    return !writes || object->space != SCL_IN_CONSTANT || object->argument >= 0;
}

const struct scl_detector scl_detector_ACCESS = {
    .is_always_on = true,
    .item_state_bytes = sizeof(struct scl_restrict_item),
    .end_thread = scl_restrict_end_thread,
    .add_object = add_object,
    .permit = permit,
};
