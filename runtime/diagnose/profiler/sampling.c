/* A thread of the driver's signals each thread that is running a kernel, whose handler notes where it was.
 *
 * A timer for each thread would have to be set and cleared around every small launch, or else interrupt the
 * application's own system calls.
 */
#include "runtime/diagnose/profiler/sampling.h"

#include "runtime/arch/arch.h"
#include "runtime/base/log.h"
#include "runtime/process/fault.h"
#include "runtime/process/thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    PERIOD_NS = 1000000,
    MOST_WAITS = 1000,
    LOOP_ALIGNMENT = 16,
    SEARCHED_BYTES = 32 << 10,
    HOST_STACK_BYTES = 256 << 10
};

enum state { UNUSED, IDLE, RUNNING, SIGNALLED };

struct scl_sampled_thread {
    struct scl_sampled_thread *next; /* Constant once it is listed. */
    /* Only the sampler goes from RUNNING to SIGNALLED. The thread itself makes every other change. */
    _Atomic enum state state;
    pid_t id;
    unsigned generation;
    const struct scl_sampled_code *code; /* While it is running, as is the next. */
    const struct scl_worker *worker;
};

static _Atomic(struct scl_sampled_thread *) threads; /* Pushed by compare-and-swap, and never freed. */
static atomic_bool has_sampler;
static unsigned generation; /* Counts forks, after which a thread's old entry is not listed. */
static int signal_number;   /* Set once. 0 if there is none to be had. */

static void forget_in_child(void)
{
    threads = NULL;
    has_sampler = false;
    generation++;
}

const struct scl_fork_handlers scl_sampling_fork_handlers = {.in_child = forget_in_child};

/* Returns NULL outside the code. */
static const struct scl_line_row *row_at(const struct scl_sampled_code *code, uintptr_t address)
{
    const struct scl_line_row *row = code->rows;
    intptr_t offset = (intptr_t)(address - code->entry);
    if (offset < row->offset_bytes || offset >= row[code->row_count - 1].offset_bytes)
        return NULL;
    for (size_t count = code->row_count - 1; count > 1; count -= count / 2)
        row += row[count / 2].offset_bytes <= offset ? count / 2 : 0;
    return row;
}

/* In a library or in the driver, the nearest word of the stack that leads into the kernel is taken as the way back. */
__attribute__((no_sanitize("address", "thread"))) static const struct scl_line_row *
find_caller(const struct scl_sampled_thread *thread, const void *context)
{
    uintptr_t link, at = scl_arch_interrupted_stack(context, &link);
    const struct scl_worker *worker = thread->worker;
    uintptr_t arena = (uintptr_t)worker->private_arena, top = worker->stack.start + worker->stack.bytes;
    if (at - arena < worker->private_bytes)
        top = arena + worker->private_bytes;
    else if (top - at > worker->stack.bytes + HOST_STACK_BYTES)
        return NULL;
    const struct scl_line_row *row = row_at(thread->code, link - 1);
    for (top = MIN(top, at + SEARCHED_BYTES); !row && at + sizeof at <= top; at += sizeof at)
        row = row_at(thread->code, *(const uintptr_t *)at - 1); // NOLINT(performance-no-int-to-ptr)
    return row;
}

static void take_sample(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    struct scl_sampled_thread *thread = scl_thread_get(SCL_THREAD_SAMPLING);
    if (!thread || thread->state != SIGNALLED)
        return;
    /* An interrupt comes after the instruction that kept it waiting. That lies just before, except at a loop's head. */
    uintptr_t address = scl_arch_interrupted_at(context);
    const struct scl_line_row *row = row_at(thread->code, address - (address % LOOP_ALIGNMENT != 0));
    row = row ? row : find_caller(thread, context);
    thread->code->sheet->places[row ? row->place : 0].samples++;
    thread->state = RUNNING;
}

static void *signal_threads(void *unused)
{
    (void)unused;
    for (pid_t process = getpid();; nanosleep(&(struct timespec){0, PERIOD_NS}, NULL))
        for (struct scl_sampled_thread *thread = threads; thread; thread = thread->next)
            if (atomic_compare_exchange_strong(&thread->state, &(enum state){RUNNING}, SIGNALLED))
                tgkill(process, thread->id, signal_number);
    return NULL;
}

static void take_signal(void)
{
    signal_number = scl_fault_take_signal(take_sample);
    if (!signal_number)
        scl_log(SCL_LOG_ALWAYS, "kernels cannot be sampled: the application uses every real-time signal");
}

static sigset_t own_signal(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal_number);
    return set;
}

static void give_back(void *argument)
{
    ((struct scl_sampled_thread *)argument)->state = UNUSED;
}

static struct scl_sampled_thread *take_record(void)
{
    for (struct scl_sampled_thread *old = threads; old; old = old->next)
        if (atomic_compare_exchange_strong(&old->state, &(enum state){UNUSED}, IDLE))
            return old;
    struct scl_sampled_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (struct scl_sampled_thread){threads, .state = IDLE};
    while (!atomic_compare_exchange_weak(&threads, &thread->next, thread))
        continue;
    return thread;
}

static struct scl_sampled_thread *enlist(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, take_signal);
    if (!signal_number)
        return NULL;
    struct scl_sampled_thread *thread = take_record();
    if (!thread || !scl_thread_set(SCL_THREAD_SAMPLING, thread, give_back))
        return NULL;
    thread->id = gettid();
    thread->generation = generation;
    sigset_t set = own_signal();
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    if (!atomic_exchange(&has_sampler, true))
        has_sampler = scl_thread_start("softcl-sampler", signal_threads, NULL);
    return thread;
}

struct scl_sampled_thread *scl_sampling_begin(const struct scl_sampled_code *code, struct scl_worker *worker)
{
    struct scl_sampled_thread *thread = scl_thread_get(SCL_THREAD_SAMPLING);
    thread = thread && thread->generation == generation ? thread : enlist();
    if (!thread)
        return NULL;
    worker->stack = (struct scl_span){0}; /* That of the last run may be gone. */
    thread->code = code;
    thread->worker = worker;
    atomic_store_explicit(&thread->state, RUNNING, memory_order_release);
    return thread;
}

void scl_sampling_end(struct scl_sampled_thread *thread)
{
    /* A signal that is on its way is waited for, but not for ever: the application may have taken over its handler. */
    for (int waits = 0; !atomic_compare_exchange_strong(&thread->state, &(enum state){RUNNING}, IDLE);) {
        int application_errno = errno;
        sigset_t set = own_signal();
        if (sigtimedwait(&set, NULL, &(struct timespec){0, PERIOD_NS / 10}) > 0 || ++waits == MOST_WAITS)
            thread->state = RUNNING;
        errno = application_errno;
    }
}
