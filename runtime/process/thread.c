/* Starts the driver's threads, and keeps each thread's slots. */
#include "runtime/process/thread.h"

#include "abi/count.h"
#include "runtime/process/machine.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    /* Native kernels and callbacks are the application's code, which expects as much as a main thread has. */
    USUAL_STACK_BYTES = 8 << 20,
    /* With a little more, a thread never takes over the stack of one of the application's, which Valgrind would report
     * as lost. */
    EXTRA_STACK_BYTES = 64 << 10,
};

struct slot {
    void *value;
    void (*destroy)(void *);
};

/* Leads to the slots of a thread that has filled one. A thread's first use of a library's thread-local storage would
 * end the process if memory were short. */
static pthread_key_t slots_key;
static bool has_slots_key;

/* glibc takes the process's thread-local data out of each thread's stack. */
static size_t thread_local_bytes;

/* If a slot is filled meanwhile, this is called again for the new slots. */
static void empty_slots(void *argument)
{
    struct slot *slots = argument;
    for (int i = 0; i < SCL_THREAD_SLOT_COUNT; i++)
        if (slots[i].value)
            slots[i].destroy(slots[i].value);
    free(slots);
}

__attribute__((constructor)) static void init(void)
{
    has_slots_key = pthread_key_create(&slots_key, empty_slots) == 0;
    typedef size_t measure(const pthread_attr_t *);
    measure *least_stack_bytes = (measure *)dlsym(RTLD_DEFAULT, "__pthread_get_minstack");
    pthread_attr_t attributes;
    if (least_stack_bytes && pthread_attr_init(&attributes) == 0) {
        thread_local_bytes = least_stack_bytes(&attributes);
        pthread_attr_destroy(&attributes);
    }
}

static struct slot *own_slots(void)
{
    return has_slots_key ? pthread_getspecific(slots_key) : NULL;
}

void *scl_thread_get(enum scl_thread_slot slot)
{
    const struct slot *slots = own_slots();
    return slots ? slots[slot].value : NULL;
}

bool scl_thread_set(enum scl_thread_slot slot, void *value, void (*destroy)(void *))
{
    struct slot *slots = own_slots();
    if (!slots) {
        slots = has_slots_key ? calloc(SCL_THREAD_SLOT_COUNT, sizeof *slots) : NULL;
        if (!slots || pthread_setspecific(slots_key, slots) != 0) {
            free(slots);
            return false;
        }
    }
    slots[slot] = (struct slot){value, destroy};
    return true;
}

void scl_thread_block_signals(sigset_t *usual)
{
    static const int synchronous[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < SCL_COUNT(synchronous); i++)
        sigdelset(&blocked, synchronous[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, usual);
}

/* A new thread inherits its creator's mask of signals and its floating-point mode. An attribute could set the mask, but
 * sanitizers ignore that. */
static bool create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *), void *argument)
{
    sigset_t usual;
    scl_thread_block_signals(&usual);
    uint64_t mode = scl_arch_enter_float_mode(false);
    bool created = pthread_create(thread, attributes, function, argument) == 0;
    scl_arch_restore_float_mode(mode);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return created;
}

bool scl_thread_start(const char *name, void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    size_t stack_bytes = 0;
    pthread_attr_getstacksize(&attributes, &stack_bytes);
    stack_bytes = MAX(stack_bytes, USUAL_STACK_BYTES);
    /* The creator may be pinned to one CPU. A child process, though, may have been confined since it was forked. */
    const struct scl_machine *machine = scl_machine();
    bool is_placed = machine->affinity && machine->process == getpid() &&
                     pthread_attr_setaffinity_np(&attributes, machine->affinity_bytes, machine->affinity) == 0;
    pthread_attr_setstacksize(&attributes, stack_bytes + thread_local_bytes + EXTRA_STACK_BYTES);
    pthread_t thread;
    bool started = create(&thread, &attributes, function, argument);
    /* The process may have lost those CPUs, or the right to choose. */
    if (!started && is_placed && pthread_attr_setaffinity_np(&attributes, 0, machine->affinity) == 0)
        started = create(&thread, &attributes, function, argument);
    pthread_attr_destroy(&attributes);
    if (!started)
        return false;
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return true;
}
