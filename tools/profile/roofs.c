/* Times three small kernels, which are as fast as arithmetic, the nearest cache and memory allow. */
#include "tools/profile/report.h"

#include "tools/command.h"
#include "tools/device.h"
#include "tools/driver.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 4, FLOATS = 1 << 24, BUSY_ITEMS = 1 << 16, TRIPS = 1024, CHAINS = 8 };

static const char source[] = "#define EACH(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7)\n"
                             "#define START(n) float x##n = i + n;\n"
                             "#define FUSE(n) x##n = x##n * a + 0.5f;\n"
                             "#define READ(n) x##n += row[n * 64];\n"
                             "#define SUM(n) + x##n\n"
                             "kernel void arithmetic(global const float *in, global float *out)\n"
                             "{\n"
                             "    int i = get_global_id(0);\n"
                             "    float a = in[0];\n"
                             "    EACH(START)\n"
                             "    for (int trip = 0; trip < TRIPS; trip++) { EACH(FUSE) }\n"
                             "    out[i] = EACH(SUM);\n"
                             "}\n"
                             "__attribute__((reqd_work_group_size(64, 1, 1)))\n"
                             "kernel void cache(global const float *in, global float *out)\n"
                             "{\n"
                             "    int i = get_global_id(0);\n"
                             "    EACH(START)\n"
                             "    for (int trip = 0; trip < TRIPS; trip++) {\n"
                             "        global const float *row = in + trip % 8 * 512 + get_local_id(0);\n"
                             "        EACH(READ)\n"
                             "    }\n"
                             "    out[i] = EACH(SUM);\n"
                             "}\n"
                             "kernel void memory(global const float *in, global float *out)\n"
                             "{\n"
                             "    out[get_global_id(0)] = in[get_global_id(0)];\n"
                             "}\n";

/* Those that say which CPUs and instructions there are, and how to compile, stay. */
static void clear_settings(void)
{
    static const char *const variables[] = {
#define SCL_SETTING(field, variable, type, values, help) variable,
#include "runtime/base/settings.def"
#undef SCL_SETTING
    };
    for (size_t i = 0; i < SCL_COUNT(variables); i++)
        if (!strstr(variables[i], "_THREADS") && !strstr(variables[i], "_CPU") && !strstr(variables[i], "_CACHE") &&
            !strstr(variables[i], "_COMPILER"))
            unsetenv(variables[i]);
    scl_command_set("SOFTCL_SPECIALISE", "always");
    scl_command_set("SOFTCL_RIVAL", "never");
}

struct bench {
    struct scl_device device;
    cl_command_queue queue;
    cl_program program;
    cl_mem buffers[2];
};

/* Returns infinity if the kernel does not run. */
static double best_ns(const struct bench *bench, const char *name, size_t items)
{
    const cl_icd_dispatch *api = bench->device.api;
    cl_kernel kernel = api->clCreateKernel(bench->program, name, NULL);
    for (cl_uint i = 0; i < SCL_COUNT(bench->buffers); i++)
        api->clSetKernelArg(kernel, i, sizeof(cl_mem), (const void *)&bench->buffers[i]);
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        cl_event event = NULL;
        cl_ulong start_ns = 0, end_ns = 0;
        api->clEnqueueNDRangeKernel(bench->queue, kernel, 1, NULL, &items, &(size_t){64}, 0, NULL, &event);
        if (api->clWaitForEvents(1, &event) == CL_SUCCESS) {
            api->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start_ns, &start_ns, NULL);
            api->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end_ns, &end_ns, NULL);
            best = fmin(best, (double)(end_ns - start_ns + 1));
        }
        api->clReleaseEvent(event);
    }
    api->clReleaseKernel(kernel);
    return best;
}

json_t *scl_profile_measure_roofs(void)
{
    clear_settings();
    struct bench bench;
    char *library = scl_driver_find_own();
    const char *fault = scl_device_open(&bench.device, library);
    free(library);
    if (fault)
        return NULL;
    const cl_icd_dispatch *api = bench.device.api;
    cl_context context = bench.device.context;
    bench.queue = api->clCreateCommandQueue(context, bench.device.id, CL_QUEUE_PROFILING_ENABLE, NULL);
    bench.program = api->clCreateProgramWithSource(context, 1, (const char *[]){source}, NULL, NULL);
    char options[32];
    snprintf(options, sizeof options, "-DTRIPS=%d", TRIPS);
    api->clBuildProgram(bench.program, 0, NULL, options, NULL, NULL);
    for (size_t i = 0; i < SCL_COUNT(bench.buffers); i++)
        bench.buffers[i] = api->clCreateBuffer(context, 0, FLOATS * sizeof(float), NULL, NULL);
    api->clEnqueueFillBuffer(bench.queue, bench.buffers[0], &(float){0.5F}, sizeof(float), 0, FLOATS * sizeof(float), 0,
                             NULL, NULL);
    const double steps = (double)BUSY_ITEMS * TRIPS * CHAINS;
    double operations = 2 * steps / best_ns(&bench, "arithmetic", BUSY_ITEMS);
    double cache = sizeof(float) * steps / best_ns(&bench, "cache", BUSY_ITEMS);
    double memory = 2.0 * FLOATS * sizeof(float) / best_ns(&bench, "memory", FLOATS);
    for (size_t i = 0; i < SCL_COUNT(bench.buffers); i++)
        api->clReleaseMemObject(bench.buffers[i]);
    api->clReleaseProgram(bench.program);
    api->clReleaseCommandQueue(bench.queue);
    api->clReleaseContext(context);
    return operations > 0 && cache > 0 && memory > 0
               ? json_pack("{sfsfsf}", "operations_per_ns", operations, "cache_bytes_per_ns", cache,
                           "memory_bytes_per_ns", memory)
               : NULL;
}
