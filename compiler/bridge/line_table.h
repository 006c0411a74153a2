/* Has the code generator write a table of lines, and reads that back. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns a new description of a function, in a unit that has only lines. The module must have no other unit. */
LLVMMetadataRef scl_line_table_add_scope(LLVMModuleRef module);

/* Makes the same code as LLVMTargetMachineEmitToMemoryBuffer, but an instruction that the code generator sinks into
 * another block keeps its line. That can be most of a loop. */
LLVMMemoryBufferRef scl_line_table_emit(LLVMTargetMachineRef machine, LLVMModuleRef module, LLVMCodeGenFileType type);

/* Calls `add`, in order, where the line changes in the section of the symbol, and once more at the end of its code. An
 * offset is from the symbol. Code that has no line counts as that before it, or as line 1. */
void scl_line_table_read(LLVMMemoryBufferRef object, const char *symbol,
                         void (*add)(void *argument, int64_t offset_bytes, unsigned line), void *argument);

#ifdef __cplusplus
}
#endif
