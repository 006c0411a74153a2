/* The command that runs a kernel over an NDRange, a work-group a step. */
#include "runtime/launch/launch.h"

#include "runtime/base/clock.h"
#include "runtime/code/background.h"
#include "runtime/code/tiers.h"
#include "runtime/diagnose/shuffle.h"
#include "runtime/host/dispatcher.h"
#include "runtime/host/failure.h"
#include "runtime/host/output.h"
#include "runtime/host/worker.h"
#include "runtime/launch/local_size.h"
#include "runtime/launch/observer.h"
#include "runtime/memory/observer.h"
#include "runtime/process/stack.h"
#include "runtime/program/options.h"
#include "runtime/schedule/parallel_for.h"
#include "runtime/schedule/queue.h"

const struct scl_launch_observer *scl_launch_observer;

struct launch {
    struct scl_command command;
    struct scl_launch range;
    struct scl_device_enqueue enqueue;
    cl_context context;          /* The event holds it. */
    struct scl_module *module;   /* Retained. */
    const struct scl_mode *mode; /* The kernel's. */
    struct scl_variant *variant; /* NULL for an empty range. */
    /* The same kernel, specialised for this launch; NULL until it is hot. It may not be ready. Set by any thread. */
    _Atomic(struct scl_variant *) optimised;
    uint64_t item_count;
    unsigned units;
    bool is_cheap;          /* By the guess. */
    uint64_t asked_size[3]; /* The local size before it was planned. */
    uint64_t deadline_ns;
    uint64_t shuffle_key; /* Or 0. */
    uint64_t local_argument_bytes;
    atomic_bool has_complained;       /* Set by the first thread to fail. */
    char *block;                      /* Follows `held`. */
    struct scl_span *spans;           /* Follows `held` too, if the kernel checks its bounds. Else NULL. */
    struct scl_argument *arguments;   /* A copy, if the kernel is checked. Else NULL. */
    struct scl_run_observer observer; /* Then of the run in progress. Else its state is NULL. */
    bool has_addresses; /* The application knows where an argument points, so other pointers may reach it too. */
    bool is_dispatched; /* Its steps only say how many groups to run, and `dispatcher` says which. */
    struct scl_dispatcher dispatcher;
    cl_command_queue *queues; /* Held. They take the end of `held`. */
    uint32_t held_count, queue_count;
    cl_mem held[];
};

static void guess_cost(struct launch *launch)
{
    uint64_t cost_ps = atomic_load_explicit(&launch->variant->item_cost_ps, memory_order_relaxed);
    bool known = cost_ps && !__builtin_mul_overflow(cost_ps, launch->item_count, &cost_ps);
    launch->command.cost_ns = known ? cost_ps / 1000 : SCL_COST_UNKNOWN;
    launch->is_cheap = launch->command.cost_ns < SCL_PARALLEL_NS;
}

static void remember_cost(struct launch *launch)
{
    if (launch->is_cheap && !launch->optimised)
        atomic_fetch_add_explicit(&launch->variant->spent_ns, launch->command.cost_ns, memory_order_relaxed);
    uint64_t cost_ps = launch->command.cost_ns * 1000 / launch->item_count + 1;
    uint64_t earlier_ps = atomic_load_explicit(&launch->variant->item_cost_ps, memory_order_relaxed);
    /* Other threads read the same cache line for each launch, so a small change is not worth a store. */
    if (cost_ps > earlier_ps + earlier_ps / 4 || cost_ps < earlier_ps - earlier_ps / 4)
        atomic_store_explicit(&launch->variant->item_cost_ps, cost_ps, memory_order_relaxed);
}

static bool buffers_are_disjoint(const struct launch *launch)
{
    for (uint32_t i = 0; i < launch->held_count; i++)
        for (uint32_t j = 0; j < i; j++) {
            uintptr_t a = (uintptr_t)launch->held[i]->data, b = (uintptr_t)launch->held[j]->data;
            if (a < b + launch->held[j]->bytes && b < a + launch->held[i]->bytes)
                return false;
        }
    /* A variable of the program may have kept a pointer from an earlier launch. */
    return !launch->has_addresses && !launch->module->initialiser;
}

static struct scl_launch_facts gather_facts(const struct launch *launch)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < launch->held_count; i++)
        bytes += launch->held[i]->bytes;
    return (struct scl_launch_facts){&launch->range, launch->block, buffers_are_disjoint(launch), bytes};
}

/* Groups are independent, so a launch can change to better code between any two. */
static const struct scl_variant *best_variant(struct launch *launch)
{
    struct scl_variant *optimised = atomic_load_explicit(&launch->optimised, memory_order_acquire);
    if (!optimised && scl_tiers_should_recall(launch->variant))
        scl_tiers_recall(launch->variant, gather_facts(launch));
    if (!optimised && scl_tiers_is_hot(launch->variant)) {
        optimised = scl_tiers_specialise(launch->variant, gather_facts(launch));
        if (optimised && optimised != launch->variant)
            scl_background_request(optimised);
        atomic_store_explicit(&launch->optimised, optimised, memory_order_release);
    }
    return optimised && atomic_load_explicit(&optimised->is_ready, memory_order_acquire) ? optimised : launch->variant;
}

static cl_int tell_observers(struct launch *launch)
{
    const struct scl_variant *variant = launch->variant;
    if (!launch->mode->is_observed) {
        for (uint32_t i = 0; scl_memory_observer && i < launch->held_count; i++)
            scl_memory_observer->exposed(launch->held[i]);
        return CL_SUCCESS;
    }
    const struct scl_checked_launch checked = {variant->info,        variant->loaded.checks, variant->loaded.code,
                                               &launch->range,       launch->arguments,      launch->block,
                                               launch->has_addresses};
    return scl_launch_observer->begin(&checked, &launch->observer) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

void scl_launch_end_run(struct scl_command *command)
{
    struct launch *launch = (struct launch *)command;
    if (launch->observer.state)
        scl_launch_observer->end(launch->observer.state);
    launch->observer.state = NULL;
    atomic_store_explicit(&launch->has_complained, false, memory_order_relaxed);
}

static void complain(struct launch *launch, const struct scl_groups *groups, const struct scl_failure *failure)
{
    if (!atomic_exchange(&launch->has_complained, true)) {
        char reason[400];
        scl_failure_explain(
            reason, sizeof reason, groups, failure,
            &(struct scl_failed_launch){launch->variant->info, launch->asked_size, launch->held, launch->held_count});
        scl_context_report_kernel(launch->context, launch->variant->info->name, reason);
    }
}

/* On a busy machine, waiting for a CPU would make every kernel look hot. Small launches cannot afford to find out. */
static uint64_t meter_ns(const struct launch *launch)
{
    return launch->item_count > 1 << 14 ? scl_clock_thread_ns() : scl_clock_now_ns();
}

static uint64_t group_count(const struct scl_launch *range)
{
    return range->group_count[0] * range->group_count[1] * range->group_count[2];
}

static bool run_groups(void *argument, struct scl_runner *runner, uint64_t first, uint64_t count)
{
    struct launch *launch = argument;
    const struct scl_variant *narrow = runner ? scl_contention_choose(launch->variant) : NULL;
    const struct scl_variant *variant = narrow ? narrow : best_variant(launch);
    bool is_sampled = runner && scl_contention_is_open(launch->variant);
    uint64_t conflict_count = 0;
    const struct scl_groups groups = {
        .loaded = &variant->loaded,
        .arguments = launch->block,
        .range = &launch->range,
        .first = first,
        .count = launch->mode->is_serial ? group_count(&launch->range) : count,
        .deadline_ns = launch->deadline_ns,
        .local_argument_bytes = launch->local_argument_bytes,
        .spans = launch->observer.state ? launch->observer.spans : launch->spans,
        .observer = launch->observer.state ? &launch->observer : NULL,
        .enqueue = &launch->enqueue,
        .shuffle_key = launch->shuffle_key,
        .runner = runner,
        .conflict_count = &conflict_count,
        .shuffles_lanes = launch->mode->shuffles_lanes,
        .flush_denormals = launch->module->binary.flags & SCL_PROGRAM_FLUSH_DENORMALS,
    };
    /* Reading the clock would add much to a cheap launch, so its time is counted when it finishes. */
    bool is_metered = !launch->optimised && !launch->is_cheap;
    uint64_t start_ns = is_metered || is_sampled ? meter_ns(launch) : 0;
    struct scl_failure failure;
    bool succeeded = scl_worker_run(&groups, &failure);
    uint64_t spent_ns = start_ns ? meter_ns(launch) - start_ns : 0;
    if (is_metered)
        atomic_fetch_add_explicit(&launch->variant->spent_ns, spent_ns, memory_order_relaxed);
    /* Narrow code that stalls is waiting for another thread, which says nothing of its speed. */
    if (is_sampled && !(narrow && scl_dispatcher_has_stalled(runner)))
        scl_contention_note(launch->variant, variant, spent_ns,
                            scl_dispatcher_count_run(runner, first) *
                                (launch->item_count / group_count(&launch->range)),
                            conflict_count);
    if (!succeeded)
        complain(launch, &groups, &failure);
    return succeeded;
}

static cl_int prepare(struct scl_command *command)
{
    struct launch *launch = (struct launch *)command;
    if (!launch->variant)
        return CL_SUCCESS;
    guess_cost(launch);
    cl_int status = scl_variant_make_ready(launch->variant, launch->context);
    command->stack_bytes = scl_variant_stack_bytes(launch->variant->info);
    if (status == CL_SUCCESS)
        status = tell_observers(launch);
    launch->is_dispatched = status == CL_SUCCESS && launch->variant->loaded.code->may_wait && !launch->mode->is_serial;
    if (launch->is_dispatched)
        scl_dispatcher_init(&launch->dispatcher, run_groups, launch, group_count(&launch->range), launch->units);
    if (launch->mode->timeout_ns)
        launch->deadline_ns = scl_clock_now_ns() + launch->mode->timeout_ns;
    return status;
}

static cl_int run(struct scl_command *command, uint64_t first, uint64_t count)
{
    struct launch *launch = (struct launch *)command;
    bool succeeded =
        launch->is_dispatched ? scl_dispatcher_run(&launch->dispatcher, count) : run_groups(launch, NULL, first, count);
    return succeeded ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}

static bool advance(struct scl_command *command)
{
    scl_launch_end_run(command);
    return false;
}

static void finish(struct scl_command *command, cl_int status)
{
    struct launch *launch = (struct launch *)command;
    if (status == CL_COMPLETE && launch->variant)
        remember_cost(launch);
    scl_launch_end_run(command);
    free(launch->arguments);
    for (uint32_t i = 0; i < launch->held_count; i++)
        scl_object_drop(&launch->held[i]->object);
    for (uint32_t i = 0; i < launch->queue_count; i++)
        scl_object_drop(&launch->queues[i]->object);
    scl_device_enqueue_finish(&launch->enqueue);
    scl_module_release(launch->module);
    free(launch);
}

static const struct scl_command_hooks hooks = {.prepare = prepare, .run = run, .finish = finish, .advance = advance};

static void place_local_argument(struct launch *launch, const struct scl_parameter *parameter, uint64_t bytes)
{
    memcpy(launch->block + parameter->offset, &launch->local_argument_bytes, sizeof(uint64_t));
    if (launch->mode->passes_spans || launch->mode->is_observed)
        bytes += SCL_SPARE_BYTES;
    launch->local_argument_bytes += (bytes + SCL_MAX_ALIGNMENT - 1) & -SCL_MAX_ALIGNMENT;
}

/* Returns NULL, or the parameter whose memory object is gone. */
static const struct scl_parameter *take_arguments(struct launch *launch, cl_kernel kernel)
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
static bool allocate_arguments(struct launch *launch, const struct scl_kernel_info *info)
{
    if (info->mode.is_observed)
        launch->arguments = calloc(info->traits.parameter_count + 1, sizeof *launch->arguments);
    return launch->arguments || !info->mode.is_observed;
}

static bool plan(struct launch *launch, struct scl_kernel_info *info, cl_device_id device)
{
    struct scl_launch *range = &launch->range;
    launch->item_count = range->global_size[0] * range->global_size[1] * range->global_size[2];
    if (launch->item_count == 0)
        return true;
    launch->command.name = info->name;
    launch->units = device->compute_units;
    memcpy(launch->asked_size, range->local_size, sizeof launch->asked_size);
    scl_local_size_choose(range, info, device->compute_units);
    launch->shuffle_key = launch->mode->shuffles ? scl_shuffle_next_key() | 1 : 0;
    launch->command.step_count = launch->mode->is_serial ? 1 : group_count(range);
    launch->variant = scl_tiers_choose(info, range, launch->block);
    if (launch->variant && launch->mode->starts_optimised)
        launch->optimised = launch->variant = scl_tiers_specialise(launch->variant, gather_facts(launch));
    if (!launch->variant)
        return false;
    guess_cost(launch);
    scl_background_expect(launch->variant);
    launch->command.stack_bytes = launch->variant->is_ready ? scl_variant_stack_bytes(info) : SCL_STACK_ANY;
    return true;
}

struct scl_command *scl_launch_create(cl_kernel kernel, struct scl_kernel_info *info, cl_device_id device,
                                      const struct scl_launch *range, const struct scl_parameter **released)
{
    uint32_t parameter_count = info->traits.parameter_count;
    size_t spans_bytes = info->mode.passes_spans ? parameter_count * sizeof(struct scl_span) : 0;
    struct launch *launch = malloc(sizeof *launch + parameter_count * sizeof(cl_mem) + spans_bytes + info->block_bytes);
    if (!launch)
        return NULL;
    *launch = (struct launch){
        .command = {.hooks = &hooks},
        .range = *range,
        .context = kernel->program->context,
        .module = scl_module_retain(info->module),
        .mode = &info->mode,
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
    if (!*released && is_allocated && plan(launch, info, device))
        return &launch->command;
    finish(&launch->command, CL_OUT_OF_HOST_MEMORY);
    return NULL;
}

struct scl_command *scl_launch_create_child(struct scl_device_enqueue *enqueue, struct scl_kernel_info *info,
                                            const struct scl_launch *range, const uint64_t *local_bytes)
{
    struct launch *launch = malloc(sizeof *launch + info->block_bytes);
    if (!launch) {
        scl_device_enqueue_finish(enqueue);
        return NULL;
    }
    *launch = (struct launch){
        .command = {.hooks = &hooks},
        .range = *range,
        .enqueue = *enqueue,
        .context = enqueue->queue->context,
        .module = scl_module_retain(info->module),
        .mode = &info->mode,
        .block = (char *)launch->held,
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
    if (is_allocated && plan(launch, info, enqueue->queue->device))
        return &launch->command;
    finish(&launch->command, CL_OUT_OF_HOST_MEMORY);
    return NULL;
}
