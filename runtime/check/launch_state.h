/* The checking of one run of a launch. */
#pragma once

#include "runtime/launch/observer.h"

struct scl_launch_state;

/* Returns NULL without memory. */
struct scl_launch_state *scl_launch_state_create(const struct scl_checked_launch *given);

/* Delivers the reports, once no thread runs the launch. Accepts NULL. */
void scl_launch_state_conclude(struct scl_launch_state *launch);

/* For struct scl_worker. */
const struct scl_span *scl_launch_state_spans(const struct scl_launch_state *launch);

/* These two go around each call of the entry point, on its thread. The first returns false without memory. */
bool scl_launch_state_enter(struct scl_launch_state *launch, struct scl_worker *worker);
void scl_launch_state_leave(bool has_ended_well);
