/* What other detectors may ask about unset values. */
#pragma once

#include "runtime/check/events.h"

/* Whether the access's address has just been reported as unset. */
bool scl_uninitialized_is_address(const struct scl_access *access);
