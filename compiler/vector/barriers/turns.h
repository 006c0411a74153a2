/* What the loops over a group's gangs need when the host may split the group (see scl_host_spin). Each function does
 * nothing for a kernel without such a loop. `group` holds the group function's parameters. */
#pragma once

#include "compiler/lower/gang_loop.h"

/* At the start of the group function. */
void scl_turns_begin_group(struct scl_lowering *lowering, const LLVMValueRef *group);

/* Opens a trip of the loop. Control goes to `skip` if the gang is not the running split's. */
void scl_turns_enter_gang(struct scl_lowering *lowering, const LLVMValueRef *group, const struct scl_gang_loop *loop,
                          bool is_last_region, LLVMBasicBlockRef skip);

/* Follows the loop. `ends_group` is an i1. */
void scl_turns_end_region(struct scl_lowering *lowering, const LLVMValueRef *group, LLVMValueRef ends_group);

/* Makes each SCL_PRIMITIVE_LEAVE_GANG_IF in the function of `exit` a branch to that block. Keeps the builder's block.
 */
void scl_turns_lower_leaving(struct scl_lowering *lowering, LLVMBasicBlockRef exit);
