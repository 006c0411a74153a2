/* What a build produces: a program binary and, for an executable, its kernels.
 *
 * A module is constant but for its kernels' variants, its late log and its exported binary. Programs and launches count
 * references to it, so a program can be built again while commands still run its earlier kernels.
 */
#pragma once

#include "runtime/cache/cache.h"
#include "runtime/loader/constants.h"
#include "runtime/program/binary.h"

#include <pthread.h>
#include <stdatomic.h>

struct scl_module {
    atomic_size_t references;
    struct scl_record stored;        /* A program binary, which has every text that the build had. */
    struct scl_binary binary;        /* The same, taken apart. */
    struct scl_record exported;      /* What runtime/program/export.h has made of it. Guarded by the program's lock. */
    struct scl_record compiled;      /* The compiler's result, which the kernels point into. */
    struct scl_cache_key digest;     /* Of scl_module_bitcode, if it has kernels. */
    struct scl_kernel_info *kernels; /* In the program's order. None until an executable has been built. */
    struct scl_kernel_info **by_name;
    size_t kernel_count;
    uint64_t serial;                             /* No other module of the process has the same. It is not 0. */
    bool zeroes_memory;                          /* As its context does. Set before a program has the module. */
    size_t block_count;                          /* The kernels of blocks follow the others, in both arrays. */
    struct scl_kernel_info *initialiser;         /* Defines the program's variables. NULL if it has none. */
    _Atomic(struct scl_variant *) last_expected; /* Exchanged by each new launch whose code is not ready. */
    struct scl_constants constants;

    pthread_mutex_t lock;
    struct scl_record late_log; /* What generating code has added to the build log. Guarded by `lock`. */
};

/* Takes the data of both records, even on failure. `stored` is a valid binary, and `compiled` may be empty. Returns
 * NULL without memory. */
struct scl_module *scl_module_create(struct scl_record stored, struct scl_record compiled);

struct scl_module *scl_module_retain(struct scl_module *module);

/* Accepts NULL. */
void scl_module_release(struct scl_module *module);

/* What code is generated from: the binary's, unless the compiler's result has bitcode with debug information. */
struct scl_bytes scl_module_bitcode(const struct scl_module *module);

/* Both return NULL if there is no such kernel. */
struct scl_kernel_info *scl_module_find(const struct scl_module *module, const char *name);
struct scl_kernel_info *scl_module_find_block(const struct scl_module *module, const char *name);
