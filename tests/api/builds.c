/* Building programs: source as people save it, options as they write them, rebuilding, callbacks and linking. */
#include "tests/api/support.h"

#include <sys/stat.h>
#include <unistd.h>

#define STORE(value) "kernel void k(global int *out) { *out = " value "; }"

static const char *log_of(cl_program program)
{
    static char log[1 << 16];
    assert_ok(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    return log;
}

static cl_long build_number(cl_program program, cl_device_id on, cl_program_build_info query)
{
    cl_int number;
    assert_ok(clGetProgramBuildInfo(program, on, query, sizeof number, &number, NULL));
    return number;
}

static int result_of_build(cl_program program, const char *options)
{
    if (clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS)
        fail_msg("%s", log_of(program));
    return result_of(program, "k");
}

static int evaluate(const char *source, const char *options)
{
    return result_of_build(make_program(source), options);
}

static void assert_fails_with(cl_program program, const char *options, const char *complaint)
{
    assert_refused(CL_BUILD_PROGRAM_FAILURE, "build log", clBuildProgram(program, 0, NULL, options, NULL, NULL));
    assert_int_equal(build_number(program, device, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
    if (!strstr(log_of(program), complaint))
        fail_msg("the log lacks \"%s\": %s", complaint, log_of(program));
}

static cl_program make_sized_program(const char *source, size_t bytes)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, &bytes, &status);
    assert_ok(status);
    return program;
}

static cl_program compiled(const char *source, const char *options)
{
    cl_program program = make_program(source);
    assert_ok(clCompileProgram(program, 0, NULL, options, 0, NULL, NULL, NULL, NULL));
    return program;
}

static cl_program linked(const char *options, cl_program first, cl_program second)
{
    return clLinkProgram(context, 0, NULL, options, second ? 2 : 1, (cl_program[]){first, second}, NULL, NULL, &status);
}

TEST(source_is_taken_as_editors_save_it)
{
    assert_int_equal(evaluate("\xef\xbb\xbf#define SUM 1 + \\\r\n 2\r\n\r\n" STORE("SUM + 10 * __LINE__") "// end", ""),
                     43);
    assert_int_equal(evaluate("// 20 \xb0\n/* \xc4\xe3 \xff */\n" STORE("7"), "-Werror"), 7);
    static const char with_nul[] = STORE("8");
    assert_int_equal(result_of_build(make_sized_program(with_nul, sizeof with_nul), "-Werror"), 8);

    static const char wide[] = "\xff\xfek\0e\0r\0n\0e\0l\0";
    assert_fails_with(make_sized_program(wide, sizeof wide), "", "UTF-16");
}

TEST(strings_join_with_nothing_between)
{
    const char *strings[] = {"kernel void k(glo", "bal int *out) { *out = 12JUNK", "", "34; }"};
    cl_program program = clCreateProgramWithSource(context, 4, strings, (size_t[]){0, 25, 0, 0}, &status);
    char text[64];
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof text, text, NULL));
    assert_string_equal(text, STORE("1234"));
    assert_int_equal(result_of_build(program, NULL), 1234);
}

TEST(options_keep_their_quotes_blanks_and_punctuation)
{
    static const struct {
        const char *options;
        int value;
    } cases[] = {
        {"-DV", 1},
        {" \t-D\nV=2\r\n", 2},
        {"-D V=\"1 + 2\"", 3},
        {"-D \"V=2 + 2\"", 4},
        {"-D 'V=2 + 3'", 5},
        {"-DV=3\\ +\\ 3", 6},
        {"-DV=sizeof(\\\"abcdef\\\")", 7},
        {"\"-DV=sizeof(\\\"a b c d\\\")\"", 8},
        {"-DV='\\t'", 9},
        {"-D F(x,y)=x##y -D V=F(1,0)", 10},
        {"-DV=1 -UV -DV=11 -cl-mad-enable -cl-strict-aliasing -g -w", 11},
        {"-DV=sizeof(1.0)*3 -cl-single-precision-constant", 12},
        {"-DV=12+__FAST_RELAXED_MATH__ -cl-fast-relaxed-math", 13},
        {"-DV='7 + 7'", 14},
        {"-D V='sizeof(\"fourteen bytes\")'", 15},
        {"-DV=' '", 32},
        {"-DV='\"'+1", 35},
        {"-DV='\\x41'", 65},
    };
    for (size_t i = 0; i < SCL_COUNT(cases); i++)
        assert_int_equal(evaluate(STORE("V"), cases[i].options), cases[i].value);
}

TEST(invalid_options_are_named_in_the_log)
{
    static const char *const cases[][2] = {
        {"-cl-finite", "unknown option: -cl-finite"},
        {"-Xclang", "unknown option"},
        {"-create-library", "unknown"},
        {"-w -D", "lacks its value"},
        {"-I \"\" -w", "lacks its value"},
        {"-DV=\"1", "not closed"},
        {"-cl-std=CL1.3", "CL1.3"},
    };
    cl_program program = make_program(STORE("1"));
    for (size_t i = 0; i < SCL_COUNT(cases); i++) {
        assert_refused(CL_INVALID_BUILD_OPTIONS, cases[i][1],
                       clBuildProgram(program, 0, NULL, cases[i][0], NULL, NULL));
        assert_non_null(strstr(log_of(program), cases[i][1]));
    }
}

TEST(other_drivers_options_get_a_warning)
{
    cl_program program = make_program(STORE("3"));
    assert_ok(clBuildProgram(program, 0, NULL, "-cl-nv-maxrregcount=32 -O3 -Werror", NULL, NULL));
    assert_string_equal(log_of(program),
                        "warning: the option -cl-nv-maxrregcount=32 is for another driver, and has no effect\n"
                        "warning: the option -O3 is for another driver, and has no effect\n");
    assert_ok(clBuildProgram(program, 0, NULL, "-fno-bin-source -w", NULL, NULL));
    assert_string_equal(log_of(program), "");
    assert_int_equal(result_of(program, "k"), 3);
    assert_non_null(strstr(log_of(linked("-cl-intel-greater-than-4GB-buffer-required", compiled(STORE("3"), ""), NULL)),
                           "for another driver"));
    assert_build_fails(make_program("void f(void) { int idle; }"), "-Wall -Werror", "unused variable");
}

TEST(include_folders_come_before_the_working_folder)
{
    char scratch[] = "/tmp/softcl-test-XXXXXX";
    assert_true(mkdtemp(scratch) && chdir(scratch) == 0 && mkdir("it's -D here", 0700) == 0);
    const char *const files[] = {"it's -D here/value.h", "value.h"};
    for (int i = 0; i < 2; i++) {
        FILE *file = fopen(files[i], "w");
        int length = file ? fprintf(file, "#define V %d\n", i + 1) : 0;
        assert_true(file && fclose(file) == 0 && length > 0);
    }
    assert_int_equal(evaluate("#include \"value.h\"\n" STORE("V"), "-I absent -I\"it's -D here\""), 1);
    assert_int_equal(evaluate("#include \"value.h\"\n" STORE("V"), ""), 2);
    assert_fails_with(make_program("#include \"/dev/zero\"\n"), "", "/dev/zero");
    assert_true(unlink(files[0]) == 0 && unlink(files[1]) == 0 && rmdir("it's -D here") == 0 && rmdir(scratch) == 0);
}

TEST(the_log_is_clangs_and_empty_for_clean_code)
{
    assert_fails_with(make_program("\n" STORE("nothing")), "", "program.cl:2:41: error: use of undeclared identifier");
    cl_program clean = make_program("double16 twice(double16 x) { return x + x; }\n" STORE("twice(2.0).sf"));
    assert_int_equal(result_of_build(clean, ""), 4);
    assert_string_equal(log_of(clean), "");

    cl_program lax = make_program("int get(global float *p) { return 5; }\n" STORE("get(out)"));
    assert_int_equal(result_of_build(lax, ""), 5);
    assert_non_null(strstr(log_of(lax), "warning: incompatible pointer types"));
    assert_int_equal(result_of_build(lax, "-w"), 5);
    assert_string_equal(log_of(lax), "");
    assert_fails_with(lax, "-Werror", "error: incompatible pointer types");
}

TEST(the_compiler_cannot_be_told_to_crash)
{
    assert_int_equal(evaluate("#pragma clang __debug crash\n#pragma clang __debug llvm_fatal_error\n" STORE("3"), ""),
                     3);
}

TEST(a_profile_sets_the_language, "SOFTCL_PROFILE=1.1")
{
    assert_int_equal(evaluate(STORE("__OPENCL_C_VERSION__ + 1000 * __OPENCL_VERSION__"), ""), 110110);
    assert_fails_with(make_program(STORE("1")), "-cl-std=CL1.2", "does not support OpenCL C 1.2");
    assert_fails_with(make_program(STORE("popcount(3)")), "", "popcount");
}

TEST(a_profile_sets_the_features, "SOFTCL_PROFILE=minimal")
{
    assert_fails_with(make_program("kernel void k(global double *p) { *p = 1; }"), "-cl-std=CL3.0", "double");
    assert_fails_with(make_program("kernel void k(image2d_t image) {}"), "", "this device has no image2d_t");
    assert_fails_with(make_program("constant char table[65537] = {1};"), "", "a constant variable takes 65537 bytes");
    assert_int_equal(evaluate("#ifndef __IMAGE_SUPPORT__\n" STORE("1") "\n#endif", ""), 1);
}

TEST(a_launch_outlives_its_kernel_and_a_rebuild)
{
    cl_program program = make_program(STORE("V"));
    assert_ok(clBuildProgram(program, 0, NULL, "-DV=1", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", &status);
    cl_mem buffer = make_buffer(0, sizeof(int), NULL);
    cl_event gate = make_user_event();
    cl_command_queue other = make_queue(0);
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    assert_ok(clEnqueueTask(other, kernel, 1, &gate, NULL));
    assert_ok(clReleaseKernel(kernel));

    assert_fails_with(program, "", "undeclared identifier 'V'");
    assert_int_equal(result_of_build(program, "-DV=2"), 2);
    assert_ok(clReleaseProgram(program));
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ok(clFinish(other));
    int value;
    read_buffer(buffer, sizeof value, &value);
    assert_int_equal(value, 1);
}

struct notice {
    atomic_int count;
    cl_long status;
};

static void CL_CALLBACK notice_build(cl_program program, void *argument)
{
    struct notice *notice = argument;
    cl_build_status seen = CL_BUILD_NONE;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof seen, &seen, NULL);
    notice->status = seen;
    notice->count++;
}

TEST(a_callback_sees_how_the_build_ended)
{
    struct notice notice = {0};
    cl_program program = make_program(STORE("V"));
    assert_ok(clBuildProgram(program, 0, NULL, "", notice_build, &notice));
    await_count(&notice.count, 1);
    assert_int_equal(notice.status, CL_BUILD_ERROR);

    assert_ok(clBuildProgram(program, 0, NULL, "-DV=4", notice_build, &notice));
    assert_int_equal(result_of(program, "k"), 4);
    await_count(&notice.count, 2);
    assert_int_equal(notice.status, CL_BUILD_SUCCESS);

    assert_ok(clBuildProgram(program, 0, NULL, "-DV=5", notice_build, &notice));
    assert_ok(clReleaseProgram(program));
    await_count(&notice.count, 3);
    assert_int_equal(notice.status, CL_BUILD_SUCCESS);
}

TEST(queries_about_what_a_build_makes_wait_for_it, "SOFTCL_CACHE=off")
{
    struct notice notice = {0};
    cl_program program = make_program(STORE("V"));
    assert_ok(clBuildProgram(program, 0, NULL, "-DV=1", notice_build, &notice));
    assert_true(NUMBER(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES) > 0);
    assert_ok(clBuildProgram(program, 0, NULL, "-DV=2", notice_build, &notice));
    assert_int_equal(NUMBER(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 1);
    await_count(&notice.count, 2);
}

TEST(embedded_headers_are_found_by_name_and_the_first_counts)
{
    cl_program program = make_program("#include \"util/a.h\"\n#include <b.h>\n" STORE("A + B + C"));
    const char *names[] = {"util/a.h", "util/c.h", "b.h", "b.h"};
    cl_program headers[] = {make_program("#include \"c.h\"\n#define A 1"), make_program("#define C 300"),
                            make_program("#define B 20"), make_program("#error the second")};
    assert_ok(clCompileProgram(program, 0, NULL, "", 4, headers, names, NULL, NULL));
    assert_int_equal(result_of(linked("", program, NULL), "k"), 321);
}

TEST(units_link_through_a_library_and_keep_their_own_statics)
{
#define SHARED "inline int same(void) { return 1000; } static int own(void) { return OWN; } extern constant int base;"
    cl_program library = linked("-create-library -enable-link-options",
                                compiled(SHARED "int f(void) { return own() + same() + base; }", "-DOWN=1"),
                                compiled("constant int base = 20;", ""));
    assert_int_equal(build_number(library, device, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_program user = compiled(SHARED "int f(void);" STORE("f() + own() + same()"), "-DOWN=300");
    assert_int_equal(result_of(linked("-cl-fast-relaxed-math", user, library), "k"), 2321);

    cl_program failed = linked("", user, NULL);
    assert_int_equal(status, CL_LINK_PROGRAM_FAILURE);
    assert_non_null(strstr(log_of(failed), "undefined function 'f'"));
    failed = linked("", library, library);
    assert_int_equal(status, CL_LINK_PROGRAM_FAILURE);
    assert_non_null(strstr(log_of(failed), "multiply defined"));
}

TEST(each_unit_keeps_its_own_inline_functions)
{
    cl_program first = compiled("inline int h(void) { return 1; } int g(void);" STORE("10 * g() + h()"), "");
    cl_program second = compiled("inline int h(void) { return 2; } int g(void) { return h(); }", "");
    assert_int_equal(result_of(linked("", first, second), "k"), 21);
}

TEST(a_link_refuses_a_call_that_does_not_suit_the_definition)
{
    static const char *const definitions[] = {"double g(float x) { return x; }", "float g(int x) { return x; }",
                                              "float g(float x, float y) { return y; }"};
    cl_program caller = compiled("float g(float);" STORE("g(2)"), "");
    for (size_t i = 0; i < SCL_COUNT(definitions); i++) {
        cl_program failed = linked("", caller, compiled(definitions[i], ""));
        assert_int_equal(status, CL_LINK_PROGRAM_FAILURE);
        assert_non_null(strstr(log_of(failed), "other types than the definition of function 'g'"));
    }
}

TEST(a_link_names_the_line_of_what_it_refuses)
{
    cl_program failed = linked("", compiled("int g(void);\n" STORE("g()"), "-s first.cl"),
                               compiled("int h(void);\n\nint g(void) { return h(); }", "-s second.cl"));
    assert_int_equal(status, CL_LINK_PROGRAM_FAILURE);
    assert_string_equal(log_of(failed), "second.cl:3:22: error: undefined function 'h'\n");
}

TEST(a_refusal_does_not_repeat_the_warnings)
{
    cl_program program = make_program("#warning once\nint g(void);" STORE("g()"));
    assert_fails_with(program, "", "program.cl:2:53: error: undefined function 'g'\n");
    assert_null(strstr(strstr(log_of(program), "warning: once") + 1, "warning: once"));
}

TEST(a_link_folds_across_units)
{
    cl_program user = compiled("int is_on(void), absent(void);" STORE("is_on() ? absent() : 3"), "");
    assert_int_equal(result_of(linked("", user, compiled("int is_on(void) { return 0; }", "")), "k"), 3);
}

TEST(units_of_different_languages_pass_pointers)
{
    cl_program user = compiled("int *next(int *); int set(int *);" STORE("0; int a[2]; set(a); *out = *next(a)"), "");
    cl_program helper = compiled("int *next(int *p) { return p + 1 + get_global_id(0); }"
                                 "void set(int *p) { p[1] = 5 + get_local_id(0); }",
                                 "-cl-std=CL2.0");
    assert_int_equal(result_of(linked("", user, helper), "k"), 5);
}

TEST(an_overload_from_another_unit_adds_to_the_built_ins_or_replaces_one)
{
#define OVERLOAD "__attribute__((overloadable))"
    cl_program user = compiled(OVERLOAD "int fabs(int);" OVERLOAD "float cbrt(float);" STORE(
                                   "8 * fabs(*out - 0.25f) + fabs(-10); cbrt(1.0f); extern int calls; *out += calls"),
                               "-cl-std=CL2.0");
    cl_program helper = compiled("int calls;" OVERLOAD "int fabs(int a) { return fabs(a / 4.0f) * 4; }" OVERLOAD
                                 "float cbrt(float a) { calls += 100 * cbrt((float2)a).x; return a; }",
                                 "-cl-std=CL2.0 -w");
    assert_int_equal(result_of(linked("", user, helper), "k"), 112);
}

TEST(a_linked_program_flushes_only_if_every_unit_allows_it)
{
    const char *flush = "-cl-denorms-are-zero", *helper = "float half_of(volatile float x) { return x / 2; }";
    cl_program user = compiled("float half_of(float);" STORE("as_int(half_of(as_float(*out + 0x800000)))"), flush);
    assert_int_equal(result_of(linked("", user, compiled(helper, "")), "k"), 0x400000);
    assert_int_equal(result_of(linked("", user, compiled(helper, flush)), "k"), 0);
    assert_int_equal(result_of(linked(flush, user, compiled(helper, "")), "k"), 0);
}

TEST(each_device_has_its_own_build, "SOFTCL_DEVICES=2")
{
    cl_device_id devices[2];
    assert_ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    context = clCreateContext(NULL, 2, devices, NULL, NULL, &status);
    cl_program program = make_program("kernel void k(global TYPE *out) { *out = V; }");
    assert_ok(clBuildProgram(program, 1, &devices[1], "-DTYPE=int -DV=2", NULL, NULL));
    assert_int_equal(build_number(program, devices[0], CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
    assert_ok(clBuildProgram(program, 1, &devices[0], "-DTYPE=int -DV=1", NULL, NULL));
    for (int i = 0; i < 2; i++) {
        device = devices[i];
        queue = make_queue(0);
        assert_int_equal(result_of(program, "k"), i + 1);
    }
    assert_ok(clBuildProgram(program, 1, &devices[0], "-DTYPE=float -DV=1", NULL, NULL));
    assert_refused(CL_INVALID_KERNEL_DEFINITION, "differs", NOT_MADE(clCreateKernel(program, "k", &status)));
}

TEST(constructors_in_cxx_are_no_kernels)
{
    cl_program program = make_program("struct one { int x; one() : x(max(1, 0)) {} } it;" STORE("it.x"));
    assert_ok(clBuildProgram(program, 0, NULL, "-cl-std=CLC++", NULL, NULL));
    assert_int_equal(NUMBER(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 1);
    assert_int_equal(result_of(program, "k"), 1);
}
