/* One kernel function of a built module: what it takes, what it needs, and the code that it has so far. */
#pragma once

#include "runtime/device/mode.h"
#include "runtime/program/module.h"

struct scl_parameter {
    struct scl_parameter_traits traits;
    size_t offset; /* In the block of arguments. */
    const char *name, *type, *base_type;
};

struct scl_kernel_info {
    struct scl_module *module; /* Which owns this. */
    const char *name, *attributes;
    struct scl_kernel_traits traits;
    struct scl_parameter *parameters;
    size_t block_bytes;   /* The block of arguments that abi/kernel.h describes. */
    size_t largest_group; /* CL_KERNEL_WORK_GROUP_SIZE */
    uint32_t sub_group_size;
    struct scl_mode mode;
    const char *exceeded_limit; /* The name of a limit of the device that the parameters exceed, or NULL. */
    /* The same kernel in the mode of its screen, with code of its own; or NULL. It shares the parameters. */
    struct scl_kernel_info *screen;
    _Atomic uint32_t screen_rest, screen_failures; /* runtime/launch/screening.c. Only hints: any order will do. */
    /* These belong to runtime/code/. The list only grows, under the module's lock, and is read without it. */
    _Atomic(struct scl_variant *) variants;
    void (*destroy_variants)(struct scl_variant *first);
    _Atomic size_t most_stack_bytes;       /* Of those that are ready. Raised by compare-and-swap. */
    _Atomic(struct scl_history *) history; /* Set once, by compare-and-swap. */
    void (*destroy_history)(struct scl_history *history);
};

/* Reads the next kernel of the compiler's description. Returns false without memory, and then needs no finishing. */
bool scl_kernel_info_init(struct scl_kernel_info *info, struct scl_module *module, struct scl_bytes *description);
void scl_kernel_info_finish(struct scl_kernel_info *info);

/* Whether the same arguments suit both. */
bool scl_kernel_info_matches(const struct scl_kernel_info *info, const struct scl_kernel_info *other);
