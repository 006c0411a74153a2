/* Vector clocks that lose precision instead of growing. */
#include "runtime/check/kinds/race/knowledge.h"

#include <sys/param.h>

static bool includes(struct scl_releases outer, struct scl_releases inner)
{
    return outer.number >= inner.number && (outer.key == SCL_KNOWLEDGE_ANY || outer.key == inner.key) &&
           (outer.group == SCL_KNOWLEDGE_ANY || outer.group == inner.group);
}

bool scl_knowledge_covers(const struct scl_knowledge *known, struct scl_releases releases)
{
    for (unsigned i = 0; i < known->count; i++)
        if (includes(known->entries[i], releases))
            return true;
    return false;
}

/* Frees an entry. Two of one group lose the least by merging, and after them the oldest. */
static void merge_two(struct scl_knowledge *known)
{
    const struct scl_releases *entries = known->entries;
    struct scl_releases best = {.number = UINT32_MAX};
    for (unsigned i = 0; i < known->count; i++)
        for (unsigned j = 0; j < i; j++) {
            struct scl_releases both = {SCL_KNOWLEDGE_ANY,
                                        entries[i].group == entries[j].group ? entries[i].group : SCL_KNOWLEDGE_ANY,
                                        MAX(entries[i].number, entries[j].number)};
            bool has_group = both.group != SCL_KNOWLEDGE_ANY;
            if (has_group != (best.group != SCL_KNOWLEDGE_ANY) ? has_group : both.number < best.number)
                best = both;
        }
    unsigned kept = 0;
    for (unsigned i = 0; i < known->count; i++)
        if (!includes(best, entries[i]))
            known->entries[kept++] = entries[i];
    known->entries[kept] = best;
    known->count = kept + 1;
}

static bool has_merged_entry(const struct scl_knowledge *known, uint32_t group)
{
    for (unsigned i = 0; i < known->count; i++)
        if (known->entries[i].key == SCL_KNOWLEDGE_ANY && known->entries[i].group == group)
            return true;
    return false;
}

void scl_knowledge_add(struct scl_knowledge *known, struct scl_releases releases)
{
    if (scl_knowledge_covers(known, releases))
        return;
    /* A group whose entries were merged once would soon fill the rest again. */
    if (releases.group != SCL_KNOWLEDGE_ANY && has_merged_entry(known, releases.group))
        releases.key = SCL_KNOWLEDGE_ANY;
    unsigned kept = 0;
    for (unsigned i = 0; i < known->count; i++)
        if (!includes(releases, known->entries[i]))
            known->entries[kept++] = known->entries[i];
    known->count = kept;
    if (kept == SCL_KNOWLEDGE_ENTRIES)
        merge_two(known);
    known->entries[known->count++] = releases;
}

void scl_knowledge_join(struct scl_knowledge *known, const struct scl_knowledge *more)
{
    for (unsigned i = 0; i < more->count; i++)
        scl_knowledge_add(known, more->entries[i]);
}

uint32_t scl_knowledge_newest(const struct scl_knowledge *known, uint32_t group)
{
    uint32_t newest = 0;
    for (unsigned i = 0; i < known->count; i++)
        if (known->entries[i].group == SCL_KNOWLEDGE_ANY || known->entries[i].group == group)
            newest = MAX(newest, known->entries[i].number);
    return newest;
}
