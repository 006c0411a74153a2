/* Describes each mode once, as what it changes of the usual way to run a launch. Any of them may be on together. */
#include "runtime/device/mode.h"

#include "runtime/device/profile.h"

#include <math.h>
#include <pthread.h>

scl_mode_instrumentation *scl_mode_instrumenter;

static struct scl_mode unchecked;

/* Only the scalar engine runs work-items one by one, as the source has them. */
static void run_as_written(struct scl_mode *mode)
{
    mode->engine = SCL_ENGINE_SCALAR;
    mode->specialises = false;
    mode->keeps_groups = true;
}

/* SOFTCL_PROFILE=webcl */
static void confine(struct scl_mode *mode)
{
    mode->variant_flags |= SCL_VARIANT_ZEROED | SCL_VARIANT_CONFINED;
    mode->passes_spans = true;
    mode->new_memory = SCL_FILL_ZEROS;
}

/* SOFTCL_SHUFFLE */
static void shuffle(struct scl_mode *mode)
{
    run_as_written(mode);
    mode->variant_flags |= SCL_VARIANT_SHUFFLED;
    mode->shuffles = mode->shuffles_lanes = true;
    mode->is_serial = true; /* So that the order can be repeated. */
    if (mode->new_memory == SCL_FILL_NOTHING)
        mode->new_memory = SCL_FILL_NOISE;
}

/* SOFTCL_DEBUG */
static void debug(struct scl_mode *mode)
{
    run_as_written(mode);
    mode->variant_flags |= SCL_VARIANT_DEBUG;
    mode->knows_arguments = false;
    mode->has_source_lines = mode->tells_debugger = true;
    mode->is_serial = true;
}

/* `softcl profile`, and perf */
static void tell_lines(struct scl_mode *mode)
{
    mode->variant_flags |= SCL_VARIANT_LINES;
    mode->has_source_lines = true;
}

/* SOFTCL_CHECK */
static void check(struct scl_mode *mode, uint32_t variant_flags)
{
    run_as_written(mode);
    /* An access out of bounds is reported, and not only dropped. */
    mode->variant_flags = (mode->variant_flags & ~(uint32_t)SCL_VARIANT_CONFINED) | variant_flags;
    mode->shuffles_lanes = false; /* The checker relies on a sub-group's lowest lane to go on first. */
    mode->is_observed = true;
}

static void make_mode(void)
{
    const struct scl_settings *settings = scl_settings();
    bool is_scalar = settings->engine == SCL_ENGINE_SETTING_SCALAR;
    unchecked = (struct scl_mode){
        .engine = is_scalar ? SCL_ENGINE_SCALAR : SCL_ENGINE_VECTOR,
        .gang = settings->gang,
        .may_fall_back = settings->engine == SCL_ENGINE_SETTING_UNSET && !settings->verify,
        .knows_arguments = true,
        .specialises = !is_scalar && settings->specialise != SCL_SPECIALISE_NEVER,
        .starts_optimised = settings->specialise == SCL_SPECIALISE_ALWAYS,
        .times_rivals = settings->rival == SCL_RIVAL_FASTEST,
        .rival = settings->rival > SCL_RIVAL_NEVER ? settings->rival - SCL_RIVAL_NEVER : 0,
        .has_source_lines = settings->check, /* A program's kernels share its bitcode, checked or not. */
        .timeout_ns = (uint64_t)ceil(settings->timeout * 1e9),
    };
    if (settings->samples || settings->perf)
        tell_lines(&unchecked);
    if (scl_profile()->warp_size)
        unchecked.variant_flags |= SCL_VARIANT_IN_STEP;
    if (scl_profile()->confined)
        confine(&unchecked);
    if (settings->shuffle)
        shuffle(&unchecked);
    if (settings->debug)
        debug(&unchecked);
}

const struct scl_mode *scl_mode(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_mode);
    return &unchecked;
}

struct scl_mode scl_mode_for_kernel(const char *name)
{
    struct scl_mode mode = *scl_mode();
    uint32_t variant_flags = scl_mode_instrumenter ? scl_mode_instrumenter(name) : 0;
    if (variant_flags)
        check(&mode, variant_flags & ~(uint32_t)SCL_VARIANT_ONLY_BOUNDS);
    return mode;
}

bool scl_mode_for_screen(const char *name, struct scl_mode *mode)
{
    *mode = *scl_mode();
    if (!scl_mode_instrumenter || mode->engine != SCL_ENGINE_VECTOR || mode->variant_flags & SCL_VARIANT_CONFINED)
        return false;
    mode->variant_flags |= scl_mode_instrumenter(name) | SCL_VARIANT_SCREEN;
    mode->is_observed = mode->is_screen = true;
    return mode->variant_flags & SCL_VARIANT_CHECKED;
}
