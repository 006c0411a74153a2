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

static json_t *text_of(struct scl_bytes record, enum scl_report_tag tag)
{
    return scl_text_from_name(scl_record_text(record, tag));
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

/* Of a report, a call or a frame. Returns NULL if that has neither a file nor a name. */
static json_t *location_of(struct scl_bytes record)
{
    json_int_t line = (json_int_t)scl_record_number(record, SCL_REPORT_LINE);
    json_int_t column = (json_int_t)scl_record_number(record, SCL_REPORT_COLUMN);
    const char *path = scl_record_find(record, SCL_REPORT_FILE).data;
    enum scl_report_tag name =
        scl_record_find(record, SCL_REPORT_KERNEL).data ? SCL_REPORT_KERNEL : SCL_REPORT_FUNCTION;
    json_t *region = line ? json_pack("{sI sI}", "startLine", line, "startColumn", column ? column : 1) : NULL;
    json_t *physical =
        path ? json_pack("{s{so} so*}", "artifactLocation", "uri", uri_of(path), "region", region) : NULL;
    json_t *logical = scl_record_find(record, name).data
                          ? json_pack("[{so ss}]", "name", text_of(record, name), "kind", "function")
                          : NULL;
    return physical || logical ? json_pack("{so* so*}", "physicalLocation", physical, "logicalLocations", logical)
                               : NULL;
}

static json_t *stack_of(struct scl_bytes call)
{
    json_t *frames = json_array();
    for (struct scl_bytes rest = call, frame; (frame = scl_record_take(&rest, SCL_REPORT_FRAME)).data;)
        json_array_append_new(
            frames, json_pack("{so* so}", "location", location_of(frame), "module", text_of(frame, SCL_REPORT_MODULE)));
    return json_pack("{s{so} so}", "message", "text", text_of(call, SCL_REPORT_MESSAGE), "frames", frames);
}

/* Each call that the report names is a stack, and a related location if its line is known. */
static void add_calls(json_t *result, struct scl_bytes record)
{
    json_t *stacks = json_array(), *related = json_array();
    for (struct scl_bytes call; (call = scl_record_take(&record, SCL_REPORT_CALL)).data;) {
        json_t *location = location_of(call);
        json_array_append_new(stacks, stack_of(call));
        if (!location)
            continue;
        json_object_set_new(location, "id", json_integer((json_int_t)json_array_size(related)));
        json_object_set_new(location, "message", json_pack("{so}", "text", text_of(call, SCL_REPORT_MESSAGE)));
        json_array_append_new(related, location);
    }
    json_object_set_new(result, "stacks", stacks);
    json_object_set_new(result, "relatedLocations", related);
}

static json_t *result_of(const struct scl_report *report)
{
    struct scl_bytes record = report->record;
    json_t *location = location_of(record);
    json_t *result =
        json_pack("{ss ss s{so} so* so* s{so so*}}", "ruleId", report->kind, "level",
                  report->is_error ? "error" : "warning", "message", "text", text_of(record, SCL_REPORT_MESSAGE),
                  "locations", location ? json_pack("[o]", location) : NULL, "suppressions",
                  report->is_suppressed ? json_pack("[{ss}]", "kind", "external") : NULL, "properties", "report",
                  text_of(record, SCL_REPORT_TEXT), "test",
                  scl_record_find(record, SCL_REPORT_TEST).data ? text_of(record, SCL_REPORT_TEST) : NULL);
    add_calls(result, record);
    return result;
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
