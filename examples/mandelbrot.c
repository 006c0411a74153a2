/* Draws the Mandelbrot set on the first OpenCL device, checks the picture against the host, and saves it. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <tgmath.h>
#include <time.h>

#include "examples/mandelbrot.cl"

enum { PIXELS = WIDTH * HEIGHT, CHECK_EVERY = 37 };

static void check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "mandelbrot: %s failed with OpenCL error %d\n", what, status);
        exit(EXIT_FAILURE);
    }
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static cl_device_id find_device(void)
{
    cl_platform_id platform;
    cl_device_id device;
    char platform_name[256], device_name[256];
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL), "a query");
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL), "a query");
    printf("  device   %s, from %s\n", device_name, platform_name);
    return device;
}

static cl_kernel build_kernel(cl_context context, cl_device_id device)
{
    cl_int status;
    const char *source = "#include \"mandelbrot.cl\"\n";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "creating the program");
    status = clBuildProgram(program, 1, &device, "-I \"" EXAMPLES_FOLDER "\"", NULL, NULL);
    if (status != CL_SUCCESS) {
        static char build_log[1 << 16];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof build_log, build_log, NULL);
        fputs(build_log, stderr);
    }
    check(status, "building the program");
    cl_kernel kernel = clCreateKernel(program, "draw", &status);
    check(status, "creating the kernel");
    clReleaseProgram(program);
    return kernel;
}

static void draw(cl_uint *pixels)
{
    cl_int status;
    cl_device_id device = find_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "creating a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "creating a queue");
    cl_mem picture = clCreateBuffer(context, CL_MEM_WRITE_ONLY, PIXELS * sizeof *pixels, NULL, &status);
    check(status, "creating a buffer");

    /* Code is generated for the first launch, so a single row goes first and counts as building. */
    double start = now_ms();
    cl_kernel kernel = build_kernel(context, device);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &picture), "setting an argument");
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){WIDTH, 1}, NULL, 0, NULL, NULL), "a launch");
    check(clFinish(queue), "a launch");
    double built = now_ms();
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){WIDTH, HEIGHT}, NULL, 0, NULL, NULL), "a launch");
    check(clEnqueueReadBuffer(queue, picture, CL_TRUE, 0, PIXELS * sizeof *pixels, pixels, 0, NULL, NULL), "reading");
    printf("  built    in %.0f ms\n  drawn    in %.0f ms, %d x %d pixels\n", built - start, now_ms() - built, WIDTH,
           HEIGHT);

    clReleaseKernel(kernel);
    clReleaseMemObject(picture);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

/* The two sides' cos and log2 may differ in their last bits, which can move a channel by one level. */
static int count_wrong_pixels(const cl_uint *pixels)
{
    int wrong = 0, checked = 0;
    for (int i = 0; i < PIXELS; i += CHECK_EVERY, checked++) {
        unsigned expected = pixel_at(i % WIDTH, i / WIDTH), is_wrong = 0;
        for (int shift = 0; shift < 32; shift += 8)
            is_wrong |= abs((int)(pixels[i] >> shift & 255) - (int)(expected >> shift & 255)) > 1;
        wrong += (int)is_wrong;
    }
    printf("  checked  %d pixels against the host: %d differ\n", checked, wrong);
    return wrong;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: mandelbrot PICTURE.png\n", stderr);
        return 2;
    }
    static cl_uint pixels[PIXELS];
    draw(pixels);
    int wrong = count_wrong_pixels(pixels);

    png_image image = {.version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGBA};
    if (!png_image_write_to_file(&image, argv[1], 0, pixels, 0, NULL)) {
        fprintf(stderr, "mandelbrot: cannot write %s: %s\n", argv[1], image.message);
        return EXIT_FAILURE;
    }
    printf("  saved    %s\n", argv[1]);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
