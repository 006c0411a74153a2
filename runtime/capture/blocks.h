/* The memory that a launch can reach, with a copy of it as the launch found it. */
#pragma once

#include "runtime/capture/exchange.h"
#include "runtime/launch/observer.h"

struct scl_block {
    struct scl_captured_block facts;
    cl_mem memory; /* Held, or NULL. */
    char *start;
    const char *name, *type;
    char *before; /* Owned, as is the next. NULL unless it has contents. */
    char *unset;  /* NULL unless the checker holds some bits to be unset. */
};

/* Starts as zeros. */
struct scl_blocks {
    struct scl_block *list;
    size_t count, capacity;
    struct scl_record variables; /* Which names point into. */
};

/* Follows the arguments, the program's variables, and the pointers in all those. Returns false without memory. The
 * caller finishes the blocks in either case. */
bool scl_blocks_gather(struct scl_blocks *blocks, const struct scl_captured_launch *launch);
void scl_blocks_finish(struct scl_blocks *blocks);

/* The place in the list of a memory object, or SCL_NO_BLOCK. */
size_t scl_blocks_find(const struct scl_blocks *blocks, cl_mem memory);

/* The checker's, or NULL. */
struct scl_shadow *scl_blocks_shadow(const struct scl_block *block);

/* The present contents of a block that has some, to be freed. Returns NULL without memory. */
char *scl_blocks_copy(const struct scl_block *block);

/* Adds an SCL_CAPTURE_BLOCK and its name for each variable of the program, and each constant that has been loaded. */
void scl_blocks_list_variables(struct scl_module *module, struct scl_record *out);
