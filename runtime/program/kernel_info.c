/* One kernel function of a built module, as the compiler described it. */
#include "runtime/program/kernel_info.h"

#include "abi/kernel.h"
#include "runtime/base/settings.h"
#include "runtime/device/profile.h"

/* The same on every CPU, since programs can see it. */
enum { DEFAULT_SUB_GROUP_SIZE = 16 };

/* The work-items of a group that synchronises all need their private memory at once. */
#define GROUP_PRIVATE_BYTES ((uint64_t)1 << 30)

static size_t find_largest_group(const struct scl_kernel_traits *traits)
{
    size_t largest = scl_profile()->limits.work_group;
    const uint64_t *required = traits->required_size;
    if (required[0]) {
        double items = (double)required[0] * (double)required[1] * (double)required[2];
        return items < (double)largest ? (size_t)items : largest;
    }
    if (traits->flags & SCL_KERNEL_OBSERVES_GROUPS)
        while (largest > 1 && traits->private_bytes > GROUP_PRIVATE_BYTES / largest)
            largest /= 2;
    return largest;
}

static uint32_t find_sub_group_size(const struct scl_kernel_traits *traits)
{
    if (traits->required_sub_group_size)
        return (uint32_t)traits->required_sub_group_size;
    if (scl_profile()->warp_size)
        return scl_profile()->warp_size;
    return scl_settings()->sub_group_size ? scl_settings()->sub_group_size : DEFAULT_SUB_GROUP_SIZE;
}

static const char *find_exceeded_limit(const struct scl_kernel_info *info)
{
    uint64_t bytes = 0, constants = 0, samplers = 0, read_images = 0, write_images = 0;
    for (uint32_t i = 0; i < info->traits.parameter_count; i++) {
        const struct scl_parameter_traits *parameter = &info->parameters[i].traits;
        bool writes = parameter->qualifiers & SCL_QUALIFIER_WRITE;
        bytes += parameter->bytes;
        constants += parameter->kind == SCL_PARAMETER_CONSTANT;
        samplers += parameter->kind == SCL_PARAMETER_SAMPLER;
        read_images += parameter->kind == SCL_PARAMETER_IMAGE && !writes;
        write_images += parameter->kind == SCL_PARAMETER_IMAGE && writes;
    }
    const struct scl_limits *limits = &scl_profile()->limits;
    return bytes > limits->parameter_bytes          ? "CL_DEVICE_MAX_PARAMETER_SIZE"
           : constants > limits->constant_arguments ? "CL_DEVICE_MAX_CONSTANT_ARGS"
           : samplers > limits->samplers            ? "CL_DEVICE_MAX_SAMPLERS"
           : read_images > limits->read_images      ? "CL_DEVICE_MAX_READ_IMAGE_ARGS"
           : write_images > limits->write_images    ? "CL_DEVICE_MAX_WRITE_IMAGE_ARGS"
                                                    : NULL;
}

/* What a kernel enqueues or sends through a pipe cannot be undone. Without memory it has no screen. */
static void add_screen(struct scl_kernel_info *info)
{
    struct scl_mode mode;
    bool can_undo = !(info->traits.flags & (SCL_KERNEL_ENQUEUES | SCL_KERNEL_OF_BLOCK));
    for (uint32_t i = 0; i < info->traits.parameter_count; i++)
        can_undo &= info->parameters[i].traits.kind != SCL_PARAMETER_PIPE;
    struct scl_kernel_info *screen = can_undo && scl_mode_for_screen(info->name, &mode) ? malloc(sizeof *screen) : NULL;
    if (screen) {
        *screen = *info;
        screen->mode = mode;
    }
    info->screen = screen;
}

bool scl_kernel_info_init(struct scl_kernel_info *info, struct scl_module *module, struct scl_bytes *description)
{
    *info = (struct scl_kernel_info){.module = module};
    const struct scl_kernel_traits *traits = (const void *)scl_record_take(description, SCL_TAG_KERNEL).data;
    if (!traits)
        return false;
    info->traits = *traits;
    /* Which work-items run in step depends on the groups. */
    if (scl_profile()->warp_size)
        info->traits.flags |= SCL_KERNEL_OBSERVES_GROUPS | SCL_KERNEL_OBSERVES_SUB_GROUPS;
    info->name = scl_record_take(description, SCL_TAG_NAME).data;
    info->attributes = scl_record_take(description, SCL_TAG_ATTRIBUTES).data;
    info->parameters = calloc(info->traits.parameter_count + 1, sizeof *info->parameters);
    if (!info->parameters)
        return false;

    for (uint32_t i = 0; i < info->traits.parameter_count; i++) {
        struct scl_parameter *parameter = &info->parameters[i];
        const struct scl_parameter_traits *given = (const void *)scl_record_take(description, SCL_TAG_PARAMETER).data;
        if (!given) {
            free(info->parameters);
            return false;
        }
        parameter->traits = *given;
        parameter->name = scl_record_take(description, SCL_TAG_NAME).data;
        parameter->type = scl_record_take(description, SCL_TAG_TYPE).data;
        parameter->base_type = scl_record_take(description, SCL_TAG_BASE_TYPE).data;
        parameter->offset = info->block_bytes;
        info->block_bytes += (parameter->traits.bytes + SCL_ARGUMENT_ALIGNMENT - 1) & -SCL_ARGUMENT_ALIGNMENT;
    }
    info->largest_group = find_largest_group(&info->traits);
    info->sub_group_size = find_sub_group_size(&info->traits);
    info->mode = scl_mode_for_kernel(info->name);
    info->exceeded_limit = find_exceeded_limit(info);
    add_screen(info);
    return true;
}

static void destroy_code(struct scl_kernel_info *info)
{
    if (info->history)
        info->destroy_history(info->history);
    if (info->variants)
        info->destroy_variants(info->variants);
}

void scl_kernel_info_finish(struct scl_kernel_info *info)
{
    if (info->screen)
        destroy_code(info->screen);
    destroy_code(info);
    free(info->screen);
    free(info->parameters);
}

bool scl_kernel_info_matches(const struct scl_kernel_info *info, const struct scl_kernel_info *other)
{
    if (info->traits.parameter_count != other->traits.parameter_count)
        return false;
    for (uint32_t i = 0; i < info->traits.parameter_count; i++) {
        const struct scl_parameter *a = &info->parameters[i], *b = &other->parameters[i];
        if (a->traits.kind != b->traits.kind || a->traits.bytes != b->traits.bytes ||
            strcmp(a->base_type, b->base_type) != 0)
            return false;
    }
    return true;
}
