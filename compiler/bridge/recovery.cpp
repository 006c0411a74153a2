/* Turns LLVM's fatal errors, and our own, into the failure of one job. */
#include "compiler/bridge/recovery.h"

#include <llvm/Support/ErrorHandling.h>

#include <csetjmp>
#include <cstdio>
#include <new>

namespace
{

struct Landing {
    std::jmp_buf point;
    char *reason;
    size_t reason_bytes;
};

// Older releases of LeakSanitizer crash if a library's thread-local storage starts 16 bytes into a page.
alignas(32) thread_local Landing *landing;

bool install_handlers()
{
    llvm::install_fatal_error_handler([](void *, const char *reason, bool) { scl_recovery_abandon(reason); });
    llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { scl_recovery_abandon("out of memory"); });
#ifndef SOFTCL_SHARED_LLVM
    // Only a C++ library that is linked in has a handler that is ours to set.
    std::set_new_handler([] { scl_recovery_abandon("out of memory"); });
#endif
    return true;
}

} // namespace

bool scl_recovery_run(void (*job)(void *), void *argument, char *reason, size_t reason_bytes)
{
    [[maybe_unused]] static const bool installed = install_handlers();
    Landing here = {{}, reason, reason_bytes};
    landing = &here;
    if (setjmp(here.point)) {
        landing = nullptr;
        return false;
    }
    job(argument);
    landing = nullptr;
    return true;
}

void scl_recovery_abandon(const char *reason)
{
    if (!landing) {
        std::fprintf(stderr, "softcl: a fatal error outside any job: %s\n", reason);
        __builtin_trap();
    }
    std::snprintf(landing->reason, landing->reason_bytes, "%s", reason);
    std::longjmp(landing->point, 1);
}
