/* Memory objects keep clear of the application's memory, and of each other's. */
#include "tests/api/support.h"

#include <sys/mman.h>
#include <unistd.h>

#define SMEAR "kernel void k(global int *p) { p[(int)get_global_id(0) - 16] = -1; }"

enum { BEFORE_ITEMS = 16, COUNT = 6 };

static void assert_all(const void *start, int value, size_t bytes)
{
    assert_true(*(const char *)start == value && memcmp(start, (const char *)start + 1, bytes - 1) == 0);
}

/* The middle objects are overrun at both ends. Blocks of the heap are made in between. */
static void overrun(cl_kernel kernel, size_t bytes, size_t after_bytes)
{
    cl_mem buffers[COUNT];
    char *shared[COUNT], *own[COUNT];
    for (int i = 0; i < COUNT; i++) {
        own[i] = memset(malloc(bytes), i, bytes);
        buffers[i] = make_buffer(CL_MEM_COPY_HOST_PTR, bytes, own[i]);
        shared[i] = memset(clSVMAlloc(context, 0, bytes, 0), i, bytes);
    }
    size_t items = BEFORE_ITEMS + (bytes + after_bytes) / sizeof(int);
    launch_on(kernel, buffers[2], items);
    assert_ok(clSetKernelArgSVMPointer(kernel, 0, shared[2]));
    assert_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    assert_ok(clFinish(queue));
    for (int i = 0; i < COUNT; i++) {
        assert_all(own[i], i, bytes);
        read_buffer(buffers[i], bytes, own[i]);
        assert_all(own[i], i == 2 ? (char)-1 : i, bytes);
        assert_all(shared[i], i == 2 ? (char)-1 : i, bytes);
        free(own[i]);
        clSVMFree(context, shared[i]);
        assert_ok(clReleaseMemObject(buffers[i]));
    }
}

TEST(an_overrun_by_a_group_of_vectors_spoils_nothing)
{
    cl_kernel kernel = make_kernel(SMEAR);
    static const size_t sizes[] = {4, 128, 400, 4096, 65536, (2 << 20) - 4, 2 << 20, (4 << 20) - 4736};
    for (size_t i = 0; i < SCL_COUNT(sizes); i++)
        overrun(kernel, sizes[i], 1000 * sizeof(cl_float4));
}

TEST(among_very_many_objects_a_small_overrun_still_spoils_nothing)
{
    cl_kernel kernel = make_kernel(SMEAR);
    for (int i = 0; i < 5000; i++)
        make_buffer(0, 4, NULL);
    for (size_t bytes = 4; bytes < 9000; bytes += 4 * (bytes / 32 + 1))
        overrun(kernel, bytes, 63 * sizeof(int));
}

TEST(objects_that_come_and_go_keep_their_contents)
{
    enum { SLOTS = 3000 };
    static unsigned char expected[1 << 16], found[sizeof expected];
    static struct {
        cl_mem buffer;
        size_t bytes;
    } live[SLOTS];
    for (int turn = 0; turn < 10 * SLOTS; turn++) {
        unsigned slot = random_below(SLOTS);
        if (live[slot].buffer) {
            read_buffer(live[slot].buffer, live[slot].bytes, found);
            assert_all(found, (char)slot, live[slot].bytes);
            assert_ok(clReleaseMemObject(live[slot].buffer));
        }
        live[slot].bytes = 1 + random_below(1U << random_below(17));
        memset(expected, (int)slot, live[slot].bytes);
        live[slot].buffer = make_buffer(CL_MEM_COPY_HOST_PTR, live[slot].bytes, expected);
    }
}

static bool is_mapped(char *address)
{
    return msync(address - (uintptr_t)address % getpagesize(), 1, MS_ASYNC) == 0;
}

TEST(what_is_kept_for_later_objects_goes_with_the_context)
{
    static const size_t sizes[] = {4, 1 << 20, 8 << 20};
    char *places[SCL_COUNT(sizes)];
    for (size_t i = 0; i < SCL_COUNT(sizes); i++) {
        cl_mem buffer = make_buffer(0, sizes[i], NULL);
        places[i] = map_buffer(buffer, CL_MAP_READ, 0, sizes[i]);
        assert_true(is_mapped(places[i]));
        unmap(buffer, places[i]);
        assert_ok(clReleaseMemObject(buffer));
    }
    assert_ok(clReleaseCommandQueue(queue));
    assert_ok(clReleaseContext(context));
    for (size_t i = 0; i < SCL_COUNT(sizes); i++) {
        /* A worker may still be dropping the last event. */
        for (int turn = 0; turn < 1000 && is_mapped(places[i]); turn++)
            usleep(1000);
        assert_false(is_mapped(places[i]));
    }
}

/* Three pages, of which only the last can be written. */
static unsigned char *make_protected(size_t page)
{
    unsigned char *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < 3 * page; i++)
        pages[i] = (unsigned char)i;
    assert_ok(mprotect(pages, 2 * page, PROT_READ));
    return pages;
}

static void assert_read_only_memory_is_spared(void)
{
    size_t page = getpagesize(), bytes = 3 * page - 16;
    unsigned char *host = make_protected(page) + 16;
    cl_mem buffer = make_buffer(CL_MEM_USE_HOST_PTR, bytes, host);
    assert_ok(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, bytes - page, 1, "x", 0, NULL, NULL));
    assert_ptr_equal(map_buffer(buffer, CL_MAP_READ, 0, bytes), host);
    assert_int_equal(host[bytes - page], 'x');
    unmap(buffer, host);
    cl_mem part = make_sub_buffer(buffer, CL_MEM_READ_ONLY, 128, 128);
    assert_ptr_equal(map_buffer(part, CL_MAP_READ, 0, 128), host + 128);

    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 10, 10, .image_row_pitch = 64};
    cl_mem image = make_image(CL_MEM_USE_HOST_PTR, (cl_image_format){CL_RGBA, CL_UNORM_INT8}, shape, host);
    assert_ptr_equal(clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, (size_t[]){0, 0, 0}, (size_t[]){10, 10, 1},
                                       &(size_t){0}, NULL, 0, NULL, NULL, NULL),
                     host);
}

TEST(mapping_writes_only_to_host_pages_that_have_changed)
{
    assert_read_only_memory_is_spared();
}

TEST(so_it_does_where_the_device_has_memory_of_its_own, "SOFTCL_PROFILE=gpu")
{
    assert_read_only_memory_is_spared();
}

enum { SIDE = 24, BOXES = 60 };

struct box {
    size_t origin[3], region[3];
    void *pointer; /* NULL unless it is mapped. */
};

static bool boxes_meet(const struct box *a, const struct box *b)
{
    for (int d = 0; d < 3; d++)
        if (a->origin[d] + a->region[d] <= b->origin[d] || b->origin[d] + b->region[d] <= a->origin[d])
            return false;
    return true;
}

TEST(among_many_mappings_for_writing_exactly_those_that_overlap_are_refused, "SOFTCL_LOG=")
{
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE3D, SIDE, SIDE, .image_depth = SIDE};
    cl_mem image = make_image(0, (cl_image_format){CL_R, CL_FLOAT}, shape, NULL);
    static struct box boxes[BOXES];
    unsigned count = 0, most = 0;
    for (int turn = 0; turn < 4000; turn++) {
        struct box *box = &boxes[random_below(BOXES)];
        if (box->pointer) {
            unmap(image, box->pointer);
            box->pointer = NULL;
            count--;
        }
        for (int d = 0; d < 3; d++) {
            box->region[d] = random_below(4) ? 1 + random_below(4) : SIDE;
            box->origin[d] = random_below(SIDE - box->region[d] + 1);
        }
        bool is_free = true;
        for (int i = 0; i < BOXES; i++)
            is_free &= !boxes[i].pointer || !boxes_meet(box, &boxes[i]);
        box->pointer = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, box->origin, box->region, &(size_t){0},
                                         &(size_t){0}, 0, NULL, NULL, &status);
        assert_int_equal(status, is_free ? CL_SUCCESS : CL_INVALID_OPERATION);
        count += is_free;
        most = count > most ? count : most;
        assert_int_equal(NUMBER(clGetMemObjectInfo, image, CL_MEM_MAP_COUNT), count);
    }
    assert_true(most > BOXES / 3);
}

TEST(a_sub_buffer_that_dies_mapped_frees_its_bytes_for_other_mappings)
{
    enum { PIECES = 32, BYTES = PIECES * 4 };
    cl_mem buffer = make_buffer(0, BYTES, NULL), part = make_sub_buffer(buffer, 0, 0, BYTES);
    for (size_t i = 0; i < PIECES; i++)
        map_buffer(part, CL_MAP_WRITE, i * 4, 4);
    assert_null(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, BYTES - 1, 1, 0, NULL, NULL, NULL));
    assert_ok(clReleaseMemObject(part));
    map_buffer(buffer, CL_MAP_WRITE, 0, BYTES);
}

TEST(released_buffers_give_their_pages_back_while_their_neighbours_live)
{
    enum { BUFFERS = 200, BYTES = 1 << 20 };
    char *starts[BUFFERS];
    cl_mem buffers[BUFFERS];
    for (int i = 0; i < BUFFERS; i++) {
        buffers[i] = make_buffer(0, BYTES, NULL);
        starts[i] = memset(map_buffer(buffers[i], CL_MAP_WRITE, 0, BYTES), 1, BYTES);
        unmap(buffers[i], starts[i]);
    }
    assert_ok(clFinish(queue));
    for (int i = 0; i < BUFFERS; i++)
        if (i % 4)
            assert_ok(clReleaseMemObject(buffers[i]));
    int resident = 0;
    for (int i = 0; i < BUFFERS; i++) {
        unsigned char state = 0;
        char *middle = starts[i] + BYTES / 2;
        mincore(middle - (uintptr_t)middle % (uintptr_t)getpagesize(), 1, &state);
        resident += i % 4 && state & 1;
        assert_true(i % 4 || *middle == 1);
    }
    assert_in_range(resident, 0, 40);
}
