/* Measures how much of the machine the driver uses: its cores, its memory's bandwidth, and nothing while it is idle.
 * Run it with SOFTCL_THREADS=1 and without, to see how the first two kernels scale. */
#include "benchmarks/host.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ITEMS = 1 << 16, LARGE_BYTES = 512 << 20, WARM_UP_NS = 500000000, ROUNDS = 15 };

static const char source[] =
    "float iterate(float x, uint steps) { while (steps--) x = fma(x, 0.999f, 0.5f); return x; }\n"
    "kernel void even(global float *p) { p[get_global_id(0)] = iterate(get_global_id(0), 16384); }\n"
    "kernel void uneven(global float *p) {\n"
    "    p[get_global_id(0)] = iterate(get_global_id(0), get_global_id(0) < get_global_size(0) / 8 ? 65536 : 16); }\n"
    "kernel void tiny(global float *p) {\n"
    "    float x = as_float((uint)get_global_id(0) + 1);\n"
    "    for (int i = 0; i < 1024; i++) x = x * 0.999f + 1e-42f;\n"
    "    p[get_global_id(0)] = x; }\n";

struct work {
    struct host host;
    cl_kernel kernel;
    cl_mem from, to;
    char *host_from, *host_to;
};

static void launch(const struct work *work)
{
    enqueue_over(work->host, work->kernel, work->to, ITEMS);
}

static void copy(const struct work *work)
{
    check(clEnqueueCopyBuffer(work->host.queue, work->from, work->to, 0, 0, LARGE_BYTES, 0, NULL, NULL));
}

static void fill(const struct work *work)
{
    check(clEnqueueFillBuffer(work->host.queue, work->to, "word", 4, 0, LARGE_BYTES, 0, NULL, NULL));
}

static void copy_on_host(const struct work *work)
{
    memcpy(work->host_to, work->host_from, LARGE_BYTES);
}

static void fill_on_host(const struct work *work)
{
    memset(work->host_to, 1, LARGE_BYTES);
}

static uint64_t time_ns(void (*action)(const struct work *), const struct work *work)
{
    uint64_t start_ns = scl_clock_now_ns();
    action(work);
    check(clFinish(work->host.queue));
    return scl_clock_now_ns() - start_ns;
}

static double best_ns(void (*action)(const struct work *), const struct work *work)
{
    for (uint64_t spent_ns = 0; spent_ns < WARM_UP_NS;)
        spent_ns += time_ns(action, work);
    uint64_t best = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t taken_ns = time_ns(action, work);
        best = taken_ns < best ? taken_ns : best;
    }
    return (double)best;
}

static void time_kernel(struct work *work, const char *name, const char *options, const char *label)
{
    work->kernel = build_kernel(work->host, source, options, name);
    printf("%s: %.2f ms\n", label, best_ns(launch, work) / 1e6);
    check(clReleaseKernel(work->kernel));
}

static char *map_whole(struct host host, cl_mem buffer)
{
    return made(clEnqueueMapBuffer(host.queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, LARGE_BYTES, 0, NULL,
                                   NULL, NULL));
}

int main(void)
{
    struct work work = {.host = open_host()};
    work.from = make_zeros(work.host, LARGE_BYTES / sizeof(cl_uint));
    work.to = make_zeros(work.host, LARGE_BYTES / sizeof(cl_uint));
    time_kernel(&work, "even", "", "even kernel");
    time_kernel(&work, "uneven", "", "uneven kernel");
    time_kernel(&work, "tiny", "", "denormals");
    time_kernel(&work, "tiny", "-cl-denorms-are-zero", "denormals, flushed");

    printf("copy: %.1f GB/s\n", LARGE_BYTES / best_ns(copy, &work));
    printf("fill: %.1f GB/s\n", LARGE_BYTES / best_ns(fill, &work));
    work.host_from = map_whole(work.host, work.from);
    work.host_to = map_whole(work.host, work.to);
    printf("memcpy on one thread: %.1f GB/s\n", LARGE_BYTES / best_ns(copy_on_host, &work));
    printf("memset on one thread: %.1f GB/s\n", LARGE_BYTES / best_ns(fill_on_host, &work));

    clock_t before = clock();
    sleep(2);
    printf("processor time in two idle seconds: %.2f ms\n", 1e3 * (double)(clock() - before) / CLOCKS_PER_SEC);
    return 0;
}
