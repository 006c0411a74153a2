/* Starts the driver's threads, and keeps each thread's slots. */
#include "runtime/process/thread.h"

#include "builtins/count.h"
#include "runtime/device/machine.h"

#include <pthread.h>
#include <signal.h>
#include <stdalign.h>
#include <stdlib.h>
#include <unistd.h>

/* Native kernels and callbacks are the application's code, which expects as much as a main thread has. With a
 * little more, a thread never takes over the stack of one of the application's, which Valgrind would report as lost. */
enum { STACK_BYTES = (8 << 20) + (64 << 10) };

/* On the heap, because Valgrind counts all that only thread-local storage leads to as possibly lost. */
struct slot {
    void *value;
    void (*destroy)(void *);
};

/* Older releases of LeakSanitizer crash if a library's thread-local storage starts 16 bytes into a page. */
static _Thread_local alignas(32) struct slot *slots;

/* Has empty_slots called, and leads to the slots of a thread that has filled one. */
static pthread_key_t ending_key;
static bool has_ending_key;

static void empty_slots(void *unused)
{
    (void)unused;
    for (int i = 0; i < SCL_THREAD_SLOT_COUNT; i++) {
        struct slot slot = slots[i];
        slots[i].value = NULL;
        if (slot.value)
            slot.destroy(slot.value);
    }
    /* If a slot was filled meanwhile, this is called again. */
    if (!pthread_getspecific(ending_key)) {
        free(slots);
        slots = NULL;
    }
}

__attribute__((constructor)) static void create_ending_key(void)
{
    has_ending_key = pthread_key_create(&ending_key, empty_slots) == 0;
}

void *scl_thread_get(enum scl_thread_slot slot)
{
    return slots ? slots[slot].value : NULL;
}

void *scl_thread_get_in_handler(enum scl_thread_slot slot)
{
    const struct slot *own = has_ending_key ? pthread_getspecific(ending_key) : NULL;
    return own ? own[slot].value : NULL;
}

bool scl_thread_set(enum scl_thread_slot slot, void *value, void (*destroy)(void *))
{
    struct slot *own = slots ? slots : calloc(SCL_THREAD_SLOT_COUNT, sizeof *own);
    if (!own || !has_ending_key || pthread_setspecific(ending_key, own) != 0) {
        if (own != slots)
            free(own);
        return false;
    }
    slots = own;
    slots[slot] = (struct slot){value, destroy};
    return true;
}

/* A new thread inherits its creator's mask of signals and its floating-point mode. An attribute could set the mask, but
 * sanitizers ignore that. */
static bool create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *), void *argument)
{
    static const int synchronous[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGSYS};
    sigset_t blocked, usual;
    sigfillset(&blocked);
    for (size_t i = 0; i < SCL_COUNT(synchronous); i++)
        sigdelset(&blocked, synchronous[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &usual);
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
    pthread_t thread;
    bool started =
        pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0 && create(&thread, &attributes, function, argument);
    pthread_attr_destroy(&attributes);
    if (!started)
        return false;
    /* The creator may be pinned to one CPU. A child process, though, may have been confined since it was forked. */
    const struct scl_machine *machine = scl_machine();
    if (machine->affinity && machine->process == getpid())
        pthread_setaffinity_np(thread, machine->affinity_bytes, machine->affinity);
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return true;
}
