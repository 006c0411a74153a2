/* Makes a launch's command, with its own copy of the kernel's arguments. */
#include "runtime/launch/command.h"

#include "runtime/host/output.h"
#include "runtime/launch/screening.h"
#include "runtime/launch/spares.h"
#include "runtime/schedule/observer.h"
#include "runtime/schedule/queue.h"

static void place_local_argument(struct scl_launch_command *launch, const struct scl_parameter *parameter,
                                 uint64_t bytes)
{
    memcpy(launch->block + parameter->offset, &launch->local_argument_bytes, sizeof(uint64_t));
    if (launch->mode->passes_spans || launch->mode->is_observed)
        bytes += SCL_SPARE_BYTES;
    launch->local_argument_bytes += (bytes + SCL_MAX_ALIGNMENT - 1) & -SCL_MAX_ALIGNMENT;
}

/* Returns NULL, or the parameter whose memory object is gone. */
static const struct scl_parameter *take_arguments(struct scl_launch_command *launch, cl_kernel kernel)
{
    const struct scl_kernel_info *info = kernel->info;
    memcpy(launch->block, kernel->block, info->block_bytes);
    launch->has_addresses = kernel->has_execution_info;
    for (uint32_t i = 0; i < info->traits.parameter_count; i++) {
        const struct scl_argument *argument = &kernel->arguments[i];
        if (launch->spans)
            launch->spans[i] = (struct scl_span){0, argument->local_bytes};
        launch->has_addresses |= argument->is_address;
        if (argument->memory) {
            if (!scl_object_try_hold(&argument->memory->object, argument->serial))
                return &info->parameters[i];
            launch->held[launch->held_count++] = argument->memory;
            launch->has_addresses |= argument->memory->uses_svm || argument->memory->has_address;
            if (launch->spans)
                launch->spans[i] = (struct scl_span){(uintptr_t)argument->memory->data, argument->memory->bytes};
        } else if (info->parameters[i].traits.kind == SCL_PARAMETER_LOCAL) {
            place_local_argument(launch, &info->parameters[i], argument->local_bytes);
        } else if (argument->queue && scl_object_try_hold(&argument->queue->object, argument->serial)) {
            *--launch->queues = argument->queue;
            launch->queue_count++;
        }
    }
    return NULL;
}

/* Returns false without memory. */
static bool allocate_arguments(struct scl_launch_command *launch, const struct scl_kernel_info *info)
{
    bool are_needed = info->mode.is_observed || scl_launch_capturer || scl_schedule_observer;
    if (are_needed)
        launch->arguments = calloc(info->traits.parameter_count + 1, sizeof *launch->arguments);
    return launch->arguments || !are_needed;
}

struct scl_command *scl_launch_create(cl_kernel kernel, struct scl_kernel_info *info, cl_device_id device,
                                      const struct scl_launch *range, const struct scl_parameter **released)
{
    uint32_t parameter_count = info->traits.parameter_count;
    size_t spans_bytes = info->mode.passes_spans ? parameter_count * sizeof(struct scl_span) : 0;
    size_t bytes =
        sizeof(struct scl_launch_command) + parameter_count * sizeof(cl_mem) + spans_bytes + info->block_bytes;
    struct scl_launch_command *launch = scl_spares_take(bytes);
    if (!launch)
        return NULL;
    *launch = (struct scl_launch_command){
        .command = {.hooks = &scl_launch_hooks},
        .bytes = bytes,
        .range = *range,
        .context = kernel->program->context,
        .module = scl_module_retain(info->module),
        .info = info,
        .mode = &info->mode,
        .units = device->compute_units,
        .spans = spans_bytes ? (struct scl_span *)(launch->held + parameter_count) : NULL,
        .queues = (cl_command_queue *)(launch->held + parameter_count),
        .block = (char *)(launch->held + parameter_count) + spans_bytes,
    };
    launch->enqueue = (struct scl_device_enqueue){.command = &launch->command, .module = launch->module};
    if (info->traits.flags & SCL_KERNEL_PRINTS)
        scl_output_expect();
    if (info->traits.flags & SCL_KERNEL_ENQUEUES)
        launch->enqueue.default_queue = scl_queue_hold_default(launch->context, device);
    *released = take_arguments(launch, kernel);
    bool is_allocated = allocate_arguments(launch, info);
    if (launch->arguments)
        memcpy(launch->arguments, kernel->arguments, parameter_count * sizeof *launch->arguments);
    if (!*released && is_allocated && scl_launch_plan(launch, scl_screening_choose(info)))
        return &launch->command;
    scl_launch_hooks.finish(&launch->command, CL_OUT_OF_HOST_MEMORY);
    return NULL;
}

struct scl_command *scl_launch_create_child(struct scl_device_enqueue *enqueue, struct scl_kernel_info *info,
                                            const struct scl_launch *range, const uint64_t *local_bytes)
{
    size_t bytes = sizeof(struct scl_launch_command) + info->block_bytes;
    struct scl_launch_command *launch = scl_spares_take(bytes);
    if (!launch) {
        scl_device_enqueue_finish(enqueue);
        return NULL;
    }
    *launch = (struct scl_launch_command){
        .command = {.hooks = &scl_launch_hooks},
        .bytes = bytes,
        .range = *range,
        .enqueue = *enqueue,
        .context = enqueue->queue->context,
        .module = scl_module_retain(info->module),
        .info = info,
        .mode = &info->mode,
        .units = enqueue->queue->device->compute_units,
        .block = (char *)launch->held,
        .snapshot = ((const struct scl_launch_command *)enqueue->command)->snapshot,
        .has_addresses = true,
    };
    launch->enqueue.command = &launch->command;
    launch->enqueue.module = launch->module;
    memcpy(launch->block, (const void *)&enqueue->literal, sizeof enqueue->literal);
    for (uint32_t i = 1; i < info->traits.parameter_count; i++)
        place_local_argument(launch, &info->parameters[i], local_bytes[i - 1]);
    bool is_allocated = allocate_arguments(launch, info);
    for (uint32_t i = 0; launch->arguments && i < info->traits.parameter_count; i++)
        launch->arguments[i] =
            i ? (struct scl_argument){.local_bytes = local_bytes[i - 1]}
              : (struct scl_argument){.memory_bytes = ((struct scl_block_header *)enqueue->literal)->bytes};
    if (is_allocated && scl_launch_plan(launch, info))
        return &launch->command;
    scl_launch_hooks.finish(&launch->command, CL_OUT_OF_HOST_MEMORY);
    return NULL;
}
