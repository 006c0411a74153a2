/* A profile, as the JSON that docs/profiling.md describes. Errors fail the command. */
#pragma once

#include "runtime/diagnose/profiler/exchange.h"
#include "tools/gathering.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

struct scl_profile_report {
    json_t *root;
    json_t *texts; /* By a line's "source", the lines of that file. */
};

/* gather.c */
struct scl_profile_report scl_profile_gather(const struct scl_gathering *gathering, char **command,
                                             uint64_t elapsed_ns);

/* A number in an object, or 0. */
static inline double scl_profile_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* roofs.c: times the machine's arithmetic and memory on this driver. Returns NULL if it cannot. */
json_t *scl_profile_measure_roofs(void);

/* table.c */
void scl_profile_print(FILE *out, const json_t *root, bool shows_gpu);

/* Of compiling, the transfers and the kernels, which may have overlapped. */
double scl_profile_total_ns(const json_t *root);

/* What a GPU would mind in a line's "gpu", in words. Returns an array of strings. */
json_t *scl_profile_gpu_remarks(const json_t *line);

/* A kernel's "counts" in a sentence, to be freed. NULL if it has none. */
char *scl_profile_describe_counts(const json_t *kernel);

/* page.c and roofline.c */
void scl_profile_write_page(FILE *out, const struct scl_profile_report *report);
void scl_profile_write_roofline(FILE *out, const json_t *root);
