/* `softcl capture`: runs a program, and saves one of its launches. */
#include "tools/capture/archive.h"
#include "tools/capture/writer.h"
#include "tools/command.h"
#include "tools/descendants.h"
#include "tools/text.h"

#include <getopt.h>

static const char help[] =
    "usage: softcl capture --kernel GLOB [--launch N] -o FILE [--] COMMAND [ARGUMENT...]\n"
    "\n"
    "Runs a program on softcl, and saves one launch for 'softcl replay': its program, its range, its arguments, and\n"
    "all the memory that it can reach, before and after. The file is a ZIP archive that only you can read.\n"
    "\n"
    "  --kernel GLOB      the kernels whose launches count, in all the program's processes\n"
    "  --launch N         which of those launches to save, in the order in which they start (default: 1)\n"
    "  -o, --output FILE  where to save it\n"
    "\n"
    "The exit status is the program's, if that is not 0; else 1 if no launch matched.\n"
    "\n"
    "example:\n"
    "  softcl capture --kernel 'blur*' --launch 40000 -o blur.zip -- ./app\n";

struct options {
    const char *pattern, *path;
    uint64_t launch;
};

/* Returns false if there is nothing more to do. */
static bool read_options(int argc, char **argv, struct options *options)
{
    static const struct option known[] = {{"kernel", required_argument, NULL, 'k'},
                                          {"launch", required_argument, NULL, 'n'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    for (int option; (option = getopt_long(argc, argv, "+:ho:", known, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return false;
        }
        if (option == 'k')
            options->pattern = optarg;
        else if (option == 'n')
            options->launch = scl_command_read_count("--launch", optarg, 1);
        else if (option == 'o')
            options->path = optarg;
        else
            scl_command_fail_option(option, argv);
    }
    if (!options->pattern || !options->path || optind == argc)
        scl_command_fail("name %s; see 'softcl capture --help'", !options->pattern ? "a kernel with --kernel"
                                                                 : !options->path  ? "a file with -o"
                                                                                   : "a program to run");
    for (int i = optind; i < argc; i++)
        scl_command_protect(argv[i], options->path);
    return true;
}

static int compare_kernels(const void *left, const void *right)
{
    const struct scl_exchange_key *a = left, *b = right;
    return a->hash && b->hash ? strncmp(a->name, b->name, sizeof a->name) : !a->hash - !b->hash;
}

static void explain_miss(const struct scl_capture_control *control)
{
    struct scl_launched_kernel *kernels = scl_command_allocate(sizeof control->kernels);
    memcpy(kernels, control->kernels, sizeof control->kernels);
    qsort(kernels, SCL_CAPTURE_KERNEL_SLOTS, sizeof *kernels, compare_kernels);
    uint64_t count = control->match_count;
    if (count)
        scl_text_print(stderr, "softcl capture: there is no launch %lu, since only %lu matched '%s'.", control->wanted,
                       count, control->pattern);
    else
        scl_text_print(stderr, "softcl capture: no launch matched '%s'.", control->pattern);
    fputs(kernels->key.hash ? " The program launched:\n" : " The program launched no kernel on softcl.\n", stderr);
    for (size_t i = 0; i < SCL_CAPTURE_KERNEL_SLOTS && kernels[i].key.hash; i++)
        scl_text_print(stderr, "  %.*s (%lu time%s)\n", SCL_EXCHANGE_NAME_BYTES, kernels[i].key.name,
                       kernels[i].launch_count, scl_text_plural(kernels[i].launch_count));
    free(kernels);
}

int scl_command_capture(int argc, char **argv)
{
    struct options options = {.launch = 1};
    if (!read_options(argc, argv, &options))
        return 0;
    scl_command_check_settings();
    /* A path that cannot be written is found before the run, which may be long. */
    struct scl_archive_draft trial = scl_archive_begin(options.path);
    scl_archive_abandon(&trial);

    struct scl_gathering gathering = scl_writer_ask(options.pattern, options.launch);
    int status = scl_descendants_run(argv + optind, "capture", gathering.control_path);
    const struct scl_capture_control *control = gathering.control;
    if (control->match_count < options.launch) {
        explain_miss(control);
        return status ? status : 1;
    }
    return scl_writer_save(&gathering, 1, options.path) ? status : SCL_EXIT_TROUBLE;
}
