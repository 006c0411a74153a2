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
    cl_program program = make_program("kernel void a(global int *p) { *p = V; } /* remark */\n"
                                      "kernel void b(global int *p) { *p = as_int(as_float(*p + 0x800000) / 2); }");
    assert_ok(clBuildProgram(program, 0, NULL, "-DV=50 -cl-denorms-are-zero", NULL, NULL));
    return binary_of(program);
}

TEST(a_binary_keeps_its_kernels_its_options_and_its_source)
{
    struct binary binary = make_binary();
    assert_non_null(memmem(binary.bytes, binary.size, "/* remark */", strlen("/* remark */")));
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
TEST(format_1_opens, "SOFTCL_CPU=sse2")
{
    cl_program executable = load_fixture("executable-1.bin");
    assert_ok(clBuildProgram(executable, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(result_of(executable, "k"), 1234);

    cl_program inputs[] = {load_fixture("object-1.bin"),
                           make_program("int helper(int); kernel void k(global int *p) { *p = helper(2); }")};
    assert_ok(clCompileProgram(inputs[1], 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    assert_int_equal(result_of(clLinkProgram(context, 0, NULL, "", 2, inputs, NULL, NULL, &status), "k"), 3000);
}
