/* Keeps the starter of a thread waiting for one call. */
#include "runtime/process/upcall.h"

#include "runtime/process/futex.h"
#include "runtime/process/thread.h"

#include <stddef.h>

/* It lives on the new thread's stack, until `done` is set. */
struct call {
    void (*function)(void *);
    void *argument;
    struct scl_futex done;
};

/* It lives on the starter's stack, until `called` is set. */
struct starter {
    void *(*function)(void *);
    void *argument;
    struct call *call; /* NULL if it is only dismissed. */
    struct scl_futex called;
};

static void dismiss(void *starter)
{
    scl_futex_signal(&((struct starter *)starter)->called);
}

static void *begin(void *argument)
{
    struct starter *starter = argument;
    void *(*function)(void *) = starter->function;
    argument = starter->argument;
    if (!scl_thread_set(SCL_THREAD_UPCALL, starter, dismiss))
        dismiss(starter);
    return function(argument);
}

bool scl_upcall_start_thread(const char *name, void *(*function)(void *), void *argument)
{
    struct starter starter = {.function = function, .argument = argument};
    if (!scl_thread_start(name, begin, &starter))
        return false;
    scl_futex_wait(&starter.called);
    if (starter.call) {
        starter.call->function(starter.call->argument);
        scl_futex_signal(&starter.call->done);
    }
    return true;
}

void scl_upcall_forgo(void)
{
    struct starter *starter = scl_thread_get(SCL_THREAD_UPCALL);
    if (!starter)
        return;
    scl_thread_set(SCL_THREAD_UPCALL, NULL, NULL);
    dismiss(starter);
}

void scl_upcall_run(void (*function)(void *), void *argument)
{
    struct starter *starter = scl_thread_get(SCL_THREAD_UPCALL);
    if (!starter) {
        function(argument);
        return;
    }
    struct call call = {.function = function, .argument = argument};
    starter->call = &call;
    scl_upcall_forgo();
    scl_futex_wait(&call.done);
}
