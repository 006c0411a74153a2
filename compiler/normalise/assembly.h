/* Inline assembly that has no effect of its own. Programs write it to keep a compiler from moving or folding code. */
#pragma once

#include "compiler/ir/unit.h"

/* Both take a call of inline assembly. */
bool scl_assembly_is_empty(LLVMValueRef call);

/* Requires: it is empty. */
void scl_assembly_remove(struct scl_unit *unit, LLVMValueRef call);
