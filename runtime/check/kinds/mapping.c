/* Lets a launch reach the memory that it meets, and delivers what the host touched after its last call. The host's own
 * accesses are found in runtime/check/application/. */
#include "runtime/check/application/mapping.h"
#include "runtime/check/application/commands.h"
#include "runtime/check/application/lock.h"
#include "runtime/check/application/transfers.h"
#include "runtime/check/detector.h"

static bool add_object(struct scl_launch_state *launch, struct scl_thread_state *thread,
                       struct scl_memory_object *object)
{
    (void)thread;
    struct scl_shadow *shadow = object->allocation ? object->allocation->shadow : NULL;
    bool is_host = !object->allocation && object->extent.bytes == SCL_HOST_MEMORY_BYTES;
    return !(shadow || is_host) || scl_commands_reach(launch->given.event, shadow);
}

static void end_process(void)
{
    scl_application_lock();
    scl_watch_settle();
    scl_mapping_watch_end_all();
    scl_transfers_forget((struct scl_range){0, UINT64_MAX});
    scl_application_unlock();
}

const struct scl_detector scl_detector_MAPPING = {
    .is_always_on = true, .add_object = add_object, .end_process = end_process};
