/* Finds functions in the embedded shards, and moves them into a program's module. */
#pragma once

#include "builtins/index.h"
#include "compiler/library/signature.h"

/* Starts the name of every function that comes from a shard, so that none can meet one of the program's. A
 * declaration with such a name is a built-in that an imported function calls. */
#define SCL_IMPORT_PREFIX "builtin."

/* Returns the overload that takes the signature's parameters, or NULL. A pointer to any space but constant may stand
 * for a generic one. */
const struct scl_overload *scl_shards_find(const struct scl_signature *signature);

/* Returns the function whose symbol is exactly `name`, or NULL. */
const struct scl_overload *scl_shards_find_symbol(const char *name);

/* The shards that one job has opened. */
struct scl_open_shards {
    struct scl_unit *unit;
    LLVMModuleRef *modules;
};

void scl_shards_init(struct scl_open_shards *shards, struct scl_unit *unit);
void scl_shards_finish(struct scl_open_shards *shards);

/* Returns the overload in its own shard, with its body unread, or NULL with the reason in the log. */
LLVMValueRef scl_shards_open(struct scl_open_shards *shards, const struct scl_overload *overload);

/* Returns the overload as an internal function of the unit's module, or NULL with the reason in the log. */
LLVMValueRef scl_shards_import(struct scl_open_shards *shards, const struct scl_overload *overload);
