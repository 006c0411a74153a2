/* What a variant's code may assume of a launch. Each function only reads. */
#pragma once

#include "abi/image.h"
#include "abi/kernel.h"
#include "runtime/program/kernel_info.h"

/* What the optimised tier may know of a launch. */
struct scl_launch_facts {
    const struct scl_launch *range;
    const char *block; /* Its arguments. */
    uint32_t flags;    /* Those of its optimised variants. */
    uint8_t usable_width, usable_height;
    bool has_fixed_groups; /* All are of one size, which the kernel can see. */
};

bool scl_keys_is_integer(const struct scl_parameter *parameter);

/* The value of an integer, a sampler or an image, as a struct scl_known_argument has it. */
static inline uint64_t scl_keys_argument(const struct scl_parameter *parameter, const char *block)
{
    const void *argument = block + parameter->offset;
    if (parameter->traits.kind == SCL_PARAMETER_IMAGE)
        return (*(const struct scl_image_view *const *)argument)->format;
    return *(const uint64_t *)argument &
           (parameter->traits.kind == SCL_PARAMETER_VALUE ? UINT64_MAX >> (64 - 8 * parameter->traits.bytes)
                                                          : UINT64_MAX);
}

/* Sets the key of the baseline tier, as far as its known arguments. */
void scl_keys_make_baseline(struct scl_variant_key *key, const struct scl_kernel_info *info,
                            const struct scl_launch *range, const char *block);

/* Adds the hints that make that quicker to compile for a small launch, or quicker to run for a large one. */
void scl_keys_suit_to_length(struct scl_variant_key *key, const struct scl_kernel_info *info,
                             const struct scl_launch *range);

/* Or has it know the size of the groups, which makes it both. Returns false if they have no fixed size. */
bool scl_keys_suit_to_groups(struct scl_variant_key *key, const struct scl_kernel_info *info,
                             const struct scl_launch *range);

bool scl_keys_is_small(const struct scl_launch *range);

/* `buffer_bytes` is of all the launch's buffers together. */
struct scl_launch_facts scl_keys_gather_facts(const struct scl_variant *baseline, const struct scl_launch *range,
                                              const char *block, bool buffers_are_disjoint, size_t buffer_bytes);

/* The key of an optimised variant that knows no integer, and may know the size of the groups. */
struct scl_variant_key scl_keys_make_optimised(const struct scl_variant *baseline, const struct scl_launch_facts *facts,
                                               bool knows_size);

/* Has the key know an argument of the launch. Returns false if it did already, or has no room. */
bool scl_keys_know(struct scl_variant_key *key, const struct scl_kernel_info *info, uint32_t index, const char *block);

/* Whether an optimised variant is right for the launch, and was made for its like. */
bool scl_keys_match(const struct scl_variant *variant, const struct scl_launch_facts *facts);
