/* How much input the compiler takes. docs/robustness.md lists these. Each is far above what real programs bring, and
 * low enough for a job to stay within its stack and to refuse a runaway within seconds. */
#pragma once

enum {
    SCL_MOST_SOURCE_MIB = 64,  /* The source and its headers together, or a SPIR-V module. */
    SCL_MOST_TOKENS = 1 << 24, /* That the parser gets, or that expanding one macro may give. */
    SCL_MOST_PREPROCESSOR_STEPS = 1 << 26,
    SCL_MOST_CHAINED_OPERATORS = 1 << 15,
    SCL_MOST_PARSER_STACK_MIB = 32,
    SCL_MOST_SCOPES = 1 << 13,    /* Clang walks them for each name, so their cost is quadratic. */
    SCL_MOST_PRIVATE_MIB = 256,   /* Of one work-item. */
    SCL_MOST_CONSTANT_MIB = 256,  /* The constants, and the variables that do not start as zeros, together. */
    SCL_MOST_VARIABLE_MIB = 2040, /* With all the other variables. Code reaches them by 32-bit offsets. */
    SCL_MOST_ALIGNMENT_MIB = 2,
    SCL_MOST_INLINED_INSTRUCTIONS = 4000000, /* Of a kernel, with the calls that have to be inlined. */
};
