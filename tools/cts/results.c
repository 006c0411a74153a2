/* Reads, counts, merges and compares results. */
#include "tools/cts/results.h"

#include "tools/command.h"
#include "tools/text.h"

#include <string.h>

#define FORMAT "softcl-cts-results"
enum { VERSION = 1 };

const char *const scl_outcome_names[SCL_OUTCOME_COUNT] = {"pass", "skip", "fail", "crash", "timeout", "not-run"};

enum scl_outcome scl_outcome_of(const json_t *test)
{
    if (!*scl_text_of(test, "name") || !json_is_number(json_object_get(test, "seconds")))
        return SCL_OUTCOME_COUNT;
    enum scl_outcome outcome = SCL_PASS;
    while (outcome < SCL_OUTCOME_COUNT && strcmp(scl_outcome_names[outcome], scl_text_of(test, "outcome")) != 0)
        outcome++;
    return outcome;
}

static void add_to_tally(struct scl_tally *tally, const json_t *test)
{
    enum scl_outcome outcome = scl_outcome_of(test);
    if (outcome == SCL_OUTCOME_COUNT)
        return;
    tally->counts[outcome]++;
    tally->total++;
    tally->failures += scl_outcome_is_failure(outcome);
    tally->limited += *scl_text_of(json_object_get(test, "settings"), "SOFTCL_LIMITS") != '\0';
    tally->seconds += json_number_value(json_object_get(test, "seconds"));
}

struct scl_tally scl_tally_all(const json_t *tests)
{
    struct scl_tally tally = {0};
    for (size_t i = 0; i < json_array_size(tests); i++)
        add_to_tally(&tally, json_array_get(tests, i));
    return tally;
}

json_t *scl_results_create(void)
{
    return json_pack("{ss si}", "format", FORMAT, "version", VERSION);
}

static json_t *index_by_name(const json_t *results)
{
    json_t *index = json_object(), *tests = json_object_get(results, "tests");
    for (size_t i = 0; i < json_array_size(tests); i++)
        json_object_set(index, scl_text_of(json_array_get(tests, i), "name"), json_array_get(tests, i));
    return index;
}

static void check_contents(json_t *results, const char *path)
{
    json_error_t error;
    json_t *shards, *tests;
    const char *mode;
    int shard_count;
    if (json_unpack_ex(results, &error, 0, "{ss si so so}", "mode", &mode, "shard_count", &shard_count, "shards",
                       &shards, "tests", &tests) != 0)
        scl_command_fail("%s is damaged: %s", path, error.text);
    if (!json_is_array(tests) || json_array_size(shards) == 0)
        scl_command_fail("%s is damaged: it lacks its list of tests or of shards", path);
    for (size_t i = 0; i < json_array_size(shards); i++) {
        json_int_t shard = json_integer_value(json_array_get(shards, i));
        if (shard < 1 || shard > shard_count)
            scl_command_fail("%s is damaged: a shard is not a number from 1 to %d", path, shard_count);
    }
    for (size_t i = 0; i < json_array_size(tests); i++)
        if (scl_outcome_of(json_array_get(tests, i)) == SCL_OUTCOME_COUNT)
            scl_command_fail("%s is damaged: test %zu lacks a name, a time or a known outcome", path, i + 1);
    if (json_object_size(index_by_name(results)) != json_array_size(tests))
        scl_command_fail("%s is damaged: two tests have the same name", path);
}

json_t *scl_results_load(const char *path)
{
    json_error_t error;
    char *text = scl_text_read(path);
    json_t *results = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    free(text);
    if (!results)
        scl_command_fail("%s is damaged, or is not JSON: line %d: %s", path, error.line, error.text);
    json_int_t version = json_integer_value(json_object_get(results, "version"));
    if (strcmp(scl_text_of(results, "format"), FORMAT) != 0 || version < 1)
        scl_command_fail("%s does not hold results of 'softcl cts'", path);
    if (version > VERSION)
        scl_command_fail("%s has version %lld of the format, which needs a later softcl", path, version);
    check_contents(results, path);
    return results;
}

static void extend_without_repeats(json_t *array, const json_t *more)
{
    for (size_t i = 0; i < json_array_size(more); i++) {
        bool present = false;
        for (size_t j = 0; j < json_array_size(array); j++)
            present |= json_equal(json_array_get(array, j), json_array_get(more, i));
        if (!present)
            json_array_append(array, json_array_get(more, i));
    }
}

static void merge_one(json_t *merged, json_t *part, const char *path, const char *first_path)
{
    static const char *const alike[] = {"mode", "shard_count", "settings", "arguments", "only", "skip"};
    /* Each machine may keep the driver in another folder. */
    if (strcmp(basename(scl_text_of(merged, "driver")), basename(scl_text_of(part, "driver"))) != 0)
        scl_command_fail("%s and %s cannot be merged: they differ in 'driver'", first_path, path);
    /* Shards are shares of one choice of sub-tests. Whole runs may each have chosen their own. */
    bool is_sharded = json_integer_value(json_object_get(merged, "shard_count")) > 1;
    for (size_t i = 0; i < SCL_COUNT(alike); i++) {
        json_t *ours = json_object_get(merged, alike[i]), *theirs = json_object_get(part, alike[i]);
        if ((!ours && !theirs) || json_equal(ours, theirs))
            continue;
        if (is_sharded || (strcmp(alike[i], "only") != 0 && strcmp(alike[i], "skip") != 0))
            scl_command_fail("%s and %s cannot be merged: they differ in '%s'", first_path, path, alike[i]);
        json_object_set_new(merged, alike[i], json_string("(several)"));
    }
    json_t *seen = index_by_name(merged), *tests = json_object_get(part, "tests");
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const char *name = scl_text_of(json_array_get(tests, i), "name");
        if (json_object_get(seen, name))
            scl_command_fail("%s cannot be merged: an earlier file already has %s", path, name);
    }
    json_array_extend(json_object_get(merged, "tests"), tests);
    extend_without_repeats(json_object_get(merged, "shards"), json_object_get(part, "shards"));
    extend_without_repeats(json_object_get(merged, "not_built"), json_object_get(part, "not_built"));
    json_object_update_missing(merged, part);
}

json_t *scl_results_merge(char **paths, int count)
{
    json_t *merged = scl_results_load(paths[0]);
    for (int i = 1; i < count; i++)
        merge_one(merged, scl_results_load(paths[i]), paths[i], paths[0]);
    json_object_set_new(merged, "merged", json_true());
    return merged;
}

const char *scl_results_shortfall(const json_t *results)
{
    struct scl_tally tally = scl_tally_all(json_object_get(results, "tests"));
    json_int_t shards_present = (json_int_t)json_array_size(json_object_get(results, "shards"));
    if (json_is_true(json_object_get(results, "merged")) &&
        shards_present < json_integer_value(json_object_get(results, "shard_count")))
        return "some shards are missing";
    if (tally.counts[SCL_NOT_RUN])
        return "the run was interrupted";
    return tally.counts[SCL_PASS] ? NULL : tally.failures ? "nothing passed" : "nothing ran";
}

json_t *scl_results_by_program(const json_t *results)
{
    json_t *programs = json_object(), *tests = json_object_get(results, "tests");
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const char *name = scl_text_of(json_array_get(tests, i), "name"), *slash = strrchr(name, '/');
        size_t length = slash ? (size_t)(slash - name) : strlen(name);
        if (!json_object_getn(programs, name, length))
            json_object_setn_new(programs, name, length, json_array());
        json_array_append(json_object_getn(programs, name, length), json_array_get(tests, i));
    }
    return programs;
}

json_t *scl_results_compare(const json_t *results, const json_t *baseline)
{
    json_t *differences = json_array(), *earlier = index_by_name(baseline), *tests = json_object_get(results, "tests");
    size_t regression_count = 0;
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *test = json_array_get(tests, i);
        const char *name = scl_text_of(test, "name");
        enum scl_outcome after = scl_outcome_of(test), before = scl_outcome_of(json_object_get(earlier, name));
        if (after == before || after >= SCL_NOT_RUN)
            continue;
        bool regression = before == SCL_PASS || (scl_outcome_is_failure(after) && !scl_outcome_is_failure(before));
        json_array_insert_new(differences, regression ? regression_count++ : json_array_size(differences),
                              json_pack("{ss ss ss sb}", "name", name, "before",
                                        before < SCL_OUTCOME_COUNT ? scl_outcome_names[before] : "absent", "after",
                                        scl_outcome_names[after], "regression", regression));
    }
    return differences;
}
