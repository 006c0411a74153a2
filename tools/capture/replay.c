/* `softcl replay`: runs a captured launch alone, on any driver, and compares its outputs. */
#include "tools/capture/comparison.h"
#include "tools/capture/stage.h"
#include "tools/command.h"
#include "tools/driver.h"
#include "tools/text.h"

#include <getopt.h>
#include <sys/param.h>
#include <unistd.h>

static const char help[] =
    "usage: softcl replay [OPTION...] FILE\n"
    "\n"
    "Runs a launch that 'softcl capture' saved, prints its time, and compares its outputs with the captured ones.\n"
    "It can run under 'softcl check', 'softcl gdb' and 'softcl profile'. A capture holds code: replay only those\n"
    "that you would run.\n"
    "\n"
    "  --icd LIBRARY  run on the first device of another driver, named by its library or its .icd file\n"
    "  --source FILE  run this OpenCL C in the place of the captured source, with the same options and headers\n"
    "  --options ALL  build with these options in the place of the captured ones\n"
    "  --ulps N       let reals differ by so many units in the last place\n"
    "  --as TYPE      compare memory that the kernel takes as bytes or structs as this type, such as float\n"
    "  --repeat N     run it so many times, each from the captured memory, and print the best time\n"
    "\n"
    "The exit status is 0 if the outputs are equal, 1 if they are not or the launch fails, and 2 if the file is\n"
    "damaged or the driver lacks what it needs.\n"
    "\n"
    "example:\n"
    "  softcl replay --icd /etc/OpenCL/vendors/nvidia.icd --ulps 4 blur.zip\n";

struct options {
    const char *path, *icd, *source, *build_options;
    struct scl_tolerance tolerance;
    uint64_t repeat;
    bool has_one_thread; /* Because the captured launch had. */
};

/* Returns false if there is nothing more to do. */
static bool read_options(int argc, char **argv, struct options *options)
{
    static const struct option known[] = {
        {"icd", required_argument, NULL, 'i'},     {"source", required_argument, NULL, 's'},
        {"options", required_argument, NULL, 'o'}, {"ulps", required_argument, NULL, 'u'},
        {"as", required_argument, NULL, 'a'},      {"repeat", required_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},          {0}};
    for (int option; (option = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return false;
        }
        if (option == 'i')
            options->icd = optarg;
        else if (option == 's')
            options->source = optarg;
        else if (option == 'o')
            options->build_options = optarg;
        else if (option == 'u')
            options->tolerance.ulps = scl_command_read_count("--ulps", optarg, 0);
        else if (option == 'a')
            options->tolerance.type = optarg;
        else if (option == 'r')
            options->repeat = scl_command_read_count("--repeat", optarg, 1);
        else
            scl_command_fail_option(option, argv);
    }
    if (options->tolerance.type && !scl_comparison_knows_type(options->tolerance.type))
        scl_command_fail("--as takes a scalar or vector type of OpenCL C, and not '%s'", options->tolerance.type);
    if (optind != argc - 1)
        scl_command_fail("name one capture; see 'softcl replay --help'");
    options->path = argv[optind];
    return true;
}

/* The user's own settings come first. Returns whether there was none. */
static bool adopt_setting(const char *variable, const char *value)
{
    const char *own = getenv(variable);
    if (own && *own)
        return false;
    scl_command_set(variable, value);
    return true;
}

static void adopt_settings(const struct scl_capture *capture, struct options *options)
{
    for (void *at = json_object_iter(capture->settings); at; at = json_object_iter_next(capture->settings, at))
        adopt_setting(json_object_iter_key(at), json_string_value(json_object_iter_value(at)));
    options->has_one_thread = capture->had_one_thread && adopt_setting("SOFTCL_THREADS", "1");
    scl_command_check_settings();
}

static void open_stage(struct scl_stage *stage, const char *icd)
{
    char *library = icd ? scl_driver_find(icd) : scl_driver_find_own(), *own = scl_driver_find_own();
    const char *fault = scl_device_open(&stage->device, library);
    if (fault)
        scl_command_fail("cannot use the driver %s: %s", library, fault);
    char *real = realpath(library, NULL);
    stage->is_softcl = real && strcmp(real, own) == 0;
    free(real);
    free(own);
    free(library);
    cl_int status;
    stage->queue = stage->device.api->clCreateCommandQueue(stage->device.context, stage->device.id,
                                                           CL_QUEUE_PROFILING_ENABLE, &status);
    scl_stage_check(status, "make a queue");
    stage->objects = scl_command_allocate(stage->capture->block_count * sizeof(cl_mem));
    stage->addresses = scl_command_allocate(stage->capture->block_count * sizeof *stage->addresses);
}

static cl_command_queue create_device_queue(const struct scl_stage *stage, uint64_t bytes, bool is_default)
{
    const cl_icd_dispatch *api = stage->device.api;
    cl_queue_properties mode =
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | (is_default ? CL_QUEUE_ON_DEVICE_DEFAULT : 0);
    cl_int status = CL_INVALID_OPERATION;
    cl_command_queue queue =
        api->clCreateCommandQueueWithProperties
            ? api->clCreateCommandQueueWithProperties(
                  stage->device.context, stage->device.id,
                  (cl_queue_properties[]){CL_QUEUE_PROPERTIES, mode, CL_QUEUE_SIZE, bytes, 0}, &status)
            : NULL;
    scl_stage_check(status, "make a queue on the device");
    return queue;
}

static cl_sampler_properties property_of(float lod)
{
    cl_sampler_properties property = 0;
    return *(cl_sampler_properties *)memcpy(&property, &lod, sizeof lod);
}

static cl_sampler create_sampler(const struct scl_stage *stage, const struct scl_captured_sampler *modes)
{
    const struct scl_device *device = &stage->device;
    const cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                                modes->normalized,
                                                CL_SAMPLER_ADDRESSING_MODE,
                                                modes->addressing,
                                                CL_SAMPLER_FILTER_MODE,
                                                modes->filter,
                                                CL_SAMPLER_MIP_FILTER_MODE,
                                                modes->level_filter,
                                                CL_SAMPLER_LOD_MIN,
                                                property_of(modes->least_lod),
                                                CL_SAMPLER_LOD_MAX,
                                                property_of(modes->greatest_lod),
                                                0};
    bool is_plain =
        modes->level_filter == CL_FILTER_NEAREST && modes->least_lod <= 0 && modes->greatest_lod >= CL_MAXFLOAT;
    cl_int status;
    cl_sampler sampler = is_plain || !device->api->clCreateSamplerWithProperties
                             ? device->api->clCreateSampler(device->context, modes->normalized, modes->addressing,
                                                            modes->filter, &status)
                             : device->api->clCreateSamplerWithProperties(device->context, properties, &status);
    scl_stage_check(status, "make a sampler");
    return sampler;
}

/* Sets `*handle` to a sampler or a queue, if it makes one. */
static cl_int set_argument(const struct scl_stage *stage, const struct scl_relocation *relocation, cl_uint index,
                           void **handle)
{
    const struct scl_capture_argument *argument = &stage->capture->arguments[index];
    __typeof__(clSetKernelArg) *set = stage->device.api->clSetKernelArg;
    uint64_t number = argument->facts.number;
    switch (argument->facts.kind) {
    case SCL_ARGUMENT_VALUE:
        scl_relocation_apply(relocation, (char *)argument->value.data, argument->value.size);
        return set(stage->kernel, index, argument->value.size, argument->value.data);
    case SCL_ARGUMENT_MEMORY:
        return set(stage->kernel, index, sizeof(cl_mem), (const void *)&stage->objects[number]);
    case SCL_ARGUMENT_POINTER:
        if (!number || scl_relocation_move(relocation, &number))
            return scl_stage_set_pointer(stage, index, number);
        scl_text_print(stderr,
                       "softcl replay: warning: argument %u (%s) is null, as what it pointed to was not saved\n", index,
                       argument->name);
        return scl_stage_set_pointer(stage, index, 0);
    case SCL_ARGUMENT_LOCAL:
        return set(stage->kernel, index, number, NULL);
    case SCL_ARGUMENT_SAMPLER:
        *handle = create_sampler(stage, &argument->facts.sampler);
        return set(stage->kernel, index, sizeof(cl_sampler), (const void *)handle);
    case SCL_ARGUMENT_QUEUE:
        *handle = create_device_queue(stage, number, false);
        return set(stage->kernel, index, sizeof(cl_command_queue), (const void *)handle);
    default:
        scl_command_fail("argument %u is a pipe, which a capture cannot hold", index);
    }
}

/* Sets the arguments, and moves the pointers in the memory that the launch starts with. */
static bool set_inputs(struct scl_stage *stage, void **handles)
{
    const struct scl_capture *capture = stage->capture;
    scl_stage_create_memory(stage);
    scl_stage_locate_variables(stage);
    scl_stage_declare_pointers(stage);
    struct scl_relocation relocation = scl_relocation_plan(capture, stage->addresses);
    for (size_t i = 0; i < capture->block_count; i++) {
        const struct scl_capture_block *block = &capture->blocks[i];
        if (block->before && block->facts.kind != SCL_BLOCK_IMAGE)
            scl_relocation_apply(&relocation, block->before, block->facts.bytes);
        if (block->facts.kind == SCL_BLOCK_VARIABLE && !stage->addresses[i])
            scl_text_print(
                stderr,
                "softcl replay: warning: the variable %s cannot be reached, so it is neither set nor compared\n",
                block->name);
    }
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < capture->argument_count && status == CL_SUCCESS; i++) {
        status = set_argument(stage, &relocation, i, &handles[i]);
        if (status != CL_SUCCESS)
            scl_text_print(stderr, "softcl replay: the kernel does not take argument %u (%s): error %d\n", i,
                           capture->arguments[i].name, status);
    }
    free(relocation.moves);
    return status == CL_SUCCESS;
}

/* Returns false if the launch fails. Else lowers `*best_ns` to its time. */
static bool launch(const struct scl_stage *stage, uint64_t *best_ns)
{
    const struct scl_launch *range = &stage->capture->range;
    const cl_icd_dispatch *api = stage->device.api;
    cl_event event = NULL;
    cl_int status = api->clEnqueueNDRangeKernel(stage->queue, stage->kernel, (cl_uint)range->dimensions,
                                                range->global_offset, range->global_size,
                                                range->local_size[0] ? range->local_size : NULL, 0, NULL, &event);
    if (event && api->clWaitForEvents(1, &event) != CL_SUCCESS)
        api->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    cl_ulong start_ns = 0, end_ns = 0;
    if (status == CL_SUCCESS) {
        api->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start_ns, &start_ns, NULL);
        api->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end_ns, &end_ns, NULL);
        *best_ns = MIN(*best_ns, end_ns - start_ns);
    } else {
        fprintf(stderr, "softcl replay: the launch %s: error %d\n", event ? "failed" : "was refused", status);
    }
    if (event)
        api->clReleaseEvent(event);
    return status == CL_SUCCESS;
}

static bool has_equal_outputs(struct scl_stage *stage, const struct scl_tolerance *tolerance)
{
    const struct scl_capture *capture = stage->capture;
    if (!capture->is_finished) {
        puts("there are no outputs to compare with, since the captured launch did not succeed");
        return false;
    }
    scl_stage_locate_variables(stage);
    struct scl_relocation relocation = scl_relocation_plan(capture, stage->addresses);
    char **found = scl_command_allocate(capture->block_count * sizeof *found);
    bool are_equal = true;
    for (size_t i = 0; i < capture->block_count; i++) {
        const struct scl_capture_block *block = &capture->blocks[i];
        if (block->after && block->facts.kind != SCL_BLOCK_IMAGE)
            scl_relocation_apply(&relocation, block->after, block->facts.bytes);
        if (block->before && (stage->objects[i] || stage->addresses[i]))
            scl_stage_copy(stage, i, found[i] = scl_command_allocate(block->facts.bytes), false);
        if (block->facts.is_reached && found[block->root])
            are_equal &= scl_comparison_check(stdout, capture, i, found[block->root], tolerance);
    }
    for (size_t i = 0; i < capture->block_count; i++)
        free(found[i]);
    free((void *)found);
    free(relocation.moves);
    if (are_equal)
        printf(tolerance->ulps ? "the outputs are within %lu ulp%s of the captured ones\n"
                               : "the outputs equal the captured ones\n",
               tolerance->ulps, scl_text_plural(tolerance->ulps));
    return are_equal;
}

static void print_time(const struct scl_stage *stage, uint64_t best_ns, uint64_t repeat)
{
    char device[256] = "";
    stage->device.api->clGetDeviceInfo(stage->device.id, CL_DEVICE_NAME, sizeof device - 1, device, NULL);
    scl_text_print(stdout, "%s took %s", stage->capture->kernel, scl_text_time(best_ns).text);
    if (repeat > 1)
        printf(" at best of %lu", repeat);
    scl_text_print(stdout, " on %s\n", device);
}

static bool run(struct scl_stage *stage, const struct options *options)
{
    const struct scl_capture *capture = stage->capture;
    uint64_t best_ns = UINT64_MAX;
    bool is_well = true;
    for (uint64_t round = 1; round <= options->repeat && is_well; round++) {
        for (size_t i = 0; i < capture->block_count; i++)
            if (capture->blocks[i].before)
                scl_stage_copy(stage, i, capture->blocks[i].before, true);
        void **mapped = scl_stage_restore_shadows(stage);
        is_well = launch(stage, &best_ns);
        scl_stage_unmap(stage, mapped);
        if (is_well && round == options->repeat) {
            print_time(stage, best_ns, options->repeat);
            if (options->has_one_thread && stage->is_softcl)
                puts("it ran on one thread, as when it was captured, to keep its atomic operations in order");
            is_well = has_equal_outputs(stage, &options->tolerance);
        }
    }
    return is_well;
}

/* Or the checker would report leaks that the application never had. */
static void close_stage(const struct scl_stage *stage, void **handles)
{
    const cl_icd_dispatch *api = stage->device.api;
    for (size_t i = 0; i <= stage->capture->argument_count; i++)
        if (handles[i] && i < stage->capture->argument_count &&
            stage->capture->arguments[i].facts.kind == SCL_ARGUMENT_SAMPLER)
            api->clReleaseSampler(handles[i]);
        else if (handles[i])
            api->clReleaseCommandQueue(handles[i]);
    if (stage->kernel)
        api->clReleaseKernel(stage->kernel);
    if (stage->program)
        api->clReleaseProgram(stage->program);
    scl_stage_release_memory(stage);
    api->clReleaseCommandQueue(stage->queue);
    api->clReleaseContext(stage->device.context);
    free((void *)stage->objects);
    free(stage->addresses);
}

int scl_command_replay(int argc, char **argv)
{
    struct options options = {.repeat = 1};
    if (!read_options(argc, argv, &options))
        return 0;
    static struct scl_capture capture;
    /* The driver needs as much again. */
    uint64_t most_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2;
    if (!scl_reader_read(&capture, options.path, most_bytes)) {
        scl_text_print(stderr, "softcl: cannot replay %s: %s\n", options.path, capture.fault);
        return SCL_EXIT_TROUBLE;
    }
    adopt_settings(&capture, &options);
    struct scl_stage stage = {.capture = &capture};
    open_stage(&stage, options.icd);
    /* For each argument, and then for the default queue. */
    void **handles = scl_command_allocate((capture.argument_count + 1) * sizeof *handles);
    if (capture.default_queue_bytes)
        handles[capture.argument_count] = create_device_queue(&stage, capture.default_queue_bytes, true);
    bool is_well = scl_stage_build(&stage, options.source, options.build_options) && set_inputs(&stage, handles) &&
                   run(&stage, &options);
    close_stage(&stage, handles);
    free((void *)handles);
    return !is_well;
}
