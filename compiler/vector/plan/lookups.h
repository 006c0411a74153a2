/* A look-up: an access with a varying index that needs no gather or scatter. */
#pragma once

#include "compiler/ir/address.h"
#include "compiler/vector/plan/body.h"

struct scl_lookup {
    struct scl_address
        address; /* Its root is a table or a private variable. For the latter it lacks the lane's own term. */
    unsigned element_bytes;
    uint64_t start_bytes, bytes; /* The part of the root that the index can reach. */
    uint64_t row_bytes;          /* Of one element for the whole gang, in a private variable; 0 in a table. */
    uint64_t row_count;
    double slots;
};

/* Whether a plain load or store of a scalar is cheapest as a look-up. If so, describes it. */
bool scl_lookup_plan(const struct scl_body *body, LLVMValueRef access, struct scl_lookup *lookup);
