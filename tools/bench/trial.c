/* Runs one kernel on one driver, in a process of its own. */
#include "tools/bench/trial.h"

#include "tools/command.h"
#include "tools/device.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LEAST_LAUNCHES = 3, MOST_LAUNCHES = 10000, EARLY_LAUNCHES = 9, PATIENCE_SECONDS = 120 };

struct session {
    const struct scl_case *benchmark;
    struct scl_trial *trial;
    struct scl_device device;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem memory[SCL_CASE_MOST_ARGUMENTS];
};

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void require(struct session *session, const char *what, cl_int status)
{
    if (status == CL_SUCCESS)
        return;
    snprintf(session->trial->trouble, sizeof session->trial->trouble, "%s failed with %d", what, status);
    _exit(0);
}

static void make_memory(struct session *session, unsigned index)
{
    const struct scl_case_argument *argument = &session->benchmark->arguments[index];
    const struct scl_device *device = &session->device;
    void *contents = scl_case_make_contents(session->benchmark, index);
    cl_int status;
    if (argument->kind == SCL_CASE_IMAGE) {
        const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                     .image_width = argument->width,
                                     .image_height = argument->count / 4 / argument->width};
        session->memory[index] =
            device->api->clCreateImage(device->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                       &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, contents, &status);
    } else {
        session->memory[index] = device->api->clCreateBuffer(device->context, CL_MEM_COPY_HOST_PTR,
                                                             scl_case_bytes(argument), contents, &status);
    }
    require(session, "making an argument", status);
    free(contents);
}

static cl_int set_argument(struct session *session, unsigned index)
{
    const cl_icd_dispatch *api = session->device.api;
    const struct scl_case_argument *argument = &session->benchmark->arguments[index];
    if (argument->kind == SCL_CASE_SCRATCH)
        return api->clSetKernelArg(session->kernel, index, argument->count, NULL);
    if (argument->kind == SCL_CASE_INT)
        return api->clSetKernelArg(session->kernel, index, sizeof(cl_int), &(cl_int){(cl_int)argument->count});
    return api->clSetKernelArg(session->kernel, index, sizeof(cl_mem), (const void *)&session->memory[index]);
}

static void build(struct session *session)
{
    const cl_icd_dispatch *api = session->device.api;
    const struct scl_case *benchmark = session->benchmark;
    cl_int status;
    cl_program program =
        api->clCreateProgramWithSource(session->device.context, 1, &(const char *){benchmark->source}, NULL, &status);
    status = program ? api->clBuildProgram(program, 1, &session->device.id, benchmark->options, NULL, NULL) : status;
    if (status == CL_BUILD_PROGRAM_FAILURE)
        fputs(scl_device_build_log(&session->device, program), stderr);
    require(session, "the build", status);
    session->kernel = api->clCreateKernel(program, benchmark->kernel, &status);
    require(session, scl_command_format("finding the kernel %s", benchmark->kernel), status);
    for (unsigned i = 0; i < benchmark->argument_count; i++)
        require(session, "setting an argument", set_argument(session, i));
}

static double launch(struct session *session)
{
    const cl_icd_dispatch *api = session->device.api;
    const struct scl_case *benchmark = session->benchmark;
    double start_ms = now_ms();
    cl_event event;
    require(session, "the launch",
            api->clEnqueueNDRangeKernel(session->queue, session->kernel, benchmark->dimensions, benchmark->offset,
                                        benchmark->global_size, benchmark->local_size[0] ? benchmark->local_size : NULL,
                                        0, NULL, &event));
    require(session, "the launch", api->clWaitForEvents(1, &event));
    double elapsed_ms = now_ms() - start_ms;
    api->clReleaseEvent(event);
    return elapsed_ms;
}

static int compare_times(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static double median_ms(struct session *session, double seconds)
{
    static double times_ms[MOST_LAUNCHES];
    size_t count = 0;
    for (double end_ms = now_ms() + seconds * 1e3; count < LEAST_LAUNCHES || now_ms() < end_ms; count++)
        times_ms[count % MOST_LAUNCHES] = launch(session);
    count = count < MOST_LAUNCHES ? count : MOST_LAUNCHES;
    qsort(times_ms, count, sizeof *times_ms, compare_times);
    return times_ms[count / 2];
}

/* Between the outputs and the trial's own, which start as zeros. */
static void transfer_outputs(struct session *session, bool reads)
{
    const cl_icd_dispatch *api = session->device.api;
    char *at = session->trial->outputs;
    for (unsigned i = 0; i < session->benchmark->argument_count; i++) {
        if (session->benchmark->arguments[i].kind != SCL_CASE_OUT)
            continue;
        size_t bytes = scl_case_bytes(&session->benchmark->arguments[i]);
        require(
            session, "a transfer",
            reads
                ? api->clEnqueueReadBuffer(session->queue, session->memory[i], CL_TRUE, 0, bytes, at, 0, NULL, NULL)
                : api->clEnqueueWriteBuffer(session->queue, session->memory[i], CL_TRUE, 0, bytes, at, 0, NULL, NULL));
        at += bytes;
    }
}

static double early_mean_ms(struct session *session)
{
    double sum_ms = 0;
    for (int i = 0; i < EARLY_LAUNCHES; i++)
        sum_ms += launch(session);
    return sum_ms / EARLY_LAUNCHES;
}

static void choose_caches(const char *folder)
{
    scl_command_set("SOFTCL_CACHE", folder ? scl_command_format("%s/softcl", folder) : "off");
    scl_command_set("POCL_KERNEL_CACHE", folder ? "1" : "0");
    if (folder) {
        scl_command_set("POCL_CACHE_DIR", scl_command_format("%s/pocl", folder));
        scl_command_set("XDG_CACHE_HOME", folder);
    }
}

__attribute__((noreturn)) static void run_child(struct session *session, const char *library,
                                                struct scl_trial_plan plan)
{
    struct scl_trial *trial = session->trial;
    alarm(PATIENCE_SECONDS + (unsigned)(2 * plan.seconds));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    choose_caches(plan.cache);
    if (plan.kind == SCL_TRIAL_REFERENCE)
        scl_command_set("SOFTCL_ENGINE", "scalar");
    const char *trouble = scl_device_open(&session->device, library);
    if (trouble) {
        snprintf(trial->trouble, sizeof trial->trouble, "%s", trouble);
        _exit(0);
    }
    const cl_icd_dispatch *api = session->device.api;
    api->clGetPlatformInfo(session->device.platform, CL_PLATFORM_NAME, sizeof trial->platform - 1, trial->platform,
                           NULL);
    cl_int status;
    session->queue = api->clCreateCommandQueue(session->device.context, session->device.id, 0, &status);
    require(session, "making a queue", status);
    for (unsigned i = 0; i < session->benchmark->argument_count; i++)
        if (session->benchmark->arguments[i].kind != SCL_CASE_INT &&
            session->benchmark->arguments[i].kind != SCL_CASE_SCRATCH)
            make_memory(session, i);

    double start_ms = now_ms();
    build(session);
    trial->run_ms = launch(session);
    trial->first_result_ms = now_ms() - start_ms;
    if (plan.kind == SCL_TRIAL_STEADY)
        median_ms(session, plan.seconds);
    if (plan.kind == SCL_TRIAL_STEADY || plan.kind == SCL_TRIAL_EARLY) {
        trial->run_ms = plan.kind == SCL_TRIAL_STEADY ? median_ms(session, plan.seconds) : early_mean_ms(session);
        /* The results that are checked come from the code that was timed. */
        transfer_outputs(session, false);
        launch(session);
    }
    transfer_outputs(session, true);
    trial->trouble[0] = '\0';
    _exit(0);
}

struct scl_trial *scl_trial_run(const struct scl_case *benchmark, const char *library, struct scl_trial_plan plan)
{
    struct scl_trial *trial = mmap(NULL, sizeof *trial + scl_case_output_bytes(benchmark), PROT_READ | PROT_WRITE,
                                   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (trial == MAP_FAILED)
        scl_command_fail("out of memory");
    snprintf(trial->trouble, sizeof trial->trouble, "the process ended early");
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        run_child(&(struct session){.benchmark = benchmark, .trial = trial}, library, plan);
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child)
        scl_command_fail("cannot start a process: %s", strerror(errno));
    if (WIFSIGNALED(status))
        snprintf(trial->trouble, sizeof trial->trouble, "%s",
                 WTERMSIG(status) == SIGALRM ? "it took too long" : strsignal(WTERMSIG(status)));
    return trial;
}

void scl_trial_destroy(struct scl_trial *trial, const struct scl_case *benchmark)
{
    munmap(trial, sizeof *trial + scl_case_output_bytes(benchmark));
}
