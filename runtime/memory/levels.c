/* Lays out the levels of images. */
#include "runtime/memory/levels.h"

#include <sys/param.h>

void scl_levels_pack(struct scl_image_view *view)
{
    view->row_pitch = (uint64_t)view->width * scl_format_texel_bytes(view->format);
    view->slice_pitch = view->row_pitch * view->height;
}

uint32_t scl_levels_most(struct scl_image_view finest, cl_mem_object_type type)
{
    return 32 -
           (uint32_t)__builtin_clz(finest.width | finest.height | (type == CL_MEM_OBJECT_IMAGE3D ? finest.depth : 1));
}

size_t scl_levels_lay_out(struct scl_image_view finest, cl_mem_object_type type, struct scl_image_view *levels)
{
    size_t bytes = 0;
    struct scl_image_view level = finest;
    for (uint32_t i = 0; i < finest.level_count; i++) {
        if (levels) {
            levels[i] = level;
            levels[i].texels += bytes;
        }
        bytes += level.slice_pitch * level.depth;
        level.width = MAX(level.width / 2, 1);
        level.height = MAX(level.height / 2, 1);
        if (type == CL_MEM_OBJECT_IMAGE3D)
            level.depth = MAX(level.depth / 2, 1);
        scl_levels_pack(&level);
    }
    return bytes;
}
