/* Gives generated code its arenas and its stack, and runs it. */
#include "runtime/host/worker.h"

#include "runtime/diagnose/focus.h"
#include "runtime/diagnose/profiler/sampling.h"
#include "runtime/diagnose/shuffle.h"
#include "runtime/host/exclusion.h"
#include "runtime/host/splits.h"
#include "runtime/host/worker_state.h"
#include "runtime/process/proxy.h"
#include "runtime/process/scratch.h"
#include "runtime/process/stack.h"
#include "runtime/process/thread.h"

#include <stdlib.h>

enum {
    /* Inside the first guard, and in use. An access under a mask is a hundred times slower if an idle lane points at a
     * page that is absent, as in `me >= gap ? tile[me - gap] : 0`. */
    MARGIN_BYTES = SCL_MAX_LOCAL_ALIGNMENT,
    SPARE_STACK_BYTES = 256 << 10, /* For the host's side of printf, on top of a kernel's own stack. */
};

static void destroy(void *argument)
{
    struct scl_worker_state *state = argument;
    scl_output_finish(&state->output);
    free(state);
}

/* Returns NULL without memory. */
static struct scl_worker *own_worker(void)
{
    struct scl_worker_state *state = scl_thread_get(SCL_THREAD_KERNEL);
    if (!state) {
        state = calloc(1, sizeof *state);
        if (!state || !scl_thread_set(SCL_THREAD_KERNEL, state, destroy)) {
            free(state);
            return NULL;
        }
    }
    return &state->shared;
}

/* Returns false without memory. */
static bool borrow_arena(enum scl_scratch_kind kind, uint64_t bytes, struct scl_scratch **scratch, void **arena)
{
    *arena = NULL;
    *scratch =
        bytes && bytes < SIZE_MAX / 2 ? scl_scratch_borrow(kind, MARGIN_BYTES + bytes + SCL_LOCAL_SLACK_BYTES) : NULL;
    if (!*scratch)
        return bytes == 0;
    volatile char *start = (*scratch)->start;
    start[0] = 0;
    /* Likewise past the end. */
    if (kind == SCL_SCRATCH_LOCAL && MARGIN_BYTES + bytes + MARGIN_BYTES <= (*scratch)->bytes)
        start[MARGIN_BYTES + bytes + MARGIN_BYTES - 1] = 0;
    *arena = (*scratch)->start + MARGIN_BYTES;
    return true;
}

static void run_shuffled(const struct scl_groups *groups, struct scl_worker *worker)
{
    struct scl_shuffle_walk walk = scl_shuffle_begin_walk(groups->shuffle_key, groups->count);
    for (uint64_t i = 0; i < groups->count && worker->fault == SCL_FAULT_NONE; i++) {
        scl_shuffle_fill(worker->local_arena, worker->local_bytes, groups->shuffle_key + i);
        groups->loaded->entry(groups->arguments, groups->range, worker, scl_shuffle_step(&walk), 1);
    }
}

static void enter(void *argument)
{
    struct scl_worker_state *state = argument;
    const struct scl_groups *groups = state->groups;
    uint64_t stack_bytes = groups->loaded->code->stack_bytes;
    state->shared.stack = (struct scl_span){(uintptr_t)__builtin_frame_address(0) - stack_bytes, stack_bytes};
    state->shared.spans = groups->spans;
    if (groups->observer && !groups->observer->enter(groups->observer->state, &state->shared)) {
        state->shared.fault = SCL_FAULT_NO_MEMORY;
        return;
    }
    if (groups->shuffle_key)
        run_shuffled(groups, &state->shared);
    else
        groups->loaded->entry(groups->arguments, groups->range, &state->shared, groups->first, groups->count);
    scl_output_deliver(&state->output);
}

static bool run_in_arenas(struct scl_worker *worker, const struct scl_groups *groups, struct scl_failure *failure)
{
    const struct scl_loaded *loaded = groups->loaded;
    worker->fault = SCL_FAULT_NONE;
    scl_worker_state(worker)->groups = groups;
    scl_worker_state(worker)->stall = (struct scl_stall){0};
    worker->group = groups->first;
    worker->stops_after_group = false;
    worker->is_exclusive = scl_exclusion_enter(loaded->code);
    scl_focus_count_thread(true);
    struct scl_sampled_thread *sampled =
        loaded->sampled && !groups->counter ? scl_sampling_begin(loaded->sampled, worker) : NULL;
    struct scl_abort aborted = scl_fault_guard(&(struct scl_guarded_call){
        enter, worker, loaded->code->stack_bytes + SPARE_STACK_BYTES, groups->flush_denormals, groups->deadline_ns,
        loaded->mapping, loaded->mapping_bytes});
    if (sampled)
        scl_sampling_end(sampled);
    scl_focus_count_thread(false);
    scl_exclusion_leave(loaded->code);
    if (groups->observer)
        groups->observer->leave(groups->observer->state, aborted.cause == SCL_ABORT_NONE);
    if (worker->fault == SCL_FAULT_NO_MEMORY)
        aborted.cause = SCL_ABORT_NO_MEMORY;
    if (aborted.cause == SCL_ABORT_NONE && worker->fault == SCL_FAULT_NONE)
        return true;

    scl_worker_state(worker)->fibers = NULL;
    scl_splits_discard(worker);
    scl_output_deliver(&scl_worker_state(worker)->output);
    *failure = (struct scl_failure){aborted,
                                    worker->group,
                                    {(uintptr_t)worker->local_arena, worker->local_bytes},
                                    {(uintptr_t)worker->private_arena, worker->private_bytes}};
    return false;
}

struct run {
    const struct scl_groups *groups;
    struct scl_failure *failure;
    bool succeeded;
};

static void run_here(void *argument)
{
    struct run *run = argument;
    struct scl_worker *worker = own_worker();
    if (!worker)
        return;
    const struct scl_code *code = run->groups->loaded->code;
    worker->local_bytes = code->local_bytes + run->groups->local_argument_bytes;
    if (run->groups->range->joins_columns)
        worker->local_bytes *= SCL_JOINED_COLUMNS;
    worker->private_bytes = scl_code_private_bytes(code, run->groups->range->local_size);
    struct scl_scratch *local = NULL, *private = NULL;
    run->succeeded = borrow_arena(SCL_SCRATCH_LOCAL, worker->local_bytes, &local, &worker->local_arena) &&
                     borrow_arena(SCL_SCRATCH_PRIVATE, worker->private_bytes, &private, &worker->private_arena) &&
                     run_in_arenas(worker, run->groups, run->failure);
    scl_scratch_return(local);
    scl_scratch_return(private);
}

size_t scl_worker_stack_bytes(const struct scl_code *code)
{
    return code->needs_guarded_stack ? SCL_STACK_ANY : code->stack_bytes;
}

bool scl_worker_run(const struct scl_groups *groups, struct scl_failure *failure)
{
    struct run run = {groups, failure, false};
    *failure = (struct scl_failure){.aborted.cause = SCL_ABORT_NO_MEMORY};
    scl_proxy_call(scl_worker_stack_bytes(groups->loaded->code), run_here, &run);
    return run.succeeded;
}
