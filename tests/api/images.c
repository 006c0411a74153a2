/* Images and samplers, as the host sees them. */
#include "tests/api/support.h"

#include <fenv.h>

static const cl_image_format words = {CL_R, CL_UNSIGNED_INT32};
static const size_t zero[3];

/* Each type of image, with the region that covers it. All but the first have 24 texels. */
static const struct kind {
    cl_image_desc shape;
    size_t region[3];
} kinds[] = {
    {{CL_MEM_OBJECT_IMAGE1D, .image_width = 4}, {4, 1, 1}},
    {{CL_MEM_OBJECT_IMAGE1D_ARRAY, 4, .image_array_size = 6}, {4, 6, 1}},
    {{CL_MEM_OBJECT_IMAGE2D, 4, .image_height = 6}, {4, 6, 1}},
    {{CL_MEM_OBJECT_IMAGE2D_ARRAY, 4, 3, .image_array_size = 2}, {4, 3, 2}},
    {{CL_MEM_OBJECT_IMAGE3D, 4, 3, .image_depth = 2}, {4, 3, 2}},
};

static size_t bytes_of(const size_t region[3])
{
    return region[0] * region[1] * region[2] * sizeof(cl_uint);
}

static void assert_holds(cl_mem image, const size_t origin[3], const size_t region[3], const cl_uint *expected)
{
    cl_uint actual[24];
    assert_ok(clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, actual, 0, NULL, NULL));
    assert_memory_equal(actual, expected, bytes_of(region));
}

/* Rows of 4 texels lie 5 apart, and each texel holds its index. */
static void check_padded_images(cl_mem_flags flags)
{
    for (const struct kind *kind = kinds; kind < kinds + SCL_COUNT(kinds); kind++) {
        cl_uint padded[6][5] = {0}, packed[24];
        for (cl_uint i = 0; i < 24; i++)
            packed[i] = padded[i / 4][i % 4] = i;
        cl_image_desc shape = kind->shape;
        shape.image_row_pitch = sizeof padded[0];
        cl_mem image = make_image(flags, words, shape, padded);
        assert_holds(image, zero, kind->region, packed);

        size_t last[] = {3, kind->region[1] - 1, kind->region[2] - 1}, one[] = {1, 1, 1}, row_pitch, slice_pitch;
        cl_uint *texel = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, last, one, &row_pitch, &slice_pitch, 0,
                                           NULL, NULL, &status);
        assert_ok(status);
        assert_int_equal(*texel, bytes_of(kind->region) / sizeof(cl_uint) - 1);
        assert_int_equal(row_pitch, flags & CL_MEM_USE_HOST_PTR ? sizeof padded[0] : 4 * sizeof(cl_uint));
        packed[*texel] = 99;
        *texel = 99;
        unmap(image, texel);
        assert_holds(image, zero, kind->region, packed);
    }
}

TEST(every_type_honours_the_hosts_pitches)
{
    check_padded_images(CL_MEM_COPY_HOST_PTR);
    check_padded_images(CL_MEM_USE_HOST_PTR);
}

TEST(every_type_honours_the_hosts_pitches_in_separate_memory, "SOFTCL_PROFILE=gpu")
{
    check_padded_images(CL_MEM_COPY_HOST_PTR);
    check_padded_images(CL_MEM_USE_HOST_PTR);
}

TEST(the_layers_of_a_1d_array_are_copied_as_rows)
{
    cl_uint layers[3][8] = {{1, 2}, {3, 4}, {5, 6}};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, .image_array_size = 3, .image_slice_pitch = sizeof *layers};
    cl_mem from = make_image(CL_MEM_USE_HOST_PTR, words, shape, layers),
           to = make_image(0, words, kinds[2].shape, NULL);
    size_t origin[] = {1, 2, 0}, region[] = {2, 2, 1};
    assert_ok(clEnqueueCopyImage(queue, from, to, (size_t[]){0, 1, 0}, origin, region, 0, NULL, NULL));
    assert_holds(to, origin, region, (cl_uint[]){3, 4, 5, 6});
}

TEST(buffers_and_images_exchange_packed_texels)
{
    cl_uint numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers);
    cl_mem image = make_image(0, words, kinds[4].shape, NULL);
    size_t origin[] = {1, 1, 0};
    assert_ok(clEnqueueCopyBufferToImage(queue, buffer, image, 4, origin, (size_t[]){2, 2, 2}, 0, NULL, NULL));
    assert_ok(clEnqueueCopyImageToBuffer(queue, image, buffer, origin, (size_t[]){1, 2, 2}, 0, 0, NULL, NULL));
    cl_mem view = make_image(0, words, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 5, .buffer = buffer}, NULL);
    assert_holds(view, zero, (size_t[]){5, 1, 1}, (cl_uint[]){1, 3, 5, 7, 4});
}

TEST(a_fill_converts_its_colour_to_nearest_whatever_the_hosts_mode)
{
    cl_mem image = make_image(0, (cl_image_format){CL_BGRA, CL_UNORM_INT8}, kinds[0].shape, NULL);
    fesetround(FE_UPWARD);
    assert_ok(clEnqueueFillImage(queue, image, (float[]){2, 0.001F, 0.25F, -1}, zero, kinds[0].region, 0, NULL, NULL));
    assert_int_equal(fegetround(), FE_UPWARD);
    assert_holds(image, (size_t[]){3, 0, 0}, (size_t[]){1, 1, 1}, &(cl_uint){0x00ff0040});
}

TEST(every_listed_format_can_be_made)
{
    cl_image_format formats[256];
    cl_uint count;
    assert_ok(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE2D, SCL_COUNT(formats), formats, &count));
    assert_in_range(count, 11, SCL_COUNT(formats));
    for (cl_uint i = 0; i < count; i++) {
        cl_mem image = make_image(0, formats[i], kinds[2].shape, NULL);
        assert_int_equal((cl_uint)NUMBER(clGetImageInfo, image, CL_IMAGE_FORMAT), formats[i].image_channel_order);
        assert_ok(clReleaseMemObject(image));
    }
}

TEST(a_kernel_gets_the_samplers_modes)
{
    cl_kernel kernel = make_kernel("kernel void k(global uint *out, read_only image1d_t image, sampler_t sampler)"
                                   "{ *out = read_imageui(image, sampler, 1.4f).x; }");
    cl_mem image = make_image(CL_MEM_COPY_HOST_PTR, words, kinds[0].shape, (cl_uint[]){1, 2, 3, 4});
    cl_mem out = make_buffer(0, sizeof(cl_uint), NULL);
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_mem), (const void *)&image));
    const cl_uint cases[][3] = {
        {CL_FALSE, CL_ADDRESS_NONE, 2},  {CL_TRUE, CL_ADDRESS_CLAMP_TO_EDGE, 4},   {CL_TRUE, CL_ADDRESS_CLAMP, 0},
        {CL_TRUE, CL_ADDRESS_REPEAT, 2}, {CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, 3},
    };
    for (size_t i = 0; i < SCL_COUNT(cases); i++) {
        cl_sampler sampler = clCreateSampler(context, cases[i][0], cases[i][1], CL_FILTER_NEAREST, NULL);
        assert_ok(clSetKernelArg(kernel, 2, sizeof(cl_sampler), (const void *)&sampler));
        launch_on(kernel, out, 1);
        cl_uint texel;
        read_buffer(out, sizeof texel, &texel);
        assert_int_equal(texel, cases[i][2]);
    }
}
