/* What libFuzzer calls. A target passes by returning 0, and fails by any crash or report of a sanitizer. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(int condition)
{
    if (!condition)
        abort();
}

/* Takes any output. */
static inline FILE *sink(void)
{
    static FILE *file;
    if (!file)
        file = fopen("/dev/null", "we");
    return file;
}
