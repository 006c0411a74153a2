/* The command that runs a kernel over an NDRange, a work-group a step. */
#pragma once

#include "runtime/launch/device_enqueue.h"
#include "runtime/launch/kernel.h"
#include "runtime/schedule/command.h"

/* Takes a copy of the kernel's arguments, which are all set, and holds their memory objects. `range` has no counts of
 * groups yet, and may be empty or have a local size of zeros.
 *
 * Returns NULL without memory, or with `*released` set to an argument whose memory object has been released.
 */
struct scl_command *scl_launch_create(cl_kernel kernel, struct scl_kernel_info *info, cl_device_id device,
                                      const struct scl_launch *range, const struct scl_parameter **released);

/* The same for a block's kernel, with the size of each local argument. It takes `enqueue`, whose command is the
 * parent, whatever happens. */
struct scl_command *scl_launch_create_child(struct scl_device_enqueue *enqueue, struct scl_kernel_info *info,
                                            const struct scl_launch *range, const uint64_t *local_bytes);

/* Delivers what the checker found in a run of the steps, and lets the command be prepared and run again. `cost_ns`
 * is the time that they took, or SCL_COST_UNKNOWN unless they have all succeeded. Returns false if the launch must run
 * again, because its screen has given up. */
bool scl_launch_end_run(struct scl_command *command, uint64_t cost_ns);
