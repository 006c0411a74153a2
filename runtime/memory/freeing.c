/* Frees shared allocations in a queue's order. */
#include "runtime/memory/freeing.h"

#include "runtime/memory/shared.h"
#include "runtime/memory/use.h"
#include "runtime/process/stack.h"
#include "runtime/schedule/queue.h"

#include <stdlib.h>

struct freeing {
    struct scl_command command;
    cl_command_queue queue; /* The event holds it. */
    scl_freeing_function function;
    void *user_data;
    cl_uint count;
    void *pointers[];
};

static cl_int run(struct scl_command *command, uint64_t first, uint64_t count)
{
    (void)first, (void)count;
    struct freeing *freeing = (struct freeing *)command;
    cl_context context = freeing->queue->context;
    if (freeing->function) {
        freeing->function(freeing->queue, freeing->count, freeing->pointers, freeing->user_data);
        return CL_COMPLETE;
    }
    for (void **pointer = freeing->pointers; pointer < freeing->pointers + freeing->count; pointer++)
        if (*pointer && !scl_shared_free(context, *pointer))
            scl_context_report(context, "clEnqueueSVMFree: %p is not a live allocation of the context", *pointer);
    return CL_COMPLETE;
}

static void list_uses(const struct scl_command *command, struct scl_record *uses)
{
    const struct freeing *freeing = (const struct freeing *)command;
    if (freeing->function)
        scl_use_add(uses, (struct scl_use){.kind = SCL_USE_CALLS_HOST});
    for (cl_uint i = 0; !freeing->function && i < freeing->count; i++)
        scl_use_add(uses, (struct scl_use){SCL_USE_FREES, .place.rectangle.start = freeing->pointers[i]});
}

static void finish(struct scl_command *command, cl_int status)
{
    (void)status;
    free(command);
}

struct scl_command *scl_freeing_create(cl_command_queue queue, cl_uint count, void *const *pointers,
                                       scl_freeing_function function, void *user_data)
{
    static const struct scl_command_hooks hooks = {.run = run, .finish = finish, .list_uses = list_uses};
    struct freeing *freeing = malloc(sizeof *freeing + count * sizeof(void *));
    if (!freeing)
        return NULL;
    *freeing = (struct freeing){{.hooks = &hooks, .step_count = 1, .cost_ns = function ? SCL_COST_UNKNOWN : 0},
                                queue,
                                function,
                                user_data,
                                count};
    freeing->command.stack_bytes = function ? SCL_STACK_ANY : 0;
    for (cl_uint i = 0; i < count; i++)
        freeing->pointers[i] = pointers[i];
    return &freeing->command;
}
