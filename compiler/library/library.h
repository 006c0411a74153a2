/* Gives bodies to the built-in functions that a program calls. */
#pragma once

#include "compiler/library/shards.h"

/* Whether the library can define the function that `declaration` names. Cheap: it reads no bitcode. If so,
 * and unless `traits` is NULL, gives those of the primitives that the function reaches. */
bool scl_library_provides(struct scl_unit *unit, LLVMValueRef declaration, uint32_t *traits);

/* A program may declare a built-in itself, and with any result. Whether this one is right. It opens a shard. */
bool scl_library_agrees(struct scl_open_shards *shards, LLVMValueRef declaration);

/* Defines every built-in that the module declares and uses, as an internal function. Only LLVM's intrinsics, the
 * functions of builtins/primitives.h, and printf stay declarations.
 *
 * Requires: the module is still for spir64, with its target("spirv.*") types, and the library agrees with its
 * declarations.
 */
bool scl_library_link(struct scl_unit *unit);
