/* Measures what ten times as many live events, buffers or programs cost, each in processes of its own. */
#include "benchmarks/host.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRIES = 5 };

static void **make_list(size_t count)
{
    return (void **)made(calloc(count, sizeof(void *)));
}

/* A chain that waits behind a user event, and then runs. */
static void use_events(struct host host, size_t count)
{
    cl_event *events = (cl_event *)make_list(count + 1);
    events[0] = made(clCreateUserEvent(host.context, NULL));
    for (size_t i = 0; i < count; i++)
        check(clEnqueueMarkerWithWaitList(host.queue, 1, &events[i], &events[i + 1]));
    check(clSetUserEventStatus(events[0], CL_COMPLETE));
    check(clFinish(host.queue));
    for (size_t i = 0; i <= count; i++)
        check(clReleaseEvent(events[i]));
    free((void *)events);
}

static void use_buffers(struct host host, size_t count)
{
    cl_mem *buffers = (cl_mem *)make_list(count);
    for (cl_uint i = 0; i < count; i++)
        buffers[i] = made(clCreateBuffer(host.context, CL_MEM_COPY_HOST_PTR, sizeof i, &i, NULL));
    for (cl_uint i = 0; i < count; i++) {
        check(first_word(host, buffers[i]) != i);
        check(clReleaseMemObject(buffers[i]));
    }
    free((void *)buffers);
}

static void use_programs(struct host host, size_t count)
{
    cl_kernel *kernels = (cl_kernel *)make_list(count);
    cl_mem buffer = make_zeros(host, 1);
    for (unsigned i = 0; i < count; i++) {
        kernels[i] = build_adder(host, i);
        check(clSetKernelArg(kernels[i], 0, sizeof(cl_mem), (const void *)&buffer));
        check(clEnqueueTask(host.queue, kernels[i], 0, NULL, NULL));
        check(first_word(host, buffer) != i * (i + 1) / 2);
    }
    for (size_t i = 0; i < count; i++)
        check(clReleaseKernel(kernels[i]));
    check(clReleaseMemObject(buffer));
    free((void *)kernels);
}

struct cost {
    double cpu_ms, mib;
};

static double cpu_ms(void)
{
    return (double)clock() * 1000 / CLOCKS_PER_SEC;
}

/* The least of several tries. What any first use costs is left out. */
static struct cost measure(void (*use)(struct host, size_t), size_t count)
{
    struct cost *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        exit(1);
    *shared = (struct cost){1e9, 1e9};
    for (int i = 0, ending; i < TRIES; i++) {
        if (fork() == 0) {
            struct host host = open_host();
            use(host, 2);
            long before_kib = process_figure("VmRSS:");
            double before_ms = cpu_ms();
            use(host, count);
            double spent_ms = cpu_ms() - before_ms, mib = (double)(process_figure("VmHWM:") - before_kib) / 1024;
            *shared = (struct cost){MIN(shared->cpu_ms, spent_ms), MIN(shared->mib, mib)};
            _exit(0);
        }
        check(wait(&ending) < 0 || ending != 0);
    }
    return *shared;
}

static void compare(const char *name, void (*use)(struct host, size_t), size_t count)
{
    struct cost few = measure(use, count), many = measure(use, 10 * count);
    printf("%-8s %6zu: %6.1f ms %5.1f MiB; ten times as many: %4.1fx the time, %4.1fx the memory\n", name, count,
           few.cpu_ms, few.mib, many.cpu_ms / few.cpu_ms, many.mib / few.mib);
}

int main(void)
{
    setenv("SOFTCL_CACHE", "off", 1);
    /* The time and memory of a child would not count. */
    setenv("SOFTCL_COMPILER", "library", 1);
    compare("events", use_events, 100000);
    compare("buffers", use_buffers, 100000);
    /* Fewer would fit in what the allocator has left over from compiling. */
    compare("programs", use_programs, 200);
    return 0;
}
