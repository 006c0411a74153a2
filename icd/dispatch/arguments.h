/* Writes a call's arguments and result as members of a JSON object, for the trace. */
#pragma once

#include "runtime/diagnose/trace.h"

struct scl_prototype {
    const char *name, *result, *parameters; /* As C spells them. */
};

/* Returns NULL if the function is not known. */
const struct scl_prototype *scl_arguments_find(const char *name);

/* Call it once the function has returned. Memory is read only where the call has shown that it can be. */
void scl_arguments_describe(struct scl_trace_members *members, const struct scl_prototype *signature,
                            const uintptr_t *arguments, uintptr_t result);
