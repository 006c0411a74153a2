/* Stands between the driver and the functions by which it allocates. */
#pragma once

#include <stdbool.h>

/* Makes the Nth allocation from now fail, on whichever thread. 0 makes none. */
void fail_allocation(long number);

/* Whether the allocation that was to fail has been reached. */
bool has_failed(void);
