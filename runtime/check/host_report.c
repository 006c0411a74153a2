/* Writes the application's side of reports. */
#include "runtime/check/host_report.h"

#include "abi/count.h"
#include "runtime/check/calls.h"
#include "runtime/check/checker.h"
#include "runtime/check/exchange.h"
#include "runtime/check/printable.h"
#include "runtime/program/lines.h"

#include <stdarg.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct trace {
    const struct scl_call_site *site;
    struct scl_source_place places[SCL_CALL_MOST_FRAMES];
    size_t count;
    const struct scl_source_place *own; /* The first line of the application's own, or NULL. */
    char *line;                         /* Its text, or NULL. */
};

/* The C library's debug information names its files by relative paths. */
static bool is_own(const struct scl_source_place *place)
{
    return place->file && strncmp(place->file, "/usr/include/", strlen("/usr/include/")) != 0 &&
           !strstr(place->file, "/CL/") && strncmp(place->frame->module, "libc.so", strlen("libc.so")) != 0;
}

static void init_trace(struct trace *trace, uint32_t call)
{
    *trace = (struct trace){.site = scl_calls_find(call)};
    trace->count = scl_calls_locate(trace->site, trace->places, SCL_COUNT(trace->places));
    for (size_t i = 0; i < trace->count && !trace->own; i++)
        trace->own = is_own(&trace->places[i]) ? &trace->places[i] : NULL;
    trace->line = trace->own ? scl_lines_read(NULL, trace->own->file, trace->own->line) : NULL;
}

/* A newline would start what looks like another report. */
static void write_name(FILE *out, const char *name)
{
    for (; *name; name++)
        fputc(*name == '\n' ? '?' : *name, out);
}

static void write_heading(FILE *out, const struct trace *trace, const char *level)
{
    write_name(out, trace->own ? trace->own->file : "softcl");
    if (trace->own)
        fprintf(out, ":%u", trace->own->line);
    fprintf(out, ": %s: ", level);
}

static void write_line(FILE *out, const struct trace *trace)
{
    if (trace->line)
        fprintf(out, "%5u | %s\n", trace->own->line, trace->line);
}

static void write_backtrace(FILE *out, const struct trace *trace)
{
    const char *name = trace->site->name;
    for (size_t i = 0; i < trace->count + trace->site->is_from_python; i++) {
        fprintf(out, "  %s%s ", i ? "" : name, i ? "  from" : *name ? " was called by" : "in");
        if (i == trace->count) {
            fputs("Python\n", out);
            break;
        }
        const struct scl_source_place *place = &trace->places[i];
        if (place->function)
            fprintf(out, "%.200s, ", place->function);
        write_name(out, place->file ? place->file : place->frame->module);
        if (place->file)
            fprintf(out, ":%u\n", place->line);
        else
            fprintf(out, "+%#lx\n", place->frame->offset);
    }
}

static void add_place(struct scl_record *record, const struct scl_source_place *place)
{
    if (place->function)
        scl_record_add_text(record, SCL_REPORT_FUNCTION, place->function);
    if (place->file) {
        scl_record_add_text(record, SCL_REPORT_FILE, place->file);
        scl_record_add_number(record, SCL_REPORT_LINE, place->line);
    }
}

static void add_call(struct scl_record *report, const struct trace *trace, const char *note)
{
    struct scl_record call = {0};
    scl_record_add_text(&call, SCL_REPORT_MESSAGE, note);
    scl_record_add_text(&call, SCL_REPORT_ENTRY_POINT, trace->site->name);
    if (trace->own)
        add_place(&call, trace->own);
    for (size_t i = 0; i < trace->count; i++) {
        struct scl_record frame = {0};
        add_place(&frame, &trace->places[i]);
        scl_record_add_text(&frame, SCL_REPORT_MODULE, trace->places[i].frame->module);
        scl_record_add(&call, SCL_REPORT_FRAME, frame.data, frame.size);
        free(frame.data);
    }
    scl_record_add(report, SCL_REPORT_CALL, call.data, call.size);
    free(call.data);
}

void scl_host_report_mention(FILE *out, struct scl_record *report, struct scl_mention mention)
{
    if (!mention.call)
        return;
    struct trace trace;
    init_trace(&trace, mention.call);
    write_heading(out, &trace, "note");
    fprintf(out, "%s\n", mention.note);
    write_line(out, &trace);
    write_backtrace(out, &trace);
    add_call(report, &trace, mention.note);
    free(trace.line);
}

void scl_host_report_test(FILE *out, struct scl_record *report, uint32_t call)
{
    const char *test = scl_calls_find(call)->test;
    if (!*test)
        return;
    fputs("  in the test ", out);
    write_name(out, test);
    fputc('\n', out);
    scl_record_add_text(report, SCL_REPORT_TEST, test);
}

static void write_report(FILE *out, struct scl_record *report, const struct scl_host_bug *bug, const char *message)
{
    const struct scl_bug_kind *kind = scl_bug_kind(bug->kind);
    struct trace trace;
    init_trace(&trace, bug->call);
    write_heading(out, &trace, kind->level == SCL_LEVEL_WARNING ? "warning" : "error");
    write_name(out, message);
    fprintf(out, " [%s]\n", kind->name);
    write_line(out, &trace);
    if (bug->detail)
        fprintf(out, "  %s\n", bug->detail);
    write_backtrace(out, &trace);
    scl_record_add_text(report, SCL_REPORT_KIND, kind->name);
    scl_record_add_text(report, SCL_REPORT_MESSAGE, message);
    if (trace.own)
        add_place(report, trace.own);
    if (trace.line)
        scl_record_add_text(report, SCL_REPORT_SOURCE, trace.line);
    if (bug->call)
        add_call(report, &trace, message);
    free(trace.line);
    for (size_t i = 0; i < SCL_COUNT(bug->others); i++)
        scl_host_report_mention(out, report, bug->others[i]);
    scl_host_report_test(out, report, bug->call);
}

void scl_host_report(const struct scl_host_bug *bug, const char *format, ...)
{
    if (!scl_checker_looks_for(bug->kind))
        return;
    char message[1024], *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    uint64_t identity = XXH3_64bits_withSeed(message, strlen(message),
                                             bug->kind + scl_calls_find(bug->call)->identity +
                                                 3 * scl_calls_find(bug->others[0].call)->identity);
    size_t text_bytes;
    FILE *out = scl_checker_knows(identity) ? NULL : open_memstream(&text, &text_bytes);
    if (!out)
        return;
    struct scl_record report = {0};
    write_report(out, &report, bug, message);
    fclose(out);
    if (text)
        scl_printable_make(text);
    scl_record_add_number(&report, SCL_REPORT_IDENTITY, identity);
    scl_record_add_text(&report, SCL_REPORT_TEXT, text ? text : message);
    scl_checker_deliver(scl_record_bytes(&report), scl_bug_kind(bug->kind)->level != SCL_LEVEL_WARNING);
    free(report.data);
    free(text);
}
