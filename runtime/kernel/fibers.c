/* Work-items that take turns on one thread. */
#include "runtime/kernel/fibers.h"

#include "runtime/arch/arch.h"
#include "runtime/kernel/worker_state.h"

#include <stdalign.h>

/* Lies at the top of its own stack. The fibers that have not ended form a ring. */
struct fiber {
    alignas(16) void *context;
    struct fiber *next;
    uint32_t index;
};

struct scl_fibers {
    void (*item)(void *group, uint32_t index);
    void *group;
    struct fiber *running, *previous;
    void *main_context;
    char *spare_stack; /* The top of what is free on the main stack. */
};

static void run_fiber(void *argument)
{
    struct scl_fibers *fibers = argument;
    struct fiber *self = fibers->running;
    fibers->item(fibers->group, self->index);

    fibers->running = fibers->previous->next = self->next;
    scl_arch_switch_context(&self->context, self->next == self ? fibers->main_context : self->next->context);
}

void scl_host_run_fibers(struct scl_worker *worker, void (*item)(void *group, uint32_t index), void *group,
                         uint32_t count, uint64_t stack_bytes)
{
    if (count == 0)
        return;
    enum { FRAME_ROOM_BYTES = 1024 }; /* More than this function's frame and its saved context. */
    struct scl_fibers fibers = {.item = item, .group = group};
    fibers.spare_stack = (char *)__builtin_frame_address(0) - FRAME_ROOM_BYTES;

    struct fiber **link = &fibers.running;
    for (uint32_t i = 0; i < count; i++) {
        struct fiber *fiber = (struct fiber *)((char *)worker->private_arena + (i + 1) * stack_bytes) - 1;
        fiber->context = scl_arch_make_context(fiber, run_fiber, &fibers);
        fiber->index = i;
        *link = fibers.previous = fiber;
        link = &fiber->next;
    }
    *link = fibers.running;

    scl_worker_state(worker)->fibers = &fibers;
    scl_arch_switch_context(&fibers.main_context, fibers.running->context);
    scl_worker_state(worker)->fibers = NULL;
}

void scl_host_barrier(struct scl_worker *worker)
{
    struct scl_fibers *fibers = scl_worker_state(worker)->fibers;
    struct fiber *self = fibers->running;
    if (self->next == self)
        return;
    fibers->previous = self;
    fibers->running = self->next;
    scl_arch_switch_context(&self->context, self->next->context);
}

void scl_fibers_call_outside(struct scl_worker *worker, void (*function)(void *), void *argument)
{
    const struct scl_fibers *fibers = scl_worker_state(worker)->fibers;
    if (fibers)
        scl_arch_call_on_stack(fibers->spare_stack, function, argument);
    else
        function(argument);
}
