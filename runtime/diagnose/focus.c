/* Compares each work-item that takes its turn with the ids that gdb's breakpoints are for. */
#include "runtime/diagnose/focus.h"

#include "abi/kernel.h"
#include "runtime/diagnose/debugger/interface.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdatomic.h>

/* Set once, or NULL. */
static volatile struct scl_debugger_focus *focus;
static void (*notice)(void);

static atomic_uint thread_count;
static atomic_bool is_deciding; /* Held from judging a work-item until the script has heard. */

void scl_focus_init(void *library)
{
    notice = (void (*)(void))dlsym(library, "scl_debugger_notice");
    focus = notice ? dlsym(library, "scl_debugger_focus") : NULL;
}

void scl_focus_count_thread(bool enters)
{
    if (focus)
        thread_count += enters ? 1 : -1U;
}

static bool is_wanted(const uint64_t *ids)
{
    for (uint64_t box = 0; box < focus->box_count && box < SCL_DEBUGGER_MOST_BOXES; box++) {
        unsigned i = 0;
        while (i < SCL_DEBUGGER_IDS && focus->boxes[box][i].least <= ids[i] && ids[i] <= focus->boxes[box][i].most)
            i++;
        if (i == SCL_DEBUGGER_IDS)
            return true;
    }
    return false;
}

/* All threads share the breakpoints, so they sleep only while there is one. */
void scl_host_begin_turn(const uint64_t *ids)
{
    if (!focus || !focus->box_count)
        return;
    while (atomic_exchange(&is_deciding, true))
        sched_yield();
    bool may_sleep = thread_count == 1 && !is_wanted(ids);
    if (focus->is_asleep != may_sleep) {
        focus->is_asleep = may_sleep;
        notice();
    }
    is_deciding = false;
}
