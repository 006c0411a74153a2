/* Works out what each object of a checked launch is, and finds the objects that addresses point into. */
#include "runtime/check/state.h"

#include "runtime/check/shadow.h"
#include "runtime/code/variant.h"
#include "runtime/memory/shared.h"

#include <sys/mman.h>
#include <sys/param.h>

/* No mapping starts below this, so an address there is a null pointer's. */
enum { LEAST_ADDRESS = 1 << 16 };
#define HOST_MEMORY ((struct scl_check_extent){LEAST_ADDRESS, UINT64_C(1) << 62, 0})

static struct scl_memory_object blank(const char *noun, const char *name, enum scl_memory_space space, uint64_t start,
                                      uint64_t bytes)
{
    return (struct scl_memory_object){.extent = {start, bytes, 0},
                                      .watched = space == SCL_IN_CONSTANT ? SCL_SITE_WRITES : 0,
                                      .space = space,
                                      .noun = noun,
                                      .name = name,
                                      .argument = -1};
}

static size_t cells_bytes(uint64_t bytes, uint64_t granule_bytes)
{
    return (bytes / granule_bytes + 2) * sizeof(struct scl_cell);
}

/* Requires the inspection's lock while the launch runs, as does the next. Returns NULL without memory. */
static struct scl_region *join_region(struct scl_launch_state *inspection, cl_mem memory,
                                      struct scl_check_extent extent, bool is_written, uint64_t granule_bytes)
{
    cl_mem root = memory ? scl_memory_root(memory) : NULL;
    struct scl_shared shared;
    if (root)
        extent = (struct scl_check_extent){(uintptr_t)root->data, root->bytes, 0};
    if (root && root->uses_svm && scl_shared_find(root->data, &shared))
        extent = (struct scl_check_extent){(uintptr_t)shared.start, shared.bytes, 0};
    struct scl_region *region = inspection->regions;
    while (region && (region->start != extent.start || region->bytes != extent.bytes))
        region = region->next;
    bool is_new = !region;
    region = is_new ? malloc(sizeof *region) : region;
    if (is_new && region) {
        *region =
            (struct scl_region){inspection->regions, extent.start, extent.bytes, root, .granule_bytes = granule_bytes};
        inspection->regions = region;
        if (root)
            scl_object_hold(&root->object);
        region->mapping_count = scl_shadow_list_mappings(root, region->mappings, SCL_MOST_MAPPINGS);
    }
    if (region && !region->cells) {
        region->is_written |= is_written;
        region->granule_bytes = MIN(region->granule_bytes, granule_bytes);
    }
    return region;
}

/* Memory that nothing writes has no race. Without room for its cells, neither has any other. */
static void give_cells(const struct scl_launch_state *inspection, struct scl_memory_object *subject)
{
    struct scl_region *region = (struct scl_region *)subject->region;
    if (!region)
        return;
    subject->watched |= region->mapping_count ? SCL_SITE_READS | SCL_SITE_WRITES : 0;
    if (!region->cells && region->is_written && inspection->last_time) {
        size_t bytes = cells_bytes(region->bytes, region->granule_bytes);
        void *cells = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        region->cells = cells == MAP_FAILED ? NULL : cells;
    }
    subject->cells = region->cells;
    subject->cells_start = region->start & -region->granule_bytes;
    subject->granule_shift = (unsigned)__builtin_ctzll(region->granule_bytes);
}

static void restrict_by(struct scl_memory_object *subject, cl_mem_flags flags)
{
    subject->flags = flags;
    subject->watched |=
        (flags & CL_MEM_READ_ONLY ? SCL_SITE_WRITES : 0) | (flags & CL_MEM_WRITE_ONLY ? SCL_SITE_READS : 0);
}

static struct scl_memory_object of_memory(cl_mem memory)
{
    bool is_image = scl_memory_is_image(memory);
    struct scl_memory_object subject =
        blank(is_image ? "an image" : "a buffer", "", is_image ? SCL_IN_IMAGE : SCL_IN_GLOBAL, (uintptr_t)memory->data,
              memory->bytes);
    subject.shadow_delta = scl_shadow_open(memory);
    subject.views = is_image ? scl_memory_view(memory) : NULL;
    restrict_by(&subject, memory->flags);
    return subject;
}

static bool find_shared(uint64_t address, struct scl_memory_object *subject)
{
    struct scl_shared shared;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (!scl_shared_find((void *)address, &shared) && !scl_shared_find((void *)(address - 1), &shared))
        return false;
    *subject = blank("a shared allocation", "", SCL_IN_GLOBAL, (uintptr_t)shared.start, shared.bytes);
    restrict_by(subject, shared.type == SCL_SHARED_SVM ? shared.flags : 0);
    subject->is_freed = shared.is_freed;
    subject->watched |= shared.is_freed ? SCL_SITE_READS | SCL_SITE_WRITES : 0;
    return true;
}

static bool find_variable(const struct scl_launch_state *inspection, uint64_t address,
                          struct scl_memory_object *subject)
{
    const struct scl_variant *initialiser = scl_variant_initialiser(inspection->launch.info->module);
    for (size_t i = 0; initialiser && i < initialiser->loaded.variable_count; i++) {
        const struct scl_span *variable = &initialiser->loaded.variables[i];
        if (address - variable->start < variable->bytes) {
            *subject = blank("a variable of the program", "", SCL_IN_GLOBAL, variable->start, variable->bytes);
            return true;
        }
    }
    struct scl_span constant;
    if (!scl_constants_find(&inspection->launch.info->module->constants, address, &constant))
        return false;
    *subject = blank("a constant of the program", "", SCL_IN_GLOBAL, constant.start, constant.bytes);
    return true;
}

/* Describes whatever lies at an address, outside the kernel's own objects. Returns false if nothing does. */
static bool find_elsewhere(struct scl_launch_state *inspection, uint64_t address, bool is_written,
                           uint64_t granule_bytes, struct scl_memory_object *subject)
{
    cl_mem memory = NULL;
    if (!find_shared(address, subject) && !find_variable(inspection, address, subject)) {
        memory = scl_shadow_hold_at(address);
        if (!memory)
            return false;
        *subject = of_memory(memory);
    }
    subject->region = join_region(inspection, memory, subject->extent, is_written, granule_bytes);
    if (memory)
        scl_object_drop(&memory->object);
    return subject->region != NULL;
}

static struct scl_memory_object of_argument(struct scl_launch_state *inspection, const struct scl_check_object *object)
{
    const struct scl_parameter *parameter = &inspection->launch.info->parameters[object->start];
    const struct scl_argument *argument = &inspection->launch.arguments[object->start];
    uint64_t word = 0;
    memcpy(&word, inspection->launch.block + parameter->offset, MIN(sizeof word, parameter->traits.bytes));
    struct scl_memory_object subject = blank("a null pointer", "", SCL_IN_GLOBAL, 0, 0);
    if (parameter->traits.kind == SCL_PARAMETER_VALUE) {
        subject = blank("a struct", "", SCL_IN_PRIVATE, 0, parameter->traits.bytes);
    } else if (parameter->traits.kind == SCL_PARAMETER_LOCAL) {
        subject =
            blank("local memory", "", SCL_IN_LOCAL, inspection->launch.code->local_bytes + word, argument->local_bytes);
    } else if (inspection->launch.info->traits.flags & SCL_KERNEL_OF_BLOCK) {
        subject = blank("what the block captured", "", SCL_IN_CONSTANT, word, argument->memory_bytes);
    } else if (argument->memory) {
        subject = of_memory(argument->memory);
        subject.region =
            join_region(inspection, argument->memory, subject.extent, object->is_written, object->granule_bytes);
    } else if (word && !find_elsewhere(inspection, word, object->is_written, object->granule_bytes, &subject)) {
        subject.noun = "the host's memory";
        subject.extent = HOST_MEMORY;
    }
    if (parameter->traits.kind == SCL_PARAMETER_CONSTANT) {
        subject.watched |= SCL_SITE_WRITES;
        subject.space = SCL_IN_CONSTANT;
    }
    subject.name = parameter->name;
    subject.argument = (int)object->start;
    inspection->spans[object->start] = (struct scl_span){subject.extent.start, subject.extent.bytes};
    return subject;
}

/* A local one starts at its offset, until it is placed. */
static struct scl_memory_object describe(struct scl_launch_state *inspection, const struct scl_check_object *object)
{
    struct scl_memory_object subject;
    switch (object->kind) {
    case SCL_OBJECT_ARGUMENT:
        return of_argument(inspection, object);
    case SCL_OBJECT_PRIVATE:
        return blank("a private variable", object->name, SCL_IN_PRIVATE, 0, object->bytes);
    case SCL_OBJECT_LOCAL:
        return blank("a local variable", object->name, SCL_IN_LOCAL, object->start, object->bytes);
    case SCL_OBJECT_VARIABLE:
        subject = blank("a variable of the program", object->name, SCL_IN_GLOBAL, object->start, object->bytes);
        subject.region = join_region(inspection, NULL, subject.extent, object->is_written, object->granule_bytes);
        return subject;
    default:
        return blank("a constant", object->name, SCL_IN_CONSTANT, object->start, object->bytes);
    }
}

static uint64_t texel_granule(cl_mem image)
{
    uint64_t common = scl_format_texel_bytes(image->view.format) | image->view.row_pitch | (uintptr_t)image->data;
    return common & -common;
}

bool scl_memory_objects_describe(struct scl_launch_state *inspection)
{
    const struct scl_check_tables *tables = inspection->launch.tables;
    const struct scl_kernel_info *info = inspection->launch.info;
    inspection->subjects = calloc(tables->object_count + 1, sizeof *inspection->subjects);
    inspection->spans = calloc(info->traits.parameter_count + 1, sizeof *inspection->spans);
    if (!inspection->subjects || !inspection->spans)
        return false;
    for (uint32_t i = 0; i < info->traits.parameter_count; i++) {
        const struct scl_parameter_traits *traits = &info->parameters[i].traits;
        cl_mem image = inspection->launch.arguments[i].memory;
        if (traits->kind == SCL_PARAMETER_IMAGE)
            join_region(inspection, image, HOST_MEMORY, traits->qualifiers & SCL_QUALIFIER_WRITE, texel_granule(image));
    }
    for (uint64_t i = 0; i < tables->object_count; i++) {
        inspection->subjects[i] = describe(inspection, &tables->objects[i]);
        inspection->subjects[i].extent.object = i;
    }
    for (uint64_t i = 0; i < tables->object_count; i++)
        give_cells(inspection, &inspection->subjects[i]);
    return true;
}

void scl_memory_objects_finish(struct scl_launch_state *inspection)
{
    for (struct scl_region *region = inspection->regions, *next; region; region = next) {
        next = region->next;
        if (region->cells)
            munmap(region->cells, cells_bytes(region->bytes, region->granule_bytes));
        if (region->held)
            scl_object_drop(&region->held->object);
        free(region);
    }
    free(inspection->subjects);
    free(inspection->spans);
}

static void place_local(struct scl_thread_state *inspector, struct scl_memory_object *subject, uint64_t granule_bytes,
                        char **cells)
{
    uint64_t arena = (uintptr_t)inspector->worker->local_arena;
    subject->extent.start += arena;
    subject->shadow_delta = (uintptr_t)inspector->local_shadow - arena;
    subject->cells = inspector->inspection->last_time ? (struct scl_cell *)*cells : NULL;
    subject->cells_start = subject->extent.start & -granule_bytes;
    subject->granule_shift = (unsigned)__builtin_ctzll(granule_bytes);
    *cells += cells_bytes(subject->extent.bytes, granule_bytes);
}

bool scl_memory_objects_place(struct scl_thread_state *inspector)
{
    const struct scl_launch_state *inspection = inspector->inspection;
    const struct scl_check_object *objects = inspection->launch.tables->objects;
    size_t count = inspection->launch.tables->object_count, local_cells_bytes = 1;
    for (size_t i = 0; i < count; i++)
        if (inspection->subjects[i].space == SCL_IN_LOCAL)
            local_cells_bytes += cells_bytes(inspection->subjects[i].extent.bytes, objects[i].granule_bytes);
    struct scl_memory_object *subjects = malloc((count + 1) * sizeof *subjects);
    char *cells = calloc(1, local_cells_bytes);
    inspector->local_cells = (struct scl_cell *)cells;
    if (!subjects)
        return false;
    *subjects++ = blank("no object", "", SCL_IN_GLOBAL, 0, 0);
    subjects[-1].extent.object = SCL_CHECK_NONE;
    inspector->subjects = memcpy(subjects, inspection->subjects, count * sizeof *subjects);
    inspector->subject_count = inspector->subject_capacity = count;
    for (size_t i = 0; i < count && cells; i++)
        if (subjects[i].space == SCL_IN_LOCAL)
            place_local(inspector, &subjects[i], objects[i].granule_bytes, &cells);
        else if (objects[i].kind == SCL_OBJECT_PRIVATE)
            subjects[i].shadow_delta = inspector->private_delta;
    return cells != NULL;
}

/* Returns NULL without memory. */
static struct scl_memory_object *remember(struct scl_thread_state *inspector, struct scl_memory_object subject)
{
    if (inspector->subject_count == inspector->subject_capacity) {
        size_t capacity = 2 * inspector->subject_capacity + 4;
        struct scl_memory_object *grown = reallocarray(inspector->subjects - 1, capacity + 1, sizeof *grown);
        if (!grown)
            return NULL;
        inspector->subjects = grown + 1;
        inspector->subject_capacity = capacity;
    }
    subject.extent.object = inspector->subject_count;
    inspector->subjects[inspector->subject_count] = subject;
    return &inspector->subjects[inspector->subject_count++];
}

static const struct scl_memory_object *discover(struct scl_thread_state *inspector, uint64_t address, bool is_written,
                                                uint64_t granule_bytes)
{
    struct scl_launch_state *inspection = inspector->inspection;
    struct scl_memory_object subject;
    pthread_mutex_lock(&inspection->lock);
    bool exists = find_elsewhere(inspection, address, is_written, granule_bytes, &subject);
    if (exists)
        give_cells(inspection, &subject);
    pthread_mutex_unlock(&inspection->lock);
    return exists ? remember(inspector, subject) : NULL;
}

const struct scl_check_extent *scl_host_check_find(struct scl_check_item *shared, uint64_t address)
{
    struct scl_thread_state *inspector = ((struct scl_item *)shared)->inspector;
    const struct scl_checked_launch *launch = &inspector->inspection->launch;
    size_t ends_there = SIZE_MAX, host = SIZE_MAX;
    for (size_t i = 0; i < inspector->subject_count; i++) {
        const struct scl_memory_object *subject = &inspector->subjects[i];
        uint64_t offset = address - subject->extent.start;
        if (subject->extent.bytes == HOST_MEMORY.bytes)
            host = i;
        else if (subject->space != SCL_IN_PRIVATE && !subject->views && offset < subject->extent.bytes)
            return &subject->extent;
        else if (subject->space != SCL_IN_PRIVATE && !subject->views && offset == subject->extent.bytes && offset)
            ends_there = i;
    }
    const struct scl_worker *worker = inspector->worker;
    if (address < LEAST_ADDRESS || address - worker->stack.start < worker->stack.bytes ||
        address - (uintptr_t)worker->private_arena < worker->private_bytes)
        return &inspector->subjects[-1].extent;
    if (ends_there != SIZE_MAX)
        return &inspector->subjects[ends_there].extent;
    const struct scl_memory_object *found =
        discover(inspector, address, launch->tables->is_any_written, launch->tables->least_granule_bytes);
    if (!found && host != SIZE_MAX)
        found = &inspector->subjects[host];
    else if (!found && launch->may_reach_host_memory)
        found =
            remember(inspector, blank("the host's memory", "", SCL_IN_GLOBAL, HOST_MEMORY.start, HOST_MEMORY.bytes));
    return found ? &found->extent : &inspector->subjects[-1].extent;
}

const struct scl_memory_object *scl_memory_objects_find_image(struct scl_thread_state *inspector,
                                                              const struct scl_image_view *views)
{
    struct scl_launch_state *inspection = inspector->inspection;
    for (size_t i = inspection->launch.tables->object_count; i < inspector->subject_count; i++)
        if (inspector->subjects[i].views == views)
            return &inspector->subjects[i];
    const struct scl_kernel_info *info = inspection->launch.info;
    for (uint32_t i = 0; i < info->traits.parameter_count; i++) {
        cl_mem image = inspection->launch.arguments[i].memory;
        if (info->parameters[i].traits.kind != SCL_PARAMETER_IMAGE || scl_memory_view(image) != views)
            continue;
        struct scl_memory_object subject = of_memory(image);
        subject.name = info->parameters[i].name;
        subject.argument = (int)i;
        pthread_mutex_lock(&inspection->lock);
        subject.region = join_region(inspection, image, subject.extent, false, texel_granule(image));
        give_cells(inspection, &subject);
        pthread_mutex_unlock(&inspection->lock);
        return remember(inspector, subject);
    }
    /* A block has captured it. */
    struct scl_memory_object *found =
        (struct scl_memory_object *)discover(inspector, (uintptr_t)views->texels, true, 1);
    if (found)
        found->views = views;
    return found;
}
