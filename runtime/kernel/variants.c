/* Decides which variant of a kernel serves a launch. */
#include "runtime/kernel/variants.h"

#include "builtins/image.h"
#include "runtime/program/options.h"
#include "runtime/settings.h"

/* A kernel that has this many variants gets no more that know their arguments. */
enum { MOST_VARIANTS = 8 };

static uint32_t flags_for(const struct scl_definition *definition, const struct scl_launch *range)
{
    uint32_t flags = definition->module->binary.flags & SCL_PROGRAM_UNOPTIMISED ? SCL_VARIANT_UNOPTIMISED : 0;
    for (int i = 0; i < 3; i++)
        if (range->global_size[i] + range->global_offset[i] > SCL_NARROW_ID_LIMIT)
            flags |= SCL_VARIANT_WIDE_IDS;
    bool has_rows = range->local_size[1] * range->local_size[2] > 1;
    if (has_rows && range->local_size[0] < SCL_SHORT_ROW)
        flags |= SCL_VARIANT_SHORT_ROWS;
    if (!has_rows && range->local_size[0] == 1)
        flags |= SCL_VARIANT_SINGLE_ITEMS;
    return flags;
}

static void know_images_and_samplers(struct scl_variant *variant, const struct scl_definition *definition,
                                     const char *block)
{
    for (uint32_t i = 0; i < definition->traits.parameter_count && variant->known_count < SCL_MAX_KNOWN_ARGUMENTS;
         i++) {
        const struct scl_parameter *parameter = &definition->parameters[i];
        const void *argument = block + parameter->offset;
        if (parameter->traits.kind == SCL_PARAMETER_SAMPLER)
            variant->known[variant->known_count++] = (struct scl_known_argument){i, *(const uint64_t *)argument};
        else if (parameter->traits.kind == SCL_PARAMETER_IMAGE)
            variant->known[variant->known_count++] =
                (struct scl_known_argument){i, (*(const struct scl_image_view *const *)argument)->format};
    }
}

static unsigned count_variants(struct scl_definition *definition)
{
    unsigned count = 0;
    for (const struct scl_routine *routine = definition->routines; routine; routine = routine->next)
        count++;
    return count;
}

struct scl_routine *scl_variants_choose(struct scl_definition *definition, const struct scl_launch *range,
                                        const char *block)
{
    struct scl_variant variant;
    memset(&variant, 0, offsetof(struct scl_variant, known));
    variant.engine = scl_settings()->engine == SCL_ENGINE_SETTING_SCALAR ? SCL_ENGINE_SCALAR : SCL_ENGINE_VECTOR;
    variant.flags = flags_for(definition, range);
    know_images_and_samplers(&variant, definition, block);

    struct scl_routine *routine = scl_routine_find(definition, &variant);
    if (routine)
        return routine;
    if (count_variants(definition) >= MOST_VARIANTS)
        variant.known_count = 0;
    return scl_routine_get(definition, &variant);
}
