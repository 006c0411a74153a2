/* Tells gdb's script when its breakpoints need not be there, because they are for other work-items. Thread-safe. */
#pragma once

#include <stdbool.h>

/* Takes the handle of libsoftcl-debug.so. Without this call, before any launch, nothing here has an effect. */
void scl_focus_init(void *library);

/* A thread starts or ceases to run a kernel's code. */
void scl_focus_count_thread(bool enters);
