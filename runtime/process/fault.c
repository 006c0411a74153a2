/* The driver's signal handlers. They act on a thread that is inside scl_fault_guard, and on what the checker claims,
 * and pass on all else. */
#include "runtime/process/fault.h"

#include "abi/count.h"
#include "runtime/arch/arch.h"
#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/base/settings.h"
#include "runtime/process/stack.h"
#include "runtime/process/thread.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* Also the stack of a handler of the application's to which a fault is passed on. Mostly never touched. */
    SIGNAL_STACK_BYTES = 256 << 10,
    RETRY_NS = 1000000,
};

/* One for each thread, shared only with that thread's handlers. */
struct guard {
    struct scl_stack_exit exit;
    const struct scl_guarded_call *call;
    struct scl_abort aborted;
    void *signal_stack; /* NULL unless it is the driver's. */
    bool blocks_faults; /* When it ran its first kernel. Asking each time would slow small launches. */
};

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL};

/* Set before the handlers are, and constant afterwards. */
static struct sigaction earlier_actions[NSIG];
static sigset_t caught_faults;
static int timer_signal; /* 0 if there is none. */

static scl_fault_claim *_Atomic claimant;

/* Does what the kernel would have done if our handler were not there. */
static void pass_on(const struct sigaction *earlier, int number, siginfo_t *info, void *context)
{
    bool was_sent = info->si_code <= 0;
    if (earlier->sa_handler == SIG_IGN && was_sent)
        return;
    bool has_handler = earlier->sa_handler != SIG_DFL && earlier->sa_handler != SIG_IGN;
    if (!has_handler || earlier->sa_flags & SA_RESETHAND)
        signal(number, SIG_DFL);
    /* A true fault happens again on returning. */
    if (!has_handler && was_sent)
        raise(number);
    if (!has_handler)
        return;

    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, number);
    pthread_sigmask(earlier->sa_flags & SA_NODEFER ? SIG_UNBLOCK : SIG_BLOCK, &own, NULL);
    pthread_sigmask(SIG_BLOCK, &earlier->sa_mask, NULL);
    if (earlier->sa_flags & SA_SIGINFO)
        earlier->sa_sigaction(number, info, context);
    else
        earlier->sa_handler(number);
}

static struct guard *active_guard(void)
{
    struct guard *guard = scl_thread_get(SCL_THREAD_GUARD);
    return guard && guard->exit.context ? guard : NULL;
}

static void leave(struct guard *guard, void *context, struct scl_abort aborted)
{
    guard->aborted = aborted;
    scl_arch_divert(context, guard->exit.context);
    guard->exit.context = NULL;
}

static void handle_before(const struct sigaction *earlier, bool catches, int number, siginfo_t *info, void *context)
{
    struct guard *guard = active_guard();
    uintptr_t address = (uintptr_t)info->si_addr;
    scl_fault_claim *claim = claimant;
    if (claim && number == SIGSEGV && info->si_code == SEGV_ACCERR && claim(address, context, guard))
        return;
    if (!guard || !catches || info->si_code <= 0) {
        pass_on(earlier, number, info, context);
        return;
    }
    leave(guard, context,
          (struct scl_abort){number == SIGILL             ? SCL_ABORT_INSTRUCTION
                             : info->si_code == SI_KERNEL ? SCL_ABORT_ACCESS
                                                          : SCL_ABORT_ADDRESS,
                             address, address - guard->exit.mapping < guard->exit.mapping_bytes});
}

static void handle_fault(int number, siginfo_t *info, void *context)
{
    handle_before(&earlier_actions[number], true, number, info, context);
}

static void handle_timer(int number, siginfo_t *info, void *context)
{
    struct guard *guard = active_guard();
    if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &timer_signal)
        pass_on(&earlier_actions[number], number, info, context);
    else if (guard && scl_arch_interrupted_at(context) - (uintptr_t)guard->call->code < guard->call->code_bytes)
        leave(guard, context, (struct scl_abort){.cause = SCL_ABORT_TIMEOUT});
}

static bool install(int number, void (*handler)(int, siginfo_t *, void *), bool over_another)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    return sigaction(number, NULL, &earlier_actions[number]) == 0 &&
           (over_another || earlier_actions[number].sa_handler == SIG_DFL) && sigaction(number, &action, NULL) == 0;
}

static int take_signal(void (*handler)(int, siginfo_t *, void *))
{
    /* Applications take real-time signals from the lowest up. */
    for (int number = NSIG - 1; number > SIGSYS && number >= SIGRTMIN; number--)
        if (number != timer_signal && install(number, handler, false))
            return number;
    return 0;
}

static void install_handlers(void)
{
    const struct scl_settings *settings = scl_settings();
    for (size_t i = 0; i < SCL_COUNT(fault_signals) && settings->faults != SCL_FAULTS_NEVER; i++)
        if (install(fault_signals[i], handle_fault, settings->faults == SCL_FAULTS_ALWAYS))
            sigaddset(&caught_faults, fault_signals[i]);
    timer_signal = settings->timeout > 0 ? take_signal(handle_timer) : 0;
    if (settings->timeout > 0 && !timer_signal)
        scl_log(SCL_LOG_ALWAYS, "SOFTCL_TIMEOUT cannot stop a kernel: the application uses every real-time signal");
}

static void ensure_handlers(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
}

/* An application's handler may pass faults on to the one that it replaced. So each time that ours goes back in front,
 * it is another function, and the chain has no loop. */
enum { INTERCEPTOR_COUNT = 4 };
static struct sigaction intercepted_actions[INTERCEPTOR_COUNT];

#define INTERCEPTOR(index)                                                                                             \
    static void intercept_##index(int number, siginfo_t *info, void *context)                                          \
    {                                                                                                                  \
        handle_before(&intercepted_actions[index], scl_settings()->faults == SCL_FAULTS_ALWAYS, number, info,          \
                      context);                                                                                        \
    }
INTERCEPTOR(0)
INTERCEPTOR(1)
INTERCEPTOR(2)
INTERCEPTOR(3)

bool scl_fault_intercept(scl_fault_claim *claim)
{
    static void (*const interceptors[INTERCEPTOR_COUNT])(int, siginfo_t *, void *) = {intercept_0, intercept_1,
                                                                                      intercept_2, intercept_3};
    static size_t used_count;
    struct sigaction current;
    if (scl_settings()->faults == SCL_FAULTS_NEVER)
        return false;
    claimant = claim;
    ensure_handlers();
    sigaction(SIGSEGV, NULL, &current);
    bool is_ours = current.sa_sigaction == handle_fault;
    for (size_t i = 0; i < used_count; i++)
        is_ours |= current.sa_sigaction == interceptors[i];
    if (is_ours || used_count == INTERCEPTOR_COUNT)
        return is_ours;
    intercepted_actions[used_count] = current;
    const struct sigaction action = {.sa_sigaction = interceptors[used_count++],
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    return sigaction(SIGSEGV, &action, NULL) == 0;
}

static void destroy_guard(void *argument)
{
    struct guard *guard = argument;
    stack_t current;
    if (guard->signal_stack && sigaltstack(NULL, &current) == 0 && current.ss_sp == guard->signal_stack)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    if (guard->signal_stack)
        munmap(guard->signal_stack, SIGNAL_STACK_BYTES);
    free(guard);
}

/* A kernel may have wrecked its own stack, but none that can runs on an application's thread. Without memory for
 * another stack, most faults are still caught. */
static void add_signal_stack(struct guard *guard)
{
    stack_t current;
    if (sigaltstack(NULL, &current) != 0 || !(current.ss_flags & SS_DISABLE))
        return;
    void *block =
        mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (block == MAP_FAILED)
        return;
    guard->signal_stack = block;
    sigaltstack(&(stack_t){.ss_sp = block, .ss_size = SIGNAL_STACK_BYTES}, NULL);
}

int scl_fault_take_signal(void (*handler)(int, siginfo_t *, void *))
{
    ensure_handlers();
    return take_signal(handler);
}

static struct guard *create_guard(void)
{
    ensure_handlers();
    struct guard *guard = calloc(1, sizeof *guard);
    if (!guard || !scl_thread_set(SCL_THREAD_GUARD, guard, destroy_guard)) {
        free(guard);
        return NULL;
    }
    if (!sigisemptyset(&caught_faults) && scl_stack_switches())
        add_signal_stack(guard);
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    sigandset(&blocked, &blocked, &caught_faults);
    guard->blocks_faults = !sigisemptyset(&blocked);
    return guard;
}

static void run(struct guard *guard)
{
    const struct scl_guarded_call *call = guard->call;
    /* A fault whose signal is blocked ends the process. */
    sigset_t usual;
    if (guard->blocks_faults)
        pthread_sigmask(SIG_UNBLOCK, &caught_faults, &usual);
    if (!scl_stack_call(call->stack_bytes, call->flush_denormals, call->function, call->argument, &guard->exit))
        guard->aborted.cause = SCL_ABORT_NO_MEMORY;
    if (guard->blocks_faults)
        pthread_sigmask(SIG_SETMASK, &usual, NULL);
}

static void run_until_deadline(struct guard *guard)
{
    uint64_t deadline_ns = guard->call->deadline_ns;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = timer_signal};
    event.sigev_value.sival_ptr = &timer_signal;
    event._sigev_un._tid = gettid();
    timer_t timer;
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) {
        guard->aborted.cause = SCL_ABORT_NO_MEMORY;
        return;
    }
    sigset_t own, usual;
    sigemptyset(&own);
    sigaddset(&own, timer_signal);
    pthread_sigmask(SIG_UNBLOCK, &own, &usual);
    const struct itimerspec times = {{0, RETRY_NS},
                                     {(time_t)(deadline_ns / 1000000000), (long)(deadline_ns % 1000000000)}};
    timer_settime(timer, TIMER_ABSTIME, &times, NULL);
    run(guard);
    /* A signal that is still on its way arrives as this returns, and so never interrupts the application. */
    timer_delete(timer);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
}

struct scl_abort scl_fault_guard(const struct scl_guarded_call *call)
{
    struct guard *guard = scl_thread_get(SCL_THREAD_GUARD);
    guard = guard ? guard : create_guard();
    if (!guard)
        return (struct scl_abort){.cause = SCL_ABORT_NO_MEMORY};
    guard->call = call;
    guard->aborted.cause = SCL_ABORT_NONE;
    if (call->deadline_ns && scl_clock_now_ns() >= call->deadline_ns)
        guard->aborted.cause = SCL_ABORT_TIMEOUT;
    else if (call->deadline_ns && timer_signal)
        run_until_deadline(guard);
    else
        run(guard);
    return guard->aborted;
}

void scl_fault_abort(enum scl_abort_cause cause)
{
    struct guard *guard = scl_thread_get(SCL_THREAD_GUARD);
    void *abandoned;
    guard->aborted = (struct scl_abort){.cause = cause};
    scl_arch_switch_context(&abandoned, guard->exit.context);
    __builtin_unreachable();
}
