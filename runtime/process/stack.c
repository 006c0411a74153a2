/* Measures a thread's own stack, and makes calls on it or on another. */
#include "runtime/process/stack.h"

#include "runtime/arch/arch.h"
#include "runtime/process/sanitizers.h"
#include "runtime/process/scratch.h"
#include "runtime/process/thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

enum { LEAST_BYTES = 1 << 20, USUAL_BYTES = 8 << 20 };

extern void *__libc_stack_end; // NOLINT(bugprone-reserved-identifier): glibc's, near the top of the first stack.

/* Has a value on the threads that switch. Unlike a slot, it takes no memory that a new thread might fail to get. */
static pthread_key_t switching_key;
static bool has_switching_key;

__attribute__((constructor)) static void create_switching_key(void)
{
    has_switching_key = pthread_key_create(&switching_key, NULL) == 0;
}

void scl_stack_allow_switching(void)
{
    if (has_switching_key)
        pthread_setspecific(switching_key, &switching_key);
}

bool scl_stack_switches(void)
{
    return has_switching_key && pthread_getspecific(switching_key);
}

struct own_stack {
    uintptr_t bottom;
    size_t bytes;
};

/* pthread_getattr_np would read all of /proc/self/maps for the first thread. At most a quarter of its limit has gone to
 * the arguments and the environment. */
static bool measure_first(struct own_stack *own)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0)
        return false;
    own->bytes = MIN(limit.rlim_cur, USUAL_BYTES) / 2;
    own->bottom = (uintptr_t)__libc_stack_end - own->bytes;
    return (uintptr_t)__builtin_frame_address(0) - own->bottom < own->bytes;
}

static void measure(struct own_stack *own)
{
    pthread_attr_t attributes;
    if (measure_first(own) || pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    void *bottom;
    pthread_attr_getstack(&attributes, &bottom, &own->bytes);
    own->bottom = (uintptr_t)bottom;
    pthread_attr_destroy(&attributes);
}

size_t scl_stack_available_bytes(void)
{
    struct own_stack *own = scl_thread_get(SCL_THREAD_STACK);
    if (!own && scl_stack_switches())
        return SCL_STACK_ANY;
    if (!own) {
        own = calloc(1, sizeof *own);
        if (!own || !scl_thread_set(SCL_THREAD_STACK, own, free)) {
            free(own);
            return 0;
        }
        measure(own);
    }
    size_t free_bytes = (uintptr_t)__builtin_frame_address(0) - own->bottom;
    return free_bytes < own->bytes ? free_bytes : 0;
}

bool scl_stack_holds(const void *address)
{
    /* The system leaves at least so much room below the first stack. */
    enum { FIRST_GAP_BYTES = 128 << 20 };
    scl_stack_available_bytes();
    const struct own_stack *own = scl_thread_get(SCL_THREAD_STACK);
    return (uintptr_t)__libc_stack_end - (uintptr_t)address < FIRST_GAP_BYTES ||
           (own ? (uintptr_t)address - own->bottom < own->bytes
                : (uintptr_t)address - (uintptr_t)__builtin_frame_address(0) < USUAL_BYTES);
}

static void call_on(void *top, bool flush_denormals, void (*function)(void *), void *argument,
                    struct scl_stack_exit *exit)
{
    uint64_t mode = scl_arch_enter_float_mode(flush_denormals);
    scl_arch_call_with_exit(top, function, argument, &exit->context);
    exit->context = NULL;
    scl_arch_restore_float_mode(mode);
}

static bool call_on_another(size_t bytes, bool flush_denormals, void (*function)(void *), void *argument,
                            struct scl_stack_exit *exit)
{
    struct scl_scratch *stack = scl_scratch_borrow(SCL_SCRATCH_STACK, MAX(bytes, LEAST_BYTES));
    if (!stack)
        return false;
    exit->mapping = (uintptr_t)stack->start - SCL_SCRATCH_GUARD_BYTES;
    exit->mapping_bytes = stack->bytes + 2 * SCL_SCRATCH_GUARD_BYTES;
    unsigned id = scl_sanitizers_add_stack(stack->start, stack->bytes);
    call_on(stack->start + stack->bytes, flush_denormals, function, argument, exit);
    scl_sanitizers_remove_stack(id);
    scl_scratch_return(stack);
    return true;
}

bool scl_stack_call(size_t bytes, bool flush_denormals, void (*function)(void *), void *argument,
                    struct scl_stack_exit *exit)
{
    if (scl_stack_switches())
        return call_on_another(bytes, flush_denormals, function, argument, exit);
    call_on(NULL, flush_denormals, function, argument, exit);
    return true;
}

bool scl_stack_call_unseen(size_t bytes, void (*function)(void *), void *argument)
{
    sigset_t usual;
    scl_thread_block_signals(&usual);
    bool called = call_on_another(bytes, false, function, argument, &(struct scl_stack_exit){0});
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    scl_scratch_trim();
    return called;
}
