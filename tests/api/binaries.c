/* Program binaries: they come back whole, from this release and from every earlier one, and damage is refused. */
#include "tests/api/support.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct binary {
    unsigned char *bytes;
    size_t size;
};

static struct binary binary_of(cl_program program)
{
    struct binary binary = {NULL, NUMBER(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES)};
    static unsigned char room[1 << 20];
    static size_t used_bytes;
    assert_true(used_bytes + binary.size < sizeof room);
    binary.bytes = room + used_bytes + 1; /* An odd address. */
    used_bytes += binary.size + 8;
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.bytes, &binary.bytes, NULL));
    return binary;
}

static cl_program load(struct binary binary)
{
    cl_int binary_status = 1;
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &binary.size,
                                                   (const unsigned char **)&binary.bytes, &binary_status, &status);
    assert_int_equal(binary_status, status);
    return program;
}

static cl_program load_fixture(const char *name)
{
    static unsigned char bytes[1 << 16];
    char path[4096];
    snprintf(path, sizeof path, SOURCE_FOLDER "/binaries/%s", name);
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    assert_true(file && fclose(file) == 0);
    return load((struct binary){bytes, size});
}

static struct binary make_binary(void)
{
    cl_program program = make_program("kernel void a(global int *p) { *p = V; }\n"
                                      "kernel void b(global int *p) { *p = as_int(as_float(*p + 0x800000) / 2); }");
    assert_ok(clBuildProgram(program, 0, NULL, "-DV=50 -cl-denorms-are-zero", NULL, NULL));
    return binary_of(program);
}

TEST(a_binary_keeps_its_kernels_and_its_options)
{
    struct binary binary = make_binary();
    cl_program program = load(binary);
    assert_refused(CL_INVALID_PROGRAM_EXECUTABLE, "no built", NOT_MADE(clCreateKernel(program, "a", &status)));
    assert_refused(CL_INVALID_BUILD_OPTIONS, "unknown", clBuildProgram(program, 0, NULL, "-x", NULL, NULL));
    assert_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(result_of(program, "a"), 50);
    assert_int_equal(result_of(program, "b"), 0);

    struct binary again = binary_of(program);
    assert_int_equal(again.size, binary.size);
    assert_memory_equal(again.bytes, binary.bytes, binary.size);
}

TEST(a_damaged_binary_is_refused_with_the_cause)
{
    struct binary binary = make_binary();
    assert_refused(CL_INVALID_BINARY, "cut short", NOT_MADE(load((struct binary){binary.bytes, binary.size - 1})));
    assert_refused(CL_INVALID_BINARY, "not a softcl", NOT_MADE(load((struct binary){binary.bytes, 31})));
    for (size_t at = 0; at < binary.size; at += at < 40 ? 1 : 1 + random_below(60)) {
        unsigned char bit = 1 << random_below(8);
        binary.bytes[at] ^= bit;
        const char *cause = at < 8    ? "not a softcl"
                            : at < 16 ? "later release"
                            : at < 24 ? "cannot be used"
                                      : "checksum";
        assert_refused(CL_INVALID_BINARY, cause, NOT_MADE(load(binary)));
        binary.bytes[at] ^= bit;
    }
}

TEST(code_that_llvm_cannot_read_fails_the_build)
{
    struct binary binary = make_binary();
    unsigned char *bitcode = memmem(binary.bytes, binary.size, "BC\xc0\xde", 4);
    assert_non_null(bitcode);
    memset(bitcode + 4, 0xff, 64);
    XXH64_hash_t checksum = XXH3_64bits(binary.bytes + 32, binary.size - 32);
    memcpy(binary.bytes + 24, &checksum, sizeof checksum);
    assert_refused(CL_BUILD_PROGRAM_FAILURE, "error: ", clBuildProgram(load(binary), 0, NULL, "", NULL, NULL));
}

/* Both were made from binaries/fixture.cl: built with -DKERNEL -DHELPER, and compiled with -DHELPER. */
static void assert_fixtures_open(const char *executable_name, const char *object_name)
{
    cl_program executable = load_fixture(executable_name);
    assert_ok(clBuildProgram(executable, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(result_of(executable, "k"), 1234);

    cl_program inputs[] = {load_fixture(object_name),
                           make_program("int helper(int); kernel void k(global int *p) { *p = helper(2); }")};
    assert_ok(clCompileProgram(inputs[1], 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    cl_program linked = clLinkProgram(context, 0, NULL, "", 2, inputs, NULL, NULL, &status);
    assert_int_equal(result_of(linked, "k"), 3000);

    cl_program again = load(binary_of(linked));
    assert_ok(clBuildProgram(again, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(result_of(again, "k"), 3000);
}

TEST(every_format_opens, "SOFTCL_CPU=sse2")
{
    assert_fixtures_open("executable-1.bin", "object-1.bin");
    assert_fixtures_open("executable-2.bin", "object-2.bin");
}

TEST(every_format_opens_under_another_profile, "SOFTCL_PROFILE=minimal")
{
    assert_fixtures_open("executable-1.bin", "object-1.bin");
    assert_fixtures_open("executable-2.bin", "object-2.bin");
}

static bool holds(struct binary binary, const char *text)
{
    return memmem(binary.bytes, binary.size, text, strlen(text));
}

static cl_program compile_with_header(const char *source, const char *options)
{
    cl_program header = make_program("// header's remark\nstatic int one(void) { return 1; }"),
               unit = make_program(source);
    assert_ok(clCompileProgram(unit, 0, NULL, options, 1, &header, (const char *[]){"secret/one.h"}, NULL, NULL));
    return unit;
}

TEST(only_a_unit_that_is_compiled_with_g_leaves_its_text)
{
    cl_program units[] = {
        compile_with_header(
            "#include <secret/one.h>\n#line 7 \"/secret/b.cl\"\nint two(void) { return 2 * one(); } // remark",
            "-s /secret/a.cl -I /secret -D UNUSED=secret"),
        compile_with_header("int two(void); kernel void k(global int *p) { *p = two(); } // open to all", "-g")};
    struct binary object = binary_of(units[0]);
    assert_false(holds(object, "remark") || holds(object, "secret") || holds(object, "return"));

    cl_program linked = clLinkProgram(context, 0, NULL, "", 2, units, NULL, NULL, &status);
    struct binary whole = binary_of(linked);
    assert_true(holds(whole, "// open to all") && holds(whole, "header's remark"));
    assert_false(holds(whole, "// remark") || holds(whole, "/secret"));
    assert_int_equal(result_of(linked, "k"), 2);
}

TEST(the_name_of_a_lambda_or_an_unnamed_struct_holds_no_path)
{
    cl_program program = make_program("template <typename F> int call(F f) { return f(); }\n"
                                      "kernel void k(global int *p) { *p = call([] { return 3; }); }");
    assert_ok(clBuildProgram(program, 0, NULL, "-cl-std=CLC++2021 -s /secret/a.cl", NULL, NULL));
    assert_false(holds(binary_of(program), "secret"));

    program = make_program("#line 1 \"/secret/a.cl\"\nkernel void k(global struct { int x; } *p) { p->x = 1; }");
    assert_ok(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    assert_false(holds(binary_of(program), "secret"));
}
