/* Notes the bytes that a launch touches, by which it is compared with other commands. */
#include "runtime/check/application/commands.h"
#include "runtime/check/detector.h"
#include "runtime/check/footprint.h"

static bool add_object(struct scl_launch_state *launch, struct scl_thread_state *thread,
                       struct scl_memory_object *object)
{
    (void)launch, (void)thread;
    struct scl_allocation *allocation = object->allocation;
    if (!allocation || (!allocation->shadow && (allocation->held || object->is_freed)))
        return true;
    if (!allocation->states[SCL_BUG_COMMAND_RACE]) {
        struct scl_footprint *footprint = malloc(sizeof *footprint);
        if (!footprint || !scl_footprint_init(footprint, allocation->start, allocation->bytes)) {
            free(footprint);
            return false;
        }
        allocation->states[SCL_BUG_COMMAND_RACE] = footprint;
    }
    object->states[SCL_BUG_COMMAND_RACE] = allocation->states[SCL_BUG_COMMAND_RACE];
    scl_detector_watch(object, SCL_BUG_COMMAND_RACE, SCL_SITE_READS | SCL_SITE_WRITES);
    return true;
}

static void observe(const struct scl_access *access)
{
    const struct scl_footprint *footprint = access->object->states[SCL_BUG_COMMAND_RACE];
    enum scl_footprint_mark mark = access->flags & SCL_SITE_ATOMIC ? SCL_MARK_ATOMIC : SCL_MARK_PLAIN;
    if (scl_access_reads(access))
        scl_footprint_mark(footprint, footprint->read, access->address, access->bytes, mark);
    if (access->flags & SCL_SITE_WRITES)
        scl_footprint_mark(footprint, footprint->written, access->address, access->bytes, mark);
}

static void end_launch(struct scl_launch_state *launch)
{
    for (struct scl_allocation *allocation = launch->allocations; allocation; allocation = allocation->next) {
        struct scl_ranges touched[SCL_TOUCH_COUNT] = {0};
        if (!allocation->states[SCL_BUG_COMMAND_RACE])
            continue;
        scl_footprint_finish(allocation->states[SCL_BUG_COMMAND_RACE], touched);
        scl_commands_touch(launch->given.event, allocation->shadow, launch->given.info->module->serial, touched);
    }
}

const struct scl_detector scl_detector_COMMAND_RACE = {
    .add_object = add_object, .observe = observe, .end_launch = end_launch};
