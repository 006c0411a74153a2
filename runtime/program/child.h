/* Runs a compiler's job in a process of its own, under caps on its memory and time. Thread-safe. */
#pragma once

#include "compiler/compiler.h"

#include <pthread.h>

/* `folder` holds the program softcl-compiler. Whatever befalls the child gives a result that has not succeeded, with a
 * log. `fork_lock` is held for reading while a fork must not happen. */
void scl_child_run(const char *folder, pthread_rwlock_t *fork_lock, struct scl_bytes job, struct scl_record *result);
