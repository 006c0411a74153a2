/* A profile for the terminal, and the phrases that the page shares with it. */
#include "tools/profile/report.h"

#include "tools/command.h"
#include "tools/text.h"

#include <string.h>
#include <sys/param.h>

enum { LISTED_KERNELS = 20, DETAILED_KERNELS = 5, LISTED_LINES = 10, TEXT_BYTES = 70, FEW_SAMPLES = 50 };

#define LEAST_SHARE 0.01

static uint64_t count_of(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

json_t *scl_profile_gpu_remarks(const json_t *line)
{
    const json_t *gpu = json_object_get(line, "gpu");
    json_t *remarks = json_array();
    if (count_of(gpu, "uncoalesced_accesses"))
        json_array_append_new(
            remarks, json_sprintf("%lu of %lu global accesses uncoalesced, with %lu sectors where %lu would do",
                                  count_of(gpu, "uncoalesced_accesses"), count_of(gpu, "global_accesses"),
                                  count_of(gpu, "sectors"), count_of(gpu, "needed_sectors")));
    if (count_of(gpu, "bank_conflicts"))
        json_array_append_new(remarks, json_sprintf("%lu bank conflicts in %lu local accesses",
                                                    count_of(gpu, "bank_conflicts"), count_of(gpu, "local_accesses")));
    if (count_of(gpu, "divergent_branches"))
        json_array_append_new(remarks, json_sprintf("%lu of %lu branches divergent",
                                                    count_of(gpu, "divergent_branches"), count_of(gpu, "branches")));
    return remarks;
}

static struct scl_amount spell(uint64_t count, bool is_exact)
{
    struct scl_amount digits;
    snprintf(digits.text, sizeof digits.text, "%lu", count);
    return is_exact || count < 1000 ? digits : scl_text_count(count);
}

char *scl_profile_describe_counts(const json_t *kernel)
{
    const json_t *counts = json_object_get(kernel, "counts");
    if (!counts)
        return NULL;
    uint64_t counted = count_of(counts, "counted_work_items"), items = count_of(kernel, "work_items");
    char basis[100] = "";
    if (counted < items)
        snprintf(basis, sizeof basis, " (estimated from %lu of %lu work-items)", counted, items);
    else if (!json_is_true(json_object_get(counts, "exact")))
        snprintf(basis, sizeof basis, " (only the start of its longest loops is counted by line)");
    return scl_command_format(
        "%s read and %s written in global memory, %s moved in local memory, %s float and %s integer operations%s",
        scl_text_size(count_of(counts, "global_bytes_read")).text,
        scl_text_size(count_of(counts, "global_bytes_written")).text,
        scl_text_size(count_of(counts, "local_bytes")).text,
        spell(count_of(counts, "float_operations"), counted == items).text,
        spell(count_of(counts, "integer_operations"), counted == items).text, basis);
}

static void print_account(FILE *out, const json_t *account, const char *kind, const char *name, double total_ns)
{
    scl_text_print(out, "%10s %6.1f%% %9lu  %s%s\n", scl_text_time(count_of(account, "ns")).text,
                   100 * scl_profile_number(account, "ns") / MAX(total_ns, 1), count_of(account, "count"), kind, name);
}

static char *name_place(const json_t *line)
{
    return count_of(line, "line")
               ? scl_command_format("%s:%lu", basename(scl_text_of(line, "file")), count_of(line, "line"))
               : scl_command_format("(no line)");
}

static int widest_place(const json_t *lines)
{
    size_t width = 0;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        char *place = name_place(json_array_get(lines, i));
        width = MAX(width, strlen(place));
        free(place);
    }
    return (int)MIN(width, TEXT_BYTES);
}

static void print_line(FILE *out, const json_t *line, int width)
{
    char *place = name_place(line);
    const char *text = scl_text_of(line, "text");
    text += strspn(text, " \t");
    int length = (int)strnlen(text, TEXT_BYTES);
    while ((text[length] & 0xc0) == 0x80)
        length--;
    scl_text_print(out, "%7.1f%%  %-*s  %.*s%s", 100 * scl_profile_number(line, "share"), width, place, length, text,
                   text[length] ? "..." : "");
    const json_t *remarks = json_object_get(line, "remarks");
    for (size_t i = 0; i < json_array_size(remarks); i++)
        fprintf(out, "%s%s", i ? ", " : "  [", scl_text_of(json_array_get(remarks, i), "kind"));
    fputs(json_array_size(remarks) ? "]\n" : "\n", out);
    free(place);
}

static void print_lines(FILE *out, const json_t *kernel)
{
    const json_t *lines = json_object_get(kernel, "lines");
    uint64_t samples = count_of(kernel, "samples");
    scl_text_print(out, "\nkernel %s: %lu sample%s", scl_text_of(kernel, "title"), samples, scl_text_plural(samples));
    if (samples)
        fprintf(out, ", %.0f%% in optimised code",
                100 * scl_profile_number(kernel, "optimised_samples") / (double)samples);
    fputs(samples < FEW_SAMPLES ? "; run it for longer to be sure of its lines\n" : "\n", out);
    int width = widest_place(lines);
    for (size_t i = 0, listed = 0; i < json_array_size(lines) && listed < LISTED_LINES; i++) {
        const json_t *line = json_array_get(lines, i);
        if (scl_profile_number(line, "share") < LEAST_SHARE && !json_array_size(json_object_get(line, "remarks")))
            continue;
        print_line(out, line, width);
        listed++;
    }
}

static int compare_places(const void *left, const void *right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    int order = strcmp(scl_text_of(a, "file"), scl_text_of(b, "file"));
    return order ? order : (count_of(a, "line") > count_of(b, "line")) - (count_of(a, "line") < count_of(b, "line"));
}

static void print_gpu(FILE *out, const json_t *kernel)
{
    char *counts = scl_profile_describe_counts(kernel);
    scl_text_print(out, "\nkernel %s on a GPU with warps of %d:\n  %s\n", scl_text_of(kernel, "title"), SCL_WARP_ITEMS,
                   counts ? counts : "it could not be counted");
    const json_t *lines = json_object_get(kernel, "lines");
    size_t count = json_array_size(lines), remark_count = 0;
    json_t **ordered = scl_command_allocate(count * sizeof(json_t *));
    for (size_t i = 0; i < count; i++)
        ordered[i] = json_array_get(lines, i);
    qsort((void *)ordered, count, sizeof(json_t *), compare_places);
    for (size_t i = 0; i < count; i++) {
        json_t *remarks = scl_profile_gpu_remarks(ordered[i]);
        char *place = name_place(ordered[i]);
        for (size_t r = 0; r < json_array_size(remarks); r++, remark_count++)
            scl_text_print(out, "  %s: %s\n", place, json_string_value(json_array_get(remarks, r)));
        free(place);
        json_decref(remarks);
    }
    if (counts && !remark_count)
        fputs("  no uncoalesced access, no bank conflict and no divergent branch\n", out);
    free((void *)ordered);
    free(counts);
}

double scl_profile_total_ns(const json_t *root)
{
    const json_t *kernels = json_object_get(root, "kernels");
    double total_ns = scl_profile_number(json_object_get(root, "compiling"), "ns") +
                      scl_profile_number(json_object_get(root, "transfers"), "ns");
    for (size_t i = 0; i < json_array_size(kernels); i++)
        total_ns += scl_profile_number(json_array_get(kernels, i), "ns");
    return total_ns;
}

void scl_profile_print(FILE *out, const json_t *root, bool shows_gpu)
{
    const json_t *kernels = json_object_get(root, "kernels");
    size_t count = json_array_size(kernels);
    double total_ns = scl_profile_total_ns(root), kernel_ns = 0;
    fprintf(out, "softcl profile: the command ran for %s\n\n      time   share     count\n",
            scl_text_time(count_of(root, "elapsed_ns")).text);
    print_account(out, json_object_get(root, "compiling"), "compiling", "", total_ns);
    print_account(out, json_object_get(root, "transfers"), "transfers", "", total_ns);
    for (size_t i = 0; i < count; i++) {
        const json_t *kernel = json_array_get(kernels, i);
        kernel_ns += scl_profile_number(kernel, "ns");
        if (i < LISTED_KERNELS)
            print_account(out, kernel, "kernel ", scl_text_of(kernel, "title"), total_ns);
    }
    if (count > LISTED_KERNELS)
        fprintf(out, "%30sand %zu more, which --json and -o list\n", "", count - LISTED_KERNELS);
    for (size_t i = 0; i < MIN(count, DETAILED_KERNELS); i++)
        if (scl_profile_number(json_array_get(kernels, i), "ns") >= LEAST_SHARE * kernel_ns)
            print_lines(out, json_array_get(kernels, i));
    for (size_t i = 0; shows_gpu && i < MIN(count, LISTED_KERNELS); i++)
        print_gpu(out, json_array_get(kernels, i));
}
