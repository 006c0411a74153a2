/* The operations on IR that LLVM's C API lacks. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reads the body of a function whose module was opened lazily. */
void scl_ir_read_body(LLVMValueRef function);

/* Ends lazy reading. Functions whose bodies were not read become declarations. */
void scl_ir_drop_unread_bodies(LLVMModuleRef module);

/* Replaces each target("spirv.*") type by a pointer, inside arrays, structs and signatures too. */
void scl_ir_replace_opaque_types(LLVMModuleRef module);

/* Rewrites each constant expression that uses `global`, directly or not, as instructions. */
void scl_ir_expand_constant_users(LLVMValueRef global);

/* Adds a copy of a function to its module. */
LLVMValueRef scl_ir_clone_function(LLVMValueRef function);

/* Lets the loader replace a constant by an equal one, at any address. It is dropped if nothing uses it. */
void scl_ir_make_weak(LLVMValueRef constant);

/* Adds zeros to the end of a global that has an initialiser. */
void scl_ir_pad(LLVMValueRef global, unsigned bytes);

/* Inlines a direct call, and gives each call that this adds to note(argument, call). */
void scl_ir_inline_call(LLVMValueRef call, void (*note)(void *argument, LLVMValueRef call), void *argument);

/* Moves blocks, which are entered only at the first, into a new function that their place calls. Values come back
 * through new variables. Returns NULL if that cannot be done. */
LLVMValueRef scl_ir_outline(LLVMBasicBlockRef *blocks, unsigned count);

bool scl_ir_is_intrinsic_signature(unsigned id, LLVMTypeRef signature);

/* Declares the overload of an intrinsic that has this signature. */
LLVMValueRef scl_ir_declare_intrinsic(LLVMModuleRef module, unsigned id, LLVMTypeRef signature);

/* Whether the intrinsic has a vector form that applies it to each element, and which operands stay scalar in it. */
bool scl_ir_is_elementwise(unsigned id);
bool scl_ir_keeps_scalar_operand(unsigned id, unsigned operand);

/* The scalar that every element of a vector is known to hold, or NULL. */
LLVMValueRef scl_ir_splat_value(LLVMValueRef vector);

unsigned scl_ir_operand_number(LLVMUseRef use);

bool scl_ir_has_side_effects(LLVMValueRef instruction);
bool scl_ir_reads_memory(LLVMValueRef instruction);
bool scl_ir_writes_memory(LLVMValueRef instruction);

/* Removes the flags, attributes and metadata that would make the instruction poison, or undefined, on other inputs. */
void scl_ir_drop_assumptions(LLVMValueRef instruction);

/* Replaces an atomic instruction by plain ones. */
void scl_ir_make_plain(LLVMValueRef atomic);

/* Each passes an instruction's value through a new private variable, which it returns; NULL if the value has no use and
 * was erased. The first serves the uses, and the second replaces the phi itself. */
LLVMValueRef scl_ir_demote_value(LLVMValueRef instruction);
LLVMValueRef scl_ir_demote_phi(LLVMValueRef phi);

/* The reverse, for at least one variable of one function. Each is only loaded and stored. */
void scl_ir_promote_variables(LLVMValueRef *variables, unsigned count);

/* LLVMSetFastMathFlags can only add flags. */
void scl_ir_clear_fast_math(LLVMValueRef instruction);

#define SCL_INSTCOMBINE "instcombine<no-verify-fixpoint>"

/* Runs a pipeline in the syntax of `opt -passes`. It may also name `infer-generic`, which resolves generic pointers,
 * and `inline-marked`, which is `always-inline` without lifetime markers. */
void scl_ir_run_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine);

/* The same for a pipeline of function passes, on one function. */
void scl_ir_run_function_passes(LLVMValueRef function, const char *pipeline, LLVMTargetMachineRef machine);

/* Computes, before the loop at `header`, how often it will go round again: an i64. Returns NULL if that is unknown. */
LLVMValueRef scl_ir_count_back_edges(LLVMBasicBlockRef header);

#ifdef __cplusplus
}
#endif
