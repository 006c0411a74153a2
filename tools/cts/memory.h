/* How much memory a run may take, and how much its processes have. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* Most of what is free now, both on the machine and in this process's cgroup. */
uint64_t scl_memory_to_spare(void);

/* What the machine and the cgroup could give now and still keep a reserve. It is negative if they have less. */
int64_t scl_memory_headroom(void);

/* What all the descendants of a process have resident. */
uint64_t scl_memory_of_descendants(pid_t process);
