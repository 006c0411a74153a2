/* cl_khr_command_buffer, and its mutable dispatch. */
#include "tests/api/support.h"

static cl_command_buffer_khr commands;

#define RECORD(name, ...) EXTENSION(clCommand##name##KHR)(commands, NULL, NULL, __VA_ARGS__, 0, NULL, NULL, NULL)

static void begin(cl_command_buffer_flags_khr flags)
{
    const cl_command_buffer_properties_khr properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0};
    commands = EXTENSION(clCreateCommandBufferKHR)(1, &queue, properties, &status);
    assert_ok(status);
}

static cl_mutable_command_khr record_launch(cl_kernel kernel, size_t items)
{
    cl_mutable_command_khr handle;
    assert_ok(EXTENSION(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL, &items, NULL, 0, NULL, NULL,
                                                   &handle));
    return handle;
}

static void finalise(void)
{
    assert_ok(EXTENSION(clFinalizeCommandBufferKHR)(commands));
}

static cl_int replay_on(cl_command_queue into, cl_event gate)
{
    return EXTENSION(clEnqueueCommandBufferKHR)(1, &into, commands, gate != NULL, gate ? &gate : NULL, NULL);
}

static cl_int update(cl_uint count, const struct scl_dispatch_config *configs)
{
    const cl_uint types[] = {CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR,
                             CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR};
    return EXTENSION(clUpdateMutableCommandsKHR)(commands, count, types, (const void *[]){configs, configs + 1});
}

static cl_uint word_at(cl_mem buffer, size_t index)
{
    cl_uint word;
    assert_ok(clEnqueueReadBuffer(queue, buffer, CL_TRUE, index * sizeof word, sizeof word, &word, 0, NULL, NULL));
    return word;
}

static cl_mem make_zeros(size_t words)
{
    cl_mem buffer = make_buffer(0, words * sizeof(cl_uint), NULL);
    assert_ok(clEnqueueFillBuffer(queue, buffer, "", 1, 0, words * sizeof(cl_uint), 0, NULL, NULL));
    assert_ok(clFinish(queue));
    return buffer;
}

static const char *const mix =
    "kernel void k(global uint *p, uint n) { p[get_global_id(0)] = p[get_global_id(0)] * 3 + n; }";

TEST(cheap_and_costly_commands_keep_their_order_in_every_replay, "SOFTCL_THREADS=3")
{
    enum { WORDS = 1 << 19, LAUNCHES = 12, REPLAYS = 6 };
    cl_mem buffer = make_zeros(WORDS), copy = make_zeros(WORDS);
    cl_kernel kernel = make_kernel(mix);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    begin(0);
    for (cl_uint n = 0; n < LAUNCHES; n++) {
        assert_ok(clSetKernelArg(kernel, 1, sizeof n, &n));
        record_launch(kernel, n % 4 == 1 ? WORDS : 1);
    }
    assert_ok(RECORD(CopyBuffer, buffer, copy, 0, 0, WORDS * sizeof(cl_uint)));
    assert_ok(RECORD(FillBuffer, copy, "", 1, 4, 4));
    finalise();
    assert_ok(clReleaseKernel(kernel));
    cl_uint first = 0, last = 0;
    for (int i = 0; i < REPLAYS; i++) {
        assert_ok(replay_on(queue, NULL));
        for (cl_uint n = 0; n < LAUNCHES; n++) {
            first = first * 3 + n;
            last = n % 4 == 1 ? last * 3 + n : last;
        }
    }
    assert_ok(EXTENSION(clReleaseCommandBufferKHR)(commands));
    assert_int_equal(word_at(copy, 0), first);
    assert_int_equal(word_at(copy, 1), 0);
    assert_int_equal(word_at(copy, WORDS - 1), last);
}

TEST(replays_of_one_buffer_run_at_once, "SOFTCL_THREADS=2")
{
    cl_mem buffer = make_zeros(1);
    cl_kernel kernel =
        make_kernel("kernel void k(volatile global uint *p) { atomic_inc(p); while (atomic_or(p, 0) < 2) {} }");
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    begin(CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
    record_launch(kernel, 1);
    finalise();
    cl_command_queue other = make_queue(0);
    assert_ok(replay_on(other, NULL));
    assert_ok(replay_on(queue, NULL));
    assert_ok(clFinish(other));
    assert_int_equal(word_at(buffer, 0), 2);
}

TEST(an_update_is_whole_or_nothing_and_spares_what_is_enqueued)
{
    cl_mem buffer = make_zeros(2);
    cl_kernel kernel = make_kernel(mix);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    begin(CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
    cl_uint n = 1;
    cl_mutable_command_khr handle = record_launch(kernel, 1);
    struct scl_dispatch_config configs[] = {
        {handle, .num_args = 1, .arg_list = &(cl_mutable_dispatch_arg_khr){1, sizeof n, &n}},
        {handle, .num_args = 1, .arg_list = &(cl_mutable_dispatch_arg_khr){1, 1, &n}},
    };
    finalise();
    assert_refused(CL_INVALID_OPERATION, "lacks arguments", replay_on(queue, NULL));
    assert_ok(update(1, configs));
    cl_event gate = make_user_event();
    assert_ok(replay_on(queue, gate));

    n = 10;
    configs[0].global_work_size = &(size_t){2};
    assert_refused(CL_INVALID_ARG_SIZE, "takes 4 bytes", update(2, configs));
    assert_ok(replay_on(queue, NULL));
    assert_ok(update(1, configs));
    assert_int_equal(NUMBER(EXTENSION(clGetMutableCommandInfoKHR), handle, CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR),
                     2);
    assert_ok(replay_on(queue, NULL));
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(word_at(buffer, 0), (1 * 3 + 1) * 3 + 10);
    assert_int_equal(word_at(buffer, 1), 10);
}

TEST(a_command_comes_after_the_children_of_the_one_before)
{
    const cl_queue_properties on_device[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        0};
    assert_non_null(clCreateCommandQueueWithProperties(context, device, on_device, NULL));
    cl_kernel kernel = make_kernel_with(
        "-cl-std=CL2.0",
        "kernel void k(global uint *p) {"
        "    *p *= 10;"
        "    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ ++*p; });"
        "}");
    cl_mem buffer = make_zeros(1);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    begin(0);
    record_launch(kernel, 1);
    record_launch(kernel, 1);
    finalise();
    for (int i = 0; i < 3; i++)
        assert_ok(replay_on(queue, NULL));
    assert_int_equal(word_at(buffer, 0), 111111);
}

TEST(a_failed_command_ends_its_replay)
{
    cl_mem buffer = make_zeros(1);
    cl_kernel kernel = make_kernel("kernel void k(global uint *p) { if (++*p == 3) __builtin_trap(); }");
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    begin(0);
    record_launch(kernel, 1);
    record_launch(kernel, 1);
    assert_ok(RECORD(FillBuffer, buffer, &(cl_uint){2}, 4, 0, 4));
    finalise();
    assert_ok(replay_on(queue, NULL));
    assert_ok(clFinish(queue));
    assert_refused(CL_OUT_OF_RESOURCES, "trap", (replay_on(queue, NULL), clFinish(queue)));
}

TEST(each_state_refuses_what_belongs_to_another)
{
    cl_kernel kernel = make_kernel(mix);
    begin(0);
    assert_refused(CL_INVALID_KERNEL_ARGS, "not been set", RECORD(NDRangeKernel, kernel, 1, NULL, &(size_t){1}, NULL));
    assert_refused(
        CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "not one of",
        EXTENSION(clCommandBarrierWithWaitListKHR)(commands, NULL, NULL, 1, &(cl_sync_point_khr){1}, NULL, NULL));
    assert_refused(CL_INVALID_OPERATION, "not been finalised", replay_on(queue, NULL));
    finalise();
    assert_ok(replay_on(queue, NULL));
    assert_ok(clFinish(queue));
    assert_refused(CL_INVALID_OPERATION, "has been finalised", RECORD(SVMMemFill, &answer, "", 1, 1));
    assert_refused(CL_INVALID_OPERATION, "MUTABLE", update(1, (struct scl_dispatch_config[2]){{0}}));
    assert_ok(EXTENSION(clReleaseCommandBufferKHR)(commands));
    assert_refused(CL_INVALID_COMMAND_BUFFER_KHR, "not a live", replay_on(queue, NULL));
}
