/* Says what a capture holds, and what it lacks. */
#include "tools/capture/summary.h"

#include "tools/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { LISTED_BLOCKS = 12 };

static uint64_t bytes_of(const json_t *block)
{
    return (uint64_t)json_integer_value(json_object_get(block, "bytes"));
}

static uint64_t address_of(const json_t *object)
{
    return strtoull(scl_text_of(object, "address"), NULL, 16);
}

static void print_program(const json_t *program)
{
    const json_t *units = json_object_get(program, "units");
    if (!units)
        fputs("  the program as a binary, which only softcl can run, since its source is not at hand\n", stderr);
    for (size_t i = 0; i < json_array_size(units); i++) {
        const json_t *unit = json_array_get(units, i);
        size_t header_count = json_array_size(json_object_get(unit, "headers"));
        bool is_source = json_object_get(unit, "source");
        fprintf(stderr, "  %s (%s) with its build options", is_source ? "the source" : "the SPIR-V",
                scl_text_of(unit, is_source ? "source" : "spirv"));
        fprintf(stderr, header_count ? " and %zu header%s\n" : "\n", header_count, scl_text_plural(header_count));
    }
}

static void print_blocks(const json_t *blocks)
{
    size_t count = 0;
    uint64_t other_bytes = 0;
    for (size_t i = 0; i < json_array_size(blocks); i++) {
        const json_t *block = json_array_get(blocks, i);
        const char *name = scl_text_of(block, "name");
        if (!json_object_get(block, "before"))
            continue;
        if (++count > LISTED_BLOCKS)
            other_bytes += bytes_of(block);
        else
            scl_text_print(stderr, "  %s%s%s: %s%s\n", scl_text_of(block, "kind"), *name ? " " : "", name,
                           scl_text_size(bytes_of(block)).text,
                           json_object_get(block, "after") ? ", before and after" : "");
    }
    if (count > LISTED_BLOCKS)
        fprintf(stderr, "  and %zu more: %s\n", count - LISTED_BLOCKS, scl_text_size(other_bytes).text);
}

static bool is_captured(const json_t *blocks, uint64_t address)
{
    for (size_t i = 0; i < json_array_size(blocks); i++) {
        const json_t *block = json_array_get(blocks, i);
        if (address_of(block) && address - address_of(block) <= bytes_of(block))
            return true;
    }
    return !address;
}

void scl_summary_print(const json_t *manifest, const char *path)
{
    const json_t *arguments = json_object_get(manifest, "arguments"), *blocks = json_object_get(manifest, "memory");
    scl_text_print(stderr, "softcl: saved a launch of %s in %s, which only you can read. It holds:\n",
                   scl_text_of(manifest, "kernel"), path);
    print_program(json_object_get(manifest, "program"));
    fprintf(stderr, "  the range and %zu argument%s\n", json_array_size(arguments),
            scl_text_plural(json_array_size(arguments)));
    print_blocks(blocks);
    if (!json_is_true(json_object_get(manifest, "finished")))
        fputs("softcl: warning: the launch did not succeed, so the capture has no outputs\n", stderr);
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const json_t *argument = json_array_get(arguments, i);
        if (strcmp(scl_text_of(argument, "kind"), "pipe") == 0)
            scl_text_print(stderr, "softcl: warning: argument %zu (%s) is a pipe, which a capture cannot hold\n", i,
                           scl_text_of(argument, "name"));
        else if (!is_captured(blocks, address_of(argument)))
            scl_text_print(stderr,
                           "softcl: warning: argument %zu (%s) points to the host's own memory, which is not saved\n",
                           i, scl_text_of(argument, "name"));
    }
}
