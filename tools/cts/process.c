/* One run of one of the suite's programs. */
#include "tools/cts/process.h"

#include "tools/command.h"
#include "tools/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* An orphan that outlasts this is a daemon. */
enum { ORPHAN_SECONDS = 2 };

static char *folder_of(const char *program)
{
    return scl_command_format("%.*s", (int)(strrchr(program, '/') - program), program);
}

static bool keep_to_this_cpu(void)
{
    int cpu = sched_getcpu();
    cpu_set_t *set = cpu < 0 ? NULL : CPU_ALLOC(cpu + 1);
    if (!set)
        return false;
    size_t bytes = CPU_ALLOC_SIZE(cpu + 1);
    CPU_ZERO_S(bytes, set);
    CPU_SET_S(cpu, bytes, set);
    bool is_kept = sched_setaffinity(0, bytes, set) == 0;
    CPU_FREE(set);
    return is_kept;
}

__attribute__((noreturn)) static void become(const struct scl_invocation *invocation, const char *verdict_path)
{
    const char *name;
    json_t *value;
    json_object_foreach (invocation->environment, name, value)
        setenv(name, json_string_value(value), 1);
    if (verdict_path)
        setenv("CL_CONFORMANCE_RESULTS_FILENAME", verdict_path, 1);

    size_t count = json_array_size(invocation->arguments);
    const char **argv = scl_command_allocate((count + 2) * sizeof *argv);
    argv[0] = scl_command_format("./%s", basename(invocation->program));
    for (size_t i = 0; i < count; i++)
        argv[i + 1] = json_string_value(json_array_get(invocation->arguments, i));
    if ((!invocation->has_one_cpu || keep_to_this_cpu()) && chdir(folder_of(invocation->program)) == 0)
        execv(argv[0], (char **)argv);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", invocation->program, strerror(errno));
    _exit(127);
}

/* SIGTERM and SIGCHLD are blocked, and are in `awaited`. Until the program is reaped, its group's id cannot be
 * another's.
 */
__attribute__((noreturn)) static void keep(pid_t program, const sigset_t *awaited)
{
    for (;;) {
        siginfo_t ended = {0};
        waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
        if (ended.si_pid == program || (!ended.si_pid && sigwaitinfo(awaited, NULL) == SIGTERM))
            break;
        if (ended.si_pid)
            waitpid(ended.si_pid, NULL, 0);
    }
    int status = 0;
    kill(-program, SIGKILL);
    waitpid(program, &status, 0);
    const struct timespec patience = {.tv_sec = ORPHAN_SECONDS};
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;)
        if (!ended && sigtimedwait(awaited, NULL, &patience) < 0)
            break;
    if (WIFSIGNALED(status)) {
        prctl(PR_SET_DUMPABLE, 0);
        signal(WTERMSIG(status), SIG_DFL);
        sigprocmask(SIG_UNBLOCK, awaited, NULL);
        raise(WTERMSIG(status));
    }
    _exit(WEXITSTATUS(status));
}

/* If other programs use up the machine's memory, the system is to kill a sub-test and nothing else. */
static void volunteer_for_shortage(void)
{
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
}

/* Returns 0 in the child, which leads a process group, and dies with this process. */
static pid_t fork_leader(void)
{
    pid_t child = fork();
    if (child < 0)
        scl_command_fail("cannot start a process: %s", strerror(errno));
    /* Both sides make the group, so that it exists whichever runs first. */
    setpgid(child, child);
    if (child == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    return child;
}

pid_t scl_process_start(const struct scl_invocation *invocation, int output, const char *verdict_path)
{
    fflush(NULL);
    pid_t keeper = fork_leader();
    if (keeper > 0)
        return keeper;

    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL);
    int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (input < 0 || dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 ||
        dup2(output, STDERR_FILENO) < 0)
        _exit(127);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t program = fork_leader();
    if (program > 0)
        keep(program, &signals);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    volunteer_for_shortage();
    become(invocation, verdict_path);
}

json_t *scl_process_describe(const struct scl_invocation *invocation)
{
    char *line, *folder = folder_of(invocation->program);
    size_t bytes;
    FILE *out = open_memstream(&line, &bytes);
    if (!out)
        scl_command_fail("out of memory");
    fputs("cd ", out);
    scl_text_write_shell(out, folder);
    fputs(" &&", out);
    const char *name;
    json_t *value;
    json_object_foreach (invocation->environment, name, value) {
        fprintf(out, " %s=", name);
        scl_text_write_shell(out, json_string_value(value));
    }
    if (invocation->has_one_cpu) /* A container may not allow CPU 0. */
        fprintf(out, " taskset --cpu-list %d", sched_getcpu());
    fputs(" ./", out);
    scl_text_write_shell(out, basename(invocation->program));
    for (size_t i = 0; i < json_array_size(invocation->arguments); i++) {
        fputc(' ', out);
        scl_text_write_shell(out, json_string_value(json_array_get(invocation->arguments, i)));
    }
    if (fclose(out) != 0)
        scl_command_fail("out of memory");
    json_t *text = scl_text_from_name(line);
    free(line);
    free(folder);
    return text;
}
