/* Starts proxy threads, hands calls to them, and lets all but one end when they are idle. */
#include "runtime/process/proxy.h"

#include "runtime/base/list.h"
#include "runtime/process/futex.h"
#include "runtime/process/machine.h"
#include "runtime/process/stack.h"
#include "runtime/process/thread.h"

#include <pthread.h>

enum {
    SPIN_NS = 20000, /* About what it costs to sleep and be woken. */
    IDLE_NS = 200000000,
};

/* It lives on the caller's stack, until `done` is set. */
struct call {
    void (*function)(void *);
    void *argument;
    struct scl_futex done;
};

/* It lives on its thread's stack. */
struct proxy {
    struct scl_link in_idle;
    struct call *call; /* Set under the lock as the proxy thread is taken out of `idle`, and then `called` is set. */
    struct scl_futex called;
};

static struct proxies {
    pthread_mutex_t lock; /* Guards the rest. */
    struct scl_list idle; /* Longest idle first. */
} proxies;

/* A child process has none of the threads. */
__attribute__((constructor)) static void reset(void)
{
    proxies = (struct proxies){.lock = PTHREAD_MUTEX_INITIALIZER};
}

const struct scl_fork_handlers scl_proxy_fork_handlers = {.in_child = reset};

static void spin(struct scl_futex *futex)
{
    if (scl_machine()->compute_units > 1)
        scl_futex_spin(futex, SPIN_NS);
}

/* Returns false if the proxy thread is to end. */
static bool await_call(struct proxy *proxy)
{
    spin(&proxy->called);
    scl_futex_sleep(&proxy->called, IDLE_NS);
    if (scl_futex_is_set(&proxy->called))
        return true;
    pthread_mutex_lock(&proxies.lock);
    bool is_spare = !proxy->call && proxies.idle.first != proxies.idle.last;
    if (is_spare)
        scl_list_remove(&proxies.idle, &proxy->in_idle);
    pthread_mutex_unlock(&proxies.lock);
    if (!is_spare)
        scl_futex_wait(&proxy->called);
    return !is_spare;
}

static void *serve(void *first_call)
{
    scl_stack_allow_switching();
    struct proxy proxy = {.call = first_call};
    do {
        struct call *call = proxy.call;
        call->function(call->argument);
        /* It is idle before the caller goes on, so that the caller's next call finds it. */
        pthread_mutex_lock(&proxies.lock);
        proxy.call = NULL;
        scl_futex_reset(&proxy.called);
        scl_list_append(&proxies.idle, &proxy.in_idle);
        pthread_mutex_unlock(&proxies.lock);
        scl_futex_signal(&call->done);
    } while (await_call(&proxy));
    return NULL;
}

static bool hand_over(struct call *call)
{
    pthread_mutex_lock(&proxies.lock);
    struct proxy *proxy = proxies.idle.last ? SCL_ELEMENT(proxies.idle.last, struct proxy, in_idle) : NULL;
    if (proxy) {
        scl_list_remove(&proxies.idle, &proxy->in_idle);
        proxy->call = call;
    }
    pthread_mutex_unlock(&proxies.lock);
    if (proxy)
        scl_futex_signal(&proxy->called);
    return proxy || scl_thread_start("softcl-proxy", serve, call);
}

bool scl_proxy_call(size_t stack_bytes, void (*function)(void *), void *argument)
{
    if (stack_bytes <= scl_stack_available_bytes()) {
        function(argument);
        return true;
    }
    struct call call = {.function = function, .argument = argument};
    if (!hand_over(&call))
        return false;
    spin(&call.done);
    scl_futex_wait(&call.done);
    return true;
}
