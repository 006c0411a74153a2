/* Range stealing runs each step once. */
#include "runtime/schedule/parallel_for.h"

#include "tests/testing.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_THREADS = 128 };

static struct scl_parallel_for *parallel;
static _Atomic uint64_t step_total, fingerprint;

static uint64_t scramble(uint64_t step)
{
    return step * step * 0x9e3779b97f4a7c15 ^ step >> 7;
}

/* The differences cancel just when the runs join end to end. */
static cl_int note_run(struct scl_command *command, uint64_t first, uint64_t count)
{
    (void)command;
    step_total += count;
    fingerprint += scramble(first + count) - scramble(first);
    return CL_COMPLETE;
}

static void *work(void *range)
{
    scl_parallel_for_work(parallel, *(unsigned *)range);
    return NULL;
}

static void check(uint64_t first_step, uint64_t step_count, unsigned range_count, unsigned thread_count)
{
    struct scl_command command = {&(struct scl_command_hooks){.run = note_run}, .step_count = step_count};
    parallel = scl_parallel_for_create(&command, first_step, SCL_COST_UNKNOWN, range_count);
    step_total = fingerprint = 0;
    pthread_t threads[MAX_THREADS];
    unsigned ranges[MAX_THREADS], started = 0;
    for (; started < thread_count && parallel->free_ranges > 0; started++) {
        ranges[started] = scl_parallel_for_take_range(parallel, 0);
        assert_int_equal(pthread_create(&threads[started], NULL, work, &ranges[started]), 0);
    }
    while (started > 0)
        pthread_join(threads[--started], NULL);
    assert_int_equal(step_total, step_count - first_step);
    assert_int_equal(fingerprint, scramble(step_count) - scramble(first_step));
    free(parallel);
}

static void every_step_runs_once_however_many_threads_come(void **state)
{
    (void)state;
    const uint64_t counts[] = {2, 3, 100, 100003, ((uint64_t)1 << 32) + 5, UINT64_MAX - 2};
    for (size_t i = 0; i < SCL_COUNT(counts); i++) {
        for (unsigned ranges = 2; ranges <= MAX_THREADS; ranges += 21) {
            check(0, counts[i], ranges, 1);
            check(1, counts[i], ranges, ranges);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_step_runs_once_however_many_threads_come)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
