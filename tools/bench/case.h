/* One kernel of the benchmark, with the launch and the data that its `//!` lines ask for. docs/kernel-files.md has the
 * format. Errors fail the command. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum scl_element {
    SCL_ELEMENT_UCHAR,
    SCL_ELEMENT_INT,
    SCL_ELEMENT_UINT,
    SCL_ELEMENT_HALF,
    SCL_ELEMENT_FLOAT,
    SCL_ELEMENT_DOUBLE
};

struct scl_case_argument {
    enum { SCL_CASE_IN, SCL_CASE_ASCENDING, SCL_CASE_OUT, SCL_CASE_IMAGE, SCL_CASE_INT, SCL_CASE_SCRATCH } kind;
    enum scl_element element;
    size_t count; /* Of elements. For an int, its value. */
    size_t width; /* Of an image, in texels of four elements. */
    double low, high;
};

enum { SCL_CASE_MOST_ARGUMENTS = 16 };

struct scl_case {
    const char *name, *source, *options, *kernel;
    unsigned dimensions, argument_count;
    size_t offset[3], global_size[3], local_size[3]; /* The local size is zeros if the driver is to choose. */
    double tolerance;
    struct scl_case_argument arguments[SCL_CASE_MOST_ARGUMENTS];
};

/* Keeps both strings. */
struct scl_case scl_case_parse(const char *name, const char *source);

size_t scl_case_bytes(const struct scl_case_argument *argument);

/* What a buffer or an image holds before a launch: the same on every call. To be freed. */
void *scl_case_make_contents(const struct scl_case *benchmark, unsigned index);

/* The size of all the outputs, end to end. */
size_t scl_case_output_bytes(const struct scl_case *benchmark);

/* Whether two such runs of outputs agree within the tolerance. */
bool scl_case_agrees(const struct scl_case *benchmark, const char *outputs, const char *reference);
