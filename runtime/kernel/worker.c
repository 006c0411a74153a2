/* What each thread keeps for running kernels: arenas, and what they have printed. */
#include "runtime/kernel/worker.h"

#include "runtime/check/inspection.h"
#include "runtime/kernel/worker_state.h"
#include "runtime/process/thread.h"
#include "runtime/shuffle.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    /* Inside the first guard, and in use. An access under a mask is a hundred times slower if an idle lane points at a
     * page that is absent, as in `me >= gap ? tile[me - gap] : 0`. */
    MARGIN_BYTES = SCL_MAX_LOCAL_ALIGNMENT,
    GUARD_BYTES = 64 << 10,        /* On each side of an arena. A multiple of every page size. */
    KEPT_BYTES = 64 << 20,         /* A larger arena is given back as soon as a kernel needs much less. */
    SPARE_STACK_BYTES = 256 << 10, /* For the host's side of printf, on top of a kernel's own stack. */
};

static void unmap_arena(char *arena, size_t bytes)
{
    if (arena)
        munmap(arena - MARGIN_BYTES - GUARD_BYTES, MARGIN_BYTES + bytes + 2 * (size_t)GUARD_BYTES);
}

static bool fit_arena(void **arena, size_t *bytes, uint64_t needed)
{
    if (needed <= *bytes && (*bytes <= KEPT_BYTES || needed > *bytes / 4))
        return true;
    unmap_arena(*arena, *bytes);
    *arena = NULL;
    *bytes = 0;
    if (needed > SIZE_MAX / 2)
        return false;

    size_t size = ((MARGIN_BYTES + needed) / GUARD_BYTES + 1) * GUARD_BYTES;
    char *mapping =
        mmap(NULL, size + 2 * (size_t)GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    if (mprotect(mapping + GUARD_BYTES, size, PROT_READ | PROT_WRITE) != 0) {
        munmap(mapping, size + 2 * (size_t)GUARD_BYTES);
        return false;
    }
    mapping[GUARD_BYTES] = 0;
    *arena = mapping + GUARD_BYTES + MARGIN_BYTES;
    *bytes = size - MARGIN_BYTES;
    return true;
}

static void destroy(void *argument)
{
    struct scl_worker_state *state = argument;
    unmap_arena(state->shared.local_arena, state->local_bytes);
    unmap_arena(state->shared.private_arena, state->private_bytes);
    scl_output_finish(&state->output);
    free(state);
}

/* Returns the calling thread's worker, with arenas of at least these sizes and no fault, or NULL without memory. */
static struct scl_worker *prepare(uint64_t local_bytes, uint64_t private_bytes)
{
    struct scl_worker_state *state = scl_thread_get(SCL_THREAD_KERNEL);
    if (!state) {
        state = calloc(1, sizeof *state);
        if (!state || !scl_thread_set(SCL_THREAD_KERNEL, state, destroy)) {
            free(state);
            return NULL;
        }
    }
    state->shared.fault = SCL_FAULT_NONE;
    state->shared.local_bytes = local_bytes;
    state->shared.private_bytes = private_bytes;
    bool fits = fit_arena(&state->shared.local_arena, &state->local_bytes, local_bytes) &&
                fit_arena(&state->shared.private_arena, &state->private_bytes, private_bytes);
    /* Likewise past the end. */
    if (fits && local_bytes && local_bytes + MARGIN_BYTES <= state->local_bytes)
        ((volatile char *)state->shared.local_arena)[local_bytes + MARGIN_BYTES - 1] = 0;
    return fits ? &state->shared : NULL;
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
    state->shared.stack = (struct scl_reach){(uintptr_t)__builtin_frame_address(0) - stack_bytes, stack_bytes};
    state->shared.reaches = groups->reaches;
    if (groups->inspection && !scl_inspection_enter(groups->inspection, &state->shared)) {
        state->shared.fault = SCL_FAULT_NO_MEMORY;
        return;
    }
    if (groups->shuffle_key)
        run_shuffled(groups, &state->shared);
    else
        groups->loaded->entry(groups->arguments, groups->range, &state->shared, groups->first, groups->count);
    scl_output_deliver(&state->output);
}

bool scl_worker_run(const struct scl_groups *groups, struct scl_failure *failure)
{
    const struct scl_loaded *loaded = groups->loaded;
    struct scl_worker *worker = prepare(loaded->code->local_bytes + groups->local_argument_bytes,
                                        scl_code_private_bytes(loaded->code, groups->range->local_size));
    if (!worker) {
        *failure = (struct scl_failure){.escape.cause = SCL_ESCAPE_NO_MEMORY};
        return false;
    }
    scl_worker_state(worker)->groups = groups;
    worker->group = groups->first;
    struct scl_escape escape = scl_fault_guard(&(struct scl_guarded_call){
        enter, worker, loaded->code->stack_bytes + SPARE_STACK_BYTES, groups->flush_denormals, groups->deadline_ns,
        loaded->mapping, loaded->mapping_bytes});
    if (groups->inspection)
        scl_inspection_leave(escape.cause == SCL_ESCAPE_NONE);
    if (worker->fault == SCL_FAULT_NO_MEMORY)
        escape.cause = SCL_ESCAPE_NO_MEMORY;
    if (escape.cause == SCL_ESCAPE_NONE && worker->fault == SCL_FAULT_NONE)
        return true;

    scl_worker_state(worker)->fibers = NULL;
    scl_output_deliver(&scl_worker_state(worker)->output);
    *failure = (struct scl_failure){escape,
                                    worker->group,
                                    {(uintptr_t)worker->local_arena, worker->local_bytes},
                                    {(uintptr_t)worker->private_arena, worker->private_bytes}};
    return false;
}
