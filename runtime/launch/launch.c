/* The command that runs a kernel over an NDRange, a work-group a step. */
#include "runtime/launch/command.h"

#include "runtime/base/clock.h"
#include "runtime/diagnose/profiler/accounts.h"
#include "runtime/diagnose/shuffle.h"
#include "runtime/host/dispatcher.h"
#include "runtime/host/failure.h"
#include "runtime/host/worker.h"
#include "runtime/launch/dry_run.h"
#include "runtime/launch/local_size.h"
#include "runtime/launch/screening.h"
#include "runtime/launch/spares.h"
#include "runtime/memory/use.h"
#include "runtime/process/stack.h"
#include "runtime/program/options.h"
#include "runtime/schedule/parallel_for.h"
#include "runtime/schedule/queue.h"

const struct scl_launch_observer *scl_launch_observer;
const struct scl_launch_capturer *scl_launch_capturer;

enum { STRAIGHT_ITEM_NS = 50 }; /* A generous guess at a work-item without loops. */

static void guess_cost(struct scl_launch_command *launch)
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

static void remember_cost(struct scl_launch_command *launch, uint64_t cost_ns)
{
    uint64_t cost_ps = cost_ns * 1000 / launch->item_count + 1;
    uint64_t earlier_ps = atomic_load_explicit(&launch->steering.baseline->item_cost_ps, memory_order_relaxed);
    /* Other threads read the same cache line for each launch, so a small change is not worth a store. */
    if (cost_ps > earlier_ps + earlier_ps / 4 || cost_ps < earlier_ps - earlier_ps / 4)
        atomic_store_explicit(&launch->steering.baseline->item_cost_ps, cost_ps, memory_order_relaxed);
}

static bool buffers_are_disjoint(const struct scl_launch_command *launch)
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

static struct scl_launch_facts gather_facts(const struct scl_launch_command *launch)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < launch->held_count; i++)
        bytes += launch->held[i]->bytes;
    return scl_keys_gather_facts(launch->steering.baseline, &launch->range, launch->block, buffers_are_disjoint(launch),
                                 bytes);
}

static cl_int tell_observers(struct scl_launch_command *launch)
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

static void end_account(struct scl_launch_command *launch, uint64_t cost_ns)
{
    cost_ns = cost_ns == SCL_COST_UNKNOWN ? 0 : cost_ns;
    scl_accounts_add(launch->account, launch->started_ns ? scl_clock_now_ns() - launch->started_ns : cost_ns);
    launch->account = NULL;
}

static void end_snapshot(struct scl_launch_command *launch, bool has_succeeded)
{
    if (launch->snapshot && !launch->enqueue.queue)
        scl_launch_capturer->end(launch->snapshot, has_succeeded);
    launch->snapshot = NULL;
    launch->runs_alone = false;
}

/* Returns whether the launch is done. A failure in which the screen had no part leaves what it wrote. */
static bool end_screen(struct scl_launch_command *launch)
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
    struct scl_launch_command *launch = (struct scl_launch_command *)command;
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

static void complain(struct scl_launch_command *launch, const struct scl_groups *groups,
                     const struct scl_failure *failure)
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

static bool run_code(struct scl_launch_command *launch, const struct scl_variant *variant, struct scl_runner *runner,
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
    struct scl_launch_command *launch = argument;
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

static cl_int start_dispatcher(struct scl_launch_command *launch)
{
    launch->dispatcher = malloc(sizeof *launch->dispatcher);
    if (!launch->dispatcher)
        return CL_OUT_OF_HOST_MEMORY;
    scl_dispatcher_init(launch->dispatcher, run_groups, launch, group_count(&launch->range), launch->units);
    return CL_SUCCESS;
}

bool scl_launch_plan(struct scl_launch_command *launch, struct scl_kernel_info *info)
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
static bool leave_screen(struct scl_launch_command *launch)
{
    launch->has_given_up = false;
    launch->steering = (struct scl_steering){0};
    memcpy(launch->range.local_size, launch->asked_size, sizeof launch->asked_size);
    return scl_launch_plan(launch, launch->info);
}

static void begin_account(struct scl_launch_command *launch)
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
    struct scl_launch_command *launch = (struct scl_launch_command *)command;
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
    struct scl_launch_command *launch = (struct scl_launch_command *)command;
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
    struct scl_launch_command *launch = (struct scl_launch_command *)command;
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
    const struct scl_launch_command *launch = (const struct scl_launch_command *)command;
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

const struct scl_command_hooks scl_launch_hooks = {
    .prepare = prepare, .run = run, .finish = finish, .advance = advance, .list_uses = list_uses};
