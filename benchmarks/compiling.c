/* Times the way from source to first result, as programs grow in lines, in barriers and in kernels. */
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
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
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

static double time_one_kernel(struct host host, cl_mem buffer, unsigned lines, unsigned barriers)
{
    char *source = write_program(1, lines, barriers);
    double elapsed_ms = first_result_ms(host, buffer, source, 1, true);
    free(source);
    return elapsed_ms;
}

int main(void)
{
    setenv("SOFTCL_CACHE", "off", 1);
    struct host host = open_host();
    cl_mem buffer = make_zeros(host, ITEMS);
    time_one_kernel(host, buffer, 2, 2);
    for (unsigned lines = 1000; lines <= 10000; lines *= 10)
        printf("%u lines: %.0f ms\n", lines, time_one_kernel(host, buffer, lines, 0));
    for (unsigned barriers = 10; barriers <= 100; barriers *= 10)
        printf("%u barriers: %.0f ms\n", barriers, time_one_kernel(host, buffer, 0, barriers));

    char *source = write_program(KERNELS, KERNEL_LINES, 2);
    printf("one of %d kernels: %.0f ms\n", KERNELS, first_result_ms(host, buffer, source, 1, true));
    printf("all, waiting after each: %.0f ms\n", first_result_ms(host, buffer, source, KERNELS, true));
    printf("all, enqueued together: %.0f ms\n", first_result_ms(host, buffer, source, KERNELS, false));
    free(source);
    return 0;
}
