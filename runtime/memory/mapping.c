/* Keeps the lists of mappings. */
#include "runtime/memory/mapping.h"

#include "runtime/check/shadow.h"

#include <pthread.h>
#include <stdlib.h>

/* In the list of the object's root. */
struct record {
    struct scl_link link;
    struct scl_mapping mapping;
};

/* Guards every object's list. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void reset_lock(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

__attribute__((constructor)) static void init(void)
{
    pthread_atfork(NULL, NULL, reset_lock);
}

static struct scl_list *list_of(cl_mem memory)
{
    return &scl_memory_root(memory)->mappings;
}

static struct record *record_of(struct scl_link *link)
{
    return SCL_ELEMENT(link, struct record, link);
}

static bool conflict(const struct scl_mapping *a, const struct scl_mapping *b)
{
    const cl_map_flags writing = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;
    return (a->flags & writing) && (b->flags & writing) &&
           scl_rectangles_overlap(a->rectangle, a->extent, b->rectangle, b->extent);
}

cl_int scl_mapping_add(const struct scl_mapping *mapping)
{
    struct record *record = malloc(sizeof *record);
    if (!record)
        return CL_OUT_OF_HOST_MEMORY;
    record->mapping = *mapping;
    struct scl_list *list = list_of(mapping->memory);
    pthread_mutex_lock(&lock);
    struct scl_link *rival = list->first;
    while (rival && !conflict(mapping, &record_of(rival)->mapping))
        rival = rival->next;
    if (rival)
        free(record);
    else
        scl_list_append(list, &record->link);
    pthread_mutex_unlock(&lock);
    return rival ? CL_INVALID_OPERATION : CL_SUCCESS;
}

bool scl_mapping_remove(cl_mem memory, const void *pointer, struct scl_mapping *mapping)
{
    struct scl_list *list = list_of(memory);
    pthread_mutex_lock(&lock);
    struct scl_link *link = list->last;
    while (link &&
           (record_of(link)->mapping.memory != memory || scl_mapping_pointer(&record_of(link)->mapping) != pointer))
        link = link->previous;
    if (link)
        scl_list_remove(list, link);
    pthread_mutex_unlock(&lock);
    if (!link)
        return false;
    *mapping = record_of(link)->mapping;
    free(record_of(link));
    return true;
}

cl_uint scl_mapping_count(cl_mem memory)
{
    cl_uint count = 0;
    pthread_mutex_lock(&lock);
    for (struct scl_link *link = list_of(memory)->first; link; link = link->next)
        count += record_of(link)->mapping.memory == memory;
    pthread_mutex_unlock(&lock);
    return count;
}

void scl_mapping_discard_all(cl_mem memory)
{
    struct scl_list *list = list_of(memory);
    pthread_mutex_lock(&lock);
    for (struct scl_link *link = list->first, *next; link; link = next) {
        next = link->next;
        if (record_of(link)->mapping.memory == memory) {
            scl_list_remove(list, link);
            free(record_of(link));
        }
    }
    pthread_mutex_unlock(&lock);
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
    struct scl_command *copy = scl_transfer_create_copy(to_mirror ? mirror : data, to_mirror ? data : mirror,
                                                        needed ? mapping->extent : (struct scl_extent){0});
    return scl_shadow_follow_mapping(copy, mapping, to_mirror);
}

struct scl_command *scl_mapping_create_map(const struct scl_mapping *mapping)
{
    return create_copy(mapping, true, mapping->flags != CL_MAP_WRITE_INVALIDATE_REGION);
}

struct scl_command *scl_mapping_create_unmap(const struct scl_mapping *mapping)
{
    return create_copy(mapping, false, mapping->flags != CL_MAP_READ);
}
