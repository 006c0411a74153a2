/* Starts deputies, hands calls to them, and lets all but one end when they are idle. */
#include "runtime/process/proxy.h"

#include "runtime/process/machine.h"
#include "runtime/base/list.h"
#include "runtime/process/stack.h"
#include "runtime/process/thread.h"
#include "runtime/base/futex.h"

#include <pthread.h>

enum {
    SPIN_NS = 20000, /* About what it costs to sleep and be woken. */
    IDLE_NS = 200000000,
};

/* It lives on the caller's stack, until `done` rings. */
struct call {
    void (*function)(void *);
    void *argument;
    struct scl_bell done;
};

/* It lives on its thread's stack. */
struct deputy {
    struct scl_link in_idle;
    struct call *call; /* Set under the lock as the deputy is taken out of `idle`, and then `called` rings. */
    struct scl_bell called;
};

static struct deputies {
    pthread_mutex_t lock; /* Guards the rest. */
    struct scl_list idle; /* Longest idle first. */
} deputies;

/* A child process has none of the threads. */
static void reset(void)
{
    deputies = (struct deputies){.lock = PTHREAD_MUTEX_INITIALIZER};
}

__attribute__((constructor)) static void init(void)
{
    reset();
    pthread_atfork(NULL, NULL, reset);
}

static void spin(struct scl_bell *bell)
{
    if (scl_machine()->compute_units > 1)
        scl_bell_spin(bell, SPIN_NS);
}

/* Returns false if the deputy is to end. */
static bool await_call(struct deputy *deputy)
{
    spin(&deputy->called);
    scl_bell_sleep(&deputy->called, IDLE_NS);
    if (scl_bell_has_rung(&deputy->called))
        return true;
    pthread_mutex_lock(&deputies.lock);
    bool is_spare = !deputy->call && deputies.idle.first != deputies.idle.last;
    if (is_spare)
        scl_list_remove(&deputies.idle, &deputy->in_idle);
    pthread_mutex_unlock(&deputies.lock);
    if (!is_spare)
        scl_bell_await(&deputy->called);
    return !is_spare;
}

static void *serve(void *first_call)
{
    scl_stack_allow_switching();
    struct deputy deputy = {.call = first_call};
    do {
        struct call *call = deputy.call;
        call->function(call->argument);
        /* It is idle before the caller goes on, so that the caller's next call finds it. */
        pthread_mutex_lock(&deputies.lock);
        deputy.call = NULL;
        scl_bell_silence(&deputy.called);
        scl_list_append(&deputies.idle, &deputy.in_idle);
        pthread_mutex_unlock(&deputies.lock);
        scl_bell_ring_now(&call->done);
    } while (await_call(&deputy));
    return NULL;
}

static bool hand_over(struct call *call)
{
    pthread_mutex_lock(&deputies.lock);
    struct deputy *deputy = deputies.idle.last ? SCL_ELEMENT(deputies.idle.last, struct deputy, in_idle) : NULL;
    if (deputy) {
        scl_list_remove(&deputies.idle, &deputy->in_idle);
        deputy->call = call;
    }
    pthread_mutex_unlock(&deputies.lock);
    if (deputy)
        scl_bell_ring_now(&deputy->called);
    return deputy || scl_thread_start("softcl-deputy", serve, call);
}

bool scl_deputy_call(size_t stack_bytes, void (*function)(void *), void *argument)
{
    if (stack_bytes <= scl_stack_room()) {
        function(argument);
        return true;
    }
    struct call call = {.function = function, .argument = argument};
    if (!hand_over(&call))
        return false;
    spin(&call.done);
    scl_bell_await(&call.done);
    return true;
}
