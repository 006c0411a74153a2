/* The caches and NUMA nodes around the compute units, from hwloc. Loading that takes milliseconds, so it happens on
 * the first call here, which only queries, partitioning and large machines make. Thread-safe. */
#pragma once

#include "runtime/base/opencl.h"

struct scl_cpu_cache {
    uint64_t bytes;
    unsigned line_bytes;
};

/* The outermost data cache. */
struct scl_cpu_cache scl_topology_cache(void);

/* How many compute units from `first` on, at most `count`, share the NUMA node or the cache of unit `first`.
 * `domain` is one of the CL_DEVICE_AFFINITY_DOMAIN_ bits, but not NEXT_PARTITIONABLE. */
cl_uint scl_topology_run(cl_device_affinity_domain domain, cl_uint first, cl_uint count);

/* Calls `visit` with the system's number of each CPU. Those that share a cache or a NUMA node come together. */
void scl_topology_visit_cpus(void (*visit)(unsigned cpu));
