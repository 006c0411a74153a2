/* The queue of code to be made in the background, and its threads. */
#include "runtime/code/background.h"

#include "runtime/base/clock.h"
#include "runtime/jobs/compiler.h"
#include "runtime/loader/imports.h"
#include "runtime/process/machine.h"
#include "runtime/process/stack.h"
#include "runtime/process/thread.h"

/* After a shortage, code is left alone for this long, and for so many times what the try took. */
enum { PAUSE_NS = 100000000, PAUSE_FACTOR = 10 };

static struct background {
    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t has_request;
    struct scl_list requests; /* Oldest first. Each retains its module. */
    unsigned thread_count;
    bool is_idle; /* The only thread waits, and nobody has woken it. */
} background;

/* A child process has none of the threads. */
__attribute__((constructor)) static void reset(void)
{
    background = (struct background){.lock = PTHREAD_MUTEX_INITIALIZER, .has_request = PTHREAD_COND_INITIALIZER};
}

const struct scl_fork_handlers scl_background_fork_handlers = {.in_child = reset};

/* After NULL, the calling thread no longer counts. The last one stays, because threads that come and go move between
 * glibc's arenas, and leave megabytes of freed memory resident in each. */
static struct scl_variant *take_request(void)
{
    pthread_mutex_lock(&background.lock);
    while (!background.requests.first && background.thread_count == 1) {
        background.is_idle = true;
        pthread_cond_wait(&background.has_request, &background.lock);
    }
    struct scl_link *link = background.requests.first;
    if (link)
        scl_list_remove(&background.requests, link);
    else
        background.thread_count--;
    pthread_mutex_unlock(&background.lock);
    return link ? SCL_ELEMENT(link, struct scl_variant, in_requests) : NULL;
}

static void allow_retry(struct scl_variant *variant, uint64_t start_ns)
{
    uint64_t now_ns = scl_clock_now_ns();
    variant->retry_ns = now_ns + PAUSE_NS + (now_ns - start_ns) * PAUSE_FACTOR;
    variant->is_requested = false;
}

static void *serve_requests(void *unused)
{
    for (struct scl_variant *variant; (variant = take_request());) {
        uint64_t start_ns = scl_clock_now_ns();
        if (!scl_variant_try(variant))
            allow_retry(variant, start_ns);
        scl_module_release(variant->info->module);
    }
    return unused;
}

void scl_background_request(struct scl_variant *variant)
{
    if (atomic_load_explicit(&variant->is_requested, memory_order_relaxed) ||
        (variant->retry_ns && scl_clock_now_ns() < variant->retry_ns) || atomic_exchange(&variant->is_requested, true))
        return;
    unsigned most_threads = scl_machine()->compute_units;
    pthread_mutex_lock(&background.lock);
    if (background.is_idle) {
        background.is_idle = false;
        pthread_cond_signal(&background.has_request);
    } else if (background.thread_count < most_threads && scl_thread_start("softcl-compile", serve_requests, NULL)) {
        background.thread_count++;
    }
    if (background.thread_count > 0) {
        scl_module_retain(variant->info->module);
        scl_list_append(&background.requests, &variant->in_requests);
    } else {
        allow_retry(variant, scl_clock_now_ns());
    }
    pthread_mutex_unlock(&background.lock);
}

void scl_background_expect(struct scl_variant *variant)
{
    if (atomic_load_explicit(&variant->is_ready, memory_order_relaxed))
        return;
    /* Whatever needs dlopen happens on the application's thread, which may hold its lock. */
    if (!scl_stack_switches()) {
        scl_imports_load();
        if (!scl_compiler_is_at_hand() && scl_variant_make_ready(variant, NULL) == CL_SUCCESS)
            return;
    }
    struct scl_module *module = variant->info->module;
    struct scl_variant *earlier = atomic_exchange(&module->last_expected, variant);
    const struct scl_variant *initialiser = scl_variant_initialiser(module);
    if (earlier && earlier != variant && !earlier->is_ready && (!initialiser || initialiser->is_ready))
        scl_background_request(variant);
}
