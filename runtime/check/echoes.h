/* Recognises the *echo* of a bug that an earlier launch has reported. Libraries generate many programs from one
 * template, each with the same faulty line at another number. And a missing barrier sets one access against several
 * others. */
#pragma once

#include "runtime/check/findings.h"

/* If it is none, remembers it. Thread-safe. */
bool scl_echoes_recognise(const struct scl_launch_state *launch, const struct scl_hit *hit);
