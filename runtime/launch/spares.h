/* Memory for launches. Thread-safe.
 *
 * When a deep queue drains, malloc gives its launches' pages back to the system, and faulting them in again is much of
 * what the next ones cost. So small blocks are kept, up to a limit.
 */
#pragma once

#include <stddef.h>

/* Returns NULL without memory. */
void *scl_spares_take(size_t bytes);

/* `bytes` is as it was taken. */
void scl_spares_give(void *block, size_t bytes);
