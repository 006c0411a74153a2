/* Finds the memory that a launch can reach, and copies it.
 *
 * Pointers are found as a conservative garbage collector finds them: any aligned word that lies in a *target*, which is
 * a block whose address the application or a kernel may know.
 */
#include "runtime/capture/blocks.h"

#include "runtime/check/shadow.h"
#include "runtime/code/variant.h"
#include "runtime/memory/shared.h"

#include <sys/param.h>

/* No device needs more of a sub-buffer's origin. */
enum { ORIGIN_ALIGNMENT = 4096 };

struct search {
    struct scl_blocks *blocks;
    cl_context context;
    struct scl_blocks targets; /* By address. */
    size_t *places;            /* For each target, its place in `blocks`, or SCL_NO_BLOCK. */
    bool has_failed;
};

static size_t append(struct search *search, struct scl_blocks *blocks, struct scl_block block)
{
    if (blocks->count == blocks->capacity) {
        struct scl_block *grown = reallocarray(blocks->list, 2 * blocks->count + 8, sizeof *grown);
        if (!grown) {
            search->has_failed = true;
            return SCL_NO_BLOCK;
        }
        blocks->list = grown;
        blocks->capacity = 2 * blocks->count + 8;
    }
    if (block.memory)
        scl_object_hold(&block.memory->object);
    blocks->list[blocks->count] = block;
    return blocks->count++;
}

static struct scl_block blank(enum scl_block_kind kind, char *start, uint64_t bytes, uint64_t flags)
{
    return (struct scl_block){
        {kind, .parent = SCL_NO_BLOCK, .bytes = bytes, .flags = flags}, .start = start, .name = "", .type = ""};
}

static struct scl_extent extent_of(cl_mem image)
{
    const struct scl_image_view *view = &image->view;
    return (struct scl_extent){(size_t)view->width * scl_format_texel_bytes(view->format), view->height, view->depth};
}

static struct scl_block of_memory(cl_mem memory)
{
    bool is_image = scl_memory_is_image(memory);
    struct scl_block block =
        blank(is_image ? SCL_BLOCK_IMAGE : SCL_BLOCK_BUFFER, memory->data, memory->bytes, memory->flags);
    const struct scl_image_view *view = &memory->view;
    block.memory = memory;
    if (memory->has_address && !memory->parent && !memory->uses_svm)
        block.facts.address = (uintptr_t)memory->data;
    if (is_image)
        block.facts.image = (struct scl_captured_image){
            memory->type,      scl_format_order(view->format),           scl_format_type(view->format),
            view->level_count, {view->width, view->height, view->depth}, memory->parent ? view->row_pitch : 0};
    if (is_image && !memory->levels && (!memory->parent || scl_memory_is_image(scl_memory_root(memory))))
        block.facts.bytes = scl_extent_bytes(extent_of(memory));
    return block;
}

static void add_shared_target(const struct scl_shared *shared, void *argument)
{
    struct search *search = argument;
    struct scl_block block = blank(shared->type == SCL_SHARED_SVM             ? SCL_BLOCK_SVM
                                   : shared->type == CL_MEM_TYPE_HOST_INTEL   ? SCL_BLOCK_USM_HOST
                                   : shared->type == CL_MEM_TYPE_DEVICE_INTEL ? SCL_BLOCK_USM_DEVICE
                                                                              : SCL_BLOCK_USM_SHARED,
                                   shared->start, shared->bytes, shared->type == SCL_SHARED_SVM ? shared->flags : 0);
    block.facts.address = (uintptr_t)shared->start;
    block.facts.is_freed = shared->is_freed;
    append(search, &search->targets, block);
}

/* It may not drop what it holds, under the pool's lock. */
static void add_buffer_target(struct scl_object *object, void *argument)
{
    struct search *search = argument;
    cl_mem memory = (cl_mem)object;
    if (!memory->has_address || memory->context != search->context || !memory->data || memory->parent ||
        memory->uses_svm)
        return;
    size_t place = append(search, &search->targets, blank(SCL_BLOCK_BUFFER, NULL, 0, 0));
    if (place != SCL_NO_BLOCK && scl_object_try_hold(object, object->serial))
        search->targets.list[place] = of_memory(memory);
    else if (place != SCL_NO_BLOCK)
        search->targets.count--;
}

static void list_variable(struct scl_record *out, enum scl_block_kind kind, size_t place, struct scl_span span,
                          const char *name)
{
    const struct scl_captured_block facts = {kind, .parent = SCL_NO_BLOCK, .bytes = span.bytes, .address = span.start,
                                             .place = place};
    scl_record_add(out, SCL_CAPTURE_BLOCK, &facts, sizeof facts);
    scl_record_add_text(out, SCL_CAPTURE_NAME, name ? name : "");
}

void scl_blocks_list_variables(struct scl_module *module, struct scl_record *out)
{
    const struct scl_variant *initialiser = scl_variant_initialiser(module);
    struct scl_bytes description = scl_record_bytes(&module->compiled);
    for (size_t i = 0; initialiser && i < initialiser->loaded.variable_count; i++)
        list_variable(out, SCL_BLOCK_VARIABLE, i, initialiser->loaded.variables[i],
                      scl_record_take(&description, SCL_TAG_VARIABLE_NAME).data);
    pthread_mutex_lock(&module->constants.lock);
    for (size_t i = 0; i < module->constants.count; i++)
        if (module->constants.by_place[i].bytes)
            list_variable(out, SCL_BLOCK_CONSTANT, i, module->constants.by_place[i], NULL);
    pthread_mutex_unlock(&module->constants.lock);
}

static int compare_addresses(const void *left, const void *right)
{
    const struct scl_block *a = left, *b = right;
    return (a->facts.address > b->facts.address) - (a->facts.address < b->facts.address);
}

static void list_targets(struct search *search, struct scl_module *module)
{
    scl_shared_visit(add_shared_target, search);
    scl_object_visit_unreleased(SCL_KIND_MEMORY, add_buffer_target, search);
    /* Without those or variables, no pointer outlasts a launch. */
    if (search->targets.count || module->initialiser)
        scl_blocks_list_variables(module, &search->blocks->variables);
    search->has_failed |= search->blocks->variables.failed;
    struct scl_bytes rest = scl_record_bytes(&search->blocks->variables);
    for (const struct scl_captured_block *facts;
         !search->has_failed && (facts = (const void *)scl_record_take(&rest, SCL_CAPTURE_BLOCK).data);)
        append(search, &search->targets,
               // NOLINTNEXTLINE(performance-no-int-to-ptr)
               (struct scl_block){*facts, NULL, (char *)facts->address, scl_record_text(rest, SCL_CAPTURE_NAME),
                                  .type = ""});
    if (search->targets.count)
        qsort(search->targets.list, search->targets.count, sizeof *search->targets.list, compare_addresses);
    search->places = reallocarray(NULL, search->targets.count + 1, sizeof *search->places);
    search->has_failed |= !search->places;
    for (size_t i = 0; search->places && i < search->targets.count; i++)
        search->places[i] = SCL_NO_BLOCK;
}

/* Adds the target that the address lies in or just past. Returns its place, or SCL_NO_BLOCK if there is none. */
static size_t add_target_at(struct search *search, uint64_t address)
{
    const struct scl_block *targets = search->targets.list;
    size_t low = 0, high = search->targets.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (targets[middle].facts.address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    size_t last = low - 1;
    if (!low || address - targets[last].facts.address > targets[last].facts.bytes)
        return SCL_NO_BLOCK;
    if (search->places[last] == SCL_NO_BLOCK)
        search->places[last] = append(search, search->blocks, targets[last]);
    return search->places[last];
}

static void reach(struct search *search, size_t place, const struct scl_parameter *parameter)
{
    if (place == SCL_NO_BLOCK)
        return;
    struct scl_block *block = &search->blocks->list[place];
    block->facts.is_reached = true;
    if (parameter && !*block->name) {
        block->name = parameter->name;
        block->type = parameter->base_type;
    }
}

static void follow_pointers(struct search *search, const char *data, size_t bytes)
{
    const struct scl_block *targets = search->targets.list;
    if (!search->targets.count)
        return;
    const struct scl_captured_block *last = &targets[search->targets.count - 1].facts;
    uint64_t least = targets->facts.address, width = last->address + last->bytes - least;
    for (uint64_t at = 0, word; at + sizeof word <= bytes; at += sizeof word) {
        memcpy(&word, data + at, sizeof word);
        if (word - least <= width)
            reach(search, add_target_at(search, word), NULL);
    }
}

size_t scl_blocks_find(const struct scl_blocks *blocks, cl_mem memory)
{
    for (size_t i = 0; i < blocks->count; i++)
        if (blocks->list[i].memory == memory)
            return i;
    return SCL_NO_BLOCK;
}

static size_t add_memory(struct search *search, cl_mem memory)
{
    struct scl_block block = of_memory(memory);
    if (block.facts.address)
        add_target_at(search, block.facts.address);
    size_t place = scl_blocks_find(search->blocks, memory);
    if (place != SCL_NO_BLOCK)
        return place;
    block.facts.parent = memory->parent     ? add_memory(search, memory->parent)
                         : memory->uses_svm ? add_target_at(search, (uintptr_t)memory->data)
                                            : SCL_NO_BLOCK;
    if (block.facts.parent != SCL_NO_BLOCK)
        block.facts.offset = (uint64_t)(memory->data - search->blocks->list[block.facts.parent].start);
    return append(search, search->blocks, block);
}

static void add_argument(struct search *search, const struct scl_captured_launch *launch, uint32_t index)
{
    const struct scl_parameter *parameter = &launch->info->parameters[index];
    const struct scl_argument *argument = &launch->arguments[index];
    const char *value = launch->block + parameter->offset;
    uint64_t address;
    if (parameter->traits.kind == SCL_PARAMETER_VALUE) {
        follow_pointers(search, value, parameter->traits.bytes);
    } else if (argument->memory && parameter->traits.kind != SCL_PARAMETER_PIPE) {
        reach(search, add_memory(search, argument->memory), parameter);
    } else if (argument->is_address) {
        memcpy(&address, value, sizeof address);
        reach(search, add_target_at(search, address), parameter);
    }
}

/* Applications carve sub-buffers out of a large pool, of which only their stretch is needed. */
static void trim(struct scl_blocks *blocks, size_t place)
{
    struct scl_block *pool = &blocks->list[place], *end = blocks->list + blocks->count;
    if (pool->facts.kind != SCL_BLOCK_BUFFER || pool->facts.is_reached || pool->facts.address ||
        pool->facts.parent != SCL_NO_BLOCK)
        return;
    uint64_t first = pool->facts.bytes, last = 0;
    for (const struct scl_block *part = pool; part < end; part++)
        if (part->facts.parent == place) {
            first = MIN(first, part->facts.offset / ORIGIN_ALIGNMENT * ORIGIN_ALIGNMENT);
            last = MAX(last, part->facts.offset + part->facts.bytes);
        }
    for (struct scl_block *part = pool; part < end; part++)
        if (part->facts.parent == place)
            part->facts.offset -= first;
    pool->start += first;
    pool->facts.bytes = MIN(last, pool->facts.bytes) - first;
}

/* `start` is the block's, or that of its shadow. */
static char *copy_from(const struct scl_block *block, char *start)
{
    char *copy = malloc(block->facts.bytes + 1);
    if (!copy)
        return NULL;
    if (block->facts.kind == SCL_BLOCK_IMAGE && !block->memory->levels) {
        const struct scl_image_view *view = &block->memory->view;
        struct scl_extent extent = extent_of(block->memory);
        scl_rectangle_copy(scl_rectangle_packed(copy, extent),
                           (struct scl_rectangle){start, view->row_pitch, view->slice_pitch}, extent, 0,
                           block->facts.bytes);
    } else if (block->memory || block->facts.kind == SCL_BLOCK_VARIABLE || start != block->start) {
        memcpy(copy, start, block->facts.bytes);
    } else {
        scl_shared_read(copy, start, block->facts.bytes);
    }
    return copy;
}

char *scl_blocks_copy(const struct scl_block *block)
{
    return copy_from(block, block->start);
}

struct scl_shadow *scl_blocks_shadow(const struct scl_block *block)
{
    struct scl_shared shared;
    if (!scl_block_has_contents(&block->facts))
        return NULL;
    return block->memory                                                ? scl_shadow_of(block->memory)
           : scl_shared_find(block->start, &shared) && !shared.is_freed ? shared.shadow
                                                                        : NULL;
}

/* Returns false without memory. */
static bool copy_unset_bits(struct scl_block *block)
{
    struct scl_shadow *shadow = scl_blocks_shadow(block);
    if (shadow)
        scl_shadow_catch_up(shadow);
    uint64_t delta = scl_shadow_open(shadow);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    char *bits = delta ? copy_from(block, (char *)((uintptr_t)block->start + delta)) : NULL;
    if (!bits)
        return !delta;
    if (bits[0] || memcmp(bits, bits + 1, block->facts.bytes - 1) != 0)
        block->unset = bits;
    else
        free(bits);
    return true;
}

bool scl_blocks_gather(struct scl_blocks *blocks, const struct scl_captured_launch *launch)
{
    struct search search = {blocks, .context = launch->context};
    list_targets(&search, launch->info->module);
    for (uint32_t i = 0; !search.has_failed && i < launch->info->traits.parameter_count; i++)
        add_argument(&search, launch, i);
    size_t argument_blocks = blocks->count;
    for (size_t i = 0; !search.has_failed && i < search.targets.count; i++)
        if (search.targets.list[i].facts.kind >= SCL_BLOCK_VARIABLE)
            reach(&search, add_target_at(&search, search.targets.list[i].facts.address), NULL);
    for (size_t i = 0; !search.has_failed && i < argument_blocks; i++)
        trim(blocks, i);
    /* The list grows as its pointers are followed. */
    for (size_t i = 0; !search.has_failed && i < blocks->count; i++) {
        struct scl_block *block = &blocks->list[i];
        if (!scl_block_has_contents(&block->facts))
            continue;
        block->before = scl_blocks_copy(block);
        search.has_failed = !block->before || !copy_unset_bits(block);
        if (!search.has_failed && block->facts.kind != SCL_BLOCK_IMAGE)
            follow_pointers(&search, block->before, block->facts.bytes);
    }
    scl_blocks_finish(&search.targets);
    free(search.places);
    return !search.has_failed;
}

void scl_blocks_finish(struct scl_blocks *blocks)
{
    for (size_t i = 0; i < blocks->count; i++) {
        if (blocks->list[i].memory)
            scl_object_drop(&blocks->list[i].memory->object);
        free(blocks->list[i].before);
        free(blocks->list[i].unset);
    }
    free(blocks->list);
    free(blocks->variables.data);
}
