/* LLVM's target machines. Making one is a tenth of a small job, so each is kept for the next. Any thread may call
 * these functions. */
#pragma once

#include "compiler/lower/lowering.h"

/* Sets `lowering->machine`, which only this job may use, and gives back any that it had. Returns false with the reason
 * in the log. */
bool scl_machines_take(struct scl_lowering *lowering, LLVMCodeGenOptLevel level);

/* A job that is abandoned does not call this, so its machine is never used again. */
void scl_machines_give_back(struct scl_lowering *lowering);
