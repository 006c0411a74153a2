/* Warns of a build that succeeds only through the default device's liberties. */
#pragma once

#include "runtime/program/build_request.h"

scl_build_observation scl_leniency_judge;
