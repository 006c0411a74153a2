/* Maps stacks, and keeps one for each thread. */
#include "runtime/process/stack.h"

#include "runtime/arch/arch.h"
#include "runtime/process/thread.h"

#include <stdalign.h>
#include <sys/mman.h>

enum {
    GUARD_BYTES = 64 << 10, /* A multiple of every page size. */
    LEAST_BYTES = 1 << 20,
    SPARE_BYTES = 64 << 10, /* For the record below, and the application's signal handlers. */
};

/* Lies at the top of the stack that it describes. */
struct stack {
    alignas(64) char *mapping;
    size_t mapping_bytes;
    size_t usable_bytes;
    bool in_use;
};

static struct stack *create_stack(size_t bytes)
{
    if (bytes > SIZE_MAX / 2)
        return NULL;
    size_t usable_bytes = (bytes / LEAST_BYTES + 1) * LEAST_BYTES;
    size_t mapping_bytes = GUARD_BYTES + usable_bytes + SPARE_BYTES;
    char *mapping = mmap(NULL, mapping_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    if (mprotect(mapping, GUARD_BYTES, PROT_NONE) != 0) {
        munmap(mapping, mapping_bytes);
        return NULL;
    }
    struct stack *stack = (struct stack *)(mapping + mapping_bytes) - 1;
    *stack = (struct stack){mapping, mapping_bytes, usable_bytes, false};
    return stack;
}

static void destroy_stack(void *record)
{
    struct stack *stack = record;
    munmap(stack->mapping, stack->mapping_bytes);
}

static void call_on(struct stack *stack, bool flush_denormals, void (*function)(void *), void *argument)
{
    stack->in_use = true;
    uint64_t mode = scl_arch_enter_float_mode(flush_denormals);
    scl_arch_call_on_stack(stack, function, argument);
    scl_arch_restore_float_mode(mode);
    stack->in_use = false;
}

bool scl_stack_call(size_t bytes, bool flush_denormals, void (*function)(void *), void *argument)
{
    struct stack *kept = scl_thread_get(SCL_THREAD_STACK);
    if (kept && !kept->in_use && kept->usable_bytes >= bytes) {
        call_on(kept, flush_denormals, function, argument);
        return true;
    }
    struct stack *stack = create_stack(bytes);
    if (!stack)
        return false;
    bool keep = !(kept && kept->in_use) && scl_thread_set(SCL_THREAD_STACK, stack, destroy_stack);
    if (keep && kept)
        destroy_stack(kept);
    call_on(stack, flush_denormals, function, argument);
    if (!keep)
        destroy_stack(stack);
    return true;
}
