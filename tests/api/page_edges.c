/* Vector code loads more than a work-item asks for, but never from a page that no work-item reads. */
#include "tests/api/support.h"

#include <sys/mman.h>
#include <unistd.h>

static unsigned char *page;
static int page_bytes;

static unsigned sum_at(int start, int bytes, int count)
{
    unsigned sum = 0;
    for (int k = 0; k < count; k++) {
        unsigned element = 0;
        memcpy(&element, page + start + (ptrdiff_t)k * bytes, (size_t)bytes);
        sum = sum * 3 + element;
    }
    return sum;
}

/* A run of `count` elements for each `pitch`, so that the last ends with the page. */
static unsigned *run_walk(int bytes, int count, const char *index, int last, int pitch)
{
    char source[600];
    snprintf(source, sizeof source,
             "kernel void k(global uint *sums, global const %s *in) {"
             "    int i = get_global_id(0), last = %d, at = %s;"
             "    uint sum = 0;"
             "    _Pragma(\"unroll\") for (int k = 0; k < %d; k++) sum = sum * 3 + (in + at * %d)[k];"
             "    sums[i] = sum;"
             "}",
             bytes == 1   ? "uchar"
             : bytes == 2 ? "ushort"
                          : "uint",
             last, index, count, pitch);
    cl_kernel kernel = make_kernel(source);
    unsigned *sums = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, (size_t)(last + 1) * sizeof *sums, 0);
    assert_ok(clSetKernelArgSVMPointer(kernel, 0, sums));
    assert_ok(clSetKernelArgSVMPointer(kernel, 1, page + page_bytes - (ptrdiff_t)(last * pitch + count) * bytes));
    assert_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){(size_t)last + 1}, NULL, 0, NULL, NULL));
    assert_ok(clFinish(queue));
    return sums;
}

/* Work-item `i` reads the run at `index`. Both go from 0 to `last`. */
#define CHECK_WALK(bytes, count, pitch, index)                                                                         \
    do {                                                                                                               \
        int last = (page_bytes / (bytes) - (count)) / (pitch),                                                         \
            start = page_bytes - (last * (pitch) + (count)) * (bytes);                                                 \
        const unsigned *sums = run_walk(bytes, count, #index, last, pitch);                                            \
        for (int i = 0; i <= last; i++)                                                                                \
            assert_int_equal(sums[i], sum_at(start + (index) * (pitch) * (bytes), bytes, count));                      \
    } while (0)

static void read_to_the_edges(void)
{
    page_bytes = getpagesize();
    page =
        (unsigned char *)mmap(NULL, 3 * (size_t)page_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page_bytes;
    assert_int_equal(mprotect(page, (size_t)page_bytes, PROT_READ | PROT_WRITE), 0);
    for (int i = 0; i < page_bytes; i++)
        page[i] = (unsigned char)random_below(256);
    CHECK_WALK(1, 1, 1, i * 37 % (last + 1));
    CHECK_WALK(1, 3, 3, i * 37 % (last + 1));
    CHECK_WALK(2, 1, 1, i * 37 % (last + 1));
    CHECK_WALK(2, 3, 3, i * 37 % (last + 1));
    CHECK_WALK(1, 1, 1, (i + last) / 2);
    CHECK_WALK(1, 3, 3, (i + last) / 2);
    CHECK_WALK(4, 1, 1, (i + last) / 2);
    CHECK_WALK(4, 2, 2, i / 3);
    CHECK_WALK(1, 1, 1, i + 40 < last ? i + 40 : last);
    CHECK_WALK(4, 1, 1, i + 40 < last ? i + 40 : last);
    CHECK_WALK(2, 1, 1, i < 9 ? 9 - i : i);
    CHECK_WALK(1, 1, 1, i / 21 * 21 + (i % 21 + 3) % 21 < last ? i / 21 * 21 + (i % 21 + 3) % 21 : last);
    CHECK_WALK(4, 4, 4, i / 20 % 2 ? i : i % 20);
    CHECK_WALK(1, 3, 3, i);
    /* With gaps between the runs. */
    CHECK_WALK(1, 1, 4, i);
    CHECK_WALK(1, 3, 4, i);
    CHECK_WALK(4, 1, 4, i);
    CHECK_WALK(4, 3, 4, i);
    CHECK_WALK(4, 3, 4, last - i);
    CHECK_WALK(1, 2, 3, last - i);
}

TEST(the_baseline_tier_stays_within_the_page)
{
    read_to_the_edges();
}

TEST(the_optimised_tier_stays_within_the_page, "SOFTCL_SPECIALISE=always")
{
    read_to_the_edges();
}

#ifdef __x86_64__
TEST(so_does_code_without_masks_for_bytes, "SOFTCL_SPECIALISE=always", "SOFTCL_CPU=avx2")
{
    read_to_the_edges();
}
#endif
