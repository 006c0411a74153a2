/* Runs the command that a tool watches, and waits for the processes that it leaves behind. */
#pragma once

/* Runs it on this driver alone. Returns the exit status that a shell would give, once no process has a flock on
 * `presence_path` or is expected to take one. A signal that asks this process to end stops the command or the wait
 * instead, so that what was found is still told. `tool` is the subcommand's name. */
int scl_descendants_run(char **command, const char *tool, const char *presence_path);
