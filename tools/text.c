/* Other programs' and users' text: read, and made safe for each place where the command puts it. */
#include "tools/text.h"

#include "runtime/check/printable.h"
#include "tools/command.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

static bool is_control(unsigned char byte)
{
    return iscntrl(byte) && byte != '\n' && byte != '\t';
}

char *scl_text_read(const char *path)
{
    static const char mark[] = "\xef\xbb\xbf";
    size_t bytes;
    char *text = scl_command_read(path, &bytes);
    if (strlen(text) != bytes) {
        free(text);
        scl_command_fail("%s has NUL bytes, as UTF-16 does; save it as UTF-8", path);
    }
    size_t skipped = 0;
    while (strncmp(text + skipped, mark, strlen(mark)) == 0)
        skipped += strlen(mark);
    return memmove(text, text + skipped, bytes - skipped + 1);
}

json_t *scl_text_from_bytes(const char *bytes, size_t count)
{
    char *text = scl_command_allocate(count * strlen("\\xNN")), *end = text;
    for (size_t i = 0; i < count; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        end += sprintf(end, is_control(byte) || !isascii(byte) ? "\\x%02x" : "%c", byte);
    }
    json_t *string = json_string(text);
    free(text);
    return string;
}

json_t *scl_text_from_name(const char *name)
{
    json_t *string = json_string(name);
    return string ? string : scl_text_from_bytes(name, strlen(name));
}

const char *scl_text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

void scl_text_write_markup(FILE *out, const char *text)
{
    for (; *text; text++) {
        /* XML forbids U+FFFE and U+FFFF, even as references. */
        if (strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0) {
            text += 2;
            fprintf(out, "\\xef\\xbf\\x%02x", (unsigned char)*text);
            continue;
        }
        unsigned char byte = (unsigned char)*text;
        fprintf(out, strchr("<>&\"'", byte) ? "&#%d;" : is_control(byte) ? "\\x%02x" : "%c", byte);
    }
}

void scl_text_write_shell(FILE *out, const char *text)
{
    bool is_plain = *text;
    for (const char *at = text; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("_-+./:,%@", *at);
    fputs(is_plain ? "" : "'", out);
    for (; *text; text++)
        fprintf(out, *text == '\'' ? "'\\%c'" : "%c", *text);
    fputs(is_plain ? "" : "'", out);
}

void scl_text_write_duration(FILE *out, double seconds)
{
    long minutes = seconds < 1e9 ? (long)((seconds + 30) / 60) : 0;
    if (seconds < 100)
        fprintf(out, "%.1f s", seconds);
    else if (minutes < 60)
        fprintf(out, "%ld min", minutes);
    else
        fprintf(out, "%ld h %02ld min", minutes / 60, minutes % 60);
}

void scl_text_print(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = scl_command_format_list(format, arguments);
    va_end(arguments);
    scl_printable_make(text);
    fputs(text, out);
    free(text);
}

const char *scl_text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static struct scl_amount scale(uint64_t count, double step, const char *const *units)
{
    double number = (double)count;
    size_t unit = 0;
    for (; number >= 999.5 && units[unit + 1]; unit++)
        number /= step;
    struct scl_amount amount;
    snprintf(amount.text, sizeof amount.text, "%.*f %s", unit ? (number < 9.995) + (number < 99.95) : 0, number,
             units[unit]);
    return amount;
}

struct scl_amount scl_text_size(uint64_t bytes)
{
    return scale(bytes, 1024, (const char *const[]){bytes == 1 ? "byte" : "bytes", "KiB", "MiB", "GiB", "TiB", NULL});
}

struct scl_amount scl_text_time(uint64_t ns)
{
    return scale(ns, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

struct scl_amount scl_text_count(uint64_t count)
{
    return scale(count, 1000, (const char *const[]){"", "thousand", "million", "billion", "trillion", NULL});
}
