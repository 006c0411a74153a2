/* Everything that generated code may call outside itself. No other symbol of the process is within its reach. */
#pragma once

/* Opens the library that has some of them. That happens as the driver is loaded, because a worker that called dlopen
 * would wait for ever if the application ran kernels from a plug-in's constructor. This is for a second try. */
void scl_imports_load(void);

/* Returns the function's address, or NULL with `*reason` set. Thread-safe. */
void *scl_imports_find(const char *name, const char **reason);
