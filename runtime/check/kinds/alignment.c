/* Finds accesses at addresses that their types do not allow. They are made all the same. */
#include "runtime/check/detector.h"

static bool permit_stray(const struct scl_access *access)
{
    uint64_t alignment = access->item->thread->sites[access->site].alignment;
    if (!(access->address & (alignment - 1)))
        return true;
    struct scl_hit hit = scl_hit_in_extent(SCL_BUG_ALIGNMENT, access);
    scl_findings_add(access->item, &hit, "%s of %lu bytes in %s at an address that is not a multiple of %lu",
                     scl_report_operation(access), access->bytes, scl_report_title(access->object).text, alignment);
    return true;
}

const struct scl_detector scl_detector_ALIGNMENT = {.permit_stray = permit_stray};
