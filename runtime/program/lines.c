#include "runtime/program/lines.h"

#include "runtime/program/provenance.h"

#include <stdio.h>
#include <sys/stat.h>

enum { LONGEST_LINE_BYTES = 1000, MOST_SKIPPED_LINES = 1 << 20 };

/* Takes each line of the file in turn, without its ending. Returns whether it has found what it wants. */
typedef bool visitor(void *argument, uint64_t number, struct scl_bytes line);

struct search {
    const char *file;
    visitor *visit;
    void *argument;
};

/* If the line is a directive that numbers the next, sets `*number` to one less, and `*is_file` if it names a file. */
static bool follow_directive(const char *line, const char *file, uint64_t *number, bool *is_file)
{
    const char *at = line + strspn(line, " \t");
    if (*at != '#')
        return false;
    at += 1 + strspn(at + 1, " \t");
    at += strncmp(at, "line", strlen("line")) == 0 ? strlen("line") : 0;
    char *name;
    uint64_t next = strtoull(at, &name, 10);
    if (name == at || memchr(at, '\n', (size_t)(name - at)))
        return false;
    *number = next - 1;
    name += strspn(name, " \t");
    if (*name == '"')
        *is_file = strncmp(name + 1, file, strlen(file)) == 0 && name[1 + strlen(file)] == '"';
    return true;
}

/* `is_file` says whether the text starts out as the file. */
static bool search_text(const struct search *search, const char *text, bool is_file)
{
    bool is_found = false;
    for (uint64_t number = 1; text && *text; number++, text = strchr(text, '\n'), text += text != NULL)
        if (!follow_directive(text, search->file, &number, &is_file) && is_file)
            is_found |= search->visit(search->argument, number, (struct scl_bytes){text, strcspn(text, "\r\n")});
    return is_found;
}

static void search_disk(const struct search *search)
{
    struct stat status;
    FILE *stream = stat(search->file, &status) == 0 && S_ISREG(status.st_mode) ? fopen(search->file, "re") : NULL;
    char *text = NULL;
    size_t room = 0;
    if (stream && getdelim(&text, &room, '\0', stream) > 0)
        search_text(search, text, true);
    free(text);
    if (stream)
        fclose(stream);
}

static void search_module(const struct search *search, const struct scl_module *module)
{
    struct scl_bytes provenances = module ? module->binary.provenances : (struct scl_bytes){0};
    bool is_found = false;
    for (struct scl_bytes provenance;
         !is_found && *search->file && (provenance = scl_provenance_take(&provenances)).size;) {
        struct scl_record storage = {0};
        provenance = scl_provenance_recall(provenance, &storage);
        is_found = search_text(search, scl_record_find(provenance, SCL_BINARY_SOURCE).data,
                               strstr(scl_record_text(provenance, SCL_BINARY_OPTIONS), search->file));
        free(storage.data);
    }
    if (!is_found)
        search_disk(search);
}

struct one_line {
    uint64_t number;
    char *copy;
};

static bool copy_line(void *argument, uint64_t number, struct scl_bytes line)
{
    struct one_line *wanted = argument;
    if (number == wanted->number && !wanted->copy && line.size <= LONGEST_LINE_BYTES)
        wanted->copy = strndup(line.data, line.size);
    return wanted->copy;
}

char *scl_lines_read(const struct scl_module *module, const char *file, uint64_t number)
{
    struct one_line wanted = {number, NULL};
    search_module(&(struct search){file, copy_line, &wanted}, module);
    return wanted.copy;
}

struct whole_file {
    struct scl_record text;
    uint64_t line_count;
};

static bool append_line(void *argument, uint64_t number, struct scl_bytes line)
{
    struct whole_file *file = argument;
    if (number <= file->line_count || number - file->line_count > MOST_SKIPPED_LINES)
        return false;
    while (++file->line_count < number)
        scl_record_append(&file->text, (struct scl_bytes){"\n", 1});
    scl_record_append(&file->text, line);
    scl_record_append(&file->text, (struct scl_bytes){"\n", 1});
    return true;
}

char *scl_lines_read_file(const struct scl_module *module, const char *file)
{
    struct whole_file whole = {0};
    search_module(&(struct search){file, append_line, &whole}, module);
    scl_record_append(&whole.text, (struct scl_bytes){"", 1});
    if (whole.line_count && !whole.text.failed)
        return whole.text.data;
    free(whole.text.data);
    return NULL;
}
