/* Reads a benchmark kernel's directives, makes its inputs, and compares its outputs. */
#include "tools/bench/case.h"

#include "abi/count.h"
#include "tools/command.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MARK "//! "

/* No count or size may be larger, so that none of their products wraps. */
#define LARGEST_NUMBER 0x1p32

__extension__ typedef _Float16 half;

static const struct {
    const char *name;
    size_t bytes;
} elements[] = {{"uchar", 1}, {"int", 4}, {"uint", 4}, {"half", 2}, {"float", 4}, {"double", 8}};

struct line {
    struct scl_case *benchmark;
    const char *start, *rest;
    bool is_skipped;
};

__attribute__((noreturn)) static void refuse(struct line *line)
{
    scl_command_fail("%s: cannot use the line '%.*s'", line->benchmark->name, (int)strcspn(line->start, "\r\n"),
                     line->start);
}

static bool has_ended(struct line *line)
{
    line->rest += strspn(line->rest, " \t\r");
    return !*line->rest || *line->rest == '\n';
}

static bool take_word(struct line *line, const char *word)
{
    if (has_ended(line) || strcspn(line->rest, " \t\r\n") != strlen(word) ||
        strncmp(line->rest, word, strlen(word)) != 0)
        return false;
    line->rest += strlen(word);
    return true;
}

static double take_number(struct line *line, double least)
{
    char *end = NULL;
    double number = has_ended(line) ? NAN : strtod(line->rest, &end);
    if (end == line->rest || !(number >= least && number <= LARGEST_NUMBER))
        refuse(line);
    line->rest = end;
    return number;
}

static unsigned take_sizes(struct line *line, size_t sizes[3], double least)
{
    unsigned count = 0;
    while (count < 3 && (count == 0 || !has_ended(line)))
        sizes[count++] = (size_t)take_number(line, least);
    return count;
}

static const char *take_text(struct line *line)
{
    int length = has_ended(line) ? 0 : (int)strcspn(line->rest, "\r\n");
    line->rest += length;
    return scl_command_format("%.*s", length, line->rest - length);
}

static void add_argument(struct line *line, struct scl_case_argument argument)
{
    if (line->benchmark->argument_count == SCL_CASE_MOST_ARGUMENTS)
        refuse(line);
    line->benchmark->arguments[line->benchmark->argument_count++] = argument;
}

static void add_buffer(struct line *line, struct scl_case_argument buffer)
{
    while (!take_word(line, elements[buffer.element].name))
        if (buffer.element++ == SCL_ELEMENT_DOUBLE)
            refuse(line);
    buffer.count = (size_t)take_number(line, 1);
    if (buffer.kind != SCL_CASE_OUT) {
        buffer.low = take_number(line, -LARGEST_NUMBER);
        buffer.high = take_number(line, buffer.low);
    }
    add_argument(line, buffer);
}

static void read_global(struct line *line)
{
    line->benchmark->dimensions = take_sizes(line, line->benchmark->global_size, 1);
}

static void read_local(struct line *line)
{
    take_sizes(line, line->benchmark->local_size, 1);
}

static void read_offset(struct line *line)
{
    take_sizes(line, line->benchmark->offset, 0);
}

static void read_options(struct line *line)
{
    line->benchmark->options = take_text(line);
}

static void read_kernel(struct line *line)
{
    line->benchmark->kernel = take_text(line);
}

static void read_in(struct line *line)
{
    add_buffer(line, (struct scl_case_argument){.kind = SCL_CASE_IN});
}

static void read_ascending(struct line *line)
{
    add_buffer(line, (struct scl_case_argument){.kind = SCL_CASE_ASCENDING});
}

static void read_out(struct line *line)
{
    add_buffer(line, (struct scl_case_argument){.kind = SCL_CASE_OUT});
}

static void read_image(struct line *line)
{
    double width = take_number(line, 1), texels = floor(width) * floor(take_number(line, 1));
    if (texels > LARGEST_NUMBER)
        refuse(line);
    add_argument(
        line, (struct scl_case_argument){SCL_CASE_IMAGE, SCL_ELEMENT_UCHAR, 4 * (size_t)texels, (size_t)width, 0, 256});
}

static void read_int(struct line *line)
{
    add_argument(line, (struct scl_case_argument){SCL_CASE_INT, .count = (size_t)take_number(line, 0)});
}

static void read_scratch(struct line *line)
{
    add_argument(line, (struct scl_case_argument){SCL_CASE_SCRATCH, .count = (size_t)take_number(line, 1)});
}

static void read_tolerance(struct line *line)
{
    line->benchmark->tolerance = take_number(line, 0);
}

static void skip(struct line *line)
{
    line->is_skipped = true;
    line->rest += strcspn(line->rest, "\n");
}

static void read_directive(struct line *line)
{
    static const struct {
        const char *word;
        void (*read)(struct line *line);
    } directives[] = {
#define SCL_DIRECTIVE(word, reader) {word, reader},
#include "tools/bench/directives.def"
#undef SCL_DIRECTIVE
    };
    for (size_t i = 0; i < SCL_COUNT(directives); i++)
        if (take_word(line, directives[i].word)) {
            directives[i].read(line);
            return;
        }
    refuse(line);
}

struct scl_case scl_case_parse(const char *name, const char *source)
{
    struct scl_case benchmark = {.name = name, .source = source, .options = "", .kernel = "k"};
    for (struct line line = {.rest = source}; (line.start = strstr(line.rest, MARK));) {
        bool continues = line.is_skipped && line.start[strlen(MARK)] == ' ';
        line = (struct line){&benchmark, line.start, .rest = line.start + strlen(MARK)};
        (continues ? skip : read_directive)(&line);
        if (!has_ended(&line))
            refuse(&line);
    }
    if (!benchmark.dimensions || !scl_case_output_bytes(&benchmark))
        scl_command_fail("%s needs a line '" MARK "global' and a line '" MARK "out'", name);
    return benchmark;
}

size_t scl_case_bytes(const struct scl_case_argument *argument)
{
    return argument->count * elements[argument->element].bytes;
}

union element {
    uint8_t byte;
    int32_t signed_word;
    uint32_t word;
    half narrow;
    float single;
    double wide;
};

static union element encode(enum scl_element type, double value)
{
    switch (type) {
    case SCL_ELEMENT_UCHAR:
        return (union element){.byte = (uint8_t)(int64_t)floor(value)};
    case SCL_ELEMENT_HALF:
        return (union element){.narrow = (half)value};
    case SCL_ELEMENT_FLOAT:
        return (union element){.single = (float)value};
    case SCL_ELEMENT_DOUBLE:
        return (union element){.wide = value};
    default:
        return (union element){.word = (uint32_t)(int64_t)floor(value)};
    }
}

static double decode(enum scl_element type, const char *bytes)
{
    union element element = {0};
    memcpy(&element, bytes, elements[type].bytes);
    const double values[] = {element.byte,   element.signed_word, element.word,
                             element.narrow, element.single,      element.wide};
    return values[type];
}

void *scl_case_make_contents(const struct scl_case *benchmark, unsigned index)
{
    const struct scl_case_argument *argument = &benchmark->arguments[index];
    char *contents = scl_command_allocate(scl_case_bytes(argument));
    size_t bytes = elements[argument->element].bytes;
    unsigned short state[3] = {0x5eed, (unsigned short)index, 0};
    double value = 0;
    for (size_t i = 0; i < argument->count && argument->kind != SCL_CASE_OUT; i++) {
        value = (argument->kind == SCL_CASE_ASCENDING ? value : 0) + argument->low +
                erand48(state) * (argument->high - argument->low);
        const union element element = encode(argument->element, value);
        memcpy(contents + i * bytes, &element, bytes);
    }
    return contents;
}

size_t scl_case_output_bytes(const struct scl_case *benchmark)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < benchmark->argument_count; i++)
        bytes += benchmark->arguments[i].kind == SCL_CASE_OUT ? scl_case_bytes(&benchmark->arguments[i]) : 0;
    return bytes;
}

bool scl_case_agrees(const struct scl_case *benchmark, const char *outputs, const char *reference)
{
    size_t at = 0;
    for (const struct scl_case_argument *out = benchmark->arguments;
         out < benchmark->arguments + benchmark->argument_count; out++) {
        double tolerance = out->element >= SCL_ELEMENT_HALF ? benchmark->tolerance : 0;
        for (size_t i = 0; i < out->count && out->kind == SCL_CASE_OUT; i++, at += elements[out->element].bytes) {
            double got = decode(out->element, outputs + at), wanted = decode(out->element, reference + at);
            if (got != wanted && !(fabs(got - wanted) <= tolerance * fmax(1, fabs(wanted)) && isfinite(wanted)) &&
                !(isnan(got) && isnan(wanted)))
                return false;
        }
    }
    return true;
}
