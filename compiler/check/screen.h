/* Instruments the item function as a screen (see abi/screen.h), in compiler/check/screen/. The instrumenter asks here
 * first.
 *
 * Whatever would call the host to report becomes a test that gives up. So does any use of the exact checker's state.
 * Reading unset memory gives up too, so no value that comes from memory needs its unset bits followed.
 */
#pragma once

#include "compiler/check/instrumenter.h"

/* The first takes the place of asking the host for the work-item's state. */
void scl_screen_begin(struct scl_instrumenter *checker);
void scl_screen_end(struct scl_instrumenter *checker);

/* Returns false if the instruction is to be instrumented as usual. */
bool scl_screen_instruction(struct scl_instrumenter *checker, LLVMValueRef instruction);

/* Each stands for the scl_check_ function of its name. */
void scl_screen_call_if(struct scl_instrumenter *checker, LLVMValueRef condition, enum scl_primitive host,
                        LLVMValueRef *arguments);
struct scl_checked_access scl_screen_access(struct scl_instrumenter *checker, LLVMValueRef instruction,
                                            unsigned operand, struct scl_check_site site, LLVMValueRef detail);
void scl_screen_store_taint(struct scl_instrumenter *checker, LLVMValueRef shadow, LLVMValueRef bits, LLVMTypeRef type);

/* In place of telling the host of an access to an image. `at` is the coordinates, and `flags` those of the site. */
void scl_screen_image(struct scl_screener *screener, LLVMValueRef call, LLVMValueRef at, uint64_t flags);
