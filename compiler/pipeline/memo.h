/* The objects that this process has made lately, by the IR that they were made from.
 *
 * Programs often differ in ways that leave a kernel's final IR the same: in another kernel, an unused macro, a type's
 * sign or a helper function. Code generation is most of a small kernel's cost, and need not be repeated for those.
 * Any thread may call these functions.
 */
#pragma once

#include "abi/variant.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

/* All that decides an object. It is all zeros if the module is too large to be worth remembering. */
struct scl_memo_key {
    uint64_t low, high;
};

struct scl_memo_key scl_memo_identify(LLVMModuleRef module, const struct scl_cpu *cpu, LLVMCodeGenOptLevel level);

/* Returns a copy of the object, or NULL. */
LLVMMemoryBufferRef scl_memo_find(struct scl_memo_key key);

/* Keeps a copy, perhaps in place of another object. */
void scl_memo_add(struct scl_memo_key key, LLVMMemoryBufferRef object);
