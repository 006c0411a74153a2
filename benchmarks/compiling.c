/* Times the way from source to first result, as programs grow in several ways. */
#include "benchmarks/host.h"

enum { ITEMS = 256, KERNELS = 16, KERNEL_LINES = 300 };

static void write_kernel(FILE *source, unsigned number, unsigned lines, unsigned barriers)
{
    fprintf(source,
            "kernel void k%u(global uint *p) {\n"
            "local uint cells[%d]; uint me = get_local_id(0), a = p[get_global_id(0)], b = me;\n",
            number, ITEMS);
    for (unsigned i = 0; i < lines; i++)
        fprintf(source, i % 2 ? "a = a * %uu + (b >> 3);\n" : "b ^= a + %uu;\n", 2 * i + number + 3);
    for (unsigned i = 0; i < barriers; i++)
        fprintf(source, "%s; barrier(CLK_LOCAL_MEM_FENCE);\n",
                i % 2 ? "a += cells[get_local_size(0) - 1 - me]" : "cells[me] = a * b");
    fputs("p[get_global_id(0)] = a + b;\n}\n", source);
}

/* Launches the first `used` of the kernels, and waits after each if `one_by_one`. */
static double first_result_ms(struct host host, cl_mem buffer, const char *source, unsigned used, bool one_by_one)
{
    uint64_t start_ns = scl_clock_now_ns();
    cl_program program = made(clCreateProgramWithSource(host.context, 1, &source, NULL, NULL));
    check(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
    for (unsigned i = 0; i < used; i++) {
        char name[16];
        snprintf(name, sizeof name, "k%u", i);
        cl_kernel kernel = made(clCreateKernel(program, name, NULL));
        enqueue_over(host, kernel, buffer, ITEMS);
        check(one_by_one ? clFinish(host.queue) : CL_SUCCESS);
        check(clReleaseKernel(kernel));
    }
    check(clFinish(host.queue));
    check(clReleaseProgram(program));
    return (double)(scl_clock_now_ns() - start_ns) / 1e6;
}

static char *write_program(unsigned kernels, unsigned lines, unsigned barriers)
{
    char *text;
    size_t bytes;
    FILE *source = made(open_memstream(&text, &bytes));
    for (unsigned i = 0; i < kernels; i++)
        write_kernel(source, i, lines, barriers);
    check(fclose(source));
    return text;
}

#define KERNEL_START                                                                                                   \
    "kernel void k0(global uint *p) { local uint cells[256]; uint me = get_local_id(0), a = p[get_global_id(0)];\n"
#define KERNEL_END "p[get_global_id(0)] = a; }\n"

static void write_lines(FILE *source, unsigned count)
{
    write_kernel(source, 0, count, 0);
}

static void write_barriers(FILE *source, unsigned count)
{
    write_kernel(source, 0, 0, count);
}

static void write_collectives(FILE *source, unsigned count)
{
    fputs(KERNEL_START, source);
    for (unsigned i = 0; i < count; i++)
        fprintf(source, "a += work_group_reduce_add(a ^ %u);\n", i);
    fputs(KERNEL_END, source);
}

static void write_live_values(FILE *source, unsigned count)
{
    fputs(KERNEL_START, source);
    for (unsigned i = 0; i < count; i++)
        fprintf(source,
                "cells[me] = a + %u; barrier(CLK_LOCAL_MEM_FENCE); uint v%u = cells[me ^ 1];"
                "barrier(CLK_LOCAL_MEM_FENCE);\n",
                i, i);
    for (unsigned i = 0; i < count; i++)
        fprintf(source, "a = a * 3 + v%u;\n", i);
    fputs(KERNEL_END, source);
}

static void write_calls(FILE *source, unsigned count)
{
    fputs("uint f0(uint a) { return a; }\n", source);
    for (unsigned i = 0; i < count; i++)
        fprintf(source, "uint f%u(uint a) { return f%u(a * 3 + %u) ^ a; }\n", i + 1, i, i);
    fprintf(source, KERNEL_START "a = f%u(a);\n" KERNEL_END, count);
}

static const struct {
    const char *what;
    void (*write)(FILE *source, unsigned count);
    unsigned count;
} kinds[] = {
    {"lines", write_lines, 1000},           {"barriers", write_barriers, 10},
    {"collectives", write_collectives, 40}, {"values that live across as many barriers", write_live_values, 50},
    {"calls in a chain", write_calls, 200},
};

static double time_one_kernel(struct host host, cl_mem buffer, void (*write)(FILE *, unsigned), unsigned count)
{
    char *text;
    size_t bytes;
    FILE *source = made(open_memstream(&text, &bytes));
    write(source, count);
    check(fclose(source));
    double elapsed_ms = first_result_ms(host, buffer, text, 1, true);
    free(text);
    return elapsed_ms;
}

int main(void)
{
    setenv("SOFTCL_CACHE", "off", 1);
    struct host host = open_host();
    cl_mem buffer = make_zeros(host, ITEMS);
    time_one_kernel(host, buffer, write_barriers, 2);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        for (unsigned count = kinds[i].count; count <= 10 * kinds[i].count; count *= 10)
            printf("%u %s: %.0f ms\n", count, kinds[i].what, time_one_kernel(host, buffer, kinds[i].write, count));

    char *source = write_program(KERNELS, KERNEL_LINES, 2);
    printf("one of %d kernels: %.0f ms\n", KERNELS, first_result_ms(host, buffer, source, 1, true));
    printf("all, waiting after each: %.0f ms\n", first_result_ms(host, buffer, source, KERNELS, true));
    printf("all, enqueued together: %.0f ms\n", first_result_ms(host, buffer, source, KERNELS, false));
    free(source);
    return 0;
}
