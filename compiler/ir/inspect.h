/* Walks over IR, and short questions about it. */
#pragma once

#include "compiler/ir/table.h"

#include <stdint.h>

/* Each walk reads its next item first, so the body may erase the current one. */
#define SCL_EACH(type, item, first, next)                                                                              \
    for (type item = (first), item##_next = NULL; (item) && (item##_next = next(item), true); (item) = item##_next)
#define SCL_EACH_FUNCTION(item, module) SCL_EACH (LLVMValueRef, item, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define SCL_EACH_GLOBAL(item, module) SCL_EACH (LLVMValueRef, item, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define SCL_EACH_BLOCK(item, function)                                                                                 \
    SCL_EACH (LLVMBasicBlockRef, item, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define SCL_EACH_IN_BLOCK(item, block)                                                                                 \
    SCL_EACH (LLVMValueRef, item, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define SCL_EACH_PHI(item, block) SCL_EACH (LLVMValueRef, item, scl_inspect_first_phi(block), scl_inspect_next_phi)
#define SCL_EACH_INSTRUCTION(item, function)                                                                           \
    SCL_EACH (LLVMValueRef, item, scl_inspect_first(function), scl_inspect_next)
#define SCL_EACH_USE(item, value) SCL_EACH (LLVMUseRef, item, LLVMGetFirstUse(value), LLVMGetNextUse)

static inline bool scl_inspect_has_one_use(LLVMValueRef value)
{
    return LLVMGetFirstUse(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

LLVMValueRef scl_inspect_first(LLVMValueRef function);
LLVMValueRef scl_inspect_next(LLVMValueRef instruction);
LLVMValueRef scl_inspect_first_phi(LLVMBasicBlockRef block);
LLVMValueRef scl_inspect_next_phi(LLVMValueRef phi);
/* The first instruction from this one on that is no phi. */
LLVMValueRef scl_inspect_after_phis(LLVMValueRef instruction);

/* The opcode, or 0 for a value that is no instruction. */
LLVMOpcode scl_inspect_opcode(LLVMValueRef value);
LLVMValueRef scl_inspect_function(LLVMValueRef instruction);
const char *scl_inspect_name(LLVMValueRef value);

/* The function that `value` calls, or NULL if it is no direct call. */
LLVMValueRef scl_inspect_callee(LLVMValueRef value);

/* If `value` calls a function whose name starts with `prefix`, the rest of that name; else NULL. */
const char *scl_inspect_call(LLVMValueRef value, const char *prefix);

/* The calls of every function whose name starts with `prefix`. */
struct scl_values scl_inspect_calls(struct scl_unit *unit, const char *prefix);

/* The allocas of a function. */
struct scl_values scl_inspect_variables(struct scl_unit *unit, LLVMValueRef function);

/* The distinct users of a value. The list stays valid while they are changed. */
struct scl_values scl_inspect_users(struct scl_unit *unit, LLVMValueRef value);

/* Whether `value` is an integer constant of at most 64 bits, and if so its value, sign-extended. */
bool scl_inspect_constant(LLVMValueRef value, int64_t *constant);

/* The address, and the type moved, of a load, a store or an atomic instruction; NULL for anything else. */
LLVMValueRef scl_inspect_address(LLVMValueRef instruction);
LLVMTypeRef scl_inspect_accessed_type(LLVMValueRef instruction);

/* A load or a store that is neither volatile nor atomic. */
bool scl_inspect_is_plain_access(LLVMValueRef instruction);
/* An atomic read-modify-write of memory that other work-groups may reach. */
bool scl_inspect_is_shared_update(LLVMValueRef instruction);

bool scl_inspect_is_division(LLVMValueRef value);

/* Whether it is what scl_emit_convergence makes. */
bool scl_inspect_is_convergence(LLVMValueRef instruction);

/* Whether a global is a variable that kernels can change, and that outlives a launch. */
bool scl_inspect_is_program_variable(LLVMValueRef global);

enum scl_space scl_inspect_space(LLVMValueRef pointer);
bool scl_inspect_is(LLVMValueRef value, LLVMTypeKind kind);
bool scl_inspect_is_scalar(LLVMTypeRef type);
uint64_t scl_inspect_bytes(const struct scl_unit *unit, LLVMTypeRef type);
uint64_t scl_inspect_alloca_bytes(const struct scl_unit *unit, LLVMValueRef alloca);

/* Of a vector, an array or a struct. Any other type has no members. */
uint64_t scl_inspect_member_count(LLVMTypeRef type);
LLVMTypeRef scl_inspect_member_type(LLVMTypeRef type, unsigned index);

/* The block at whose end, for a phi, or else in which an instruction needs the operand. */
LLVMBasicBlockRef scl_inspect_block_of_use(LLVMUseRef use);

/* Whether the block is the side of a branch that is said to be hardly ever taken. */
bool scl_inspect_is_rare(const struct scl_unit *unit, LLVMBasicBlockRef block);

/* The value that reaches `phi` from `block`. */
LLVMValueRef scl_inspect_incoming(LLVMValueRef phi, LLVMBasicBlockRef block);

/* One step of a getelementptr: it adds `index` (NULL for a struct's field, meaning 1) times `bytes`. */
struct scl_offset_term {
    LLVMValueRef index;
    int64_t bytes;
};

/* Returns a term for each of the getelementptr's indices. */
struct scl_offset_term *scl_inspect_offsets(struct scl_unit *unit, LLVMValueRef gep, unsigned *count);
