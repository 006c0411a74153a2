/* How detectors report. A *hit* is one work-item's meeting with a bug, and a *finding* all the hits of one bug. */
#pragma once

#include "runtime/check/events.h"

struct scl_hit {
    enum scl_bug kind;
    uint64_t site;
    const struct scl_memory_object *object; /* Or NULL. */

    /* Hits are of one bug if they agree in their kind, their object, and these. */
    uint64_t cause;      /* A site, of which the line counts. */
    bool variety;        /* Means what the detector likes. */
    bool is_consequence; /* Of a bug that is reported. It is not shown, and nor is what follows from it. */
    bool has_aliases;    /* The object does not count, as other hits may know the same memory by another name. */

    bool leaves_unset; /* A store came late or an access went astray, so what is unset in the object follows from this.
                        */

    uint64_t item_count; /* If not 0, so many work-items are at fault, in place of this one. */
    /* Where in the object, if `element_bytes` is not 0. */
    int64_t offset_bytes;
    uint64_t extent_bytes, element_bytes;
    const char *remark; /* A line in place of that, or NULL. */
    /* Another place to show, if `note` is not NULL. */
    const char *note;
    uint64_t other_site, other_item;
};

/* `other_item` for a note that is about no work-item. */
#define SCL_NO_ITEM UINT64_MAX

/* A hit by an access, which says where that lies in its extent, or else in its whole object. */
struct scl_hit scl_hit_in_extent(enum scl_bug kind, const struct scl_access *access);
struct scl_hit scl_hit_in_object(enum scl_bug kind, const struct scl_access *access);

/* Counts a hit. The message is only formatted if this is the one to be shown. */
void scl_findings_add(struct scl_item_state *item, const struct scl_hit *hit, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* For the checker itself, at the end of a thread's part and of the launch. */
void scl_findings_forget_hitters(struct scl_thread_state *thread);
void scl_findings_deliver(struct scl_launch_state *launch);
