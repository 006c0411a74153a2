/* The share of the machine that this process may use. */
#pragma once

#include "runtime/arch/arch.h"

#include <sched.h>
#include <stddef.h>

struct scl_machine {
    struct scl_processor processor; /* Its `cpu` is what code is generated for. */
    unsigned compute_units;         /* After the affinity mask, the cgroup's quota and SOFTCL_THREADS. */
    uint64_t memory_bytes;          /* The machine's, or the cgroup's limit if that is less. */
    cpu_set_t *affinity;            /* The CPUs that the process may use, or NULL when they are not known. */
    size_t affinity_bytes;
    pid_t process; /* The one that was measured, which after a fork is the parent. */
};

/* Measured on the first call, and constant afterwards. Thread-safe. */
const struct scl_machine *scl_machine(void);

/* The highest clock rate, or 0 if the system does not tell. Reads a file on each call. */
unsigned scl_machine_clock_mhz(void);
