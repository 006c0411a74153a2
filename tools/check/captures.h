/* `softcl check --capture`: saves the launch of each error. Errors fail the command. */
#pragma once

#include "tools/check/reports.h"
#include "tools/gathering.h"

/* Makes the folder, and asks the programs that this one starts to leave those launches. */
struct scl_gathering scl_captures_ask(const char *folder);

/* Saves one file for each launch that has an error which is not suppressed. It replaces no file. */
void scl_captures_save(const struct scl_gathering *launches, const struct scl_reports *reports, const char *folder);
