/* An object's `call` is the one that made it, and after its last release, that one. Flags lie above the number. */
#include "runtime/check/application/handles.h"

#include "runtime/check/application/application.h"
#include "runtime/check/application/lock.h"
#include "runtime/check/application/region.h"
#include "runtime/check/checker.h"
#include "runtime/check/host_report.h"

#define CALL_MASK ((UINT32_C(1) << SCL_CALL_BITS) - 1)
#define IS_RELEASED (UINT32_C(1) << SCL_CALL_BITS)
#define IS_REPLIED (IS_RELEASED << 1)  /* Since its last release. */
#define WAS_REPLIED (IS_RELEASED << 2) /* Another thread may have released it between the query and a retain. */
#define IS_TRUSTED (IS_RELEASED << 3)

static const char *const nouns[SCL_KIND_COUNT] = {
    [SCL_KIND_CONTEXT] = "context", [SCL_KIND_QUEUE] = "queue",         [SCL_KIND_MEMORY] = "memory object",
    [SCL_KIND_SAMPLER] = "sampler", [SCL_KIND_PROGRAM] = "program",     [SCL_KIND_KERNEL] = "kernel",
    [SCL_KIND_EVENT] = "event",     [SCL_KIND_SEMAPHORE] = "semaphore", [SCL_KIND_COMMAND_BUFFER] = "command buffer"};

const char *scl_handles_noun(enum scl_kind kind)
{
    return nouns[kind];
}

static struct scl_object *find_object(void *handle)
{
    for (enum scl_kind kind = 0; scl_application_is_watched && kind < SCL_KIND_COUNT; kind++)
        if (nouns[kind] && scl_object_is(handle, kind))
            return handle;
    return NULL;
}

void scl_handles_create(void *handle, const char *name)
{
    struct scl_object *object = find_object(handle);
    if (!object)
        return;
    uint32_t call = scl_calls_capture(name, NULL);
    object->call = (object->call & IS_TRUSTED) | call;
    cl_mem memory = object->kind == SCL_KIND_MEMORY ? handle : NULL;
    if (!memory || !memory->shadow || memory->uses_svm)
        return;
    scl_application_lock();
    scl_region_from(memory->shadow)->owner.call = call;
    scl_application_unlock();
}

void scl_handles_reply(void *handle)
{
    struct scl_object *object = find_object(handle);
    if (object)
        object->call |= IS_REPLIED | WAS_REPLIED;
}

void scl_handles_trust(struct scl_object *object)
{
    if (scl_application_is_watched)
        object->call |= IS_TRUSTED;
}

uint32_t scl_handles_origin(const struct scl_object *object)
{
    return object->call & CALL_MASK;
}

static struct scl_host_bug describe(uint32_t state, const char *name, const char *kernel)
{
    return (struct scl_host_bug){SCL_BUG_LIFETIME, scl_calls_capture(name, kernel),
                                 .others = {{state & IS_RELEASED ? state & CALL_MASK : 0, "the last release"}}};
}

void scl_handles_use(const void *handle, enum scl_kind kind, const char *name)
{
    struct scl_object *object = (struct scl_object *)handle;
    if (!scl_application_is_watched || !nouns[kind] || !scl_object_has_been(handle, kind) ||
        scl_object_references(object) > 0)
        return;
    uint32_t state = object->call;
    bool retains = !strncmp(name, "clRetain", strlen("clRetain")), is_alive = scl_object_is(handle, kind);
    bool releases = !strncmp(name, "clRelease", strlen("clRelease"));
    /* Wrappers find a context again through what they made in it, and keep no note of how. */
    bool is_allowed =
        is_alive && !releases &&
        (state & (IS_REPLIED | IS_TRUSTED) || (retains && (state & WAS_REPLIED || kind == SCL_KIND_CONTEXT)));
    if (state & IS_RELEASED && !is_allowed) {
        struct scl_host_bug bug = describe(state, name, NULL);
        scl_host_report(&bug, "%s is given %s %s after its last release", name, kind == SCL_KIND_EVENT ? "an" : "a",
                        nouns[kind]);
    }
    if (retains && is_alive)
        object->call = (state & (WAS_REPLIED | IS_TRUSTED)) | scl_calls_capture(name, NULL);
}

void scl_handles_use_arguments(cl_kernel kernel, const char *name)
{
    const struct scl_kernel_info *info = kernel->info;
    for (uint32_t i = 0; scl_application_is_watched && i < info->traits.parameter_count; i++) {
        const struct scl_argument *argument = &kernel->arguments[i];
        const struct scl_object *object = argument->memory ? &argument->memory->object : NULL;
        bool is_replaced = object && object->serial != argument->serial;
        if (!object || (!is_replaced && (scl_object_references(object) > 0 ||
                                         (object->call & IS_REPLIED && scl_object_is(object, SCL_KIND_MEMORY)))))
            continue;
        struct scl_host_bug bug = describe(is_replaced ? 0 : object->call, name, info->name);
        scl_host_report(&bug,
                        "argument %u (%s) of kernel %s has been released, and a kernel does not keep its arguments", i,
                        info->parameters[i].name, info->name);
    }
}

void scl_handles_release(struct scl_object *object, const char *name)
{
    if (!scl_application_is_watched || !nouns[object->kind] || scl_object_references(object) != 1 ||
        !scl_checker_looks_for(SCL_BUG_LIFETIME))
        return;
    uint32_t call = scl_calls_capture(name, NULL), state = object->call;
    while (
        !atomic_compare_exchange_weak(&object->call, &state, (state & (WAS_REPLIED | IS_TRUSTED)) | IS_RELEASED | call))
        continue;
}
