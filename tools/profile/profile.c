/* `softcl profile`: runs a program, and says where the time of all its processes went. */
#include "runtime/base/clock.h"
#include "tools/command.h"
#include "tools/descendants.h"
#include "tools/profile/report.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "usage: softcl profile [OPTION...] [--] COMMAND [ARGUMENT...]\n"
    "\n"
    "Runs a program on softcl, and then prints on standard error where the time of all its processes went: compiling,\n"
    "transfers, each kernel, and the dearest lines of the costliest kernels. The code is that of any other run.\n"
    "\n"
    "  --gpu              also count, by line, what would cost on a GPU with warps of 32: uncoalesced accesses, bank\n"
    "                     conflicts and divergent branches. That runs each launch once more, slowly\n"
    "  -o, --output FILE  also write an HTML page, with the source and a roofline plot\n"
    "  --json FILE        also write it all as JSON; - is standard output\n"
    "\n"
    "The exit status is the program's, if that is not 0; else 1 if it launched no kernel.\n"
    "\n"
    "example:\n"
    "  softcl profile -o app.html -- ./app\n";

/* It is opened before the run, which may be long, but keeps what it holds until there is a report. */
struct output {
    const char *path;
    FILE *file;
};

struct options {
    bool counts_for_gpu;
    struct output page, json;
};

static void open_output(struct output *output, char **command)
{
    if (!output->path)
        return;
    for (; *command; command++)
        scl_command_protect(*command, output->path);
    int file = strcmp(output->path, "-") == 0 ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : open(output->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    output->file = file < 0 ? NULL : fdopen(file, "w");
    if (!output->file)
        scl_command_fail("cannot write %s: %s", output->path, strerror(errno));
}

static void close_output(const struct output *output)
{
    struct stat status;
    int file = fileno(output->file);
    bool is_ours = strcmp(output->path, "-") != 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    if (fflush(output->file) != 0 || ferror(output->file) || (is_ours && ftruncate(file, ftello(output->file)) != 0) ||
        fclose(output->file) != 0)
        scl_command_fail("cannot write %s: %s", output->path, strerror(errno));
}

/* Returns false if there is nothing more to do. */
static bool read_options(int argc, char **argv, struct options *options)
{
    static const struct option known[] = {{"gpu", no_argument, NULL, 'g'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"json", required_argument, NULL, 'j'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    for (int option; (option = getopt_long(argc, argv, "+:ho:", known, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return false;
        }
        if (option == 'g')
            options->counts_for_gpu = true;
        else if (option == 'o')
            options->page.path = optarg;
        else if (option == 'j')
            options->json.path = optarg;
        else
            scl_command_fail_option(option, argv);
    }
    if (optind == argc)
        scl_command_fail("name a program to profile; see 'softcl profile --help'");
    scl_command_check_settings();
    open_output(&options->page, argv + optind);
    if (options->page.path && options->json.path)
        scl_command_protect(options->page.path, options->json.path);
    open_output(&options->json, argv + optind);
    return true;
}

static bool has_counts(const json_t *kernels)
{
    for (size_t i = 0; i < json_array_size(kernels); i++)
        if (json_object_get(json_array_get(kernels, i), "counts"))
            return true;
    return false;
}

int scl_command_profile(int argc, char **argv)
{
    static struct options options;
    if (!read_options(argc, argv, &options))
        return 0;
    struct scl_gathering gathering =
        scl_gathering_open("profile", "SOFTCL_SAMPLES", SCL_PROFILER_CONTROL, sizeof(struct scl_profiler_control));
    struct scl_profiler_control *control = gathering.control;
    control->counting = options.counts_for_gpu ? SCL_COUNTING_EXACT
                        : options.page.path    ? SCL_COUNTING_ESTIMATE
                                               : SCL_COUNTING_NONE;
    uint64_t start_ns = scl_clock_now_ns();
    int status = scl_descendants_run(argv + optind, "profile", gathering.control_path);

    struct scl_profile_report report = scl_profile_gather(&gathering, argv + optind, scl_clock_now_ns() - start_ns);
    const json_t *kernels = json_object_get(report.root, "kernels");
    scl_profile_print(stderr, report.root, options.counts_for_gpu);
    if (control->error)
        fprintf(stderr, "softcl profile: warning: some kernels were not sampled: %s\n", strerror(control->error));
    if (!json_array_size(kernels))
        fputs("softcl profile: the program launched no kernel on softcl\n", stderr);
    if (options.page.file && has_counts(kernels))
        json_object_set_new(report.root, "roofs", scl_profile_measure_roofs());
    if (options.page.file) {
        scl_profile_write_page(options.page.file, &report);
        close_output(&options.page);
    }
    if (options.json.file) {
        json_dumpf(report.root, options.json.file, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
        fputc('\n', options.json.file);
        close_output(&options.json);
    }
    status = status ? status : !json_array_size(kernels);
    json_decref(report.root);
    json_decref(report.texts);
    return status;
}
