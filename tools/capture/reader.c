/* Checks a capture's manifest, and loads the members that it names.
 *
 * The first fault is kept. Reading goes on after it with harmless values, and loads nothing more.
 */
#include "tools/capture/reader.h"

#include "abi/count.h"
#include "abi/image.h"
#include "tools/capture/archive.h"
#include "tools/command.h"
#include "tools/text.h"

#include <stdarg.h>

struct scl_piece {
    struct scl_piece *older;
    max_align_t bytes[];
};

struct reader {
    struct scl_capture *capture;
    struct scl_archive archive;
    uint64_t most_bytes, block_bytes;
    char place[64]; /* In the manifest, as in "memory[3].". */
};

enum presence { OPTIONAL, REQUIRED };

static bool is_sound(const struct reader *reader)
{
    return !*reader->capture->fault;
}

__attribute__((format(printf, 2, 3))) static void refuse(struct reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (is_sound(reader))
        vsnprintf(reader->capture->fault, sizeof reader->capture->fault, format, arguments);
    va_end(arguments);
}

static void refuse_key(struct reader *reader, const char *key, const char *fault)
{
    refuse(reader, "in its manifest, %s%.100s %s", reader->place, key, fault);
}

static void *allocate(struct reader *reader, size_t bytes)
{
    struct scl_piece *piece = scl_command_allocate(sizeof *piece + bytes);
    piece->older = reader->capture->pieces;
    reader->capture->pieces = piece;
    return piece->bytes;
}

static json_t *get(struct reader *reader, const json_t *object, const char *key, json_type type, enum presence presence)
{
    static const char *const faults[] = {[JSON_OBJECT] = "is not an object",
                                         [JSON_ARRAY] = "is not a list",
                                         [JSON_STRING] = "is not a string",
                                         [JSON_INTEGER] = "is not a whole number",
                                         [JSON_TRUE] = "is neither true nor false"};
    json_t *value = json_object_get(object, key);
    if (value && (json_typeof(value) == type || (type == JSON_TRUE && json_is_false(value))))
        return value;
    if (value || presence == REQUIRED)
        refuse_key(reader, key, value ? faults[type] : "is missing");
    return NULL;
}

static bool get_switch(struct reader *reader, const json_t *object, const char *key)
{
    const json_t *value = get(reader, object, key, JSON_TRUE, OPTIONAL);
    return json_is_true(value);
}

static const char *get_text(struct reader *reader, const json_t *object, const char *key, enum presence presence)
{
    const json_t *value = get(reader, object, key, JSON_STRING, presence);
    return value ? json_string_value(value) : "";
}

static uint64_t get_number(struct reader *reader, const json_t *object, const char *key, enum presence presence,
                           uint64_t most)
{
    json_int_t number = json_integer_value(get(reader, object, key, JSON_INTEGER, presence));
    if (number >= 0 && (uint64_t)number <= most)
        return (uint64_t)number;
    refuse(reader, "in its manifest, %s%s (%lld) is not within 0 to %lu", reader->place, key, number, most);
    return 0;
}

static void get_numbers(struct reader *reader, const json_t *object, const char *key, uint64_t *numbers, size_t count,
                        json_int_t least)
{
    const json_t *list = get(reader, object, key, JSON_ARRAY, REQUIRED);
    for (size_t i = 0; i < count; i++) {
        const json_t *number = json_array_get(list, i);
        if (json_array_size(list) != count || !json_is_integer(number) || json_integer_value(number) < least)
            refuse(reader, "in its manifest, %s%s is not a list of %zu sizes", reader->place, key, count);
        numbers[i] = (uint64_t)json_integer_value(number);
    }
}

static uint64_t look_up(struct reader *reader, const char *key, const char *text, const struct scl_word *table)
{
    const struct scl_word *word = text ? scl_format_find(table, text) : NULL;
    if (!word)
        refuse(reader, "in its manifest, %s%s has the unknown word '%.60s'", reader->place, key, text ? text : "");
    return word ? word->value : table->value;
}

static uint32_t get_word(struct reader *reader, const json_t *object, const char *key, const struct scl_word *table)
{
    return (uint32_t)look_up(reader, key, get_text(reader, object, key, REQUIRED), table);
}

static uint64_t get_address(struct reader *reader, const json_t *object, enum presence presence)
{
    char *end;
    uint64_t address = strtoull(get_text(reader, object, "address", presence), &end, 16);
    if (*end)
        refuse_key(reader, "address", "is not hexadecimal");
    return address;
}

static struct scl_bytes get_value(struct reader *reader, const json_t *object)
{
    const char *digits = get_text(reader, object, "value", REQUIRED);
    size_t length = strlen(digits);
    if (length % 2 || strspn(digits, "0123456789abcdefABCDEF") != length)
        refuse_key(reader, "value", "is not pairs of hexadecimal digits");
    char *bytes = allocate(reader, length / 2);
    for (size_t i = 0; i < length / 2; i++)
        bytes[i] = (char)strtoul((char[]){digits[2 * i], digits[2 * i + 1], '\0'}, NULL, 16);
    return (struct scl_bytes){bytes, length / 2};
}

static struct scl_bytes load(struct reader *reader, const char *name, uint64_t least_bytes, uint64_t most_bytes)
{
    uint64_t bytes;
    if (!scl_archive_measure(&reader->archive, name, &bytes))
        refuse(reader, "it lacks the member %.100s", name);
    else if (least_bytes == most_bytes && bytes != least_bytes)
        refuse(reader, "its member %.100s has %lu bytes, where the manifest says %lu", name, bytes, least_bytes);
    else if (bytes > most_bytes)
        refuse(reader, "its member %.100s has %s; the limit is %s", name, scl_text_size(bytes).text,
               scl_text_size(most_bytes).text);
    if (!is_sound(reader))
        return (struct scl_bytes){"", 0};
    char *data = allocate(reader, bytes);
    const char *fault = scl_archive_read(&reader->archive, name, data);
    if (fault)
        refuse(reader, "its member %.100s %s", name, fault);
    return (struct scl_bytes){data, bytes};
}

static struct scl_bytes load_code(struct reader *reader, const json_t *object, const char *key)
{
    return load(reader, get_text(reader, object, key, REQUIRED), 0, (uint64_t)SCL_CAPTURE_PROGRAM_MIB << 20);
}

typedef void element_reader(struct reader *reader, const json_t *value, void *element);

/* Sets `*count` to the number of elements read so far, before each is read and at the end. */
static void read_list(struct reader *reader, const json_t *object, const char *key, element_reader *read, void *list,
                      size_t element_bytes, size_t *count)
{
    const json_t *values = get(reader, object, key, JSON_ARRAY, OPTIONAL);
    char *elements = *(void **)list = allocate(reader, json_array_size(values) * element_bytes);
    size_t length = strlen(reader->place);
    for (*count = 0; *count < json_array_size(values) && is_sound(reader); ++*count) {
        snprintf(reader->place + length, sizeof reader->place - length, "%s[%zu].", key, *count);
        read(reader, json_array_get(values, *count), elements + *count * element_bytes);
    }
    reader->place[length] = '\0';
}

#define READ_LIST(reader, object, key, read, list, count)                                                              \
    read_list(reader, object, key, read, (void *)&(list), sizeof *(list), &(count))

static void read_folder(struct reader *reader, const json_t *value, void *element)
{
    *(const char **)element = json_string_value(value);
    if (!json_is_string(value))
        refuse_key(reader, "", "is not a string");
}

static void read_header(struct reader *reader, const json_t *value, void *element)
{
    struct scl_capture_header *header = element;
    header->name = get_text(reader, value, "name", REQUIRED);
    header->text = load_code(reader, value, "file");
}

static void read_constant(struct reader *reader, const json_t *value, void *element)
{
    struct scl_capture_constant *constant = element;
    constant->id = (uint32_t)get_number(reader, value, "id", REQUIRED, UINT32_MAX);
    constant->value = get_value(reader, value);
}

static void read_unit(struct reader *reader, const json_t *value, void *element)
{
    struct scl_capture_unit *unit = element;
    unit->is_il = json_object_get(value, "spirv");
    unit->code = load_code(reader, value, unit->is_il ? "spirv" : "source");
    unit->options = get_text(reader, value, "options", OPTIONAL);
    READ_LIST(reader, value, "include_folders", read_folder, unit->include_folders, unit->include_folder_count);
    READ_LIST(reader, value, "headers", read_header, unit->headers, unit->header_count);
    READ_LIST(reader, value, "constants", read_constant, unit->constants, unit->constant_count);
}

static void read_image(struct reader *reader, const json_t *value, struct scl_captured_block *facts)
{
    struct scl_captured_image *image = &facts->image;
    image->type = get_word(reader, value, "type", scl_format_image_types);
    image->order = get_word(reader, value, "order", scl_format_orders);
    image->channel = get_word(reader, value, "channel", scl_format_channels);
    image->level_count = (uint32_t)get_number(reader, value, "levels", REQUIRED, SCL_MAX_MIP_LEVELS);
    image->row_pitch = get_number(reader, value, "row_pitch", OPTIONAL, UINT32_MAX);
    get_numbers(reader, value, "size", image->size, 3, 1);
    if (!scl_format_image_texel_bytes(image))
        refuse_key(reader, "order", "does not go with its type of channel");
    uint64_t bytes = 0, size[3];
    bool overflows = false;
    for (uint32_t level = 0; level < image->level_count; level++)
        overflows |= __builtin_add_overflow(bytes, scl_format_level(image, level, size), &bytes);
    if (overflows || !bytes || bytes > facts->bytes || (facts->parent == SCL_NO_BLOCK && bytes != facts->bytes))
        refuse_key(reader, "bytes", "is not the size of its image");
}

static void read_parent(struct reader *reader, const json_t *value, struct scl_capture_block *block)
{
    struct scl_captured_block *facts = &block->facts;
    size_t place = reader->capture->block_count;
    facts->parent = get_number(reader, value, "parent", REQUIRED, place);
    const struct scl_capture_block *parent = &reader->capture->blocks[facts->parent];
    enum scl_block_kind kind = parent->facts.kind;
    bool can_hold = facts->kind == SCL_BLOCK_IMAGE
                        ? kind <= SCL_BLOCK_IMAGE
                        : facts->kind == SCL_BLOCK_BUFFER && kind != SCL_BLOCK_IMAGE && kind < SCL_BLOCK_VARIABLE;
    if (facts->parent == place || !can_hold || facts->bytes > parent->facts.bytes || facts->address)
        refuse_key(reader, "parent", "cannot hold it");
    facts->offset = get_number(reader, value, "offset", REQUIRED, parent->facts.bytes - facts->bytes);
    block->root = parent->root;
    block->root_offset = parent->root_offset + facts->offset;
}

static char *load_contents(struct reader *reader, const json_t *value, const char *key, enum presence presence,
                           uint64_t bytes)
{
    const json_t *name = get(reader, value, key, JSON_STRING, presence);
    return name ? (char *)load(reader, json_string_value(name), bytes, bytes).data : NULL;
}

static void read_block(struct reader *reader, const json_t *value, void *element)
{
    struct scl_capture_block *block = element;
    struct scl_captured_block *facts = &block->facts;
    block->name = get_text(reader, value, "name", OPTIONAL);
    block->type = get_text(reader, value, "type", OPTIONAL);
    block->root = reader->capture->block_count;
    facts->kind = get_word(reader, value, "kind", scl_format_block_kinds);
    facts->bytes = get_number(reader, value, "bytes", REQUIRED, INT64_MAX);
    facts->is_reached = get_switch(reader, value, "reached");
    facts->is_freed = get_switch(reader, value, "freed");
    if (facts->is_freed && (facts->kind < SCL_BLOCK_SVM || facts->kind > SCL_BLOCK_USM_SHARED))
        refuse_key(reader, "freed", "is only for SVM and USM");
    facts->address = get_address(reader, value, facts->kind > SCL_BLOCK_IMAGE ? REQUIRED : OPTIONAL);
    facts->place = get_number(reader, value, "place", OPTIONAL, UINT32_MAX);
    facts->parent = SCL_NO_BLOCK;
    const json_t *flags = get(reader, value, "flags", JSON_ARRAY, OPTIONAL);
    for (size_t i = 0; i < json_array_size(flags); i++)
        facts->flags |= look_up(reader, "flags", json_string_value(json_array_get(flags, i)), scl_format_flags);
    if (json_object_get(value, "parent"))
        read_parent(reader, value, block);
    else
        reader->block_bytes += facts->bytes;
    if (reader->block_bytes > reader->most_bytes)
        refuse(reader, "its memory takes at least %s; the limit on this machine is %s",
               scl_text_size(reader->block_bytes).text, scl_text_size(reader->most_bytes).text);
    if (facts->kind == SCL_BLOCK_IMAGE)
        read_image(reader, get(reader, value, "image", JSON_OBJECT, REQUIRED), facts);
    if (!scl_block_has_contents(facts))
        return;
    block->before = load_contents(reader, value, "before", REQUIRED, facts->bytes);
    block->after = load_contents(reader, value, "after", OPTIONAL, facts->bytes);
    block->unset = load_contents(reader, value, "unset", OPTIONAL, facts->bytes);
}

static uint64_t get_memory(struct reader *reader, const json_t *value, enum scl_block_kind last_kind)
{
    const struct scl_capture *capture = reader->capture;
    uint64_t place = get_number(reader, value, "memory", REQUIRED, INT64_MAX);
    if (place >= capture->block_count || capture->blocks[place].facts.kind > last_kind)
        refuse_key(reader, "memory",
                   last_kind == SCL_BLOCK_IMAGE ? "names no buffer or image" : "names nothing that can be mapped");
    return place;
}

static void read_sampler(struct reader *reader, const json_t *value, struct scl_captured_sampler *sampler)
{
    sampler->normalized = get_switch(reader, value, "normalized");
    sampler->addressing = get_word(reader, value, "addressing", scl_format_addressing_modes);
    sampler->filter = get_word(reader, value, "filter", scl_format_filters);
    sampler->level_filter = get_word(reader, value, "mip_filter", scl_format_filters);
    double least = 0, greatest = 0;
    if (json_unpack(get(reader, value, "lod", JSON_ARRAY, REQUIRED), "[FF!]", &least, &greatest) != 0)
        refuse_key(reader, "lod", "is not two numbers");
    sampler->least_lod = (float)least;
    sampler->greatest_lod = (float)greatest;
}

static void read_argument(struct reader *reader, const json_t *value, void *element)
{
    struct scl_capture_argument *argument = element;
    struct scl_captured_argument *facts = &argument->facts;
    argument->name = get_text(reader, value, "name", OPTIONAL);
    facts->kind = get_word(reader, value, "kind", scl_format_argument_kinds);
    if (facts->kind == SCL_ARGUMENT_VALUE)
        argument->value = get_value(reader, value);
    else if (facts->kind == SCL_ARGUMENT_MEMORY)
        facts->number = get_memory(reader, value, SCL_BLOCK_IMAGE);
    else if (facts->kind == SCL_ARGUMENT_POINTER)
        facts->number = get_address(reader, value, REQUIRED);
    else if (facts->kind == SCL_ARGUMENT_SAMPLER)
        read_sampler(reader, value, &facts->sampler);
    else if (facts->kind != SCL_ARGUMENT_PIPE)
        facts->number = get_number(reader, value, "bytes", REQUIRED, UINT32_MAX);
}

static void read_mapping(struct reader *reader, const json_t *value, void *element)
{
    struct scl_captured_mapping *mapping = element;
    mapping->block = get_memory(reader, value, SCL_BLOCK_SVM);
    mapping->writes = get_switch(reader, value, "writes");
    get_numbers(reader, value, "origin", mapping->origin, 3, 0);
    get_numbers(reader, value, "region", mapping->region, 3, 1);
}

static void read_range(struct reader *reader, const json_t *value, struct scl_launch *range)
{
    size_t dimensions = json_array_size(get(reader, value, "global", JSON_ARRAY, REQUIRED));
    if (dimensions < 1 || dimensions > 3) {
        refuse_key(reader, "global", "has not 1, 2 or 3 sizes");
        return;
    }
    range->dimensions = dimensions;
    get_numbers(reader, value, "global", range->global_size, dimensions, 1);
    get_numbers(reader, value, "offset", range->global_offset, dimensions, INT64_MIN);
    if (json_object_get(value, "local"))
        get_numbers(reader, value, "local", range->local_size, dimensions, 1);
}

/* A replay sets these variables, so no others may be named. */
static void check_settings(struct reader *reader, json_t *settings)
{
    static const char *const known[] = {SCL_CAPTURE_SETTINGS};
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at)) {
        const char *variable = json_object_iter_key(at);
        size_t i = 0;
        while (i < SCL_COUNT(known) && strcmp(variable, known[i]) != 0)
            i++;
        if (i == SCL_COUNT(known))
            refuse_key(reader, variable, "is not a setting of the device");
        get_text(reader, settings, variable, REQUIRED);
    }
}

static void read_manifest(struct reader *reader)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct scl_capture *capture = reader->capture;
    struct scl_bytes text = load(reader, SCL_CAPTURE_MANIFEST, 0, (uint64_t)SCL_CAPTURE_MANIFEST_MIB << 20);
    size_t skipped = strncmp(text.data, byte_order_mark, strlen(byte_order_mark)) ? 0 : strlen(byte_order_mark);
    json_error_t error;
    const json_t *manifest = capture->manifest =
        json_loadb(text.data + skipped, text.size - skipped, JSON_REJECT_DUPLICATES, &error);
    if (!manifest)
        refuse(reader, "its manifest is not JSON: line %d: %s", error.line, error.text);
    if (strcmp(scl_text_of(manifest, "format"), SCL_CAPTURE_FORMAT) != 0)
        refuse(reader, "its manifest is not that of a capture");
    uint64_t version = get_number(reader, manifest, "version", REQUIRED, INT64_MAX);
    if (version < 1 || version > SCL_CAPTURE_VERSION)
        refuse(reader, "its format has version %lu, and this release reads version %d", version, SCL_CAPTURE_VERSION);

    capture->kernel = get_text(reader, manifest, "kernel", REQUIRED);
    capture->is_finished = get_switch(reader, manifest, "finished");
    capture->had_one_thread = get_switch(reader, manifest, "one_thread");
    capture->default_queue_bytes = get_number(reader, manifest, "default_queue_bytes", OPTIONAL, UINT32_MAX);
    capture->settings = get(reader, manifest, "settings", JSON_OBJECT, OPTIONAL);
    check_settings(reader, capture->settings);
    read_range(reader, get(reader, manifest, "range", JSON_OBJECT, REQUIRED), &capture->range);
    const json_t *program = get(reader, manifest, "program", JSON_OBJECT, REQUIRED);
    capture->flushes_denormals = get_switch(reader, program, "flushes_denormals");
    READ_LIST(reader, program, "units", read_unit, capture->units, capture->unit_count);
    if (!capture->unit_count)
        capture->binary = load_code(reader, program, "binary");
    READ_LIST(reader, manifest, "memory", read_block, capture->blocks, capture->block_count);
    READ_LIST(reader, manifest, "arguments", read_argument, capture->arguments, capture->argument_count);
    READ_LIST(reader, manifest, "mappings", read_mapping, capture->mappings, capture->mapping_count);
}

bool scl_reader_read(struct scl_capture *capture, const char *path, uint64_t most_bytes)
{
    *capture = (struct scl_capture){0};
    struct reader reader = {capture, .most_bytes = most_bytes};
    const char *fault = scl_archive_open(&reader.archive, path);
    if (fault)
        refuse(&reader, "%s", fault);
    else if (reader.archive.total_bytes > most_bytes)
        refuse(&reader, "it unpacks to %s; the limit on this machine is %s",
               scl_text_size(reader.archive.total_bytes).text, scl_text_size(most_bytes).text);
    else
        read_manifest(&reader);
    scl_archive_close(&reader.archive);
    return is_sound(&reader);
}

void scl_reader_finish(struct scl_capture *capture)
{
    for (struct scl_piece *older; capture->pieces; capture->pieces = older) {
        older = capture->pieces->older;
        free(capture->pieces);
    }
    json_decref(capture->manifest);
}
