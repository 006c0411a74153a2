/* Tells gdb and perf about generated code, which has no file of its own. Thread-safe. Any trouble is passed over. */
#pragma once

#include "runtime/loader/loader.h"

/* Loads gdb's interface if it is wanted. Call it once, as the platform is made: later, another thread might be inside
 * dlopen and wait for a kernel. */
void scl_announce_init(void);

/* `object` is what the loader has just mapped and checked, and `offsets` has each of its sections' in the mapping. */
void scl_announce_to_debugger(struct scl_loaded *loaded, struct scl_bytes object, const size_t *offsets);

/* `result` is the compiler's. */
void scl_announce_to_profiler(struct scl_loaded *loaded, const char *kernel, bool is_specialised,
                              struct scl_bytes result);

/* Undoes both, and lets go of the code's sheet. Returns whether the mapping's addresses may be used again. */
bool scl_announce_removal(struct scl_loaded *loaded);
