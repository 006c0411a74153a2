/* soak SECONDS: builds, launches and releases on threads that come and go, and fails if memory, threads or descriptors
 * are not flat once the driver is warm. */
#include "benchmarks/host.h"

#include <dirent.h>
#include <pthread.h>
#include <sys/param.h>

enum { PERIODS = 10, WARM_PERIODS = 3, ALLOWED_KIB = 4096, LAUNCHES = 200 };

static void ignore(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
}

static void fail_to_build(struct host host)
{
    cl_program program = made(clCreateProgramWithSource(host.context, 1, (const char *[]){"kernel oops"}, NULL, NULL));
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL) != CL_BUILD_PROGRAM_FAILURE);
    check(clReleaseProgram(program));
}

/* Half of the programs are new, and half are in the cache. Some run for long enough to be specialised. */
static void *use_once(void *turn_pointer)
{
    unsigned turn = *(unsigned *)turn_pointer, addend = turn % 2 ? turn : turn % 16;
    size_t items = (size_t)1 << turn % 21;
    struct host host = open_host();
    fail_to_build(host);
    cl_kernel kernel = build_adder(host, addend);
    cl_mem buffer = make_zeros(host, items);
    clSVMFree(host.context, made(clSVMAlloc(host.context, 0, 1 + turn % 1000, 0)));
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    for (int i = 0; i < LAUNCHES; i++) {
        cl_event event;
        check(clEnqueueNDRangeKernel(host.queue, kernel, 1, NULL, &items, NULL, 0, NULL, &event));
        check(clSetEventCallback(event, CL_COMPLETE, ignore, NULL));
        check(clReleaseEvent(event));
    }
    check(clReleaseKernel(kernel));
    check(first_word(host, buffer) != addend * LAUNCHES);
    check(clReleaseMemObject(buffer));
    close_host(host);
    return NULL;
}

struct usage {
    long kib, threads, descriptors;
};

static long count_descriptors(void)
{
    DIR *folder = made(opendir("/proc/self/fd"));
    long count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

/* The least that is seen between turns, since work in the background comes and goes. */
static struct usage run_period(uint64_t end_ns, unsigned *turn)
{
    struct usage least = {LONG_MAX, LONG_MAX, LONG_MAX};
    do {
        pthread_t thread;
        check(pthread_create(&thread, NULL, use_once, turn) || pthread_join(thread, NULL));
        ++*turn;
        struct usage now = {process_figure("RssAnon:"), process_figure("Threads:"), count_descriptors()};
        least = (struct usage){MIN(least.kib, now.kib), MIN(least.threads, now.threads),
                               MIN(least.descriptors, now.descriptors)};
    } while (scl_clock_now_ns() < end_ns);
    /* Threads that were started because jobs overlapped end once they have been idle for two seconds. */
    sleep(3);
    least.threads = process_figure("Threads:");
    return least;
}

int main(int argc, char **argv)
{
    uint64_t period_ns = (argc > 1 ? strtoull(argv[1], NULL, 10) : 900) * (1000000000 / PERIODS);
    struct usage warm = {0}, last = {0};
    unsigned turn = 0;
    for (int period = 1; period <= PERIODS; period++) {
        last = run_period(scl_clock_now_ns() + period_ns, &turn);
        warm = period <= WARM_PERIODS ? last : warm;
        printf("%6u turns: %6ld KiB, %ld threads, %ld descriptors\n", turn, last.kib, last.threads, last.descriptors);
        fflush(stdout);
    }
    return last.kib > warm.kib + ALLOWED_KIB || last.threads > warm.threads || last.descriptors > warm.descriptors;
}
