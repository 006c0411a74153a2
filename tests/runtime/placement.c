/* On a synthetic machine of 64 cores, a part of a command returns to the same CPU or thread, and is stolen nearby. */
#include "runtime/schedule/placement.h"
#include "runtime/schedule/parallel_for.h"

#include "tests/testing.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum { CPUS = 64, NODE_CPUS = 32, CACHE_CPUS = 8, RANGE_STEPS = 100, LAUNCHES = 20 };

/* As on many servers, the even CPUs are in one node and the odd ones in the other. */
#define TOPOLOGY "pack:2 [numa] l3:4 core:8 pu:1(indexes=pack:l3:core)"

static int node_of(int cpu)
{
    return cpu % 2;
}

static int cache_of(int cpu)
{
    return cpu % CACHE_CPUS;
}

static int owners[CPUS]; /* The CPU of each range. */
static int thief, greatest_distance;

/* Fails if it comes back to a nearer range after a farther one. */
static cl_int note_distance(struct scl_command *command, uint64_t first, uint64_t count)
{
    (void)command, (void)count;
    int owner = owners[first / RANGE_STEPS];
    int distance = (owner != thief) + (cache_of(owner) != cache_of(thief)) + (node_of(owner) != node_of(thief));
    assert_in_range(distance, greatest_distance, 3);
    greatest_distance = distance;
    return CL_COMPLETE;
}

static const struct scl_command_hooks hooks = {.run = note_distance};
static struct scl_command command = {&hooks, .step_count = (uint64_t)CPUS * RANGE_STEPS};

/* Each launch has another order. */
static int arrival(int launch, int turn, int count)
{
    return (turn * (2 * launch + 1) + 5 * launch) % count;
}

static void a_cpu_gets_the_same_range_in_any_order_and_steals_nearby_first(void **state)
{
    (void)state;
    unsigned ranges[CPUS];
    for (int launch = 0; launch < CPUS; launch++) {
        struct scl_parallel_for *parallel = scl_parallel_for_create(&command, 0, SCL_COST_UNKNOWN, CPUS);
        for (int turn = 0; turn < CPUS; turn++) {
            int cpu = arrival(launch, turn, CPUS);
            unsigned range = scl_parallel_for_take_range(parallel, cpu);
            assert_true(launch == 0 || range == ranges[cpu]);
            assert_int_equal(range / NODE_CPUS, node_of(cpu));
            ranges[cpu] = range;
            owners[range] = cpu;
        }
        thief = launch;
        greatest_distance = 0;
        scl_parallel_for_work(parallel, ranges[thief]);
        assert_int_equal(greatest_distance, 3);
        free(parallel);
    }
}

static struct scl_parallel_for *shared; /* NULL for the threads to end. */
static sem_t has_taken;
static int present_cpu;

struct member {
    pthread_t thread;
    sem_t has_turn;
    unsigned range;
};

static void *take_ranges(void *argument)
{
    struct member *member = argument;
    while (sem_wait(&member->has_turn) == 0 && shared) {
        member->range = scl_parallel_for_take_range(shared, present_cpu);
        sem_post(&has_taken);
    }
    return NULL;
}

static void with_fewer_ranges_a_thread_gets_the_same_wherever_it_runs(void **state)
{
    (void)state;
    enum { THREADS = 32 };
    struct member members[THREADS];
    sem_init(&has_taken, 0, 0);
    for (int i = 0; i < THREADS; i++) {
        sem_init(&members[i].has_turn, 0, 0);
        assert_int_equal(pthread_create(&members[i].thread, NULL, take_ranges, &members[i]), 0);
    }
    /* Two kernels take turns, and the guess of each one's cost drifts. */
    unsigned ranges[2][THREADS];
    for (int launch = 0; launch < LAUNCHES; launch++) {
        int kernel = launch % 2, count = kernel ? THREADS / 4 : THREADS;
        shared = scl_parallel_for_create(&command, 0, (uint64_t)count * (5000 + 200 * launch), CPUS);
        assert_int_equal(shared->range_count, count);
        for (int turn = 0; turn < count; turn++) {
            int i = arrival(launch, turn, count);
            present_cpu = (launch + turn) % 3;
            sem_post(&members[i].has_turn);
            sem_wait(&has_taken);
            assert_true(launch < 2 || members[i].range == ranges[kernel][i]);
            ranges[kernel][i] = members[i].range;
        }
        free(shared);
    }
    shared = NULL;
    for (int i = 0; i < THREADS; i++) {
        sem_post(&members[i].has_turn);
        pthread_join(members[i].thread, NULL);
    }
}

int main(void)
{
    setenv("SOFTCL_THREADS", "64", 1);
    setenv("HWLOC_SYNTHETIC", TOPOLOGY, 1);
    scl_placement_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cpu_gets_the_same_range_in_any_order_and_steals_nearby_first),
        cmocka_unit_test(with_fewer_ranges_a_thread_gets_the_same_wherever_it_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
