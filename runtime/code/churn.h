/* What the process has shown of kernels that do not last. Test suites and tuners build thousands of programs, run each
 * briefly, and release it, so code that would repay its compilation in an application never does there.
 *
 * Thread-safe. The answers are only hints: any of them gives right results.
 */
#pragma once

#include "abi/variant.h"
#include "runtime/program/kernel_info.h"

/* A kernel has been released. Its optimised code took `compile_ns` to get, and served launches for `run_ns`. */
void scl_churn_settle(uint64_t compile_ns, uint64_t run_ns);

/* Whether optimised code has lately cost much more than it has run. */
bool scl_churn_wastes_optimising(void);

/* Notes the images and samplers that `key` knows. Returns about how many different sets of them the kernel has had, in
 * all the programs that were built from the same source and options. */
unsigned scl_churn_count_formats(const struct scl_kernel_info *info, const struct scl_variant_key *key);
