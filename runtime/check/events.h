/* What a checked kernel does, as detectors are told of it. Nothing here outlives the hook that is given it. */
#pragma once

#include "runtime/check/state.h"

/* A read or a write of memory, before it is made. For an opaque built-in, the flags say neither. */
struct scl_access {
    struct scl_item_state *item;
    uint64_t site, flags; /* The flags are the site's. */
    const struct scl_memory_object *object;
    struct scl_span extent; /* What the pointer may reach: the object, or a vector in it. */
    uint64_t address, bytes;
    const char *data; /* The bytes that a store or a copy writes, or NULL. */
    union {
        uint64_t value;          /* Without data: the byte that a fill repeats, or a digest of what is written. */
        const char *data_shadow; /* Of a copy's data. NULL if that is all set. */
        uint64_t scope;          /* Of an atomic operation. */
    };
};

static inline bool scl_access_is_outside(const struct scl_access *access)
{
    return access->bytes > access->extent.bytes ||
           access->address - access->extent.start > access->extent.bytes - access->bytes;
}

/* Whether it reads for the sake of the value. */
static inline bool scl_access_reads(const struct scl_access *access)
{
    return (access->flags & (SCL_SITE_READS | SCL_SITE_MERGES)) == SCL_SITE_READS;
}

/* Returns NULL if the object has none. */
static inline char *scl_access_shadow(const struct scl_access *access)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the shadow lies at a fixed distance.
    return access->object->shadow_delta ? (char *)(access->address + access->object->shadow_delta) : NULL;
}

/* A read or a write of an image. */
struct scl_texel_access {
    struct scl_access access; /* Without an address and bytes if the texel is outside. */
    uint64_t sampler, level;
    double at[3];            /* The texel's coordinates. */
    uint64_t unset_channels; /* Of a write: a bit for each component of the colour. */
    uint64_t origin;         /* Of what is unset of the colour. For a read it is 0, and a detector may set it. */
};

enum scl_barrier_kind {
    SCL_BARRIER_OF_GROUP,     /* Or a collective. */
    SCL_BARRIER_OF_SUB_GROUP, /* Likewise. */
    SCL_BARRIER_COPY,         /* An asynchronous copy begins. */
    SCL_BARRIER_WAIT,         /* For such copies. */
};

/* A place where work-items meet. */
struct scl_barrier {
    enum scl_barrier_kind kind;
    uint64_t site;
    uint64_t agreed; /* Digests of what all must pass alike, and above SCL_AGREED_TRIPS_SHIFT, of the loops' trips. */
    uint64_t fence_flags, scope;
    uint32_t first_item, item_count; /* Those that should meet. */
    uint32_t present_count;          /* So far. */
    const uint64_t *events;          /* The one that a copy has, or those that are waited for. */
    uint64_t event_count;            /* UINT64_MAX stands for all. */
};

/* An atomic operation or a fence, as far as it orders other accesses. */
struct scl_ordering {
    uint64_t order, scope;
    uint64_t address;     /* Of an atomic operation, */
    uint64_t traits;      /* and its enum scl_atomic_trait. */
    uint64_t fence_flags; /* Of a fence. */
};
