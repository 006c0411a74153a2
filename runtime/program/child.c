/* Starts a child compiler, and tells what became of it. */
#include "runtime/program/child.h"

#include "compiler/channel.h"
#include "runtime/settings.h"

#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_MIB = 4096, DEFAULT_SECONDS = 300 };

static unsigned allowed_seconds(void)
{
    return scl_settings()->compiler_seconds ? scl_settings()->compiler_seconds : DEFAULT_SECONDS;
}

__attribute__((format(printf, 2, 3))) static void fail(struct scl_record *result, const char *format, ...)
{
    char log[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(log, sizeof log, format, arguments);
    va_end(arguments);
    scl_record_add_text(result, SCL_TAG_LOG, log);
}

/* The child gets the socket as its standard input, and no other descriptor, variable or signal setting of the
 * application's. Returns an error number. */
static int spawn(char *path, int socket, pid_t *child)
{
    char mib[16], seconds[16];
    snprintf(mib, sizeof mib, "%u", scl_settings()->compiler_mib ? scl_settings()->compiler_mib : DEFAULT_MIB);
    snprintf(seconds, sizeof seconds, "%u", allowed_seconds());
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    /* In a group of its own, it is spared the terminal's signals, which the application may survive. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    if (!error)
        error = posix_spawn_file_actions_addclosefrom_np(&actions, STDIN_FILENO + 1);
    if (!error)
        error = posix_spawn(child, path, &actions, &attributes, (char *[]){path, mib, seconds, NULL}, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* Returns the socket to the child, or -1 with an error number. */
static int start(char *path, pthread_rwlock_t *fork_lock, pid_t *child, int *error)
{
    int ends[2] = {-1, -1};
    /* If a forked process had the child's end too, the child's death would go unnoticed. */
    pthread_rwlock_rdlock(fork_lock);
    *error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? spawn(path, ends[1], child) : errno;
    if (ends[1] >= 0)
        close(ends[1]);
    pthread_rwlock_unlock(fork_lock);
    if (*error && ends[0] >= 0)
        close(ends[0]);
    return *error ? -1 : ends[0];
}

static void explain(int ending, struct scl_record *result)
{
    if (!WIFSIGNALED(ending))
        fail(result, "error: the compiler's process ended without a result\n");
    else if (WTERMSIG(ending) == SIGALRM)
        fail(result, "error: the compiler took more than the %u seconds of SOFTCL_COMPILER_SECONDS\n",
             allowed_seconds());
    else
        fail(result, "error: the compiler's process was ended by signal %d\n", WTERMSIG(ending));
}

void scl_child_run(const char *folder, pthread_rwlock_t *fork_lock, struct scl_bytes job, struct scl_record *result)
{
    char *path;
    if (asprintf(&path, "%s/" SCL_CHANNEL_PROGRAM, folder) < 0) {
        result->failed = true;
        return;
    }
    pid_t child = 0;
    int error, socket = start(path, fork_lock, &child, &error);
    if (socket < 0)
        fail(result, "error: the compiler %s cannot be started (%s)\n", path, strerrorname_np(error));
    free(path);
    if (socket < 0)
        return;
    bool answered = scl_channel_send(socket, job) && scl_channel_receive(socket, result);
    shutdown(socket, SHUT_RDWR);
    close(socket);
    /* An application that reaps every child may take this one's status first. */
    int ending = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &ending, 0));
    if (!answered)
        explain(ending, result);
}
