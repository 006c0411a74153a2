/* Reads and applies rules of the form `KIND [KERNEL [[FILE:]LINE]]`. */
#include "tools/check/suppressions.h"

#include "tools/command.h"
#include "tools/text.h"

#include <fnmatch.h>

#define BLANKS " \t\r\n"

/* Returns the kind as reports spell it, or NULL. */
static const char *find_kind(const char *word)
{
    const struct scl_bug_kind *kind = scl_reports_find_kind(word);
    return kind ? kind->name : strcmp(word, "*") == 0 ? "*" : NULL;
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
    char *rest;
    rule.kind = find_kind(strtok_r(text, BLANKS, &rest));
    text = rest;
    rule.kernel = take_word(&text);
    text += strspn(text, BLANKS);
    char *colon = strrchr(text, ':');
    if (colon) {
        rule.file = scl_command_format("%.*s", (int)(colon - text), text);
        text = colon + 1;
    }
    rule.line = take_word(&text);
    if (!rule.kind)
        scl_command_fail("%s:%zu: a rule must start with a kind of report, or with *", path, number);
    if (text[strspn(text, BLANKS)] || (strcmp(rule.line, "*") != 0 && rule.line[strspn(rule.line, "0123456789")]))
        scl_command_fail("%s:%zu: a rule must end with LINE or FILE:LINE, where LINE is a number or *", path, number);
    return rule;
}

void scl_suppressions_read(struct scl_suppression **list, const char *path)
{
    while (*list)
        list = &(*list)->next;
    char *text = scl_text_read(path), *rest = text;
    size_t number = 1;
    for (char *line; (line = strsep(&rest, "\n")); number++)
        for (char *rule; (rule = strsep(&line, "\r"));) {
            rule[strcspn(rule, "#")] = '\0';
            if (!rule[strspn(rule, BLANKS)])
                continue;
            *list = scl_command_allocate(sizeof **list);
            **list = parse(rule, path, number);
            list = &(*list)->next;
        }
    free(text);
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
