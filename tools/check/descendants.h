/* Runs the command that is checked, and waits for the processes that it leaves behind. */
#pragma once

/* Returns the exit status that a shell would give, once no process is expected to add to the reports in `folder`. A
 * signal that asks this process to end stops the command or the wait instead, so that what was found is still told. */
int scl_descendants_run(char **command, const char *folder);
