/* Pairs the signals of semaphores with their waits. */
#include "runtime/schedule/semaphore.h"

#include "runtime/schedule/scheduler.h"

#include <stdlib.h>

/* One command's use of one semaphore. */
struct use {
    struct scl_link link;
    cl_event event; /* Held, once it has been submitted. */
    cl_uint index;  /* Of the semaphore, among the command's. */
};

struct operation {
    struct scl_command command;
    int change;
    cl_uint count;
    cl_semaphore_khr semaphores[]; /* Held. */
};

static struct use *take_first(struct scl_list *uses)
{
    struct scl_link *link = uses->first;
    scl_list_remove(uses, link);
    return SCL_ELEMENT(link, struct use, link);
}

static void destroy_uses(struct scl_list *uses)
{
    for (struct scl_link *link = uses->first, *next; link; link = next) {
        struct use *use = SCL_ELEMENT(link, struct use, link);
        next = link->next;
        if (use->event)
            scl_object_drop(&use->event->object);
        free(use);
    }
}

static void destroy_semaphore(struct scl_object *object)
{
    cl_semaphore_khr semaphore = (cl_semaphore_khr)object;
    destroy_uses(&semaphore->unpaired);
    scl_properties_free(semaphore->properties);
    scl_object_drop(&semaphore->context->object);
}

cl_semaphore_khr scl_semaphore_create(cl_context context, cl_device_id device, struct scl_properties properties)
{
    cl_semaphore_khr semaphore = scl_object_create(SCL_KIND_SEMAPHORE, sizeof *semaphore, destroy_semaphore);
    if (!semaphore)
        return NULL;
    scl_object_hold(&context->object);
    semaphore->context = context;
    semaphore->device = device;
    if (scl_properties_copy(&semaphore->properties, properties))
        return semaphore;
    scl_object_release(&semaphore->object);
    return NULL;
}

static void finish(struct scl_command *command, cl_int status)
{
    struct operation *operation = (struct operation *)command;
    for (cl_uint i = 0; i < operation->count; i++) {
        /* One that failed in its queue has still been paired. */
        if (status != CL_OUT_OF_HOST_MEMORY)
            operation->semaphores[i]->level += operation->change;
        scl_object_drop(&operation->semaphores[i]->object);
    }
    free(operation);
}

static struct scl_command *create_operation(int change, cl_uint count, const cl_semaphore_khr *semaphores)
{
    static const struct scl_command_hooks hooks = {.finish = finish};
    struct operation *operation = malloc(sizeof *operation + count * sizeof(cl_semaphore_khr));
    if (!operation)
        return NULL;
    *operation = (struct operation){{.hooks = &hooks}, change, count};
    for (cl_uint i = 0; i < count; i++) {
        operation->semaphores[i] = semaphores[i];
        scl_object_hold(&semaphores[i]->object);
    }
    return &operation->command;
}

static bool create_uses(struct scl_list *uses, cl_uint count)
{
    for (cl_uint i = 0; i < count; i++) {
        struct use *use = malloc(sizeof *use);
        if (!use)
            return false;
        *use = (struct use){.index = i};
        scl_list_append(uses, &use->link);
    }
    return true;
}

/* Requires the scheduler's lock, under which no event can be dropped: uses that are done with go to `spent`. */
static void pair(cl_semaphore_khr semaphore, struct use *use, struct scl_list *spent)
{
    struct scl_link *oldest = semaphore->unpaired.first;
    if (!oldest || SCL_ELEMENT(oldest, struct use, link)->event->type == use->event->type) {
        scl_list_append(&semaphore->unpaired, &use->link);
        return;
    }
    struct use *other = take_first(&semaphore->unpaired);
    const struct use *wait = use->event->type == CL_COMMAND_SEMAPHORE_WAIT_KHR ? use : other;
    scl_event_follow(wait->event, wait->index, wait == use ? other->event : use->event);
    scl_list_append(spent, &use->link);
    scl_list_append(spent, &other->link);
}

cl_event scl_semaphore_submit(struct scl_submission submission, cl_uint count, const cl_semaphore_khr *semaphores)
{
    bool waits = submission.type == CL_COMMAND_SEMAPHORE_WAIT_KHR;
    struct scl_list uses = {0}, spent = {0};
    submission.command = create_uses(&uses, count) ? create_operation(waits ? -1 : 1, count, semaphores) : NULL;
    submission.held = true;
    submission.late_count = waits ? count : 0;
    cl_event event = submission.command ? scl_event_submit(&submission) : NULL;
    if (!event) {
        destroy_uses(&uses);
        return NULL;
    }
    scl_scheduler_lock();
    while (uses.first) {
        struct use *use = take_first(&uses);
        use->event = event;
        scl_object_hold(&event->object);
        pair(semaphores[use->index], use, &spent);
    }
    scl_scheduler_unlock();
    destroy_uses(&spent);
    scl_object_drop(&event->object);
    return event;
}
