/* Keeps the records of mappings. */
#include "runtime/memory/mapping.h"

#include "runtime/memory/occupancy.h"
#include "runtime/memory/use.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

struct record {
    const void *pointer;  /* First, so that a pointer alone can be looked up. */
    struct record *older; /* Another mapping of the object at the same pointer, or NULL. */
    struct scl_mapping mapping;
    struct scl_occupant written; /* In the root's set, if the mapping is for writing. */
};

struct scl_mappings {
    void *tree; /* The object's newest record for each pointer. */
    cl_uint count;
    struct scl_occupancy written; /* Only in a root: what is mapped for writing through any object with its bytes. */
};

/* Guards every object's mappings. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void reset_lock(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

const struct scl_fork_handlers scl_mapping_fork_handlers = {.in_child = reset_lock};

static int compare(const void *left, const void *right)
{
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    return (a > b) - (a < b);
}

static bool writes(const struct record *record)
{
    return record->mapping.flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION);
}

static bool prepare(cl_mem memory)
{
    if (!memory->mappings)
        memory->mappings = calloc(1, sizeof *memory->mappings);
    return memory->mappings;
}

static void vacate(struct record *record)
{
    if (writes(record))
        scl_occupancy_remove(&scl_memory_root(record->mapping.memory)->mappings->written, &record->written);
}

static cl_int add(struct record *record)
{
    cl_mem memory = record->mapping.memory, root = scl_memory_root(memory);
    if (!prepare(memory) || !prepare(root))
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = writes(record) ? scl_occupancy_add(&root->mappings->written, &record->written) : CL_SUCCESS;
    if (status != CL_SUCCESS)
        return status;
    struct record **newest = (struct record **)tsearch(record, &memory->mappings->tree, compare);
    if (!newest) {
        vacate(record);
        return CL_OUT_OF_HOST_MEMORY;
    }
    record->older = *newest == record ? NULL : *newest;
    *newest = record;
    memory->mappings->count++;
    return CL_SUCCESS;
}

cl_int scl_mapping_add(const struct scl_mapping *mapping)
{
    struct record *record = malloc(sizeof *record);
    if (!record)
        return CL_OUT_OF_HOST_MEMORY;
    *record = (struct record){scl_mapping_pointer(mapping), .mapping = *mapping,
                              .written = {.rectangle = mapping->rectangle, .extent = mapping->extent}};
    pthread_mutex_lock(&lock);
    cl_int status = add(record);
    pthread_mutex_unlock(&lock);
    if (status != CL_SUCCESS)
        free(record);
    return status;
}

bool scl_mapping_remove(cl_mem memory, const void *pointer, struct scl_mapping *mapping)
{
    pthread_mutex_lock(&lock);
    struct scl_mappings *mappings = memory->mappings;
    struct record **newest = mappings ? (struct record **)tfind((void *)&pointer, &mappings->tree, compare) : NULL;
    struct record *record = newest ? *newest : NULL;
    if (record) {
        if (record->older)
            *newest = record->older;
        else
            tdelete(record, &mappings->tree, compare);
        mappings->count--;
        vacate(record);
        *mapping = record->mapping;
    }
    pthread_mutex_unlock(&lock);
    if (!record)
        return false;
    free(record);
    return true;
}

cl_uint scl_mapping_count(cl_mem memory)
{
    pthread_mutex_lock(&lock);
    cl_uint count = memory->mappings ? memory->mappings->count : 0;
    pthread_mutex_unlock(&lock);
    return count;
}

static void discard(void *newest)
{
    for (struct record *record = newest, *older; record; record = older) {
        older = record->older;
        vacate(record);
        free(record);
    }
}

void scl_mapping_discard_all(cl_mem memory)
{
    if (!memory->mappings)
        return;
    pthread_mutex_lock(&lock);
    tdestroy(memory->mappings->tree, discard);
    pthread_mutex_unlock(&lock);
    free(memory->mappings);
}

void *scl_mapping_pointer(const struct scl_mapping *mapping)
{
    return mapping->memory->mirror + (mapping->rectangle.start - mapping->memory->data);
}

static struct scl_command *create_copy(const struct scl_mapping *mapping, bool to_mirror, bool needed)
{
    struct scl_place data = {mapping->memory, mapping->rectangle}, mirror = {NULL, mapping->rectangle};
    mirror.rectangle.start = scl_mapping_pointer(mapping);
    needed = needed && mirror.rectangle.start != data.rectangle.start;
    struct scl_extent extent = needed ? mapping->extent : (struct scl_extent){0};
    /* The application's memory may be read-only, as long as nothing has changed the object. */
    struct scl_command *copy = !to_mirror ? scl_transfer_create_copy(data, mirror, extent)
                               : scl_memory_root(mapping->memory)->flags & CL_MEM_USE_HOST_PTR
                                   ? scl_transfer_create_update(mirror, data, extent)
                                   : scl_transfer_create_copy(mirror, data, extent);
    return scl_transfer_explain(
        copy, &(struct scl_use){to_mirror ? SCL_USE_MAPS : SCL_USE_UNMAPS, data, mapping->extent, mapping->flags});
}

struct scl_command *scl_mapping_create_map(const struct scl_mapping *mapping)
{
    return create_copy(mapping, true, mapping->flags != CL_MAP_WRITE_INVALIDATE_REGION);
}

struct scl_command *scl_mapping_create_unmap(const struct scl_mapping *mapping)
{
    return create_copy(mapping, false, mapping->flags != CL_MAP_READ);
}

struct scl_command *scl_mapping_create_for_svm(struct scl_place place, size_t bytes, cl_map_flags flags, bool is_map)
{
    return scl_transfer_explain(scl_transfer_create_copy(place, place, (struct scl_extent){0}),
                                &(struct scl_use){is_map ? SCL_USE_MAPS : SCL_USE_UNMAPS, place, {bytes, 1, 1}, flags});
}
