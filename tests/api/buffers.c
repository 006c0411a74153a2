/* Buffers: their bytes, their mappings and their lifetimes. */
#include "tests/api/support.h"

#include <stdalign.h>

#define DOUBLE "kernel void k(global int *p) { p[get_global_id(0)] *= 2; }"

static unsigned char *random_bytes(size_t count)
{
    unsigned char *bytes = test_malloc(count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = random_below(256);
    return bytes;
}

static void assert_holds(cl_mem buffer, const void *expected, size_t bytes)
{
    void *actual = test_malloc(bytes);
    read_buffer(buffer, bytes, actual);
    assert_memory_equal(actual, expected, bytes);
    test_free(actual);
}

TEST(large_copies_and_fills_touch_exactly_their_range, "SOFTCL_THREADS=3")
{
    enum { BYTES = 5 << 20 };
    unsigned char *model = random_bytes(BYTES), *source = random_bytes(BYTES);
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, BYTES, model);
    cl_mem other = make_buffer(CL_MEM_COPY_HOST_PTR, BYTES, source);
    for (size_t pattern_bytes = 1; pattern_bytes <= 128; pattern_bytes *= 2) {
        size_t offset = random_below(9000) * pattern_bytes, bytes = (BYTES / 2 / pattern_bytes + 7) * pattern_bytes;
        assert_ok(clEnqueueFillBuffer(queue, buffer, source, pattern_bytes, offset, bytes, 0, NULL, NULL));
        for (size_t i = 0; i < bytes; i++)
            model[offset + i] = source[i % pattern_bytes];
        assert_holds(buffer, model, BYTES);
    }
    assert_ok(clEnqueueCopyBuffer(queue, other, buffer, 3, 77, BYTES - 100, 0, NULL, NULL));
    memcpy(model + 77, source + 3, BYTES - 100);
    assert_holds(buffer, model, BYTES);
    test_free(model);
    test_free(source);
}

TEST(rectangles_match_a_byte_by_byte_copy, "SOFTCL_THREADS=3")
{
    enum { BYTES = 4 << 20 };
    unsigned char *model = random_bytes(BYTES), *host = random_bytes(BYTES);
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, BYTES, model);
    for (int round = 0; round < 40; round++) {
        size_t region[] = {1 + random_below(900), 1 + random_below(90), 1 + random_below(20)};
        size_t to[] = {random_below(9), random_below(9), random_below(9)}, from[] = {random_below(9), 1, 2};
        size_t row = region[0] + random_below(3), slice = row * (region[1] + random_below(3));
        assert_ok(
            clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, to, from, region, row, slice, 0, 0, host, 0, NULL, NULL));
        for (size_t z = 0; z < region[2]; z++)
            for (size_t y = 0; y < region[1]; y++)
                memcpy(model + to[0] + (to[1] + y) * row + (to[2] + z) * slice,
                       host + from[0] + (from[1] + y + (from[2] + z) * region[1]) * region[0], region[0]);
        assert_holds(buffer, model, BYTES);
    }
    test_free(model);
    test_free(host);
}

TEST(interleaved_rows_of_one_buffer_do_not_overlap)
{
    char text[] = "abcdefghijklmnop";
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof text, text);
    size_t from[] = {0, 0, 0}, to[] = {2, 0, 0}, region[] = {2, 3, 1};
    assert_ok(clEnqueueCopyBufferRect(queue, buffer, buffer, from, to, region, 4, 0, 4, 0, 0, NULL, NULL));
    assert_holds(buffer, "ababefefijijmnop", sizeof text);
}

TEST(an_aligned_host_pointer_is_the_buffer)
{
    alignas(128) int numbers[] = {1, 2, 3};
    launch_on(make_kernel(DOUBLE), make_buffer(CL_MEM_USE_HOST_PTR, sizeof numbers, numbers), 3);
    assert_int_equal(numbers[2], 6);
}

TEST(a_misaligned_host_pointer_meets_the_buffer_at_maps)
{
    alignas(128) int block[] = {-1, 1, 2, 3, -1};
    int *numbers = block + 1;
    cl_mem buffer = make_buffer(CL_MEM_USE_HOST_PTR, 3 * sizeof(int), numbers);
    int *window = map_buffer(buffer, CL_MAP_WRITE, sizeof(int), sizeof(int));
    assert_ptr_equal(window, numbers + 1);
    *window = 20;
    unmap(buffer, window);
    launch_on(make_kernel(DOUBLE), buffer, 3);
    assert_ptr_equal(map_buffer(buffer, CL_MAP_READ, 0, 3 * sizeof(int)), numbers);
    assert_memory_equal(block, ((int[]){-1, 2, 40, 6, -1}), sizeof block);
}

TEST(each_mapping_needs_its_own_unmap)
{
    cl_mem buffer = make_buffer(0, 64, NULL);
    void *first = map_buffer(buffer, CL_MAP_READ, 8, 8), *second = map_buffer(buffer, CL_MAP_READ, 8, 8);
    assert_int_equal(NUMBER(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 2);
    unmap(buffer, first);
    unmap(buffer, second);
    assert_refused(CL_INVALID_VALUE, "not a mapping", clEnqueueUnmapMemObject(queue, buffer, first, 0, NULL, NULL));
}

TEST(a_sub_buffer_shares_bytes_and_inherits_flags)
{
    int numbers[64] = {[32] = 21};
    cl_mem parent = make_buffer(CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_READ_ONLY, sizeof numbers, numbers);
    cl_mem part = make_sub_buffer(parent, CL_MEM_READ_WRITE, 128, sizeof(int));
    assert_int_equal(NUMBER(clGetMemObjectInfo, part, CL_MEM_FLAGS),
                     CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_READ_ONLY | CL_MEM_READ_WRITE);
    assert_int_equal(NUMBER(clGetMemObjectInfo, part, CL_MEM_OFFSET), 128);
    launch_on(make_kernel(DOUBLE), part, 1);
    assert_holds(parent, (int[64]){[32] = 42}, sizeof numbers);
}

static atomic_int digits;

static void note_digit(cl_mem memory, void *digit)
{
    (void)memory;
    digits = 10 * digits + *(const char *)digit - '0';
}

TEST(a_buffer_dies_after_its_parts_and_commands_and_calls_back_newest_first)
{
    cl_mem parent = make_buffer(0, 4, NULL), part = make_sub_buffer(parent, 0, 0, 4);
    assert_ok(clSetMemObjectDestructorCallback(parent, note_digit, "3"));
    assert_ok(clSetMemObjectDestructorCallback(parent, note_digit, "2"));
    assert_ok(clSetMemObjectDestructorCallback(part, note_digit, "1"));
    cl_event gate = make_user_event();
    assert_ok(clEnqueueWriteBuffer(queue, part, CL_FALSE, 0, 4, "abc", 1, &gate, NULL));
    assert_ok(clReleaseMemObject(parent));
    assert_ok(clReleaseMemObject(part));
    assert_refused(CL_INVALID_MEM_OBJECT, "released more often", clReleaseMemObject(part));
    assert_int_equal(digits, 0);
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ok(clFinish(queue));
    assert_int_equal(digits, 123);
}

TEST(a_released_handle_stays_invalid_while_newer_ones_come_and_go)
{
    cl_mem old = make_buffer(0, 4, NULL);
    assert_ok(clReleaseMemObject(old));
    for (int i = 0; i < 100; i++) {
        cl_mem newer = make_buffer(0, 4, NULL);
        assert_refused(CL_INVALID_MEM_OBJECT, "not a live", clRetainMemObject(old));
        assert_ok(clReleaseMemObject(newer));
    }
}

struct native_arguments {
    int step;
    int *cell;
};

static void add_step(void *block)
{
    const struct native_arguments *arguments = block;
    *arguments->cell += arguments->step;
}

TEST(a_native_kernel_gets_a_copy_of_its_arguments_and_the_buffers_bytes)
{
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){40});
    cl_event gate = make_user_event();
    struct native_arguments arguments = {2, NULL};
    const void *place = (const void *)&arguments.cell;
    assert_ok(clEnqueueNativeKernel(queue, add_step, &arguments, sizeof arguments, 1, &buffer, &place, 1, &gate, NULL));
    arguments.step = 0;
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_holds(buffer, &(int){42}, sizeof(int));
}

TEST(large_buffers_that_reuse_pages_share_none)
{
    enum { BYTES = 8 << 20, COUNT = 6 };
    cl_mem buffers[COUNT];
    for (int round = 0; round < 3; round++) {
        char *bytes[COUNT];
        for (int i = 0; i < COUNT; i++) {
            buffers[i] = make_buffer(0, BYTES, NULL);
            bytes[i] = memset(map_buffer(buffers[i], CL_MAP_WRITE, 0, BYTES), i, BYTES);
        }
        for (int i = 0; i < COUNT; i++) {
            assert_true(bytes[i][0] == i && bytes[i][BYTES - 1] == i);
            assert_ok(clReleaseMemObject(buffers[i]));
        }
    }
}
