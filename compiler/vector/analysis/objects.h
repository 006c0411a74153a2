/* Which of a launch's memory objects a pointer in the item function may reach. */
#pragma once

#include "compiler/lower/lowering.h"

/* A set has a bit for each object. Inputs that may overlap count as one object, as do all those past the first few. */
typedef uint32_t scl_object_set;

struct scl_objects {
    struct scl_map by_input;
    scl_object_set global, local; /* All that there are in each address space. */
};

struct scl_objects scl_objects_list(const struct scl_lowering *lowering);

/* Empty for a private variable. Two accesses whose sets are disjoint never touch the same bytes. */
scl_object_set scl_objects_reached(const struct scl_objects *objects, LLVMValueRef pointer);

/* Whether an instruction is an atomic update of global memory that an argument names. A pointer from memory or from an
 * integer may lead to system SVM instead, which the host can be updating without the runtime's knowledge. */
bool scl_objects_is_update_of_argument(const struct scl_objects *objects, LLVMValueRef instruction);
