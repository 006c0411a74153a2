/* Stands in, through the linker's --wrap, for the functions by which LLVM would act beyond its own job. */
#include "compiler/bridge/recovery.h"

#include <stdint.h>
#include <unistd.h>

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

/* clang::isStackNearlyExhausted. Clang assumes a stack of 8 MiB, and near its end would warn, and go on in a thread of
 * its own, where a fatal error could not be caught. A job's stack is much larger. */
bool __wrap__ZN5clang22isStackNearlyExhaustedEv(void)
{
    return false;
}

/* The C++ library refers to it, and glibc has it only from 2.36 on. */
uint32_t __wrap_arc4random(void)
{
    uint32_t number;
    if (getentropy(&number, sizeof number) != 0)
        scl_recovery_abandon("the system gives no random numbers");
    return number;
}

/* NOLINTEND(bugprone-reserved-identifier) */
