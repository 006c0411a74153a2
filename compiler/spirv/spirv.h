/* Reads a SPIR-V module as portable IR. */
#pragma once

#include "abi/job.h"
#include "compiler/ir/unit.h"

/* Sets unit->module from a job's IL, in the form that Clang gives OpenCL C, so that no later step tells the two apart.
 * Returns false for a module that is invalid or asks for more than the job offers; the log names the instruction. */
bool scl_spirv_read(struct scl_unit *unit, struct scl_bytes job);
