/* softcl-compiler LIBRARY MIB SECONDS APPLICATION: the driver's child. One thread runs jobs, as abi/channel.h
 * describes, and the other ends the process as soon as the driver has gone. */
#include "abi/channel.h"
#include "abi/count.h"
#include "abi/job.h"
#include "tools/child/paths.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <time.h>

enum {
    SOCKET = STDIN_FILENO,
    KEPT_HEAP_BYTES = 64 << 20, /* With more left after a job, the process makes way for a new one. */
    KEPT_STACK_BYTES = 1 << 20,
    SIGNAL_STACK_BYTES = 64 << 10,
};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGALRM};

static scl_compiler_entry *compiler;
static rlim_t allowed_bytes;
static unsigned allowed_seconds;
static char *job_stack;

__attribute__((noreturn)) static void end_with(enum scl_channel_outcome outcome, int number)
{
    scl_channel_send(SOCKET, &(struct scl_channel_reply){0, outcome, number}, sizeof(struct scl_channel_reply));
    _exit(0);
}

static void report_signal(int number)
{
    end_with(SCL_CHANNEL_SIGNAL, number);
}

/* The handler runs on this thread, so it never interrupts a reply of another's. */
static void catch_signals(void)
{
    static char stack[SIGNAL_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = report_signal, .sa_flags = SA_ONSTACK};
    sigfillset(&action.sa_mask);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    for (size_t i = 0; i < SCL_COUNT(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, NULL);
    pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, NULL);
}

static rlim_t limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

/* A cap that the application was given stays, if it is lower. */
static void cap(int resource, rlim_t amount)
{
    if (amount < limit_of(resource))
        setrlimit(resource, &(struct rlimit){amount, amount});
}

__attribute__((noreturn)) static void end_without_memory(void)
{
    rlim_t own_bytes = allowed_bytes + SCL_COMPILER_STACK_BYTES;
    bool is_own_cap = limit_of(RLIMIT_DATA) == own_bytes && limit_of(RLIMIT_AS) / 2 > own_bytes;
    end_with(is_own_cap ? SCL_CHANNEL_PAST_MEMORY : SCL_CHANNEL_SHORTAGE, 0);
}

static void take_surroundings(struct scl_channel_request *request, int folder)
{
    if (folder >= 0) {
        (void)!fchdir(folder); /* It fails only where the application could find nothing either. */
        close(folder);
    }
    static char zone[sizeof request->time_zone], *variables[] = {zone, NULL};
    memcpy(zone, request->time_zone, sizeof zone - 1);
    environ = zone[0] ? variables : variables + 1;
    tzset();
}

static bool has_grown(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.arena + heap.hblkhd > MIN(KEPT_HEAP_BYTES, allowed_bytes / 4);
}

/* Returns whether the process is fit for another. */
static bool run_job(void)
{
    struct scl_channel_request request;
    struct scl_record job = {0}, result = {0};
    int folder = -1;
    if (!scl_channel_move(SOCKET, false, &request, sizeof request, &folder))
        return false;
    take_surroundings(&request, folder);
    if (!scl_record_extend(&job, request.job_bytes))
        end_without_memory();
    if (!scl_channel_receive(SOCKET, job.data, job.size))
        _exit(0);

    alarm(allowed_seconds);
    compiler(scl_record_bytes(&job), &result);
    alarm(0);
    free(job.data);
    if (result.failed || scl_record_number(scl_record_bytes(&result), SCL_TAG_SHORTAGE))
        end_without_memory();
    /* An idle process must not keep a file system from being unmounted. */
    bool is_fit = chdir("/") == 0 && !scl_record_number(scl_record_bytes(&result), SCL_TAG_ABANDONED) && !has_grown();
    struct scl_channel_reply reply = {result.size, is_fit ? SCL_CHANNEL_DONE : SCL_CHANNEL_SPENT, 0};
    is_fit &= scl_channel_send(SOCKET, &reply, sizeof reply) && scl_channel_send(SOCKET, result.data, result.size);
    free(result.data);
    madvise(job_stack, SCL_COMPILER_STACK_BYTES - KEPT_STACK_BYTES, MADV_DONTNEED);
    return is_fit;
}

static void *serve(void *greeting)
{
    catch_signals();
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        _exit(1);
    pthread_attr_getstack(&attributes, (void **)&job_stack, &(size_t){0});
    for (bool is_fit = scl_channel_send(SOCKET, greeting, sizeof(struct scl_channel_greeting)); is_fit;)
        is_fit = run_job();
    _exit(0);
}

static void settle_in(void)
{
    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){descriptors.rlim_max, descriptors.rlim_max});
    /* Standard output and error. */
    if (open("/dev/null", O_WRONLY) == STDOUT_FILENO)
        dup2(STDOUT_FILENO, STDERR_FILENO);
    cap(RLIMIT_CORE, 0);
    cap(RLIMIT_DATA, allowed_bytes + SCL_COMPILER_STACK_BYTES);
    /* Where memory runs out for everyone, the system is to kill this process and not the application. */
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
    /* One job finds the pages that the one before has used. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TOP_PAD, 1 << 20);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, (int)MIN(KEPT_HEAP_BYTES / 4, allowed_bytes / 8));
}

/* Returns NULL, or why not. */
static const char *start_serving(const char *path, const char *application)
{
    static struct scl_channel_greeting greeting = {.is_ready = true};
    void *library = dlopen(path, RTLD_LAZY), *entry = library ? dlsym(library, "scl_compiler_run") : NULL;
    Dl_info loaded;
    if (!entry || !dladdr(entry, &loaded))
        return dlerror();
    compiler = (scl_compiler_entry *)entry;
    memcpy(greeting.text, loaded.dli_fbase, sizeof greeting.text);
    scl_paths_borrow(application);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SCL_COMPILER_STACK_BYTES);
    pthread_t thread;
    return pthread_create(&thread, &attributes, serve, &greeting) == 0 ? NULL : "it cannot start a thread";
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs(SCL_CHANNEL_PROGRAM " is run by the driver, to keep the compiler out of the application.\n", stderr);
        return 2;
    }
    allowed_bytes = strtoul(argv[2], NULL, 10) << 20;
    allowed_seconds = (unsigned)strtoul(argv[3], NULL, 10);
    settle_in();
    const char *obstacle = start_serving(argv[1], argv[4]);
    if (obstacle) {
        struct scl_channel_greeting greeting = {0};
        snprintf(greeting.text, sizeof greeting.text, "%s", obstacle);
        return !scl_channel_send(SOCKET, &greeting, sizeof greeting);
    }
    TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = SOCKET, .events = POLLRDHUP}, 1, -1));
    _exit(0);
}
