/* The places in the application that reports name: its calls of the API, and its own accesses to memory.
 *
 * A call is known by a number, which is the same each time that it is made from the same stack. 0 stands for none, and
 * is what a shortage of memory gives. Thread-safe.
 */
#pragma once

#include "runtime/base/fork.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SCL_CALL_BITS = 28, SCL_CALL_MOST_FRAMES = 8, SCL_STACK_MOST_FRAMES = 32 };

struct scl_frame {
    uintptr_t address;  /* Within the instruction. */
    const char *module; /* The file's name without its folder, or "". */
    uintptr_t offset;   /* In that. */
};

/* Constant, and never freed. */
struct scl_call_site {
    const char *name;    /* Of the entry point. "" for an access. */
    const char *kernel;  /* That it launches, or "". */
    const char *test;    /* That pytest was running, or "". */
    uint64_t identity;   /* The same in every process and test. */
    bool is_from_python; /* Then the frames stop short of the interpreter's. */
    size_t frame_count;
    struct scl_frame frames[SCL_CALL_MOST_FRAMES]; /* From the application's innermost on. */
};

/* Loads the unwinder, so that no later call needs the dynamic loader. */
void scl_calls_init(void);

/* The call that this thread is in. `kernel` may be NULL. */
uint32_t scl_calls_capture(const char *name, const char *kernel);

/* The same from return addresses, as backtrace gives them. */
uint32_t scl_calls_add(const char *name, const char *kernel, void *const *stack, size_t count);

/* For 0, one without names or frames. */
const struct scl_call_site *scl_calls_find(uint32_t call);

/* What debug information says about a frame. Its texts are never freed. */
struct scl_source_place {
    const char *function, *file; /* Either may be NULL. */
    unsigned line;
    const struct scl_frame *frame;
};

/* Gives a place for each frame up to `main`, and for each call that was inlined there. Returns their count. The first
 * use reads the debug information of the whole process. */
size_t scl_calls_locate(const struct scl_call_site *site, struct scl_source_place *places, size_t most);

extern const struct scl_fork_handlers scl_calls_fork_handlers;
