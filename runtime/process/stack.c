/* Maps stacks, and keeps one for each thread. */
#include "runtime/process/stack.h"

#include "runtime/arch/arch.h"
#include "runtime/process/sanitizers.h"
#include "runtime/process/thread.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    GUARD_BYTES = 64 << 10, /* A multiple of every page size. */
    LEAST_BYTES = 1 << 20,
    SPARE_BYTES = 64 << 10, /* For the application's signal handlers. */
};

/* The stack has a guard at each end. This lies elsewhere, so that a kernel that overruns an array cannot reach it. */
struct stack {
    char *mapping;
    size_t mapping_bytes;
    size_t usable_bytes;
    unsigned id;
    bool in_use;
};

static struct stack *create_stack(size_t bytes)
{
    struct stack *stack = bytes > SIZE_MAX / 2 ? NULL : malloc(sizeof *stack);
    if (!stack)
        return NULL;
    size_t usable_bytes = (bytes / LEAST_BYTES + 1) * LEAST_BYTES;
    size_t mapping_bytes = GUARD_BYTES + usable_bytes + SPARE_BYTES + GUARD_BYTES;
    char *mapping = mmap(NULL, mapping_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (mapping != MAP_FAILED &&
        mprotect(mapping + GUARD_BYTES, usable_bytes + SPARE_BYTES, PROT_READ | PROT_WRITE) == 0) {
        unsigned id = scl_sanitizers_add_stack(mapping + GUARD_BYTES, usable_bytes + SPARE_BYTES);
        *stack = (struct stack){mapping, mapping_bytes, usable_bytes, id, false};
        return stack;
    }
    if (mapping != MAP_FAILED)
        munmap(mapping, mapping_bytes);
    free(stack);
    return NULL;
}

static void destroy_stack(void *record)
{
    struct stack *stack = record;
    scl_sanitizers_remove_stack(stack->id);
    munmap(stack->mapping, stack->mapping_bytes);
    free(stack);
}

static void call_on(struct stack *stack, bool flush_denormals, void (*function)(void *), void *argument,
                    struct scl_stack_exit *exit)
{
    exit->mapping = (uintptr_t)stack->mapping;
    exit->mapping_bytes = stack->mapping_bytes;
    stack->in_use = true;
    uint64_t mode = scl_arch_enter_float_mode(flush_denormals);
    scl_arch_call_with_exit(stack->mapping + stack->mapping_bytes - GUARD_BYTES, function, argument, &exit->context);
    exit->context = NULL;
    scl_arch_restore_float_mode(mode);
    stack->in_use = false;
}

bool scl_stack_call(size_t bytes, bool flush_denormals, void (*function)(void *), void *argument)
{
    return scl_stack_call_with_exit(bytes, flush_denormals, function, argument, &(struct scl_stack_exit){0});
}

bool scl_stack_call_with_exit(size_t bytes, bool flush_denormals, void (*function)(void *), void *argument,
                              struct scl_stack_exit *exit)
{
    struct stack *kept = scl_thread_get(SCL_THREAD_STACK);
    if (kept && !kept->in_use && kept->usable_bytes >= bytes) {
        call_on(kept, flush_denormals, function, argument, exit);
        return true;
    }
    struct stack *stack = create_stack(bytes);
    if (!stack)
        return false;
    bool keep = !(kept && kept->in_use) && scl_thread_set(SCL_THREAD_STACK, stack, destroy_stack);
    if (keep && kept)
        destroy_stack(kept);
    call_on(stack, flush_denormals, function, argument, exit);
    if (!keep)
        destroy_stack(stack);
    return true;
}
