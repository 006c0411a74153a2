/* Runs a recording in rounds. A costly command is a round of its own, which the scheduler times and can share. A
 * stretch of cheap ones is a single step, so they need no event, lock or clock each. */
#include "runtime/replay/replay.h"

#include "runtime/code/variant.h"
#include "runtime/schedule/observer.h"
#include "runtime/schedule/parallel_for.h"

#include <sys/param.h>

struct replay {
    struct scl_command command;
    struct scl_recording *recording;
    size_t first, end;           /* The recorded commands of this round. */
    uint64_t expected_ns;        /* For a stretch. */
    struct scl_command *current; /* What runs the one at `first`, if that is a round of its own. */
    struct scl_bytes script;     /* What the observer has yet to take of the recording's. */
};

static uint64_t cost_of(const struct scl_recorded *recorded)
{
    return atomic_load_explicit(&recorded->cost_ns, memory_order_relaxed);
}

/* Such a kernel is always a round of its own, so that the next command comes after its children. */
static bool enqueues(const struct scl_recorded *recorded)
{
    return recorded->dispatch.kernel && recorded->dispatch.info->traits.flags & SCL_KERNEL_ENQUEUES;
}

/* Returns a command that nobody else is running, or NULL without memory. Copies and fills have no state to mind. */
static struct scl_command *take(struct scl_recorded *recorded, cl_event event)
{
    const struct scl_dispatch *dispatch = &recorded->dispatch;
    if (!dispatch->kernel)
        return recorded->command;
    const struct scl_parameter *released;
    struct scl_command *launch =
        enqueues(recorded) || atomic_exchange_explicit(&recorded->is_taken, true, memory_order_acquire)
            ? scl_launch_create(dispatch->kernel, dispatch->info, dispatch->device, &dispatch->range, &released)
            : recorded->command;
    if (launch)
        launch->event = event;
    return launch;
}

/* As scl_launch_end_run. */
static bool end_run(const struct scl_recorded *recorded, struct scl_command *command, uint64_t cost_ns)
{
    return !recorded->dispatch.kernel || scl_launch_end_run(command, cost_ns);
}

static cl_int begin_part(struct replay *replay, const struct scl_command *part)
{
    return SCL_OBSERVES(part_begun) ? scl_schedule_observer->part_begun(replay->command.event, part, &replay->script)
                                    : CL_COMPLETE;
}

static void give_back(const struct replay *replay, struct scl_recorded *recorded, struct scl_command *command,
                      cl_int status)
{
    if (SCL_OBSERVES(part_ended))
        scl_schedule_observer->part_ended(replay->command.event, status);
    if (command != recorded->command)
        command->hooks->finish(command, CL_INVALID_OPERATION);
    else if (recorded->dispatch.kernel)
        atomic_store_explicit(&recorded->is_taken, false, memory_order_release);
}

static cl_int prepare_part(struct scl_command *part)
{
    return part->hooks->prepare ? part->hooks->prepare(part) : CL_COMPLETE;
}

static cl_int run_whole(struct replay *replay, struct scl_recorded *recorded)
{
    struct scl_command *part = take(recorded, replay->command.event);
    if (!part)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = begin_part(replay, part);
    for (bool is_done = false; status == CL_COMPLETE && !is_done;) {
        status = prepare_part(part);
        if (status == CL_COMPLETE && part->step_count > 0)
            status = part->hooks->run(part, 0, part->step_count);
        is_done = end_run(recorded, part, status == CL_COMPLETE ? cost_of(recorded) : SCL_COST_UNKNOWN);
    }
    give_back(replay, recorded, part, status);
    return status;
}

static void find_stretch(struct replay *replay)
{
    const struct scl_recording *recording = replay->recording;
    replay->expected_ns = 0;
    for (replay->end = replay->first; replay->end < recording->count; replay->end++) {
        uint64_t cost_ns = cost_of(recording->commands[replay->end]);
        if (cost_ns >= SCL_PARALLEL_NS)
            break;
        replay->expected_ns += cost_ns;
    }
}

static cl_int prepare(struct scl_command *command)
{
    struct replay *replay = (struct replay *)command;
    if (!replay->current) {
        find_stretch(replay);
        if (replay->end > replay->first || replay->end == replay->recording->count) {
            command->step_count = 1;
            return CL_COMPLETE;
        }
        replay->current = take(replay->recording->commands[replay->end++], command->event);
        cl_int status = replay->current ? begin_part(replay, replay->current) : CL_OUT_OF_HOST_MEMORY;
        if (status != CL_COMPLETE)
            return status;
    }
    cl_int status = prepare_part(replay->current);
    uint64_t cost_ns = cost_of(replay->recording->commands[replay->first]);
    command->step_count = replay->current->step_count;
    command->cost_ns = cost_ns == SCL_COST_UNKNOWN ? replay->current->cost_ns : cost_ns;
    return status;
}

static cl_int run(struct scl_command *command, uint64_t first, uint64_t count)
{
    struct replay *replay = (struct replay *)command;
    if (replay->current)
        return replay->current->hooks->run(replay->current, first, count);
    cl_int status = CL_COMPLETE;
    for (size_t i = replay->first; i < replay->end && status == CL_COMPLETE; i++)
        status = run_whole(replay, replay->recording->commands[i]);
    return status;
}

static void set_costs(const struct replay *replay, uint64_t cost_ns)
{
    for (size_t i = replay->first; i < replay->end; i++)
        atomic_store_explicit(&replay->recording->commands[i]->cost_ns, cost_ns, memory_order_relaxed);
}

static bool advance(struct scl_command *command)
{
    struct replay *replay = (struct replay *)command;
    if (replay->current) {
        if (!end_run(replay->recording->commands[replay->first], replay->current, command->cost_ns))
            return true;
        if (!enqueues(replay->recording->commands[replay->first]))
            set_costs(replay, command->cost_ns);
        give_back(replay, replay->recording->commands[replay->first], replay->current, CL_COMPLETE);
        replay->current = NULL;
    } else if (command->cost_ns > 2 * (replay->expected_ns + SCL_PARALLEL_NS)) {
        /* One of them has grown costly, and the next replay finds out which. */
        set_costs(replay, SCL_COST_UNKNOWN);
    }
    replay->first = replay->end;
    return replay->first < replay->recording->count;
}

static void finish(struct scl_command *command, cl_int status)
{
    struct replay *replay = (struct replay *)command;
    if (replay->current) {
        end_run(replay->recording->commands[replay->first], replay->current, SCL_COST_UNKNOWN);
        give_back(replay, replay->recording->commands[replay->first], replay->current, status);
    }
    scl_recording_release(replay->recording);
    free(replay);
}

static void list_uses(const struct scl_command *command, struct scl_record *uses)
{
    const struct scl_recording *recording = ((const struct replay *)command)->recording;
    for (size_t i = 0; i < recording->count; i++)
        recording->commands[i]->command->hooks->list_uses(recording->commands[i]->command, uses);
}

struct scl_command *scl_replay_create(struct scl_recording *recording)
{
    static const struct scl_command_hooks hooks = {
        .prepare = prepare, .run = run, .finish = finish, .advance = advance, .list_uses = list_uses};
    struct replay *replay = malloc(sizeof *replay);
    if (!replay) {
        scl_recording_release(recording);
        return NULL;
    }
    *replay = (struct replay){
        .command.hooks = &hooks, .recording = recording, .script = scl_record_bytes(&recording->script)};
    for (size_t i = 0; i < recording->count; i++) {
        const struct scl_dispatch *dispatch = &recording->commands[i]->dispatch;
        size_t stack_bytes = dispatch->kernel ? scl_variant_stack_bytes(dispatch->info) : 0;
        replay->command.stack_bytes = MAX(replay->command.stack_bytes, stack_bytes);
    }
    find_stretch(replay);
    replay->command.cost_ns = replay->end == recording->count ? replay->expected_ns : SCL_COST_UNKNOWN;
    return &replay->command;
}
