/* A screen that gives up has wasted its time. So after each failure in a row, it rests for twice as many launches. */
#include "runtime/launch/screening.h"

#include "runtime/base/log.h"

#include <sys/param.h>

enum { MOST_DOUBLINGS = 10 };

struct scl_kernel_info *scl_screening_choose(struct scl_kernel_info *info)
{
    uint32_t rest = info->screen ? atomic_load_explicit(&info->screen_rest, memory_order_relaxed) : 0;
    if (rest)
        atomic_store_explicit(&info->screen_rest, rest - 1, memory_order_relaxed);
    return info->screen && !rest ? info->screen : info;
}

void scl_screening_count(struct scl_kernel_info *info, bool has_passed)
{
    uint32_t failures = atomic_load_explicit(&info->screen_failures, memory_order_relaxed);
    if (has_passed && !failures)
        return;
    atomic_store_explicit(&info->screen_failures, has_passed ? 0 : failures + 1, memory_order_relaxed);
    if (has_passed)
        return;
    atomic_store_explicit(&info->screen_rest, (1U << MIN(failures, MOST_DOUBLINGS)) - 1, memory_order_relaxed);
    scl_log(SCL_LOG_INFO, "kernel %s: the screen cannot prove a launch right, so it is checked access by access",
            info->name);
}
