/* The command that runs a kernel over an NDRange, a work-group a step. */
#include "runtime/launch/launch.h"

#include "runtime/base/clock.h"
#include "runtime/code/steering.h"
#include "runtime/diagnose/profiler/accounts.h"
#include "runtime/diagnose/shuffle.h"
#include "runtime/host/dispatcher.h"
#include "runtime/host/failure.h"
#include "runtime/host/output.h"
#include "runtime/host/worker.h"
#include "runtime/launch/dry_run.h"
#include "runtime/launch/local_size.h"
#include "runtime/launch/observer.h"
#include "runtime/launch/screening.h"
#include "runtime/launch/spares.h"
#include "runtime/memory/use.h"
#include "runtime/process/stack.h"
#include "runtime/program/options.h"
#include "runtime/schedule/observer.h"
#include "runtime/schedule/parallel_for.h"
#include "runtime/schedule/queue.h"

const struct scl_launch_observer *scl_launch_observer;
const struct scl_launch_capturer *scl_launch_capturer;

enum { STRAIGHT_ITEM_NS = 50 }; /* A generous guess at a work-item without loops. */

struct launch {
    struct scl_command command;
    size_t bytes; /* With all that follows it. */
    struct scl_launch range;
    struct scl_device_enqueue enqueue;
    cl_context context;           /* The event holds it. */
    struct scl_module *module;    /* Retained. */
    struct scl_kernel_info *info; /* Never the screen's. */
    const struct scl_mode *mode;  /* The kernel's, or its screen's. */
    struct scl_steering steering; /* Its baseline is NULL for an empty range. */
    uint64_t item_count;
    unsigned units;
    uint64_t asked_size[3]; /* The local size before it was planned. */
    uint64_t deadline_ns;
    struct scl_account *account; /* While it runs under `softcl profile`. Else NULL. */
    uint64_t started_ns;         /* Then 0 for a cheap launch, whose cost will do for its time. */
    uint64_t shuffle_key;        /* Or 0. */
    uint64_t local_argument_bytes;
    atomic_bool has_complained;       /* Set by the first thread to fail. */
    atomic_bool has_given_up;         /* Likewise, in the run of a screen. */
    char *block;                      /* Follows `held`. */
    struct scl_span *spans;           /* Follows `held` too, if the kernel checks its bounds. Else NULL. */
    struct scl_argument *arguments;   /* A copy, if any tool follows the launch. Else NULL. */
    struct scl_run_observer observer; /* Then of the run in progress. Else its state is NULL. */
    struct scl_snapshot *snapshot;    /* Of the run in progress, or NULL. A child borrows its parent's. */
    bool runs_alone;                  /* The capturer wants the run in progress on one thread. */
    bool follows_screen;              /* The next run takes the place of one in which the screen gave up. */
    bool has_addresses; /* The application knows where an argument points, so other pointers may reach it too. */
    /* NULL unless the kernel may wait. Then the steps only say how many groups to run, and this says which. */
    struct scl_dispatcher *dispatcher;
    cl_command_queue *queues; /* Held. They take the end of `held`. */
    uint32_t held_count, queue_count;
    cl_mem held[];
};

static void guess_cost(struct launch *launch)
{
    uint64_t cost_ps = atomic_load_explicit(&launch->steering.baseline->item_cost_ps, memory_order_relaxed);
    bool known = cost_ps && !__builtin_mul_overflow(cost_ps, launch->item_count, &cost_ps);
    /* A few work-items without loops are over before another thread could wake and set up its stack. */
    bool is_brief = !(launch->steering.baseline->info->traits.flags & SCL_KERNEL_MAY_LOOP) &&
                    launch->item_count < SCL_PARALLEL_NS / STRAIGHT_ITEM_NS;
    launch->command.cost_ns = known      ? cost_ps / 1000
                              : is_brief ? launch->item_count * STRAIGHT_ITEM_NS
                                         : SCL_COST_UNKNOWN;
}

static void remember_cost(struct launch *launch, uint64_t cost_ns)
{
    uint64_t cost_ps = cost_ns * 1000 / launch->item_count + 1;
    uint64_t earlier_ps = atomic_load_explicit(&launch->steering.baseline->item_cost_ps, memory_order_relaxed);
    /* Other threads read the same cache line for each launch, so a small change is not worth a store. */
    if (cost_ps > earlier_ps + earlier_ps / 4 || cost_ps < earlier_ps - earlier_ps / 4)
        atomic_store_explicit(&launch->steering.baseline->item_cost_ps, cost_ps, memory_order_relaxed);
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
    return scl_keys_gather_facts(launch->steering.baseline, &launch->range, launch->block, buffers_are_disjoint(launch),
                                 bytes);
}

static cl_int tell_observers(struct launch *launch)
{
    const struct scl_variant *variant = launch->steering.code;
    if (scl_launch_capturer && !launch->enqueue.queue && !launch->snapshot)
        launch->snapshot = scl_launch_capturer->begin(
            &(struct scl_captured_launch){variant->info, launch->context, &launch->range, launch->asked_size,
                                          launch->arguments, launch->block, launch->enqueue.default_queue,
                                          variant->loaded.code->shares_words, launch->follows_screen},
            &launch->runs_alone);
    if (!launch->mode->is_observed)
        return CL_SUCCESS;
    const struct scl_checked_launch checked = {variant->info,         variant->loaded.checks, variant->loaded.code,
                                               &launch->range,        launch->arguments,      launch->block,
                                               launch->has_addresses, launch->snapshot,       launch->command.event};
    if (!launch->mode->is_screen)
        return scl_launch_observer->begin(&checked, &launch->observer) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    launch->has_given_up = !scl_launch_observer->begin_screen(&checked, &launch->observer);
    return CL_SUCCESS;
}

static void end_account(struct launch *launch, uint64_t cost_ns)
{
    cost_ns = cost_ns == SCL_COST_UNKNOWN ? 0 : cost_ns;
    scl_accounts_add(launch->account, launch->started_ns ? scl_clock_now_ns() - launch->started_ns : cost_ns);
    launch->account = NULL;
}

static void end_snapshot(struct launch *launch, bool has_succeeded)
{
    if (launch->snapshot && !launch->enqueue.queue)
        scl_launch_capturer->end(launch->snapshot, has_succeeded);
    launch->snapshot = NULL;
    launch->runs_alone = false;
}

/* Returns whether the launch is done. A failure in which the screen had no part leaves what it wrote. */
static bool end_screen(struct launch *launch)
{
    bool has_passed =
        launch->observer.state && scl_launch_observer->end_screen(launch->observer.state, !launch->has_given_up);
    launch->observer.state = NULL;
    scl_screening_count(launch->info, has_passed);
    launch->has_given_up = !has_passed;
    return has_passed;
}

bool scl_launch_end_run(struct scl_command *command, uint64_t cost_ns)
{
    struct launch *launch = (struct launch *)command;
    bool is_done = !launch->mode->is_screen || !launch->steering.code || end_screen(launch);
    cost_ns = is_done ? cost_ns : SCL_COST_UNKNOWN;
    if (launch->steering.code && cost_ns != SCL_COST_UNKNOWN)
        remember_cost(launch, cost_ns);
    scl_steering_finish(&launch->steering, cost_ns);
    if (launch->dispatcher)
        free(launch->dispatcher);
    launch->dispatcher = NULL;
    if (launch->observer.state)
        scl_launch_observer->end(launch->observer.state);
    launch->observer.state = NULL;
    if (launch->account && is_done)
        end_account(launch, cost_ns);
    launch->follows_screen = !is_done;
    if (is_done)
        end_snapshot(launch, cost_ns != SCL_COST_UNKNOWN);
    atomic_store_explicit(&launch->has_complained, false, memory_order_relaxed);
    return is_done;
}

static void complain(struct launch *launch, const struct scl_groups *groups, const struct scl_failure *failure)
{
    if (!atomic_exchange(&launch->has_complained, true)) {
        char reason[400];
        scl_failure_explain(reason, sizeof reason, groups, failure,
                            &(struct scl_failed_launch){launch->steering.baseline->info, launch->asked_size,
                                                        launch->held, launch->held_count});
        scl_context_report_kernel(launch->context, launch->steering.baseline->info->name, reason);
    }
}

static uint64_t group_count(const struct scl_launch *range)
{
    return range->group_count[0] * range->group_count[1] * range->group_count[2];
}

static bool run_code(struct launch *launch, const struct scl_variant *variant, struct scl_runner *runner,
                     uint64_t first, uint64_t count)
{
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
        .shuffles_lanes = launch->mode->shuffles_lanes,
        .flush_denormals = launch->module->binary.flags & SCL_PROGRAM_FLUSH_DENORMALS,
    };
    struct scl_failure failure;
    bool succeeded = scl_worker_run(&groups, &failure);
    if (!succeeded && launch->mode->is_screen && failure.aborted.cause != SCL_ABORT_TIMEOUT)
        launch->has_given_up = true;
    else if (!succeeded)
        complain(launch, &groups, &failure);
    return succeeded;
}

static bool run_groups(void *argument, struct scl_runner *runner, uint64_t first, uint64_t count)
{
    struct launch *launch = argument;
    struct scl_steering *steering = &launch->steering;
    if (!steering->helm)
        return run_code(launch, steering->code, runner, first, count);
    bool may_pilot = !runner || !scl_dispatcher_is_helper(runner), has_stalled = false;
    for (uint64_t end = first + count; first < end && !has_stalled;) {
        struct scl_piece piece = scl_steering_begin_piece(steering, end - first, may_pilot);
        if (!run_code(launch, piece.variant, runner, first, piece.group_count))
            return false;
        has_stalled = runner && scl_dispatcher_has_stalled(runner);
        if (has_stalled)
            piece.group_count = scl_dispatcher_count_run(runner, first);
        scl_steering_end_piece(steering, &piece);
        first += piece.group_count;
    }
    return true;
}

static cl_int start_dispatcher(struct launch *launch)
{
    launch->dispatcher = malloc(sizeof *launch->dispatcher);
    if (!launch->dispatcher)
        return CL_OUT_OF_HOST_MEMORY;
    scl_dispatcher_init(launch->dispatcher, run_groups, launch, group_count(&launch->range), launch->units);
    return CL_SUCCESS;
}

static bool plan(struct launch *launch, struct scl_kernel_info *info)
{
    struct scl_launch *range = &launch->range;
    launch->mode = &info->mode;
    launch->item_count = range->global_size[0] * range->global_size[1] * range->global_size[2];
    if (launch->item_count == 0)
        return true;
    launch->command.name = info->name;
    memcpy(launch->asked_size, range->local_size, sizeof launch->asked_size);
    scl_local_size_choose(range, info, launch->units);
    launch->shuffle_key = launch->mode->shuffles ? scl_shuffle_next_key() | 1 : 0;
    launch->command.step_count = launch->mode->is_serial ? 1 : group_count(range);
    launch->steering.baseline = scl_tiers_choose(info, range, launch->block);
    if (!launch->steering.baseline)
        return false;
    if (launch->mode->specialises)
        launch->steering.facts = gather_facts(launch);
    guess_cost(launch);
    launch->command.stack_bytes =
        scl_steering_expect(&launch->steering) ? scl_variant_stack_bytes(info) : SCL_STACK_ANY;
    return true;
}

/* Plans the launch again, for the kernel itself in place of its screen. Returns false without memory. */
static bool leave_screen(struct launch *launch)
{
    launch->has_given_up = false;
    launch->steering = (struct scl_steering){0};
    memcpy(launch->range.local_size, launch->asked_size, sizeof launch->asked_size);
    return plan(launch, launch->info);
}

static void begin_account(struct launch *launch)
{
    launch->account = scl_accounts_find_kernel(launch->module->digest.low, launch->info->name);
    launch->account->item_count += launch->item_count;
    if (scl_profiler->counting != SCL_COUNTING_NONE) {
        struct scl_dry_run dry = {launch->account, launch->steering.code,        launch->range,
                                  launch->block,   launch->local_argument_bytes, launch->units};
        memcpy(dry.range.local_size, launch->asked_size, sizeof launch->asked_size);
        scl_dry_run_count(&dry);
    }
    launch->started_ns = launch->command.cost_ns < SCL_PARALLEL_NS ? 0 : scl_clock_now_ns();
}

static cl_int prepare(struct scl_command *command)
{
    struct launch *launch = (struct launch *)command;
    if (launch->has_given_up && !leave_screen(launch))
        return CL_OUT_OF_HOST_MEMORY;
    if (!launch->steering.baseline)
        return CL_SUCCESS;
    guess_cost(launch);
    cl_int status = scl_steering_start(&launch->steering, launch->context, command->cost_ns, launch->units);
    /* On a busy machine, waiting for a CPU would make every kernel look hot. */
    command->discounts_waits = launch->steering.helm && command->cost_ns >= SCL_PARALLEL_NS;
    command->stack_bytes = scl_variant_stack_bytes(launch->steering.baseline->info);
    if (status == CL_SUCCESS)
        status = tell_observers(launch);
    command->is_solitary =
        status == CL_SUCCESS && !launch->steering.helm && launch->steering.code->loaded.code->prefers_exclusion;
    command->is_solitary |= launch->runs_alone;
    if (status == CL_SUCCESS && launch->steering.code->loaded.code->may_wait && !launch->mode->is_serial)
        status = start_dispatcher(launch);
    if (scl_profiler && status == CL_SUCCESS && !launch->account)
        begin_account(launch);
    if (launch->mode->timeout_ns)
        launch->deadline_ns = scl_clock_now_ns() + launch->mode->timeout_ns;
    return status;
}

static cl_int run(struct scl_command *command, uint64_t first, uint64_t count)
{
    struct launch *launch = (struct launch *)command;
    if (launch->has_given_up)
        return CL_SUCCESS;
    bool succeeded =
        launch->dispatcher ? scl_dispatcher_run(launch->dispatcher, count) : run_groups(launch, NULL, first, count);
    return succeeded || launch->has_given_up ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}

static bool advance(struct scl_command *command)
{
    return !scl_launch_end_run(command, command->cost_ns);
}

static void finish(struct scl_command *command, cl_int status)
{
    (void)status;
    struct launch *launch = (struct launch *)command;
    scl_launch_end_run(command, SCL_COST_UNKNOWN);
    end_snapshot(launch, false);
    free(launch->arguments);
    for (uint32_t i = 0; i < launch->held_count; i++)
        scl_object_drop(&launch->held[i]->object);
    for (uint32_t i = 0; i < launch->queue_count; i++)
        scl_object_drop(&launch->queues[i]->object);
    scl_device_enqueue_finish(&launch->enqueue);
    scl_module_release(launch->module);
    scl_spares_give(launch, launch->bytes);
}

static void list_uses(const struct scl_command *command, struct scl_record *uses)
{
    const struct launch *launch = (const struct launch *)command;
    enum scl_use_kind kind = launch->info->mode.is_observed ? SCL_USE_PASSES : SCL_USE_EXPOSES;
    for (uint32_t i = 0; i < launch->info->traits.parameter_count; i++) {
        struct scl_use use = {kind, .place.memory = launch->arguments[i].memory};
        if (launch->arguments[i].is_address)
            memcpy((void *)&use.place.rectangle.start, launch->block + launch->info->parameters[i].offset,
                   sizeof(char *));
        if (use.place.memory || use.place.rectangle.start)
            scl_use_add(uses, use);
    }
    if (kind == SCL_USE_EXPOSES && (launch->has_addresses || launch->module->initialiser))
        scl_use_add(uses, (struct scl_use){.kind = SCL_USE_EXPOSES_ALL});
    if (scl_launch_capturer)
        scl_use_add(uses, (struct scl_use){.kind = SCL_USE_READS_ALL});
}

static const struct scl_command_hooks hooks = {
    .prepare = prepare, .run = run, .finish = finish, .advance = advance, .list_uses = list_uses};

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
    size_t bytes = sizeof(struct launch) + parameter_count * sizeof(cl_mem) + spans_bytes + info->block_bytes;
    struct launch *launch = scl_spares_take(bytes);
    if (!launch)
        return NULL;
    *launch = (struct launch){
        .command = {.hooks = &hooks},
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
    if (!*released && is_allocated && plan(launch, scl_screening_choose(info)))
        return &launch->command;
    finish(&launch->command, CL_OUT_OF_HOST_MEMORY);
    return NULL;
}

struct scl_command *scl_launch_create_child(struct scl_device_enqueue *enqueue, struct scl_kernel_info *info,
                                            const struct scl_launch *range, const uint64_t *local_bytes)
{
    size_t bytes = sizeof(struct launch) + info->block_bytes;
    struct launch *launch = scl_spares_take(bytes);
    if (!launch) {
        scl_device_enqueue_finish(enqueue);
        return NULL;
    }
    *launch = (struct launch){
        .command = {.hooks = &hooks},
        .bytes = bytes,
        .range = *range,
        .enqueue = *enqueue,
        .context = enqueue->queue->context,
        .module = scl_module_retain(info->module),
        .info = info,
        .mode = &info->mode,
        .units = enqueue->queue->device->compute_units,
        .block = (char *)launch->held,
        .snapshot = ((const struct launch *)enqueue->command)->snapshot,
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
    if (is_allocated && plan(launch, info))
        return &launch->command;
    finish(&launch->command, CL_OUT_OF_HOST_MEMORY);
    return NULL;
}
