/* Says why a launch failed, in terms of the application's work-groups and arguments. */
#pragma once

#include "runtime/host/worker.h"
#include "runtime/memory/memory.h"
#include "runtime/program/kernel_info.h"

/* The launch, beyond what its worker saw. */
struct scl_failed_launch {
    const struct scl_kernel_info *info;
    const uint64_t *asked_size; /* The local size that the application gave, or zeros. */
    const cl_mem *held;
    uint32_t held_count;
};

/* Writes the reason as a phrase. */
void scl_failure_explain(char *text, size_t capacity_bytes, const struct scl_groups *groups,
                         const struct scl_failure *failure, const struct scl_failed_launch *launch);
