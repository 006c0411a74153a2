/* The host's reads and writes of a program's variables. */
#pragma once

#include "runtime/memory/transfer.h"
#include "runtime/program/module.h"

/* Returns NULL if the executable has no variable by which the host may call this name. */
const struct scl_host_variable *scl_variable_find(const struct scl_module *module, const char *name);

struct scl_variable_transfer {
    struct scl_module *module;
    const struct scl_host_variable *variable;
    size_t offset, bytes; /* Within the variable. */
    struct scl_place host;
    bool writes; /* To the variable. */
};

/* The command holds the module and the host's memory object, and first makes the program's variables if no launch has.
 * Returns NULL without memory. */
struct scl_command *scl_variable_create_transfer(cl_context context, const struct scl_variable_transfer *request);
