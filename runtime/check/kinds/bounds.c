/* Finds accesses outside their objects and to freed ones, and suppresses them. */
#include "runtime/check/detector.h"
#include "runtime/check/kinds/uninitialized.h"

#include <stdio.h>

struct item_state {
    bool is_misled; /* A read out of bounds has given it a zero. */
};

static const char *bytes_of(uint64_t count)
{
    return count == 1 ? "byte" : "bytes";
}

static void report_in_nothing(const struct scl_access *access, struct scl_hit *hit)
{
    bool is_null_argument = access->object->argument >= 0 && access->extent.bytes == 0;
    hit->element_bytes = 0;
    scl_findings_add(access->item, hit, "%s of %lu %s through %s%s", scl_report_operation(access), access->bytes,
                     bytes_of(access->bytes),
                     is_null_argument         ? scl_report_title(access->object).text
                     : access->address < 4096 ? "a null pointer"
                                              : "a pointer into no object",
                     is_null_argument ? ", which is null" : "");
}

/* A hit's variety is whether it lies before the start. What it would have written inside is not left unset. */
static void report_outside(const struct scl_access *access)
{
    const struct scl_memory_object *object = access->object;
    const struct scl_span *extent = &access->extent;
    struct item_state *own = (struct item_state *)access->item->thread->item_states[SCL_BUG_BOUNDS];
    own += access->item->local_id;
    struct scl_hit hit = scl_hit_in_extent(SCL_BUG_BOUNDS, access);
    hit.leaves_unset = access->flags & SCL_SITE_WRITES;
    hit.is_consequence = own->is_misled && access->flags & SCL_SITE_IS_INDIRECT;
    own->is_misled |= scl_access_reads(access);
    if (extent->bytes == 0 || object->extent.bytes > UINT64_C(1) << 61) {
        report_in_nothing(access, &hit);
        return;
    }
    hit.variety = hit.offset_bytes < 0;
    scl_findings_add(access->item, &hit, "%s of %lu %s %s %s%s", scl_report_operation(access), access->bytes,
                     bytes_of(access->bytes), hit.variety ? "before the start of" : "past the end of",
                     extent->bytes < object->extent.bytes ? "a vector in " : "", scl_report_title(object).text);
    if (access->flags & SCL_SITE_WRITES && object->shadow_delta && access->address - extent->start < extent->bytes)
        memset(scl_access_shadow(access), 0, extent->start + extent->bytes - access->address);
}

static bool permit_stray(const struct scl_access *access)
{
    if (!scl_access_is_outside(access))
        return true;
    if (!scl_uninitialized_is_address(access))
        report_outside(access);
    return false;
}

static bool add_object(struct scl_launch_state *launch, struct scl_thread_state *thread,
                       struct scl_memory_object *object)
{
    (void)launch, (void)thread;
    if (object->is_freed)
        scl_detector_watch(object, SCL_BUG_BOUNDS, SCL_SITE_OPERATION);
    return true;
}

static bool refuse_freed(const struct scl_access *access)
{
    struct scl_hit hit = scl_hit_in_object(SCL_BUG_BOUNDS, access);
    hit.leaves_unset = access->flags & SCL_SITE_WRITES;
    scl_findings_add(access->item, &hit, "%s %s, which has been freed", scl_report_operation_on(access),
                     scl_report_title(access->object).text);
    return false;
}

static void stray_texel(const struct scl_texel_access *texel)
{
    if (texel->sampler & SCL_SAMPLER_ADDRESSING)
        return;
    const struct scl_access *access = &texel->access;
    const struct scl_memory_object *image = access->object;
    const double *at = texel->at;
    const struct scl_image_view *view = &image->views[texel->level < image->views->level_count ? texel->level : 0];
    char remark[200];
    if (texel->level >= image->views->level_count)
        snprintf(remark, sizeof remark, "the level is %d, of %u", (int)texel->level, image->views->level_count);
    else if (access->flags & SCL_SITE_HAS_ROWS && !(access->flags & (SCL_SITE_HAS_SLICES | SCL_SITE_HAS_LAYERS)))
        snprintf(remark, sizeof remark, "the texel is (%.0f, %.0f), of %u x %u", at[0], at[1], view->width,
                 view->height);
    else
        snprintf(remark, sizeof remark, "the texel is (%.0f, %.0f, %.0f), of %u x %u x %u", at[0], at[1], at[2],
                 view->width, view->height, view->depth);
    const struct scl_hit hit = {
        SCL_BUG_BOUNDS,  access->site, image, .cause = access->site, .leaves_unset = access->flags & SCL_SITE_WRITES,
        .remark = remark};
    scl_findings_add(access->item, &hit, "%s outside %s%s", scl_report_operation(access), scl_report_title(image).text,
                     access->flags & SCL_SITE_SAMPLES ? " with CLK_ADDRESS_NONE" : "");
}

/* One index that strays to both sides of its object is one bug. */
static bool is_other_side(const struct scl_launch_state *launch, const struct scl_hit *hit, const struct scl_hit *other)
{
    const struct scl_check_place *place = scl_launch_state_place(launch, hit->site);
    const struct scl_check_place *other_place = scl_launch_state_place(launch, other->site);
    return hit->variety && other->kind == SCL_BUG_BOUNDS && !other->variety && !other->is_consequence &&
           other->object && !strcmp(hit->object->name, other->object->name) && place->line == other_place->line &&
           place->column == other_place->column && !strcmp(place->file, other_place->file);
}

const struct scl_detector scl_detector_BOUNDS = {
    .is_always_on = true,
    .item_state_bytes = sizeof(struct item_state),
    .add_object = add_object,
    .permit_stray = permit_stray,
    .permit = refuse_freed,
    .stray_texel = stray_texel,
    .follows_from = is_other_side,
};
