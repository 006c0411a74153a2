/* `softcl bench`: times kernels on every installed driver, and checks their results. */
#include "tools/bench/table.h"
#include "tools/bench/trial.h"
#include "tools/command.h"
#include "tools/driver.h"
#include "tools/text.h"

#include <ftw.h>
#include <getopt.h>
#include <glob.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "usage: softcl bench [OPTION...] [FILE.cl...]\n"
    "\n"
    "Times the built-in kernels, or those in the files, on softcl and on each other installed driver. Every\n"
    "result is checked against softcl's scalar engine. The exit status is 1 if softcl's is wrong or missing.\n"
    "\n"
    "  --icd FILE     Compare with this library or .icd file, instead of the installed drivers. May repeat\n"
    "  --alone        Compare with no other driver\n"
    "  --only REGEX   Run the kernels whose names match\n"
    "  --early        Also time launches 2 to 10 of a second process, as a short program would see them\n"
    "  --seconds S    Time each kernel for this long, after as long again to warm up (0.5)\n"
    "  --json         Write JSON instead of the table\n"
    "\n"
    "example:\n"
    "  softcl bench --only 'sort|search' --icd /etc/OpenCL/vendors/other.icd\n";

/* Made by tools/CMakeLists.txt: each kernel's name and then its source, and at the end an empty name. */
extern const char scl_bench_kernels[];

enum { OPEN_FOLDERS = 8 };

struct bench {
    json_t *results, *drivers;
    regex_t only;
    double seconds;
    bool wants_early, wants_json, has_failed;
};

static void add_driver(struct bench *bench, char *library)
{
    const char *slash = strrchr(library, '/');
    json_array_append_new(bench->drivers,
                          json_pack("{s:o, s:o}", "name", scl_text_from_name(slash ? slash + 1 : library), "library",
                                    scl_text_from_name(library)));
    free(library);
}

static void add_installed_drivers(struct bench *bench)
{
    struct stat status;
    const char *folder = getenv(scl_driver_variables[0]);
    if (!folder || stat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
        folder = "/etc/OpenCL/vendors";
    char *pattern = scl_command_format("%s/*.icd", folder);
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char *library = scl_driver_named_in(files.gl_pathv[i]);
        if (library && !strstr(library, "libsoftcl.so"))
            add_driver(bench, library);
        else
            free(library);
    }
    globfree(&files);
    free(pattern);
}

/* Adds the trial's figures to `result`. After a failure, that holds only the reason. */
static bool add_trial(json_t *result, json_t *driver, const struct scl_case *benchmark, struct scl_trial_plan plan,
                      const struct scl_trial *reference)
{
    struct scl_trial *trial = scl_trial_run(benchmark, scl_text_of(driver, "library"), plan);
    if (trial->platform[0])
        json_object_set_new(driver, "name", scl_text_from_bytes(trial->platform, strlen(trial->platform)));
    const char *failure = trial->trouble[0]                                                 ? trial->trouble
                          : !scl_case_agrees(benchmark, trial->outputs, reference->outputs) ? "the results are wrong"
                                                                                            : NULL;
    if (failure) {
        fprintf(stderr, "softcl: %s on %s: %s\n", benchmark->name, scl_text_of(driver, "name"), failure);
        json_object_clear(result);
        json_object_set_new(result, "failure", scl_text_from_name(failure));
    } else if (plan.kind == SCL_TRIAL_EARLY) {
        json_object_set_new(result, "early_ms", json_real(trial->run_ms));
    } else {
        json_object_set_new(result, "run_ms", json_real(trial->run_ms));
        json_object_set_new(result, "first_result_ms", json_real(trial->first_result_ms));
    }
    scl_trial_destroy(trial, benchmark);
    return !failure;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static json_t *measure(struct bench *bench, const struct scl_case *benchmark, size_t place,
                       const struct scl_trial *reference)
{
    json_t *driver = json_array_get(bench->drivers, place), *result = json_object();
    char *cache = bench->wants_early ? scl_command_make_temporary_folder("bench") : NULL;
    bool succeeded = add_trial(result, driver, benchmark,
                               (struct scl_trial_plan){SCL_TRIAL_STEADY, bench->seconds, cache}, reference);
    if (succeeded && cache)
        succeeded = add_trial(result, driver, benchmark, (struct scl_trial_plan){SCL_TRIAL_EARLY, 0, cache}, reference);
    bench->has_failed |= !succeeded && place == 0;
    if (cache)
        nftw(cache, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(cache);
    return result;
}

static void run_case(struct bench *bench, const char *name, const char *source)
{
    const struct scl_case benchmark = scl_case_parse(name, source);
    if (regexec(&bench->only, name, 0, NULL, 0) != 0)
        return;
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%s\033[K\r", name);
    struct scl_trial *reference = scl_trial_run(&benchmark, scl_text_of(json_array_get(bench->drivers, 0), "library"),
                                                (struct scl_trial_plan){.kind = SCL_TRIAL_REFERENCE});
    if (reference->trouble[0])
        scl_command_fail("%s has no reference: %s", name, reference->trouble);
    json_t *trials = json_array();
    for (size_t i = 0; i < json_array_size(bench->drivers); i++)
        json_array_append_new(trials, measure(bench, &benchmark, i, reference));
    scl_trial_destroy(reference, &benchmark);
    json_array_append_new(json_object_get(bench->results, "kernels"),
                          json_pack("{s:o, s:o}", "name", scl_text_from_name(name), "trials", trials));
    if (isatty(STDERR_FILENO))
        fputs("\033[K", stderr);
}

static void parse_options(struct bench *bench, int argc, char **argv)
{
    static const struct option options[] = {
        {"icd", required_argument, NULL, 'i'},     {"alone", no_argument, NULL, 'a'},
        {"only", required_argument, NULL, 'o'},    {"early", no_argument, NULL, 'e'},
        {"seconds", required_argument, NULL, 's'}, {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},          {0}};
    const char *only = "";
    bool has_chosen = false;
    char *end = "";
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        has_chosen |= option == 'i' || option == 'a';
        bench->wants_early |= option == 'e';
        bench->wants_json |= option == 'j';
        if (option == 'i')
            add_driver(bench, scl_driver_find(optarg));
        else if (option == 'o')
            only = optarg;
        else if (option == 's')
            bench->seconds = strtod(optarg, &end);
        else if (option == 'h')
            exit(fputs(help, stdout) < 0);
        else if (option == ':' || option == '?')
            scl_command_fail_option(option, argv);
    }
    if (*end || !(bench->seconds > 0 && bench->seconds <= 3600))
        scl_command_fail("--seconds must be above 0 and at most 3600");
    if (regcomp(&bench->only, only, REG_EXTENDED | REG_NOSUB) != 0)
        scl_command_fail("'%s' is not a regular expression", only);
    if (!has_chosen)
        add_installed_drivers(bench);
}

int scl_command_bench(int argc, char **argv)
{
    struct bench bench = {.drivers = json_array(), .seconds = 0.5};
    bench.results = json_pack("{s:i, s:o, s:[]}", "version", 2, "drivers", bench.drivers, "kernels");
    add_driver(&bench, scl_driver_find_own());
    parse_options(&bench, argc, argv);
    scl_command_check_settings();

    for (const char *name = scl_bench_kernels; optind == argc && *name;) {
        const char *source = name + strlen(name) + 1;
        run_case(&bench, name, source);
        name = source + strlen(source) + 1;
    }
    for (char **path = argv + optind; *path; path++) {
        char *source = scl_command_read(*path, &(size_t){0});
        run_case(&bench, *path, source);
        free(source);
    }
    if (json_array_size(json_object_get(bench.results, "kernels")) == 0)
        scl_command_fail("no kernel was chosen");

    scl_table_summarise(bench.results);
    if (bench.wants_json && json_dumpf(bench.results, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(6)) == 0)
        putchar('\n');
    else
        scl_table_print(bench.results, bench.wants_early);
    regfree(&bench.only);
    json_decref(bench.results);
    return bench.has_failed;
}
