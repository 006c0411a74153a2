/* The threads of a launch write no common cache line for each batch of groups, in any tier.
 *
 * The driver is linked in. Its stores and its locks arrive here, and each batch ends by yielding the CPU, so that the
 * threads take turns as finely on two cores as they would run on 64.
 */
#include "runtime/base/opencl.h"
#include "runtime/host/worker.h"

#include "tests/testing.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

enum { LINE_BYTES = 64, LINES = 1 << 16, ITEMS = 1 << 21, GROUP_ITEMS = 64 };

static struct line {
    _Atomic uintptr_t number;
    _Atomic(pthread_t) writer;
    atomic_uint handovers;
} lines[LINES];

static atomic_uint batch_count, thread_changes;

static void count_store(uintptr_t address)
{
    uintptr_t number = address / LINE_BYTES;
    for (uintptr_t i = number * 0x9e3779b97f4a7c15 >> 48;; i = (i + 1) % LINES) {
        uintptr_t found = 0;
        if (atomic_compare_exchange_strong(&lines[i].number, &found, number) || found == number) {
            lines[i].handovers += atomic_exchange(&lines[i].writer, pthread_self()) != pthread_self();
            return;
        }
    }
}

// NOLINTBEGIN(bugprone-reserved-identifier): GCC and the linker choose these names.
#define COUNT_STORES(bytes)                                                                                            \
    void __asan_store##bytes##_noabort(uintptr_t address)                                                              \
    {                                                                                                                  \
        count_store(address);                                                                                          \
    }
COUNT_STORES(1)
COUNT_STORES(2)
COUNT_STORES(4)
COUNT_STORES(8)
COUNT_STORES(16)

void __asan_storeN_noabort(uintptr_t address, size_t bytes)
{
    for (uintptr_t at = address & -LINE_BYTES; at < address + bytes; at += LINE_BYTES)
        count_store(at);
}

void __asan_handle_no_return(void)
{
}

int __real_pthread_mutex_lock(pthread_mutex_t *mutex);

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
    count_store((uintptr_t)mutex);
    return __real_pthread_mutex_lock(mutex);
}

int __real_clock_gettime(clockid_t clock, struct timespec *time);

/* The driver's time stands still while other processes run, so a busy machine brings no more reviews. */
int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    return __real_clock_gettime(clock == CLOCK_MONOTONIC ? CLOCK_PROCESS_CPUTIME_ID : clock, time);
}

bool __real_scl_worker_run(const struct scl_groups *groups, struct scl_failure *failure);

bool __wrap_scl_worker_run(const struct scl_groups *groups, struct scl_failure *failure)
{
    static _Atomic(pthread_t) last;
    batch_count++;
    thread_changes += atomic_exchange(&last, pthread_self()) != pthread_self();
    bool succeeded = __real_scl_worker_run(groups, failure);
    sched_yield();
    return succeeded;
}
// NOLINTEND(bugprone-reserved-identifier)

/* The most that a line has changed hands, for each 100 times that one shared by all batches would have. */
static unsigned worst_percent(const char *body, int launch_count)
{
    cl_platform_id platform;
    cl_device_id device;
    assert_int_equal(clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS);
    assert_int_equal(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), CL_SUCCESS);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    const char *source[] = {"kernel void k(global uint *p) { local uint tile[64]; uint x = get_global_id(0);"
                            "for (int i = 0; i < 200; i++) x = x * x + i;",
                            body, "p[get_global_id(0)] = x; }"};
    cl_program program = clCreateProgramWithSource(context, SCL_COUNT(source), source, NULL, NULL);
    assert_int_equal(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem buffer = clCreateBuffer(context, 0, ITEMS * sizeof(cl_uint), NULL, NULL);
    assert_int_equal(clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer), CL_SUCCESS);

    for (size_t i = 0; i < LINES; i++)
        lines[i].handovers = 0;
    batch_count = thread_changes = 0;
    for (int i = 0; i < launch_count; i++)
        assert_int_equal(
            clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){GROUP_ITEMS}, 0, NULL, NULL),
            CL_SUCCESS);
    assert_int_equal(clFinish(queue), CL_SUCCESS);
    unsigned most = 0;
    for (size_t i = 0; i < LINES; i++)
        most = lines[i].handovers > most ? lines[i].handovers : most;
    print_message("%u batches, %u after another thread's; the busiest line changed hands %u times\n", batch_count,
                  thread_changes, most);
    return 100 * most / thread_changes;
}

#define WITH_BARRIER "tile[get_local_id(0)] = x; barrier(CLK_LOCAL_MEM_FENCE); x += tile[63 - get_local_id(0)];"

static void no_line_passes_round_in_the_baseline_tier(void **state)
{
    (void)state;
    assert_in_range(worst_percent(WITH_BARRIER, 1), 0, 25);
}

static void nor_while_a_kernel_is_optimised_and_its_rivals_are_timed(void **state)
{
    (void)state;
    assert_in_range(worst_percent(WITH_BARRIER, 12), 0, 25);
}

/* Its groups must start in order, so this shows that the counting can see a shared line. */
static void one_does_for_a_kernel_that_may_wait(void **state)
{
    (void)state;
    assert_true(worst_percent("while (atomic_or(p + get_global_id(0), 0) == x * x + 1) continue;", 1) > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_line_passes_round_in_the_baseline_tier),
        cmocka_unit_test(nor_while_a_kernel_is_optimised_and_its_rivals_are_timed),
        cmocka_unit_test(one_does_for_a_kernel_that_may_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
