/* The host's use of the memory of transfers, and what must go on working beside them. */
#include "tests/checker/host/case.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int values[COUNT];

static void start_read(void *to, size_t bytes, cl_event *event_out)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    fill(queue, buffer, 0, BYTES, NULL);
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, bytes, to, 0, NULL, event_out));
}

static void start_write(const void *from, size_t bytes)
{
    OK(clEnqueueWriteBuffer(queue, new_buffer(0, bytes, NULL), CL_FALSE, 0, bytes, from, ALONE));
}

/* Gives the commands time to end, without the host's knowing. */
static void sleep_on_it(void)
{
    OK(clFlush(queue));
    usleep(100000);
}

BUG(a_sleep_is_no_wait, "host-race", "the host reads the target of clEnqueueReadBuffer")
{
    start_read(values, BYTES, NULL); // here
    sleep_on_it();
    use(values[COUNT / 2]); // here
}

BUG(the_wrong_queue_is_finished, "host-race", "the host reads the target")
{
    start_read(values, BYTES, NULL); // here
    sleep_on_it();
    OK(clFinish(other));
    use(values[COUNT / 2]); // here
}

BUG(a_small_target_is_cleared, "host-race", "the target of clEnqueueReadBuffer")
{
    int result = 5;
    start_read(&result, sizeof result, NULL); // here
    sleep_on_it();
    result = 0;
    OK(clFinish(queue));
}

EXTRA(the_system_has_breakpoints)
{
    struct perf_event_attr attributes = {
        PERF_TYPE_BREAKPOINT, sizeof attributes,           .exclude_kernel = true,
        .exclude_hv = true,   .bp_type = HW_BREAKPOINT_RW, .bp_addr = (uintptr_t)values,
        .bp_len = 1};
    REQUIRE(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0) >= 0);
}

EXTRA(a_small_target_is_read)
{
    int result = 0;
    start_read(&result, sizeof result, NULL);
    sleep_on_it();
    use(result);
    OK(clFinish(queue));
}

CLEAN(a_string_lies_just_before_a_target)
{
    struct {
        char name[4];
        int result, after;
    } data = {"abc", 0, 0};
    start_read(&data.result, sizeof data.result, NULL);
    sleep_on_it();
    data.after = (int)strlen(data.name);
    OK(clFinish(queue));
    REQUIRE(data.after == 3 && data.result == 0x01010101);
}

EXTRA(the_process_aborts_at_once)
{
    start_read(values, BYTES, NULL);
    sleep_on_it();
    use(values[COUNT / 2]);
    abort();
}

BUG(a_source_on_the_stack_is_changed, "host-race", "changes or frees the source of clEnqueueWriteBuffer")
{
    int factor = 1;
    start_write(&factor, sizeof factor); // here
    factor = 2;
    OK(clFinish(queue));
}

BUG(a_source_is_freed, "host-race", "frees the source")
{
    int *source = calloc(1, BYTES);
    start_write(source, BYTES); // here
    free(source);
}

BUG(a_source_is_unmapped_before_the_transfer_starts, "host-race", "the host frees the source")
{
    cl_event gate = new_user_event();
    void *source = map_far_away();
    OK(clEnqueueWriteBuffer(queue, new_buffer(0, BYTES, NULL), CL_FALSE, 0, BYTES, source, 1, &gate, NULL)); // here
    munmap(source, BYTES);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    REQUIRE(clFinish(queue) == CL_OUT_OF_RESOURCES);
    exit(0);
}

static void start_columns(void)
{
    const size_t origin[3] = {0}, region[] = {8, 10, 1};
    OK(clEnqueueWriteBufferRect(queue, new_buffer(0, BYTES, NULL), CL_FALSE, origin, origin, region, 0, 0, 400, 0,
                                values, ALONE));
}

BUG(a_row_of_a_rectangle_is_changed, "host-race", "the source of clEnqueueWriteBufferRect")
{
    start_columns(); // here
    values[901] = 1;
}

CLEAN(the_gaps_of_a_rectangle_are_the_hosts)
{
    start_columns();
    values[902] = 1;
}

BUG(host_usm_is_read_before_its_copy_ends, "host-race", "the target of clEnqueueMemcpyINTEL")
{
    int *target = new_usm(CL_MEM_TYPE_HOST_INTEL);
    OK(EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_FALSE, target, values, BYTES, ALONE)); // here
    sleep_on_it();
    use(target[COUNT / 2]); // here
}

BUG(a_map_is_used_before_it_ends, "host-race", "before it has waited for the map")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    int *mapped = clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ, 0, BYTES, ALONE, NULL); // here
    sleep_on_it();
    use(mapped[0]); // here
    unmap(buffer, mapped);
}

CLEAN(each_way_to_wait_for_a_transfer)
{
    for (int way = 0; way < 4; way++) {
        cl_event *read = new_event();
        values[COUNT / 2] = 0;
        start_read(values, BYTES, read);
        OK(clFlush(queue));
        if (way == 0)
            OK(clWaitForEvents(1, read));
        else if (way == 1)
            poll_until_complete(*read);
        else if (way == 2)
            await_callback(*read);
        else
            OK(clEnqueueReadBuffer(other, new_buffer(0, 4, NULL), CL_TRUE, 0, 4, &(int){0}, 1, read, NULL));
        REQUIRE(values[COUNT / 2] == 0x01010101);
    }
}

CLEAN(a_source_is_filled_before_its_user_event_is_set)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    cl_event gate = new_user_event();
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, values, 1, &gate, NULL));
    values[0] = 9;
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    REQUIRE(first_of(buffer) == 9);
}

CLEAN(transfers_pass_data_through_the_host)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    cl_kernel kernel = prepare("bump", 1, buffer);
    for (int round = 0; round < 5; round++) {
        OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, values, ALONE));
        launch(queue, kernel, COUNT);
        OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, values, ALONE));
    }
    OK(clFinish(queue));
    REQUIRE(values[0] == 5 && values[COUNT / 2] == 5);
}

CLEAN(a_kernel_uses_the_target_as_system_svm)
{
    start_read(values, BYTES, NULL);
    launch(queue, prepare("bump", 1, values), COUNT);
    OK(clFinish(queue));
    REQUIRE(values[0] == 0x01010102 && values[COUNT / 2] == 0x01010102);
}

CLEAN(system_calls_use_a_source_and_a_targets_neighbours)
{
    static struct {
        int before, target[COUNT], after;
    } data;
    int ends[2];
    values[COUNT / 2] = 3;
    start_write(values, BYTES);
    start_read(data.target, BYTES, NULL);
    sleep_on_it();
    REQUIRE(pipe(ends) == 0 && write(ends[1], &values[COUNT / 2], 8) == 8);
    REQUIRE(read(ends[0], &data.before, 4) == 4 && read(ends[0], &data.after, 4) == 4 && data.before == 3);
    OK(clFinish(queue));
    REQUIRE(write(ends[1], data.target, BYTES) == BYTES);
}

CLEAN(a_target_on_the_stack)
{
    int target[COUNT];
    start_read(target, BYTES, NULL);
    sleep_on_it();
    OK(clFinish(queue));
    REQUIRE(target[COUNT / 2] == 0x01010101);
}

CLEAN(a_source_that_is_read_only)
{
    static const int constants[COUNT] = {1};
    start_write(constants, BYTES);
}

CLEAN(a_child_process_has_its_own_copy)
{
    int *shared = new_svm(0), status;
    start_read(values, BYTES, NULL);
    sleep_on_it();
    pid_t child = fork();
    if (child == 0) {
        shared[0] = values[COUNT / 2] = 1;
        open_device();
        start_read(values, BYTES, NULL);
        close_device();
        exit(0);
    }
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static sigjmp_buf recovery;
static struct sigaction earlier;
static volatile char *own_page;

static void recover(int number, siginfo_t *info, void *signal_context)
{
    if (info->si_addr == own_page)
        siglongjmp(recovery, 1);
    REQUIRE(earlier.sa_flags & SA_SIGINFO);
    earlier.sa_sigaction(number, info, signal_context);
}

static void install_own_handler(void)
{
    own_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = recover, .sa_flags = SA_SIGINFO}, &earlier) == 0);
}

static void fault_on_purpose(void)
{
    if (!sigsetjmp(recovery, true)) {
        *own_page = 1;
        REQUIRE(false);
    }
}

CLEAN(the_applications_handlers_get_its_faults)
{
    for (int round = 0; round < 6; round++) {
        install_own_handler();
        start_read(values, BYTES, NULL);
        fault_on_purpose();
        OK(clFinish(queue));
        fault_on_purpose();
    }
}

BUG(a_handler_of_the_applications_hides_nothing, "host-race", "the host reads the target")
{
    install_own_handler();
    start_read(values, BYTES, NULL);
    sleep_on_it();
    fault_on_purpose();
    use(values[COUNT / 2]); // here
}

EXTRA(a_wild_access_still_ends_the_process)
{
    start_read(values, BYTES, NULL);
    OK(clFinish(queue));
    start_read(values, BYTES, NULL);
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

static void CL_CALLBACK clear_values(cl_mem buffer, void *flag)
{
    (void)buffer;
    memset(values, 2, BYTES);
    *(atomic_bool *)flag = true;
}

CLEAN(a_destructor_tells_the_host)
{
    atomic_bool is_destroyed = false;
    cl_mem buffer = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, values, ALONE));
    OK(clSetMemObjectDestructorCallback(buffer, clear_values, &is_destroyed));
    OK(clReleaseMemObject(buffer));
    OK(clFinish(queue));
    REQUIRE(is_destroyed);
}
