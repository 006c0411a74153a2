/* Provokes the errors that the specification lists for each entry point. The cases are the rows of errors/:
 *
 *     REFUSES(code, reason, entry, arguments...)   the call returns the code, and logs the reason
 *     UNMADE(code, reason, entry, arguments...)    the same for a call that returns NULL, and has errcode_ret last
 *     ON_QUEUE(code, reason, entry, arguments...)  REFUSES, with a good queue and no events around the arguments
 *     COMMAND(entry, arguments...)                 valid between the queue and the wait list: tries the errors of those
 *     MAPS(entry, arguments...)                    the same for a call that has errcode_ret
 *     QUERY(code, entry, handle, query, between...) valid: tries a wrong handle, an unknown query and too little room
 *     COUNTED(code, Noun)                          clRetainNoun and clReleaseNoun refuse a wrong handle
 *     NO_ERROR(entry, why)                         the entry point has no error to provoke
 *
 * These listed errors have no row:
 *
 *     CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES   need the system to fail, but for a kernel's limits
 *     CL_MEM_OBJECT_ALLOCATION_FAILURE             arises only at creation: devices.c provokes it
 *     CL_DEVICE_NOT_AVAILABLE, CL_COMPILER_NOT_AVAILABLE, CL_LINKER_NOT_AVAILABLE    they always are available
 *     CL_MAP_FAILURE                               every object has its place in the host's memory from the start
 *     CL_MISALIGNED_SUB_BUFFER_OFFSET, CL_INVALID_IMAGE_SIZE and CL_IMAGE_FORMAT_NOT_SUPPORTED from a command:
 *                                                  all devices are alike, so creation has already refused
 *     errors of sharing                            with OpenGL, Direct3D or external memory, none of which is offered
 *     CL_MAX_SIZE_RESTRICTION_EXCEEDED             no language that the device takes sets such a size
 *     CL_PLATFORM_NOT_FOUND_KHR                    there always is one
 *     errors about a SPIR-V module                 spirv.c provokes them
 *     CL_INVALID_VALUE from clSetProgramReleaseCallback    the feature's absence is found first
 *     CL_INVALID_BINARY from clBuildProgram        clCreateProgramWithBinary has already refused the binary
 *     CL_INVALID_OPERATION from a launch           needs a device with less shared virtual memory than its context
 *     CL_INVALID_OPERATION for an immutable object shared_memory.c provokes it
 */
#include "tests/api/support.h"

#define SIZES(...) ((const size_t[]){__VA_ARGS__})
#define SHAPE(type, ...) (&(cl_image_desc){.image_type = CL_MEM_OBJECT_##type, __VA_ARGS__})
#define PAIRS(...) ((const void *)(const intptr_t[]){__VA_ARGS__, 0})

/* The loader answers some calls itself, so these rows ask the driver as another loader would. */
#define DIRECT(entry) (*(const cl_icd_dispatch **)platform)->entry

enum { BYTES = 256, ON_DEVICE = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE };

static const char *source = "kernel void k(global int *p, local int *l, int n, read_only image2d_t i, sampler_t s) {}"
                            "kernel __attribute__((reqd_work_group_size(2, 1, 1))) void pairs(void) {}";
static const size_t zero[3], unit[3] = {1, 1, 1};
static const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};

static char room[1 << 14];
static size_t pitch;
static void *wrong;  /* A live handle of a kind that no row expects. */
static void *mapped; /* All of `buffer`, for writing. */
static cl_device_id other_device;
static cl_command_queue foreign_queue, second_queue, inner_queue;
static cl_mem buffer, other_buffer, part, sealed, read_only, write_only, foreign_buffer, packets;
static cl_mem image, other_image, volume, floats, sealed_image, written_image, buffer_image, foreign_image, mipmap;
static cl_event finished, unfinished, open_event, failed, foreign_event;
static cl_sampler sampler;
static cl_program built, unbuilt, broken, compiled, foreign_program, from_binary, differing;
static cl_kernel kernel, unset, pairs, greedy, first_only, parent;

static void ignore(void)
{
}

static void make_memory(void)
{
    buffer = make_buffer(0, BYTES, NULL);
    mapped = map_buffer(buffer, CL_MAP_WRITE, 0, BYTES);
    other_buffer = make_buffer(0, BYTES, NULL);
    part = make_sub_buffer(buffer, 0, 128, 128);
    sealed = make_buffer(CL_MEM_HOST_NO_ACCESS, BYTES, NULL);
    read_only = make_buffer(CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY, BYTES, NULL);
    write_only = make_buffer(CL_MEM_WRITE_ONLY | CL_MEM_HOST_WRITE_ONLY, BYTES, NULL);
    cl_image_desc square = *SHAPE(IMAGE2D, 4, 4);
    image = make_image(0, format, square, NULL);
    other_image = make_image(0, format, square, NULL);
    sealed_image = make_image(CL_MEM_HOST_NO_ACCESS, format, square, NULL);
    written_image = make_image(CL_MEM_WRITE_ONLY, format, square, NULL);
    floats = make_image(0, (cl_image_format){CL_R, CL_FLOAT}, square, NULL);
    volume = make_image(0, format, *SHAPE(IMAGE3D, 4, 4, 4), NULL);
    mipmap = make_image(0, format, *SHAPE(IMAGE2D, 4, 4, .num_mip_levels = 3), NULL);
    buffer_image = make_image(0, format, *SHAPE(IMAGE1D_BUFFER, 4, .buffer = buffer), NULL);
    sampler = clCreateSampler(context, CL_TRUE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL);
}

static void make_events(void)
{
    open_event = make_user_event();
    failed = make_user_event();
    assert_ok(clSetUserEventStatus(failed, -1));
    cl_command_queue timed = make_queue(CL_QUEUE_PROFILING_ENABLE);
    assert_ok(clEnqueueMarker(timed, &finished));
    assert_ok(clFinish(timed));
    assert_ok(clEnqueueMarkerWithWaitList(timed, 1, &open_event, &unfinished));
}

static void make_programs(void)
{
    unset = make_kernel(source);
    built = make_program(source);
    assert_ok(clBuildProgram(built, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    pairs = clCreateKernel(built, "pairs", NULL);
    kernel = clCreateKernel(built, "k", NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    assert_ok(clSetKernelArg(kernel, 1, 4, NULL));
    assert_ok(clSetKernelArg(kernel, 2, 4, room));
    assert_ok(clSetKernelArg(kernel, 3, sizeof(cl_mem), (const void *)&image));
    assert_ok(clSetKernelArg(kernel, 4, sizeof(cl_sampler), (const void *)&sampler));
    greedy = clCloneKernel(kernel, NULL);
    assert_ok(clSetKernelArg(greedy, 1, 1 << 20, NULL));
    packets = clCreatePipe(context, 0, 4, 4, NULL, NULL);
    inner_queue = clCreateCommandQueueWithProperties(context, device, PAIRS(CL_QUEUE_PROPERTIES, ON_DEVICE), NULL);
    cl_program newer = make_program("kernel void k(read_only pipe int p, queue_t q) {}");
    assert_ok(clBuildProgram(newer, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
    parent = clCreateKernel(newer, "k", NULL);
    unbuilt = make_program(source);
    broken = make_program("not OpenCL C");
    compiled = make_program("void missing(void); kernel void k(void) { missing(); }");
    assert_ok(clCompileProgram(compiled, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    size_t bytes = NUMBER(clGetProgramInfo, built, CL_PROGRAM_BINARY_SIZES);
    const unsigned char *binary = malloc(bytes);
    assert_ok(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL));
    from_binary = clCreateProgramWithBinary(context, 1, &device, &bytes, &binary, NULL, NULL);
    free((void *)binary);
}

/* In the context of both devices. */
static void make_uneven_programs(void)
{
    second_queue = clCreateCommandQueue(context, other_device, 0, NULL);
    cl_program program = make_program("kernel void k(void) {}");
    assert_ok(clBuildProgram(program, 1, &device, "", NULL, NULL));
    first_only = clCreateKernel(program, "k", NULL);
    differing = make_program("kernel void k(PARAMETERS) {}");
    assert_ok(clBuildProgram(differing, 1, &device, "-DPARAMETERS=void", NULL, NULL));
    assert_ok(clBuildProgram(differing, 1, &other_device, "-D \"PARAMETERS=int n\"", NULL, NULL));
}

static void make_objects(void)
{
    cl_device_id devices[2];
    assert_ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    other_device = devices[1];
    context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    make_uneven_programs();
    foreign_queue = make_queue(0);
    foreign_program = make_program(source);
    foreign_buffer = make_buffer(0, BYTES, NULL);
    foreign_image = make_image(0, format, *SHAPE(IMAGE2D, 4, 4), NULL);
    foreign_event = make_user_event();
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = make_queue(0);
    make_memory();
    make_events();
    make_programs();
    wrong = sampler;
}

#define ERRORS_OF(table) TEST(errors_of_##table, "SOFTCL_DEVICES=2", "SOFTCL_THREADS=4")
#define REFUSES(code, reason, entry, ...) assert_refused(CL_##code, reason, entry(__VA_ARGS__));
#define UNMADE(code, reason, entry, ...) assert_refused(CL_##code, reason, NOT_MADE(entry(__VA_ARGS__, &status)));
#define ON_QUEUE(code, reason, entry, ...) REFUSES(code, reason, entry, queue, __VA_ARGS__, 0, NULL, NULL)
#define ENQUEUES(ROW, entry, ...)                                                                                      \
    ROW(INVALID_COMMAND_QUEUE, "command_queue", entry, wrong, __VA_ARGS__ __VA_OPT__(, ) 0, NULL, NULL)                \
    ROW(INVALID_EVENT_WAIT_LIST, "is NULL", entry, queue, __VA_ARGS__ __VA_OPT__(, ) 1, NULL, NULL)                    \
    ROW(INVALID_EVENT_WAIT_LIST, "is not NULL", entry, queue, __VA_ARGS__ __VA_OPT__(, ) 0, &finished, NULL)           \
    ROW(INVALID_EVENT_WAIT_LIST, "not a live", entry, queue, __VA_ARGS__ __VA_OPT__(, ) 1, (cl_event *)&wrong, NULL)   \
    ROW(INVALID_CONTEXT, "another context", entry, queue, __VA_ARGS__ __VA_OPT__(, ) 1, &foreign_event, NULL)
#define COMMAND(entry, ...) ENQUEUES(REFUSES, entry, __VA_ARGS__)
#define MAPS(entry, ...) ENQUEUES(UNMADE, entry, __VA_ARGS__)
#define QUERY(code, entry, handle, query, ...)                                                                         \
    assert_ok(entry(handle, __VA_ARGS__ __VA_OPT__(, ) query, sizeof room, room, NULL));                               \
    REFUSES(code, "not a live", DIRECT(entry), (void *)handle == wrong ? (void *)buffer : wrong,                       \
            __VA_ARGS__ __VA_OPT__(, ) query, sizeof room, room, NULL)                                                 \
    REFUSES(INVALID_VALUE, "param_name", entry, handle, __VA_ARGS__ __VA_OPT__(, ) 0x7777, sizeof room, room, NULL)    \
    REFUSES(INVALID_VALUE, "param_value_size", entry, handle, __VA_ARGS__ __VA_OPT__(, ) query, 1, room, NULL)
#define COUNTED(code, noun)                                                                                            \
    REFUSES(code, "not a live", clRetain##noun, (void *)platform)                                                      \
    REFUSES(code, "not a live", clRelease##noun, (void *)platform)
#define NO_ERROR(entry, why)

ERRORS_OF(devices_queues_and_events)
{
    make_objects();
#include "tests/api/errors/devices.def"
#include "tests/api/errors/events.def"
#include "tests/api/errors/pipes.def"
}

ERRORS_OF(buffers_and_images)
{
    make_objects();
#include "tests/api/errors/buffers.def"
#include "tests/api/errors/images.def"
}

ERRORS_OF(shared_virtual_memory)
{
    make_objects();
    char *shared = clSVMAlloc(context, 0, BYTES, 0);
#include "tests/api/errors/svm.def"
}

ERRORS_OF(programs_and_absent_features)
{
    make_objects();
#include "tests/api/errors/absent.def"
#include "tests/api/errors/programs.def"
}

TEST(errors_of_a_device_that_lacks_features, "SOFTCL_PROFILE=minimal")
{
    buffer = make_buffer(0, BYTES, NULL);
    kernel = make_kernel("kernel void k(global int *p) {}");
#include "tests/api/errors/minimal.def"
}

TEST(a_failed_link_still_gives_a_program_for_its_log, "SOFTCL_DEVICES=2")
{
    make_objects();
    assert_refused(CL_LINK_PROGRAM_FAILURE, "build log",
                   clLinkProgram(context, 0, NULL, "", 1, &compiled, NULL, NULL, &status) ? status : CL_SUCCESS);
}

static void keep_message(const char *message, const void *details, size_t details_bytes, void *kept)
{
    (void)details, (void)details_bytes;
    snprintf(kept, sizeof room, "%s", message);
}

TEST(the_contexts_callback_hears_the_reason)
{
    context = clCreateContext(NULL, 1, &device, keep_message, room, NULL);
    REFUSES(INVALID_VALUE, "", clEnqueueFillBuffer, make_queue(0), make_buffer(0, 9, NULL), "abc", 3, 0, 9, 0, NULL,
            NULL)
    assert_string_equal(room,
                        "clEnqueueFillBuffer: CL_INVALID_VALUE: pattern_size (3) must be a power of two, at most 128");
}

#undef REFUSES
#undef UNMADE
#undef COMMAND
#undef MAPS
#undef QUERY
#undef COUNTED
#undef NO_ERROR
#undef DIRECT
#define DIRECT(entry) entry
#define NAME(entry) #entry " "
#define REFUSES(code, reason, entry, ...) NAME(entry)
#define UNMADE(code, reason, entry, ...) NAME(entry)
#define COMMAND(entry, ...) NAME(entry)
#define MAPS(entry, ...) NAME(entry)
#define QUERY(code, entry, ...) NAME(entry)
#define COUNTED(code, noun) NAME(clRetain##noun) NAME(clRelease##noun)
#define NO_ERROR(entry, why) NAME(entry)

TEST(every_entry_point_has_a_row)
{
    const char *covered =
#include "tests/api/errors/absent.def"
#include "tests/api/errors/buffers.def"
#include "tests/api/errors/devices.def"
#include "tests/api/errors/events.def"
#include "tests/api/errors/images.def"
#include "tests/api/errors/minimal.def"
#include "tests/api/errors/pipes.def"
#include "tests/api/errors/programs.def"
#include "tests/api/errors/svm.def"
        ;
    const char *const entries[] = {
#define SCL_ENTRY(name) NAME(name),
#include "icd/dispatch/entry_points.def"
#undef SCL_ENTRY
    };
    for (size_t i = 0; i < SCL_COUNT(entries); i++)
        if (!strstr(covered, entries[i]))
            fail_msg("%shas no row", entries[i]);
}
