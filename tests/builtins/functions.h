/* The math functions under test, each with the specification's limits and a reference in long double. */
#pragma once

#include <stddef.h>

enum precision { HALF, FLOAT, DOUBLE, PRECISION_COUNT };

struct inputs {
    long double x, y, z;
    int n;
};

struct function {
    const char *name;
    const char *expression; /* In OpenCL C, of the inputs, and of the scratch variables `whole` and `k`. */
    long double (*reference)(struct inputs in, enum precision precision);
    double ulps[PRECISION_COUNT]; /* 0.5 means correctly rounded, and 0 that the type has no such function. */
};

extern const struct function functions[];
extern const size_t function_count;

/* The bits of each type's significand, and its greatest exponent. */
static const int digits[PRECISION_COUNT] = {11, 24, 53}, greatest_exponent[PRECISION_COUNT] = {15, 127, 1023};
