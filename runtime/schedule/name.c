/* What commands are called in a trace. */
#include "runtime/schedule/event.h"

const char *scl_event_name(cl_event event)
{
#define NAME(type)                                                                                                     \
    {                                                                                                                  \
        CL_COMMAND_##type, #type                                                                                       \
    }
    static const struct {
        cl_command_type type;
        const char *name;
    } names[] = {
        NAME(NDRANGE_KERNEL),
        NAME(NATIVE_KERNEL),
        NAME(READ_BUFFER),
        NAME(WRITE_BUFFER),
        NAME(COPY_BUFFER),
        NAME(FILL_BUFFER),
        NAME(READ_BUFFER_RECT),
        NAME(WRITE_BUFFER_RECT),
        NAME(COPY_BUFFER_RECT),
        NAME(READ_IMAGE),
        NAME(WRITE_IMAGE),
        NAME(COPY_IMAGE),
        NAME(FILL_IMAGE),
        NAME(COPY_IMAGE_TO_BUFFER),
        NAME(COPY_BUFFER_TO_IMAGE),
        NAME(MAP_BUFFER),
        NAME(MAP_IMAGE),
        NAME(UNMAP_MEM_OBJECT),
        NAME(MIGRATE_MEM_OBJECTS),
        NAME(MARKER),
        NAME(BARRIER),
        NAME(SVM_FREE),
        NAME(SVM_MEMCPY),
        NAME(SVM_MEMFILL),
        NAME(SVM_MAP),
        NAME(SVM_UNMAP),
        NAME(SVM_MIGRATE_MEM),
        NAME(COMMAND_BUFFER_KHR),
        NAME(SEMAPHORE_WAIT_KHR),
        NAME(SEMAPHORE_SIGNAL_KHR),
        NAME(MEMFILL_INTEL),
        NAME(MEMCPY_INTEL),
        NAME(MIGRATEMEM_INTEL),
        NAME(MEMADVISE_INTEL),
        NAME(READ_GLOBAL_VARIABLE_INTEL),
        NAME(WRITE_GLOBAL_VARIABLE_INTEL),
    };
    if (event->command && event->command->name)
        return event->command->name;
    for (size_t i = 0; i < SCL_COUNT(names); i++)
        if (names[i].type == event->type)
            return names[i].name;
    return "command";
}
