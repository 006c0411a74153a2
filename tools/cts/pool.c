/* Runs a selection's sub-tests, several at once. */
#include "tools/cts/pool.h"

#include "tools/command.h"
#include "tools/cts/memory.h"
#include "tools/cts/results.h"
#include "tools/cts/verdict.h"
#include "tools/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LOOK_INTERVAL_NS = 25000000 };

/* Stopping sub-tests that have no more than this would not save a machine that other programs have filled. */
enum { HARMLESS_BYTES = 256 << 20 };

struct running {
    const struct scl_subtest *subtest;
    pid_t process;
    double start_seconds;
    bool timed_out;
    uint64_t resident_bytes, peak_bytes, exceeded_bytes;
    char *log_path, *verdict_path;
};

struct pool {
    const struct scl_cts_options *options;
    struct scl_journal *journal;
    char *out; /* Absolute, since each program runs in its own folder. */
    sigset_t awaited;
    struct running *running;
    size_t running_count;
    bool is_last_pass; /* One sub-test runs at a time, and none gets another turn. */
    size_t total, ended_count, ended_before;
    double start_seconds;
};

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

char *scl_pool_log_path(const char *out, const char *name)
{
    char *path = scl_command_format("%s/logs/%s.log", out, name);
    for (char *at = path + strlen(out) + strlen("/logs/"); *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_-,", *at))
            *at = '.';
    return path;
}

static void start(struct pool *pool, const struct scl_subtest *subtest)
{
    struct running run = {subtest, .log_path = scl_pool_log_path(pool->out, subtest->name)};
    run.verdict_path = scl_command_format("%s.json", run.log_path);
    unlink(run.verdict_path);
    int log = open(run.log_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0)
        scl_command_fail("cannot write %s: %s", run.log_path, strerror(errno));
    run.start_seconds = now_seconds();
    run.process = scl_process_start(&subtest->invocation, log, run.verdict_path);
    close(log);
    pool->running[pool->running_count++] = run;
}

/* On a terminal, only failures keep their lines. */
static void show_progress(const struct pool *pool, const json_t *test)
{
    bool on_terminal = isatty(STDERR_FILENO), stays = !on_terminal || scl_outcome_is_failure(scl_outcome_of(test));
    fprintf(stderr, "%s[%zu/%zu", on_terminal ? "\r\033[K" : "", pool->ended_count, pool->total);
    if (pool->ended_count < pool->total) {
        double each = (now_seconds() - pool->start_seconds) / (double)(pool->ended_count - pool->ended_before);
        fputs(", about ", stderr);
        scl_text_write_duration(stderr, each * (double)(pool->total - pool->ended_count));
        fputs(" left", stderr);
    }
    fprintf(stderr, stays ? "] %s %s\n" : "] %s %.40s", scl_text_of(test, "outcome"), scl_text_of(test, "name"));
}

/* Ends whatever the sub-test started too. */
static int stop(const struct running *run, struct rusage *usage)
{
    int status = 0;
    kill(run->process, SIGTERM);
    wait4(run->process, &status, 0, usage);
    return status;
}

static void forget(struct pool *pool, struct running *run)
{
    unlink(run->verdict_path);
    free(run->log_path);
    free(run->verdict_path);
    *run = pool->running[--pool->running_count];
}

static void collect(struct pool *pool, struct running *run)
{
    struct rusage usage = {0};
    int status = stop(run, &usage);
    double cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    const struct scl_ending ending = {.wait_status = status,
                                      .timed_out = run->timed_out,
                                      .peak_bytes = MAX(run->peak_bytes, (uint64_t)usage.ru_maxrss << 10),
                                      .exceeded_bytes = run->exceeded_bytes,
                                      .seconds = now_seconds() - run->start_seconds,
                                      .cpu_seconds = cpu_seconds,
                                      .log_path = run->log_path,
                                      .verdict_path = run->verdict_path};
    json_t *test = scl_verdict_reach(run->subtest, &ending);
    scl_journal_add(pool->journal, test);
    pool->ended_count++;
    show_progress(pool, test);
    forget(pool, run);
}

/* While the sub-tests together have too much, or the machine has too little left, stops the largest. If that one may
 * fit by itself, it runs again at the end. */
static void keep_within_memory(struct pool *pool)
{
    uint64_t total_bytes = 0;
    for (struct running *run = pool->running; run < pool->running + pool->running_count; run++) {
        run->resident_bytes = scl_memory_of_descendants(run->process);
        run->peak_bytes = MAX(run->peak_bytes, run->resident_bytes);
        total_bytes += run->resident_bytes;
    }
    uint64_t allowed_bytes = pool->options->memory_bytes;
    if (total_bytes > HARMLESS_BYTES) {
        int64_t left_bytes = (int64_t)total_bytes + scl_memory_headroom();
        allowed_bytes = MIN(allowed_bytes, (uint64_t)MAX(left_bytes, HARMLESS_BYTES));
    }
    while (total_bytes > allowed_bytes) {
        struct running *largest = pool->running;
        for (struct running *run = largest; run < pool->running + pool->running_count; run++)
            largest = run->resident_bytes > largest->resident_bytes ? run : largest;
        total_bytes -= largest->resident_bytes;
        if (pool->is_last_pass || largest->resident_bytes > pool->options->memory_bytes) {
            largest->exceeded_bytes = allowed_bytes;
            collect(pool, largest);
        } else {
            stop(largest, NULL);
            forget(pool, largest);
        }
    }
}

/* Waits until at most `count` sub-tests are running. Returns 0, or the signal that asks the run to stop. */
static int drain_to(struct pool *pool, size_t count)
{
    while (pool->running_count > count) {
        int number = sigtimedwait(&pool->awaited, NULL, &(struct timespec){.tv_nsec = LOOK_INTERVAL_NS});
        if (number > 0 && number != SIGCHLD)
            return number;
        for (size_t i = pool->running_count; i-- > 0;) {
            struct running *run = &pool->running[i];
            siginfo_t ended = {0};
            waitid(P_PID, (id_t)run->process, &ended, WEXITED | WNOHANG | WNOWAIT);
            run->timed_out = !ended.si_pid && now_seconds() - run->start_seconds > run->subtest->demands.limit_seconds;
            if (ended.si_pid || run->timed_out)
                collect(pool, run);
        }
        keep_within_memory(pool);
    }
    return 0;
}

/* Runs what has not ended, `jobs` at a time. Those that must run alone are left out until the last pass. */
static int run_all(struct pool *pool, const struct scl_selection *selection, size_t jobs)
{
    for (const struct scl_subtest *subtest = selection->subtests; subtest < selection->subtests + selection->count;
         subtest++) {
        if ((subtest->demands.runs_alone && !pool->is_last_pass) ||
            json_object_get(pool->journal->entries, subtest->name))
            continue;
        int interruption = drain_to(pool, jobs - 1);
        if (interruption)
            return interruption;
        start(pool, subtest);
    }
    return drain_to(pool, 0);
}

int scl_pool_run(const struct scl_selection *selection, const struct scl_cts_options *options,
                 struct scl_journal *journal)
{
    struct pool pool = {options, journal, realpath(options->out, NULL), .total = selection->count};
    if (!pool.out)
        scl_command_fail("cannot open %s: %s", options->out, strerror(errno));
    pool.running = scl_command_allocate(selection->count * sizeof *pool.running);
    pool.start_seconds = now_seconds();
    for (size_t i = 0; i < selection->count; i++)
        pool.ended_before += json_object_get(journal->entries, selection->subtests[i].name) != NULL;
    pool.ended_count = pool.ended_before;
    if (pool.ended_before)
        fprintf(stderr, "resuming: %zu of %zu sub-tests have ended\n", pool.ended_before, pool.total);

    static const int stoppers[] = {SIGINT, SIGTERM, SIGHUP};
    sigemptyset(&pool.awaited);
    sigaddset(&pool.awaited, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < SCL_COUNT(stoppers); i++) {
        struct sigaction action;
        if (sigaction(stoppers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) /* As under nohup. */
            sigaddset(&pool.awaited, stoppers[i]);
    }
    sigprocmask(SIG_BLOCK, &pool.awaited, NULL);

    size_t jobs = MIN(options->jobs, MAX(options->memory_bytes / SCL_DEMANDS_USUAL_BYTES, 1));
    if (jobs < options->jobs)
        fprintf(stderr, "running %zu at once, which is what %llu MiB of memory allow\n", jobs,
                (unsigned long long)(options->memory_bytes >> 20));
    int interruption = run_all(&pool, selection, jobs);
    pool.is_last_pass = true;
    if (!interruption)
        interruption = run_all(&pool, selection, 1);
    while (pool.running_count) {
        stop(pool.running, NULL);
        forget(&pool, pool.running);
    }
    fputs(isatty(STDERR_FILENO) ? "\r\033[K" : "", stderr);
    free(pool.running);
    free(pool.out);
    return interruption;
}
