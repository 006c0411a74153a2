/* Lists what the application never released. */
#pragma once

void scl_leaks_warn(void);
