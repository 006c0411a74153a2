/* Runs a selection's sub-tests, several at once. */
#pragma once

#include "tools/cts/journal.h"
#include "tools/cts/selection.h"

/* The file that holds all of a sub-test's output, under the folder `out`. The caller frees the path. */
char *scl_pool_log_path(const char *out, const char *name);

/* Runs what the journal lacks, adds each ending to it, and shows progress on standard error. Returns 0, or the signal
 * that interrupted it, which stays blocked; no child is left. */
int scl_pool_run(const struct scl_selection *selection, const struct scl_cts_options *options,
                 struct scl_journal *journal);
