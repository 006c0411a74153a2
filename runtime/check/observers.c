/* The checker's observer of launches. */
#include "runtime/check/observers.h"

#include "runtime/check/checker.h"
#include "runtime/check/launch_state.h"
#include "runtime/check/screen.h"
#include "runtime/device/mode.h"
#include "runtime/launch/observer.h"

static uint32_t instrumentation_of(const char *kernel)
{
    if (!scl_checker_covers(kernel))
        return 0;
    uint32_t flags = SCL_VARIANT_CHECKED;
#define SCL_BUG(id, name, level, parts, summary)                                                                       \
    SCL_IF_IN_COMPILER_##parts(                                                                                        \
        flags |= scl_checker_looks_for(SCL_BUG_##id) ? (uint32_t)SCL_VARIANT_FIRST_PROBE << SCL_PROBE_##id : 0;)
#include "abi/bug_kinds.def"
#undef SCL_BUG
    unsigned stateless = 1U << SCL_BUG_BOUNDS | 1U << SCL_BUG_ALIGNMENT | 1U << SCL_BUG_ARITHMETIC;
    bool is_only_bounds = !(scl_checker_kinds() & ~stateless & ~scl_bug_kinds_of(SCL_LEVEL_WARNING));
    return flags | (is_only_bounds ? SCL_VARIANT_ONLY_BOUNDS : 0);
}

static bool enter(void *state, struct scl_worker *worker)
{
    return scl_launch_state_enter(state, worker);
}

static void leave(void *state, bool has_ended_well)
{
    (void)state;
    scl_launch_state_leave(has_ended_well);
}

static bool begin(const struct scl_checked_launch *launch, struct scl_run_observer *run)
{
    struct scl_launch_state *state = scl_launch_state_create(launch);
    if (!state)
        return false;
    *run = (struct scl_run_observer){state, scl_launch_state_spans(state), enter, leave};
    scl_checker_count_launch();
    return true;
}

static void end(void *state)
{
    scl_launch_state_conclude(state);
}

void scl_observers_attach(void)
{
    static const struct scl_launch_observer of_launches = {begin, end, scl_screen_begin_run, scl_screen_end_run};
    if (!scl_settings()->check)
        return;
    scl_mode_instrumenter = instrumentation_of;
    scl_launch_observer = &of_launches;
}
