/* One run of one of the suite's programs. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

struct scl_invocation {
    const char *program; /* An absolute path. It runs in its own folder, where it looks for its data. */
    json_t *arguments;   /* An array of strings. */
    json_t *environment; /* An object of strings, set on top of this process's. */
    bool has_one_cpu;
};

/* Starts it, writing to `output`. It is killed if this process dies. If `verdict_path` is not NULL, the suite's harness
 * is asked to write its results there.
 *
 * Returns a *keeper*, which ends in the same way as the program, and first kills the rest of the program's process
 * group. It adopts the program's orphans, such as a driver's compilers, so their memory can be seen and their CPU time
 * counts as its own. SIGTERM makes it kill the program.
 */
pid_t scl_process_start(const struct scl_invocation *invocation, int output, const char *verdict_path);

/* The same run as a line for a shell. */
json_t *scl_process_describe(const struct scl_invocation *invocation);
