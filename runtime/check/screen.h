/* Runs a launch's screen: see abi/screen.h. */
#pragma once

#include "runtime/launch/observer.h"

/* As in struct scl_launch_observer. */
bool scl_screen_begin_run(const struct scl_checked_launch *given, struct scl_run_observer *observer);
bool scl_screen_end_run(void *state, bool has_passed);
