/* Splits build options into words, and sorts the words between the runtime and the compiler. */
#include "runtime/program/options.h"

#include "runtime/device/profile.h"

#include <stdio.h>

#define BLANKS " \t\n\r\v\f"

enum { COMPILE = SCL_BUILD_COMPILE, BOTH = SCL_BUILD_COMPILE | SCL_BUILD_LINK, LINK = SCL_BUILD_LINK };
enum { CREATE_LIBRARY = 1 << 16, ENABLE_LINK_OPTIONS = 1 << 17, KEEP_SOURCE = 1 << 18 };

static const struct option {
    const char *name;
    unsigned steps;
    bool for_compiler;
    uint32_t flags;
} switches[] = {
    {"-cl-single-precision-constant", COMPILE, true, 0},
    {"-cl-denorms-are-zero", BOTH, false, SCL_PROGRAM_FLUSH_DENORMALS},
    {"-cl-fp32-correctly-rounded-divide-sqrt", COMPILE, true, 0},
    {"-cl-opt-disable", COMPILE, false, 0},
    {"-cl-strict-aliasing", COMPILE, false, 0},
    {"-cl-uniform-work-group-size", COMPILE, true, 0},
    {"-cl-no-subgroup-ifp", BOTH, false, 0},
    {"-cl-mad-enable", COMPILE, true, 0},
    {"-cl-no-signed-zeros", BOTH, true, 0},
    {"-cl-no-signed-zeroes", BOTH, false, 0}, /* As some editions of the specification spell it. */
    {"-cl-unsafe-math-optimizations", BOTH, true, 0},
    {"-cl-finite-math-only", BOTH, true, 0},
    {"-cl-fast-relaxed-math", BOTH, true, 0},
    {"-cl-kernel-arg-info", COMPILE, false, SCL_PROGRAM_ARGUMENT_INFO},
    {"-w", COMPILE, true, 0},
    {"-Werror", COMPILE, true, 0},
    {"-g", COMPILE, false, KEEP_SOURCE},
    {"-create-library", LINK, false, CREATE_LIBRARY},
    {"-enable-link-options", LINK, false, ENABLE_LINK_OPTIONS},
};

static const struct {
    const char *name;
    unsigned version; /* For C++, that of the OpenCL C which it is based on. */
} languages[] = {{"CL1.0", 100}, {"CL1.1", 110}, {"CL1.2", 120},    {"CL2.0", 200},    {"CL3.0", 300},
                 {"CL3.1", 310}, {"CLC++", 200}, {"CLC++1.0", 200}, {"CLC++2021", 300}};

/* How other drivers' own options start. They tune code or keep files, and change no result. */
static const char *const foreign_prefixes[] = {
    "-cl-nv-",  "-nv-",      "-cl-intel-",
    "-cl-amd-", "-cl-arm-",  "-cl-qcom-",
    "-qcom-",   "-ze-",      "-auto-prefetch-level=",
    "-fbin-",   "-fno-bin-", "-save-temps",
    "-O",
};

static bool complain(struct scl_options *options, const char *problem, const char *word)
{
    snprintf(options->complaint, sizeof options->complaint, "%s: %.120s", problem, word);
    return false;
}

/* The length of the character constant that `text` starts with, or 0. */
static size_t measure_character(const char *text)
{
    if (text[0] != '\'' || !text[1] || !text[2])
        return 0;
    size_t end = text[1] == '\\' ? 3 + strspn(text + 3, "0123456789abcdefABCDEF") : 2;
    return text[end] == '\'' ? end + 1 : 0;
}

/* Appends the next word to `word`. Double quotes keep blanks in it and are dropped. So are single quotes around a whole
 * word, a folder or a value, unless that is one character. A backslash protects a double quote or a blank.
 */
static bool read_word(struct scl_options *options, const char **text, char *word)
{
    const char *start = *text + strspn(*text, BLANKS), *at = start;
    char *end = word + strlen(word), quote = '\0';
    for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
        bool starts_value = at > start && at[-1] == '=';
        bool opens =
            *at == '"' || (*at == '\'' && (at == start || starts_value || (at == start + 2 && start[1] == 'I')));
        size_t character_bytes = starts_value && !quote ? measure_character(at) : 0;
        if (character_bytes) {
            end = mempcpy(end, at, character_bytes);
            at += character_bytes - 1;
        } else if (*at == '\\' && quote != '\'' && (at[1] == '"' || (at[1] == ' ' && !quote))) {
            *end++ = *++at;
        } else if (quote && *at == quote) {
            quote = '\0';
        } else if (!quote && opens) {
            quote = *at;
        } else {
            *end++ = *at;
        }
    }
    *end = '\0';
    *text = at + strspn(at, BLANKS);
    return !quote || complain(options, "a quote is not closed", start);
}

static bool take_language(struct scl_options *options, const char *name)
{
    for (size_t i = 0; i < SCL_COUNT(languages); i++) {
        bool is_cxx = strchr(languages[i].name, '+');
        if (strcmp(name, languages[i].name) == 0 && (!is_cxx || scl_profile()->has[SCL_HAS_cl_ext_cxx_for_opencl])) {
            options->language = languages[i].version;
            options->is_cxx = is_cxx;
            return true;
        }
    }
    return complain(options, "-cl-std names no version of OpenCL C", name);
}

static bool take_switch(struct scl_options *options, const char *word, enum scl_build_step step)
{
    for (const struct option *option = switches; option < switches + SCL_COUNT(switches); option++) {
        if (strcmp(word, option->name) != 0 || !(option->steps & step))
            continue;
        options->flags |= option->flags;
        if (option->for_compiler)
            scl_record_add_text(&options->for_compiler, SCL_TAG_OPTION, word);
        return true;
    }
    for (size_t i = 0; i < SCL_COUNT(foreign_prefixes); i++) {
        if (strncmp(word, foreign_prefixes[i], strlen(foreign_prefixes[i])) == 0) {
            scl_record_add_text(&options->for_compiler, SCL_TAG_FOREIGN_OPTION, word);
            return true;
        }
    }
    /* Clang's warnings. With a comma, it would be an option for another of Clang's tools. */
    if (step == SCL_BUILD_COMPILE && strncmp(word, "-W", 2) == 0 && !strchr(word, ',')) {
        scl_record_add_text(&options->for_compiler, SCL_TAG_OPTION, word);
        return true;
    }
    return complain(options, step == SCL_BUILD_LINK ? "unknown linker option" : "unknown option", word);
}

static bool take_option(struct scl_options *options, const char **text, char *word, enum scl_build_step step)
{
    word[0] = '\0';
    if (!read_word(options, text, word))
        return false;
    if (step == SCL_BUILD_COMPILE && strncmp(word, "-cl-std=", strlen("-cl-std=")) == 0)
        return take_language(options, word + strlen("-cl-std="));
    /* Hosts have kept these from the days of SPIR 1.2. The kind of a program is known without them. */
    if (step == SCL_BUILD_COMPILE && strcmp(word, "-x") == 0)
        return read_word(options, text, word) &&
               (strcmp(word, "-xspir") == 0 || complain(options, "unknown option", word));
    if (step == SCL_BUILD_COMPILE && strncmp(word, "-spir-std=", strlen("-spir-std=")) == 0)
        return true;
    if (step == SCL_BUILD_LINK || word[0] != '-' || !word[1] || (!strchr("DUI", word[1]) && strcmp(word, "-s") != 0))
        return take_switch(options, word, step);

    if (!word[2] && !read_word(options, text, word))
        return false;
    if (!word[2])
        return complain(options, "an option lacks its value", word);
    if (word[1] == 's')
        scl_record_add_text(&options->for_compiler, SCL_TAG_SOURCE_NAME, word + 2);
    else
        scl_record_add_text(&options->for_compiler, SCL_TAG_OPTION, word);
    return true;
}

cl_int scl_options_parse(struct scl_options *options, const char *text, enum scl_build_step step)
{
    *options = (struct scl_options){0};
    char *word = malloc(strlen(text) + 1);
    if (!word)
        return CL_OUT_OF_HOST_MEMORY;
    bool valid = true;
    for (text += strspn(text, BLANKS); valid && *text;)
        valid = take_option(options, &text, word, step);
    free(word);

    options->create_library = options->flags & CREATE_LIBRARY;
    options->keeps_source = options->flags & KEEP_SOURCE;
    if (valid && (options->flags & ENABLE_LINK_OPTIONS) && !options->create_library)
        valid = complain(options, "an option needs -create-library", "-enable-link-options");
    options->flags &= ~(uint32_t)(CREATE_LIBRARY | ENABLE_LINK_OPTIONS | KEEP_SOURCE);
    return !valid ? CL_INVALID_BUILD_OPTIONS : options->for_compiler.failed ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

void scl_options_finish(struct scl_options *options)
{
    free(options->for_compiler.data);
}
