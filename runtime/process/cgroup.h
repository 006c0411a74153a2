/* The limits of the process's control groups, in versions 1 and 2. */
#pragma once

#include <stdint.h>

/* The tightest of the group's and its ancestors'. UINT64_MAX where there is no limit, or none can be read. */
struct scl_cgroup_limits {
    uint64_t cpus; /* The quota, rounded up. */
    uint64_t memory_bytes;
};

/* Reads proc/self and the mounts that it names, all under `root`, which is "" for the real system. */
struct scl_cgroup_limits scl_cgroup_read_limits(const char *root);

/* How much more memory the process could take before any of its groups reached its limit. Page cache counts as free.
 * UINT64_MAX where there is no limit.
 */
uint64_t scl_cgroup_read_free_bytes(const char *root);
