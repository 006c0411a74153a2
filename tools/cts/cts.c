/* `softcl cts`: runs a built conformance suite, or merges results, and reports.
 *
 * The selection and the results live until the command ends, so they are never freed.
 */
#include "tools/command.h"
#include "tools/cts/pool.h"
#include "tools/cts/report.h"
#include "tools/cts/results.h"
#include "tools/driver.h"
#include "tools/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static void make_folder(const char *folder)
{
    char *path = scl_command_format("%s/", folder);
    scl_command_make_folders_above(path);
    free(path);
}

static void write_json(FILE *out, const json_t *results, const json_t *differences)
{
    (void)differences;
    json_dumpf(results, out, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    fputc('\n', out);
}

/* By rename, so that an earlier file survives a failure. */
static void save(const char *folder, const char *name, void (*writer)(FILE *, const json_t *, const json_t *),
                 const json_t *results, const json_t *differences)
{
    char *path = scl_command_format("%s/%s", folder, name), *draft = scl_command_format("%s.new", path);
    FILE *file = fopen(draft, "we");
    if (file)
        writer(file, results, differences);
    if (!file || fflush(file) != 0 || ferror(file) || fsync(fileno(file)) != 0 || fclose(file) != 0 ||
        rename(draft, path) != 0)
        scl_command_fail("cannot write %s: %s", path, strerror(errno));
    free(draft);
    free(path);
}

/* Returns the exit status. */
static int report(const struct scl_cts_options *options, json_t *results, const json_t *baseline)
{
    if (options->note)
        json_object_set_new(results, "note", scl_text_from_name(options->note));
    const json_t *differences = baseline ? scl_results_compare(results, baseline) : NULL;
    save(options->out, "results.json", write_json, results, differences);
    save(options->out, "results.xml", scl_report_junit, results, differences);
    save(options->out, "results.html", scl_report_html, results, differences);
    scl_report_text(stdout, results, differences, options->suite ? options->out : NULL);
    printf("The results are in %s: results.json, results.xml and results.html.\n", options->out);

    if (!baseline)
        return !scl_report_is_green(results);
    bool regressed = false;
    for (size_t i = 0; i < json_array_size(differences); i++)
        regressed |= json_is_true(json_object_get(json_array_get(differences, i), "regression"));
    return regressed || scl_results_shortfall(results);
}

/* The driver's settings that are in force, which a result means little without. */
static json_t *read_settings(void)
{
    static const char *const variables[] = {
#define SCL_SETTING(field, variable, type, values, help) variable,
#include "runtime/base/settings.def"
#undef SCL_SETTING
    };
    json_t *settings = json_object();
    for (size_t i = 0; i < SCL_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        /* The cache changes no outcome, and its folder differs between the machines that run shards. */
        if (value && strncmp(variables[i], "SOFTCL_CACHE", strlen("SOFTCL_CACHE")) != 0)
            json_object_set_new(settings, variables[i], scl_text_from_name(value));
    }
    return settings;
}

static json_t *describe_run(const struct scl_cts_options *options, const char *driver)
{
    json_t *results = scl_results_create(), *arguments = json_array();
    for (int i = 0; i < options->extra_count; i++)
        json_array_append_new(arguments, scl_text_from_name(options->extra_arguments[i]));
    char *suite = realpath(options->suite, NULL);
    json_object_update_new(results, json_pack("{so so ss so so so so si s[i]}", "suite",
                                              scl_text_from_name(suite ? suite : options->suite), "driver",
                                              scl_text_from_name(driver), "mode", options->full ? "full" : "quick",
                                              "settings", read_settings(), "arguments", arguments, "only",
                                              scl_text_from_name(options->only ? options->only : ""), "skip",
                                              scl_text_from_name(options->skip ? options->skip : ""), "shard_count",
                                              (int)options->shard_count, "shards", (int)options->shard));
    free(suite);
    return results;
}

static json_t *time_of_change(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    return json_sprintf("%lld.%ld", (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/* A run resumes only on the same build of the driver, whose compiler is a library of its own. */
static json_t *identify_run(json_t *results, const char *driver)
{
    char *compiler = scl_command_format("%.*s-compiler.so", (int)(strlen(driver) - strlen(".so")), driver);
    json_t *identity = json_copy(results);
    json_object_set_new(identity, "the driver's build",
                        json_pack("[oo]", time_of_change(driver), time_of_change(compiler)));
    free(compiler);
    return identity;
}

static void gather_tests(json_t *results, const struct scl_selection *selection, const struct scl_journal *journal)
{
    json_t *tests = json_array();
    for (size_t i = 0; i < selection->count; i++) {
        const char *name = selection->subtests[i].name;
        json_t *test = json_object_get(journal->entries, name);
        if (json_object_get(test, "device"))
            json_object_set(results, "device", json_object_get(test, "device"));
        json_object_del(test, "device");
        json_array_append(tests, test ? test
                                      : json_pack("{ss ss si}", "name", name, "outcome", scl_outcome_names[SCL_NOT_RUN],
                                                  "seconds", 0));
    }
    json_object_set(results, "not_built", selection->not_built);
    json_object_set_new(results, "tests", tests);
}

static int run(const struct scl_cts_options *options, const char *driver, const struct scl_selection *selection,
               const json_t *baseline)
{
    char *logs = scl_command_format("%s/logs", options->out), started[32];
    make_folder(logs);
    free(logs);
    json_t *results = describe_run(options, driver);
    struct scl_journal journal;
    scl_journal_open(&journal, options->out, identify_run(results, driver), options->fresh);
    strftime(started, sizeof started, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    json_object_set_new(results, "started", json_string(started));

    int interruption = scl_pool_run(selection, options, &journal);
    gather_tests(results, selection, &journal);
    int status = report(options, results, baseline);
    if (interruption)
        puts("The same command resumes the run.");
    else
        scl_journal_remove(&journal);
    return interruption ? 128 + interruption : status;
}

int scl_command_cts(int argc, char **argv)
{
    json_set_alloc_funcs(scl_command_allocate, free);
    static struct scl_cts_options options;
    scl_cts_options_parse(&options, argc, argv);
    /* A damaged baseline is better found before hours of tests than after. */
    const json_t *baseline = options.baseline ? scl_results_load(options.baseline) : NULL;
    if (!options.suite) {
        json_t *results = scl_results_merge(options.files, options.file_count);
        make_folder(options.out);
        return report(&options, results, baseline);
    }

    scl_command_check_settings();
    const char *driver = options.icd ? scl_driver_find(options.icd) : scl_driver_find_own();
    json_t *environment = read_settings();
    for (size_t i = 0; i < SCL_COUNT(scl_driver_variables); i++)
        json_object_set_new(environment, scl_driver_variables[i], scl_text_from_name(driver));
    struct scl_selection selection;
    scl_selection_make(&selection, &options, environment, strcmp(basename(driver), "libsoftcl.so") == 0);
    if (!options.list)
        return run(&options, driver, &selection, baseline);
    for (size_t i = 0; i < selection.count; i++)
        puts(selection.subtests[i].name);
    return selection.count == 0;
}
