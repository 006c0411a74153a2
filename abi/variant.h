/* What code generation is asked for: the CPU, and what may be assumed about the launches that the code will serve.
 *
 * Plain data without pointers or padding, so that its bytes can be hashed, compared, and sent to another process.
 */
#pragma once

#include <stdint.h>

enum scl_engine { SCL_ENGINE_VECTOR, SCL_ENGINE_SCALAR };

enum scl_variant_flag {
    SCL_VARIANT_WIDE_IDS = 1 << 0,         /* Some global size plus its offset exceeds SCL_NARROW_ID_LIMIT. */
    SCL_VARIANT_SHORT_ROWS = 1 << 1,       /* Several rows, each under SCL_SHORT_ROW items or not whole sub-groups. */
    SCL_VARIANT_SINGLE_ITEMS = 1 << 2,     /* Each group is one work-item. */
    SCL_VARIANT_DISJOINT_BUFFERS = 1 << 3, /* No two pointer arguments reach the same bytes. */
    SCL_VARIANT_OPTIMISED = 1 << 4,        /* Worth a long compilation. */
    SCL_VARIANT_ZEROED = 1 << 5,           /* Local and private memory start as zeros. */
    SCL_VARIANT_CONFINED = 1 << 6,         /* A read out of bounds gives zero, and a write is dropped. */
    SCL_VARIANT_CHECKED =
        1 << 7, /* It calls the functions of abi/checks.h. Then on the scalar engine, unless it is a screen. */
    SCL_VARIANT_COLUMNS = 1 << 8,      /* The launch joins columns. */
    SCL_VARIANT_SHUFFLED = 1 << 9,     /* Fibers, which take turns in any order, and noise in private variables. */
    SCL_VARIANT_EXPLAINED = 1 << 10,   /* Yields only remarks, by source line. */
    SCL_VARIANT_SHORT_LIVED = 1 << 11, /* Runs for less time than optimising its machine code would take. */
    SCL_VARIANT_DEBUG = 1 << 12,    /* For gdb, on the scalar engine: with debug information, and as it was written. */
    SCL_VARIANT_UNCACHED = 1 << 13, /* A hint: the range is one row, and its buffers are too large for the caches. */
    SCL_VARIANT_LARGE_ROWS = 1 << 14,    /* A hint: it has several rows, and buffers beyond the cores' own caches. */
    SCL_VARIANT_JOINED_ITEMS = 1 << 15,  /* The columns that it joins are one work-item each. */
    SCL_VARIANT_LONG_WALKS = 1 << 16,    /* A hint: one row, with such buffers, of which each work-item has much. */
    SCL_VARIANT_SMALL_OBJECTS = 1 << 17, /* Nothing that an argument points to has over 2 GiB. */
    SCL_VARIANT_LINES = 1 << 18,         /* The same code, with a table of its lines: see abi/lines.h. */
    SCL_VARIANT_IN_STEP = 1 << 19,       /* A sub-group's accesses to memory are in program order across its lanes. */
    SCL_VARIANT_COUNTED = 1 << 20,       /* With that flag, on the scalar engine: it calls the functions there. */
    SCL_VARIANT_SCREEN = 1 << 22,        /* A checked variant that only proves launches right: see abi/screen.h. */
    SCL_VARIANT_ONLY_BOUNDS = 1 << 23,   /* A screen need only test bounds and alignment, and the probes. */
    SCL_VARIANT_FIRST_PROBE = 1 << 24,   /* And the bits above: one for each probe of abi/bug_kinds.h that is on. */
};

#define SCL_NARROW_ID_LIMIT 0x7fff0000u
#define SCL_SHORT_ROW 8
#define SCL_MAX_KNOWN_ARGUMENTS 24

/* An argument whose value is fixed: an integer's or a sampler's bits, or an image's scl_image_view.format. */
struct scl_known_argument {
    uint64_t index;
    uint64_t value;
};

enum scl_layout {
    SCL_LAYOUT_ROW,  /* The vectors of a gang follow each other along a row. */
    SCL_LAYOUT_TILE, /* Each vector lies in the row after the one before. */
    SCL_LAYOUT_FLAT, /* The gang is consecutive linear ids, whatever rows they fall in. */
};

/* The layouts as people write them, in the same order. */
#define SCL_LAYOUT_WORDS "row|tile|flat"

#define SCL_MAX_LANES 64
#define SCL_MAX_INTERLEAVE 8

/* The work-items that run in lockstep: `interleave` vectors of `lanes` each. Both are powers of two. */
struct scl_gang {
    uint32_t lanes, interleave;
    uint32_t layout; /* An enum scl_layout. */
};

static inline uint32_t scl_gang_items(struct scl_gang gang)
{
    return gang.lanes * gang.interleave;
}

/* Another plan for an optimised variant, which only a timing can rank. It is compiled by putting both in the key. */
struct scl_rival {
    struct scl_gang gang;
    uint32_t choices;
};

#define SCL_MAX_RIVALS 6

struct scl_rivals {
    uint32_t count;
    struct scl_rival list[SCL_MAX_RIVALS]; /* The most promising comes first. */
};

struct scl_variant_key {
    uint32_t engine; /* An enum scl_engine. */
    uint32_t flags;  /* enum scl_variant_flag */
    /* Zeros, or the size of every group, the last of each dimension included. */
    uint32_t local_size[3];
    /* Zeros, or a hint: the powers of two, up to those of the largest gang, that waste little of most groups. */
    uint32_t usable_width, usable_height;
    struct scl_gang gang;    /* Zeros, or the one to use wherever it is correct. */
    uint32_t choices;        /* 0, or a rival's: bits that only the vector engine's plan understands. */
    uint32_t unused;         /* Zero, in place of padding. */
    uint32_t sub_group_size; /* 0 for a kernel that cannot observe sub-groups. */
    uint32_t known_count;
    struct scl_known_argument known[SCL_MAX_KNOWN_ARGUMENTS];
};

/* The CPU that code is generated for, in LLVM's words. Unused bytes are zeros. */
struct scl_cpu {
    char features[512]; /* "+sse4.2,+avx2,...": all that the code may use beyond the architecture's baseline. */
};
