/* Programs in SPIR-V: making, linking and storing them, and what is refused. tests/kernels/spirv has what they do. */
#include "tests/api/support.h"

#include <spirv-tools/libspirv.h>

#define CAPABILITIES "OpCapability Addresses OpCapability Kernel OpCapability Linkage "
#define MODEL "OpMemoryModel Physical64 OpenCL "
#define ENTRY "OpEntryPoint Kernel %k \"k\" "
#define TYPES                                                                                                          \
    "%void = OpTypeVoid %int = OpTypeInt 32 0 %pointer = OpTypePointer CrossWorkgroup %int "                           \
    "%signature = OpTypeFunction %void %pointer %giver = OpTypeFunction %int %seven = OpSpecConstant %int 7 "
#define KERNEL(body)                                                                                                   \
    "%k = OpFunction %void None %signature %out = OpFunctionParameter %pointer %start = OpLabel " body                 \
    " OpReturn OpFunctionEnd "
#define STORE_SEVEN KERNEL("OpStore %out %seven")
#define PLAIN CAPABILITIES MODEL ENTRY "OpName %out \"out\" OpDecorate %seven SpecId 3 " TYPES STORE_SEVEN

struct module {
    cl_uint words[1024];
    size_t bytes;
};

static struct module assemble(const char *text)
{
    spv_context tools = spvContextCreate(SPV_ENV_UNIVERSAL_1_2);
    spv_binary binary = NULL;
    assert_int_equal(spvTextToBinary(tools, text, strlen(text), &binary, NULL), SPV_SUCCESS);
    struct module module = {.bytes = binary->wordCount * sizeof(cl_uint)};
    memcpy(module.words, binary->code, module.bytes);
    spvBinaryDestroy(binary);
    spvContextDestroy(tools);
    return module;
}

static cl_program make_from(const struct module *module)
{
    cl_program program = clCreateProgramWithIL(context, module->words, module->bytes, &status);
    assert_ok(status);
    return program;
}

static cl_program make_il(const char *text)
{
    struct module module = assemble(text);
    return make_from(&module);
}

static int build_and_run(cl_program program)
{
    assert_ok(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    return result_of(program, "k");
}

static void assert_fails(cl_program program, const char *reason, const char *instruction)
{
    char log[1024];
    assert_int_equal(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_ok(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    if (!strstr(log, reason) || !strstr(log, instruction))
        fail_msg("the log lacks \"%s\" or \"%s\":\n%s", reason, instruction, log);
}

TEST(a_program_gives_back_its_module_and_describes_its_arguments)
{
    struct module module = assemble(PLAIN), copy;
    cl_program program = make_from(&module);
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_IL, sizeof copy.words, copy.words, &copy.bytes));
    assert_int_equal(copy.bytes, module.bytes);
    assert_memory_equal(copy.words, module.words, module.bytes);
    assert_int_equal(build_and_run(program), 7);

    char text[16];
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    assert_refused(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "-cl-kernel-arg-info",
                   clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
    program = make_from(&module);
    assert_ok(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    kernel = clCreateKernel(program, "k", NULL);
    assert_ok(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
    assert_string_equal(text, "out");
    assert_ok(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
    assert_string_equal(text, "int*");
}

TEST(a_constant_keeps_its_last_value_through_builds_and_binaries)
{
    cl_program program = make_il(PLAIN);
    assert_ok(clSetProgramSpecializationConstant(program, 3, sizeof(int), &(int){8}));
    assert_ok(clSetProgramSpecializationConstant(program, 3, sizeof(int), &(int){9}));
    assert_int_equal(build_and_run(program), 9);
    assert_int_equal(build_and_run(program), 9);

    size_t bytes = NUMBER(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    const unsigned char *binary = malloc(bytes);
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    assert_int_equal(build_and_run(clCreateProgramWithBinary(context, 1, &device, &bytes, &binary, NULL, NULL)), 9);
    free((void *)binary);
}

TEST(modules_link_with_opencl_c)
{
    cl_program parts[] = {make_il(CAPABILITIES MODEL ENTRY
                                  "OpDecorate %give LinkageAttributes \"give\" Import " TYPES
                                  "%give = OpFunction %int None %giver OpFunctionEnd " KERNEL(
                                      "%given = OpFunctionCall %int %give OpStore %out %given")),
                          make_program("int give(void) { return 42; } kernel void k(global int *);"
                                       "kernel void caller(global int *p) { k(p); ++*p; }")};
    assert_fails(parts[0], "undefined function", "give");
    for (size_t i = 0; i < SCL_COUNT(parts); i++)
        assert_ok(clCompileProgram(parts[i], 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    cl_program linked = clLinkProgram(context, 0, NULL, "", 2, parts, NULL, NULL, &status);
    assert_ok(status);
    assert_int_equal(result_of(linked, "k"), 42);
    assert_int_equal(result_of(linked, "caller"), 43);
}

TEST(a_function_may_have_more_parameters_than_spirv_guarantees)
{
    char text[4096] = CAPABILITIES MODEL ENTRY TYPES "%wide = OpTypeFunction %void", *end = text + strlen(text);
    for (int i = 0; i < 300; i++)
        end = stpcpy(end, " %int");
    stpcpy(end, " " STORE_SEVEN);
    assert_int_equal(build_and_run(make_il(text)), 7);
}

TEST(calls_check_their_arguments)
{
    struct module module = assemble(PLAIN);
    cl_uint *words = module.words;
    assert_refused(CL_INVALID_VALUE, "cut short", NOT_MADE(clCreateProgramWithIL(context, words, 24, &status)));

    cl_program program = make_from(&module);
    assert_refused(CL_INVALID_SPEC_ID, "id 4", clSetProgramSpecializationConstant(program, 4, 4, words));
    assert_refused(CL_INVALID_VALUE, "spec_size (8)", clSetProgramSpecializationConstant(program, 3, 8, words));
    assert_refused(CL_INVALID_VALUE, "spec_value", clSetProgramSpecializationConstant(program, 3, 4, NULL));

    words[1] = 0x10700;
    assert_refused(CL_INVALID_VALUE, "version", NOT_MADE(clCreateProgramWithIL(context, words, module.bytes, &status)));
}

TEST(a_lesser_device_takes_no_module, "SOFTCL_PROFILE=minimal")
{
    struct module module = assemble(PLAIN);
    assert_refused(CL_INVALID_OPERATION, "intermediate language",
                   NOT_MADE(clCreateProgramWithIL(context, module.words, module.bytes, &status)));
    assert_refused(CL_INVALID_OPERATION, "intermediate language",
                   clSetProgramSpecializationConstant(make_program(""), 0, 4, module.words));
}

TEST(a_strict_profile_takes_only_what_it_lists_and_the_validator_accepts, "SOFTCL_PROFILE=3.0")
{
    assert_int_equal(build_and_run(make_il(PLAIN)), 7);
    assert_fails(make_il(CAPABILITIES MODEL ENTRY TYPES "%again = OpTypeInt 32 0 " STORE_SEVEN), "invalid SPIR-V",
                 "OpTypeInt");
    assert_fails(make_il("OpCapability Matrix " PLAIN), "lacks a capability", "OpCapability Matrix");
    assert_fails(make_il(CAPABILITIES "OpExtension \"SPV_KHR_ray_query\" " MODEL ENTRY TYPES STORE_SEVEN),
                 "does not support SPV_KHR_ray_query", "OpExtension");
}

#define OTHER_ENTRY "OpEntryPoint Kernel %other \"other\" "
#define OTHER(body)                                                                                                    \
    "%other = OpFunction %void None %signature %to = OpFunctionParameter %pointer %begin = OpLabel " body              \
    " OpReturn OpFunctionEnd "

static void assert_only_other_fails(const char *text, const char *reason)
{
    char log[2048];
    cl_program program = make_il(text);
    assert_int_equal(build_and_run(program), 7);
    assert_ok(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    if (!strstr(log, "warning: kernel 'other' cannot run") || !strstr(log, reason))
        fail_msg("the log lacks \"%s\":\n%s", reason, log);

    cl_kernel kernel = clCreateKernel(program, "other", NULL);
    cl_mem out = clCreateBuffer(context, 0, sizeof(int), NULL, NULL);
    cl_event event;
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out));
    assert_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &event));
    assert_int_equal(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    clFinish(queue);
    assert_ok(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    assert_non_null(strstr(log, "error: "));
    assert_non_null(strstr(strstr(log, "error: "), reason));
}

TEST(what_the_device_lacks_fails_only_the_kernels_that_reach_it, "SOFTCL_LOG=")
{
    assert_only_other_fails(CAPABILITIES MODEL ENTRY OTHER_ENTRY TYPES STORE_SEVEN
                            "%give = OpFunction %int None %giver %first = OpLabel %slope = OpDPdx %int %seven "
                            "OpReturnValue %slope OpFunctionEnd " OTHER("%given = OpFunctionCall %int %give"),
                            "OpDPdx");
    assert_only_other_fails(
        CAPABILITIES MODEL ENTRY OTHER_ENTRY TYPES
        "%matrix = OpTypeMatrix %int 2 "
        "%zero = OpConstantNull %matrix " STORE_SEVEN OTHER("%part = OpCompositeExtract %int %zero 0"),
        "OpTypeMatrix");
    assert_only_other_fails(
        CAPABILITIES MODEL ENTRY OTHER_ENTRY TYPES STORE_SEVEN OTHER("!0x31f3f %int %new OpStore %to %new"),
        "opcode 7999");
    assert_only_other_fails(CAPABILITIES MODEL ENTRY OTHER_ENTRY
                            "OpExecutionMode %other SubgroupSize 3 " TYPES STORE_SEVEN OTHER(""),
                            "sub-groups of 3");
    assert_only_other_fails(
        CAPABILITIES MODEL ENTRY OTHER_ENTRY
        "OpDecorate %give LinkageAttributes \"llvm.ctpop.i32\" Import " TYPES
        "%give = OpFunction %int None %giver OpFunctionEnd " STORE_SEVEN OTHER("%given = OpFunctionCall %int %give"),
        "llvm.ctpop.i32");
    assert_fails(make_il(CAPABILITIES MODEL ENTRY TYPES KERNEL("%slope = OpDPdx %int %seven")), "error: kernel 'k'",
                 "OpDPdx");
}

TEST(a_kernel_may_require_a_number_of_sub_groups)
{
    cl_program program =
        make_il(CAPABILITIES MODEL ENTRY "OpExecutionMode %k SubgroupsPerWorkgroup 3 " TYPES STORE_SEVEN);
    assert_ok(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem out = clCreateBuffer(context, 0, sizeof(int), NULL, NULL);
    size_t count;
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out));
    assert_ok(
        clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, 0, NULL, sizeof count, &count, NULL));
    assert_int_equal(count, 3);
    assert_refused(CL_INVALID_WORK_GROUP_SIZE, "3 sub-groups",
                   clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){32}, &(size_t){32}, 0, NULL, NULL));
    assert_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){33}, &(size_t){33}, 0, NULL, NULL));
    assert_ok(clFinish(queue));
}

typedef cl_int variable_read(cl_command_queue, cl_program, const char *, cl_bool, size_t, size_t, void *, cl_uint,
                             const cl_event *, cl_event *);
typedef cl_int variable_write(cl_command_queue, cl_program, const char *, cl_bool, size_t, size_t, const void *,
                              cl_uint, const cl_event *, cl_event *);

static cl_int transfer(const char *verb, cl_program program, const char *name, size_t offset, int *value)
{
    char function[64];
    snprintf(function, sizeof function, "clEnqueue%sGlobalVariableINTEL", verb);
    void *call = clGetExtensionFunctionAddressForPlatform(platform, function);
    assert_non_null(call);
    if (!strcmp(verb, "Read"))
        return ((variable_read *)call)(queue, program, name, CL_TRUE, sizeof *value, offset, value, 0, NULL, NULL);
    return ((variable_write *)call)(queue, program, name, CL_TRUE, sizeof *value, offset, value, 0, NULL, NULL);
}

TEST(the_host_reads_and_writes_variables_by_name)
{
    /* The numbers are OpDecorate, the two numbers of HostAccessINTEL, and the names "one" and "two". */
    cl_program parts[] = {
        make_program("static global int hidden = 1; global int pair[2] = {2, 3};"
                     "kernel void sum(global int *p) { *p = hidden++ + pair[0] + pair[1]; }"),
        make_il(CAPABILITIES MODEL ENTRY
                "OpNop !0x50047 %used !6147 !2 !0x656e6f "
                "OpNop !0x50047 %idle !6188 !3 !0x6f7774 " TYPES
                "%used = OpVariable %pointer CrossWorkgroup %idle = OpVariable %pointer CrossWorkgroup %seven " KERNEL(
                    "%old = OpLoad %int %used OpStore %out %old OpStore %used %seven"))};
    int value = 40;
    assert_refused(CL_INVALID_PROGRAM_EXECUTABLE, "not been built", transfer("Read", parts[0], "pair", 0, &value));
    for (size_t i = 0; i < SCL_COUNT(parts); i++)
        assert_ok(clCompileProgram(parts[i], 0, NULL, "-cl-std=CL3.0", 0, NULL, NULL, NULL, NULL));
    cl_program program = clLinkProgram(context, 0, NULL, "", 2, parts, NULL, NULL, &status);
    assert_ok(status);
    assert_ok(transfer("Write", program, "one", 0, &value));
    assert_ok(transfer("Write", program, "pair", sizeof(int), &value));
    assert_int_equal(result_of(program, "k"), 40);
    assert_int_equal(result_of(program, "sum"), 43);
    assert_ok(transfer("Read", program, "one", 0, &value));
    assert_int_equal(value, 7);
    value = 0;
    assert_ok(transfer("Read", program, "two", 0, &value));
    assert_int_equal(value, 7);

    assert_refused(CL_INVALID_ARG_VALUE, "hidden", transfer("Read", program, "hidden", 0, &value));
    assert_refused(CL_INVALID_VALUE, "8 bytes", transfer("Write", program, "pair", 5, &value));
    assert_refused(CL_INVALID_VALUE, "8 bytes", transfer("Write", program, "pair", SIZE_MAX, &value));
    assert_refused(CL_INVALID_VALUE, "name", transfer("Read", program, NULL, 0, &value));
    assert_refused(CL_INVALID_VALUE, "ptr", transfer("Read", program, "pair", 0, NULL));
}

TEST(a_refusal_names_the_instruction)
{
    assert_fails(make_il(CAPABILITIES "OpMemoryModel Physical32 OpenCL " ENTRY TYPES STORE_SEVEN), "Physical64",
                 "OpMemoryModel Physical32");
    assert_fails(make_il(CAPABILITIES MODEL ENTRY TYPES KERNEL("%sum = OpFAdd %int %seven %seven")), "invalid SPIR-V",
                 "OpFAdd");
    assert_fails(make_il(CAPABILITIES MODEL ENTRY TYPES "%sum = OpSpecConstantOp %int FAdd %seven %seven " STORE_SEVEN),
                 "wrong type", "OpSpecConstantOp %uint FAdd");
}

TEST(a_damaged_module_builds_or_is_refused, "SOFTCL_LOG=")
{
    const struct module whole =
        assemble(CAPABILITIES MODEL ENTRY TYPES "%pair = OpTypeStruct %int %int %list = OpTypeArray %pair %seven "
                                                "%none = OpConstantNull %list "
                                                "%part = OpSpecConstantOp %int CompositeExtract %none 2 1 "
                                                "%sum = OpSpecConstantOp %int IAdd %part %seven " KERNEL(
                                                    "%at = OpPtrAccessChain %pointer %out %part OpStore %at %sum"));
    unsigned built = 0, failed = 0;
    for (int round = 0; round < 1500; round++) {
        struct module module = whole;
        cl_uint *word = &module.words[5 + random_below((unsigned)module.bytes / 4 - 5)];
        *word = (*word & 0xffff0000) | random_below(*word >> 16 ? 400 : 24);
        cl_program program = clCreateProgramWithIL(context, module.words, module.bytes, NULL);
        cl_int result = program ? clBuildProgram(program, 0, NULL, "", NULL, NULL) : CL_BUILD_PROGRAM_FAILURE;
        built += result == CL_SUCCESS;
        failed += result == CL_BUILD_PROGRAM_FAILURE;
        if (program)
            clReleaseProgram(program);
    }
    assert_true(built > 0 && failed > 0 && built + failed == 1500);
}
