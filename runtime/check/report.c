/* Writes a finding as a compiler would write an error. */
#include "runtime/check/report.h"

#include "runtime/check/checker.h"
#include "runtime/check/exchange.h"
#include "runtime/check/host_report.h"
#include "runtime/check/printable.h"
#include "runtime/program/lines.h"
#include "runtime/schedule/event.h"

#include <stdio.h>
#include <sys/param.h>

struct scl_title scl_report_title(const struct scl_memory_object *object)
{
    struct scl_title title;
    size_t length = strnlen(*object->name ? object->name : object->noun, sizeof title.text - 3);
    if (*object->name) {
        memcpy(title.text + 1, object->name, length);
        title.text[0] = title.text[length + 1] = '\'';
        title.text[length + 2] = '\0';
    } else {
        memcpy(title.text, object->noun, length);
        title.text[length] = '\0';
    }
    return title;
}

const char *scl_report_operation(const struct scl_access *access)
{
    if (access->flags & SCL_SITE_ATOMIC)
        return "atomic operation";
    return access->flags & SCL_SITE_WRITES ? "write" : access->flags & SCL_SITE_READS ? "read" : "access";
}

const char *scl_report_operation_on(const struct scl_access *access)
{
    bool writes = access->flags & SCL_SITE_WRITES;
    if (!(access->flags & SCL_SITE_ATOMIC))
        return writes ? "write to" : "read of";
    return !writes                          ? "atomic operation of"
           : access->flags & SCL_SITE_READS ? "atomic operation on"
                                            : "atomic operation to";
}

/* A newline in the name would start what looks like another report. */
static void write_place(FILE *out, const struct scl_check_place *place)
{
    for (const char *at = place->file; *at; at++)
        fputc(*at == '\n' ? '?' : *at, out);
    fprintf(out, ":%lu:%lu", place->line, place->column);
}

static void write_line(FILE *out, const struct scl_launch_state *launch, const struct scl_check_place *place)
{
    char *line = scl_lines_read(launch->given.info->module, place->file, place->line);
    if (!line)
        return;
    fprintf(out, "%5lu | %s\n      | ", place->line, line);
    /* The column counts bytes, and a character's later ones take no room. */
    for (size_t i = 0; i + 1 < place->column && line[i]; i++)
        if ((line[i] & 0xc0) != 0x80)
            fputc(line[i] == '\t' ? '\t' : ' ', out);
    fputs("^\n", out);
    free(line);
}

static void write_callers(FILE *out, const struct scl_launch_state *launch, const struct scl_check_place *place)
{
    while (place->caller != SCL_CHECK_NONE) {
        const struct scl_check_place *caller = &launch->given.tables->places[place->caller];
        fprintf(out, "  in %s, called at ", place->function);
        write_place(out, caller);
        fputc('\n', out);
        place = caller;
    }
}

static void write_ids(FILE *out, const char *label, const uint64_t ids[3], uint64_t dimensions)
{
    fprintf(out, "%s(", label);
    for (uint64_t d = 0; d < dimensions && d < 3; d++)
        fprintf(out, "%s%lu", d ? ", " : "", ids[d]);
    fputc(')', out);
}

static void write_item(FILE *out, const struct scl_launch_state *launch, uint64_t id)
{
    const struct scl_launch *range = launch->given.range;
    uint64_t groups = id >> launch->local_bits, locals = id - (groups << launch->local_bits), global[3], local[3],
             group[3];
    for (int d = 0; d < 3; d++) {
        group[d] = groups % range->group_count[d];
        groups /= range->group_count[d];
        uint64_t start = group[d] * range->local_size[d],
                 size = MIN(range->local_size[d], range->global_size[d] - start);
        local[d] = locals % size;
        locals /= size;
        global[d] = range->global_offset[d] + start + local[d];
    }
    write_ids(out, "work-item ", global, range->dimensions);
    write_ids(out, ", which is ", local, range->dimensions);
    write_ids(out, " of group ", group, range->dimensions);
}

static void write_object(FILE *out, const struct scl_hit *hit)
{
    const struct scl_memory_object *object = hit->object;
    int64_t step = (int64_t)hit->element_bytes;
    if (!*object->name && !step && !hit->remark)
        return;
    fprintf(out, "  %s", scl_report_title(object).text);
    if (object->argument >= 0)
        fprintf(out, " is argument %d, %s", object->argument, object->noun);
    else if (*object->name)
        fprintf(out, " is %s", object->noun);
    if (hit->remark)
        fprintf(out, ": %s", hit->remark);
    else if (step && hit->offset_bytes % step == 0 && hit->extent_bytes % (uint64_t)step == 0)
        fprintf(out, ": the index is %ld, of %lu elements of %ld %s", hit->offset_bytes / step,
                hit->extent_bytes / (uint64_t)step, step, step == 1 ? "byte" : "bytes");
    else if (step)
        fprintf(out, ": the offset is %ld, of %lu bytes", hit->offset_bytes, hit->extent_bytes);
    fputc('\n', out);
}

static void write_note(FILE *out, const struct scl_launch_state *launch, const struct scl_hit *hit)
{
    const struct scl_check_place *place = scl_launch_state_place(launch, hit->other_site),
                                 *own = scl_launch_state_place(launch, hit->site);
    if (hit->other_item == SCL_NO_ITEM && place->line == own->line && place->file == own->file)
        return;
    write_place(out, place);
    fprintf(out, ": note: %s", hit->note);
    if (hit->other_item != SCL_NO_ITEM) {
        fputs(": ", out);
        write_item(out, launch, hit->other_item);
    }
    fputc('\n', out);
    write_line(out, launch, place);
    write_callers(out, launch, place);
}

static void write_report(FILE *out, const struct scl_launch_state *launch, const struct scl_hit *hit, uint64_t item,
                         const char *message)
{
    const struct scl_check_place *place = scl_launch_state_place(launch, hit->site);
    write_place(out, place);
    fprintf(out, ": %s: %s [%s]\n", scl_bug_kind(hit->kind)->level == SCL_LEVEL_WARNING ? "warning" : "error", message,
            scl_bug_kind(hit->kind)->name);
    write_line(out, launch, place);
    if (hit->object)
        write_object(out, hit);
    fprintf(out, "  in kernel %s, ", launch->given.tables->places[0].function);
    write_item(out, launch, item);
    fprintf(out, "; %lu %s in all\n", hit->item_count, hit->item_count == 1 ? "work-item" : "work-items");
    write_callers(out, launch, place);
    if (hit->note)
        write_note(out, launch, hit);
}

static void write_calls(FILE *out, struct scl_record *report, cl_event event)
{
    scl_host_report_mention(out, report, (struct scl_mention){event->recorded_call, "the launch was recorded here"});
    scl_host_report_mention(out, report, (struct scl_mention){event->call, "the launch was enqueued here"});
    scl_host_report_test(out, report, event->call);
}

void scl_report_deliver(const struct scl_launch_state *launch, const struct scl_hit *hit, uint64_t item,
                        const char *message, uint64_t identity)
{
    struct scl_record report = {0};
    char *text = NULL;
    size_t text_bytes;
    FILE *out = open_memstream(&text, &text_bytes);
    if (out) {
        write_report(out, launch, hit, item, message);
        write_calls(out, &report, launch->given.event);
        fclose(out);
    }
    if (text)
        scl_printable_make(text);
    const struct scl_check_place *place = scl_launch_state_place(launch, hit->site);
    char *line = scl_lines_read(launch->given.info->module, place->file, place->line);
    if (line)
        scl_record_add_text(&report, SCL_REPORT_SOURCE, line);
    free(line);
    scl_record_add_text(&report, SCL_REPORT_KIND, scl_bug_kind(hit->kind)->name);
    scl_record_add_text(&report, SCL_REPORT_KERNEL, launch->given.info->name);
    scl_record_add_text(&report, SCL_REPORT_FILE, place->file);
    scl_record_add_number(&report, SCL_REPORT_LINE, place->line);
    scl_record_add_number(&report, SCL_REPORT_COLUMN, place->column);
    scl_record_add_text(&report, SCL_REPORT_MESSAGE, message);
    scl_record_add_number(&report, SCL_REPORT_IDENTITY, identity);
    if (launch->given.snapshot && scl_bug_kind(hit->kind)->level != SCL_LEVEL_WARNING)
        scl_record_add_number(&report, SCL_REPORT_CAPTURE, scl_launch_capturer->keep(launch->given.snapshot));
    scl_record_add_text(&report, SCL_REPORT_TEXT, text ? text : message);
    scl_checker_deliver(scl_record_bytes(&report), scl_bug_kind(hit->kind)->level != SCL_LEVEL_WARNING);
    free(report.data);
    free(text);
}
