/* What the host and a checked kernel share: the tables that describe the kernel, and the functions that it calls.
 *
 * Every field and every argument here is 8 bytes. Memory has a *shadow* of the same size, whose set bits are the unset
 * bits of the memory.
 */
#pragma once

#include "abi/kernel.h"

#define SCL_CHECKS_SYMBOL "scl.checks" /* const struct scl_check_tables */

/* No index. As an object's, it is that of a pointer into nothing. */
#define SCL_CHECK_NONE UINT32_MAX

struct scl_check_place {
    const char *file, *function;
    uint64_t line, column;
    uint64_t caller; /* Another place, or SCL_CHECK_NONE. */
};

enum scl_site_flag {
    SCL_SITE_READS = 1 << 0,
    SCL_SITE_WRITES = 1 << 1,
    SCL_SITE_ATOMIC = 1 << 2,
    SCL_SITE_MERGES = 1 << 3,      /* It loads a vector that is not read for its own sake. */
    SCL_SITE_COPIES = 1 << 4,      /* It is a fill, or a side of a copy. */
    SCL_SITE_MAY_BE_NULL = 1 << 5, /* Its pointer, and then there is no access. */
    /* Of an image. */
    SCL_SITE_HAS_ROWS = 1 << 6,
    SCL_SITE_HAS_SLICES = 1 << 7,
    SCL_SITE_HAS_LAYERS = 1 << 8,
    SCL_SITE_SAMPLES = 1 << 9,
    SCL_SITE_HAS_REALS = 1 << 10, /* As its coordinates. */
    /* Of an access through a pointer. */
    SCL_SITE_HAS_DATA = 1 << 11,     /* scl_host_check_write is given the very bytes that it stores. */
    SCL_SITE_IS_INDIRECT = 1 << 12,  /* Its address may depend on what was read from memory. */
    SCL_SITE_MAY_FAIL = 1 << 13,     /* It is a compare-and-swap, which then only reads. */
    SCL_SITE_SEEDS = 1 << 14,        /* It is a plain read of what a compare-and-swap loop expects first. */
    SCL_SITE_SPINS = 1 << 15,        /* Its loop does nothing but try to take a lock. */
    SCL_SITE_AWAITS = 1 << 16,       /* Its loop does nothing but watch the atomic object, */
    SCL_SITE_AWAITS_ALIKE = 1 << 17, /* and all of a sub-group watch the same one for the same value. */
};

/* One check in the code. */
struct scl_check_site {
    uint64_t place;
    uint64_t flags; /* enum scl_site_flag */
    uint64_t bytes; /* 0 if only the call gives them. */
    uint64_t alignment;
    uint64_t
        element_bytes; /* What the source would count an index in. For an asynchronous copy, a 3-vector's padding. */
    const char *what;  /* The function that is called, or the rest of a sentence. */
    /* For a copy of a known type, whether each byte is other than padding. For an access to some of a vector's
     * components, whether it is in one of those. Else NULL. */
    const char *is_data;
};

enum scl_object_kind {
    SCL_OBJECT_UNUSED,
    SCL_OBJECT_ARGUMENT,
    SCL_OBJECT_PRIVATE,
    SCL_OBJECT_LOCAL,
    SCL_OBJECT_CONSTANT,
    SCL_OBJECT_VARIABLE,
    /* Only in a screen. */
    SCL_OBJECT_IMAGE,
    SCL_OBJECT_SAMPLED_IMAGE,
};

struct scl_check_object {
    uint64_t kind;    /* An enum scl_object_kind. */
    const char *name; /* "" if it has none. */
    uint64_t start;   /* An argument's index, a local variable's offset, or a constant's or a variable's address. */
    uint64_t bytes;
    uint64_t is_written;
    uint64_t granule_bytes;      /* A power of two that divides the address and the size of each access to it. */
    uint64_t is_read, alignment; /* The second is the most that an access needs, or 0. */
};

/* A pointer inside an argument that is a struct. It lends its name to what it points to. */
struct scl_check_pointer {
    const char *name;
    uint64_t argument, offset_bytes;
};

struct scl_check_tables {
    const struct scl_check_place *places; /* The first has no line, and the kernel's name as a person would know it. */
    const struct scl_check_site *sites;
    const struct scl_check_object *objects;
    uint64_t site_count, object_count;
    uint64_t is_any_written, least_granule_bytes; /* Of what is reached through pointers that were loaded. */
    const struct scl_check_pointer *pointers;
    uint64_t pointer_count;
    uint64_t restricts_arguments; /* It promises of some buffers that they do not overlap. */
    uint64_t has_calls; /* Then such a pointer may lead to a variable of a caller, which the kernel cannot find. */
};

/* Where an unset value was read: a site, an object, and the offset in it. */
enum { SCL_ORIGIN_SITE_SHIFT = 46, SCL_ORIGIN_OBJECT_SHIFT = 32, SCL_ORIGIN_OBJECT_MASK = (1 << 14) - 1 };

/* A suppressed access is made to the *sink* instead, which has this size. A read finds zeros there. */
#define SCL_CHECK_SINK_BYTES (64 << 10)

/* The state of one work-item. The runtime embeds it in a larger struct. */
struct scl_check_item {
    uint64_t sink;
    uint64_t private_delta;     /* From an address in private memory to its shadow. */
    uint64_t should_stop;       /* A debugger waits at the bug that the last call found. The kernel resets this. */
    uint64_t arguments_overlap; /* With `restricts_arguments`: two do, of which one is written. */
};

/* An object's extent, and its number. */
struct scl_check_extent {
    uint64_t start, bytes, object;
};

struct scl_check_item *scl_host_check_begin(struct scl_worker *worker, uint64_t group, uint64_t local_id);

/* The object, other than a private one, that an address lies in or just past. But if the address was loaded from
 * `slot`, where scl_host_check_keep has seen it stored outside its object, it is that object. `slot` may be 0. */
const struct scl_check_extent *scl_host_check_find(struct scl_check_item *item, uint64_t address, uint64_t slot);
void scl_host_check_keep(struct scl_check_item *item, uint64_t slot, uint64_t object, uint64_t start,
                         uint64_t extent_bytes, uint64_t pointer);

/* Each checks an access through a pointer that may reach `extent_bytes` from `start`. It returns the address of the
 * access's shadow; or 0 to suppress it, having cleared enough of the sink.
 *
 * With SCL_SITE_HAS_DATA, a write's `value` is its bytes, or their address if they are more than 8. Otherwise it is a
 * digest of them. A source is read by a copy, or by the host. */
uint64_t scl_host_check_read(struct scl_check_item *item, uint64_t site, uint64_t object, uint64_t start,
                             uint64_t extent_bytes, uint64_t address);
uint64_t scl_host_check_write(struct scl_check_item *item, uint64_t site, uint64_t object, uint64_t start,
                              uint64_t extent_bytes, uint64_t address, uint64_t value);
uint64_t scl_host_check_atomic(struct scl_check_item *item, uint64_t site, uint64_t object, uint64_t start,
                               uint64_t extent_bytes, uint64_t address, uint64_t scope);
uint64_t scl_host_check_source(struct scl_check_item *item, uint64_t site, uint64_t object, uint64_t start,
                               uint64_t extent_bytes, uint64_t address, uint64_t bytes);

/* Each checks a write likewise, and then makes it, to the shadow too. `from_shadow` is what scl_host_check_source gave,
 * and if that is 0, zeros are written. */
void scl_host_check_copy(struct scl_check_item *item, uint64_t site, uint64_t object, uint64_t start,
                         uint64_t extent_bytes, uint64_t address, uint64_t bytes, const char *from,
                         const char *from_shadow, uint64_t origin);
void scl_host_check_fill(struct scl_check_item *item, uint64_t site, uint64_t object, uint64_t start,
                         uint64_t extent_bytes, uint64_t address, uint64_t bytes, uint64_t value);

/* An unset value is used, or else has been stored to the object. */
void scl_host_check_use(struct scl_check_item *item, uint64_t site, uint64_t origin);
void scl_host_check_stored(struct scl_check_item *item, uint64_t site, uint64_t origin, uint64_t object, char *shadow);

/* Takes what scl_host_check_source gave for a list of events. Returns `count` if they are all there and set, and else
 * UINT64_MAX. */
uint64_t scl_host_check_events(struct scl_check_item *item, uint64_t site, uint64_t count, const char *shadow,
                               uint64_t origin);

/* Each reports a bug of this enum scl_bug, which the site's `what` describes. */
void scl_host_check_report(struct scl_check_item *item, uint64_t site, uint64_t kind);
void scl_host_check_report_access(struct scl_check_item *item, uint64_t site, uint64_t object, uint64_t start,
                                  uint64_t extent_bytes, uint64_t address, uint64_t bytes, uint64_t kind);

/* The first begins or ends a call that has a `restrict` parameter, and the second comes before each access through one
 * of its parameters. That is named by its index and these flags. */
enum { SCL_PARAMETER_INDEX_MASK = 0xff, SCL_PARAMETER_IS_RESTRICTED = 0x100, SCL_PARAMETER_IS_KERNELS = 0x200 };
void scl_host_check_call(struct scl_check_item *item, uint64_t number, uint64_t begins);
void scl_host_check_parameter(struct scl_check_item *item, uint64_t site, uint64_t object, uint64_t start,
                              uint64_t extent_bytes, uint64_t address, uint64_t bytes, uint64_t number,
                              uint64_t parameter);

/* Checks a read or a write of an image, whose coordinates are doubles. A write has a digest of its colour, and a bit in
 * `unset_channels` for each component. A read returns the origin of a texel that is unset, or 0. */
uint64_t scl_host_check_image(struct scl_check_item *item, uint64_t site, const void *views, uint64_t sampler,
                              uint64_t level, uint64_t x, uint64_t y, uint64_t z, uint64_t digest,
                              uint64_t unset_channels, uint64_t origin);

enum scl_atomic_trait {
    SCL_ATOMIC_READS_TOO = 1 << 0,
    SCL_ATOMIC_ORDERS_ALL = 1 << 1, /* Both local and global memory, wherever its object is. */
    SCL_ATOMIC_MAY_FAIL = 1 << 2,
    SCL_ATOMIC_HAS_FAILED = 1 << 3,
};

/* These come before an atomic operation that writes, and after one that reads. */
void scl_host_check_release(struct scl_check_item *item, uint64_t address, uint64_t order, uint64_t scope,
                            uint64_t traits);
void scl_host_check_acquire(struct scl_check_item *item, uint64_t address, uint64_t order, uint64_t scope,
                            uint64_t traits);
void scl_host_check_fence(struct scl_check_item *item, uint64_t flags, uint64_t order, uint64_t scope);

/* Follows a ballot that gave `lanes`. */
void scl_host_check_sub_group(struct scl_check_item *item, uint64_t site, uint64_t lanes, uint64_t flags);

/* Each of the next three includes scl_host_barrier. `agreed` must be the same for all work-items. Its lower half is a
 * digest of their arguments, and its upper half one of the trips that the loops around them have made. */
enum { SCL_AGREED_TRIPS_SHIFT = 32 };
void scl_host_barrier_checked(struct scl_check_item *item, uint64_t site, uint64_t agreed, uint64_t flags,
                              uint64_t scope);

/* With a count of UINT64_MAX it is a fence between copies, and has no events. */
void scl_host_barrier_wait(struct scl_check_item *item, uint64_t site, uint64_t agreed, uint64_t count,
                           const uint64_t *events);

/* Until scl_host_check_copied, accesses are those of an asynchronous copy. Returns its event. */
uint64_t scl_host_barrier_copy(struct scl_check_item *item, uint64_t site, uint64_t agreed, uint64_t event);
void scl_host_check_copied(struct scl_check_item *item);
