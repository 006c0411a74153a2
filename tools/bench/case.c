/* Reads a benchmark kernel's directives, makes its inputs, and compares its outputs. */
#include "tools/bench/case.h"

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
    const struct scl_case *subject;
    const char *start, *rest;
};

__attribute__((noreturn)) static void refuse(const struct line *line)
{
    scl_command_fail("%s: cannot use the line '%.*s'", line->subject->name, (int)strcspn(line->start, "\r\n"),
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

static unsigned take_sizes(struct line *line, size_t sizes[3])
{
    unsigned count = 0;
    while (count < 3 && (count == 0 || !has_ended(line)))
        sizes[count++] = (size_t)take_number(line, 1);
    return count;
}

static struct scl_case_argument take_argument(struct line *line)
{
    if (take_word(line, "int"))
        return (struct scl_case_argument){SCL_CASE_INT, .count = (size_t)take_number(line, 0)};
    if (take_word(line, "image")) {
        double width = take_number(line, 1), texels = floor(width) * floor(take_number(line, 1));
        if (texels > LARGEST_NUMBER)
            refuse(line);
        return (struct scl_case_argument){SCL_CASE_IMAGE, SCL_ELEMENT_UCHAR, 4 * (size_t)texels, (size_t)width, 0, 256};
    }
    struct scl_case_argument buffer = {.kind = SCL_CASE_IN};
    if (take_word(line, "out"))
        buffer.kind = SCL_CASE_OUT;
    else if (take_word(line, "ascending"))
        buffer.kind = SCL_CASE_ASCENDING;
    else if (!take_word(line, "in"))
        refuse(line);
    while (!take_word(line, elements[buffer.element].name))
        if (buffer.element++ == SCL_ELEMENT_DOUBLE)
            refuse(line);
    buffer.count = (size_t)take_number(line, 1);
    if (buffer.kind != SCL_CASE_OUT) {
        buffer.low = take_number(line, -LARGEST_NUMBER);
        buffer.high = take_number(line, buffer.low);
    }
    return buffer;
}

struct scl_case scl_case_parse(const char *name, const char *source)
{
    struct scl_case subject = {.name = name, .source = source};
    for (const char *at = source; (at = strstr(at, MARK)); at++) {
        struct line line = {&subject, at, at + strlen(MARK)};
        if (take_word(&line, "held-out"))
            subject.is_held_out = true;
        else if (take_word(&line, "global"))
            subject.dimensions = take_sizes(&line, subject.global_size);
        else if (take_word(&line, "local"))
            take_sizes(&line, subject.local_size);
        else if (take_word(&line, "tolerance"))
            subject.tolerance = take_number(&line, 0);
        else if (subject.argument_count < SCL_CASE_MOST_ARGUMENTS)
            subject.arguments[subject.argument_count++] = take_argument(&line);
        if (!has_ended(&line))
            refuse(&line);
    }
    if (!subject.dimensions || !scl_case_output_bytes(&subject))
        scl_command_fail("%s needs a line '" MARK "global' and a line '" MARK "out'", name);
    return subject;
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

void *scl_case_make_contents(const struct scl_case *subject, unsigned index)
{
    const struct scl_case_argument *argument = &subject->arguments[index];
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

size_t scl_case_output_bytes(const struct scl_case *subject)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < subject->argument_count; i++)
        bytes += subject->arguments[i].kind == SCL_CASE_OUT ? scl_case_bytes(&subject->arguments[i]) : 0;
    return bytes;
}

bool scl_case_agrees(const struct scl_case *subject, const char *outputs, const char *reference)
{
    size_t at = 0;
    for (const struct scl_case_argument *out = subject->arguments; out < subject->arguments + subject->argument_count;
         out++) {
        double tolerance = out->element >= SCL_ELEMENT_HALF ? subject->tolerance : 0;
        for (size_t i = 0; i < out->count && out->kind == SCL_CASE_OUT; i++, at += elements[out->element].bytes) {
            double got = decode(out->element, outputs + at), wanted = decode(out->element, reference + at);
            if (got != wanted && !(fabs(got - wanted) <= tolerance * fmax(1, fabs(wanted)) && isfinite(wanted)) &&
                !(isnan(got) && isnan(wanted)))
                return false;
        }
    }
    return true;
}
