/* A run's results: the JSON that docs/conformance-runner.md describes, which every later release must read. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum scl_outcome { SCL_PASS, SCL_SKIP, SCL_FAIL, SCL_CRASH, SCL_TIMEOUT, SCL_NOT_RUN, SCL_OUTCOME_COUNT };

/* As the file spells them. */
extern const char *const scl_outcome_names[SCL_OUTCOME_COUNT];

/* SCL_OUTCOME_COUNT if `test` is not a valid element of the results' "tests". */
enum scl_outcome scl_outcome_of(const json_t *test);

static inline bool scl_outcome_is_failure(enum scl_outcome outcome)
{
    return outcome == SCL_FAIL || outcome == SCL_CRASH || outcome == SCL_TIMEOUT;
}

struct scl_tally {
    size_t counts[SCL_OUTCOME_COUNT];
    size_t total, failures;
    size_t limited; /* Those for which the runner set the device's limits. */
    double seconds;
};

struct scl_tally scl_tally_all(const json_t *tests);

/* Results with their format and version, and no tests. */
json_t *scl_results_create(void);

/* Fails the command, naming the cause, unless the file holds valid results. */
json_t *scl_results_load(const char *path);

/* Fails the command unless the files are parts of one run. */
json_t *scl_results_merge(char **paths, int count);

/* Why the results cannot be a pass even without failures, or NULL. */
const char *scl_results_shortfall(const json_t *results);

/* An object from each program's name, such as "basic", to an array of its tests. */
json_t *scl_results_by_program(const json_t *results);

/* An array of {name, before, after, regression}, for each test whose outcome is not the baseline's. Regressions come
 * first. */
json_t *scl_results_compare(const json_t *results, const json_t *baseline);
