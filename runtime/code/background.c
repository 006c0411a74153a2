/* The queue of code to be made in the background, and its threads. */
#include "runtime/code/background.h"

#include "runtime/base/clock.h"
#include "runtime/jobs/compiler.h"
#include "runtime/loader/imports.h"
#include "runtime/process/machine.h"
#include "runtime/process/stack.h"
#include "runtime/process/thread.h"

#include <sys/param.h>

/* After a shortage, code is left alone for this long, and for so many times what the try took. */
enum { PAUSE_NS = 100000000, PAUSE_FACTOR = 10 };

enum { UNITS_PER_OPTIONAL_THREAD = 4 };

static struct background {
    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t has_request;
    struct scl_list requests[2]; /* By urgency, and oldest first. Each retains its module. */
    unsigned thread_count;
    unsigned optional_count, optional_thread_count; /* Such requests that have not been served, or are being. */
    bool is_idle;                                   /* The only thread waits, and nobody has woken it. */
} background;

/* A child process has none of the threads. */
__attribute__((constructor)) static void reset(void)
{
    background = (struct background){.lock = PTHREAD_MUTEX_INITIALIZER, .has_request = PTHREAD_COND_INITIALIZER};
}

const struct scl_fork_handlers scl_background_fork_handlers = {.in_child = reset};

static unsigned most_optional_threads(void)
{
    return MAX(scl_machine()->compute_units / UNITS_PER_OPTIONAL_THREAD, 1);
}

static struct scl_link *next_request(enum scl_urgency *urgency)
{
    *urgency = background.requests[SCL_URGENCY_AWAITED].first ? SCL_URGENCY_AWAITED : SCL_URGENCY_OPTIONAL;
    bool has_room = *urgency == SCL_URGENCY_AWAITED || background.optional_thread_count < most_optional_threads();
    return has_room ? background.requests[*urgency].first : NULL;
}

/* `*urgency` is that of the thread's last request, and then of the new one. After NULL, the calling thread no longer
 * counts. The last one stays, because threads that come and go move between glibc's arenas, and leave megabytes of
 * freed memory resident in each. */
static struct scl_variant *take_request(enum scl_urgency *urgency)
{
    pthread_mutex_lock(&background.lock);
    background.optional_count -= *urgency == SCL_URGENCY_OPTIONAL;
    background.optional_thread_count -= *urgency == SCL_URGENCY_OPTIONAL;
    struct scl_link *link;
    while (!(link = next_request(urgency)) && background.thread_count == 1) {
        background.is_idle = true;
        pthread_cond_wait(&background.has_request, &background.lock);
    }
    if (link) {
        scl_list_remove(&background.requests[*urgency], link);
        background.optional_thread_count += *urgency == SCL_URGENCY_OPTIONAL;
    } else {
        background.thread_count--;
    }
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
    enum scl_urgency urgency = SCL_URGENCY_AWAITED;
    for (struct scl_variant *variant; (variant = take_request(&urgency));) {
        uint64_t start_ns = scl_clock_now_ns();
        if (!scl_variant_try(variant))
            allow_retry(variant, start_ns);
        scl_module_release(variant->info->module);
    }
    return unused;
}

static void call_thread(void)
{
    if (background.is_idle) {
        background.is_idle = false;
        pthread_cond_signal(&background.has_request);
    } else if (background.thread_count < scl_machine()->compute_units &&
               scl_thread_start("softcl-compile", serve_requests, NULL)) {
        background.thread_count++;
    }
}

bool scl_background_request(struct scl_variant *variant, enum scl_urgency urgency)
{
    if (atomic_load_explicit(&variant->is_requested, memory_order_relaxed) ||
        (variant->retry_ns && scl_clock_now_ns() < variant->retry_ns) || atomic_exchange(&variant->is_requested, true))
        return false;
    pthread_mutex_lock(&background.lock);
    if (urgency == SCL_URGENCY_AWAITED || background.optional_count < most_optional_threads())
        call_thread();
    bool is_taken = background.thread_count > 0;
    if (is_taken) {
        scl_module_retain(variant->info->module);
        scl_list_append(&background.requests[urgency], &variant->in_requests);
        background.optional_count += urgency == SCL_URGENCY_OPTIONAL;
    } else {
        allow_retry(variant, scl_clock_now_ns());
    }
    pthread_mutex_unlock(&background.lock);
    return is_taken;
}

bool scl_background_has_room(void)
{
    pthread_mutex_lock(&background.lock);
    bool has_room = background.optional_count < most_optional_threads();
    pthread_mutex_unlock(&background.lock);
    return has_room;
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
        scl_background_request(variant, SCL_URGENCY_AWAITED);
}
