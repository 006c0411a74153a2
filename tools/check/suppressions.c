/* Reads, applies and writes rules of the form `KIND [KERNEL [[FILE:]LINE]]`.
 *
 * In place of its number, a line may be named by a *fingerprint* of its text. Users keep those, so the way that they
 * are computed must not change.
 */
#include "tools/check/suppressions.h"

#include "runtime/check/printable.h"
#include "tools/command.h"
#include "tools/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define BLANKS " \t\r\n"
#define HEX_DIGITS "0123456789abcdefABCDEF"

enum { FINGERPRINT_DIGITS = 8 };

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

static bool is_line(const char *word)
{
    if (*word == '@')
        return strlen(word + 1) == FINGERPRINT_DIGITS && !word[1 + strspn(word + 1, HEX_DIGITS)];
    return strcmp(word, "*") == 0 || !word[strspn(word, "0123456789")];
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
    if (text[strspn(text, BLANKS)] || !is_line(rule.line))
        scl_command_fail("%s:%zu: a rule must end with LINE or FILE:LINE, where LINE is a number, a fingerprint or *",
                         path, number);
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

static const char *entry_point_of(const struct scl_report *report)
{
    return scl_record_text(scl_record_find(report->record, SCL_REPORT_CALL), SCL_REPORT_ENTRY_POINT);
}

/* Where the line's text is not known. A leak's message only counts and lists the objects. */
static const char *stand_in_for_line(const struct scl_report *report)
{
    return strcmp(report->kind, scl_bug_kind(SCL_BUG_LEAK)->name) == 0
               ? entry_point_of(report)
               : scl_record_text(report->record, SCL_REPORT_MESSAGE);
}

/* Blanks do not count, and nor do the numbers in a message. */
static uint32_t fingerprint_of(const struct scl_report *report)
{
    const char *line = scl_record_find(report->record, SCL_REPORT_SOURCE).data;
    char *text = scl_command_format("%s", line ? line : stand_in_for_line(report)), *end = text;
    for (const char *at = text; *at; at++) {
        if (!line && isdigit((unsigned char)*at))
            at += strspn(at, HEX_DIGITS "x") - 1;
        else if (!strchr(BLANKS, *at))
            *end++ = *at;
    }
    uint32_t fingerprint = XXH32(text, (size_t)(end - text), 0);
    free(text);
    return fingerprint;
}

static bool matches_line(const char *line, const struct scl_report *report)
{
    if (*line == '@')
        return strtoul(line + 1, NULL, 16) == fingerprint_of(report);
    return *line == '*' || strtoull(line, NULL, 10) == scl_record_number(report->record, SCL_REPORT_LINE);
}

/* A report about the host has the application's function in place of a kernel. */
static const char *function_of(const struct scl_report *report)
{
    const char *kernel = scl_record_find(report->record, SCL_REPORT_KERNEL).data;
    return kernel ? kernel : scl_record_text(report->record, SCL_REPORT_FUNCTION);
}

bool scl_suppressions_match(struct scl_suppression *list, const struct scl_report *report)
{
    for (struct scl_suppression *rule = list; rule; rule = rule->next) {
        if (fnmatch(rule->kind, report->kind, 0) != 0 || fnmatch(rule->kernel, function_of(report), 0) != 0 ||
            !matches_file(rule->file, scl_record_text(report->record, SCL_REPORT_FILE)) ||
            !matches_line(rule->line, report))
            continue;
        rule->match_count++;
        return true;
    }
    return false;
}

static FILE *open_to_add(const char *path)
{
    FILE *file = fopen(path, "a+e");
    if (!file)
        scl_command_fail("cannot write %s: %s", path, strerror(errno));
    return file;
}

void scl_suppressions_prepare(const char *path)
{
    static struct scl_suppression *rules;
    fclose(open_to_add(path));
    scl_suppressions_read(&rules, path);
}

/* Each byte that could mean something in a rule matches any. */
static char *pattern_for(const char *name)
{
    char *pattern = scl_command_format("%s", *name ? name : "*");
    for (char *at = pattern; *name && *at; at++)
        *at = isalnum((unsigned char)*at) || strchr("_.-+", *at) ? *at : '?';
    return pattern;
}

/* A kernel's file is left out, since a saved source is named after whichever kernel comes first in it. */
static char *rule_for(const struct scl_report *report)
{
    const char *path = scl_record_text(report->record, SCL_REPORT_FILE);
    bool names_file = *path && !scl_record_find(report->record, SCL_REPORT_KERNEL).data;
    char *function = pattern_for(function_of(report)), *file = pattern_for(basename(path));
    char *rule = scl_command_format("%s %s %s%s@%0*x", report->kind, function, names_file ? file : "",
                                    names_file ? ":" : "", FINGERPRINT_DIGITS, fingerprint_of(report));
    free(function);
    free(file);
    return rule;
}

static void write_rule(FILE *file, const char *rule, const struct scl_report *report)
{
    const char *line = scl_record_find(report->record, SCL_REPORT_SOURCE).data;
    line = line ? line : scl_record_text(report->record, SCL_REPORT_MESSAGE);
    line += strspn(line, BLANKS);
    char *comment = scl_command_format("%.*s", (int)strcspn(line, "\r\n"), line);
    scl_printable_make(comment);
    fprintf(file, "%s  # %s\n", rule, comment);
    free(comment);
}

void scl_suppressions_write(const struct scl_reports *reports, const char *path)
{
    static struct scl_suppression *rules;
    scl_suppressions_read(&rules, path);
    FILE *file = open_to_add(path);
    bool ends_in_line = fseek(file, -1, SEEK_END) == 0 && fgetc(file) != '\n';
    fseek(file, 0, SEEK_END);
    size_t count = 0;
    for (const struct scl_report *report = reports->list; report < reports->list + reports->count; report++) {
        if (report->is_suppressed || scl_suppressions_match(rules, report))
            continue;
        if (count++ == 0 && ends_in_line)
            fputc('\n', file);
        char *text = rule_for(report);
        write_rule(file, text, report);
        struct scl_suppression *rule = scl_command_allocate(sizeof *rule);
        *rule = parse(text, path, 0);
        rule->next = rules;
        rules = rule;
        free(text);
    }
    if (ferror(file) || fclose(file) != 0)
        scl_command_fail("cannot write %s", path);
    scl_text_print(stderr, "softcl check: added %zu rule%s to %s\n", count, scl_text_plural(count), path);
}
