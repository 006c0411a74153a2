/* Works out what each object of a checked launch is, and finds the objects that addresses point into. */
#include "runtime/check/memory_objects.h"

#include "runtime/check/detectors.h"
#include "runtime/check/shadow.h"
#include "runtime/check/strays.h"
#include "runtime/code/variant.h"
#include "runtime/memory/shared.h"

#include <sys/param.h>

/* No mapping starts below this, so an address there is a null pointer's. */
enum { LEAST_ADDRESS = 1 << 16 };
#define HOST_MEMORY ((struct scl_check_extent){LEAST_ADDRESS, SCL_HOST_MEMORY_BYTES, 0})

static struct scl_memory_object blank(const char *noun, const char *name, enum scl_memory_space space, uint64_t start,
                                      uint64_t bytes)
{
    return (struct scl_memory_object){
        .extent = {start, bytes, 0}, .space = space, .noun = noun, .name = name, .argument = -1};
}

/* Requires the launch state's lock while the launch runs, as does the next. Returns NULL without memory. */
static struct scl_allocation *join_allocation(struct scl_launch_state *launch, cl_mem memory,
                                              struct scl_check_extent extent, bool is_written, uint64_t granule_bytes)
{
    cl_mem root = memory ? scl_memory_root(memory) : NULL;
    struct scl_shared shared;
    if (root)
        extent = (struct scl_check_extent){(uintptr_t)root->data, root->bytes, 0};
    if (root && root->uses_svm && scl_shared_find(root->data, &shared))
        extent = (struct scl_check_extent){(uintptr_t)shared.start, shared.bytes, 0};
    struct scl_allocation *allocation = launch->allocations;
    while (allocation && (allocation->start != extent.start || allocation->bytes != extent.bytes))
        allocation = allocation->next;
    bool is_new = !allocation;
    allocation = is_new ? malloc(sizeof *allocation) : allocation;
    if (is_new && allocation) {
        *allocation = (struct scl_allocation){launch->allocations, extent.start, extent.bytes, root,
                                              .granule_bytes = granule_bytes};
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        bool is_shared = !root && scl_shared_find((void *)extent.start, &shared) && !shared.is_freed;
        allocation->shadow = is_shared ? shared.shadow : scl_shadow_of(root);
        launch->allocations = allocation;
        if (root)
            scl_object_hold(&root->object);
    }
    if (allocation) {
        allocation->is_written |= is_written;
        allocation->granule_bytes = MIN(allocation->granule_bytes, granule_bytes);
    }
    return allocation;
}

/* Returns false without memory. */
static bool introduce(struct scl_launch_state *launch, struct scl_thread_state *thread,
                      struct scl_memory_object *object)
{
    SCL_EACH_DETECTOR (detector, add_object)
        if (!detector->add_object(launch, thread, object))
            return false;
    return true;
}

static struct scl_memory_object of_memory(cl_mem memory)
{
    bool is_image = scl_memory_is_image(memory);
    /* Sub-buffers of SVM lie side by side on every device, so a pointer may go from one into the next. */
    cl_mem whole = memory->uses_svm && !is_image ? scl_memory_root(memory) : memory;
    struct scl_memory_object object =
        blank(is_image ? "an image" : "a buffer", "", is_image ? SCL_IN_IMAGE : SCL_IN_GLOBAL, (uintptr_t)whole->data,
              whole->bytes);
    object.shadow_delta = scl_shadow_open(scl_shadow_of(memory));
    object.views = is_image ? scl_memory_view(memory) : NULL;
    object.flags = memory->flags;
    return object;
}

static bool find_shared(uint64_t address, struct scl_memory_object *object)
{
    struct scl_shared shared;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (!scl_shared_find((void *)address, &shared) && !scl_shared_find((void *)(address - 1), &shared))
        return false;
    *object = blank("a shared allocation", "", SCL_IN_GLOBAL, (uintptr_t)shared.start, shared.bytes);
    object->flags = shared.type == SCL_SHARED_SVM ? shared.flags : 0;
    object->is_freed = shared.is_freed && !shared.shadow->is_needed;
    object->shadow_delta = shared.is_freed ? 0 : scl_shadow_open(shared.shadow);
    return true;
}

static bool find_variable(const struct scl_launch_state *launch, uint64_t address, struct scl_memory_object *object)
{
    const struct scl_variant *initialiser = scl_variant_initialiser(launch->given.info->module);
    for (size_t i = 0; initialiser && i < initialiser->loaded.variable_count; i++) {
        const struct scl_span *variable = &initialiser->loaded.variables[i];
        if (address - variable->start < variable->bytes) {
            *object = blank("a variable of the program", "", SCL_IN_GLOBAL, variable->start, variable->bytes);
            return true;
        }
    }
    struct scl_span constant;
    if (!scl_constants_find(&launch->given.info->module->constants, address, &constant))
        return false;
    *object = blank("a constant of the program", "", SCL_IN_GLOBAL, constant.start, constant.bytes);
    return true;
}

/* Describes whatever lies at an address, outside the kernel's own objects. Returns false if nothing does. */
static bool find_elsewhere(struct scl_launch_state *launch, uint64_t address, bool is_written, uint64_t granule_bytes,
                           struct scl_memory_object *object)
{
    cl_mem memory = NULL;
    if (!find_shared(address, object) && !find_variable(launch, address, object)) {
        memory = scl_shadow_hold_at(address);
        if (!memory)
            return false;
        *object = of_memory(memory);
    }
    object->allocation = join_allocation(launch, memory, object->extent, is_written, granule_bytes);
    if (memory)
        scl_object_drop(&memory->object);
    return object->allocation != NULL;
}

static struct scl_memory_object of_argument(struct scl_launch_state *launch, const struct scl_check_object *row)
{
    const struct scl_parameter *parameter = &launch->given.info->parameters[row->start];
    const struct scl_argument *argument = &launch->given.arguments[row->start];
    uint64_t word = 0;
    memcpy(&word, launch->given.block + parameter->offset, MIN(sizeof word, parameter->traits.bytes));
    struct scl_memory_object object = blank("a null pointer", "", SCL_IN_GLOBAL, 0, 0);
    if (parameter->traits.kind == SCL_PARAMETER_VALUE) {
        object = blank("a struct", "", SCL_IN_PRIVATE, 0, parameter->traits.bytes);
    } else if (parameter->traits.kind == SCL_PARAMETER_LOCAL) {
        object = blank("local memory", "", SCL_IN_LOCAL, launch->given.code->local_bytes + word, argument->local_bytes);
    } else if (launch->given.info->traits.flags & SCL_KERNEL_OF_BLOCK) {
        object = blank("what the block captured", "", SCL_IN_CONSTANT, word, argument->memory_bytes);
    } else if (argument->memory) {
        object = of_memory(argument->memory);
        object.allocation =
            join_allocation(launch, argument->memory, object.extent, row->is_written, row->granule_bytes);
    } else if (word && !find_elsewhere(launch, word, row->is_written, row->granule_bytes, &object)) {
        object.noun = "the host's memory";
        object.extent = HOST_MEMORY;
    }
    if (parameter->traits.kind == SCL_PARAMETER_CONSTANT)
        object.space = SCL_IN_CONSTANT;
    /* DPC++ puts this before the name of what a lambda has captured. */
    object.name = parameter->name + (strncmp(parameter->name, "_arg_", strlen("_arg_")) == 0 ? strlen("_arg_") : 0);
    object.argument = (int)row->start;
    launch->spans[row->start] = (struct scl_span){object.extent.start, object.extent.bytes};
    return object;
}

static uint64_t texel_granule(cl_mem image)
{
    uint64_t common = scl_format_texel_bytes(image->view.format) | image->view.row_pitch | (uintptr_t)image->data;
    return common & -common;
}

static struct scl_memory_object of_image(struct scl_launch_state *launch, uint32_t argument)
{
    cl_mem image = launch->given.arguments[argument].memory;
    struct scl_memory_object object = of_memory(image);
    object.name = launch->given.info->parameters[argument].name;
    object.argument = (int)argument;
    object.allocation = join_allocation(launch, image, object.extent, false, texel_granule(image));
    return object;
}

/* A local one starts at its offset, until it is placed. */
static struct scl_memory_object describe(struct scl_launch_state *launch, const struct scl_check_object *row)
{
    struct scl_memory_object object;
    switch (row->kind) {
    case SCL_OBJECT_ARGUMENT:
        return of_argument(launch, row);
    case SCL_OBJECT_IMAGE:
    case SCL_OBJECT_SAMPLED_IMAGE:
        return of_image(launch, (uint32_t)row->start);
    case SCL_OBJECT_PRIVATE:
        return blank("a private variable", row->name, SCL_IN_PRIVATE, 0, row->bytes);
    case SCL_OBJECT_LOCAL:
        return blank("a local variable", row->name, SCL_IN_LOCAL, row->start, row->bytes);
    case SCL_OBJECT_VARIABLE:
        object = blank("a variable of the program", row->name, SCL_IN_GLOBAL, row->start, row->bytes);
        object.allocation = join_allocation(launch, NULL, object.extent, row->is_written, row->granule_bytes);
        return object;
    default:
        return blank("a constant", row->name, SCL_IN_CONSTANT, row->start, row->bytes);
    }
}

static bool arguments_overlap(const struct scl_launch_state *launch)
{
    const struct scl_check_tables *tables = launch->given.tables;
    for (uint64_t i = 0; i < tables->object_count; i++) {
        const struct scl_memory_object *written = &launch->objects[i];
        for (uint64_t j = 0; written->argument >= 0 && written->space == SCL_IN_GLOBAL &&
                             tables->objects[i].is_written && j < tables->object_count;
             j++) {
            const struct scl_memory_object *other = &launch->objects[j];
            if (j != i && other->argument >= 0 && other->allocation == written->allocation &&
                other->space != SCL_IN_LOCAL && other->space != SCL_IN_PRIVATE &&
                other->extent.start < written->extent.start + written->extent.bytes &&
                written->extent.start < other->extent.start + other->extent.bytes)
                return true;
        }
    }
    return false;
}

bool scl_memory_objects_describe(struct scl_launch_state *launch)
{
    const struct scl_check_tables *tables = launch->given.tables;
    const struct scl_kernel_info *info = launch->given.info;
    launch->objects = calloc(tables->object_count + 1, sizeof *launch->objects);
    launch->spans = calloc(info->traits.parameter_count + 1, sizeof *launch->spans);
    if (!launch->objects || !launch->spans)
        return false;
    for (uint32_t i = 0; i < info->traits.parameter_count; i++) {
        const struct scl_parameter_traits *traits = &info->parameters[i].traits;
        cl_mem image = launch->given.arguments[i].memory;
        if (traits->kind == SCL_PARAMETER_IMAGE)
            join_allocation(launch, image, HOST_MEMORY, traits->qualifiers & SCL_QUALIFIER_WRITE, texel_granule(image));
    }
    for (uint64_t i = 0; i < tables->object_count; i++) {
        launch->objects[i] = describe(launch, &tables->objects[i]);
        launch->objects[i].extent.object = i;
    }
    launch->arguments_overlap = tables->restricts_arguments && arguments_overlap(launch);
    for (uint64_t i = 0; i < tables->object_count; i++)
        if (launch->objects[i].space != SCL_IN_LOCAL && !introduce(launch, NULL, &launch->objects[i]))
            return false;
    return true;
}

void scl_memory_objects_finish(struct scl_launch_state *launch)
{
    for (struct scl_allocation *allocation = launch->allocations, *next; allocation; allocation = next) {
        next = allocation->next;
        for (enum scl_bug kind = 0; kind < SCL_BUG_COUNT; kind++)
            free(allocation->states[kind]);
        if (allocation->held)
            scl_object_drop(&allocation->held->object);
        free(allocation);
    }
    free(launch->objects);
    free(launch->spans);
}

bool scl_memory_objects_place(struct scl_thread_state *thread)
{
    struct scl_launch_state *launch = thread->launch;
    size_t count = launch->given.tables->object_count;
    struct scl_memory_object *objects = malloc((count + 1) * sizeof *objects);
    if (!objects)
        return false;
    *objects++ = blank("no object", "", SCL_IN_GLOBAL, 0, 0);
    objects[-1].extent.object = SCL_CHECK_NONE;
    thread->objects = memcpy(objects, launch->objects, count * sizeof *objects);
    thread->object_count = thread->object_capacity = count;
    uint64_t arena = (uintptr_t)thread->worker->local_arena;
    for (size_t i = 0; i < count; i++) {
        if (launch->given.tables->objects[i].kind == SCL_OBJECT_PRIVATE)
            objects[i].shadow_delta = thread->private_delta;
        if (objects[i].space != SCL_IN_LOCAL)
            continue;
        objects[i].extent.start += arena;
        objects[i].shadow_delta = (uintptr_t)thread->local_shadow - arena;
        if (!introduce(launch, thread, &objects[i]))
            return false;
    }
    return true;
}

/* Returns NULL without memory. */
static struct scl_memory_object *remember(struct scl_thread_state *thread, struct scl_memory_object object)
{
    if (thread->object_count == thread->object_capacity) {
        size_t capacity = 2 * thread->object_capacity + 4;
        struct scl_memory_object *grown = reallocarray(thread->objects - 1, capacity + 1, sizeof *grown);
        if (!grown)
            return NULL;
        thread->objects = grown + 1;
        thread->object_capacity = capacity;
    }
    object.extent.object = thread->object_count;
    pthread_mutex_lock(&thread->launch->lock);
    bool is_introduced = introduce(thread->launch, NULL, &object);
    pthread_mutex_unlock(&thread->launch->lock);
    if (!is_introduced)
        return NULL;
    thread->objects[thread->object_count] = object;
    return &thread->objects[thread->object_count++];
}

static const char *name_by_pointer(const struct scl_checked_launch *given, struct scl_check_extent extent)
{
    for (uint64_t i = 0; i < given->tables->pointer_count; i++) {
        const struct scl_check_pointer *pointer = &given->tables->pointers[i];
        uint64_t word;
        memcpy(&word, given->block + given->info->parameters[pointer->argument].offset + pointer->offset_bytes,
               sizeof word);
        if (word - extent.start < extent.bytes)
            return pointer->name;
    }
    return "";
}

static const struct scl_memory_object *discover(struct scl_thread_state *thread, uint64_t address, bool is_written,
                                                uint64_t granule_bytes)
{
    struct scl_launch_state *launch = thread->launch;
    struct scl_memory_object object;
    pthread_mutex_lock(&launch->lock);
    bool exists = find_elsewhere(launch, address, is_written, granule_bytes, &object);
    pthread_mutex_unlock(&launch->lock);
    if (!exists)
        return NULL;
    object.name = name_by_pointer(&launch->given, object.extent);
    return remember(thread, object);
}

static const struct scl_check_extent *all_private_memory(struct scl_thread_state *thread, struct scl_span span)
{
    for (size_t i = thread->launch->given.tables->object_count; i < thread->object_count; i++)
        if (thread->objects[i].space == SCL_IN_PRIVATE)
            return &thread->objects[i].extent;
    struct scl_memory_object object = blank("a private variable", "", SCL_IN_PRIVATE, span.start, span.bytes);
    object.shadow_delta = thread->private_delta;
    const struct scl_memory_object *kept = remember(thread, object);
    return kept ? &kept->extent : &thread->objects[-1].extent;
}

const struct scl_check_extent *scl_host_check_find(struct scl_check_item *shared, uint64_t address, uint64_t slot)
{
    struct scl_thread_state *thread = ((struct scl_item_state *)shared)->thread;
    const struct scl_check_extent *kept = scl_strays_recall(thread, slot, address);
    if (kept)
        return kept;
    const struct scl_checked_launch *given = &thread->launch->given;
    size_t ends_there = SIZE_MAX, host = SIZE_MAX;
    for (size_t i = 0; i < thread->object_count; i++) {
        const struct scl_memory_object *object = &thread->objects[i];
        uint64_t offset = address - object->extent.start;
        if (object->extent.bytes == HOST_MEMORY.bytes)
            host = i;
        else if (object->space != SCL_IN_PRIVATE && !object->views && offset < object->extent.bytes)
            return &object->extent;
        else if (object->space != SCL_IN_PRIVATE && !object->views && offset == object->extent.bytes && offset)
            ends_there = i;
    }
    const struct scl_worker *worker = thread->worker;
    struct scl_span private = worker->private_bytes
                                  ? (struct scl_span){(uintptr_t)worker->private_arena, worker->private_bytes}
                                  : worker->stack;
    if (address - private.start < private.bytes && given->tables->has_calls)
        return all_private_memory(thread, private);
    if (address < LEAST_ADDRESS || address - worker->stack.start < worker->stack.bytes ||
        address - private.start < private.bytes)
        return &thread->objects[-1].extent;
    if (ends_there != SIZE_MAX)
        return &thread->objects[ends_there].extent;
    const struct scl_memory_object *found =
        discover(thread, address, given->tables->is_any_written, given->tables->least_granule_bytes);
    if (!found && host != SIZE_MAX)
        found = &thread->objects[host];
    else if (!found && given->may_reach_host_memory)
        found = remember(thread, blank("the host's memory", "", SCL_IN_GLOBAL, HOST_MEMORY.start, HOST_MEMORY.bytes));
    return found ? &found->extent : &thread->objects[-1].extent;
}

const struct scl_memory_object *scl_memory_objects_find_image(struct scl_thread_state *thread,
                                                              const struct scl_image_view *views)
{
    struct scl_launch_state *launch = thread->launch;
    for (size_t i = launch->given.tables->object_count; i < thread->object_count; i++)
        if (thread->objects[i].views == views)
            return &thread->objects[i];
    const struct scl_kernel_info *info = launch->given.info;
    for (uint32_t i = 0; i < info->traits.parameter_count; i++) {
        cl_mem image = launch->given.arguments[i].memory;
        if (info->parameters[i].traits.kind != SCL_PARAMETER_IMAGE || scl_memory_view(image) != views)
            continue;
        pthread_mutex_lock(&launch->lock);
        struct scl_memory_object object = of_image(launch, i);
        pthread_mutex_unlock(&launch->lock);
        return remember(thread, object);
    }
    /* A block has captured it. */
    struct scl_memory_object *found = (struct scl_memory_object *)discover(thread, (uintptr_t)views->texels, true, 1);
    if (found)
        found->views = views;
    return found;
}
