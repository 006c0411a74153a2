/* Memory objects: buffers, sub-buffers, images and pipes. Device memory is host memory, shared by all the devices.
 *
 * An object is constant once made, apart from its mappings and its destructors, so a command need only hold it.
 */
#pragma once

#include "abi/image.h"
#include "runtime/base/fork.h"
#include "runtime/base/list.h"
#include "runtime/context/context.h"
#include "runtime/storage/storage.h"

struct _cl_mem {
    struct scl_object object;
    cl_context context; /* Held. */
    cl_mem parent;      /* Held. The object whose bytes a sub-buffer or an image uses, or NULL. */
    cl_mem_object_type type;
    cl_mem_flags flags; /* As given, with what is inherited from the parent. */
    bool uses_svm;      /* Its bytes are those of a shared allocation. */
    bool has_address;   /* The application may ask for its address, and hand that to kernels. */
    size_t offset;      /* In the parent. */
    size_t bytes;
    char *data; /* What kernels and commands use. A buffer's is aligned to SCL_MAX_ALIGNMENT, unless it uses SVM. */
    /* What mappings point into, with the same layout: `data` itself wherever possible, else a copy that mapping and
     * unmapping keep up. With CL_MEM_USE_HOST_PTR it is the application's memory. */
    char *mirror;
    struct scl_storage data_storage, mirror_storage; /* Empty where those are not the object's own. */
    struct scl_image_view view;                      /* Only for an image: its finest level. */
    struct scl_image_view *levels;                   /* Owned. Every level of a mipmapped image, else NULL. */
    cl_uint mip_levels;                              /* As given. */
    struct scl_properties properties;
    struct scl_mappings *mappings; /* Owned, or NULL. runtime/memory/mapping.c locks it. */
    struct scl_destructors destructors;
    struct scl_shadow *shadow; /* It belongs to the observer of runtime/memory/observer.h. */
};

/* What to make. For an image, `view` lacks only its texels, and has the pitches of `host_pointer` or in `parent`, if
 * there is either. */
struct scl_memory_request {
    cl_context context;
    cl_mem parent;
    cl_mem_object_type type;
    cl_mem_flags flags;
    bool uses_svm, has_address;
    size_t offset;
    size_t bytes; /* Of a buffer. */
    void *host_pointer;
    struct scl_image_view view;
    cl_uint mip_levels;
    struct scl_properties properties;
};

/* Returns NULL without memory. If it was the object's bytes that could not be had, `*failure` says why; else it is
 * NULL. */
cl_mem scl_memory_create(const struct scl_memory_request *request, const char **failure);

/* Counts bytes against the device's memory, and returns whether they fit. They count either way, until refunded. */
bool scl_memory_charge(size_t bytes);
void scl_memory_refund(size_t bytes);

static inline bool scl_memory_is_image(cl_mem memory)
{
    return memory->type != CL_MEM_OBJECT_BUFFER && memory->type != CL_MEM_OBJECT_PIPE;
}

/* The object that owns the bytes. */
cl_mem scl_memory_root(cl_mem memory);

/* The views of an image's levels, which live as long as the image. */
static inline const struct scl_image_view *scl_memory_view(cl_mem image)
{
    return image->levels ? image->levels : &image->view;
}

extern const struct scl_fork_handlers scl_memory_fork_handlers;
