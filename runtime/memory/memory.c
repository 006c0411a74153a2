/* Makes memory objects, and decides where their bytes live. */
#include "runtime/memory/memory.h"

#include "abi/kernel.h"
#include "runtime/base/clock.h"
#include "runtime/base/settings.h"
#include "runtime/device/mode.h"
#include "runtime/diagnose/profiler/accounts.h"
#include "runtime/memory/levels.h"
#include "runtime/memory/mapping.h"
#include "runtime/memory/observer.h"

#include <stdlib.h>

const struct scl_memory_observer *scl_memory_observer;

/* What the objects that exist count against the device's memory. Atomic additions only. */
static _Atomic uint64_t used_bytes;

/* A child cannot release what it inherits, so that must not count. */
static void forget_in_child(void)
{
    used_bytes = 0;
}

const struct scl_fork_handlers scl_memory_fork_handlers = {.in_child = forget_in_child};

bool scl_memory_charge(size_t bytes)
{
    return atomic_fetch_add(&used_bytes, bytes) + bytes <= scl_profile()->limits.global_bytes;
}

void scl_memory_refund(size_t bytes)
{
    used_bytes -= bytes;
}

static void destroy_memory(struct scl_object *object)
{
    cl_mem memory = (cl_mem)object;
    if (scl_memory_observer)
        scl_memory_observer->destroyed(memory);
    scl_mapping_discard_all(memory);
    free(memory->levels);
    scl_storage_finish(&memory->data_storage);
    scl_storage_finish(&memory->mirror_storage);
    if (!memory->parent)
        scl_memory_refund(memory->uses_svm ? 0 : memory->bytes);
    for (struct scl_destructor destructor; scl_destructors_pop(&memory->destructors, &destructor);)
        ((void(CL_CALLBACK *)(cl_mem, void *))destructor.function)(memory, destructor.user_data);
    scl_properties_free(memory->properties);
    if (memory->parent)
        scl_object_drop(&memory->parent->object);
    scl_object_drop(&memory->context->object);
}

static bool is_told_to_fail(void)
{
    static _Atomic uint64_t allocation_count;
    unsigned failing = scl_settings()->fail_alloc;
    return failing && ++allocation_count == failing;
}

static bool can_share(cl_mem memory, const void *host_pointer)
{
    bool aligned = scl_memory_is_image(memory) || (uintptr_t)host_pointer % SCL_MAX_ALIGNMENT == 0;
    return aligned && !scl_profile()->separate_memory;
}

/* Returns NULL, or why it failed. */
static const char *allocate(cl_mem memory, void *host_pointer)
{
    const struct scl_profile *profile = scl_profile();
    bool fits = scl_memory_charge(memory->bytes);
    if (is_told_to_fail())
        return "SOFTCL_FAIL_ALLOC names this allocation";
    if (!fits || memory->bytes > profile->limits.allocation_bytes)
        return "the object exceeds CL_DEVICE_MAX_MEM_ALLOC_SIZE, or what is left of CL_DEVICE_GLOBAL_MEM_SIZE";
    bool uses_host = memory->flags & CL_MEM_USE_HOST_PTR;
    if (uses_host && can_share(memory, host_pointer)) {
        memory->data = memory->mirror = host_pointer;
        return NULL;
    }
    memory->data = scl_storage_init(&memory->data_storage, memory->bytes, false);
    if (uses_host)
        memory->mirror = host_pointer;
    else if (profile->separate_memory)
        memory->mirror = scl_storage_init(&memory->mirror_storage, memory->bytes, false);
    else
        memory->mirror = memory->data;
    return memory->data && memory->mirror ? NULL : "the system has no memory left for the object";
}

/* An image keeps the application's pitches only when it keeps its memory. */
static void lay_out_image(cl_mem image)
{
    if (!(image->flags & CL_MEM_USE_HOST_PTR) && !image->parent)
        scl_levels_pack(&image->view);
    image->bytes = scl_levels_lay_out(image->view, image->type, NULL);
}

static bool list_levels(cl_mem memory)
{
    memory->view.texels = memory->data;
    if (memory->view.level_count < 2)
        return true;
    memory->levels = calloc(memory->view.level_count, sizeof *memory->levels);
    if (memory->levels)
        scl_levels_lay_out(memory->view, memory->type, memory->levels);
    return memory->levels != NULL;
}

static void copy_in(cl_mem memory, const struct scl_memory_request *request)
{
    const struct scl_image_view *view = &memory->view;
    struct scl_extent extent = {memory->bytes, 1, 1};
    if (scl_memory_is_image(memory))
        extent =
            (struct scl_extent){(size_t)view->width * scl_format_texel_bytes(view->format), view->height, view->depth};
    struct scl_rectangle to = {memory->data, view->row_pitch, view->slice_pitch};
    struct scl_rectangle from = {request->host_pointer, request->view.row_pitch, request->view.slice_pitch};
    uint64_t start_ns = scl_profiler ? scl_clock_now_ns() : 0;
    scl_rectangle_copy(to, from, extent, 0, scl_extent_bytes(extent));
    if (scl_profiler)
        scl_accounts_add(scl_accounts_find(SCL_ACCOUNT_TRANSFER, "COPY_HOST_PTR"), scl_clock_now_ns() - start_ns);
}

static const char *find_bytes(cl_mem memory, const struct scl_memory_request *request)
{
    if (memory->parent) {
        memory->data = memory->parent->data + memory->offset;
        memory->mirror = memory->parent->mirror + memory->offset;
        return NULL;
    }
    if (memory->uses_svm) {
        memory->data = memory->mirror = request->host_pointer;
        return NULL;
    }
    const char *failure = allocate(memory, request->host_pointer);
    if (!failure && request->host_pointer && request->host_pointer != memory->data)
        copy_in(memory, request);
    return failure;
}

cl_mem scl_memory_create(const struct scl_memory_request *request, const char **failure)
{
    *failure = NULL;
    cl_mem memory = scl_object_create(SCL_KIND_MEMORY, sizeof *memory, destroy_memory);
    if (!memory)
        return NULL;
    memory->context = request->context;
    scl_object_hold(&memory->context->object);
    memory->parent = request->parent;
    if (memory->parent)
        scl_object_hold(&memory->parent->object);
    memory->type = request->type;
    memory->flags = request->flags;
    memory->uses_svm = request->parent ? request->parent->uses_svm : request->uses_svm;
    memory->has_address = request->parent ? request->parent->has_address : request->has_address;
    memory->offset = request->offset;
    memory->bytes = request->bytes;
    memory->view = request->view;
    memory->mip_levels = request->mip_levels;
    if (scl_memory_is_image(memory))
        lay_out_image(memory);
    *failure = find_bytes(memory, request);
    bool is_written = request->host_pointer || scl_mode()->new_memory == SCL_FILL_ZEROS;
    if (!*failure && list_levels(memory) &&
        (!scl_memory_observer || scl_memory_observer->created(memory, is_written)) &&
        scl_properties_copy(&memory->properties, request->properties))
        return memory;
    scl_object_release(&memory->object);
    return NULL;
}

cl_mem scl_memory_root(cl_mem memory)
{
    while (memory->parent)
        memory = memory->parent;
    return memory;
}
