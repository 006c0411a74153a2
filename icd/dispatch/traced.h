/* The entry points again, each wrapped so that its calls appear in the trace. */
#pragma once

/* Returns the wrapper of the entry point that has this name. */
void *scl_traced_find(const char *name);
