/* The compiler, whose library and child program lie beside the driver's library. Neither is loaded before the first
 * job. Thread-safe. */
#pragma once

#include "abi/job.h"
#include "runtime/base/fork.h"

/* Differs between builds of the driver and its compiler. Does not load the compiler. */
uint64_t scl_compiler_identity(void);

/* Runs a job in a child process or, if SOFTCL_COMPILER says so or none can be started, on a thread of the driver's.
 * `result` starts empty, and has failed afterwards if memory ran out. Returns false if the result must not be kept
 * under scl_compiler_identity(). */
bool scl_compiler_call(struct scl_bytes job, struct scl_record *result);

/* Whether a job is unlikely to need dlopen. The application may be inside dlopen itself, in a plug-in's constructor,
 * and then any other thread that calls it waits for ever. So until this holds, jobs belong on the thread that calls the
 * API, or on one that can make an upcall to it. */
bool scl_compiler_is_at_hand(void);

/* The path of a file in the folder of the driver's libraries, to be freed, or NULL. */
char *scl_compiler_sibling(const char *name);

extern const struct scl_fork_handlers scl_compiler_fork_handlers;
