/* Reads the checker's settings, delivers its reports, and gives the process its exit status. */
#include "runtime/check/checker.h"

#include "runtime/base/settings.h"
#include "runtime/base/stream.h"
#include "runtime/check/detectors.h"
#include "runtime/check/exchange.h"
#include "runtime/process/exchange.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_uint kinds;              /* Set once, as is the next. */
static _Atomic uint64_t *launch_count; /* In the folder of `softcl check`, or NULL. */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Guards the next two. */
static void *identities;                                 /* A tree of those delivered, each cast to a pointer. */
static bool has_erred;

static void forget_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    static void *volatile inherited; /* So that no leak checker misses it. */
    inherited = identities ? identities : inherited;
    identities = NULL;
    has_erred = false;
}

const struct scl_fork_handlers scl_checker_fork_handlers = {.in_child = forget_in_child};

static void read_settings(void)
{
    const struct scl_settings *settings = scl_settings();
    kinds = settings->check ? settings->check | scl_bug_kinds_of(SCL_LEVEL_WARNING) : 0;
    scl_detectors_init(kinds);
    if (kinds && settings->check_reports)
        launch_count = scl_exchange_map(settings->check_reports, SCL_EXCHANGE_LAUNCHES, sizeof *launch_count);
}

unsigned scl_checker_kinds(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return atomic_load_explicit(&kinds, memory_order_relaxed);
}

bool scl_checker_covers(const char *kernel)
{
    const char *pattern = scl_settings()->check_kernels;
    return scl_checker_kinds() && (!pattern || fnmatch(pattern, kernel, FNM_EXTMATCH) == 0);
}

bool scl_checker_stops(void)
{
    FILE *status = scl_settings()->debug ? fopen("/proc/self/status", "re") : NULL;
    char line[256];
    bool is_traced = false;
    while (status && fgets(line, sizeof line, status))
        is_traced |= !strncmp(line, "TracerPid:", strlen("TracerPid:")) && strtol(strchr(line, ':') + 1, NULL, 10);
    if (status)
        fclose(status);
    return is_traced;
}

void scl_checker_count_launch(void)
{
    if (launch_count)
        ++*launch_count;
}

static int compare_identities(const void *a, const void *b)
{
    return (a > b) - (a < b);
}

bool scl_checker_knows(uint64_t identity)
{
    pthread_mutex_lock(&lock);
    bool is_known = tfind((void *)identity, &identities, compare_identities); // NOLINT(performance-no-int-to-ptr)
    pthread_mutex_unlock(&lock);
    return is_known;
}

void scl_checker_learn(uint64_t identity)
{
    pthread_mutex_lock(&lock);
    tsearch((void *)identity, &identities, compare_identities); // NOLINT(performance-no-int-to-ptr)
    pthread_mutex_unlock(&lock);
}

static bool leave_in_folder(struct scl_bytes report)
{
    char *path;
    if (!launch_count || asprintf(&path, "%s/" SCL_EXCHANGE_PREFIX "XXXXXX", scl_settings()->check_reports) < 0)
        return false;
    int file = mkostemp(path, O_CLOEXEC);
    free(path);
    bool written = file >= 0 && write(file, report.data, report.size) == (ssize_t)report.size;
    return file >= 0 && close(file) == 0 && written;
}

void scl_checker_deliver(struct scl_bytes report, bool is_error)
{
    void *identity = (void *)scl_record_number(report, SCL_REPORT_IDENTITY); // NOLINT(performance-no-int-to-ptr)
    pthread_mutex_lock(&lock);
    if (!tfind(identity, &identities, compare_identities)) {
        tsearch(identity, &identities, compare_identities);
        /* What `softcl check` gathers, it also judges. */
        if (!leave_in_folder(report)) {
            scl_stream_write(stderr, scl_record_text(report, SCL_REPORT_TEXT),
                             scl_record_find(report, SCL_REPORT_TEXT).size);
            has_erred |= is_error;
        }
    }
    pthread_mutex_unlock(&lock);
}

void scl_checker_refuse_call(const char *call, const char *status, const char *reason)
{
    if (scl_checker_kinds())
        SCL_EACH_DETECTOR (detector, refuse_call)
            detector->refuse_call(call, status, reason);
}

static void end_process(int status, void *unused)
{
    (void)unused;
    SCL_EACH_DETECTOR (detector, end_process)
        detector->end_process();
    pthread_mutex_lock(&lock);
    bool must_fail = has_erred && (status & 0xff) == 0;
    pthread_mutex_unlock(&lock);
    if (must_fail) {
        fflush(NULL);
        _exit(SCL_CHECK_EXIT_STATUS);
    }
}

/* A handler that is added this late runs after every destructor, and those may still use OpenCL. */
__attribute__((destructor)) static void prepare_end(void)
{
    if (kinds)
        on_exit(end_process, NULL);
}
