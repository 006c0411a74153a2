/* Which part of a shared command a thread takes, so that it finds the same pages and cache lines in each launch.
 *
 * Threads are not pinned, since the process is the application's. When there is a range for each CPU, the range goes
 * with the CPU, and CPUs that share a cache or a NUMA node have neighbouring ones. Otherwise it goes with the thread.
 */
#pragma once

/* Orders the CPUs, on its first call. That may load the topology, so it belongs on an application's thread. */
void scl_placement_init(void);

/* The range for the calling thread, which is on `cpu`, among `range_count`. Requires: scl_placement_init has returned.
 */
unsigned scl_placement_prefer(unsigned range_count, int cpu);

/* Remembers the range that the calling thread has got. */
void scl_placement_keep(unsigned range_count, unsigned range);
