/* Adds up the accounts and the sheets that all the processes have left. */
#include "tools/profile/report.h"

#include "abi/job.h"
#include "abi/lines.h"
#include "tools/command.h"
#include "tools/text.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <unistd.h>

/* A variant's remarks count if it has one part in so many of the samples of its kernel's busiest. */
enum { REMARKED_SHARE = 4 };

#define NAME_OF(id, name) name,
static const char *const total_names[] = {SCL_TOTALS(NAME_OF)}, *const tally_names[] = {SCL_TALLIES(NAME_OF)};

struct gatherer {
    const char *folder;
    json_t *kernels; /* By the place of the account. Until the end, the "lines" of each are an object too. */
    json_t *texts;
    json_t *busiest; /* Likewise, the samples of its busiest variant. */
};

struct key {
    char text[24];
};

struct sheet {
    struct key key; /* Of its kernel. */
    const struct scl_sheet *counts;
    struct scl_bytes record;
    json_t *kernel;
    uint64_t samples;
    const struct scl_line_place **places;
    struct scl_bytes *files; /* What follows each file's name in the record, and that name. */
    const char **file_names;
};

static void add_to(json_t *object, const char *key, uint64_t amount)
{
    json_object_set_new(object, key,
                        json_integer(json_integer_value(json_object_get(object, key)) + (json_int_t)amount));
}

static int compare_by(const void *left, const void *right, const char *key)
{
    double a = scl_profile_number(*(json_t *const *)left, key), b = scl_profile_number(*(json_t *const *)right, key);
    return (a < b) - (a > b);
}

static int compare_times(const void *left, const void *right)
{
    return compare_by(left, right, "ns");
}

static int compare_lines(const void *left, const void *right)
{
    int order = compare_by(left, right, "samples");
    return order ? order : -compare_by(left, right, "line");
}

/* The values of an object, as an array. */
static json_t *sort(json_t *object, int (*compare)(const void *, const void *))
{
    json_t **values = scl_command_allocate(json_object_size(object) * sizeof(json_t *)), *sorted = json_array();
    size_t count = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        values[count++] = json_object_iter_value(at);
    qsort((void *)values, count, sizeof(json_t *), compare);
    for (size_t i = 0; i < count; i++)
        json_array_append(sorted, values[i]);
    free((void *)values);
    return sorted;
}

static json_t *describe_counts(const struct scl_account *account)
{
    json_t *counts =
        json_pack("{sbsI}", "exact", account->counted_items == account->item_count && !account->untracked_count,
                  "counted_work_items", (json_int_t)account->counted_items);
    long double scale = (long double)account->item_count / (long double)account->counted_items;
    for (enum scl_total total = 0; total < SCL_TOTAL_COUNT; total++)
        add_to(counts, total_names[total], (uint64_t)llroundl((long double)account->totals[total] * scale));
    return counts;
}

static struct key key_of(uint64_t place)
{
    struct key key;
    snprintf(key.text, sizeof key.text, "%lu", place);
    return key;
}

/* A full table's first account, which is of no kind, counts as a kernel's. */
static bool is_of_kind(const struct scl_account *account, enum scl_account_kind kind)
{
    bool is_kernel = !account->key.kind || account->key.kind >= SCL_ACCOUNT_KERNEL;
    return (account->count || account->item_count) && (is_kernel ? SCL_ACCOUNT_KERNEL : account->key.kind) == kind;
}

/* By their places. */
static json_t *read_accounts(const struct scl_profiler_control *control, enum scl_account_kind kind)
{
    json_t *found = json_object();
    for (const struct scl_account *account = control->accounts; account < control->accounts + SCL_PROFILER_ACCOUNTS;
         account++) {
        if (!is_of_kind(account, kind))
            continue;
        char *name = scl_command_format("%.*s", SCL_EXCHANGE_NAME_BYTES - 1, account->key.name);
        json_t *entry = json_pack("{sosIsI}", "name", scl_text_from_name(name), "ns", (json_int_t)account->elapsed_ns,
                                  "count", (json_int_t)account->count);
        if (kind == SCL_ACCOUNT_KERNEL)
            json_object_update_new(entry, json_pack("{sIsisis{}}", "work_items", (json_int_t)account->item_count,
                                                    "samples", 0, "optimised_samples", 0, "lines"));
        if (account->counted_items)
            json_object_set_new(entry, "counts", describe_counts(account));
        json_object_set_new(found, key_of((uint64_t)(account - control->accounts)).text, entry);
        free(name);
    }
    return found;
}

static json_t *sum_accounts(const struct scl_profiler_control *control, enum scl_account_kind kind)
{
    json_t *parts = read_accounts(control, kind), *sum = json_pack("{sisi}", "ns", 0, "count", 0);
    for (void *at = json_object_iter(parts); at; at = json_object_iter_next(parts, at)) {
        add_to(sum, "ns", (uint64_t)scl_profile_number(json_object_iter_value(at), "ns"));
        add_to(sum, "count", (uint64_t)scl_profile_number(json_object_iter_value(at), "count"));
    }
    json_object_set_new(sum, "parts", sort(parts, compare_times));
    json_decref(parts);
    return sum;
}

static const json_t *text_of(struct gatherer *gatherer, uint64_t hash, const char *source)
{
    json_t *lines = json_object_get(gatherer->texts, source);
    if (lines)
        return lines;
    json_object_set_new(gatherer->texts, source, lines = json_array());
    char *path = scl_command_format(SCL_SHEET_TEXT_FILE, gatherer->folder, hash);
    char *text = access(path, R_OK) == 0 ? scl_text_read(path) : NULL;
    for (char *rest = text; rest && *rest;)
        json_array_append_new(lines, scl_text_from_name(strsep(&rest, "\n")));
    free(text);
    free(path);
    return lines;
}

static json_t *line_of(struct gatherer *gatherer, const struct sheet *sheet, uint64_t index)
{
    const struct scl_line_place *place = sheet->places[index];
    uint64_t hash = scl_record_number(sheet->files[place->file], SCL_SHEET_TEXT);
    char source[24], key[48];
    snprintf(source, sizeof source, "%016lx", hash);
    snprintf(key, sizeof key, "%s:%u", source, place->line);
    json_t *lines = json_object_get(sheet->kernel, "lines"), *line = json_object_get(lines, key);
    if (line)
        return line;
    line = json_pack("{sosIsssO*sis[]}", "file", scl_text_from_name(sheet->file_names[place->file]), "line",
                     (json_int_t)place->line, "source", source, "text",
                     json_array_get(text_of(gatherer, hash, source), (size_t)place->line - 1), "samples", 0, "remarks");
    json_object_set_new(lines, key, line);
    return line;
}

static void add_places(struct gatherer *gatherer, const struct sheet *sheet)
{
    for (uint64_t i = 0; i < sheet->counts->place_count; i++) {
        const struct scl_sheet_place *place = &sheet->counts->places[i];
        if (place->samples)
            add_to(line_of(gatherer, sheet, i), "samples", place->samples);
        if (!place->tallies[SCL_TALLY_GLOBAL_ACCESSES] && !place->tallies[SCL_TALLY_LOCAL_ACCESSES] &&
            !place->tallies[SCL_TALLY_BRANCHES])
            continue;
        json_t *owners[] = {line_of(gatherer, sheet, i), sheet->kernel};
        for (size_t o = 0; o < SCL_COUNT(owners); o++) {
            if (!json_object_get(owners[o], "gpu"))
                json_object_set_new(owners[o], "gpu", json_object());
            for (enum scl_tally tally = 0; tally < SCL_TALLY_COUNT; tally++)
                add_to(json_object_get(owners[o], "gpu"), tally_names[tally], place->tallies[tally]);
        }
    }
    add_to(sheet->kernel, "samples", sheet->samples);
    if (scl_record_number(sheet->record, SCL_SHEET_IS_OPTIMISED))
        add_to(sheet->kernel, "optimised_samples", sheet->samples);
}

/* A line gets one remark of each label. Its loop's going on without some lanes is one way for them to be idle. */
static void add_remark(json_t *line, const char *text)
{
    static const char loop[] = "divergent loop";
    const char *sentence = text + strcspn(text, ":");
    json_t *label = strncmp(text, loop, strlen(loop)) == 0 ? json_string("idle lanes")
                                                           : json_stringn(text, (size_t)(sentence - text));
    json_t *remarks = json_object_get(line, "remarks");
    for (size_t i = 0; i < json_array_size(remarks); i++)
        if (json_equal(json_object_get(json_array_get(remarks, i), "kind"), label)) {
            json_decref(label);
            return;
        }
    json_array_append_new(
        remarks, json_pack("{soso}", "kind", label, "text", scl_text_from_name(sentence + strspn(sentence, ": "))));
}

static void add_remarks(struct gatherer *gatherer, const struct sheet *sheet)
{
    struct scl_bytes rest = sheet->record;
    for (const uint64_t *place; (place = (const void *)scl_record_take(&rest, SCL_TAG_LINE_REMARK).data);)
        add_remark(line_of(gatherer, sheet, *place), scl_record_text(rest, SCL_TAG_NAME));
}

static void list_places(struct sheet *sheet)
{
    size_t file_count = scl_record_count(sheet->record, SCL_TAG_LINE_FILE), files = 0, places = 0;
    sheet->places = scl_command_allocate(sheet->counts->place_count * sizeof(void *));
    sheet->files = scl_command_allocate(file_count * sizeof *sheet->files);
    sheet->file_names = scl_command_allocate(file_count * sizeof(char *));
    struct scl_bytes rest = sheet->record;
    for (struct scl_record_field field; scl_record_next(&rest, &field);) {
        if (field.tag == SCL_TAG_LINE_PLACE)
            sheet->places[places++] = (const void *)field.bytes.data;
        if (field.tag == SCL_TAG_LINE_FILE) {
            sheet->file_names[files] = field.bytes.data;
            sheet->files[files++] = rest;
        }
    }
}

/* Returns false for one that its process did not live to finish, or whose kernel never ran. */
static bool open_sheet(const struct gatherer *gatherer, struct scl_bytes file, struct sheet *sheet)
{
    const struct scl_sheet *counts = (const void *)file.data;
    if (file.size < sizeof *counts || counts->place_count > (file.size - sizeof *counts) / sizeof *counts->places)
        return false;
    const char *end = (const char *)(counts->places + counts->place_count);
    *sheet = (struct sheet){.counts = counts, .record = {end, (size_t)(file.data + file.size - end)}};
    sheet->key = key_of(scl_record_number(sheet->record, SCL_SHEET_ACCOUNT));
    sheet->kernel = json_object_get(gatherer->kernels, sheet->key.text);
    for (uint64_t i = 0; i < counts->place_count; i++)
        sheet->samples += counts->places[i].samples;
    return sheet->kernel && scl_record_number(sheet->record, SCL_SHEET_END);
}

/* The first round adds the counts, and the second the remarks. */
static void read_sheet(struct gatherer *gatherer, const char *name, bool is_first_round)
{
    char *path = scl_command_format("%s/%s", gatherer->folder, name);
    struct scl_bytes file;
    file.data = scl_command_read(path, &file.size);
    struct sheet sheet;
    if (open_sheet(gatherer, file, &sheet)) {
        list_places(&sheet);
        const char *kernel = sheet.key.text;
        json_int_t busiest = json_integer_value(json_object_get(gatherer->busiest, kernel));
        if (is_first_round)
            add_places(gatherer, &sheet);
        if (is_first_round && (json_int_t)sheet.samples > busiest)
            json_object_set_new(gatherer->busiest, kernel, json_integer((json_int_t)sheet.samples));
        if (!is_first_round && (json_int_t)sheet.samples * REMARKED_SHARE >= busiest)
            add_remarks(gatherer, &sheet);
        free((void *)sheet.places);
        free(sheet.files);
        free((void *)sheet.file_names);
    }
    free((void *)file.data);
    free(path);
}

static void read_sheets(struct gatherer *gatherer)
{
    DIR *folder = opendir(gatherer->folder);
    if (!folder)
        scl_command_fail("cannot read %s: %s", gatherer->folder, strerror(errno));
    for (int round = 0; round < 2; round++, rewinddir(folder))
        for (const struct dirent *entry; (entry = readdir(folder));)
            if (strncmp(entry->d_name, SCL_SHEET_PREFIX, strlen(SCL_SHEET_PREFIX)) == 0)
                read_sheet(gatherer, entry->d_name, round == 0);
    closedir(folder);
}

/* `namesakes` counts the kernels so far that have each name. */
static void finish_kernel(json_t *kernel, json_t *namesakes)
{
    const char *name = scl_text_of(kernel, "name");
    add_to(namesakes, name, 1);
    double number = scl_profile_number(namesakes, name);
    json_object_set_new(kernel, "title", json_sprintf(number > 1 ? "%s #%.0f" : "%s", name, number));
    json_t *lines = sort(json_object_get(kernel, "lines"), compare_lines);
    double samples = scl_profile_number(kernel, "samples");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        json_t *line = json_array_get(lines, i);
        json_object_set_new(line, "share", json_real(samples > 0 ? scl_profile_number(line, "samples") / samples : 0));
    }
    json_object_set_new(kernel, "lines", lines);
}

struct scl_profile_report scl_profile_gather(const struct scl_gathering *gathering, char **command, uint64_t elapsed_ns)
{
    const struct scl_profiler_control *control = gathering->control;
    struct gatherer gatherer = {gathering->folder, read_accounts(control, SCL_ACCOUNT_KERNEL), json_object(),
                                json_object()};
    read_sheets(&gatherer);
    json_t *kernels = sort(gatherer.kernels, compare_times), *words = json_array(), *namesakes = json_object();
    for (size_t i = 0; i < json_array_size(kernels); i++)
        finish_kernel(json_array_get(kernels, i), namesakes);
    json_decref(namesakes);
    for (; *command; command++)
        json_array_append_new(words, scl_text_from_name(*command));
    json_decref(gatherer.kernels);
    json_decref(gatherer.busiest);
    return (struct scl_profile_report){json_pack("{si so sI so so so}", "version", 1, "command", words, "elapsed_ns",
                                                 (json_int_t)elapsed_ns, "compiling",
                                                 sum_accounts(control, SCL_ACCOUNT_COMPILING), "transfers",
                                                 sum_accounts(control, SCL_ACCOUNT_TRANSFER), "kernels", kernels),
                                       gatherer.texts};
}
