/* Takes an address apart into a root pointer, scaled integers and a constant, so that two can be compared. */
#pragma once

#include "compiler/ir/unit.h"

#include <stdint.h>

#define SCL_ADDRESS_TERMS 8

struct scl_address_term {
    LLVMValueRef value;
    bool is_signed; /* How it extends to 64 bits. */
    uint64_t scale_bytes;
};

struct scl_address {
    LLVMValueRef root;
    struct scl_address_term terms[SCL_ADDRESS_TERMS];
    unsigned term_count;
    unsigned exact_bits; /* The parts add up to the address in so many of its low bits. */
    int64_t offset_bytes;
};

struct scl_address scl_address_decompose(struct scl_unit *unit, LLVMValueRef pointer);

/* Also sees through 32-bit arithmetic that may wrap, so the parts may be wrong by a multiple of 4 GiB. That still gives
 * the distance between two neighbours in a smaller object. */
struct scl_address scl_address_decompose_wrapping(struct scl_unit *unit, LLVMValueRef pointer);

/* Whether the two differ only in their constant offsets. */
bool scl_address_same_base(const struct scl_address *a, const struct scl_address *b);

/* The constant that is added to `value` to give `next`, in bytes for a pointer; 0 if there is none. */
int64_t scl_address_step(struct scl_unit *unit, LLVMValueRef value, LLVMValueRef next);
