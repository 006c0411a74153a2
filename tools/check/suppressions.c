/* Reads and applies rules of the form `KIND [KERNEL [[FILE:]LINE]]`. */
#include "tools/check/suppressions.h"

#include "tools/command.h"

#include <errno.h>
#include <fnmatch.h>

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool scl_suppressions_is_kind(const char *word, size_t length)
{
#define SCL_BUG(enumerator, name, is_default, summary) || (length == strlen(name) && !strncmp(word, name, length))
    return false
#include "runtime/check/kinds.def"
        ;
#undef SCL_BUG
}

static char *take_word(char **rest)
{
    char *word = *rest + strspn(*rest, BLANKS);
    size_t length = strcspn(word, BLANKS);
    *rest = word + length;
    return length ? scl_command_format("%.*s", (int)length, word) : "*";
}

/* The file's name may have blanks, since it comes last. */
static struct scl_suppression parse(char *text, const char *path, size_t number)
{
    struct scl_suppression rule = {.path = path, .number = number, .file = "*"};
    rule.kind = take_word(&text);
    rule.kernel = take_word(&text);
    text += strspn(text, BLANKS);
    char *colon = strrchr(text, ':');
    if (colon) {
        rule.file = scl_command_format("%.*s", (int)(colon - text), text);
        text = colon + 1;
    }
    rule.line = take_word(&text);
    if (!scl_suppressions_is_kind(rule.kind, strlen(rule.kind)) && strcmp(rule.kind, "*") != 0 &&
        strcmp(rule.kind, SCL_WARNING_LEAK) != 0 && strcmp(rule.kind, SCL_WARNING_REFUSAL) != 0)
        scl_command_fail("%s:%zu: a rule must start with a kind of report, or with *", path, number);
    if (text[strspn(text, BLANKS)] || (strcmp(rule.line, "*") != 0 && rule.line[strspn(rule.line, "0123456789")]))
        scl_command_fail("%s:%zu: a rule must end with LINE or FILE:LINE, where LINE is a number or *", path, number);
    return rule;
}

void scl_suppressions_read(struct scl_suppression **list, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        scl_command_fail("cannot read %s: %s", path, strerror(errno));
    while (*list)
        list = &(*list)->next;
    char *line = NULL;
    size_t room = 0, number = 1;
    for (ssize_t length; (length = getline(&line, &room, file)) >= 0; number++) {
        if (memchr(line, '\0', (size_t)length))
            scl_command_fail("%s has NUL bytes, as UTF-16 does; save it as UTF-8", path);
        char *text = line + (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) ? 0 : strlen(BYTE_ORDER_MARK));
        for (char *rule; (rule = strsep(&text, "\r"));) {
            rule[strcspn(rule, "#")] = '\0';
            if (!rule[strspn(rule, BLANKS)])
                continue;
            *list = scl_command_allocate(sizeof **list);
            **list = parse(rule, path, number);
            list = &(*list)->next;
        }
    }
    if (ferror(file))
        scl_command_fail("cannot read %s: %s", path, strerror(errno));
    free(line);
    fclose(file);
}

/* A pattern may leave out the leading folders. */
static bool matches_file(const char *pattern, const char *path)
{
    for (const char *tail = path; tail; tail = strchr(tail, '/'), tail += tail != NULL)
        if (fnmatch(pattern, tail, 0) == 0)
            return true;
    return false;
}

bool scl_suppressions_match(struct scl_suppression *list, const struct scl_report *report)
{
    for (struct scl_suppression *rule = list; rule; rule = rule->next) {
        if (fnmatch(rule->kind, report->kind, 0) != 0 ||
            fnmatch(rule->kernel, scl_record_text(report->record, SCL_REPORT_KERNEL), 0) != 0 ||
            !matches_file(rule->file, scl_record_text(report->record, SCL_REPORT_FILE)) ||
            (*rule->line != '*' &&
             strtoull(rule->line, NULL, 10) != scl_record_number(report->record, SCL_REPORT_LINE)))
            continue;
        rule->match_count++;
        return true;
    }
    return false;
}
