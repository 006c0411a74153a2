/* The checking of one run of a launch. */
#pragma once

#include "abi/checks.h"
#include "runtime/launch/kernel.h"

struct scl_launch_state;

/* All of these outlast the inspection. */
struct scl_checked_launch {
    const struct scl_kernel_info *info;
    const struct scl_check_tables *tables;
    const struct scl_code *code;
    const struct scl_launch *range;
    const struct scl_argument *arguments; /* Whose memory objects are held. */
    const char *block;
    bool may_reach_host_memory;
};

/* Returns NULL without memory. */
struct scl_launch_state *scl_launch_state_create(const struct scl_checked_launch *launch);

/* Delivers the reports, once no thread runs the launch. Accepts NULL. */
void scl_launch_state_conclude(struct scl_launch_state *inspection);

/* For struct scl_worker. */
const struct scl_span *scl_launch_state_reaches(const struct scl_launch_state *inspection);

/* These two go around each call of the entry point, on its thread. The first returns false without memory. */
bool scl_launch_state_enter(struct scl_launch_state *inspection, struct scl_worker *worker);
void scl_launch_state_leave(bool has_ended_well);
