/* Register pressure, from the live range of each value. */
#pragma once

#include "compiler/vector/analysis/analysis.h"

/* The vector registers that a value takes in each vector of a gang, for 32-bit lanes that fill one. */
double scl_pressure_of(const struct scl_analysis *analysis, LLVMValueRef value);

/* Returns, for each block, the most registers that are live at any point of it. A value that merely passes by a loop
 * does not count there, since it can be spilled around the loop. */
double *scl_pressure_by_block(const struct scl_analysis *analysis);
