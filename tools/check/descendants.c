/* Waits for a command and its descendants.
 *
 * A *keeper* stands between this process and the command, and adopts the orphans. This process could not tell them from
 * the children that it had before it became `softcl`, such as a shell's `>(tee log)`.
 */
#include "tools/check/descendants.h"

#include "tools/check/reports.h"
#include "tools/command.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Until a process loads the driver, nothing tells it from a daemon that never will. */
enum { LOOK_INTERVAL_US = 20000, GRACE_LOOKS = 100 };

static volatile sig_atomic_t child, is_keeper, is_interrupted;

static void pass_on(int number)
{
    is_interrupted = true;
    /* The terminal sends SIGINT to the command too. */
    if (child > 0 && !(is_keeper && number == SIGINT))
        kill(child, number);
}

/* Returns true in the child. */
static bool start_child(const char *name)
{
    child = fork();
    if (child < 0)
        scl_command_fail("cannot start %s: %s", name, strerror(errno));
    return child == 0;
}

static int wait_for_child(void)
{
    signal(SIGINT, pass_on);
    signal(SIGTERM, pass_on);
    signal(SIGHUP, pass_on);
    int status = 0;
    for (pid_t ended; (ended = wait(&status)) != child && (ended > 0 || errno != ECHILD);)
        ;
    child = 0;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static bool has_orphans(void)
{
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        ;
    return ended == 0;
}

static void wait_for_orphans(const char *folder)
{
    bool has_told = false;
    for (unsigned idle_looks = 0; has_orphans(); usleep(LOOK_INTERVAL_US)) {
        idle_looks = scl_reports_are_in_use(folder) ? 0 : idle_looks + 1;
        if (is_interrupted || idle_looks > GRACE_LOOKS) {
            fputs("softcl check: warning: the command left processes running; their later bugs are not counted\n",
                  stderr);
            return;
        }
        if (idle_looks == 0 && !has_told)
            fputs("softcl check: waiting for checked processes that the command left running; Ctrl-C ends the wait\n",
                  stderr);
        has_told |= idle_looks == 0;
    }
}

int scl_descendants_run(char **command, const char *folder)
{
    if (!start_child(command[0]))
        return wait_for_child();
    is_keeper = true;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (start_child(command[0]))
        _exit(scl_command_become(command));
    int status = wait_for_child();
    wait_for_orphans(folder);
    _exit(status);
}
