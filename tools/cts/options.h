/* The command line of `softcl cts`. */
#pragma once

#include <regex.h>
#include <stdbool.h>
#include <stdint.h>

struct scl_cts_options {
    const char *suite; /* NULL when results are merged. */
    char **files;      /* The results to merge. */
    int file_count;
    char **extra_arguments; /* For every test. */
    int extra_count;

    const char *icd, *out, *baseline, *note; /* All but `out` may be NULL. */
    const char *only, *skip;                 /* As given, or NULL. */
    regex_t only_pattern, skip_pattern;
    unsigned shard, shard_count; /* Counted from 1. */
    unsigned jobs, timeout_seconds;
    uint64_t memory_bytes; /* For all the sub-tests that run at once. */
    bool full, list, fresh;
};

/* Exits after --help, and on an error. */
void scl_cts_options_parse(struct scl_cts_options *options, int argc, char **argv);
