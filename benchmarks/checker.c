/* checker LIBSOFTCL OCLGRIND FILE.cl...: times kernels of `softcl bench` under the checker.
 *
 * With `--kinds bounds`, the whole launch is compared with an unchecked one. With the default kinds, it is compared
 * with Oclgrind's ICD library, unless that is given as `-`. Oclgrind would take up to an hour, so both run the launch's
 * first groups: as many as keep Oclgrind busy for two seconds. What it needs for one group, which is mostly time for
 * setting up its buffers, is not counted against it.
 */
#include "tools/bench/trial.h"
#include "tools/command.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LEAST_OCLGRIND_MS = 2000, FREE_GROUP_ITEMS = 64 };

#define SECONDS 0.75

struct mean {
    double log_sum;
    unsigned count;
};

/* Returns NAN after a failure. `kinds` is NULL for no checking. */
static double time_ms(const struct scl_case *benchmark, const char *library, const char *kinds, bool is_once)
{
    if (kinds)
        scl_command_set("SOFTCL_CHECK", kinds);
    else
        unsetenv("SOFTCL_CHECK");
    struct scl_trial *trial = scl_trial_run(
        benchmark, library, (struct scl_trial_plan){is_once ? SCL_TRIAL_ONCE : SCL_TRIAL_STEADY, SECONDS, NULL});
    double result_ms = trial->trouble[0] ? NAN : trial->run_ms;
    if (trial->trouble[0])
        fprintf(stderr, "%s on %s: %s\n", benchmark->name, library, trial->trouble);
    scl_trial_destroy(trial, benchmark);
    return result_ms;
}

/* The launch's first rows, or a part of the first, with at most so many work-items; but one group at least. */
static struct scl_case cut(struct scl_case benchmark, size_t most_items)
{
    size_t step[3];
    for (unsigned d = 0; d < benchmark.dimensions; d++)
        step[d] = MAX(benchmark.local_size[d], d || benchmark.local_size[0] ? 1 : FREE_GROUP_ITEMS);
    size_t steps_left = most_items;
    for (unsigned d = 0; d < benchmark.dimensions; d++)
        steps_left = MAX(steps_left / step[d], 1);
    for (unsigned d = 0; d < benchmark.dimensions; d++) {
        size_t steps = (benchmark.global_size[d] + step[d] - 1) / step[d];
        if (steps_left < steps)
            benchmark.global_size[d] = steps_left * step[d];
        steps_left = steps_left < steps ? 1 : steps_left / steps;
    }
    return benchmark;
}

static size_t count_items(const struct scl_case *benchmark)
{
    size_t count = 1;
    for (unsigned d = 0; d < benchmark->dimensions; d++)
        count *= benchmark->global_size[d];
    return count;
}

/* Sets the part of the launch that it ran. */
static double time_oclgrind_ms(const struct scl_case *whole, const char *library, struct scl_case *part)
{
    *part = cut(*whole, 1);
    size_t least_items = count_items(part);
    double least_ms = time_ms(part, library, NULL, true), further_ms = 0;
    while (further_ms < LEAST_OCLGRIND_MS && count_items(part) < count_items(whole) && !isnan(least_ms)) {
        double growth = further_ms > 0 ? fmin(fmax(1.25 * LEAST_OCLGRIND_MS / further_ms, 2), 16) : 4;
        *part = cut(*whole, (size_t)(growth * (double)count_items(part)));
        further_ms = time_ms(part, library, NULL, true) - least_ms;
    }
    return isnan(least_ms) ? NAN : further_ms * (double)count_items(part) / (double)(count_items(part) - least_items);
}

/* Oclgrind abandons a group at an instruction that its check of unset values does not know. */
static bool agree(const struct scl_case *benchmark, const char *softcl, const char *oclgrind)
{
    const struct scl_trial_plan plan = {.kind = SCL_TRIAL_ONCE};
    unsetenv("SOFTCL_CHECK");
    struct scl_trial *ours = scl_trial_run(benchmark, softcl, plan), *theirs = scl_trial_run(benchmark, oclgrind, plan);
    bool is_same = !theirs->trouble[0] && scl_case_agrees(benchmark, theirs->outputs, ours->outputs);
    if (!is_same)
        fprintf(stderr, "%s is left out, since Oclgrind's results are wrong or missing\n", benchmark->name);
    scl_trial_destroy(ours, benchmark);
    scl_trial_destroy(theirs, benchmark);
    return is_same;
}

static double add(struct mean *mean, double ratio)
{
    if (ratio > 0) {
        mean->log_sum += log(ratio);
        mean->count++;
    }
    return ratio;
}

int main(int argc, char **argv)
{
    if (argc < 4)
        scl_command_fail("usage: checker LIBSOFTCL OCLGRIND|- FILE.cl...");
    const char *softcl = argv[1], *oclgrind = strcmp(argv[2], "-") ? argv[2] : NULL;
    scl_command_set("OCLGRIND_DATA_RACES", "1");
    scl_command_set("OCLGRIND_UNINITIALIZED", "1");
    struct mean bounds = {0}, lead = {0};
    printf("%-24s %12s %10s %6s %10s %11s %12s %7s\n", "kernel", "unchecked ms", "bounds ms", "cost", "work-items",
           "default ms", "Oclgrind ms", "lead");
    for (char **path = argv + 3; *path; path++) {
        char *source = scl_command_read(*path, &(size_t){0});
        const struct scl_case whole = scl_case_parse(basename(*path), source);
        struct scl_case part = cut(whole, 1);
        double unchecked_ms = time_ms(&whole, softcl, NULL, false),
               bounds_ms = time_ms(&whole, softcl, "bounds", false);
        double oclgrind_ms = NAN;
        if (oclgrind && agree(&part, softcl, oclgrind))
            oclgrind_ms = time_oclgrind_ms(&whole, oclgrind, &part);
        else
            part = whole;
        double default_ms = time_ms(&part, softcl, "1", false);
        printf("%-24s %12.2f %10.2f %5.1fx %10zu %11.2f %12.0f %6.0fx\n", whole.name, unchecked_ms, bounds_ms,
               add(&bounds, bounds_ms / unchecked_ms), count_items(&part), default_ms, oclgrind_ms,
               add(&lead, oclgrind_ms / default_ms));
        free(source);
    }
    printf("bounds_cost_geomean %.2f, of %u kernels\n", exp(bounds.log_sum / bounds.count), bounds.count);
    if (lead.count)
        printf("default_lead_geomean %.0f, of %u kernels\n", exp(lead.log_sum / lead.count), lead.count);
    return 0;
}
