/* Stands in, through the linker's --wrap, for the C library's functions by which LLVM would act on the whole process.
 */
#include "compiler/bridge/recovery.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */

void __wrap_abort(void)
{
    scl_recovery_abandon("an internal error");
}

void __wrap_exit(int status)
{
    (void)status;
    scl_recovery_abandon("an internal error");
}

/* Static destructors must never run: applications build programs from their own, and exit while jobs are running. */
int __wrap___cxa_atexit(void (*destructor)(void *), void *object, void *library)
{
    (void)destructor, (void)object, (void)library;
    return 0;
}

/* NOLINTEND(bugprone-reserved-identifier) */
