/* Compiles OpenCL C to portable IR: chooses Clang's arguments, and the files that it sees. */
#include "compiler/bridge/clang.h"
#include "compiler/frontend/frontend.h"

#define UNNAMED "program.cl"
#define SOURCE_PATH SCL_CLANG_FOLDER "/<source>"
#define BASE_HEADER_PATH SCL_CLANG_FOLDER "/opencl-c-base.h"

__asm__(".pushsection .rodata\n"
        "base_header: .ascii \"#pragma clang system_header\\n\"\n"
        ".incbin \"" CLANG_RESOURCE_DIR "/include/opencl-c-base.h\"\n"
        ".incbin \"" DECLARATIONS_PATH "\"\n"
        ".byte 0\n"
        ".popsection");
extern const char base_header[] __attribute__((visibility("hidden")));

static const char *const fixed_arguments[] = {
    "-triple=spir64-unknown-unknown",
    "-xcl",
    /* IR as an optimiser wants it, even under -cl-opt-disable: without optnone, and with the bodies of inline
     * functions. No pass runs here. */
    "-O2",
    "-fdeclare-opencl-builtins",
    "-fno-strict-float-cast-overflow", /* Else a constant out of range is poison before the normaliser sees it. */
    "-cl-kernel-arg-info",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-disable-pragma-debug-crash",
    "-ferror-limit",
    "20",
    "-fno-ident",
    /* For C++. The device has no destructors of program-scope variables, nor a lock to guard static ones with. */
    "-fc++-static-destructors=none",
    "-fno-threadsafe-statics",
    "-fno-rtti",
    ("-include" BASE_HEADER_PATH),
    ("-I" SCL_CLANG_FOLDER),
    (SOURCE_PATH),
};

/* Mistakes that Clang has come to refuse, and that programs written for other drivers still make. */
static const char *const lenient_arguments[] = {
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-error=implicit-int",
};

struct arguments {
    const char **list;
    size_t count;
};

static void add(struct arguments *arguments, const char *argument)
{
    arguments->list[arguments->count++] = argument;
}

/* Clang does not know it. It is OpenCL C 3.0 with built-ins that the features give in any case. */
static void add_language_3_1(struct arguments *arguments)
{
    add(arguments, "-cl-std=CL3.0");
    add(arguments, "-U__OPENCL_C_VERSION__");
    add(arguments, "-D__OPENCL_C_VERSION__=310");
}

static bool has_images(struct scl_bytes job)
{
    for (const char *name; (name = scl_record_take(&job, SCL_TAG_FEATURE).data);)
        if (strcmp(name, "__opencl_c_images") == 0)
            return true;
    return false;
}

/* What the device lacks, and Clang would accept in some version of the language. */
static const char **list_missing_words(struct scl_unit *unit, struct scl_bytes job)
{
    static const char *const newer_images[] = {"image1d_t", "image1d_array_t", "image1d_buffer_t", "image2d_array_t"};
    const char **words = SCL_NEW(unit, const char *, SCL_COUNT(newer_images) + 4), **end = words;
    bool is_old = scl_record_number(job, SCL_TAG_DEVICE_VERSION) < 120;
    if (is_old)
        *end++ = "__builtin_printf";
    if (!has_images(job)) {
        *end++ = "image2d_t";
        *end++ = "image3d_t";
    }
    if (is_old || !has_images(job))
        memcpy((void *)end, (const void *)newer_images, sizeof newer_images);
    return words;
}

static void add_features(struct scl_unit *unit, struct scl_bytes job, struct arguments *arguments)
{
    unsigned language = (unsigned)scl_record_number(job, SCL_TAG_LANGUAGE);
    unsigned version = (unsigned)scl_record_number(job, SCL_TAG_DEVICE_VERSION);
    if (scl_record_number(job, SCL_TAG_CXX))
        add(arguments, language < 300 ? "-cl-std=CLC++1.0" : "-cl-std=CLC++2021");
    else if (language == 310)
        add_language_3_1(arguments);
    else
        add(arguments, scl_unit_format(unit, "-cl-std=CL%u.%u", language / 100, language / 10 % 10));
    add(arguments, scl_unit_format(unit, "-D__OPENCL_VERSION__=%u", version));
    add(arguments, "-DCL_VERSION_3_1=310");
    if (!has_images(job))
        add(arguments, "-U__IMAGE_SUPPORT__");

    size_t bytes = sizeof "-cl-ext=-all";
    for (struct scl_bytes rest = job, name; (name = scl_record_take(&rest, SCL_TAG_FEATURE)).data;)
        bytes += strlen(",+") + name.size;
    char *enabled = SCL_NEW(unit, char, bytes), *end = stpcpy(enabled, "-cl-ext=-all");
    for (const char *name; (name = scl_record_take(&job, SCL_TAG_FEATURE).data);)
        end = stpcpy(stpcpy(end, ",+"), name);
    add(arguments, enabled);
}

/* Clang defines the macros of only the features that it has heard of. */
static const char **list_feature_macros(struct scl_unit *unit, struct scl_bytes job)
{
    const char **macros = SCL_NEW(unit, const char *, scl_record_count(job, SCL_TAG_FEATURE) + 1), **end = macros;
    bool has_optional_features = scl_record_number(job, SCL_TAG_LANGUAGE) >= 300;
    for (const char *name; (name = scl_record_take(&job, SCL_TAG_FEATURE).data);)
        if (has_optional_features || strncmp(name, "__opencl_c_", strlen("__opencl_c_")) != 0)
            *end++ = name;
    return macros;
}

static void add_debug_information(struct scl_unit *unit, struct scl_bytes job, struct arguments *arguments)
{
    const char *folder = scl_record_text(job, SCL_TAG_SAVED_FOLDER);
    add(arguments, "-debug-info-kind=standalone");
    add(arguments, "-main-file-name");
    add(arguments, scl_record_text(job, SCL_TAG_SAVED_NAME));
    /* This makes Clang call the language C99. In its mode for OpenCL C, gdb 13 inverts the result of `&&`. */
    add(arguments, "-gstrict-dwarf");
    add(arguments, "-dwarf-version=4");
    add(arguments, "-debugger-tuning=gdb");
    add(arguments, "-fdebug-compilation-dir=.");
    add(arguments, scl_unit_format(unit, "-fdebug-prefix-map=" SCL_CLANG_FOLDER "=%s", folder));
    if (!scl_record_find(job, SCL_TAG_SOURCE_NAME).data)
        add(arguments, scl_unit_format(unit, "-fdebug-prefix-map=" UNNAMED "=%s/%s", folder,
                                       scl_record_text(job, SCL_TAG_SAVED_NAME)));
}

static bool has_option(struct scl_bytes job, const char *wanted)
{
    for (const char *option; (option = scl_record_take(&job, SCL_TAG_OPTION).data);)
        if (strcmp(option, wanted) == 0)
            return true;
    return false;
}

static void add_leniency(const struct scl_unit *unit, struct scl_bytes job, struct arguments *arguments)
{
    if (has_option(job, "-Werror") && !has_option(job, "-w"))
        return;
    for (size_t i = 0; i < SCL_COUNT(lenient_arguments); i++)
        add(arguments, lenient_arguments[i]);
    if (scl_unit_grants(unit, SCL_LIBERTY_CHAINED_COMPARISON))
        add(arguments, "-Wno-error=parentheses");
}

/* `lines` is Clang's option for debug information that the job does not ask for, or NULL. */
static struct arguments choose_arguments(struct scl_unit *unit, struct scl_bytes job, const char *lines)
{
    enum { FIXED = SCL_COUNT(fixed_arguments) };
    enum { LENIENT = SCL_COUNT(lenient_arguments), SINGLES = 19 };
    size_t most = FIXED + LENIENT + SINGLES + 2 * scl_record_count(job, SCL_TAG_OPTION);
    struct arguments arguments = {.list = SCL_NEW(unit, const char *, most)};

    for (size_t i = 0; i < FIXED; i++)
        add(&arguments, fixed_arguments[i]);
    add_features(unit, job, &arguments);
    add_leniency(unit, job, &arguments);
    bool has_lines = scl_record_find(job, SCL_TAG_SAVED_FOLDER).data;
    if (has_lines) {
        add_debug_information(unit, job, &arguments);
    } else if (lines) {
        add(&arguments, lines);
        add(&arguments, "-fdebug-compilation-dir=.");
    }
    bool is_repeated = scl_record_number(job, SCL_TAG_IS_REPEATED);
    for (const char *option; (option = scl_record_take(&job, SCL_TAG_OPTION).data);) {
        /* Headers that have changed or gone since the first compilation come embedded, under their old paths. */
        if (is_repeated && strncmp(option, "-I", 2) == 0 && option[2] != '/')
            add(&arguments, scl_unit_format(unit, "-I" SCL_CLANG_FOLDER "/%s", option + 2));
        add(&arguments, option);
    }
    add(&arguments, "-I.");
    return arguments;
}

static void list_files(struct scl_unit *unit, struct scl_bytes job, struct scl_clang_request *request)
{
    size_t count = 2 + scl_record_count(job, SCL_TAG_FILE_NAME);
    struct scl_clang_file *files = SCL_NEW(unit, struct scl_clang_file, count);
    struct scl_bytes source = scl_record_find(job, SCL_TAG_SOURCE);
    files[0] = (struct scl_clang_file){.path = SOURCE_PATH, .text = source.data, .bytes = source.size};
    /* Formatting so long a text would take a fifth of a small build's time. */
    char *header = SCL_NEW(unit, char, strlen(base_header) + strlen(scl_handles_header) + 1);
    stpcpy(stpcpy(header, base_header), scl_handles_header);
    files[1] = (struct scl_clang_file){.path = BASE_HEADER_PATH, .text = header, .bytes = strlen(header)};
    for (size_t i = 2; i < count; i++) {
        const char *name = scl_record_take(&job, SCL_TAG_FILE_NAME).data;
        struct scl_bytes text = scl_record_take(&job, SCL_TAG_FILE_TEXT);
        const char *path = name[0] == '/' ? name : scl_unit_format(unit, SCL_CLANG_FOLDER "/%s", name);
        files[i] = (struct scl_clang_file){.path = path, .text = text.data, .bytes = text.size};
    }
    request->files = files;
    request->file_count = count;
}

static void record_lookup(void *result, enum scl_clang_lookup lookup, const struct scl_clang_file *file)
{
    static const enum scl_tag tags[] = {[SCL_CLANG_ABSENT] = SCL_TAG_PATH_ABSENT,
                                        [SCL_CLANG_PRESENT] = SCL_TAG_PATH_PRESENT,
                                        [SCL_CLANG_READ] = SCL_TAG_FILE_NAME};
    scl_record_add_text(result, tags[lookup], file->path);
    if (lookup == SCL_CLANG_READ)
        scl_record_add(result, SCL_TAG_FILE_TEXT, file->text, file->bytes);
    if (lookup == SCL_CLANG_PRESENT) {
        const struct scl_path_target target = {file->device, file->inode, file->type};
        scl_record_add(result, SCL_TAG_PATH_TARGET, &target, sizeof target);
    }
}

/* In C99 a plain `inline` function relies on a definition elsewhere, which programs for OpenCL never give. */
static void keep_inline_bodies(LLVMModuleRef module)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        if (LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage)
            LLVMSetLinkage(function, LLVMInternalLinkage);
}

/* Clang makes a kernel of the function that constructs a program's variables, which no application should see. */
static void hide_constructors(LLVMModuleRef module)
{
    LLVMValueRef list = LLVMGetNamedGlobal(module, "llvm.global_ctors");
    LLVMValueRef entries = list ? LLVMGetInitializer(list) : NULL;
    for (int i = 0; entries && i < LLVMGetNumOperands(entries); i++) {
        LLVMValueRef constructor = LLVMIsAFunction(LLVMGetAggregateElement(LLVMGetOperand(entries, (unsigned)i), 1));
        if (constructor && LLVMGetLinkage(constructor) == LLVMInternalLinkage)
            LLVMSetFunctionCallConv(constructor, LLVMSPIRFUNCCallConv);
    }
}

static bool run_clang(struct scl_unit *unit, struct scl_bytes job, const char *lines, bool declares_intel,
                      struct scl_record *result)
{
    struct arguments arguments = choose_arguments(unit, job, lines);
    if (declares_intel)
        add(&arguments, "-D__SCL_DECLARES_INTEL");
    const char *name = scl_record_find(job, SCL_TAG_SOURCE_NAME).data;
    struct scl_clang_request request = {
        .arguments = arguments.list,
        .argument_count = arguments.count,
        .macros = list_feature_macros(unit, job),
        .shown_name = name ? name : UNNAMED,
        .double_needs_pragma = scl_record_number(job, SCL_TAG_DEVICE_VERSION) < 120,
        .missing_words = list_missing_words(unit, job),
        .observe = record_lookup,
        .observer = result,
    };
    list_files(unit, job, &request);
    struct scl_clang_outcome outcome = scl_clang_compile(unit->context, &request, unit->log);
    if (!outcome.module)
        return false;
    unit->module = outcome.module;
    unit->has_standard_declarations = outcome.has_standard_declarations;
    scl_record_add_number(result, SCL_TAG_TIME_WAS_READ, outcome.time_was_read);
    keep_inline_bodies(unit->module);
    hide_constructors(unit->module);
    scl_handles_mend_comparisons(unit);
    return true;
}

static bool mentions_intel(const char *text, size_t bytes)
{
    return memmem(text, bytes, "intel_sub_group_", strlen("intel_sub_group_")) ||
           memmem(text, bytes, "intel_convert_", strlen("intel_convert_"));
}

/* Intel's functions have hundreds of overloads, and declaring them would slow down every build. So they are declared if
 * the job mentions one, or else if an error does: the name may come from a file, or from pasted tokens. */
static bool compile(struct scl_unit *unit, struct scl_bytes job, const char *lines, struct scl_record *result)
{
    bool declares_intel = mentions_intel(job.data, job.size);
    long log_bytes = ftell(unit->log);
    size_t result_bytes = result->size;
    if (run_clang(unit, job, lines, declares_intel, result))
        return true;
    if (declares_intel || fflush(unit->log) != 0 || !mentions_intel(unit->log_text, unit->log_bytes))
        return false;
    fseek(unit->log, log_bytes, SEEK_SET);
    result->size = result_bytes;
    return run_clang(unit, job, lines, true, result);
}

bool scl_compile_source(struct scl_unit *unit, struct scl_bytes job, struct scl_record *result)
{
    /* A link has no source to look for a refusal's line in. */
    bool is_whole = scl_record_number(job, SCL_TAG_EXECUTABLE);
    return compile(unit, job, is_whole ? NULL : "-debug-info-kind=line-tables-only", result);
}

bool scl_compile_with_lines(struct scl_unit *unit, struct scl_bytes job, struct scl_record *result)
{
    return compile(unit, job, "-debug-info-kind=standalone", result);
}
