/* `softcl check`: runs a program under the checker, and sums up what all its processes found. */
#include "runtime/base/settings.h"
#include "tools/check/captures.h"
#include "tools/check/suppressions.h"
#include "tools/command.h"
#include "tools/descendants.h"
#include "tools/text.h"

#include <getopt.h>

static const char usage[] = "usage: softcl check [OPTION...] [--] COMMAND [ARGUMENT...]\n"
                            "\n"
                            "Runs a program on softcl with its kernels and its calls checked, and then prints each bug "
                            "that it or its descendants met.\n"
                            "\n"
                            "  --kinds LIST     what to look for, between commas; 1 stands for all but ";

static const char other_options[] =
    " (default: 1)\n"
    "  --kernels GLOB   check only the kernels whose names match, and run the rest at full speed\n"
    "  --suppress FILE  silence the reports that match a line there: KIND [KERNEL [[FILE:]LINE]]\n"
    "  --write-suppressions FILE\n"
    "                   add a rule there for each report; it still matches after edits to other lines\n"
    "  --strict         fail on warnings too\n"
    "  --sarif FILE     also write the reports as SARIF, which is JSON; - is standard output\n"
    "  --capture DIR    save there the launch of each error, for 'softcl replay'\n"
    "\n"
    "The kinds are:\n";

static const char statuses[] = "\n"
                               "The exit status is 66 after an error, or with --strict a warning; else the program's, "
                               "if that is not 0; else 1 if no\n"
                               "launch was checked. "
                               "It is 2, and nothing runs, if a SOFTCL_ setting makes no sense.\n"
                               "\n"
                               "example:\n"
                               "  softcl check --kernels 'blur*' --sarif kernels.sarif -- pytest -n 4\n";

static void print_help(void)
{
    fputs(usage, stdout);
    const char *separator = "";
    for (enum scl_bug kind = 0; kind < SCL_BUG_COUNT; kind++)
        if (scl_bug_kind(kind)->level == SCL_LEVEL_OPTIONAL) {
            printf("%s%s", separator, scl_bug_kind(kind)->name);
            separator = ", ";
        }
    fputs(other_options, stdout);
    for (enum scl_bug kind = 0; kind < SCL_BUG_COUNT; kind++)
        if (scl_bug_kind(kind)->level != SCL_LEVEL_WARNING)
            printf("  %s: %s\n", scl_bug_kind(kind)->name, scl_bug_kind(kind)->summary);
    fputs(statuses, stdout);
}

struct options {
    struct scl_suppression *suppressions;
    FILE *sarif;
    const char *captures;
    const char *new_rules; /* The file, or NULL. */
    bool is_strict;
};

static void choose_kinds(const char *list)
{
    unsigned kinds;
    if (!scl_settings_parse_kinds(list, &kinds) || !kinds)
        scl_command_fail("'%s' is not a list of kinds of bug; see 'softcl check --help'", list);
    scl_command_set("SOFTCL_CHECK", list);
}

/* Returns false if there is nothing more to do. */
static bool read_options(int argc, char **argv, struct options *options)
{
    static const struct option known[] = {{"kinds", required_argument, NULL, 'k'},
                                          {"kernels", required_argument, NULL, 'n'},
                                          {"suppress", required_argument, NULL, 's'},
                                          {"sarif", required_argument, NULL, 'o'},
                                          {"capture", required_argument, NULL, 'c'},
                                          {"write-suppressions", required_argument, NULL, 'w'},
                                          {"strict", no_argument, NULL, 't'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    const char **inputs = scl_command_allocate((size_t)argc * sizeof *inputs);
    size_t input_count = 0;
    const char *sarif = NULL;
    for (int option; (option = getopt_long(argc, argv, "+:h", known, NULL)) != -1;) {
        if (option == 'h') {
            print_help();
            free((void *)inputs);
            return false;
        }
        if (option == 'k')
            choose_kinds(optarg);
        else if (option == 'n')
            scl_command_set("SOFTCL_CHECK_KERNELS", optarg);
        else if (option == 's')
            scl_suppressions_read(&options->suppressions, inputs[input_count++] = optarg);
        else if (option == 'o')
            sarif = optarg;
        else if (option == 'c')
            options->captures = optarg;
        else if (option == 'w')
            scl_suppressions_prepare(options->new_rules = inputs[input_count++] = optarg);
        else if (option == 't')
            options->is_strict = true;
        else
            scl_command_fail_option(option, argv);
    }
    if (optind == argc)
        scl_command_fail("name a program to check; see 'softcl check --help'");
    scl_command_check_settings();
    if (!scl_settings()->check)
        choose_kinds("1");
    for (int i = optind; sarif && i < argc; i++)
        scl_command_protect(argv[i], sarif);
    for (size_t i = 0; sarif && i < input_count; i++)
        scl_command_protect(inputs[i], sarif);
    free((void *)inputs);
    options->sarif = sarif ? scl_reports_open_sarif(sarif) : NULL;
    return true;
}

/* Returns how many of them fail the run. */
static size_t print_reports(struct scl_reports *reports, struct scl_suppression *suppressions, bool is_strict)
{
    size_t errors = 0, warnings = 0, suppressed = 0;
    for (struct scl_report *report = reports->list; report < reports->list + reports->count; report++) {
        report->is_suppressed = scl_suppressions_match(suppressions, report);
        ++*(report->is_suppressed ? &suppressed : report->is_error ? &errors : &warnings);
        if (!report->is_suppressed)
            fprintf(stderr, "%s\n", scl_record_text(report->record, SCL_REPORT_TEXT));
    }
    for (const struct scl_suppression *rule = suppressions; rule; rule = rule->next)
        fprintf(stderr, "%s:%zu: note: suppressed %zu report%s\n", rule->path, rule->number, rule->match_count,
                scl_text_plural(rule->match_count));
    fprintf(stderr, "softcl check: %zu error%s, %zu warning%s, %zu suppressed; %lu launch%s checked\n", errors,
            scl_text_plural(errors), warnings, scl_text_plural(warnings), suppressed, reports->launch_count,
            reports->launch_count == 1 ? "" : "es");
    return errors + (is_strict ? warnings : 0);
}

int scl_command_check(int argc, char **argv)
{
    static struct options options;
    static struct scl_reports reports;
    if (!read_options(argc, argv, &options))
        return 0;
    struct scl_gathering launches = options.captures ? scl_captures_ask(options.captures) : (struct scl_gathering){0};
    char *folder = scl_reports_open(), *presence_path = scl_command_format("%s/" SCL_EXCHANGE_LAUNCHES, folder);
    scl_command_set("SOFTCL_CHECK_REPORTS", folder);
    int status = scl_descendants_run(argv + optind, "check", presence_path);

    reports = scl_reports_close(folder);
    free(presence_path);
    free(folder);
    size_t failures = print_reports(&reports, options.suppressions, options.is_strict);
    if (options.new_rules)
        scl_suppressions_write(&reports, options.new_rules);
    if (options.sarif)
        scl_reports_write_sarif(&reports, options.sarif);
    if (options.captures)
        scl_captures_save(&launches, &reports, options.captures);
    if (reports.launch_count == 0)
        fputs("softcl check: nothing was checked: the program launched no matching kernel on softcl\n", stderr);
    return failures ? SCL_CHECK_EXIT_STATUS : status ? status : reports.launch_count == 0;
}
