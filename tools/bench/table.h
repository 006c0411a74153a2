/* The benchmark's results, as text or JSON. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Both take the object that docs/benchmark.md describes. The first adds its ratios and its summary. */
void scl_table_summarise(json_t *results);
void scl_table_print(const json_t *results, bool shows_early);
