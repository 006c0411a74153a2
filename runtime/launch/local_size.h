/* Decides the shape of a launch's work-groups. */
#pragma once

#include "abi/kernel.h"
#include "runtime/program/kernel_info.h"

/* Sets the range's local size and its counts of groups, for a device of `threads` compute units.
 *
 * Requires: the range is not empty, and its local size is valid, or zeros if neither the application nor the kernel
 * gave one.
 */
void scl_local_size_choose(struct scl_launch *range, const struct scl_kernel_info *info, unsigned threads);

/* Sets only the local size, to one that the application could give. As far as the kernel can tell, it is the same. */
void scl_local_size_suggest(struct scl_launch *range, const struct scl_kernel_info *info, unsigned threads);
