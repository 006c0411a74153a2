/* Decides how a sub-test went, from its exit status and from what the suite's harness wrote. */
#include "tools/cts/verdict.h"

#include "tools/command.h"
#include "tools/cts/results.h"
#include "tools/text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Results keep the start and the end of a failure's log, and the last words of a skipped test, which say why. */
enum { HEAD_BYTES = 16 << 10, TAIL_BYTES = 16 << 10, SKIP_LINES = 6 };

#define DEVICE_LINE "Compute Device Name = "

/* Failures in which the suite expects success from a call that the specification says to refuse. Another failure of the
 * same sub-test lacks the words in its log. */
static const struct {
    const char *name, *logged, *reason;
} suite_faults[] = {
    {"basic/bufferreadwriterect", "clEnqueueCopyBufferRect: CL_MEM_COPY_OVERLAP",
     "It checks a random copy for overlap with the buffer's pitches, and then passes other pitches. The copy does "
     "overlap, so the specification requires CL_MEM_COPY_OVERLAP."},
    {"extensions/cl_khr_semaphore/semaphores_negative_wait_invalid_command_queue",
     "Could not signal semaphore! (CL_INVALID_COMMAND_QUEUE",
     "It signals a semaphore from the queue of another device, for which the specification requires "
     "CL_INVALID_COMMAND_QUEUE."},
};

/* A pass needs both the harness's word and a clean exit: a driver may end the process with status 0. */
static enum scl_outcome judge(const struct scl_subtest *subtest, const struct scl_ending *ending, json_t **detail)
{
    int status = ending->wait_status;
    if (ending->timed_out) {
        *detail = json_sprintf("stopped after %.0f s", ending->seconds);
        return SCL_TIMEOUT;
    }
    if (ending->exceeded_bytes) {
        *detail = json_sprintf("stopped for taking more than the %llu MiB of memory that the run had",
                               (unsigned long long)(ending->exceeded_bytes >> 20));
        return SCL_FAIL;
    }
    if (WIFSIGNALED(status)) {
        *detail = json_sprintf("signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
        return SCL_CRASH;
    }
    json_t *written = json_load_file(ending->verdict_path, 0, NULL);
    const char *word = scl_text_of(json_object_get(written, "results"), subtest->verdict_key);
    enum scl_outcome outcome = status != 0                 ? SCL_FAIL
                               : strcmp(word, "pass") == 0 ? SCL_PASS
                               : strcmp(word, "skip") == 0 ? SCL_SKIP
                                                           : SCL_FAIL;
    if (outcome == SCL_FAIL)
        *detail = json_sprintf("exit status %d%s", WEXITSTATUS(status), *word ? "" : ", without a verdict");
    json_decref(written);
    return outcome;
}

static json_t *read_part(int file, off_t offset, size_t most_bytes)
{
    char *bytes = scl_command_allocate(most_bytes);
    ssize_t got = pread(file, bytes, most_bytes, offset);
    json_t *text = scl_text_from_bytes(bytes, got > 0 ? (size_t)got : 0);
    free(bytes);
    return text;
}

static json_t *read_log(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return json_string("");
    off_t bytes = lseek(file, 0, SEEK_END), left_out = bytes - HEAD_BYTES - TAIL_BYTES;
    json_t *log = read_part(file, 0, left_out > 0 ? HEAD_BYTES : HEAD_BYTES + TAIL_BYTES);
    if (left_out > 0) {
        json_t *head = log, *tail = read_part(file, bytes - TAIL_BYTES, TAIL_BYTES);
        log = json_sprintf("%s\n[%lld bytes left out]\n%s", json_string_value(head), (long long)left_out,
                           json_string_value(tail));
        json_decref(head);
        json_decref(tail);
    }
    close(file);
    return log;
}

static json_t *last_lines(const char *text, int count)
{
    const char *start = text + strlen(text);
    while (start > text && (start[-1] != '\n' || count-- > 0))
        start--;
    return json_string(start);
}

static double to_hundredths(double seconds)
{
    return (double)(long)(seconds * 100 + 0.5) / 100;
}

json_t *scl_verdict_reach(const struct scl_subtest *subtest, const struct scl_ending *ending)
{
    json_t *detail = NULL, *log = read_log(ending->log_path);
    enum scl_outcome outcome = judge(subtest, ending, &detail);
    json_t *test =
        json_pack("{ss ss sf sf so*}", "name", subtest->name, "outcome", scl_outcome_names[outcome], "seconds",
                  to_hundredths(ending->seconds), "cpu_seconds", to_hundredths(ending->cpu_seconds), "detail", detail);
    const char *text = json_string_value(log), *device = strstr(text, DEVICE_LINE);
    if (device)
        json_object_set_new(test, "device", json_stringn(device, strcspn(device, "\n")));
    json_object_set_new(test, "memory_mib", json_integer((json_int_t)(ending->peak_bytes >> 20)));
    if (subtest->demands.settings)
        json_object_set(test, "settings", subtest->demands.settings);
    if (subtest->demands.needs_one_cpu)
        json_object_set_new(test, "cpus", json_integer(1));
    for (size_t i = 0; i < SCL_COUNT(suite_faults) && outcome == SCL_FAIL; i++)
        if (strcmp(subtest->name, suite_faults[i].name) == 0 && strstr(text, suite_faults[i].logged))
            json_object_set_new(test, "suite_fault", json_string(suite_faults[i].reason));
    if (outcome == SCL_SKIP)
        json_object_set_new(test, "log", last_lines(text, SKIP_LINES));
    if (scl_outcome_is_failure(outcome)) {
        json_object_set_new(test, "command", scl_process_describe(&subtest->invocation));
        json_object_set(test, "log", log);
    }
    json_decref(log);
    return test;
}
