/* Makes coarse-grained SVM behave as on a device with memory of its own, so that a forgotten map shows.
 *
 * The host and kernels must use the same addresses. So while no command uses an allocation and nothing maps it, its
 * start is *hidden*: the contents are kept elsewhere, the host reads zeros, and what the host writes is lost.
 */
#pragma once

#include "runtime/base/fork.h"

/* Does nothing unless the profile has separate memory and no other tool follows commands. Call it once, before any
 * context exists. */
void scl_separate_svm_attach(void);

extern const struct scl_fork_handlers scl_separate_svm_fork_handlers;
