/* Finds the texels of each read and write of an image, and takes them to the detectors. */
#include "runtime/check/detectors.h"
#include "runtime/check/memory_objects.h"

#include <math.h>

/* Devices weigh texels in fixed point, to which less than this is nothing. */
#define LEAST_WEIGHT (1.0 / 256)

/* The texels along one axis that an access takes: one, or the two that a linear filter blends. */
struct span {
    double at[2];
    unsigned count;
};

static struct span span_along(uint64_t flags, uint64_t sampler, double coordinate, double size)
{
    if (!(flags & SCL_SITE_HAS_REALS))
        return (struct span){{coordinate}, 1};
    if (sampler & SCL_SAMPLER_NORMALIZED)
        coordinate = (float)coordinate * (float)size;
    if (!(sampler & SCL_SAMPLER_LINEAR))
        return (struct span){{floor(coordinate)}, 1};
    double first = floor(coordinate - 0.5 + LEAST_WEIGHT);
    return (struct span){{first, first + 1}, coordinate - 0.5 - first > LEAST_WEIGHT ? 2 : 1};
}

/* Where the sampler's addressing leads an index. The border stays outside. */
static double address_along(uint64_t sampler, double at, double size)
{
    if (at >= 0 && at < size)
        return at;
    switch (sampler & SCL_SAMPLER_ADDRESSING) {
    case SCL_SAMPLER_CLAMP_TO_EDGE:
        return at < 0 ? 0 : size - 1;
    case SCL_SAMPLER_REPEAT:
        return at - floor(at / size) * size;
    case SCL_SAMPLER_MIRROR:
        at -= floor(at / (2 * size)) * 2 * size;
        return at < size ? at : 2 * size - 1 - at;
    default:
        return at;
    }
}

static void check_texel(struct scl_texel_access *texel, const struct scl_image_view *view)
{
    struct scl_access *access = &texel->access;
    const double *at = texel->at;
    if (!view || !(at[0] >= 0 && at[0] < view->width && at[1] >= 0 && at[1] < view->height && at[2] >= 0 &&
                   at[2] < view->depth)) {
        SCL_EACH_DETECTOR (detector, stray_texel)
            detector->stray_texel(texel);
        return;
    }
    access->bytes = scl_format_texel_bytes(view->format);
    access->address = (uintptr_t)view->texels + (uint64_t)at[2] * view->slice_pitch +
                      (uint64_t)at[1] * view->row_pitch + (uint64_t)at[0] * access->bytes;
    if (scl_detectors_check(access))
        SCL_EACH_DETECTOR (detector, texel)
            detector->texel(texel);
}

/* Takes the access's coordinates in `texel->at`. Returns the origin of a texel that is unset, or 0. */
static uint64_t check_texels(struct scl_texel_access *texel, const struct scl_image_view *view)
{
    uint64_t flags = texel->access.flags, origin = 0;
    const double sizes[] = {view->width, view->height, view->depth};
    struct span spans[3] = {span_along(flags, texel->sampler, texel->at[0], sizes[0]), {{0}, 1}, {{texel->at[2]}, 1}};
    if (flags & SCL_SITE_HAS_ROWS)
        spans[1] = span_along(flags, texel->sampler, texel->at[1], sizes[1]);
    if (flags & SCL_SITE_HAS_SLICES)
        spans[2] = span_along(flags, texel->sampler, texel->at[2], sizes[2]);
    else if (flags & SCL_SITE_HAS_LAYERS && flags & SCL_SITE_SAMPLES)
        spans[2].at[0] = fmin(fmax(rint(texel->at[2]), 0), sizes[2] - 1);
    for (unsigned z = 0; z < spans[2].count; z++)
        for (unsigned y = 0; y < spans[1].count; y++)
            for (unsigned x = 0; x < spans[0].count; x++) {
                const double at[] = {spans[0].at[x], spans[1].at[y], spans[2].at[z]};
                for (unsigned d = 0; d < 3; d++)
                    texel->at[d] = address_along(texel->sampler, at[d], sizes[d]);
                check_texel(texel, view);
                origin = origin ? origin : texel->origin;
            }
    return origin;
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
    if (level < image->views->level_count)
        return check_texels(&texel, &image->views[level]);
    check_texel(&texel, NULL);
    return 0;
}
