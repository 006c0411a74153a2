/* Saves the launch of each error under the name of its kernel. */
#include "tools/check/captures.h"

#include "tools/capture/writer.h"
#include "tools/command.h"
#include "tools/text.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_STEM = 100 };

struct scl_gathering scl_captures_ask(const char *folder)
{
    if (!*folder)
        scl_command_fail("--capture takes the name of a folder");
    char *inside = scl_command_format("%s/.", folder);
    scl_command_make_folders_above(inside);
    if (access(inside, W_OK) != 0)
        scl_command_fail("cannot write in the folder %s: %s", folder, strerror(errno));
    free(inside);
    return scl_writer_ask("", 0);
}

static char *choose_path(const char *folder, const char *kernel)
{
    size_t length = strspn(kernel, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    struct stat status;
    for (unsigned number = 1;; number++) {
        char *path =
            scl_command_format("%s/%.*s.%u.zip", folder, length && length < LONGEST_STEM ? (int)length : LONGEST_STEM,
                               length ? kernel : "kernel", number);
        if (lstat(path, &status) != 0)
            return path;
        free(path);
    }
}

void scl_captures_save(const struct scl_gathering *launches, const struct scl_reports *reports, const char *folder)
{
    const struct scl_capture_control *control = launches->control;
    uint64_t count = control->saved_count;
    char **paths = scl_command_allocate((count + 1) * sizeof *paths);
    for (const struct scl_report *report = reports->list; report < reports->list + reports->count; report++) {
        uint64_t number = scl_record_number(report->record, SCL_REPORT_CAPTURE);
        if (!report->is_error || report->is_suppressed || number > count ||
            !scl_record_find(report->record, SCL_REPORT_KERNEL).data)
            continue;
        if (number && !paths[number]) {
            paths[number] = choose_path(folder, scl_record_text(report->record, SCL_REPORT_KERNEL));
            if (!scl_writer_save(launches, number, paths[number]))
                *paths[number] = '\0';
        }
        scl_text_print(stderr, "%s:%lu: note: ", scl_record_text(report->record, SCL_REPORT_FILE),
                       scl_record_number(report->record, SCL_REPORT_LINE));
        if (!number || !*paths[number]) {
            fprintf(stderr, "this error has no capture%s%s\n", control->error ? ": " : "",
                    control->error ? strerror(control->error) : "");
            continue;
        }
        if (scl_reports_find_kind(report->kind) == scl_bug_kind(SCL_BUG_COMMAND_RACE))
            fputs("it takes two commands, so no replay repeats it, but its launch is in ", stderr);
        else
            fprintf(stderr, "to repeat it: softcl check --kinds %s softcl replay ", report->kind);
        scl_text_write_shell(stderr, paths[number]);
        fputc('\n', stderr);
    }
    for (uint64_t i = 0; i <= count; i++)
        free(paths[i]);
    free((void *)paths);
}
