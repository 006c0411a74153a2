/* Keeps the starter of a thread waiting for one call. */
#include "runtime/process/upcall.h"

#include "runtime/process/thread.h"
#include "runtime/base/futex.h"

#include <stddef.h>

/* It lives on the new thread's stack, until `done` rings. */
struct call {
    void (*function)(void *);
    void *argument;
    struct scl_bell done;
};

/* It lives on the attendant's stack, until `called` rings. */
struct attendant {
    void *(*function)(void *);
    void *argument;
    struct call *call; /* NULL if it is only dismissed. */
    struct scl_bell called;
};

static void dismiss(void *attendant)
{
    scl_bell_ring_now(&((struct attendant *)attendant)->called);
}

static void *begin(void *argument)
{
    struct attendant *attendant = argument;
    void *(*function)(void *) = attendant->function;
    argument = attendant->argument;
    if (!scl_thread_set(SCL_THREAD_ATTENDANT, attendant, dismiss))
        dismiss(attendant);
    return function(argument);
}

bool scl_attendant_start_thread(const char *name, void *(*function)(void *), void *argument)
{
    struct attendant attendant = {.function = function, .argument = argument};
    if (!scl_thread_start(name, begin, &attendant))
        return false;
    scl_bell_await(&attendant.called);
    if (attendant.call) {
        attendant.call->function(attendant.call->argument);
        scl_bell_ring_now(&attendant.call->done);
    }
    return true;
}

void scl_attendant_dismiss(void)
{
    struct attendant *attendant = scl_thread_get(SCL_THREAD_ATTENDANT);
    if (!attendant)
        return;
    scl_thread_set(SCL_THREAD_ATTENDANT, NULL, NULL);
    dismiss(attendant);
}

void scl_attendant_call(void (*function)(void *), void *argument)
{
    struct attendant *attendant = scl_thread_get(SCL_THREAD_ATTENDANT);
    if (!attendant) {
        function(argument);
        return;
    }
    struct call call = {.function = function, .argument = argument};
    attendant->call = &call;
    scl_attendant_dismiss();
    scl_bell_await(&call.done);
}
