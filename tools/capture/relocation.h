/* Moves the pointers in captured memory to where their blocks lie in a replay. */
#pragma once

#include "tools/capture/reader.h"

struct scl_relocation {
    struct scl_move {
        uint64_t from, bytes, to;
    } *moves; /* By `from`. To be freed. */
    size_t count;
};

/* `addresses` has the new address of each block, or 0 if it has none. */
struct scl_relocation scl_relocation_plan(const struct scl_capture *capture, const uint64_t *addresses);

/* Returns false, and leaves the address, unless it lies in a block that moves or just past one. */
bool scl_relocation_move(const struct scl_relocation *relocation, uint64_t *address);

/* Moves each word at a multiple of 8 bytes. */
void scl_relocation_apply(const struct scl_relocation *relocation, char *data, size_t bytes);
