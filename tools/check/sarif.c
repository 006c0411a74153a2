/* Writes reports as SARIF 2.1.0, which code-scanning services read. */
#include "tools/check/reports.h"

#include "tools/command.h"
#include "tools/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <jansson.h>
#include <sys/stat.h>

/* Which files the program will read is not known, so any that is not an earlier log might be one of its kernels. */
static bool can_replace(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        fnmatch("/dev/std*", path, 0) == 0)
        return true;
    char *real = realpath(path, NULL);
    bool is_named_so = real && status.st_nlink == 1 && fnmatch("*.sarif*", basename(real), FNM_CASEFOLD) == 0;
    free(real);
    json_t *earlier = is_named_so ? NULL : json_load_file(path, 0, NULL);
    bool is_log = json_object_get(earlier, "runs") && json_object_get(earlier, "version");
    json_decref(earlier);
    return is_named_so || is_log;
}

FILE *scl_reports_open_sarif(const char *path)
{
    if (strcmp(path, "-") == 0)
        return stdout;
    if (!can_replace(path))
        scl_command_fail("--sarif would overwrite %s, which is not SARIF and may be an input", path);
    FILE *file = fopen(path, "we");
    if (!file)
        scl_command_fail("cannot write %s: %s", path, strerror(errno));
    return file;
}

static json_t *text_of(const struct scl_report *report, enum scl_report_tag tag)
{
    return scl_text_from_name(scl_record_text(report->record, tag));
}

static json_t *uri_of(const char *path)
{
    char *uri = scl_command_allocate(strlen("file://") + 3 * strlen(path) + 1),
         *end = stpcpy(uri, *path == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        end += sprintf(end, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    json_t *string = json_string(uri);
    free(uri);
    return string;
}

static json_t *location_of(const struct scl_report *report)
{
    json_int_t line = (json_int_t)scl_record_number(report->record, SCL_REPORT_LINE);
    json_int_t column = (json_int_t)scl_record_number(report->record, SCL_REPORT_COLUMN);
    json_t *region = line ? json_pack("{sI sI}", "startLine", line, "startColumn", column ? column : 1) : NULL;
    return json_pack("[{s{s{so} so*} s[{so ss}]}]", "physicalLocation", "artifactLocation", "uri",
                     uri_of(scl_record_text(report->record, SCL_REPORT_FILE)), "region", region, "logicalLocations",
                     "name", text_of(report, SCL_REPORT_KERNEL), "kind", "function");
}

static json_t *result_of(const struct scl_report *report)
{
    return json_pack("{ss ss s{so} so* so* s{so}}", "ruleId", report->kind, "level",
                     report->is_error ? "error" : "warning", "message", "text", text_of(report, SCL_REPORT_MESSAGE),
                     "locations", scl_record_find(report->record, SCL_REPORT_KERNEL).data ? location_of(report) : NULL,
                     "suppressions", report->is_suppressed ? json_pack("[{ss}]", "kind", "external") : NULL,
                     "properties", "report", text_of(report, SCL_REPORT_TEXT));
}

void scl_reports_write_sarif(const struct scl_reports *reports, FILE *file)
{
    json_t *rules = json_array(), *results = json_array();
    for (enum scl_bug kind = 0; kind < SCL_BUG_COUNT; kind++)
        json_array_append_new(rules, json_pack("{ss s{ss}}", "id", scl_bug_kind(kind)->name, "shortDescription", "text",
                                               scl_bug_kind(kind)->summary));
    for (size_t i = 0; i < reports->count; i++)
        json_array_append_new(results, result_of(&reports->list[i]));
    json_t *log = json_pack("{ss s[{s{s{ss ss so}} so s{sI}}]}", "version", "2.1.0", "runs", "tool", "driver", "name",
                            "softcl", "version", SOFTCL_VERSION, "rules", rules, "results", results, "properties",
                            "launches", (json_int_t)reports->launch_count);
    if (json_dumpf(log, file, JSON_INDENT(2)) != 0 || fputc('\n', file) == EOF || fflush(file) != 0)
        scl_command_fail("cannot write the SARIF file");
    json_decref(log);
}
