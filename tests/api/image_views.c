/* Images that are more than one block of their own texels: mipmaps, and those made from other objects. */
#include "tests/api/support.h"

static const cl_image_format reals = {CL_R, CL_FLOAT};
static const size_t zero[4], one[] = {1, 1, 1};

static void set_handle(cl_kernel kernel, cl_uint index, const void *handle)
{
    assert_ok(clSetKernelArg(kernel, index, sizeof handle, (const void *)&handle));
}

static cl_kernel make_modern_kernel(const char *source)
{
    return make_kernel_with("-cl-std=CL3.0", source);
}

/* 8x4 texels in four levels, whose texels are 10 times their level. */
static cl_mem make_mipmap(void)
{
    cl_mem image = make_image(0, reals, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 8, 4, .num_mip_levels = 4}, NULL);
    for (size_t level = 0; level < 4; level++) {
        size_t origin[] = {0, 0, level}, region[] = {8 >> level, level < 2 ? 4 >> level : 1, 1};
        assert_ok(clEnqueueFillImage(queue, image, (float[4]){10 * (float)level}, origin, region, 0, NULL, NULL));
    }
    return image;
}

static void check_samples(const char *arguments, const cl_sampler_properties *properties, const float expected[8])
{
    char source[512];
    snprintf(source, sizeof source,
             "kernel void k(global float *out, read_only image2d_t image, sampler_t sampler)"
             "{ int i = get_global_id(0); out[i] = read_imagef(image, sampler, (float2)0.5f, %s).x; }",
             arguments);
    cl_kernel kernel = make_modern_kernel(source);
    float actual[8];
    cl_mem out = make_buffer(0, sizeof actual, NULL);
    set_handle(kernel, 1, make_mipmap());
    set_handle(kernel, 2, clCreateSamplerWithProperties(context, properties, NULL));
    launch_on(kernel, out, 8);
    read_buffer(out, sizeof actual, actual);
    for (int i = 0; i < 8; i++)
        assert_float_equal(actual[i], expected[i], 1e-4);
}

TEST(a_sampler_chooses_blends_and_bounds_levels)
{
    enum { HALF = 0x3f000000, TWO = 0x40000000 };
    const char *lod = "0.75f * (i - 1)";
    check_samples(lod, NULL, (float[]){0, 0, 10, 10, 20, 30, 30, 30});
    cl_sampler_properties blend[7] = {CL_SAMPLER_MIP_FILTER_MODE, CL_FILTER_LINEAR};
    check_samples(lod, blend, (float[]){0, 0, 7.5F, 15, 22.5F, 30, 30, 30});
    memcpy(blend + 2, (cl_sampler_properties[]){CL_SAMPLER_LOD_MIN, HALF, CL_SAMPLER_LOD_MAX, TWO}, 4 * sizeof *blend);
    check_samples(lod, blend, (float[]){5, 5, 7.5F, 15, 20, 20, 20, 20});
}

TEST(the_longer_gradient_chooses_the_level)
{
    check_samples("(float2)(0.25f, 0), (float2)(0, 0.25f * i)", NULL, (float[]){10, 10, 10, 20, 20, 20, 30, 30});
}

TEST(a_kernel_writes_the_levels_of_a_volume)
{
    cl_kernel kernel = make_modern_kernel("kernel void k(write_only image3d_t image) { int i = get_global_id(0) - 1;"
                                          "write_imagef(image, 0, i, get_image_num_mip_levels(image) + i); }");
    cl_mem image = make_image(0, reals, (cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 2, 1, 5, .num_mip_levels = 3}, NULL);
    assert_int_equal(NUMBER(clGetMemObjectInfo, image, CL_MEM_SIZE), (10 + 2 + 1) * sizeof(float));
    assert_int_equal(NUMBER(clGetImageInfo, image, CL_IMAGE_NUM_MIP_LEVELS), 3);
    launch_on(kernel, image, 40);
    for (size_t level = 0; level < 3; level++) {
        size_t row_pitch, slice_pitch;
        float *texel = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, (size_t[]){0, 0, 0, level}, one,
                                         &row_pitch, &slice_pitch, 0, NULL, NULL, NULL);
        assert_true(*texel == (float)(3 + level));
        assert_int_equal(row_pitch, level ? 4 : 8);
    }
}

TEST(a_depth_image_may_have_levels)
{
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 2, 2, .num_mip_levels = 2};
    cl_mem image = make_image(0, (cl_image_format){CL_DEPTH, CL_FLOAT}, shape, NULL);
    float depth = 0.25F, found = 0;
    const size_t origin[] = {0, 0, 1};
    assert_ok(clEnqueueFillImage(queue, image, &depth, origin, one, 0, NULL, NULL));
    assert_ok(clEnqueueReadImage(queue, image, CL_TRUE, origin, one, 0, 0, &found, 0, NULL, NULL));
    assert_true(found == depth);
}

TEST(an_image_shares_a_buffers_bytes_at_its_pitches)
{
    float numbers[24];
    for (int i = 0; i < 24; i++)
        numbers[i] = (float)i;
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers);
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE3D, 2, 2, 2, .image_row_pitch = 16, 48, .buffer = buffer};
    cl_kernel kernel = make_modern_kernel("kernel void k(read_write image3d_t image)"
                                          "{ write_imagef(image, 1, -read_imagef(image, (int4)(0, 1, 1, 0))); }");
    launch_on(kernel, make_image(0, reals, shape, NULL), 1);
    read_buffer(buffer, sizeof numbers, numbers);
    assert_true(numbers[17] == -16);
}

TEST(an_srgb_view_encodes_into_its_linear_image)
{
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 1, .image_height = 1};
    shape.buffer = make_image(0, (cl_image_format){CL_RGBA, CL_UNORM_INT8}, shape, NULL);
    cl_mem view = make_image(0, (cl_image_format){CL_sRGBA, CL_UNORM_INT8}, shape, NULL);
    assert_ok(clEnqueueFillImage(queue, view, (float[]){0, 0.5F, 1, 0.2F}, zero, one, 0, NULL, NULL));
    cl_uchar texel[4];
    assert_ok(clEnqueueReadImage(queue, shape.buffer, CL_TRUE, zero, one, 0, 0, texel, 0, NULL, NULL));
    assert_memory_equal(texel, ((cl_uchar[]){0, 188, 255, 51}), 4);
}

TEST(srgbx_stores_alpha_in_its_spare_byte)
{
    cl_mem image = make_image(0, (cl_image_format){CL_sRGBx, CL_UNORM_INT8},
                              (cl_image_desc){CL_MEM_OBJECT_IMAGE1D, .image_width = 1}, NULL);
    assert_ok(clEnqueueFillImage(queue, image, (float[]){0, 0.5F, 1, 0.2F}, zero, one, 0, NULL, NULL));
    cl_uchar texel[4];
    assert_ok(clEnqueueReadImage(queue, image, CL_TRUE, zero, one, 0, 0, texel, 0, NULL, NULL));
    assert_memory_equal(texel, ((cl_uchar[]){0, 188, 255, 51}), 4);
}

TEST(requirements_follow_the_description, "SOFTCL_LIMITS=image2d=300,image3d=20")
{
    clGetImageRequirementsInfoEXT_fn ask =
        clGetExtensionFunctionAddressForPlatform(platform, "clGetImageRequirementsInfoEXT");
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 3, 5, .image_row_pitch = 16};
#define ASK(format, shape, query)                                                                                      \
    (answer = 0, ask(context, NULL, 0, format, shape, CL_IMAGE_REQUIREMENTS_##query##_EXT, 8, &answer, NULL))
    assert_int_equal(checked_answer(ASK(&reals, &shape, SIZE)), 80);
    assert_int_equal(checked_answer(ASK(NULL, &shape, MAX_HEIGHT)), 300);
    assert_int_equal(checked_answer(ASK(NULL, NULL, MAX_HEIGHT)), 20);
    assert_int_equal(checked_answer(ASK(NULL, NULL, ROW_PITCH_ALIGNMENT)), 1);
    assert_refused(CL_INVALID_VALUE, "needs both", ASK(NULL, &shape, SIZE));
    assert_refused(CL_INVALID_IMAGE_DESCRIPTOR, "no such dimension", ASK(NULL, &shape, MAX_DEPTH));
#undef ASK
}

TEST(an_older_profile_has_none_of_them, "SOFTCL_PROFILE=1.1")
{
    assert_refused(
        CL_IMAGE_FORMAT_NOT_SUPPORTED, "not supported",
        NOT_MADE(clCreateImage2D(context, 0, &(cl_image_format){CL_sRGBA, CL_UNORM_INT8}, 1, 1, 0, NULL, &status)));
    assert_refused(
        CL_IMAGE_FORMAT_NOT_SUPPORTED, "not supported",
        NOT_MADE(clCreateImage2D(context, 0, &(cl_image_format){CL_DEPTH, CL_FLOAT}, 1, 1, 0, NULL, &status)));
    assert_null(clGetExtensionFunctionAddress("clGetImageRequirementsInfoEXT"));
}
