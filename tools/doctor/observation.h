/* What a process loaded when it used OpenCL. Errors fail the command. */
#pragma once

#include <stdbool.h>

struct scl_observation {
    char *loader; /* The ICD loader's library, or NULL. */
    char *driver; /* A libsoftcl.so, or NULL. */
    char *sycl;   /* DPC++'s libsycl.so, or NULL. */
};

/* Runs a program to its end, and watches it and its descendants. Its output goes to standard error. */
struct scl_observation scl_observation_of_command(char **argv);

/* Asks the loader that a plain program would get for its platforms. */
struct scl_observation scl_observation_of_system(void);
