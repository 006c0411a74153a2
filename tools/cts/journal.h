/* The record of a run in progress, from which it resumes: a line of JSON for the run, then one for each sub-test. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct scl_journal {
    char *path;
    int file;        /* Locked, so that two runs cannot share a folder. */
    json_t *entries; /* From names to the tests that have ended, now or before an interruption. */
};

/* Resumes the folder's journal, or starts one. Fails the command if it is in use, or if it belongs to a run with
 * another `identity` and `fresh` is false. */
void scl_journal_open(struct scl_journal *journal, const char *folder, json_t *identity, bool fresh);

/* The entry is on the disk when this returns. */
void scl_journal_add(struct scl_journal *journal, json_t *test);

/* For when the results have been written. */
void scl_journal_remove(struct scl_journal *journal);
