/* Builds the short sequences of instructions that many passes need, at the position of the unit's builder. */
#pragma once

#include "compiler/ir/inspect.h"

LLVMTypeRef scl_emit_int_type(const struct scl_unit *unit, unsigned bits);
LLVMTypeRef scl_emit_pointer_type(const struct scl_unit *unit, enum scl_space space);
LLVMTypeRef scl_emit_bytes_type(const struct scl_unit *unit, uint64_t bytes);
LLVMValueRef scl_emit_i32(const struct scl_unit *unit, int64_t value);
LLVMValueRef scl_emit_i64(const struct scl_unit *unit, int64_t value);

/* A constant of an integer type, or of a vector of them, wrapped to its width. */
LLVMValueRef scl_emit_integer(LLVMTypeRef type, int64_t value);

/* The constant <first, first + step, ...>. */
LLVMValueRef scl_emit_ramp(struct scl_unit *unit, LLVMTypeRef element, unsigned count, int64_t first, int64_t step);
LLVMValueRef scl_emit_splat(struct scl_unit *unit, LLVMValueRef scalar, unsigned count);

/* The vector of `count` elements taken from `vector` at first, first + step, ...; those past its end are poison. */
LLVMValueRef scl_emit_slice(struct scl_unit *unit, LLVMValueRef vector, unsigned count, unsigned first, unsigned step);

/* Moves each element up by `distance`, and fills from below with the last of `fill`'s. */
LLVMValueRef scl_emit_shift_up(struct scl_unit *unit, LLVMValueRef vector, LLVMValueRef fill, unsigned distance);

/* Joins vectors of one type end to end. */
LLVMValueRef scl_emit_concatenate(struct scl_unit *unit, const LLVMValueRef *vectors, unsigned count);

LLVMValueRef scl_emit_offset(struct scl_unit *unit, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef scl_emit_load(struct scl_unit *unit, LLVMTypeRef type, LLVMValueRef pointer, unsigned alignment);
LLVMValueRef scl_emit_store(struct scl_unit *unit, LLVMValueRef value, LLVMValueRef pointer, unsigned alignment);

/* An alloca in the entry block of the function being built, and a load of all of it. */
LLVMValueRef scl_emit_variable(struct scl_unit *unit, LLVMTypeRef type);
LLVMValueRef scl_emit_read(struct scl_unit *unit, LLVMValueRef variable);

LLVMValueRef scl_emit_call(struct scl_unit *unit, LLVMValueRef function, LLVMValueRef *arguments);

/* Calls the intrinsic or the external function `name`, which is declared from these types if need be. */
LLVMValueRef scl_emit_named(struct scl_unit *unit, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                            unsigned count);
LLVMValueRef scl_emit_intrinsic(struct scl_unit *unit, unsigned id, LLVMTypeRef result, LLVMValueRef *arguments,
                                unsigned count);

/* Calls an intrinsic, such as llvm.umin, whose two operands and result have one type. */
LLVMValueRef scl_emit_binary(struct scl_unit *unit, const char *name, LLVMValueRef left, LLVMValueRef right);

/* The place of an integer's lowest set bit. It is poison for 0. */
LLVMValueRef scl_emit_lowest_bit(struct scl_unit *unit, LLVMValueRef bits);

/* Inserts an instruction that is in no block. It keeps its line, if it has one. */
void scl_emit_insert(struct scl_unit *unit, LLVMValueRef instruction);

/* Inserts a copy of an instruction, with the same operands. */
LLVMValueRef scl_emit_clone(struct scl_unit *unit, LLVMValueRef instruction);

/* An integer division or remainder that cannot trap: a divisor of 0 is taken as 1, and a quotient that overflows wraps
 * round. A vector may be divided by a scalar. */
LLVMValueRef scl_emit_total_division(struct scl_unit *unit, LLVMOpcode opcode, LLVMValueRef dividend,
                                     LLVMValueRef divisor);

/* A call that does nothing, at a place that a whole sub-group passes together. LLVM never copies it. */
LLVMValueRef scl_emit_convergence(struct scl_unit *unit);

/* Replaces an instruction, and erases it. */
void scl_emit_replace(LLVMValueRef instruction, LLVMValueRef replacement);

/* Replaces a getelementptr by one that goes `factor` times as far. */
void scl_emit_stretch(struct scl_unit *unit, LLVMValueRef gep, unsigned factor);

/* Adds a block after the current one. */
LLVMBasicBlockRef scl_emit_block(struct scl_unit *unit, const char *name);

/* Adds an internal function, and moves the builder to its empty entry block. */
LLVMValueRef scl_emit_function(struct scl_unit *unit, const char *name, LLVMTypeRef type);

/* Moves everything before `instruction` into a new block, which takes over the predecessors and has no terminator
 * yet. The builder goes to its end. Returns the block that now starts with `instruction`. */
LLVMBasicBlockRef scl_emit_split_before(struct scl_unit *unit, LLVMValueRef instruction);

/* A branch whose first target is nearly always the one taken. */
void scl_emit_likely_branch(struct scl_unit *unit, LLVMValueRef condition, LLVMBasicBlockRef usual,
                            LLVMBasicBlockRef rare);

/* A loop that runs at least once, with `counter` going from `first` in steps while it is below a limit. */
struct scl_emit_loop {
    LLVMBasicBlockRef header;
    LLVMValueRef counter;
};

struct scl_emit_loop scl_emit_loop_begin(struct scl_unit *unit, LLVMValueRef first);
void scl_emit_loop_end(struct scl_unit *unit, struct scl_emit_loop loop, int64_t step, LLVMValueRef limit);
