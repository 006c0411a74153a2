/* Finds the programs of a built suite, and the ways in which the suite's own lists say to run them. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Returns an array with an object for each way to run a program:
 *
 *     name       the program's folder in the suite and, after a colon, the arguments: "allocations:single,5"
 *     program    its absolute path, or null if it has not been built
 *     arguments  an array
 *     patterns   an array of wildcards, one of which a sub-test must match; empty for all
 *
 * Fails the command if the folder holds no suite.
 */
json_t *scl_suite_read(const char *folder, bool full);
