/* The math functions keep within their limits, through the ICD loader. Prints the worst error of each.
 *
 *     accuracy half|float|double [ROUNDS [NAME...]]   special and seeded random inputs, against long double
 *     accuracy exhaustive 1 [NAME...]                 every float, against the function in double, on the device
 */
#define CL_TARGET_OPENCL_VERSION 300
#include "tests/builtins/functions.h"

#include <CL/cl.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 1 << 16, WIDTH = 4 };

static const char *const type_names[PRECISION_COUNT] = {"half", "float", "double"};
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

/* Three of each four inputs go through a vector overload, and the fourth through the scalar one. */
static const char sampled_source[] =
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "#define PASTE(a, b) a##b\n#define JOIN(a, b) PASTE(a, b)\n"
    "#define APPLY(T, I, part) { T x = in[i].part, y = in[size + i].part, z = in[2 * size + i].part, whole;"
    "    I n = ints[i].part, k; out[i].part = EXPRESSION; }\n"
    "kernel void k(global JOIN(TYPE, 4) *out, global JOIN(TYPE, 4) *in, global int4 *ints) {\n"
    "    size_t i = get_global_id(0), size = get_global_size(0);\n"
    "#define REAL JOIN(JOIN(convert_, TYPE), 3)\n    APPLY(JOIN(TYPE, 3), int3, xyz)\n#undef REAL\n"
    "#define REAL JOIN(convert_, TYPE)\n    APPLY(TYPE, int, w)\n}";

/* Each work-item tries 2^16 floats, and reports its worst error and the input that had it. */
static const char exhaustive_source[] =
    "float tested(float x) { float whole; int k;\n#define REAL convert_float\n return EXPRESSION; }\n#undef REAL\n"
    "double exact(double x) { double whole; int k;\n#define REAL convert_double\n return EXPRESSION; }\n"
    "kernel void k(global float2 *out) {\n"
    "    float worst = 0, culprit = 0;\n"
    "    for (uint i = 0; i < 1 << 16; i++) {\n"
    "        float x = as_float(i << 16 | (uint)get_global_id(0)), got = tested(x);\n"
    "        double want = exact(x);\n"
    "        want = want > CEILING ? CEILING : want;\n"
    "        double unit = max(as_double(as_ulong(want) & 0x7ffUL << 52), 0x1p-126) * 0x1p-23;\n"
    "        bool same = (as_long((double)got) == as_long(want)) | isnan(got) & isnan(want);\n"
    "        if (__builtin_expect(same | (fabs(got - want) < worst * unit) & (want != 0), 1))\n"
    "            continue;\n"
    "        float error = fabs(clamp((double)got, -0x1p128, 0x1p128) - want) / unit;\n"
    "        if (!isfinite(want) || want == 0 || isnan(got) || isinf(got) && isinf((float)want))\n"
    "            error = as_int(got) == as_int((float)want) || isnan(got) && isnan(want) ? 0 : INFINITY;\n"
    "        culprit = error > worst ? x : culprit;\n"
    "        worst = fmax(worst, error);\n"
    "    }\n"
    "    out[get_global_id(0)] = (float2)(worst, culprit);\n}";

static void check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS) {
        printf("%s failed: %d\n", what, status);
        exit(EXIT_FAILURE);
    }
}

static cl_kernel build(const char *source, const struct function *function, enum precision precision)
{
    char text[4096];
    /* The greatest result of fract depends on the type. */
    const char *ceiling = strcmp(function->name, "fract") == 0 ? "0x1.fffffep-1" : "INFINITY";
    snprintf(text, sizeof text, "#define TYPE %s\n#define EXPRESSION %s\n#define CEILING %s\n%s", type_names[precision],
             function->expression, ceiling, source);
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, (const char *[]){text}, NULL, &status);
    if (clBuildProgram(program, 0, NULL, "-w", NULL, NULL) != CL_SUCCESS &&
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL) == CL_SUCCESS)
        puts(text);
    cl_kernel kernel = clCreateKernel(program, "k", &status);
    check(status, function->name);
    clReleaseProgram(program);
    return kernel;
}

struct array {
    void *data;
    size_t bytes;
};

/* The first array is the output. */
static void run(cl_kernel kernel, size_t items, const struct array *arrays, cl_uint count)
{
    cl_mem buffers[3];
    for (cl_uint i = 0; i < count; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, arrays[i].bytes, arrays[i].data, NULL);
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), (const void *)&buffers[i]), "clSetKernelArg");
    }
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL), "the launch");
    check(clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, arrays[0].bytes, arrays[0].data, 0, NULL, NULL),
          "the read");
    check(clFinish(queue), "the kernel");
    for (cl_uint i = 0; i < count; i++)
        clReleaseMemObject(buffers[i]);
}

union numbers {
    _Float16 halves[3 * COUNT];
    float floats[3 * COUNT];
    double doubles[3 * COUNT];
};

static long double get(const union numbers *numbers, enum precision precision, size_t i)
{
    return precision == HALF    ? (double)numbers->halves[i]
           : precision == FLOAT ? numbers->floats[i]
                                : numbers->doubles[i];
}

static void set(union numbers *numbers, enum precision precision, size_t i, double value)
{
    if (precision == HALF)
        numbers->halves[i] = (_Float16)value;
    else if (precision == FLOAT)
        numbers->floats[i] = (float)value;
    else
        numbers->doubles[i] = value;
}

static unsigned short seed[3];

static double uniform(double low, double high)
{
    return low + (high - low) * (erand48(seed) + ldexp(erand48(seed), -48));
}

/* Spread over all exponents, and denser where functions are hard. */
static double random_real(enum precision precision)
{
    int greatest = greatest_exponent[precision];
    double near_zero = uniform(-1, 1) * exp2(uniform(-digits[precision] - 2, 0));
    switch (nrand48(seed) % 8) {
    case 0:
    case 1:
        return uniform(-2, 2) * exp2(uniform(-greatest - digits[precision], greatest));
    case 2:
        return uniform(-2, 2);
    case 3:
        return uniform(-1.1, 1.1) * (greatest + digits[precision]);
    case 4:
        return rint(uniform(-4, 4)) / 2 + near_zero;
    case 5:
        return (double)(rint(exp2(uniform(0, 34))) * M_PI_2l);
    case 6:
        return rint(uniform(-40, 40)) / 2;
    default:
        return uniform(-1, 1) * exp2(uniform(-8, 12));
    }
}

static void make_inputs(union numbers *in, int *ints, enum precision precision, bool with_specials)
{
    int greatest = greatest_exponent[precision], bits = digits[precision];
    double step = ldexp(1, -bits), least = ldexp(1, 1 - greatest);
    const double specials[] = {0,
                               0.25,
                               0.5,
                               0.5 - step / 2,
                               1,
                               1 - step,
                               1 + 2 * step,
                               1.5,
                               2,
                               2.5,
                               3,
                               8,
                               9,
                               INFINITY,
                               NAN,
                               least,
                               least * 2 * step,
                               least * (1 - 2 * step),
                               ldexp(2 - 2 * step, greatest),
                               1 / step,
                               1 / step - 1,
                               0.5 / step - 0.5,
                               0.5 / step + 1};
    static const int special_ints[] = {0, 1, 2, 3, -1, -2, -3, 8, 9, INT_MAX, INT_MIN, 0x1000001};
    const size_t count = 2 * sizeof specials / sizeof *specials, int_count = sizeof special_ints / sizeof(int);
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t j = 0; j < 3; j++)
            set(in, precision, j * COUNT + i, random_real(precision));
        /* Powers that are large, yet finite. */
        double power = uniform(-greatest - bits, greatest) / log2(fabs((double)get(in, precision, i)));
        if (i % 3 == 0)
            set(in, precision, COUNT + i, power);
        ints[i] = (int)(i % 3 == 0 && fabs(power) < INT_MAX ? power : uniform(-1, 1) * exp2(uniform(0, 12)));

        size_t first = i / WIDTH % count, second = i / WIDTH / count;
        if (with_specials && second < count) {
            set(in, precision, i, first % 2 ? -specials[first / 2] : specials[first / 2]);
            set(in, precision, COUNT + i, second % 2 ? -specials[second / 2] : specials[second / 2]);
            ints[i] = special_ints[second % int_count];
        }
    }
}

static double error_ulps(long double got, long double want, enum precision precision)
{
    int greatest = greatest_exponent[precision];
    long double overflow = ldexpl(1, greatest + 1);
    if (isnan(got) || isnan(want))
        return isnan(got) && isnan(want) ? 0 : INFINITY;
    if (isinf(want) || want == 0)
        return got == want && !signbit(got) == !signbit(want) ? 0 : INFINITY;
    if (isinf(got))
        got = copysignl(fmaxl(overflow, fabsl(want)), got);
    int exponent = ilogbl(want) < 1 - greatest ? 1 - greatest : ilogbl(want);
    return (double)ldexpl(fabsl(got - want), digits[precision] - 1 - exponent);
}

static bool report(const struct function *function, enum precision precision, double worst, struct inputs culprit)
{
    /* The reference is itself rounded, to 11 bits more than a double. */
    bool passed = worst <= function->ulps[precision] + 0x1p-10;
    printf("%-16s %-6s %.2f", function->name, type_names[precision], worst);
    if (!passed)
        printf(" ulps is too much, for x = %a, y = %a, z = %a, n = %d", (double)culprit.x, (double)culprit.y,
               (double)culprit.z, culprit.n);
    putchar('\n');
    fflush(stdout);
    return passed;
}

static bool check_samples(const struct function *function, enum precision precision, long rounds)
{
    static union numbers in, out;
    static int ints[COUNT];
    cl_kernel kernel = build(sampled_source, function, precision);
    struct inputs culprit = {0};
    double worst = 0;
    seed[0] = seed[1] = seed[2] = 1;
    for (long round = 0; round < rounds; round++) {
        make_inputs(&in, ints, precision, round == 0);
        size_t bytes = (size_t)COUNT * 2 << precision;
        run(kernel, COUNT / WIDTH, (struct array[]){{&out, bytes}, {&in, 3 * bytes}, {ints, sizeof ints}}, 3);
        for (size_t i = 0; i < COUNT; i++) {
            struct inputs inputs = {get(&in, precision, i), get(&in, precision, COUNT + i),
                                    get(&in, precision, COUNT + COUNT + i), ints[i]};
            double error = error_ulps(get(&out, precision, i), function->reference(inputs, precision), precision);
            if (error > worst)
                worst = error, culprit = inputs;
        }
    }
    clReleaseKernel(kernel);
    return report(function, precision, worst, culprit);
}

static bool check_every_float(const struct function *function)
{
    static float results[COUNT][2];
    cl_kernel kernel = build(exhaustive_source, function, FLOAT);
    run(kernel, COUNT, &(struct array){results, sizeof results}, 1);
    clReleaseKernel(kernel);
    size_t worst = 0;
    for (size_t i = 0; i < COUNT; i++)
        if (results[i][0] > results[worst][0])
            worst = i;
    return report(function, FLOAT, results[worst][0], (struct inputs){.x = results[worst][1]});
}

static bool has_one_input(const struct function *function)
{
    return function->ulps[DOUBLE] > 0 && !strstr(function->expression, ", y") && !strstr(function->expression, ", n");
}

int main(int count, char **arguments)
{
    enum precision precision = HALF;
    bool exhaustive = count > 1 && strcmp(arguments[1], "exhaustive") == 0;
    while (count > 1 && precision < PRECISION_COUNT && strcmp(arguments[1], type_names[precision]) != 0)
        precision++;
    long rounds = count > 2 ? strtol(arguments[2], NULL, 10) : 1;
    check(count < 2 || rounds < 1 || (precision == PRECISION_COUNT && !exhaustive), "reading the arguments");

    cl_platform_id platform;
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);

    unsigned tested = 0, passed = 0;
    for (const struct function *function = functions; function < functions + function_count; function++) {
        bool wanted = count <= 3;
        for (int i = 3; i < count; i++)
            wanted |= strcmp(arguments[i], function->name) == 0;
        if (wanted && (exhaustive ? has_one_input(function) : function->ulps[precision] > 0)) {
            tested++;
            passed += exhaustive ? check_every_float(function) : check_samples(function, precision, rounds);
        }
    }
    return tested > 0 && passed == tested ? EXIT_SUCCESS : EXIT_FAILURE;
}
