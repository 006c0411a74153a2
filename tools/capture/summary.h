/* Tells the user what a capture holds, since that is their own code and data. */
#pragma once

#include <jansson.h>

/* On standard error. The manifest is one that has just been written. */
void scl_summary_print(const json_t *manifest, const char *path);
