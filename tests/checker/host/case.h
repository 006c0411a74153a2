/* The cases of ../test_host.py. Each is a whole program, which runs between open_device and close_device.
 *
 * One with a bug must get reports of its kind and no other, one of which has the words. Together they must name each
 * of its lines that ends in `// here`. A clean one must get no report, and succeed both with and without the checker.
 */
#pragma once

#include "tests/checker/host/support.h"

#define CLEAN(name)                                                                                                    \
    static void name(void);                                                                                            \
    __attribute__((constructor)) static void add_##name(void)                                                          \
    {                                                                                                                  \
        add_case(#name, name);                                                                                         \
    }                                                                                                                  \
    static void name(void)

#define BUG(name, kind, words) CLEAN(name)

/* Only a test of its own runs it. */
#define EXTRA(name) CLEAN(name)

void add_case(const char *name, void (*function)(void));
