/* Finds the texel of each read and write of an image, and takes it to the detectors. */
#include "runtime/check/detectors.h"
#include "runtime/check/memory_objects.h"

#include <math.h>

/* Turns the coordinates into those of the nearest texel, and returns whether the image has it. */
static bool locate(uint64_t flags, const struct scl_image_view *view, uint64_t sampler, double at[3])
{
    const double sizes[] = {view->width, view->height, view->depth};
    bool is_inside = true;
    for (unsigned d = 0; d < 3; d++) {
        if (d == 2 && flags & SCL_SITE_HAS_LAYERS && flags & SCL_SITE_SAMPLES)
            at[d] = fmin(fmax(rint(at[d]), 0), sizes[d] - 1);
        else if (flags & SCL_SITE_HAS_REALS)
            at[d] = floor(sampler & SCL_TEXEL_NORMALIZED ? at[d] * sizes[d] : at[d]);
        is_inside &= at[d] >= 0 && at[d] < sizes[d];
    }
    return is_inside;
}

uint64_t scl_host_check_image(struct scl_check_item *shared, uint64_t site, const void *views, uint64_t sampler,
                              uint64_t level, uint64_t x, uint64_t y, uint64_t z, uint64_t digest,
                              uint64_t unset_channels, uint64_t origin)
{
    struct scl_item_state *item = (struct scl_item_state *)shared;
    const struct scl_memory_object *image = scl_memory_objects_find_image(item->thread, views);
    if (!image)
        return 0;
    struct scl_texel_access texel;
    struct scl_access *access = &texel.access;
    *access = (struct scl_access){
        item,           site, item->thread->sites[site].flags, image, {image->extent.start, image->extent.bytes},
        .value = digest};
    texel.sampler = sampler;
    texel.level = level;
    memcpy(texel.at, (uint64_t[]){x, y, z}, sizeof texel.at);
    texel.unset_channels = unset_channels;
    texel.origin = origin;
    if (level >= image->views->level_count || !locate(access->flags, &image->views[level], sampler, texel.at)) {
        SCL_EACH_DETECTOR (detector, stray_texel)
            detector->stray_texel(&texel);
        return 0;
    }
    const struct scl_image_view *view = &image->views[level];
    access->bytes = scl_format_texel_bytes(view->format);
    access->address = (uintptr_t)view->texels + (uint64_t)texel.at[2] * view->slice_pitch +
                      (uint64_t)texel.at[1] * view->row_pitch + (uint64_t)texel.at[0] * access->bytes;
    if (!scl_detectors_check(access))
        return 0;
    SCL_EACH_DETECTOR (detector, texel)
        detector->texel(&texel);
    return texel.origin;
}
