/* Native kernels. */
#include "runtime/launch/native.h"

#include "runtime/memory/use.h"
#include "runtime/process/stack.h"

#include <stdlib.h>
#include <string.h>

struct native {
    struct scl_command command;
    void(CL_CALLBACK *function)(void *);
    char *arguments;
    cl_uint buffer_count;
    cl_mem buffers[];
};

static cl_int run(struct scl_command *command, uint64_t first, uint64_t count)
{
    (void)first, (void)count;
    struct native *native = (struct native *)command;
    native->function(native->arguments);
    return CL_COMPLETE;
}

static void list_uses(const struct scl_command *command, struct scl_record *uses)
{
    const struct native *native = (const struct native *)command;
    scl_use_add(uses, (struct scl_use){.kind = SCL_USE_CALLS_HOST});
    for (cl_uint i = 0; i < native->buffer_count; i++)
        scl_use_add(uses, (struct scl_use){SCL_USE_EXPOSES, .place.memory = native->buffers[i]});
}

static void finish(struct scl_command *command, cl_int status)
{
    (void)status;
    struct native *native = (struct native *)command;
    for (cl_uint i = 0; i < native->buffer_count; i++)
        scl_object_drop(&native->buffers[i]->object);
    free(native->arguments);
    free(native);
}

struct scl_command *scl_native_create(void(CL_CALLBACK *function)(void *), const void *arguments, size_t argument_bytes,
                                      cl_uint buffer_count, const cl_mem *buffers, const void **places)
{
    static const struct scl_command_hooks hooks = {.run = run, .finish = finish, .list_uses = list_uses};
    struct native *native = malloc(sizeof *native + buffer_count * sizeof(cl_mem));
    if (!native)
        return NULL;
    *native = (struct native){
        {&hooks, 1, .cost_ns = SCL_COST_UNKNOWN, .stack_bytes = SCL_STACK_ANY}, function, NULL, buffer_count};
    if (!arguments)
        return &native->command;
    native->arguments = malloc(argument_bytes);
    if (!native->arguments) {
        free(native);
        return NULL;
    }
    memcpy(native->arguments, arguments, argument_bytes);
    for (cl_uint i = 0; i < buffer_count; i++) {
        native->buffers[i] = buffers[i];
        scl_object_hold(&buffers[i]->object);
        char *place = native->arguments + ((const char *)places[i] - (const char *)arguments);
        memcpy(place, (const void *)&buffers[i]->data, sizeof buffers[i]->data);
    }
    return &native->command;
}
