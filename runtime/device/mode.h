/* How the devices run launches: what confinement, shuffling, debugging and checking each change.
 *
 * Launches read these fields, and do not ask which of the four is on. Thread-safe.
 */
#pragma once

#include "runtime/base/settings.h"

enum scl_fill { SCL_FILL_NOTHING, SCL_FILL_ZEROS, SCL_FILL_NOISE };

struct scl_mode {
    /* A kernel's code. */
    enum scl_engine engine;
    uint32_t variant_flags; /* Each enum scl_variant_flag that all its variants have. */
    struct scl_gang gang;   /* Zeros, or the one to use wherever it is correct. */
    bool may_fall_back;     /* To the scalar engine, if the vector engine fails. */
    bool knows_arguments;   /* A variant may be made for particular images, samplers and integers. */
    bool specialises;       /* A launch may move on to the optimised tier. */
    bool starts_optimised;  /* It does so before it runs. */
    bool times_rivals;      /* Its plan is the fastest in a tournament. */
    uint32_t rival;         /* If not, it is the model's if this is 0, or else this rival, counted round from 1. */
    bool has_source_lines;  /* Programs are compiled again, with debug information. */
    bool tells_debugger;    /* gdb hears of the code as it is loaded. */

    /* A launch. */
    bool keeps_groups;   /* The driver neither joins nor splits the application's work-groups. */
    bool is_serial;      /* One thread runs them all. */
    bool shuffles;       /* Commands, groups and sub-groups take their turns in an order that the seed decides. */
    bool shuffles_lanes; /* So do the work-items of a sub-group. */
    bool passes_spans;   /* The code is told which bytes each argument may touch. */
    bool is_observed;    /* The observer of runtime/launch/observer.h watches it. */
    bool is_screen;      /* It is observed, and the code is a screen: see abi/screen.h. */
    uint64_t timeout_ns; /* Or 0. */

    enum scl_fill new_memory; /* What memory objects and shared allocations start with. */
};

/* The mode of a kernel that is not checked. Made on the first call, and constant afterwards. */
const struct scl_mode *scl_mode(void);

struct scl_mode scl_mode_for_kernel(const char *name);

/* The mode of a kernel's screen. Returns false if it is to have none. */
bool scl_mode_for_screen(const char *name, struct scl_mode *mode);

/* Returns the variant flags that the checker needs of a kernel, or 0 if it leaves that kernel alone. */
typedef uint32_t scl_mode_instrumentation(const char *kernel);

/* Set before any program exists, if the checker is on. Else NULL. */
extern scl_mode_instrumentation *scl_mode_instrumenter;
