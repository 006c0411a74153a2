/* Looks in the program's own copies first, since a name from #line or -s need not be that of any file. */
#include "runtime/check/source.h"

#include "runtime/program/provenance.h"

#include <stdio.h>
#include <sys/stat.h>

enum { LONGEST_LINE_BYTES = 1000 };

static char *copy_line(const char *line)
{
    size_t length = strcspn(line, "\r\n");
    return length <= LONGEST_LINE_BYTES ? strndup(line, length) : NULL;
}

/* Follows the text's line directives. `is_file` says whether the text starts out as the file. */
static char *find_in_text(const char *text, bool is_file, const char *file, uint64_t wanted)
{
    for (uint64_t number = 1; text; number++, text = strchr(text, '\n'), text += text != NULL) {
        const char *at = text + strspn(text, " \t");
        if (*at != '#') {
            if (is_file && number == wanted)
                return copy_line(text);
            continue;
        }
        at += 1 + strspn(at + 1, " \t");
        at += strncmp(at, "line", strlen("line")) == 0 ? strlen("line") : 0;
        char *name;
        uint64_t next = strtoull(at, &name, 10);
        if (name == at || memchr(at, '\n', (size_t)(name - at)))
            continue;
        number = next - 1;
        name += strspn(name, " \t");
        if (*name == '"')
            is_file = strncmp(name + 1, file, strlen(file)) == 0 && name[1 + strlen(file)] == '"';
    }
    return NULL;
}

char *scl_source_line_on_disk(const char *file, uint64_t wanted)
{
    struct stat status;
    FILE *stream = stat(file, &status) == 0 && S_ISREG(status.st_mode) ? fopen(file, "re") : NULL;
    char *text = NULL, *line = NULL;
    size_t room = 0;
    if (stream && getdelim(&text, &room, '\0', stream) > 0)
        line = find_in_text(text, true, file, wanted);
    free(text);
    if (stream)
        fclose(stream);
    return line;
}

char *scl_source_line(const struct scl_module *module, const char *file, uint64_t number)
{
    struct scl_bytes provenances = module->binary.provenances;
    char *line = NULL;
    for (struct scl_bytes provenance; !line && *file && (provenance = scl_provenance_take(&provenances)).size;) {
        struct scl_record storage = {0};
        provenance = scl_provenance_recall(provenance, &storage);
        line = find_in_text(scl_record_find(provenance, SCL_BINARY_SOURCE).data,
                            strstr(scl_record_text(provenance, SCL_BINARY_OPTIONS), file), file, number);
        free(storage.data);
    }
    return line ? line : scl_source_line_on_disk(file, number);
}
