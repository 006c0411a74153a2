/* Gathers reports from a temporary folder. */
#include "tools/check/reports.h"

#include "tools/command.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

const struct scl_bug_kind *scl_reports_find_kind(const char *name)
{
    for (enum scl_bug kind = 0; kind < SCL_BUG_COUNT; kind++)
        if (strcasecmp(name, scl_bug_kind(kind)->name) == 0)
            return scl_bug_kind(kind);
    return NULL;
}

char *scl_reports_open(void)
{
    char *folder = scl_command_make_temporary_folder("check");
    char *path = scl_command_format("%s/" SCL_EXCHANGE_LAUNCHES, folder);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || write(file, &(uint64_t){0}, sizeof(uint64_t)) != sizeof(uint64_t) || close(file) != 0)
        scl_command_fail("cannot write %s: %s", path, strerror(errno));
    free(path);
    return folder;
}

static struct scl_bytes take_file(const char *folder, const char *name)
{
    char *path = scl_command_format("%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        scl_command_fail("cannot read %s: %s", path, strerror(errno));
    char *data = scl_command_allocate((size_t)status.st_size + 1);
    struct scl_bytes contents = {data, fread(data, 1, (size_t)status.st_size, file)};
    fclose(file);
    unlink(path);
    free(path);
    return contents;
}

static int compare_numbers(const struct scl_report *a, const struct scl_report *b, enum scl_report_tag tag)
{
    uint64_t x = scl_record_number(a->record, tag), y = scl_record_number(b->record, tag);
    return (x > y) - (x < y);
}

static int compare_identities(const void *a, const void *b)
{
    return compare_numbers(a, b, SCL_REPORT_IDENTITY);
}

static int compare_places(const void *left, const void *right)
{
    const struct scl_report *a = left, *b = right;
    int order = b->is_error - a->is_error;
    order = order ? order
                  : strcmp(scl_record_text(a->record, SCL_REPORT_FILE), scl_record_text(b->record, SCL_REPORT_FILE));
    order = order ? order : compare_numbers(a, b, SCL_REPORT_LINE);
    return order ? order
                 : strcmp(scl_record_text(a->record, SCL_REPORT_TEXT), scl_record_text(b->record, SCL_REPORT_TEXT));
}

static void drop_repeats(struct scl_reports *reports)
{
    qsort(reports->list, reports->count, sizeof *reports->list, compare_identities);
    size_t kept = 0;
    for (size_t i = 0; i < reports->count; i++)
        if (kept == 0 || compare_identities(&reports->list[kept - 1], &reports->list[i]) != 0)
            reports->list[kept++] = reports->list[i];
    reports->count = kept;
    qsort(reports->list, reports->count, sizeof *reports->list, compare_places);
}

static int is_report(const struct dirent *entry)
{
    return strncmp(entry->d_name, SCL_EXCHANGE_PREFIX, strlen(SCL_EXCHANGE_PREFIX)) == 0;
}

struct scl_reports scl_reports_close(const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_report, alphasort);
    if (count < 0)
        scl_command_fail("cannot read the reports in %s: %s", folder, strerror(errno));
    struct scl_reports reports = {.list = scl_command_allocate(((size_t)count + 1) * sizeof *reports.list)};
    for (int i = 0; i < count; i++) {
        struct scl_bytes record = take_file(folder, entries[i]->d_name);
        const char *name = scl_record_text(record, SCL_REPORT_KIND);
        const struct scl_bug_kind *kind = scl_reports_find_kind(name);
        /* One that was cut short has been printed by its process instead. */
        if (scl_record_find(record, SCL_REPORT_TEXT).data)
            reports.list[reports.count++] =
                (struct scl_report){record, name, .is_error = !kind || kind->level != SCL_LEVEL_WARNING};
        free(entries[i]);
    }
    free((void *)entries);
    struct scl_bytes launches = take_file(folder, SCL_EXCHANGE_LAUNCHES);
    if (launches.size == sizeof reports.launch_count)
        memcpy(&reports.launch_count, launches.data, launches.size);
    free((void *)launches.data);
    rmdir(folder);
    drop_repeats(&reports);
    return reports;
}
