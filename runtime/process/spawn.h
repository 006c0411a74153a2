/* Starts a program without the application's noticing: it gets no SIGCHLD, and its wait() finds no child.
 *
 * A process that has called exec always signals its parent, so another stands in between, which never does. That one
 * ends at once, and leaves the program to whoever adopts orphans. Where that would be the application itself, as the
 * first process of a container or a subreaper, it stays as the program's keeper.
 */
#pragma once

#include <stdalign.h>
#include <stdbool.h>
#include <sys/types.h>

/* It must not move, and its thread must not end, before scl_spawn_finish. */
struct scl_spawn {
    char *const *arguments; /* The first is the program's path. */
    char *const *environment;
    int socket; /* The other end is the program's standard input, and its only descriptor. */

    int other_end, error;
    bool keeps, has_valgrind;
    pid_t keeper;  /* The process in between. */
    pid_t between; /* The same, as that process has set it. */
    alignas(16) char stacks[2][32 << 10];
};

/* First gives the calling thread, which is one of the driver's, an empty table of descriptors of its own. So nothing
 * that the application closes, opens or forks touches the socket, and that closes when the thread, the process or its
 * image ends. The program starts with every signal blocked.
 *
 * Returns 0 or an error number. Some systems show a failure only by closing the socket.
 */
int scl_spawn_start(struct scl_spawn *spawn);

/* After a start that succeeded. Closes the socket, upon which the program must end. */
void scl_spawn_finish(struct scl_spawn *spawn);
