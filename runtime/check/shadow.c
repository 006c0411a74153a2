/* Keeps the shadows of memory objects. */
#include "runtime/check/shadow.h"

#include "runtime/check/checker.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>

struct scl_shadow {
    struct scl_link link;
    cl_mem memory;
    char *bits;                                     /* Its pages are only touched where something is or was unset. */
    enum { ALL_SET, ALL_UNSET, SPELLED_OUT } state; /* In the first two, `bits` is zeros. */
    size_t set_bytes; /* When it is spelled out, so many from the start are known to be set. */
    struct scl_list mappings;
};

/* The command of a map or an unmap, and after a map completes, the record of that. */
struct follower {
    struct scl_command command, *inner;
    struct scl_mapping mapping;
    bool begins;
    struct scl_link link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Guards the list, and each one's state and mappings. */
static struct scl_list shadows;

static void reset(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    shadows = (struct scl_list){0};
}

const struct scl_fork_handlers scl_shadow_fork_handlers = {.in_child = reset};

bool scl_shadow_attach(cl_mem memory, bool is_written)
{
    if (!scl_checker_kinds() || memory->parent || memory->type == CL_MEM_OBJECT_PIPE)
        return true;
    struct scl_shadow *shadow = malloc(sizeof *shadow);
    char *bits =
        shadow ? mmap(NULL, memory->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
               : MAP_FAILED;
    if (bits == MAP_FAILED) {
        free(shadow);
        return false;
    }
    *shadow = (struct scl_shadow){.memory = memory, .bits = bits, .state = is_written ? ALL_SET : ALL_UNSET};
    memory->shadow = shadow;
    pthread_mutex_lock(&lock);
    scl_list_append(&shadows, &shadow->link);
    pthread_mutex_unlock(&lock);
    return true;
}

void scl_shadow_detach(cl_mem memory)
{
    struct scl_shadow *shadow = memory->shadow;
    if (!shadow)
        return;
    pthread_mutex_lock(&lock);
    scl_list_remove(&shadows, &shadow->link);
    pthread_mutex_unlock(&lock);
    for (struct scl_link *link = shadow->mappings.first, *next; link; link = next) {
        next = link->next;
        free(SCL_ELEMENT(link, struct follower, link));
    }
    munmap(shadow->bits, memory->bytes);
    free(shadow);
}

static struct scl_shadow *shadow_of(cl_mem memory)
{
    return memory ? scl_memory_root(memory)->shadow : NULL;
}

static void spell_out(struct scl_shadow *shadow)
{
    if (shadow->state == ALL_UNSET)
        memset(shadow->bits, -1, shadow->memory->bytes);
    shadow->state = SPELLED_OUT;
}

uint64_t scl_shadow_open(cl_mem memory)
{
    struct scl_shadow *shadow = shadow_of(memory);
    if (!shadow)
        return 0;
    pthread_mutex_lock(&lock);
    if (shadow->state != ALL_SET) /* No kernel unsets global memory. */
        spell_out(shadow);
    pthread_mutex_unlock(&lock);
    return (uintptr_t)shadow->bits - (uintptr_t)shadow->memory->data;
}

uint64_t scl_shadow_end_of_set(cl_mem memory)
{
    static const char zeros[4096];
    struct scl_shadow *shadow = shadow_of(memory);
    if (!shadow)
        return 0;
    size_t bytes = shadow->memory->bytes;
    pthread_mutex_lock(&lock);
    for (size_t step = sizeof zeros; shadow->state == SPELLED_OUT && step; step /= 8)
        while (bytes - shadow->set_bytes >= step && !memcmp(shadow->bits + shadow->set_bytes, zeros, step))
            shadow->set_bytes += step;
    bytes = shadow->state == ALL_SET ? bytes : shadow->set_bytes;
    pthread_mutex_unlock(&lock);
    return (uintptr_t)shadow->memory->data + bytes;
}

static struct scl_rectangle in_shadow(const struct scl_shadow *shadow, struct scl_rectangle rectangle)
{
    rectangle.start = shadow->bits + (rectangle.start - shadow->memory->data);
    return rectangle;
}

void scl_shadow_write(struct scl_place to, struct scl_place from, struct scl_extent extent)
{
    struct scl_shadow *target = shadow_of(to.memory), *source = shadow_of(from.memory);
    size_t bytes = scl_extent_bytes(extent);
    if (!target || bytes == 0)
        return;
    pthread_mutex_lock(&lock);
    if (source && source->state != ALL_SET) {
        spell_out(source);
        spell_out(target);
        target->set_bytes = MIN(target->set_bytes, (size_t)(to.rectangle.start - target->memory->data));
        scl_rectangle_copy(in_shadow(target, to.rectangle), in_shadow(source, from.rectangle), extent, 0, bytes);
    } else if (bytes == target->memory->bytes) {
        if (target->state == SPELLED_OUT)
            madvise(target->bits, bytes, MADV_DONTNEED);
        target->state = ALL_SET;
    } else if (target->state != ALL_SET) {
        spell_out(target);
        scl_rectangle_fill(in_shadow(target, to.rectangle), extent, 0, bytes, "", 1);
    }
    pthread_mutex_unlock(&lock);
}

void scl_shadow_write_all(cl_mem memory)
{
    struct scl_extent extent = {memory->bytes, 1, 1};
    scl_shadow_write((struct scl_place){memory, scl_rectangle_packed(memory->data, extent)}, (struct scl_place){0},
                     extent);
}

void scl_shadow_restore(cl_mem memory, const void *bits)
{
    struct scl_shadow *shadow = memory->shadow;
    if (!shadow)
        return;
    pthread_mutex_lock(&lock);
    memcpy(shadow->bits, bits, memory->bytes);
    shadow->state = SPELLED_OUT;
    shadow->set_bytes = 0;
    pthread_mutex_unlock(&lock);
}

static cl_int run_inner(struct scl_command *command, uint64_t first, uint64_t count)
{
    struct scl_command *inner = ((struct follower *)command)->inner;
    return inner->hooks->run(inner, first, count);
}

static bool end_if_same(struct scl_shadow *shadow, struct scl_link *link, const struct scl_mapping *mapping)
{
    struct follower *map = SCL_ELEMENT(link, struct follower, link);
    if (map->mapping.rectangle.start != mapping->rectangle.start || map->mapping.flags != mapping->flags)
        return false;
    scl_list_remove(&shadow->mappings, link);
    free(map);
    return true;
}

/* Applications unmap in the order of their maps, or in the reverse. */
static void end_mapping(struct scl_shadow *shadow, const struct scl_mapping *mapping)
{
    struct scl_link *newer = shadow->mappings.last, *older = shadow->mappings.first;
    while (newer && !end_if_same(shadow, newer, mapping) && !end_if_same(shadow, older, mapping)) {
        newer = newer->previous;
        older = older->next;
    }
}

static void finish_following(struct scl_command *command, cl_int status)
{
    struct follower *follower = (struct follower *)command;
    struct scl_command *inner = follower->inner;
    const struct scl_mapping *mapping = &follower->mapping;
    struct scl_shadow *shadow = shadow_of(mapping->memory);
    bool is_kept = follower->begins && status == CL_COMPLETE;
    if (is_kept && mapping->flags != CL_MAP_READ)
        scl_shadow_write((struct scl_place){mapping->memory, mapping->rectangle}, (struct scl_place){0},
                         mapping->extent);
    pthread_mutex_lock(&lock);
    if (is_kept)
        scl_list_append(&shadow->mappings, &follower->link);
    else if (!follower->begins)
        end_mapping(shadow, mapping);
    pthread_mutex_unlock(&lock);
    if (!is_kept)
        free(follower);
    inner->hooks->finish(inner, status);
}

struct scl_command *scl_shadow_follow_mapping(struct scl_command *command, const struct scl_mapping *mapping,
                                              bool begins)
{
    static const struct scl_command_hooks hooks = {.run = run_inner, .finish = finish_following};
    if (!command || !shadow_of(mapping->memory))
        return command;
    struct follower *follower = malloc(sizeof *follower);
    if (!follower) {
        command->hooks->finish(command, CL_OUT_OF_HOST_MEMORY);
        return NULL;
    }
    *follower = (struct follower){*command, command, *mapping, .begins = begins};
    follower->command.hooks = &hooks;
    return &follower->command;
}

size_t scl_shadow_list_mappings(cl_mem memory, struct scl_mapping *mappings, size_t most)
{
    struct scl_shadow *shadow = shadow_of(memory);
    size_t count = 0;
    pthread_mutex_lock(&lock);
    for (struct scl_link *link = shadow ? shadow->mappings.first : NULL; link && count < most; link = link->next)
        mappings[count++] = SCL_ELEMENT(link, struct follower, link)->mapping;
    pthread_mutex_unlock(&lock);
    return count;
}

cl_mem scl_shadow_hold_at(uint64_t address)
{
    cl_mem found = NULL;
    pthread_mutex_lock(&lock);
    for (struct scl_link *link = shadows.first; link; link = link->next) {
        cl_mem memory = SCL_ELEMENT(link, struct scl_shadow, link)->memory;
        uint64_t offset = address - (uintptr_t)memory->data;
        if (offset < memory->bytes || (offset == memory->bytes && !found))
            found = memory;
    }
    bool is_held = found && scl_object_try_hold(&found->object, found->object.serial);
    pthread_mutex_unlock(&lock);
    return is_held ? found : NULL;
}
