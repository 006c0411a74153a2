/* Makes the requests of Valgrind and of LeakSanitizer. */
#include "runtime/process/sanitizers.h"

#include <string.h>
#include <valgrind/memcheck.h>

// NOLINTBEGIN(bugprone-reserved-identifier): they exist in a process that has LeakSanitizer.
__attribute__((weak, visibility("default"))) void __lsan_register_root_region(const void *start, size_t bytes);
__attribute__((weak, visibility("default"))) void __lsan_unregister_root_region(const void *start, size_t bytes);
// NOLINTEND(bugprone-reserved-identifier)

bool scl_sanitizers_have_valgrind(void)
{
    return RUNNING_ON_VALGRIND;
}

unsigned scl_sanitizers_add_stack(void *bottom, size_t bytes)
{
    return VALGRIND_STACK_REGISTER(bottom, (char *)bottom + bytes);
}

void scl_sanitizers_remove_stack(unsigned id)
{
    VALGRIND_STACK_DEREGISTER(id);
}

void scl_sanitizers_reuse(void *start, size_t bytes)
{
    VALGRIND_MAKE_MEM_UNDEFINED(start, bytes);
}

void scl_sanitizers_forbid(void *start, size_t bytes)
{
    VALGRIND_MAKE_MEM_NOACCESS(start, bytes);
}

bool scl_sanitizers_already_holds(void *to, const void *from, size_t bytes)
{
    VALGRIND_DISABLE_ERROR_REPORTING;
    bool is_same = memcmp(to, from, bytes) == 0;
    VALGRIND_MAKE_MEM_DEFINED(&is_same, sizeof is_same);
    VALGRIND_ENABLE_ERROR_REPORTING;
    if (is_same)
        VALGRIND_MAKE_MEM_DEFINED(to, bytes);
    return is_same;
}

void scl_sanitizers_begin_job(const char *top, size_t bytes)
{
    VALGRIND_DISABLE_ERROR_REPORTING;
    if (__lsan_register_root_region)
        __lsan_register_root_region(top - bytes, bytes);
}

void scl_sanitizers_end_job(const char *top, size_t bytes, const void *result, size_t result_bytes)
{
    if (__lsan_unregister_root_region)
        __lsan_unregister_root_region(top - bytes, bytes);
    VALGRIND_MAKE_MEM_DEFINED(result, result_bytes);
    VALGRIND_ENABLE_ERROR_REPORTING;
}
