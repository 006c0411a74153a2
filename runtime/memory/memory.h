/* Memory objects: buffers, sub-buffers and images. Device memory is host memory, shared by all the devices.
 *
 * `data` is valid and fixed from creation to destruction, so a command need only hold the object.
 */
#pragma once

#include "runtime/context.h"

struct _cl_mem {
    struct scl_object object;
    cl_context context; /* Held. */
    cl_mem_object_type type;
    cl_mem_flags flags; /* As given, with what a sub-buffer or a buffer's image inherits. */
    size_t bytes;
    char *data;              /* What kernels and commands use. A buffer's is aligned to SCL_MAX_ALIGNMENT. */
    struct scl_image *image; /* NULL for a buffer. */
};

/* The address of an image's struct scl_image_view, which lives as long as the image. */
const struct scl_image_view *scl_memory_view(cl_mem image);
