/* Turns the files of runtime/capture/exchange.h into an archive with a manifest. */
#include "tools/capture/writer.h"

#include "abi/kernel.h"
#include "tools/capture/archive.h"
#include "tools/capture/format.h"
#include "tools/capture/summary.h"
#include "tools/command.h"
#include "tools/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

struct writer {
    const char *folder;
    uint64_t number;
    struct scl_archive_draft archive;
    bool is_finished;
};

struct scl_gathering scl_writer_ask(const char *pattern, uint64_t wanted)
{
    if (strlen(pattern) >= SCL_CAPTURE_PATTERN_BYTES)
        scl_command_fail("the pattern has %zu bytes; the limit is %d", strlen(pattern), SCL_CAPTURE_PATTERN_BYTES - 1);
    struct scl_gathering gathering = scl_gathering_open("capture", "SOFTCL_CAPTURED_LAUNCHES", SCL_CAPTURE_CONTROL,
                                                        sizeof(struct scl_capture_control));
    struct scl_capture_control *control = gathering.control;
    snprintf(control->pattern, sizeof control->pattern, "%s", pattern);
    control->wanted = wanted;
    return gathering;
}

/* Its data is NULL if there is no such file. */
static struct scl_bytes map_file(const struct writer *writer, size_t block, const char *ending)
{
    char *path = scl_command_format(SCL_CAPTURE_FILE, writer->folder, writer->number, block, ending);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    off_t bytes = file < 0 ? 0 : lseek(file, 0, SEEK_END);
    const char *data = file < 0 ? NULL : bytes ? mmap(NULL, (size_t)bytes, PROT_READ, MAP_PRIVATE, file, 0) : "";
    if (data == MAP_FAILED || (file < 0 && errno != ENOENT))
        scl_command_fail("cannot read %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    free(path);
    return (struct scl_bytes){data, (size_t)bytes};
}

static void unmap_file(struct scl_bytes file)
{
    if (file.size)
        munmap((void *)file.data, file.size);
}

static void set_number(json_t *object, const char *key, uint64_t number)
{
    json_object_set_new(object, key, json_integer((json_int_t)number));
}

/* An empty text is left out, as is an empty list. */
static void set_text(json_t *object, const char *key, const char *text)
{
    if (*text)
        json_object_set_new(object, key, scl_text_from_name(text));
}

static void append(json_t *object, const char *key, json_t *element)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), element);
}

static void set_numbers(json_t *object, const char *key, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        append(object, key, json_integer((json_int_t)numbers[i]));
}

static void set_bytes(json_t *object, const char *key, struct scl_bytes bytes)
{
    char *digits = scl_command_allocate(2 * bytes.size);
    for (size_t i = 0; i < bytes.size; i++)
        sprintf(digits + 2 * i, "%02x", (unsigned char)bytes.data[i]);
    json_object_set_new(object, key, json_string(digits));
    free(digits);
}

/* Takes the name. Does nothing if the data is NULL. */
static void set_member(struct writer *writer, json_t *object, const char *key, char *name, struct scl_bytes contents)
{
    if (contents.data) {
        scl_archive_add(&writer->archive, name, contents);
        set_text(object, key, name);
    }
    free(name);
}

static json_t *write_unit(struct writer *writer, size_t place, struct scl_bytes record)
{
    json_t *unit = json_object();
    set_member(writer, unit, "source", scl_command_format("program/%zu.cl", place),
               scl_record_find(record, SCL_CAPTURE_SOURCE));
    set_member(writer, unit, "spirv", scl_command_format("program/%zu.spv", place),
               scl_record_find(record, SCL_CAPTURE_IL));
    set_text(unit, "options", scl_record_text(record, SCL_CAPTURE_OPTIONS));
    for (struct scl_record_field field; scl_record_next(&record, &field);) {
        if (field.tag == SCL_CAPTURE_INCLUDE_FOLDER) {
            append(unit, "include_folders", scl_text_from_name(field.bytes.data));
        } else if (field.tag == SCL_CAPTURE_HEADER) {
            json_t *header = json_pack("{so}", "name", scl_text_from_name(field.bytes.data));
            set_member(
                writer, header, "file",
                scl_command_format("program/%zu.%zu.h", place, json_array_size(json_object_get(unit, "headers"))),
                scl_record_find(record, SCL_CAPTURE_TEXT));
            append(unit, "headers", header);
        } else if (field.tag == SCL_CAPTURE_CONSTANT) {
            json_t *constant = json_pack("{sI}", "id", (json_int_t) * (const uint32_t *)field.bytes.data);
            set_bytes(constant, "value", scl_record_find(record, SCL_CAPTURE_TEXT));
            append(unit, "constants", constant);
        }
    }
    return unit;
}

static json_t *write_program(struct writer *writer, struct scl_bytes record)
{
    json_t *program = json_object();
    if (scl_record_number(record, SCL_CAPTURE_FLUSHES))
        json_object_set_new(program, "flushes_denormals", json_true());
    set_member(writer, program, "binary", scl_command_format("program/binary"),
               scl_record_find(record, SCL_CAPTURE_BINARY));
    size_t count = 0;
    for (struct scl_bytes unit; (unit = scl_record_take(&record, SCL_CAPTURE_UNIT)).data;)
        append(program, "units", write_unit(writer, count++, unit));
    return program;
}

static json_t *write_range(struct scl_bytes record)
{
    const struct scl_launch *launch = (const void *)scl_record_find(record, SCL_CAPTURE_RANGE).data;
    const uint64_t *chosen = (const void *)scl_record_find(record, SCL_CAPTURE_CHOSEN_SIZE).data;
    json_t *range = json_object();
    set_numbers(range, "global", launch->global_size, launch->dimensions);
    set_numbers(range, "offset", launch->global_offset, launch->dimensions);
    if (chosen || launch->local_size[0])
        set_numbers(range, "local", chosen ? chosen : launch->local_size, launch->dimensions);
    return range;
}

static void write_sampler(json_t *argument, const struct scl_captured_sampler *sampler)
{
    json_object_set_new(argument, "normalized", json_boolean(sampler->normalized));
    set_text(argument, "addressing", scl_format_word(scl_format_addressing_modes, sampler->addressing));
    set_text(argument, "filter", scl_format_word(scl_format_filters, sampler->filter));
    set_text(argument, "mip_filter", scl_format_word(scl_format_filters, sampler->level_filter));
    json_object_set_new(argument, "lod", json_pack("[ff]", sampler->least_lod, sampler->greatest_lod));
}

/* `rest` is what follows the facts in their record, here and below. */
static json_t *write_argument(const struct scl_captured_argument *facts, struct scl_bytes rest)
{
    json_t *argument = json_object();
    set_text(argument, "name", scl_record_text(rest, SCL_CAPTURE_NAME));
    set_text(argument, "type", scl_record_text(rest, SCL_CAPTURE_TYPE));
    set_text(argument, "kind", scl_format_word(scl_format_argument_kinds, facts->kind));
    if (facts->kind == SCL_ARGUMENT_VALUE)
        set_bytes(argument, "value", scl_record_find(rest, SCL_CAPTURE_TEXT));
    else if (facts->kind == SCL_ARGUMENT_MEMORY)
        set_number(argument, "memory", facts->number);
    else if (facts->kind == SCL_ARGUMENT_POINTER)
        json_object_set_new(argument, "address", json_sprintf("0x%lx", facts->number));
    else if (facts->kind == SCL_ARGUMENT_SAMPLER)
        write_sampler(argument, &facts->sampler);
    else if (facts->kind != SCL_ARGUMENT_PIPE)
        set_number(argument, "bytes", facts->number);
    return argument;
}

static json_t *write_image(const struct scl_captured_image *facts)
{
    json_t *image = json_object();
    set_text(image, "type", scl_format_word(scl_format_image_types, facts->type));
    set_text(image, "order", scl_format_word(scl_format_orders, facts->order));
    set_text(image, "channel", scl_format_word(scl_format_channels, facts->channel));
    set_numbers(image, "size", facts->size, 3);
    set_number(image, "levels", facts->level_count);
    if (facts->row_pitch)
        set_number(image, "row_pitch", facts->row_pitch);
    return image;
}

static void write_contents(struct writer *writer, json_t *block, size_t place, const char *ending)
{
    struct scl_bytes file = map_file(writer, place, ending);
    set_member(writer, block, ending, scl_command_format("memory/%zu.%s", place, ending), file);
    unmap_file(file);
}

static json_t *write_block(struct writer *writer, size_t place, const struct scl_captured_block *facts,
                           struct scl_bytes rest)
{
    json_t *block = json_object();
    set_text(block, "name", scl_record_text(rest, SCL_CAPTURE_NAME));
    set_text(block, "type", scl_record_text(rest, SCL_CAPTURE_TYPE));
    set_text(block, "kind", scl_format_word(scl_format_block_kinds, facts->kind));
    set_number(block, "bytes", facts->bytes);
    json_object_set_new(block, "reached", json_boolean(facts->is_reached));
    for (const struct scl_word *flag = scl_format_flags; flag->word; flag++)
        if (facts->flags & flag->value)
            append(block, "flags", json_string(flag->word));
    if (facts->parent != SCL_NO_BLOCK) {
        set_number(block, "parent", facts->parent);
        set_number(block, "offset", facts->offset);
    }
    if (facts->address)
        json_object_set_new(block, "address", json_sprintf("0x%lx", facts->address));
    if (facts->is_freed)
        json_object_set_new(block, "freed", json_true());
    if (facts->kind >= SCL_BLOCK_VARIABLE)
        set_number(block, "place", facts->place);
    if (facts->kind == SCL_BLOCK_IMAGE)
        json_object_set_new(block, "image", write_image(&facts->image));
    write_contents(writer, block, place, SCL_CAPTURE_BEFORE);
    write_contents(writer, block, place, SCL_CAPTURE_UNSET);
    if (writer->is_finished)
        write_contents(writer, block, place, SCL_CAPTURE_AFTER);
    return block;
}

static json_t *write_mapping(const struct scl_captured_mapping *facts)
{
    json_t *mapping = json_pack("{sIsb}", "memory", (json_int_t)facts->block, "writes", facts->writes);
    set_numbers(mapping, "origin", facts->origin, 3);
    set_numbers(mapping, "region", facts->region, 3);
    return mapping;
}

static json_t *write_manifest(struct writer *writer, struct scl_bytes record)
{
    json_t *settings = json_object(), *blocks = json_array();
    json_t *manifest = json_pack("{ss si ss so sb so so so s[] so}", "format", SCL_CAPTURE_FORMAT, "version",
                                 SCL_CAPTURE_VERSION, "writer", "softcl " SOFTCL_VERSION, "kernel",
                                 scl_text_from_name(scl_record_text(record, SCL_CAPTURE_KERNEL)), "finished",
                                 writer->is_finished, "settings", settings, "program", write_program(writer, record),
                                 "range", write_range(record), "arguments", "memory", blocks);
    if (scl_record_number(record, SCL_CAPTURE_ONE_THREAD))
        json_object_set_new(manifest, "one_thread", json_true());
    if (scl_record_number(record, SCL_CAPTURE_QUEUE_BYTES))
        set_number(manifest, "default_queue_bytes", scl_record_number(record, SCL_CAPTURE_QUEUE_BYTES));
    for (struct scl_record_field field; scl_record_next(&record, &field);) {
        const void *facts = field.bytes.data;
        if (field.tag == SCL_CAPTURE_SETTING)
            set_text(settings, field.bytes.data, scl_record_text(record, SCL_CAPTURE_TEXT));
        else if (field.tag == SCL_CAPTURE_ARGUMENT)
            append(manifest, "arguments", write_argument(facts, record));
        else if (field.tag == SCL_CAPTURE_BLOCK)
            json_array_append_new(blocks, write_block(writer, json_array_size(blocks), facts, record));
        else if (field.tag == SCL_CAPTURE_MAPPING)
            append(manifest, "mappings", write_mapping(facts));
    }
    return manifest;
}

bool scl_writer_save(const struct scl_gathering *gathering, uint64_t number, const char *path)
{
    struct writer writer = {gathering->folder, .number = number};
    struct scl_bytes record = map_file(&writer, 0, SCL_CAPTURE_LAUNCH);
    int error = ((struct scl_capture_control *)gathering->control)->error;
    if (!scl_record_number(record, SCL_CAPTURE_END)) {
        fprintf(stderr, "softcl: the launch could not be kept in %s: %s\n", gathering->folder,
                error ? strerror(error) : "its process ended meanwhile");
        unmap_file(record);
        return false;
    }
    writer.is_finished = map_file(&writer, 0, SCL_CAPTURE_FINISHED).data != NULL;
    if (!writer.is_finished && error)
        fprintf(stderr, "softcl: the outputs could not be kept in %s: %s\n", gathering->folder, strerror(error));
    writer.archive = scl_archive_begin(path);
    json_t *manifest = write_manifest(&writer, record);
    char *text = json_dumps(manifest, JSON_INDENT(1));
    if (!text || strlen(text) > (size_t)SCL_CAPTURE_MANIFEST_MIB << 20) {
        scl_archive_abandon(&writer.archive);
        scl_command_fail("the launch reaches too many allocations for a manifest of %d MiB", SCL_CAPTURE_MANIFEST_MIB);
    }
    scl_archive_add(&writer.archive, SCL_CAPTURE_MANIFEST, (struct scl_bytes){text, strlen(text)});
    scl_archive_commit(&writer.archive);
    scl_summary_print(manifest, path);
    free(text);
    json_decref(manifest);
    unmap_file(record);
    return true;
}
