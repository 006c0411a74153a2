/* A profile as one HTML file, which has no script and loads nothing. */
#include "tools/profile/report.h"

#include "tools/command.h"
#include "tools/text.h"

#include <string.h>
#include <sys/param.h>

/* Lines further than this from any that has something to show are left out. */
enum { CONTEXT_LINES = 12, DETAILED_KERNELS = 50 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>softcl profile</title>\n<style>\n"
    ":root{color-scheme:light dark;--faint:#8884;--dim:#808890;--heat:#e8590c;--cool:#3b82c4}\n"
    "body{font:15px/1.4 system-ui,sans-serif;max-width:75em;margin:1.5em auto;padding:0 1em;overflow-wrap:anywhere}\n"
    "h1{font-size:1.5em;margin:0}h2{font-size:1.2em;margin:1.2em 0 .3em}p{margin:.3em 0}a{color:var(--cool)}\n"
    "table{border-collapse:collapse;width:100%}th{text-align:left;font-weight:600;border-bottom:1px solid "
    "var(--faint)}\n"
    "td,th{padding:1px "
    ".5em;vertical-align:top}.n{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}\n"
    ".top{display:flex;flex-wrap:wrap;gap:0 2em}.top>section{flex:1 1 24em;min-width:0}.dim{color:var(--dim)}\n"
    ".bar{width:6em;min-width:6em}.bar div{height:1em;margin-top:.2em;background:var(--cool)}\n"
    ".source{font:13px/1.4 ui-monospace,monospace;margin:.6em 0}.source .n{width:3.5em}\n"
    ".source .bar div{background:var(--heat)}.text{white-space:pre-wrap;tab-size:4}\n"
    ".remark{font:12px system-ui,sans-serif;border:1px solid var(--heat);border-radius:.7em;padding:0 .5em;"
    "margin-left:.6em;display:inline-block}.gpu{border-color:var(--cool)}\n"
    "svg{width:100%;font-size:12px}svg text{fill:currentColor}svg .dim{fill:var(--dim)}.grid{stroke:var(--faint)}\n"
    ".roof{fill:none;stroke:var(--cool);stroke-width:2}circle{fill:var(--heat);stroke:var(--heat);stroke-width:2}\n"
    "circle.integer{fill:none}\n</style>\n";

static void write_bar(FILE *out, double share)
{
    fprintf(out, "<td class=bar><div style=\"width:%.1f%%\"></div>", 100 * share);
}

/* Leaves the last cell open. */
static void write_account(FILE *out, const json_t *account, double total_ns)
{
    double ns = scl_profile_number(account, "ns");
    fprintf(out, "<tr><td class=n>%s<td class=n>%.1f%%", scl_text_time((uint64_t)ns).text, 100 * ns / MAX(total_ns, 1));
    write_bar(out, ns / MAX(total_ns, 1));
    fprintf(out, "<td class=n>%.0f<td>", scl_profile_number(account, "count"));
}

static void write_accounts(FILE *out, const json_t *root)
{
    static const char *const kinds[] = {"compiling", "transfers"};
    const json_t *kernels = json_object_get(root, "kernels");
    double total_ns = scl_profile_total_ns(root);
    fputs("<h2>Where the time went</h2>\n<table>\n<tr><th class=n>time<th class=n>share<th><th class=n>count<th>\n",
          out);
    for (size_t i = 0; i < SCL_COUNT(kinds); i++) {
        write_account(out, json_object_get(root, kinds[i]), total_ns);
        fprintf(out, "%s\n", kinds[i]);
    }
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        write_account(out, json_array_get(kernels, i), total_ns);
        fprintf(out, i < DETAILED_KERNELS ? "<a href=\"#kernel%zu\">" : "<a>", i);
        scl_text_write_markup(out, scl_text_of(json_array_get(kernels, i), "title"));
        fputs("</a>\n", out);
    }
    fputs("</table>\n", out);
}

static void write_remarks(FILE *out, const json_t *line)
{
    const json_t *remarks = json_object_get(line, "remarks");
    for (size_t i = 0; i < json_array_size(remarks); i++) {
        fputs("<span class=remark title=\"", out);
        scl_text_write_markup(out, scl_text_of(json_array_get(remarks, i), "text"));
        fprintf(out, "\">%s</span>", scl_text_of(json_array_get(remarks, i), "kind"));
    }
    json_t *costs = scl_profile_gpu_remarks(line);
    for (size_t i = 0; i < json_array_size(costs); i++)
        fprintf(out, "<span class=\"remark gpu\">GPU: %s</span>", json_string_value(json_array_get(costs, i)));
    json_decref(costs);
}

/* `line` may be NULL. */
static void write_line(FILE *out, size_t number, const char *text, const json_t *line)
{
    double share = scl_profile_number(line, "share");
    fprintf(out, share > 0 ? "<tr style=\"background:rgba(232,89,12,%.3f)\"><td class=n>%.1f%%" : "<tr><td class=n>",
            share / 3, 100 * share);
    write_bar(out, share);
    fprintf(out, number ? "<td class=\"n dim\">%zu<td class=text>" : "<td><td class=text>", number);
    scl_text_write_markup(out, text ? text : "");
    write_remarks(out, line);
    fputs("</td>\n", out);
}

static int compare_numbers(const void *left, const void *right)
{
    double a = scl_profile_number(*(json_t *const *)left, "line"),
           b = scl_profile_number(*(json_t *const *)right, "line");
    return (a > b) - (a < b);
}

/* `lines` are all of one file. */
static void write_source(FILE *out, const json_t *lines, const json_t *text)
{
    size_t count = json_array_size(lines), written = 0;
    json_t **ordered = scl_command_allocate(count * sizeof(json_t *));
    for (size_t i = 0; i < count; i++)
        ordered[i] = json_array_get(lines, i);
    qsort((void *)ordered, count, sizeof(json_t *), compare_numbers);
    const char *file = scl_text_of(ordered[0], "file");
    fputs("<table class=source>\n<tr><th colspan=4 title=\"", out);
    scl_text_write_markup(out, file);
    fputs("\">", out);
    scl_text_write_markup(out, *file ? basename(file) : "The program has no lines");
    for (size_t i = 0; i < count; i++) {
        size_t number = (size_t)scl_profile_number(ordered[i], "line");
        size_t next = i + 1 < count ? (size_t)scl_profile_number(ordered[i + 1], "line") : SIZE_MAX;
        size_t first = MAX(number - MIN(number, CONTEXT_LINES), written + 1);
        if (first > written + 1 && json_array_size(text))
            fputs("<tr><td colspan=3><td class=dim>&hellip;\n", out);
        for (size_t at = first; at < number && at <= json_array_size(text); at++)
            write_line(out, at, json_string_value(json_array_get(text, at - 1)), NULL);
        write_line(out, number, scl_text_of(ordered[i], "text"), ordered[i]);
        for (written = number; written < MIN(MIN(number + CONTEXT_LINES, next - 1), json_array_size(text)); written++)
            write_line(out, written + 1, json_string_value(json_array_get(text, written)), NULL);
    }
    fputs("</table>\n", out);
    free((void *)ordered);
}

static void write_kernel(FILE *out, const struct scl_profile_report *report, const json_t *kernel, size_t place)
{
    double samples = scl_profile_number(kernel, "samples"), launches = scl_profile_number(kernel, "count");
    fprintf(out, "<h2 id=kernel%zu>", place);
    scl_text_write_markup(out, scl_text_of(kernel, "title"));
    fprintf(out, "</h2>\n<p class=dim>%s in %.0f launch%s. %.0f sample%s",
            scl_text_time((uint64_t)scl_profile_number(kernel, "ns")).text, launches, launches == 1 ? "" : "es",
            samples, scl_text_plural((uint64_t)samples));
    if (samples > 0)
        fprintf(out, ", %.0f%% in optimised code", 100 * scl_profile_number(kernel, "optimised_samples") / samples);
    char *counts = scl_profile_describe_counts(kernel);
    fprintf(out, counts ? ". %s.</p>\n" : ".</p>\n", counts);
    free(counts);

    /* The file with the dearest line comes first. */
    const json_t *lines = json_object_get(kernel, "lines");
    json_t *files = json_object();
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const char *source = scl_text_of(json_array_get(lines, i), "source");
        if (!json_object_get(files, source))
            json_object_set_new(files, source, json_array());
        json_array_append(json_object_get(files, source), json_array_get(lines, i));
    }
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at))
        write_source(out, json_object_iter_value(at), json_object_get(report->texts, json_object_iter_key(at)));
    json_decref(files);
}

void scl_profile_write_page(FILE *out, const struct scl_profile_report *report)
{
    const json_t *root = report->root, *kernels = json_object_get(root, "kernels"),
                 *words = json_object_get(root, "command");
    fputs(head, out);
    fputs("<h1>softcl profile</h1>\n<p class=dim><code>", out);
    for (size_t i = 0; i < json_array_size(words); i++) {
        fputs(i ? " " : "", out);
        scl_text_write_markup(out, json_string_value(json_array_get(words, i)));
    }
    fprintf(out, "</code> ran for %s.</p>\n<div class=top>\n<section>\n",
            scl_text_time((uint64_t)scl_profile_number(root, "elapsed_ns")).text);
    write_accounts(out, root);
    fputs("</section>\n<section>\n<h2>Roofline</h2>\n", out);
    scl_profile_write_roofline(out, root);
    fputs("</section>\n</div>\n", out);
    for (size_t i = 0; i < MIN(json_array_size(kernels), DETAILED_KERNELS); i++)
        write_kernel(out, report, json_array_get(kernels, i), i);
    fputs("</html>\n", out);
}
