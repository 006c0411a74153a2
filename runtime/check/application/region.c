/* The life of regions, and the commands that need them. */
#include "runtime/check/application/region.h"

#include "runtime/check/application/lock.h"
#include "runtime/check/application/mapping.h"
#include "runtime/check/application/transfers.h"
#include "runtime/check/checker.h"
#include "runtime/check/host_report.h"
#include "runtime/device/mode.h"

enum { MOST_USERS = 256 };

static struct scl_list shared_regions; /* Live, and oldest first. */
static bool are_all_exposed;           /* No shared allocation has been made since. */

struct scl_region *scl_region_retain(struct scl_region *region)
{
    if (region)
        region->references++;
    return region;
}

void scl_region_release(struct scl_region *region)
{
    if (!region || --region->references)
        return;
    for (struct scl_link *link = region->windows.first, *next; link; link = next) {
        next = link->next;
        free(SCL_ELEMENT(link, struct scl_window, link));
    }
    scl_shadow_finish(&region->shadow);
    free(region);
}

struct scl_region *scl_region_at(const void *address)
{
    struct scl_shared shared;
    return scl_shared_find(address, &shared) && !shared.is_freed ? scl_region_from(shared.shadow) : NULL;
}

static struct scl_region *create(struct scl_shadow shadow, const char *noun, bool is_written)
{
    struct scl_region *region = malloc(sizeof *region);
    if (!region)
        return NULL;
    *region = (struct scl_region){
        shadow, 1, .owner = {noun, {(uintptr_t)shadow.data, (uintptr_t)shadow.data + shadow.bytes}, 0, 0}};
    if (scl_shadow_init(&region->shadow, is_written))
        return region;
    free(region);
    return NULL;
}

bool scl_region_attach(cl_mem memory, bool is_written)
{
    if (memory->parent || memory->type == CL_MEM_OBJECT_PIPE)
        return true;
    if (memory->uses_svm) {
        struct scl_region *shared = scl_region_retain(scl_region_at(memory->data));
        memory->shadow = shared ? &shared->shadow : NULL;
        return true;
    }
    struct scl_region *region = create((struct scl_shadow){memory->data, memory->mirror, memory->bytes, memory,
                                                           .is_lent = memory->flags & CL_MEM_USE_HOST_PTR},
                                       scl_memory_is_image(memory) ? "an image" : "a buffer", is_written);
    if (!region)
        return false;
    memory->shadow = &region->shadow;
    scl_application_lock();
    scl_mapping_watch_init(region);
    scl_application_unlock();
    return true;
}

/* Gives up all that needs the lock, so that the last reference can go without it. */
static void retire(struct scl_region *region)
{
    region->is_dead = true;
    scl_watch_stop(&region->watch);
    scl_mapping_watch_end(region);
    if (!region->shadow.is_lent)
        scl_transfers_forget(region->watch.bounds);
    scl_order_release_stamp(region->borrower);
    region->borrower = NULL;
    scl_history_clear(&region->history);
    while (region->user_count)
        scl_order_release_stamp(region->users[--region->user_count]);
    free((void *)region->users);
    for (struct scl_link *link = region->windows.first; link; link = link->next) {
        struct scl_window *window = SCL_ELEMENT(link, struct scl_window, link);
        scl_order_release_stamp(window->stamp);
        window->stamp = NULL;
    }
}

void scl_region_detach(cl_mem memory)
{
    struct scl_region *region = scl_region_from(memory->shadow);
    if (region && !memory->uses_svm) {
        scl_shadow_withdraw(&region->shadow);
        scl_application_lock();
        retire(region);
        scl_application_unlock();
    }
    scl_region_release(region);
}

bool scl_region_attach_shared(struct scl_shared *shared)
{
    bool is_svm = shared->type == SCL_SHARED_SVM, is_for_device = shared->type == CL_MEM_TYPE_DEVICE_INTEL;
    bool is_coarse = is_svm && !(shared->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER);
    bool has_atomics = is_svm && shared->flags & CL_MEM_SVM_ATOMICS;
    const char *noun = is_coarse                                ? "coarse-grained SVM"
                       : is_svm                                 ? "fine-grained SVM"
                       : is_for_device                          ? "device USM"
                       : shared->type == CL_MEM_TYPE_HOST_INTEL ? "host USM"
                                                                : "shared USM";
    /* With atomics, the host may write while a kernel runs. */
    struct scl_region *region = create(
        (struct scl_shadow){shared->start, shared->start, shared->bytes, .is_shared = !is_coarse && !is_for_device},
        noun, has_atomics || scl_mode()->new_memory == SCL_FILL_ZEROS);
    if (!region)
        return false;
    region->owner.call = shared->call;
    region->is_for_device = is_for_device;
    region->has_atomics = has_atomics;
    shared->shadow = &region->shadow;
    scl_application_lock();
    scl_list_append(&shared_regions, &region->in_shared);
    are_all_exposed = false;
    scl_mapping_watch_init(region);
    scl_application_unlock();
    return true;
}

void scl_region_retire_shared(struct scl_shadow *shadow)
{
    struct scl_region *region = scl_region_from(shadow);
    scl_application_lock();
    scl_list_remove(&shared_regions, &region->in_shared);
    retire(region);
    scl_application_unlock();
    scl_shadow_write_all(shadow);
}

void scl_region_detach_shared(struct scl_shadow *shadow)
{
    scl_region_release(scl_region_from(shadow));
}

struct scl_window *scl_region_add_window(struct scl_region *region, const struct scl_mapping *mapping,
                                         struct scl_stamp *stamp, uint32_t call)
{
    struct scl_window *window = region->is_dead ? NULL : malloc(sizeof *window);
    if (!window)
        return NULL;
    *window =
        (struct scl_window){.mapping = *mapping, .stamp = stamp ? scl_order_retain_stamp(stamp) : NULL, .call = call};
    scl_list_append(&region->windows, &window->link);
    region->map_call = call;
    region->window_count++;
    region->unopened_count += stamp != NULL;
    return window;
}

static bool can_close(const struct scl_window *window, cl_mem memory, const char *start)
{
    return !window->is_closing && window->mapping.rectangle.start == start && window->mapping.memory == memory;
}

struct scl_window *scl_region_claim_window(struct scl_region *region, cl_mem memory, const char *start)
{
    enum { FEW = 64 };
    struct scl_window *found = NULL;
    /* Applications unmap in the order of their maps, or in the reverse. Among many, either order must be quick. */
    for (struct scl_link *newer = region->windows.last, *older = region->windows.first; newer && !found;
         newer = newer->previous, older = older->next) {
        if (can_close(SCL_ELEMENT(newer, struct scl_window, link), memory, start))
            found = SCL_ELEMENT(newer, struct scl_window, link);
        else if (region->window_count > FEW && can_close(SCL_ELEMENT(older, struct scl_window, link), memory, start))
            found = SCL_ELEMENT(older, struct scl_window, link);
    }
    if (found)
        found->is_closing = true;
    return found;
}

void scl_region_remove_window(struct scl_region *region, struct scl_window *window)
{
    scl_list_remove(&region->windows, &window->link);
    region->window_count--;
    region->unopened_count -= window->stamp != NULL;
    scl_order_release_stamp(window->stamp);
    free(window);
}

uint32_t scl_region_find_map_call(const struct scl_region *region, struct scl_range range)
{
    for (struct scl_link *link = region->windows.last; link; link = link->previous) {
        const struct scl_window *window = SCL_ELEMENT(link, struct scl_window, link);
        if (scl_range_overlaps(scl_range_around(window->mapping.rectangle, window->mapping.extent), range))
            return window->call;
    }
    return region->map_call;
}

void scl_region_add_user(struct scl_region *region, const struct scl_node *node)
{
    if (!region->is_dead && region->shadow.is_lent) {
        scl_order_release_stamp(region->borrower);
        region->borrower = scl_order_retain_stamp(node->stamp);
    }
    if (region->is_dead || region->shadow.memory)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < region->user_count; i++) {
        struct scl_stamp *user = region->users[i];
        bool is_followed =
            node->is_on_spine && user->timeline == node->stamp->timeline && user->serial <= node->stamp->serial;
        if (is_followed || scl_order_is_past(user) || region->user_count - i + kept >= MOST_USERS)
            scl_order_release_stamp(user);
        else
            region->users[kept++] = user;
    }
    region->user_count = kept;
    if (kept == region->user_capacity) {
        void *grown = reallocarray((void *)region->users, 2 * kept + 1, sizeof(void *));
        if (!grown)
            return;
        region->users = (struct scl_stamp **)grown;
        region->user_capacity = 2 * kept + 1;
    }
    region->users[region->user_count++] = scl_order_retain_stamp(node->stamp);
}

void scl_region_check_free(struct scl_region *region, const struct scl_node *node, uint32_t call)
{
    for (size_t i = region->user_count; i-- > 0;) {
        const struct scl_stamp *user = region->users[i];
        if (node ? scl_order_precedes(user, node) : scl_order_is_known(user))
            continue;
        scl_host_report(&(struct scl_host_bug){SCL_BUG_LIFETIME, call,
                                               .others = {{user->call, "the command"},
                                                          {region->owner.call, "the memory was made here"}}},
                        "%s frees %s that a command may still need", scl_calls_find(call)->name, region->owner.noun);
        region->shadow.is_needed = scl_checker_looks_for(SCL_BUG_LIFETIME);
        return;
    }
}

bool scl_region_any_shared(void)
{
    return shared_regions.first;
}

void scl_region_visit_shared(void (*visit)(struct scl_region *, void *), void *argument)
{
    for (struct scl_link *link = shared_regions.first; link; link = link->next)
        visit(SCL_ELEMENT(link, struct scl_region, in_shared), argument);
}

static void expose(struct scl_region *region, void *unused)
{
    (void)unused;
    scl_shadow_write_all(&region->shadow);
}

void scl_region_expose_shared(void)
{
    if (!are_all_exposed)
        scl_region_visit_shared(expose, NULL);
    are_all_exposed = true;
}

void scl_region_abandon_shared(void)
{
    for (struct scl_link *link = shared_regions.first; link; link = link->next)
        SCL_ELEMENT(link, struct scl_region, in_shared)->is_dead = true;
    shared_regions = (struct scl_list){0};
}
