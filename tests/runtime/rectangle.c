/* Overlap is exact. */
#include "runtime/memory/rectangle.h"

#include "tests/testing.h"

#include <stdlib.h>
#include <string.h>

static char memory[1024];

static size_t below(size_t limit)
{
    static unsigned short state[3] = {4, 5, 6};
    return (size_t)nrand48(state) % limit;
}

static struct scl_rectangle paint_random_box(struct scl_extent *extent, char color)
{
    *extent = (struct scl_extent){1 + below(4), 1 + below(4), 1 + below(4)};
    struct scl_rectangle box = {memory + below(60), extent->row_bytes + below(12), 0};
    box.slice_pitch = box.row_pitch * extent->rows + below(30);
    scl_rectangle_fill(box, *extent, 0, scl_extent_bytes(*extent), &color, 1);
    return box;
}

static void boxes_overlap_just_when_painting_one_covers_some_of_the_other(void **state)
{
    (void)state;
    int overlaps = 0;
    for (int round = 0; round < 20000; round++) {
        memset(memory, 0, sizeof memory);
        struct scl_extent a_extent, b_extent;
        struct scl_rectangle a = paint_random_box(&a_extent, 'a'), b = paint_random_box(&b_extent, 'b');
        size_t uncovered = 0;
        for (size_t i = 0; i < sizeof memory; i++)
            uncovered += memory[i] == 'a';
        assert_int_equal(scl_rectangles_overlap(a, a_extent, b, b_extent), uncovered < scl_extent_bytes(a_extent));
        overlaps += uncovered < scl_extent_bytes(a_extent);
    }
    assert_in_range(overlaps, 2000, 18000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(boxes_overlap_just_when_painting_one_covers_some_of_the_other)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
