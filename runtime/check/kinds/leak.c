/* Gives one warning for each kind of object that the application never released. */
#include "runtime/check/detector.h"
#include "runtime/launch/kernel.h"

#include <stdio.h>

enum { MOST_NAMED = 5 };

struct tally {
    size_t count;
    char names[MOST_NAMED * 64];
};

static void count(struct scl_object *object, void *argument)
{
    struct tally *tally = argument;
    size_t used = strlen(tally->names), room = sizeof tally->names - used;
    const char *separator = used ? ", " : ": ";
    if (++tally->count > MOST_NAMED)
        snprintf(tally->names + used, room, "%s", used && tally->count == MOST_NAMED + 1 ? ", ..." : "");
    else if (object->kind == SCL_KIND_MEMORY)
        snprintf(tally->names + used, room, "%s%zu bytes", separator, ((cl_mem)object)->bytes);
    else if (object->kind == SCL_KIND_KERNEL)
        snprintf(tally->names + used, room, "%s%.50s", separator, ((cl_kernel)object)->info->name);
}

static void end_process(void)
{
    static const char *const nouns[SCL_KIND_COUNT] = {[SCL_KIND_CONTEXT] = "context",
                                                      [SCL_KIND_QUEUE] = "queue",
                                                      [SCL_KIND_MEMORY] = "memory object",
                                                      [SCL_KIND_SAMPLER] = "sampler",
                                                      [SCL_KIND_PROGRAM] = "program",
                                                      [SCL_KIND_KERNEL] = "kernel",
                                                      [SCL_KIND_EVENT] = "event",
                                                      [SCL_KIND_SEMAPHORE] = "semaphore",
                                                      [SCL_KIND_COMMAND_BUFFER] = "command buffer"};
    for (enum scl_kind kind = 0; kind < SCL_KIND_COUNT; kind++) {
        struct tally tally = {0};
        if (nouns[kind])
            scl_object_visit_unreleased(kind, count, &tally);
        if (tally.count)
            scl_checker_warn(SCL_BUG_LEAK, "%zu %s%s never released%s", tally.count, nouns[kind],
                             tally.count == 1 ? " was" : "s were", tally.names);
    }
}

const struct scl_detector scl_detector_LEAK = {.end_process = end_process};
