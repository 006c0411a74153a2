/* The operations on debug information that LLVM's C API lacks. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Removes the address spaces from the locations of variables, which gdb cannot evaluate. */
void scl_debug_forget_spaces(LLVMModuleRef module);

/* Removes a function's own debug information. */
void scl_debug_strip(LLVMValueRef function);

/* Leaves a function only the name that the source gave it. */
void scl_debug_forget_linkage_name(LLVMValueRef function);

/* Makes the description of a global that is static in some function describe a variable of that function instead. */
void scl_debug_localise(LLVMValueRef global);

/* Takes out of the module's lists each global's description that no defined global has. */
void scl_debug_drop_lost_globals(LLVMModuleRef module);

/* Gives each of the function's variables that does not lie in an alloca a pointer to it that does. */
void scl_debug_pin_variables(LLVMValueRef function);

/* Describes `address` as a variable, with three 64-bit members x, y and z, of each function of the source that has code
 * in the alloca's function. Where one has a variable of that name already, "softcl_" goes in front. */
void scl_debug_add_triple(LLVMValueRef alloca, unsigned offset_bytes, const char *name);

/* Gives a function without a description that of the outermost function which was inlined into it, if any was. */
void scl_debug_adopt_inlined(LLVMValueRef function);

#ifdef __cplusplus
}
#endif
