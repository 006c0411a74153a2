/* What the default device accepts beyond the specification, and the strict profiles refuse. */
#include "tests/api/support.h"

#define STORE(value) "kernel void k(global int *out) { *out = " value "; }"
#define MARK "\xef\xbb\xbf"

static const struct liberty {
    const char *source;
    int value;
    const char *complaint;
} liberties[] = {
    {STORE("(*out + 5000000000UL) % 1000000007ULL"), 999999972, "program.cl:1:63: error: dividing or converting"},
    {STORE("(long long)(*out + 2.5f)"), 2, "over 64 bits"},
    {STORE("3; __asm__ volatile(\"\" ::: \"memory\")"), 3, "program.cl:1:44: error: inline assembly"},
    {STORE("0 < *out <= 0"), 1, "chained comparison"},
    {STORE("__builtin_cosf(*out)"), 1, "__builtin_cos is not supported"},
    {"int f(int a, int b) { return b ? f(b, a % b) : a; }" STORE("f(*out + 18, 12)"), 6, "recursion"},
    {"int u(void);" STORE("4; int never = 0; if (never) u()"), 4, "undefined function 'u'"},
};

static int result_of_build(cl_program program, const char *options)
{
    char log[4096] = "";
    if (clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS) {
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fail_msg("%s", log);
    }
    return result_of(program, "k");
}

static cl_program make_marked_files(void)
{
    const char *files[] = {MARK "#define V 3\r\n", "", MARK STORE("V")};
    return clCreateProgramWithSource(context, 3, files, NULL, NULL);
}

static cl_program make_padded_buffers(void)
{
    static const char first[] = "/* \0 */ constant char s[] = \"/*\", c = '\"'; // end\0 */ }{",
                      second[] = "\n" STORE("s[1]") "\0\0\xff#error";
    return clCreateProgramWithSource(context, 2, (const char *[]){first, second},
                                     (size_t[]){sizeof first, sizeof second}, NULL);
}

static cl_program binary_of(cl_program program)
{
    size_t bytes = NUMBER(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    unsigned char *binary = malloc(bytes);
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    program = clCreateProgramWithBinary(context, 1, &device, &bytes, (const unsigned char **)&binary, NULL, NULL);
    free(binary);
    return program;
}

TEST(the_default_device_takes_each_from_source_and_binary)
{
    for (const struct liberty *at = liberties; at < liberties + SCL_COUNT(liberties); at++) {
        cl_program program = make_program(at->source);
        assert_int_equal(result_of_build(program, ""), at->value);
        assert_int_equal(result_of_build(binary_of(program), ""), at->value);
    }
    assert_int_equal(result_of_build(make_marked_files(), "-Werror"), 3);
    assert_int_equal(result_of_build(make_padded_buffers(), "-Werror"), '*');

    char name[8];
    assert_ok(clGetKernelArgInfo(make_kernel(STORE("1")), 0, CL_KERNEL_ARG_NAME, sizeof name, name, NULL));
    assert_string_equal(name, "out");
}

TEST(a_chained_comparison_is_a_warning)
{
    assert_build_fails(make_program(STORE("0 < *out <= 0")), "-Werror", "chained comparison");
    assert_int_equal(result_of_build(make_program(STORE("0 < *out <= 0")), "-Werror -w"), 1);
}

static void assert_all_refused(void)
{
    for (const struct liberty *at = liberties; at < liberties + SCL_COUNT(liberties); at++)
        assert_build_fails(make_program(at->source), "", at->complaint);
    assert_build_fails(make_marked_files(), "", "U+FEFF");
    assert_build_fails(make_padded_buffers(), "", "error");
    assert_refused(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "-cl-kernel-arg-info",
                   clGetKernelArgInfo(make_kernel(STORE("1")), 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL));
}

TEST(the_minimal_profile_refuses_each, "SOFTCL_PROFILE=minimal")
{
    assert_all_refused();
}

TEST(a_version_profile_refuses_each, "SOFTCL_PROFILE=1.2")
{
    assert_all_refused();
}

static void assert_extensions_can_be_enabled(void)
{
    char names[8192], *source;
    size_t bytes;
    assert_ok(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof names, names, NULL));
    FILE *text = open_memstream(&source, &bytes);
    for (const char *name = strtok(names, " "); name; name = strtok(NULL, " "))
        fprintf(text, "#ifdef %s\n#pragma OPENCL EXTENSION %s : enable\n#endif\n", name, name);
    fputs("#define ON _Pragma(\"OPENCL EXTENSION cl_khr_subgroups : enable\")\nON " STORE("(half)2"), text);
    fclose(text);
    assert_int_equal(result_of_build(make_program(source), "-Werror"), 2);
    assert_int_equal(result_of_build(make_program(source), "-Werror -cl-std=CL3.0"), 2);
    free(source);
    assert_build_fails(make_program("#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n"
                                    "#pragma OPENCL EXTENSION cl_amd_printf : enable\n"),
                       "-Werror", "'cl_amd_printf' unknown");
}

TEST(an_extension_whose_macro_is_defined_can_be_enabled, "SOFTCL_EXTENSIONS=all")
{
    assert_extensions_can_be_enabled();
}

TEST(a_profile_allows_that_too, "SOFTCL_PROFILE=3.0")
{
    assert_extensions_can_be_enabled();
}
