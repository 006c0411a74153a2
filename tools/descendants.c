/* Waits for a command and its descendants.
 *
 * A *keeper* stands between this process and the command, and adopts the orphans. This process could not tell them from
 * the children that it had before it became `softcl`, such as a shell's `>(tee log)`.
 */
#include "tools/descendants.h"

#include "runtime/base/settings.h"
#include "tools/command.h"
#include "tools/driver.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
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

static bool is_in_use(const char *presence_path)
{
    int file = open(presence_path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_locked = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(file);
    return is_locked;
}

static void wait_for_orphans(const char *tool, const char *presence_path)
{
    bool has_told = false;
    for (unsigned idle_looks = 0; has_orphans(); usleep(LOOK_INTERVAL_US)) {
        idle_looks = is_in_use(presence_path) ? 0 : idle_looks + 1;
        if (is_interrupted || idle_looks > GRACE_LOOKS) {
            fprintf(stderr,
                    "softcl %s: warning: the command left processes running; what they do later is not counted\n",
                    tool);
            return;
        }
        if (idle_looks == 0 && !has_told)
            fprintf(stderr, "softcl %s: waiting for processes that the command left running; Ctrl-C ends the wait\n",
                    tool);
        has_told |= idle_looks == 0;
    }
}

int scl_descendants_run(char **command, const char *tool, const char *presence_path)
{
    char *library = scl_driver_find_own();
    scl_driver_select(library);
    free(library);
    if (!scl_settings()->faults)
        scl_command_set("SOFTCL_FAULTS", "always");
    if (!start_child(command[0]))
        return wait_for_child();
    is_keeper = true;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (start_child(command[0]))
        _exit(scl_command_become(command));
    int status = wait_for_child();
    wait_for_orphans(tool, presence_path);
    _exit(status);
}
