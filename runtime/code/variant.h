/* A kernel as it is compiled for one key. Its code is made when a launch first needs it, and lives with its module. */
#pragma once

#include "runtime/base/list.h"
#include "runtime/loader/loader.h"
#include "runtime/program/kernel_info.h"

struct scl_variant {
    _Atomic(struct scl_variant *) next; /* In the kernel's list, which grows at its end. */
    struct scl_kernel_info *info;

    pthread_mutex_t making;        /* Held while the code is made. Guards the next two. */
    cl_int failure;                /* Not set by a shortage, which may pass. */
    struct scl_record failure_log; /* The reason for `failure`, until a context has heard it. */
    _Atomic bool is_ready;         /* Stored with release order, after the next three have been set for good. */
    struct scl_loaded loaded;
    struct scl_rivals rivals;
    uint64_t compile_ns; /* How long it took to get the code. */

    _Atomic uint64_t item_cost_ps; /* One work-item's time in the last launch, or 0. Only a hint: any order will do. */
    _Atomic bool is_requested;     /* Set by whoever starts making the code in the background. */
    _Atomic bool is_abandoned;     /* Set when that has failed for good. */
    _Atomic uint64_t retry_ns;     /* When it may be tried again after a shortage, by scl_clock_now_ns, or 0. */
    struct scl_link in_requests;   /* Guarded by the lock in background.c. */
    struct scl_variant_key key;    /* Constant. */
};

/* Returns the kernel's variant for the key, listing it first if it is new: then it is not ready. Bytes of
 * `key` past its known arguments are not read. Returns NULL without memory. Takes no lock on a hit. */
struct scl_variant *scl_variant_get(struct scl_kernel_info *info, const struct scl_variant_key *key);

/* The same, but returns NULL if the key is new. */
struct scl_variant *scl_variant_find(struct scl_kernel_info *info, const struct scl_variant_key *key);

/* Where the disk cache would have code for the key, whose bytes past its known arguments must be zeros. */
struct scl_cache_key scl_variant_cache_key(const struct scl_kernel_info *info, const struct scl_variant_key *key);

/* Returns the kernel's name. That of a rival is written in `name`, with its gang and its choices. */
#define SCL_VARIANT_NAME_BYTES 160
const char *scl_variant_name(const struct scl_variant *variant, char name[SCL_VARIANT_NAME_BYTES]);

/* Makes the code ready, from the cache or the compiler, or waits for the thread that is doing so. A failure joins the
 * build log, and `context` hears of it: if that is NULL, the next caller's. Thread-safe. */
cl_int scl_variant_make_ready(struct scl_variant *variant, cl_context context);

/* The same, but a failure leaves no trace, so the code simply stays unready. Returns false after a shortage.
 * Requires: the program's variables are ready. */
bool scl_variant_try(struct scl_variant *variant);

/* The same, but it only asks the cache, and waits for nobody. Returns whether the code is ready. */
bool scl_variant_recall(struct scl_variant *variant);

/* The most that any of the kernel's ready code needs, by scl_worker_stack_bytes, or SCL_STACK_ANY if none is ready. */
size_t scl_variant_stack_bytes(const struct scl_kernel_info *info);

/* The code that defines the program's variables, or NULL if it has none. Requires: one of its kernels has a variant. */
struct scl_variant *scl_variant_initialiser(const struct scl_module *module);
