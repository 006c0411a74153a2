/* Checks reads and writes of images. */
#include "runtime/check/state.h"

#include <math.h>
#include <stdio.h>

/* OpenCL C's bits of a sampler. */
enum { NORMALIZED = 1, ADDRESSING = 14, ADDRESS_NONE = 0 };

/* The colour's components that the format keeps. */
static uint64_t stored_channels(uint32_t format)
{
    uint64_t channels = 0;
    for (unsigned i = 0; i < 4; i++)
        channels |= (uint64_t)((format >> (SCL_FORMAT_SLOTS + 3 * (3 - i)) & 7) != SCL_SLOT_ABSENT) << i;
    uint32_t order = scl_format_order(format);
    return order == SCL_ORDER_INTENSITY || order == SCL_ORDER_LUMINANCE || order == SCL_ORDER_DEPTH ? 1 : channels;
}

static void report_outside(struct scl_item *item, uint64_t site, const struct scl_memory_object *image, uint64_t level,
                           const double at[3])
{
    const struct scl_check_site *access = &item->inspector->sites[site];
    const struct scl_image_view *view = &image->views[level < image->views->level_count ? level : 0];
    char remark[200];
    if (level >= image->views->level_count)
        snprintf(remark, sizeof remark, "the level is %d, of %u", (int)level, image->views->level_count);
    else if (access->flags & SCL_SITE_HAS_ROWS && !(access->flags & (SCL_SITE_HAS_SLICES | SCL_SITE_HAS_LAYERS)))
        snprintf(remark, sizeof remark, "the texel is (%.0f, %.0f), of %u x %u", at[0], at[1], view->width,
                 view->height);
    else
        snprintf(remark, sizeof remark, "the texel is (%.0f, %.0f, %.0f), of %u x %u x %u", at[0], at[1], at[2],
                 view->width, view->height, view->depth);
    scl_findings_add(item, &(struct scl_hit){SCL_BUG_BOUNDS, site, image, site, .remark = remark}, "%s outside %s%s",
                     access->flags & SCL_SITE_WRITES ? "write" : "read", scl_report_title(image).text,
                     access->flags & SCL_SITE_SAMPLES ? " with CLK_ADDRESS_NONE" : "");
}

/* Turns the coordinates into those of the nearest texel, and returns whether the image has it. */
static bool locate(const struct scl_check_site *access, const struct scl_image_view *view, uint64_t sampler,
                   double at[3])
{
    const double sizes[] = {view->width, view->height, view->depth};
    bool is_inside = true;
    for (unsigned d = 0; d < 3; d++) {
        if (d == 2 && access->flags & SCL_SITE_HAS_LAYERS && access->flags & SCL_SITE_SAMPLES)
            at[d] = fmin(fmax(rint(at[d]), 0), sizes[d] - 1);
        else if (access->flags & SCL_SITE_HAS_REALS)
            at[d] = floor(sampler & NORMALIZED ? at[d] * sizes[d] : at[d]);
        is_inside &= at[d] >= 0 && at[d] < sizes[d];
    }
    return is_inside;
}

uint64_t scl_host_check_image(struct scl_check_item *shared, uint64_t site, const void *views, uint64_t sampler,
                              uint64_t level, uint64_t x, uint64_t y, uint64_t z, uint64_t unset_channels,
                              uint64_t provenance)
{
    struct scl_item *item = (struct scl_item *)shared;
    const struct scl_check_site *access = &item->inspector->sites[site];
    const struct scl_memory_object *image = scl_memory_objects_find_image(item->inspector, views);
    double at[3];
    memcpy(at, (uint64_t[]){x, y, z}, sizeof at);
    if (!image)
        return 0;
    if (level >= image->views->level_count || !locate(access, &image->views[level], sampler, at)) {
        if ((sampler & ADDRESSING) == ADDRESS_NONE)
            report_outside(item, site, image, level, at);
        return 0;
    }
    const struct scl_image_view *view = &image->views[level];
    uint64_t bytes = scl_format_texel_bytes(view->format);
    uint64_t address = (uintptr_t)view->texels + (uint64_t)at[2] * view->slice_pitch +
                       (uint64_t)at[1] * view->row_pitch + (uint64_t)at[0] * bytes;
    if (!scl_access_inspect(item, site, image, address, bytes) || !image->shadow_delta)
        return 0;
    char *shadow = (char *)(address + image->shadow_delta); // NOLINT(performance-no-int-to-ptr)
    if (access->flags & SCL_SITE_READS)
        return *shadow ? site << SCL_PROGRAM_FROM_SITE_SHIFT | image->extent.object << SCL_PROGRAM_FROM_OBJECT_SHIFT
                       : 0;
    if (unset_channels & stored_channels(view->format))
        scl_host_check_use(shared, site, provenance);
    memset(shadow, 0, bytes);
    return 0;
}
