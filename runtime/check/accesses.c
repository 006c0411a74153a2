/* Checks accesses through pointers, and the uses of unset values. */
#include "runtime/check/state.h"

#include <sys/param.h>

/* The shadow of what is read from an object that has none. */
static char all_set[SCL_CHECK_SCRATCH_BYTES];

static const char *verb_of(const struct scl_check_site *site)
{
    return site->flags & SCL_SITE_ATOMIC ? "atomic operation" : site->flags & SCL_SITE_WRITES ? "write" : "read";
}

static const char *bytes_of(uint64_t count)
{
    return count == 1 ? "byte" : "bytes";
}

static struct scl_hit hit_at(const struct scl_item *item, enum scl_bug kind, uint64_t site,
                             const struct scl_memory_object *subject, struct scl_span reach, uint64_t address)
{
    return (struct scl_hit){kind,
                            site,
                            subject,
                            site,
                            .offset_bytes = (int64_t)(address - reach.start),
                            .extent_bytes = reach.bytes,
                            .element_bytes = item->inspector->sites[site].element_bytes};
}

static bool has_unset_address(const struct scl_item *item, const struct scl_check_site *access)
{
    return item->unset_use && item->inspector->sites[item->unset_use].place == access->place &&
           scl_looks_for(SCL_BUG_UNINITIALIZED);
}

/* What it would have written inside is not left to be reported as unset. */
static void report_outside(struct scl_item *item, uint64_t site, const struct scl_memory_object *subject,
                           struct scl_span reach, uint64_t address, uint64_t bytes)
{
    const struct scl_check_site *access = &item->inspector->sites[site];
    if (has_unset_address(item, access))
        return;
    struct scl_hit hit = hit_at(item, SCL_BUG_BOUNDS, site, subject, reach, address);
    hit.is_consequence = item->is_misled && access->flags & SCL_SITE_IS_INDIRECT;
    item->is_misled |= (access->flags & (SCL_SITE_READS | SCL_SITE_MERGES)) == SCL_SITE_READS;
    if (reach.bytes == 0 || subject->extent.bytes > UINT64_C(1) << 61) {
        hit.element_bytes = 0;
        scl_findings_add(item, &hit, "%s of %lu %s through %s%s", verb_of(access), bytes, bytes_of(bytes),
                         subject->argument >= 0 && reach.bytes == 0 ? scl_report_title(subject).text
                         : address < 4096                           ? "a null pointer"
                                                                    : "a pointer into no object",
                         subject->argument >= 0 && reach.bytes == 0 ? ", which is null" : "");
        return;
    }
    hit.is_before = hit.offset_bytes < 0;
    scl_findings_add(item, &hit, "%s of %lu %s %s %s%s", verb_of(access), bytes, bytes_of(bytes),
                     hit.is_before ? "before the start of" : "past the end of",
                     reach.bytes < subject->extent.bytes ? "an array member of " : "", scl_report_title(subject).text);
    if (access->flags & SCL_SITE_WRITES && subject->shadow_delta && address - reach.start < reach.bytes)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the shadow lies at a fixed distance. */
        memset((char *)(address + subject->shadow_delta), 0, reach.start + reach.bytes - address);
}

static const struct scl_mapping *find_mapping(const struct scl_memory_object *subject, bool writes, uint64_t address,
                                              uint64_t bytes)
{
    struct scl_extent extent = {bytes, 1, 1};
    struct scl_rectangle accessed = scl_rectangle_packed((void *)address, extent); // NOLINT(performance-no-int-to-ptr)
    for (size_t i = 0; subject->region && i < subject->region->mapping_count; i++) {
        const struct scl_mapping *mapping = &subject->region->mappings[i];
        if ((writes || mapping->flags != CL_MAP_READ) &&
            scl_rectangles_overlap(accessed, extent, mapping->rectangle, mapping->extent))
            return mapping;
    }
    return NULL;
}

static bool is_permitted(struct scl_item *item, uint64_t site, const struct scl_memory_object *subject,
                         uint64_t address, uint64_t bytes)
{
    const struct scl_check_site *access = &item->inspector->sites[site];
    bool writes = access->flags & SCL_SITE_WRITES,
         reads = (access->flags & (SCL_SITE_READS | SCL_SITE_MERGES)) == SCL_SITE_READS;
    struct scl_hit hit = hit_at(item, subject->is_freed ? SCL_BUG_BOUNDS : SCL_BUG_ACCESS, site, subject,
                                (struct scl_span){subject->extent.start, subject->extent.bytes}, address);
    const char *objection = subject->is_freed                             ? "has been freed"
                            : writes && subject->space == SCL_IN_CONSTANT ? "is constant"
                            : writes && subject->flags & CL_MEM_READ_ONLY ? "is CL_MEM_READ_ONLY"
                            : reads && subject->flags & CL_MEM_WRITE_ONLY ? "is CL_MEM_WRITE_ONLY"
                                                                          : NULL;
    bool is_suppressed = objection && (subject->is_freed || !(subject->flags & CL_MEM_WRITE_ONLY));
    const struct scl_mapping *mapping =
        objection || !(reads || writes) ? NULL : find_mapping(subject, writes, address, bytes);
    if (mapping)
        objection = mapping->flags == CL_MAP_READ ? "the host has mapped" : "the host has mapped for writing";
    hit.element_bytes *= !subject->views;
    if (objection)
        scl_findings_add(item, &hit, "%s %s %s, which %s", verb_of(access),
                         writes && !reads ? "to"
                         : writes         ? "on"
                                          : "of",
                         scl_report_title(subject).text, objection);
    return !is_suppressed ||
           (!subject->is_freed && !scl_looks_for(SCL_BUG_ACCESS) && subject->space != SCL_IN_CONSTANT);
}

bool scl_access_inspect(struct scl_item *item, uint64_t site, const struct scl_memory_object *subject, uint64_t address,
                        uint64_t bytes)
{
    if (item->inspector->sites[site].flags & subject->watched && !is_permitted(item, site, subject, address, bytes))
        return false;
    if (subject->cells)
        scl_races_inspect(item, site, subject, address, bytes);
    return true;
}

static const struct scl_memory_object *subject_at(const struct scl_thread_state *inspector, uint64_t object)
{
    return &inspector->subjects[(int32_t)object];
}

static void report_unset(struct scl_item *item, uint64_t site, uint64_t provenance, const char *what, const char *where)
{
    const struct scl_thread_state *inspector = item->inspector;
    uint64_t read_site = provenance >> SCL_PROGRAM_FROM_SITE_SHIFT,
             object = provenance >> SCL_PROGRAM_FROM_OBJECT_SHIFT & SCL_PROGRAM_FROM_OBJECT_MASK;
    const struct scl_memory_object *subject = object < inspector->subject_count ? &inspector->subjects[object] : NULL;
    struct scl_hit hit = {SCL_BUG_UNINITIALIZED, site, subject, .cause = subject ? 0 : site};
    if (subject && read_site > 0 && read_site < inspector->inspection->launch.tables->site_count) {
        hit.offset_bytes = (uint32_t)provenance;
        hit.extent_bytes = subject->extent.bytes;
        hit.element_bytes = subject->views ? 0 : inspector->sites[read_site].element_bytes;
        hit.note = "it was read here";
        hit.other_site = read_site;
        hit.other_item = SCL_NO_ITEM;
    }
    scl_findings_add(item, &hit, "an uninitialized value%s%s %s%s", subject ? " from " : "",
                     subject ? scl_report_title(subject).text : "", what, where);
}

void scl_host_check_use(struct scl_check_item *shared, uint64_t site, uint64_t provenance)
{
    struct scl_item *item = (struct scl_item *)shared;
    const char *what = item->inspector->sites[site].what;
    item->unset_use = (uint32_t)site;
    report_unset(item, site, provenance, what ? what : "is written to an image", "");
}

static bool is_global(const struct scl_memory_object *subject)
{
    return subject->space == SCL_IN_GLOBAL || subject->space == SCL_IN_IMAGE;
}

/* It counts as set from then on, so that no later launch reports it again. */
void scl_host_check_stored(struct scl_check_item *shared, uint64_t site, uint64_t provenance, uint64_t object,
                           char *shadow)
{
    struct scl_item *item = (struct scl_item *)shared;
    const struct scl_memory_object *subject = subject_at(item->inspector, object);
    if (!shadow || !is_global(subject))
        return;
    report_unset(item, site, provenance, "is stored to ", scl_report_title(subject).text);
    memset(shadow, 0, item->inspector->sites[site].bytes);
}

static bool has_unset(const char *shadow, uint64_t bytes, const char *is_data)
{
    for (uint64_t i = 0; i < bytes; i++)
        if (shadow[i] && (!is_data || is_data[i]))
            return true;
    return false;
}

static void consume(struct scl_item *item, uint64_t site, const struct scl_memory_object *subject, uint64_t offset,
                    char *shadow)
{
    const struct scl_check_site *access = &item->inspector->sites[site];
    if (!has_unset(shadow, access->bytes, NULL))
        return;
    uint64_t provenance = site << SCL_PROGRAM_FROM_SITE_SHIFT |
                          subject->extent.object << SCL_PROGRAM_FROM_OBJECT_SHIFT | (uint32_t)offset;
    if (access->flags & SCL_SITE_READS)
        report_unset(item, site, provenance, "is used by an atomic operation", "");
    memset(shadow, 0, access->bytes);
}

static uint64_t suppress(struct scl_item *item, uint64_t bytes)
{
    memset(item->inspector->scratch, 0, MIN(bytes, SCL_CHECK_SCRATCH_BYTES));
    item->shared.value = 0; /* What a copy from here writes. */
    return 0;
}

/* All that an ordinary access needs none of. */
__attribute__((noinline)) static uint64_t check_closely(struct scl_item *item, uint64_t site,
                                                        const struct scl_memory_object *subject, struct scl_span reach,
                                                        uint64_t address)
{
    // NOLINTBEGIN(performance-no-int-to-ptr)
    const struct scl_check_site *access = &item->inspector->sites[site];
    uint64_t bytes = access->bytes ? access->bytes : item->shared.bytes;
    if (bytes == 0 || (access->flags & SCL_SITE_MAY_BE_NULL && !address))
        return access->flags & SCL_SITE_MAY_BE_NULL ? (uintptr_t)item->inspector->scratch : 0;
    if (bytes > reach.bytes || address - reach.start > reach.bytes - bytes) {
        report_outside(item, site, subject, reach, address, bytes);
        return suppress(item, bytes);
    }
    if (address & (access->alignment - 1)) {
        struct scl_hit hit = hit_at(item, SCL_BUG_ALIGNMENT, site, subject, reach, address);
        scl_findings_add(item, &hit, "%s of %lu bytes in %s at an address that is not a multiple of %lu",
                         verb_of(access), bytes, scl_report_title(subject).text, access->alignment);
        if (access->flags & SCL_SITE_ATOMIC)
            return suppress(item, bytes);
    }
    if (!scl_access_inspect(item, site, subject, address, bytes))
        return suppress(item, bytes);
    if (access->flags & SCL_SITE_COPIES && access->flags & SCL_SITE_READS) {
        item->inspector->source = (const char *)address;
        item->inspector->source_shadow = subject->shadow_delta ? (const char *)(address + subject->shadow_delta) : NULL;
    }
    if (!subject->shadow_delta)
        return (uintptr_t)(access->flags & SCL_SITE_WRITES && !(access->flags & SCL_SITE_COPIES)
                               ? item->inspector->scratch
                               : all_set);
    if (access->flags & SCL_SITE_ATOMIC)
        consume(item, site, subject, address - reach.start, (char *)(address + subject->shadow_delta));
    return address + subject->shadow_delta;
    // NOLINTEND(performance-no-int-to-ptr)
}

uint64_t scl_host_check_access(struct scl_check_item *shared, uint64_t site, uint64_t object, uint64_t start,
                               uint64_t bytes, uint64_t address)
{
    struct scl_item *item = (struct scl_item *)shared;
    const struct scl_check_site *access = &item->inspector->sites[site];
    const struct scl_memory_object *subject = subject_at(item->inspector, object);
    if (access->bytes > bytes || address - start > bytes - access->bytes || address & (access->alignment - 1) ||
        access->flags & (subject->watched | SCL_SITE_COPIES | SCL_SITE_ATOMIC | SCL_SITE_MAY_BE_NULL) ||
        !subject->shadow_delta)
        return check_closely(item, site, subject, (struct scl_span){start, bytes}, address);
    uint64_t shadow = address + subject->shadow_delta;
    if (subject->cells)
        scl_races_inspect(item, site, subject, address, access->bytes);
    return shadow;
}

void scl_host_check_copy(struct scl_check_item *shared, uint64_t site, uint64_t object, char *to, char *to_shadow,
                         const char *from, const char *from_shadow, uint64_t provenance)
{
    struct scl_item *item = (struct scl_item *)shared;
    const struct scl_memory_object *subject = subject_at(item->inspector, object);
    const char *is_data = item->inspector->sites[site].is_data;
    uint64_t bytes = shared->bytes;
    item->inspector->source = NULL;
    if (!to_shadow)
        return;
    if (from_shadow)
        memmove(to, from, bytes);
    else
        memset(to, from ? 0 : (int)shared->value, bytes);
    if (from_shadow == all_set)
        from_shadow = NULL;
    /* Without its type, only a copy that has no set byte is sure to be more than padding. */
    if (from_shadow && is_global(subject) &&
        (is_data ? has_unset(from_shadow, bytes, is_data) : !memchr(from_shadow, 0, bytes)))
        report_unset(item, site, provenance, "is stored to ", scl_report_title(subject).text);
    if (to_shadow != all_set && from_shadow && !is_global(subject))
        memmove(to_shadow, from_shadow, bytes);
    else if (to_shadow != all_set)
        memset(to_shadow, 0, bytes);
}

void scl_host_check_arithmetic(struct scl_check_item *shared, uint64_t site)
{
    struct scl_item *item = (struct scl_item *)shared;
    scl_findings_add(item, &(struct scl_hit){SCL_BUG_ARITHMETIC, site, .cause = site}, "%s",
                     item->inspector->sites[site].what);
}
