/* What a screen has done to one allocation during a launch, and what the bytes held before.
 *
 * The memory is cut into *granules* of one size. Any thread of the launch reads and writes any element of the arrays.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SCL_LEDGER_CHUNK_SHIFT = 12 };

struct scl_ledger {
    char *data;
    size_t bytes;
    unsigned granule_shift;
    uint32_t *writers, *readers; /* For each granule, a stamp or 0. */
    char *saved;                 /* The earlier bytes of each granule that has a writer, if `saves`. */
    uint8_t *is_touched;         /* For each chunk, whether any of its granules has a stamp. */
    bool saves;
    size_t mapping_bytes;
};

/* Returns one without stamps, or NULL without memory. Thread-safe. */
struct scl_ledger *scl_ledger_open(char *data, size_t bytes, unsigned granule_shift);

/* Gives the ledger up, once no thread uses it. `visit`, unless NULL, is first called for each run of written bytes. */
typedef void scl_ledger_visitor(const struct scl_ledger *ledger, size_t offset_bytes, size_t bytes, void *argument);
void scl_ledger_close(struct scl_ledger *ledger, scl_ledger_visitor *visit, void *argument);
