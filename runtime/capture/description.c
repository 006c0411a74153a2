/* Describes a launch for the command that saves it. */
#include "runtime/capture/description.h"

#include "runtime/check/shadow.h"
#include "runtime/memory/sampler.h"
#include "runtime/program/il.h"
#include "runtime/program/provenance.h"
#include "runtime/schedule/queue.h"

#include <sys/param.h>

enum { MOST_MAPPINGS = 8 };

void scl_description_add_settings(struct scl_record *out)
{
    static const char *const variables[] = {SCL_CAPTURE_SETTINGS};
    for (size_t i = 0; i < SCL_COUNT(variables); i++) {
        char *value = scl_settings_spelling(variables[i]);
        if (value) {
            scl_record_add_text(out, SCL_CAPTURE_SETTING, variables[i]);
            scl_record_add_text(out, SCL_CAPTURE_TEXT, value);
        }
        free(value);
    }
}

static void add_range(struct scl_record *out, const struct scl_captured_launch *launch)
{
    struct scl_launch range = *launch->range;
    memcpy(range.local_size, launch->asked_size, sizeof range.local_size);
    scl_record_add(out, SCL_CAPTURE_RANGE, &range, sizeof range);
    if (!range.local_size[0] && !range.joins_columns &&
        (launch->info->traits.flags & SCL_KERNEL_OBSERVES_GROUPS || launch->info->mode.is_observed))
        scl_record_add(out, SCL_CAPTURE_CHOSEN_SIZE, launch->range->local_size, sizeof range.local_size);
}

static struct scl_captured_argument describe_argument(const struct scl_parameter *parameter,
                                                      const struct scl_argument *argument, const char *value,
                                                      const struct scl_blocks *blocks)
{
    uint64_t word = 0;
    memcpy(&word, value, MIN(sizeof word, parameter->traits.bytes));
    switch (parameter->traits.kind) {
    case SCL_PARAMETER_VALUE:
        return (struct scl_captured_argument){.kind = SCL_ARGUMENT_VALUE};
    case SCL_PARAMETER_LOCAL:
        return (struct scl_captured_argument){SCL_ARGUMENT_LOCAL, .number = argument->local_bytes};
    case SCL_PARAMETER_PIPE:
        return (struct scl_captured_argument){.kind = SCL_ARGUMENT_PIPE};
    case SCL_PARAMETER_QUEUE:
        return (struct scl_captured_argument){SCL_ARGUMENT_QUEUE, .number = argument->queue->capacity_bytes};
    case SCL_PARAMETER_SAMPLER: {
        struct scl_sampler_modes modes = scl_sampler_modes_of(word);
        return (struct scl_captured_argument){SCL_ARGUMENT_SAMPLER,
                                              .sampler = {modes.normalized, modes.addressing, modes.filter,
                                                          modes.level_filter, modes.least_lod, modes.greatest_lod}};
    }
    default:
        return (struct scl_captured_argument){argument->memory ? SCL_ARGUMENT_MEMORY : SCL_ARGUMENT_POINTER,
                                              .number =
                                                  argument->memory ? scl_blocks_find(blocks, argument->memory) : word};
    }
}

/* Returns false if the mapping lies outside the block, or in a coarser level. */
static bool place_mapping(struct scl_captured_mapping *placed, const struct scl_block *block,
                          const struct scl_mapping *mapping)
{
    struct scl_extent extent = mapping->extent;
    struct scl_rectangle box = mapping->rectangle;
    int64_t first = box.start - block->start;
    if (block->facts.kind == SCL_BLOCK_IMAGE) {
        const struct scl_image_view *view = &block->memory->view;
        uint64_t texel_bytes = scl_format_texel_bytes(view->format), in_slice = (uint64_t)first % view->slice_pitch;
        *placed =
            (struct scl_captured_mapping){.origin = {in_slice % view->row_pitch / texel_bytes,
                                                     in_slice / view->row_pitch, (uint64_t)first / view->slice_pitch},
                                          .region = {extent.row_bytes / texel_bytes, extent.rows, extent.slices}};
        return placed->origin[2] < view->depth;
    }
    int64_t end =
        first + (int64_t)((extent.slices - 1) * box.slice_pitch + (extent.rows - 1) * box.row_pitch + extent.row_bytes);
    first = MAX(first, 0);
    end = MIN(end, (int64_t)block->facts.bytes);
    *placed = (struct scl_captured_mapping){.origin = {(uint64_t)first}, .region = {(uint64_t)(end - first), 1, 1}};
    return first < end;
}

/* Only the checker follows them. */
static void add_mappings(struct scl_record *out, const struct scl_block *block, size_t place)
{
    struct scl_mapping mappings[MOST_MAPPINGS];
    size_t count = scl_shadow_list_mappings(scl_blocks_shadow(block), mappings, MOST_MAPPINGS);
    for (size_t i = 0; i < count; i++) {
        struct scl_captured_mapping placed;
        if (!place_mapping(&placed, block, &mappings[i]))
            continue;
        placed.block = place;
        placed.writes = mappings[i].flags != CL_MAP_READ;
        scl_record_add(out, SCL_CAPTURE_MAPPING, &placed, sizeof placed);
    }
}

void scl_description_add_launch(struct scl_record *out, const struct scl_captured_launch *launch,
                                const struct scl_blocks *blocks)
{
    const struct scl_kernel_info *info = launch->info;
    scl_record_add_text(out, SCL_CAPTURE_KERNEL, info->name);
    add_range(out, launch);
    if (launch->default_queue)
        scl_record_add_number(out, SCL_CAPTURE_QUEUE_BYTES, launch->default_queue->capacity_bytes);
    for (uint32_t i = 0; i < info->traits.parameter_count; i++) {
        const struct scl_parameter *parameter = &info->parameters[i];
        const char *value = launch->block + parameter->offset;
        const struct scl_captured_argument argument =
            describe_argument(parameter, &launch->arguments[i], value, blocks);
        scl_record_add(out, SCL_CAPTURE_ARGUMENT, &argument, sizeof argument);
        scl_record_add_text(out, SCL_CAPTURE_NAME, parameter->name);
        scl_record_add_text(out, SCL_CAPTURE_TYPE, parameter->type);
        scl_record_add(out, SCL_CAPTURE_TEXT, value, parameter->traits.bytes);
    }
    for (size_t i = 0; i < blocks->count; i++) {
        const struct scl_block *block = &blocks->list[i];
        scl_record_add(out, SCL_CAPTURE_BLOCK, &block->facts, sizeof block->facts);
        scl_record_add_text(out, SCL_CAPTURE_NAME, block->name);
        scl_record_add_text(out, SCL_CAPTURE_TYPE, block->type);
        add_mappings(out, block, i);
    }
}

static void add_bytes(struct scl_record *out, enum scl_capture_tag tag, struct scl_bytes bytes)
{
    if (bytes.data)
        scl_record_add(out, tag, bytes.data, bytes.size);
}

static void add_options(struct scl_record *unit, const char *text)
{
    scl_record_add_text(unit, SCL_CAPTURE_OPTIONS, text);
    struct scl_options options;
    scl_options_parse(&options, text, SCL_BUILD_COMPILE);
    struct scl_bytes rest = scl_record_bytes(&options.for_compiler);
    for (const char *option; (option = scl_record_take(&rest, SCL_TAG_OPTION).data);)
        if (strncmp(option, "-I", 2) == 0)
            scl_record_add_text(unit, SCL_CAPTURE_INCLUDE_FOLDER, option + 2);
    scl_options_finish(&options);
}

static void add_unit(struct scl_record *out, struct scl_bytes provenance)
{
    struct scl_record unit = {0};
    struct scl_bytes il = scl_record_find(provenance, SCL_BINARY_IL), rest = provenance;
    add_bytes(&unit, SCL_CAPTURE_SOURCE, scl_record_find(provenance, SCL_BINARY_SOURCE));
    add_bytes(&unit, SCL_CAPTURE_IL, il);
    add_options(&unit, scl_record_text(provenance, SCL_BINARY_OPTIONS));
    for (const char *name; (name = scl_record_take(&rest, SCL_BINARY_HEADER_NAME).data);) {
        scl_record_add_text(&unit, SCL_CAPTURE_HEADER, name);
        add_bytes(&unit, SCL_CAPTURE_TEXT, scl_record_find(rest, SCL_BINARY_HEADER_TEXT));
    }
    for (struct scl_bytes given; (given = scl_record_take(&provenance, SCL_BINARY_SPECIALIZATION)).data;) {
        struct scl_specialization constant;
        if (given.size != sizeof constant || !il.data || scl_il_check(il))
            continue;
        memcpy(&constant, given.data, sizeof constant);
        uint32_t id = (uint32_t)constant.id;
        scl_record_add(&unit, SCL_CAPTURE_CONSTANT, &id, sizeof id);
        scl_record_add(&unit, SCL_CAPTURE_TEXT, &constant.bits,
                       MIN(scl_il_constant_bytes(il, id), sizeof constant.bits));
    }
    out->failed |= unit.failed;
    add_bytes(out, SCL_CAPTURE_UNIT, scl_record_bytes(&unit));
    free(unit.data);
}

void scl_description_add_program(struct scl_record *out, const struct scl_module *module)
{
    scl_record_add_number(out, SCL_CAPTURE_FLUSHES, module->binary.flags & SCL_PROGRAM_FLUSH_DENORMALS);
    size_t bytes_before = out->size;
    struct scl_bytes provenances = module->binary.provenances;
    bool has_texts = provenances.size;
    for (struct scl_bytes provenance; has_texts && (provenance = scl_provenance_take(&provenances)).size;) {
        struct scl_record storage = {0};
        provenance = scl_provenance_recall(provenance, &storage);
        has_texts = scl_provenance_has_text(provenance);
        if (has_texts)
            add_unit(out, provenance);
        free(storage.data);
    }
    if (!has_texts) {
        out->size = bytes_before;
        add_bytes(out, SCL_CAPTURE_BINARY, scl_record_bytes(&module->stored));
    }
}
