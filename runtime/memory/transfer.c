/* Cuts copies and fills into steps. */
#include "runtime/memory/transfer.h"

#include "runtime/memory/use.h"
#include "runtime/schedule/observer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    STEP_BYTES = 3 << 15, /* A multiple of every pattern's size. */
    BYTES_PER_NS = 16,
    ROW_NS = 4,
};

struct transfer {
    struct scl_command command;
    struct scl_place to, from;
    struct scl_extent extent;
    size_t pattern_bytes; /* 0 for a copy. */
    bool updates;
    struct scl_use *purpose; /* Owned, or NULL. */
    char pattern[];
};

static cl_int run(struct scl_command *command, uint64_t first_step, uint64_t step_count)
{
    const struct transfer *transfer = (struct transfer *)command;
    size_t first = first_step * STEP_BYTES;
    size_t bytes = MIN(step_count * STEP_BYTES, scl_extent_bytes(transfer->extent) - first);
    if (transfer->pattern_bytes)
        scl_rectangle_fill(transfer->to.rectangle, transfer->extent, first, bytes, transfer->pattern,
                           transfer->pattern_bytes);
    else if (transfer->updates)
        scl_rectangle_update(transfer->to.rectangle, transfer->from.rectangle, transfer->extent, first, bytes);
    else
        scl_rectangle_copy(transfer->to.rectangle, transfer->from.rectangle, transfer->extent, first, bytes);
    return CL_COMPLETE;
}

static void list_uses(const struct scl_command *command, struct scl_record *uses)
{
    const struct transfer *transfer = (const struct transfer *)command;
    if (transfer->purpose) {
        scl_use_add(uses, *transfer->purpose);
        return;
    }
    if (scl_extent_bytes(transfer->extent) == 0)
        return;
    if (!transfer->pattern_bytes)
        scl_use_add(uses, (struct scl_use){SCL_USE_READS, transfer->from, .extent = transfer->extent});
    scl_use_add(uses, (struct scl_use){SCL_USE_WRITES, transfer->to, .extent = transfer->extent});
}

static void finish(struct scl_command *command, cl_int status)
{
    (void)status;
    struct transfer *transfer = (struct transfer *)command;
    if (transfer->to.memory)
        scl_object_drop(&transfer->to.memory->object);
    if (transfer->from.memory)
        scl_object_drop(&transfer->from.memory->object);
    if (transfer->purpose)
        free(transfer->purpose);
    free(transfer);
}

static struct scl_command *create(struct scl_place to, struct scl_place from, struct scl_extent extent,
                                  const void *pattern, size_t pattern_bytes)
{
    static const struct scl_command_hooks hooks = {.run = run, .finish = finish, .list_uses = list_uses};
    struct transfer *transfer = malloc(sizeof *transfer + pattern_bytes);
    if (!transfer)
        return NULL;
    size_t bytes = scl_extent_bytes(extent);
    struct scl_command command = {&hooks, howmany(bytes, STEP_BYTES),
                                  .cost_ns = bytes / BYTES_PER_NS + extent.rows * extent.slices * ROW_NS};
    *transfer = (struct transfer){command, to, from, extent, pattern_bytes, false, NULL};
    if (pattern)
        memcpy(transfer->pattern, pattern, pattern_bytes);
    if (to.memory)
        scl_object_hold(&to.memory->object);
    if (from.memory)
        scl_object_hold(&from.memory->object);
    return &transfer->command;
}

struct scl_command *scl_transfer_create_copy(struct scl_place to, struct scl_place from, struct scl_extent extent)
{
    return create(to, from, extent, NULL, 0);
}

struct scl_command *scl_transfer_create_update(struct scl_place to, struct scl_place from, struct scl_extent extent)
{
    struct scl_command *command = create(to, from, extent, NULL, 0);
    if (command)
        ((struct transfer *)command)->updates = true;
    return command;
}

struct scl_command *scl_transfer_create_fill(struct scl_place to, struct scl_extent extent, const void *pattern,
                                             size_t pattern_bytes)
{
    return create(to, (struct scl_place){0}, extent, pattern, pattern_bytes);
}

struct scl_command *scl_transfer_explain(struct scl_command *command, const struct scl_use *purpose)
{
    struct transfer *transfer = (struct transfer *)command;
    if (!transfer || !scl_schedule_observer)
        return command;
    transfer->purpose = malloc(sizeof *purpose);
    if (!transfer->purpose) {
        finish(command, CL_OUT_OF_HOST_MEMORY);
        return NULL;
    }
    *transfer->purpose = *purpose;
    return command;
}

/* Not inlined, so that the compiler cannot move its arithmetic out of the mode that its caller sets. */
__attribute__((noinline)) static void encode(uint32_t format, const void *color, struct scl_texel *texel)
{
    struct scl_texel components = {{0}};
    memcpy(&components, color, scl_format_order(format) == SCL_ORDER_DEPTH ? sizeof(float) : sizeof components);
    *texel = scl_format_encode(format, components);
}

struct scl_command *scl_transfer_create_color_fill(struct scl_place to, struct scl_extent extent, const void *color)
{
    uint32_t format = to.memory->view.format;
    struct scl_texel texel;
    uint64_t mode = scl_arch_enter_float_mode(false);
    encode(format, color, &texel);
    scl_arch_restore_float_mode(mode);
    return scl_transfer_create_fill(to, extent, &texel, scl_format_texel_bytes(format));
}
