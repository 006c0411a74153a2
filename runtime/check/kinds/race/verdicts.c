/* Reports what cells.c finds, once for each cause. */
#include "runtime/check/kinds/race/race.h"

#include <sys/param.h>

static const char *noun_of(uint64_t stamp)
{
    if (stamp & SCL_STAMP_IS_ASYNCHRONOUS)
        return stamp & SCL_STAMP_WRITES ? "an asynchronous copy's write" : "an asynchronous copy's read";
    return stamp & SCL_STAMP_REACH ? "an atomic operation" : stamp & SCL_STAMP_WRITES ? "a write" : "a read";
}

static const char *reason_for(const struct scl_stamped_access *access, uint64_t earlier)
{
    bool is_near = scl_stamp_is_from_group(access, earlier);
    if (earlier & SCL_STAMP_REACH && access->stamp & SCL_STAMP_REACH)
        return is_near ? " in another sub-group, which is outside the scope"
                       : " in another work-group, which is outside the scope";
    if (!is_near)
        return " in another work-group";
    if (earlier & SCL_STAMP_IS_ASYNCHRONOUS)
        return " that has not been waited for";
    uint32_t time = scl_stamp_time(access, earlier);
    const uint32_t *passed = access->group->barrier_time;
    if (time >= passed[SCL_IN_LOCAL] && time >= passed[SCL_IN_GLOBAL] && time >= passed[SCL_IN_IMAGE])
        return "";
    return access->space == SCL_IN_LOCAL   ? ", as no barrier between them has CLK_LOCAL_MEM_FENCE"
           : access->space == SCL_IN_IMAGE ? ", as no barrier between them has CLK_IMAGE_MEM_FENCE"
                                           : ", as no barrier between them has CLK_GLOBAL_MEM_FENCE";
}

static struct scl_hit describe(enum scl_bug kind, const struct scl_stamped_access *access, uint64_t earlier)
{
    uint64_t site = access->event->site, other = scl_stamp_site(access, earlier);
    struct scl_hit hit = scl_hit_in_object(kind, access->event);
    /* One missing barrier sets one write against any number of reads. */
    bool blames_earlier = (earlier ^ access->stamp) & SCL_STAMP_WRITES ? earlier & SCL_STAMP_WRITES : other < site;
    hit.cause = blames_earlier ? other : site;
    hit.has_aliases = true;
    hit.note = "the other access";
    hit.other_site = other;
    hit.other_item = scl_stamp_item(access, earlier);
    return hit;
}

static struct scl_title title_of(const struct scl_stamped_access *access)
{
    return scl_report_title(access->event->object);
}

void scl_verdict_race(const struct scl_stamped_access *access, uint64_t earlier)
{
    struct scl_hit hit = describe(SCL_BUG_RACE, access, earlier);
    hit.leaves_unset = true;
    scl_findings_add(access->item, &hit, "%s of %s races with %s%s", strchr(noun_of(access->stamp), ' ') + 1,
                     title_of(access).text, noun_of(earlier), reason_for(access, earlier));
}

void scl_verdict_same_value(const struct scl_stamped_access *access, uint64_t earlier)
{
    struct scl_hit hit = describe(SCL_BUG_BENIGN_RACE, access, earlier);
    hit.cause = 0; /* One warning does for an object. */
    hit.has_aliases = false;
    scl_findings_add(access->item, &hit, "%s of %s races with a write of the same value",
                     scl_report_operation(access->event), title_of(access).text);
}

void scl_verdict_seed(const struct scl_stamped_access *access, uint64_t earlier)
{
    struct scl_hit hit = describe(SCL_BUG_BENIGN_RACE, access, earlier);
    hit.variety = true;
    scl_findings_add(access->item, &hit, "the plain read of %s that seeds a compare-and-swap loop races with an update",
                     title_of(access).text);
}

void scl_verdict_wait(const struct scl_stamped_access *access, uint64_t earlier)
{
    struct scl_hit hit = describe(SCL_BUG_PORTABILITY, access, earlier);
    hit.cause = hit.site;
    hit.note = "it waits for this";
    scl_findings_add(access->item, &hit, "a loop waits on %s for %s", title_of(access).text,
                     scl_stamp_is_from_group(access, earlier)
                         ? "a work-item of the same sub-group, which cannot go on meanwhile if they run in lockstep"
                         : "another work-group, which a device need not run meanwhile");
}

void scl_verdict_own_texel(const struct scl_stamped_access *access, uint64_t earlier)
{
    struct scl_hit hit = describe(SCL_BUG_RACE, access, earlier);
    scl_findings_add(
        access->item, &hit,
        "read of %s races with the work-item's own write, as no fence between them has CLK_IMAGE_MEM_FENCE",
        title_of(access).text);
}

static bool is_same_line(const struct scl_launch_state *launch, uint64_t site, uint64_t other_site)
{
    const struct scl_check_place *a = scl_launch_state_place(launch, site),
                                 *b = scl_launch_state_place(launch, other_site);
    return a->line == b->line && !strcmp(a->file, b->file);
}

static bool is_same_memory(const struct scl_memory_object *a, const struct scl_memory_object *b)
{
    return a->allocation ? a->allocation == b->allocation : a->extent.object == b->extent.object;
}

/* Sites are numbered along the program. Two races that begin on one line, or end on one, lack the same barrier. The one
 * that comes first stands for both. */
static bool lacks_same_barrier(const struct scl_launch_state *launch, const struct scl_hit *hit,
                               const struct scl_hit *cause)
{
    uint64_t first = MIN(hit->site, hit->other_site), last = MAX(hit->site, hit->other_site);
    uint64_t cause_first = MIN(cause->site, cause->other_site), cause_last = MAX(cause->site, cause->other_site);
    return (cause_first != first ? cause_first < first : cause_last < last) &&
           (is_same_line(launch, first, cause_first) || is_same_line(launch, last, cause_last));
}

/* After a divergence nothing is where it should be. A copy that races need not also be reported as never waited for. An
 * access that strays from its inner array, which a site's `what` tells, lands in another work-item's part. */
bool scl_verdict_follows_from(const struct scl_launch_state *launch, const struct scl_hit *hit,
                              const struct scl_hit *cause)
{
    if (cause->kind == SCL_BUG_DIVERGENCE)
        return true;
    if (!hit->object || !cause->object)
        return cause->kind == SCL_BUG_RACE && cause->object;
    if (!is_same_memory(hit->object, cause->object))
        return false;
    if (cause->kind == SCL_BUG_BOUNDS)
        return launch->given.tables->sites[cause->site].what &&
               (is_same_line(launch, hit->site, cause->site) || is_same_line(launch, hit->other_site, cause->site));
    return cause->kind == SCL_BUG_RACE && (hit->kind == SCL_BUG_BENIGN_RACE || lacks_same_barrier(launch, hit, cause));
}
