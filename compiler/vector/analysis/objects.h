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

/* A pointer from memory or from an integer may lead to any of the host's memory, without the runtime's knowledge. So
 * nothing that a variant assumes of the launch's buffers holds for it. */
bool scl_objects_may_be_system_svm(const struct scl_lowering *lowering, LLVMValueRef pointer);

/* Whether an instruction is an atomic update of global memory that cannot be such. */
bool scl_objects_is_update_of_buffer(const struct scl_lowering *lowering, LLVMValueRef instruction);
