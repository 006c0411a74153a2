/* Starts a program through a process in between. Until they exec or end, both share this process's memory and the
 * calling thread's variables, so they only make system calls, and no sanitizer may watch them. */
#include "runtime/process/spawn.h"

#include "runtime/process/sanitizers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#if __has_attribute(disable_sanitizer_instrumentation)
#define UNWATCHED __attribute__((disable_sanitizer_instrumentation))
#else
#define UNWATCHED
#endif

/* glibc's other name for clone, which ThreadSanitizer does not take for a fork. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

UNWATCHED static int become_program(void *argument)
{
    struct scl_spawn *spawn = argument;
    /* Valgrind has made that a copy of the application, and would report on it if it ended by itself. */
    if (spawn->has_valgrind)
        syscall(SYS_kill, spawn->between, SIGKILL);
    if (spawn->other_end == STDIN_FILENO)
        syscall(SYS_fcntl, STDIN_FILENO, F_SETFD, 0);
    else
        syscall(SYS_dup3, spawn->other_end, STDIN_FILENO, 0);
    syscall(SYS_execve, spawn->arguments[0], spawn->arguments, spawn->environment);
    spawn->error = errno;
    return 1;
}

UNWATCHED static int stand_between(void *argument)
{
    struct scl_spawn *spawn = argument;
    spawn->between = (pid_t)syscall(SYS_getpid);
    /* In a group of its own, the program is spared the terminal's signals, which the application may survive. */
    syscall(SYS_setpgid, 0, 0);
    pid_t program =
        __clone(become_program, spawn->stacks[1] + sizeof spawn->stacks[1], CLONE_VM | CLONE_VFORK | SIGCHLD, spawn);
    if (program < 0)
        spawn->error = errno;
    syscall(SYS_close, spawn->socket);
    syscall(SYS_close, spawn->other_end);
    if (program > 0 && (spawn->keeps || spawn->error || spawn->has_valgrind))
        syscall(SYS_wait4, program, NULL, 0, NULL);
    return 0;
}

/* closefrom would list the application's descriptors, and not this thread's. */
static bool close_listed(void)
{
    syscall(SYS_close, 0);
    if (syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/fd", O_RDONLY | O_DIRECTORY) != 0)
        return false;
    alignas(struct dirent64) char entries[4096];
    for (ssize_t bytes; (bytes = getdents64(0, entries, sizeof entries)) > 0;)
        for (char *at = entries; at < entries + bytes; at += ((struct dirent64 *)at)->d_reclen) {
            long descriptor = strtol(((struct dirent64 *)at)->d_name, NULL, 10);
            if (descriptor > 0)
                syscall(SYS_close, descriptor);
        }
    return syscall(SYS_close, 0) == 0;
}

/* Containers often forbid the second way, and Linux has had the first only since 5.9. */
static bool leave_descriptors(void)
{
    if (!scl_sanitizers_have_valgrind() && syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0)
        return true;
    return unshare(CLONE_FILES) == 0 && (syscall(SYS_close_range, 0, ~0U, 0) == 0 || close_listed());
}

static bool adopts_orphans(void)
{
    int is_subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper, 0, 0, 0);
    return is_subreaper || getpid() == 1;
}

static void reap(pid_t process)
{
    TEMP_FAILURE_RETRY(syscall(SYS_wait4, process, NULL, __WALL, NULL));
}

int scl_spawn_start(struct scl_spawn *spawn)
{
    int ends[2];
    if (!leave_descriptors() || syscall(SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    spawn->other_end = ends[0];
    spawn->socket = ends[1];
    spawn->error = 0;
    spawn->has_valgrind = scl_sanitizers_have_valgrind();
    /* Valgrind cannot run a keeper. */
    spawn->keeps = adopts_orphans() && !spawn->has_valgrind;

    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    /* With no signal for its end, it is found only by a wait that asks for such processes. */
    int flags = CLONE_VM | (spawn->keeps ? CLONE_UNTRACED : CLONE_VFORK);
    spawn->keeper = __clone(stand_between, spawn->stacks[0] + sizeof spawn->stacks[0], flags, spawn);
    int error = spawn->keeper < 0 ? errno : spawn->keeps ? 0 : spawn->error;
    if (spawn->keeper > 0 && !spawn->keeps)
        reap(spawn->keeper);
    syscall(SYS_close, spawn->other_end);
    if (error)
        syscall(SYS_close, spawn->socket);
    return error;
}

void scl_spawn_finish(struct scl_spawn *spawn)
{
    syscall(SYS_close, spawn->socket);
    if (spawn->keeps)
        reap(spawn->keeper);
}
