/* Makes stored captures from what the processes of a command leave. Errors fail the command. */
#pragma once

#include "runtime/capture/exchange.h"
#include "tools/gathering.h"

/* Asks the programs that this one starts for a launch, as struct scl_capture_control says. */
struct scl_gathering scl_writer_ask(const char *pattern, uint64_t wanted);

/* Writes the capture that has this number to `path`, and says on standard error what it holds. Returns false, and says
 * why, if the process could not leave it. */
bool scl_writer_save(const struct scl_gathering *gathering, uint64_t number, const char *path);
