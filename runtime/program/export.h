/* Makes the binary that an application is given. Applications ship it in the place of their source, so unless a unit
 * was compiled with -g, its text, its options and its paths stay behind.
 *
 * What stands in for them takes further compilations. So it is made when the application asks, and no build waits. */
#pragma once

#include "runtime/program/module.h"

/* The bytes last as long as the module. Their data is NULL if memory ran out, or the compiler failed. Hold the lock of
 * the program that has the module. */
struct scl_bytes scl_export_binary(struct scl_module *module);
