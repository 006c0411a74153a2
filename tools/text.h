/* Other programs' and users' text: read, and made safe for each place where the command puts it. */
#pragma once

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

/* The whole of a file that a user may have saved, without a byte order mark, to be freed. A NUL fails the command. */
__attribute__((returns_nonnull)) char *scl_text_read(const char *path);

/* Any bytes as a JSON string: all but printable ASCII, tabs and newlines are spelled \xNN. */
json_t *scl_text_from_bytes(const char *bytes, size_t count);

/* A name or a path as a JSON string: unchanged if it is UTF-8, else as above. */
json_t *scl_text_from_name(const char *name);

/* A string member of an object, or "". */
const char *scl_text_of(const json_t *object, const char *key);

/* As the content or an attribute of HTML or XML. */
void scl_text_write_markup(FILE *out, const char *text);

/* As one word of a shell's command. */
void scl_text_write_shell(FILE *out, const char *text);

/* Such as "4.2 s", "7 min" or "3 h 05 min". */
void scl_text_write_duration(FILE *out, double seconds);

/* Prints a message that holds others' text, without its control characters. */
__attribute__((format(printf, 2, 3))) void scl_text_print(FILE *out, const char *format, ...);

/* "s", unless the count is 1. */
const char *scl_text_plural(uint64_t count);

struct scl_amount {
    char text[32];
};

/* To three digits, as in "96 bytes" and "1.50 MiB", "310 us" and "12.0 s", or "39.3 billion". */
struct scl_amount scl_text_size(uint64_t bytes);
struct scl_amount scl_text_time(uint64_t ns);
struct scl_amount scl_text_count(uint64_t count);
