/* Builds a captured program on any driver. */
#include "tools/capture/stage.h"

#include "tools/command.h"
#include "tools/text.h"

#include <ctype.h>
#include <sys/stat.h>

/* A unit's headers, as clCompileProgram takes them. */
struct headers {
    cl_program *programs;
    const char **names;
    cl_uint count;
};

static bool is_on_disk(const struct scl_capture_header *header)
{
    struct stat status;
    if (stat(header->name, &status) != 0 || !S_ISREG(status.st_mode) || (size_t)status.st_size != header->text.size)
        return false;
    char *text = scl_command_allocate(header->text.size);
    FILE *file = fopen(header->name, "re");
    bool is_same = file && fread(text, 1, header->text.size, file) == header->text.size &&
                   memcmp(text, header->text.data, header->text.size) == 0;
    if (file)
        fclose(file);
    free(text);
    return is_same;
}

static bool has_headers_on_disk(const struct scl_capture_unit *unit)
{
    size_t count = 0;
    while (count < unit->header_count && is_on_disk(&unit->headers[count]))
        count++;
    return count == unit->header_count;
}

static cl_program create_from_text(const struct scl_stage *stage, struct scl_bytes text, const char *appendix)
{
    cl_int status;
    cl_program program = stage->device.api->clCreateProgramWithSource(
        stage->device.context, *appendix ? 2 : 1, (const char *[]){text.size ? text.data : "\n", appendix},
        (size_t[]){text.size, 0}, &status);
    scl_stage_check(status, "take the source");
    return program;
}

/* Other drivers write embedded headers to files of those names, so they get no name that leads out of their folder. */
static void embed_as(const struct scl_stage *stage, struct headers *headers, const char *name, struct scl_bytes text)
{
    while (strncmp(name, "./", 2) == 0)
        name += 1 + strspn(name + 1, "/");
    if (!*name || (!stage->is_softcl && (*name == '/' || strstr(name, ".."))))
        return;
    headers->names[headers->count] = name;
    headers->programs[headers->count++] = create_from_text(stage, text, "");
}

/* What an #include that looks in the folder would call the file, or NULL. */
static const char *name_within(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    while (length && folder[length - 1] == '/')
        length--;
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + strspn(path + length, "/")
                                                                     : NULL;
}

/* softcl lays a header that has an absolute name over the file of that name. Any other is found by its name in the
 * innermost folder of the options that holds it, or by its name in the outermost, or by the name that it came with. */
static struct headers embed(const struct scl_stage *stage, const struct scl_capture_unit *unit)
{
    enum { NAMES = 3 };
    struct headers headers = {scl_command_allocate(NAMES * unit->header_count * sizeof(cl_program)),
                              scl_command_allocate(NAMES * unit->header_count * sizeof(char *)), 0};
    for (const struct scl_capture_header *header = unit->headers; header < unit->headers + unit->header_count;
         header++) {
        const char *shortest = NULL, *longest = NULL;
        for (size_t i = 0; i < unit->include_folder_count && !(stage->is_softcl && *header->name == '/'); i++) {
            const char *name = name_within(unit->include_folders[i], header->name);
            shortest = name && (!shortest || name > shortest) ? name : shortest;
            longest = name && (!longest || name < longest) ? name : longest;
        }
        if (shortest)
            embed_as(stage, &headers, shortest, header->text);
        if (longest != shortest)
            embed_as(stage, &headers, longest, header->text);
        embed_as(stage, &headers, header->name, header->text);
    }
    return headers;
}

static cl_program create_from_il(const struct scl_stage *stage, const struct scl_capture_unit *unit)
{
    const cl_icd_dispatch *api = stage->device.api;
    cl_int status = CL_INVALID_OPERATION;
    cl_program program = api->clCreateProgramWithIL ? api->clCreateProgramWithIL(stage->device.context, unit->code.data,
                                                                                 unit->code.size, &status)
                                                    : NULL;
    scl_stage_check(status, "take the SPIR-V");
    for (const struct scl_capture_constant *constant = unit->constants;
         constant < unit->constants + unit->constant_count; constant++)
        scl_stage_check(api->clSetProgramSpecializationConstant
                            ? api->clSetProgramSpecializationConstant(program, constant->id, constant->value.size,
                                                                      constant->value.data)
                            : CL_INVALID_OPERATION,
                        "set a specialisation constant");
    return program;
}

static cl_program create_unit(const struct scl_stage *stage, const struct scl_capture_unit *unit)
{
    if (unit->is_il)
        return create_from_il(stage, unit);
    char *appendix =
        stage->is_softcl || stage->capture->unit_count > 1 ? NULL : scl_stage_variable_kernels(stage->capture);
    cl_program program = create_from_text(stage, unit->code, appendix ? appendix : "");
    free(appendix);
    return program;
}

/* Without the option that has some drivers write to a path. To be freed. */
static char *options_of(const struct scl_stage *stage, const struct scl_capture_unit *unit)
{
    static const char flushing[] = " -cl-denorms-are-zero";
    bool adds = stage->capture->flushes_denormals && !strstr(unit->options, flushing + 1);
    char *options = scl_command_format("%s%s", unit->options, adds ? flushing : "");
    for (char *word; (word = strstr(options, "-save-temps"));)
        memset(word, ' ', strcspn(word, " \t\n"));
    return options;
}

static bool has_built(const struct scl_stage *stage, cl_program program, cl_int status)
{
    if (status == CL_SUCCESS)
        return true;
    char *log = program ? scl_device_build_log(&stage->device, program) : NULL;
    scl_text_print(stderr, "%s%ssoftcl replay: the program does not build: error %d\n", log ? log : "",
                   log && *log && log[strlen(log) - 1] != '\n' ? "\n" : "", status);
    free(log);
    return false;
}

static bool compile(const struct scl_stage *stage, const struct scl_capture_unit *unit, cl_program program)
{
    const cl_icd_dispatch *api = stage->device.api;
    struct headers headers = embed(stage, unit);
    char *options = options_of(stage, unit);
    cl_int status = api->clCompileProgram(program, 1, &stage->device.id, options, headers.count,
                                          headers.count ? headers.programs : NULL, headers.count ? headers.names : NULL,
                                          NULL, NULL);
    for (cl_uint i = 0; i < headers.count; i++)
        api->clReleaseProgram(headers.programs[i]);
    free((void *)headers.programs);
    free((void *)headers.names);
    free(options);
    return has_built(stage, program, status);
}

static bool compile_and_link(struct scl_stage *stage)
{
    const struct scl_capture *capture = stage->capture;
    const cl_icd_dispatch *api = stage->device.api;
    cl_program *programs = scl_command_allocate(capture->unit_count * sizeof(cl_program));
    bool is_built = true;
    cl_uint count = 0;
    for (; count < capture->unit_count && is_built; count++) {
        programs[count] = create_unit(stage, &capture->units[count]);
        is_built = compile(stage, &capture->units[count], programs[count]);
    }
    if (is_built) {
        cl_int status;
        stage->program =
            api->clLinkProgram(stage->device.context, 1, &stage->device.id, "", count, programs, NULL, NULL, &status);
        is_built = has_built(stage, stage->program, status);
    }
    while (count--)
        api->clReleaseProgram(programs[count]);
    free((void *)programs);
    return is_built;
}

static bool build(struct scl_stage *stage)
{
    const struct scl_capture *capture = stage->capture;
    const struct scl_device *device = &stage->device;
    if (capture->unit_count > 1 || (capture->unit_count && !has_headers_on_disk(capture->units)))
        return compile_and_link(stage);
    if (capture->unit_count) {
        stage->program = create_unit(stage, capture->units);
    } else {
        cl_int status;
        stage->program =
            device->api->clCreateProgramWithBinary(device->context, 1, &device->id, &capture->binary.size,
                                                   (const unsigned char **)&capture->binary.data, NULL, &status);
        scl_stage_check(status, "take the program, which was captured as a binary of softcl's; try --source");
    }
    char *options = capture->unit_count ? options_of(stage, capture->units) : NULL;
    cl_int status = device->api->clBuildProgram(stage->program, 1, &device->id, options, NULL, NULL);
    free(options);
    return has_built(stage, stage->program, status);
}

/* Whether the text has the name before a list of parameters and a body. */
static bool defines(struct scl_bytes text, const char *name)
{
    for (const char *at = text.data; *name && (at = strstr(at, name)); at++) {
        const char *rest = at + strlen(name);
        rest += strspn(rest, " \t\r\n");
        if ((at == text.data || isspace((unsigned char)at[-1])) && *rest == '(' && rest[strcspn(rest, ";{")] == '{')
            return true;
    }
    return false;
}

/* The file takes the place of the source that defines the kernel, or else of the whole program. */
static void replace_source(struct scl_capture *capture, const char *path)
{
    static struct scl_capture_unit whole = {.options = ""};
    static struct scl_bytes text;
    struct scl_capture_unit *unit = capture->units, *end = unit + capture->unit_count;
    while (unit < end && (unit->is_il || (capture->unit_count > 1 && !defines(unit->code, capture->kernel))))
        unit++;
    if (unit == end) {
        unit = capture->units = &whole;
        capture->unit_count = 1;
    }
    text.data = scl_text_read(path);
    text.size = strlen(text.data);
    unit->code = text;
}

bool scl_stage_build(struct scl_stage *stage, const char *edited, const char *options)
{
    if (edited)
        replace_source(stage->capture, edited);
    for (size_t i = 0; options && i < stage->capture->unit_count; i++)
        stage->capture->units[i].options = options;
    stage->capture->flushes_denormals &= !options;
    if (!build(stage))
        return false;
    cl_int status;
    stage->kernel = stage->device.api->clCreateKernel(stage->program, stage->capture->kernel, &status);
    if (status != CL_SUCCESS)
        scl_text_print(stderr, "softcl replay: the program has no kernel %s: error %d\n", stage->capture->kernel,
                       status);
    return status == CL_SUCCESS;
}
