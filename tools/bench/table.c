/* Compares softcl's times with the other drivers', and lays them out. */
#include "tools/bench/table.h"

#include <math.h>
#include <stdio.h>

enum { NAME_COLUMNS = 32, TIME_COLUMNS = 17, EARLY_COLUMNS = 10 };

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* How many times as fast as the best of the others the first driver is, or 0. One that failed has no time. */
static double ratio_of(const json_t *trials, const char *key)
{
    double own = number_at(json_array_get(trials, 0), key), best = 0;
    for (size_t i = 1; i < json_array_size(trials); i++) {
        double time = number_at(json_array_get(trials, i), key);
        best = time > 0 && (best == 0 || time < best) ? time : best;
    }
    return own > 0 ? best / own : 0;
}

static void set_if_positive(json_t *object, const char *key, double value)
{
    if (value > 0)
        json_object_set_new(object, key, json_real(value));
}

static double geometric_mean(const json_t *kernels, const char *key)
{
    double sum = 0;
    unsigned count = 0;
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        if (number_at(kernel, key) > 0) {
            sum += log(number_at(kernel, key));
            count++;
        }
    }
    return count ? exp(sum / count) : 0;
}

void scl_table_summarise(json_t *results)
{
    const json_t *kernels = json_object_get(results, "kernels");
    double worst = 0;
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        json_t *kernel = json_array_get(kernels, i);
        double run = ratio_of(json_object_get(kernel, "trials"), "run_ms");
        set_if_positive(kernel, "run_ratio", run);
        set_if_positive(kernel, "first_result_ratio", ratio_of(json_object_get(kernel, "trials"), "first_result_ms"));
        set_if_positive(kernel, "early_ratio", ratio_of(json_object_get(kernel, "trials"), "early_ms"));
        worst = run > 0 && (worst == 0 || run < worst) ? run : worst;
    }
    json_t *summary = json_object();
    set_if_positive(summary, "run_geomean", geometric_mean(kernels, "run_ratio"));
    set_if_positive(summary, "run_worst", worst);
    set_if_positive(summary, "first_result_geomean", geometric_mean(kernels, "first_result_ratio"));
    set_if_positive(summary, "early_geomean", geometric_mean(kernels, "early_ratio"));
    json_object_set_new(results, "summary", summary);
}

static void print_row(const json_t *kernel, bool shows_early)
{
    printf("%-*s", NAME_COLUMNS, json_string_value(json_object_get(kernel, "name")));
    const json_t *trials = json_object_get(kernel, "trials");
    for (size_t i = 0; i < json_array_size(trials); i++) {
        const json_t *trial = json_array_get(trials, i);
        if (json_object_get(trial, "failure")) {
            printf(" %*s", TIME_COLUMNS + shows_early * EARLY_COLUMNS, "failed");
            continue;
        }
        printf(" %*.3f %6.0f", TIME_COLUMNS - 7, number_at(trial, "run_ms"), number_at(trial, "first_result_ms"));
        if (shows_early)
            printf(" %*.3f", EARLY_COLUMNS - 1, number_at(trial, "early_ms"));
    }
    if (number_at(kernel, "run_ratio") > 0)
        printf(" %7.2fx %6.2fx", number_at(kernel, "run_ratio"), number_at(kernel, "first_result_ratio"));
    if (number_at(kernel, "early_ratio") > 0)
        printf(" %6.2fx", number_at(kernel, "early_ratio"));
    putchar('\n');
}

void scl_table_print(const json_t *results, bool shows_early)
{
    const json_t *drivers = json_object_get(results, "drivers"), *kernels = json_object_get(results, "kernels");
    bool compares = json_array_size(drivers) > 1;
    int driver_columns = TIME_COLUMNS + shows_early * EARLY_COLUMNS;
    printf("%*s", NAME_COLUMNS, "");
    for (size_t i = 0; i < json_array_size(drivers); i++)
        printf(" %*.*s", driver_columns, driver_columns,
               json_string_value(json_object_get(json_array_get(drivers, i), "name")));
    printf("%s\n%-*s", compares ? "    softcl's lead" : "", NAME_COLUMNS, "milliseconds");
    for (size_t i = 0; i < json_array_size(drivers); i++)
        printf(" %*s %6s%*s", TIME_COLUMNS - 7, "run", "first", shows_early * EARLY_COLUMNS,
               shows_early ? "early" : "");
    printf("%s%s\n", compares ? "      run   first" : "", compares && shows_early ? "   early" : "");
    for (size_t i = 0; i < json_array_size(kernels); i++)
        print_row(json_array_get(kernels, i), shows_early);

    const char *key, *before = "\n";
    json_t *ratio;
    json_object_foreach (json_object_get(results, "summary"), key, ratio) {
        printf("%s%-*s %.2fx\n", before, NAME_COLUMNS, key, json_number_value(ratio));
        before = "";
    }
}
