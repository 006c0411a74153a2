/* `softcl compile`: builds a file with no host program, and writes what that gives. */
#include "icd/kernel/listing.h"
#include "runtime/check/printable.h"
#include "tools/command.h"
#include "tools/device.h"
#include "tools/driver.h"

#include <errno.h>
#include <fnmatch.h>
#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

static const char help[] =
    "usage: softcl compile [OPTION...] FILE [-- BUILD-OPTION...]\n"
    "\n"
    "Builds OpenCL C or SPIR-V, and prints its diagnostics. Headers are also looked for in the file's own folder.\n"
    "The exit status is 0 if it builds, and 1 if it does not. The driver's settings apply, such as SOFTCL_CPU.\n"
    "\n"
    "  --emit binary|ir|asm  Write a program binary, or each kernel's final LLVM IR or assembly\n"
    "  -o, --output FILE     Where to write; - is standard output, the default. Alone, it means --emit binary\n"
    "  --explain             Write which lines become gathers, scatters, per-lane loops and divergent loops,\n"
    "                        and the vectoriser's plan for each kernel\n"
    "  --kernels GLOB        The kernels that are written or explained\n"
    "\n"
    "example:\n"
    "  softcl compile --emit asm blur.cl -- -D RADIUS=3 -cl-std=CL3.0\n";

enum { SPIRV_MAGIC = 0x07230203 };

struct request {
    const char *path, *output, *kernels;
    uint32_t form; /* An enum scl_tag: SCL_TAG_BITCODE for a binary, or 0 for nothing. */
    char **build_options;
};

static enum scl_tag parse_form(const char *word)
{
    if (strcmp(word, "binary") != 0 && strcmp(word, "ir") != 0 && strcmp(word, "asm") != 0)
        scl_command_fail("--emit must be binary, ir or asm, not '%s'", word);
    return word[0] == 'b' ? SCL_TAG_BITCODE : word[0] == 'i' ? SCL_TAG_IR : SCL_TAG_ASSEMBLY;
}

static struct request parse_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"emit", required_argument, NULL, 'e'},    {"output", required_argument, NULL, 'o'},
        {"kernels", required_argument, NULL, 'k'}, {"explain", no_argument, NULL, 'x'},
        {"help", no_argument, NULL, 'h'},          {0}};
    struct request request = {.kernels = "*"};
    for (int option; (option = getopt_long(argc, argv, "-:ho:", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            exit(0);
        } else if (option == 1 && request.path) {
            scl_command_fail("name one file, and put build options after --");
        } else if (option == 1) {
            request.path = optarg;
        } else if (option == 'e' || option == 'x') {
            if (request.form)
                scl_command_fail("give one of --emit and --explain, once");
            request.form = option == 'x' ? SCL_TAG_REMARKS : parse_form(optarg);
        } else if (option == 'o') {
            request.output = optarg;
        } else if (option == 'k') {
            request.kernels = optarg;
        } else {
            scl_command_fail_option(option, argv);
        }
    }
    if (!request.path)
        scl_command_fail("name a file to compile; see 'softcl compile --help'");
    if (request.output && !request.form)
        request.form = SCL_TAG_BITCODE;
    if (request.output && !strcmp(request.output, "-"))
        request.output = NULL;
    if (request.output)
        scl_command_protect(request.path, request.output);
    if (request.form == SCL_TAG_BITCODE && !request.output && isatty(STDOUT_FILENO))
        scl_command_fail("a binary is not for a terminal; name a file with -o");
    request.build_options = argv + optind;
    return request;
}

static void add_text(struct scl_record *text, const char *more)
{
    scl_record_append(text, (struct scl_bytes){more, strlen(more)});
}

/* Keeps the word one option, whatever it holds. */
static void add_option(struct scl_record *text, const char *word)
{
    add_text(text, " \"");
    for (const char *at = word; *at; at++) {
        /* Outside the quotes, a backslash cannot be taken to protect the one that ends them. */
        bool is_last_backslash = *at == '\\' && !at[1];
        add_text(text, *at == '"' ? "\\\"" : is_last_backslash ? "\"\\" : (char[]){*at, '\0'});
        if (is_last_backslash)
            return;
    }
    add_text(text, "\"");
}

static char *join_options(const struct request *request)
{
    struct scl_record text = {0};
    const char *slash = strrchr(request->path, '/');
    char *folder =
        scl_command_format("-I%.*s", slash ? (int)(slash - request->path) + 1 : 1, slash ? request->path : ".");
    add_option(&text, "-s");
    add_option(&text, request->path);
    add_option(&text, folder);
    free(folder);
    for (char **option = request->build_options; *option; option++)
        add_option(&text, *option);
    scl_record_append(&text, (struct scl_bytes){"", 1});
    if (text.failed)
        scl_command_fail("out of memory");
    return text.data;
}

static cl_program load_program(const struct scl_device *device, const char *path)
{
    size_t bytes;
    char *text = scl_command_read(path, &bytes);
    bool is_spirv = bytes >= sizeof(uint32_t) && memcmp(text, &(uint32_t){SPIRV_MAGIC}, sizeof(uint32_t)) == 0;
    cl_program program =
        is_spirv ? device->api->clCreateProgramWithIL(device->context, text, bytes, NULL)
                 : device->api->clCreateProgramWithSource(device->context, 1, (const char **)&text, &bytes, NULL);
    if (!program)
        scl_command_fail("the driver does not take %s; SOFTCL_LOG=error says why", path);
    free(text);
    return program;
}

static void gather_binary(const struct scl_device *device, cl_program program, struct scl_record *out)
{
    size_t bytes = 0;
    device->api->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL);
    char *room = scl_record_extend(out, bytes);
    device->api->clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof room, (void *)&room, NULL);
}

static int compare_lines(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* Unrolling and inlining repeat a remark, and leave them in no order. */
static void add_remarks(struct scl_record *out, const char *kernel, const char *remarks)
{
    char *text = scl_command_format("%s", remarks), *rest = NULL;
    scl_printable_make(text);
    char **lines = scl_command_allocate((strlen(text) + 1) * sizeof *lines);
    size_t count = 0;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        lines[count++] = line;
    qsort((void *)lines, count, sizeof *lines, compare_lines);
    add_text(out, "kernel ");
    add_text(out, kernel);
    add_text(out, count ? ":\n" : ": no gather, scatter, per-lane loop or divergent loop\n");
    for (size_t i = 0; i < count; i++)
        if (i == 0 || strcmp(lines[i], lines[i - 1]) != 0) {
            add_text(out, lines[i]);
            add_text(out, "\n");
        }
    free((void *)lines);
    free(text);
}

static void add_listing(struct scl_record *out, const char *kernel, enum scl_tag form, struct scl_bytes result)
{
    if (form == SCL_TAG_REMARKS) {
        add_remarks(out, kernel, scl_record_text(result, form));
        add_text(out, scl_record_text(result, SCL_TAG_PLAN));
        return;
    }
    add_text(out, form == SCL_TAG_IR ? "; kernel " : "// kernel ");
    scl_record_append(out, (struct scl_bytes){kernel, strcspn(kernel, "\n")});
    add_text(out, "\n");
    scl_record_append(out, scl_record_find(result, form));
}

static bool gather_listings(const struct scl_device *device, cl_program program, const struct request *request,
                            struct scl_record *out)
{
    const cl_icd_dispatch *api = device->api;
    scl_listing_function *list = (scl_listing_function *)api->clGetExtensionFunctionAddress(SCL_LISTING_FUNCTION);
    cl_uint count = 0;
    api->clCreateKernelsInProgram(program, 0, NULL, &count);
    cl_kernel *kernels = scl_command_allocate((count + 1) * sizeof(cl_kernel));
    bool succeeded = list && api->clCreateKernelsInProgram(program, count, kernels, NULL) == CL_SUCCESS;
    for (cl_uint i = 0; succeeded && i < count; i++) {
        size_t bytes = 0;
        api->clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, 0, NULL, &bytes);
        char *name = scl_command_allocate(bytes);
        api->clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, bytes, name, NULL);
        struct scl_record result = {0};
        if (fnmatch(request->kernels, name, 0) == 0) {
            succeeded = list(kernels[i], request->form, &result) == CL_SUCCESS;
            fputs(scl_record_text(scl_record_bytes(&result), SCL_TAG_LOG), stderr);
            add_listing(out, name, request->form, scl_record_bytes(&result));
        }
        free(result.data);
        free(name);
    }
    free((void *)kernels);
    if (succeeded && out->size == 0)
        scl_command_fail("%s has no kernel that matches '%s'", request->path, request->kernels);
    return succeeded;
}

static void protect_headers(const struct scl_device *device, cl_program program, const char *output)
{
    scl_headers_function *list =
        (scl_headers_function *)device->api->clGetExtensionFunctionAddress(SCL_HEADERS_FUNCTION);
    struct scl_record headers = {0};
    if (!list || list(program, &headers) != CL_SUCCESS)
        scl_command_fail("cannot list the headers that were read");
    struct scl_bytes rest = scl_record_bytes(&headers);
    for (const char *name; (name = scl_record_take(&rest, SCL_TAG_FILE_NAME).data);)
        scl_command_protect(name, output);
    free(headers.data);
}

static void write_out(const char *path, const struct scl_record *out)
{
    if (out->failed)
        scl_command_fail("out of memory");
    if (!path) {
        fwrite(out->data, 1, out->size, stdout); /* It is checked at the exit. */
        return;
    }
    FILE *file = fopen(path, "we");
    if (!file || fwrite(out->data, 1, out->size, file) != out->size || fclose(file) != 0)
        scl_command_fail("cannot write %s: %s", path, strerror(errno));
}

int scl_command_compile(int argc, char **argv)
{
    struct request request = parse_request(argc, argv);
    scl_command_check_settings();
    struct scl_device device;
    char *library = scl_driver_find_own();
    const char *trouble = scl_device_open(&device, library);
    if (trouble)
        scl_command_fail("cannot use %s: %s", library, trouble);
    free(library);

    cl_program program = load_program(&device, request.path);
    char *options = join_options(&request);
    cl_int status = device.api->clBuildProgram(program, 0, NULL, options, NULL, NULL);
    char *log = scl_device_build_log(&device, program);
    scl_printable_make(log);
    fputs(log, stderr);
    free(log);
    free(options);
    if (status != CL_SUCCESS || !request.form)
        return status == CL_INVALID_BUILD_OPTIONS ? SCL_EXIT_TROUBLE : status != CL_SUCCESS;

    if (request.output)
        protect_headers(&device, program, request.output);
    struct scl_record out = {0};
    bool succeeded = true;
    if (request.form == SCL_TAG_BITCODE)
        gather_binary(&device, program, &out);
    else
        succeeded = gather_listings(&device, program, &request, &out);
    if (succeeded)
        write_out(request.output, &out);
    free(out.data);
    return !succeeded;
}
