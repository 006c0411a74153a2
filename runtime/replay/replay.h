/* The command that runs a recording. */
#pragma once

#include "runtime/replay/recording.h"

/* Takes the reference to a complete recording, even on failure. Returns NULL without memory. */
struct scl_command *scl_replay_create(struct scl_recording *recording);
