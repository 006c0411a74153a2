/* The command line of `softcl cts`. */
#include "tools/cts/options.h"

#include "runtime/base/spelling.h"
#include "tools/command.h"
#include "tools/cts/memory.h"

#include <getopt.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_NUMBER = 10000000, LEAST_MEMORY_BYTES = 16 << 20 };

static const char help[] =
    "usage: softcl cts [OPTION...] DIR [-- TEST_ARGUMENT...]\n"
    "       softcl cts [OPTION...] --merge FILE...\n"
    "\n"
    "Runs the Khronos conformance suite that has been built in DIR, a process for each sub-test.\n"
    "After an interruption, the same command goes on where it stopped.\n"
    "\n"
    "  --icd FILE         test another driver: its library, or its .icd file\n"
    "  --quick, --full    the suite's wimpy mode (the default), or all of it\n"
    "  --only REGEX       run only the sub-tests whose names match\n"
    "  --skip REGEX       leave out those that match\n"
    "  --shard I/N        run the Ith of N even shares\n"
    "  --list             print the names of the chosen sub-tests, and run nothing\n"
    "  --jobs N           sub-tests at once (default: one for each CPU)\n"
    "  --memory SIZE      for all of those together, such as 8G (default: most of what is free)\n"
    "  --timeout SECONDS  for each sub-test (default: 1800, or 43200 with --full or without a wimpy mode)\n"
    "  --out DIR          for results.json, results.xml, results.html and logs/ (default: softcl-cts)\n"
    "  --fresh            discard an interrupted run there, rather than resume it\n"
    "  --note TEXT        keep a remark with the results, such as the suite's commit\n"
    "  --baseline FILE    list what differs from other results, and fail only on regressions\n"
    "  -c, --compare      the same, with the results that come with softcl\n"
    "  --merge            join earlier results, such as shards, and report on them\n"
    "\n"
    "The exit status is 0 if the run passed, 1 if it did not, and 2 for wrong usage or unusable input.\n"
    "\n"
    "example:\n"
    "  softcl cts ~/OpenCL-CTS/build --only '^(api|basic)/' --compare\n";

/* The number must be followed by `end`. */
static unsigned parse_number(const char *option, const char *text, char end)
{
    char *rest;
    long number = strtol(text, &rest, 10);
    if (*rest != end || number < 1 || number > LARGEST_NUMBER)
        scl_command_fail("%s from 1 to %d, not '%s'", option, LARGEST_NUMBER, text);
    return (unsigned)number;
}

static void parse_shard(struct scl_cts_options *options, const char *text)
{
    const char *option = "--shard takes I/N, with numbers";
    options->shard = parse_number(option, text, '/');
    options->shard_count = parse_number(option, strchr(text, '/') + 1, '\0');
    if (options->shard > options->shard_count)
        scl_command_fail("--shard %s names a shard past the last", text);
}

static const char *parse_pattern(regex_t *pattern, const char *text)
{
    int error = regcomp(pattern, text, REG_EXTENDED | REG_NOSUB);
    if (error) {
        char reason[128];
        regerror(error, pattern, reason, sizeof reason);
        scl_command_fail("'%s' is not a regular expression: %s", text, reason);
    }
    return text;
}

static uint64_t parse_memory(const char *text)
{
    const char *rest = text;
    uint64_t bytes = 0;
    if (!scl_spelling_take_bytes(&rest, 1, &bytes) || *rest || bytes < LEAST_MEMORY_BYTES)
        scl_command_fail("--memory takes a size of 16M or more, such as 8G, not '%s'", text);
    return bytes;
}

static unsigned count_cpus(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (unsigned)CPU_COUNT(&cpus) : 1;
}

static void take_option(struct scl_cts_options *options, int option, char **argv)
{
    switch (option) {
    case 1:
        options->files[options->file_count++] = optarg;
        break;
    case 'i':
        options->icd = optarg;
        break;
    case 'q':
    case 'f':
        options->full = option == 'f';
        break;
    case 'y':
        options->only = parse_pattern(&options->only_pattern, optarg);
        break;
    case 'x':
        options->skip = parse_pattern(&options->skip_pattern, optarg);
        break;
    case 's':
        parse_shard(options, optarg);
        break;
    case 'l':
        options->list = true;
        break;
    case 'j':
        options->jobs = parse_number("--jobs takes a number", optarg, '\0');
        break;
    case 't':
        options->timeout_seconds = parse_number("--timeout takes a number", optarg, '\0');
        break;
    case 'o':
        options->out = optarg;
        break;
    case 'r':
        options->fresh = true;
        break;
    case 'n':
        options->note = optarg;
        break;
    case 'b':
        options->baseline = optarg;
        break;
    case 'c':
        options->baseline = scl_command_find_shipped("baseline.json", SOFTCL_DATA_FOLDER);
        break;
    case 'M':
        options->memory_bytes = parse_memory(optarg);
        break;
    case 'h':
        fputs(help, stdout);
        exit(0);
    default:
        scl_command_fail_option(option, argv);
    }
}

void scl_cts_options_parse(struct scl_cts_options *options, int argc, char **argv)
{
    static const struct option known[] = {
        {"icd", required_argument, NULL, 'i'},      {"quick", no_argument, NULL, 'q'},
        {"full", no_argument, NULL, 'f'},           {"only", required_argument, NULL, 'y'},
        {"skip", required_argument, NULL, 'x'},     {"shard", required_argument, NULL, 's'},
        {"list", no_argument, NULL, 'l'},           {"jobs", required_argument, NULL, 'j'},
        {"timeout", required_argument, NULL, 't'},  {"out", required_argument, NULL, 'o'},
        {"fresh", no_argument, NULL, 'r'},          {"note", required_argument, NULL, 'n'},
        {"baseline", required_argument, NULL, 'b'}, {"merge", no_argument, NULL, 'm'},
        {"compare", no_argument, NULL, 'c'},        {"memory", required_argument, NULL, 'M'},
        {"help", no_argument, NULL, 'h'},           {0},
    };
    *options = (struct scl_cts_options){.out = "softcl-cts", .shard = 1, .shard_count = 1, .jobs = count_cpus()};
    options->files = scl_command_allocate((size_t)argc * sizeof *options->files);
    bool merge = false;
    /* The leading dash keeps the arguments in their order, so that those after "--" can be told from the rest. */
    for (int option; (option = getopt_long(argc, argv, "-:chj:", known, NULL)) != -1;) {
        if (option == 'm')
            merge = true;
        else
            take_option(options, option, argv);
    }
    options->extra_arguments = argv + optind;
    options->extra_count = argc - optind;

    if (merge ? options->file_count == 0 : options->file_count != 1)
        scl_command_fail("name %s; see 'softcl cts --help'",
                         merge ? "the results to merge" : "one folder with the suite");
    if (merge && (options->only || options->skip || options->list || options->shard_count > 1 || options->icd))
        scl_command_fail("--merge runs nothing, so it takes none of --only, --skip, --shard, --list and --icd");
    options->suite = merge ? NULL : options->files[0];
    if (options->suite && !options->memory_bytes)
        options->memory_bytes = scl_memory_to_spare();
}
