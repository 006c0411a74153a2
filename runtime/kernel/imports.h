/* Everything that generated code may call outside itself. No other symbol of the process is within its reach. */
#pragma once

/* Returns the function's address, or NULL with `*reason` set. Thread-safe. */
void *scl_imports_find(const char *name, const char **reason);
