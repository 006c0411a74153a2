/* How the checker treats a call of a built-in function. */
#pragma once

#include "compiler/ir/table.h"
#include "compiler/library/signature.h"

enum scl_treatment {
    SCL_TREAT_COMPUTE,           /* It touches no memory, and its result is unset where an argument is. */
    SCL_TREAT_INLINE,            /* Its body is checked like the program's own code. */
    SCL_TREAT_ASYNCHRONOUS_COPY, /* Likewise, as the group's access. Its last argument is an event. */
    SCL_TREAT_OPAQUE,            /* Its result counts as set, as does the first element at each pointer. */
    SCL_TREAT_SECOND_RESULT,     /* It computes, and also stores through its last argument. */
    SCL_TREAT_IMAGE,
    SCL_TREAT_PACKET,
    SCL_TREAT_ENQUEUE_KERNEL,
    SCL_TREAT_ENQUEUE_MARKER,
    SCL_TREAT_BARRIER,
    SCL_TREAT_SUB_GROUP_BARRIER,
    SCL_TREAT_WAIT,
    SCL_TREAT_COPY_FENCE,
    SCL_TREAT_FENCE,
    SCL_TREAT_ATOMIC,
    /* Collectives, by what becomes of their first argument. */
    SCL_TREAT_MOVE,
    SCL_TREAT_COMBINE,
    SCL_TREAT_SCAN,
    SCL_TREAT_BALLOT,
    SCL_TREAT_COUNT_VOTES,
};

enum scl_call_trait {
    SCL_CALL_NEEDS_GROUP = 1 << 0,     /* All of it must come, and agree in each argument after the first. */
    SCL_CALL_NEEDS_SUB_GROUP = 1 << 1, /* All of it must come. */
    SCL_CALL_NAMES_SOURCE = 1 << 2,    /* The arguments after the first are the local id of one of those. */
    SCL_CALL_HAS_BARRIER = 1 << 3,     /* One that may order any memory. */
    SCL_CALL_HAS_FENCE = 1 << 4,       /* Likewise. */
    SCL_CALL_ONLY_READS = 1 << 5,      /* From the atomic object or the pipe. A fence only acquires. */
    SCL_CALL_ONLY_WRITES = 1 << 6,
    SCL_CALL_EXCHANGES = 1 << 7,     /* What it stores does not depend on what was there. */
    SCL_CALL_IS_ORDERED = 1 << 8,    /* Sequentially consistent, unless an argument says otherwise. */
    SCL_CALL_ZEROS_PREVAIL = 1 << 9, /* Of zeros and ones, it gives 0 if any is 0. */
    SCL_CALL_MIXES_COMPONENTS = 1 << 10,
    SCL_CALL_IS_ASKED_FOR_NAN = 1 << 11,
    SCL_CALL_IS_ALIGNED = 1 << 12, /* Its callers promise the alignment of a whole vector. */
    SCL_CALL_COMPARES = 1 << 13,   /* It only writes if it finds what its second argument is, or points to. */
    /* How unset bits pass through one that computes. */
    SCL_CALL_MOVES_BITS = 1 << 14,   /* Of its first argument, if that and the result are integers, */
    SCL_CALL_MOVES_TWO = 1 << 15,    /* or of the first two. This serves a collective too. */
    SCL_CALL_PICKS_BITS = 1 << 16,   /* From its first two arguments, by the third. */
    SCL_CALL_MULTIPLIES = 1 << 17,   /* Its first two arguments, which are integers. */
    SCL_CALL_IS_MONOTONIC = 1 << 18, /* As integer arguments rise, its result only rises, or only falls, */
    SCL_CALL_IGNORES_SIGN = 1 << 19, /* when they are taken as unsigned. */
    /* The lane that a collective takes its result from, given the argument after those that it moves. */
    SCL_CALL_FROM_LANE = 1 << 20,
    SCL_CALL_FROM_XOR = 1 << 21,
    SCL_CALL_FROM_ABOVE = 1 << 22,
    SCL_CALL_FROM_BELOW = 1 << 23,
    SCL_CALL_ROTATES = 1 << 24,
    SCL_CALL_LANES_AGREE = 1 << 25, /* In that argument, or in a barrier's flags. */
    SCL_CALL_IS_UNIFORM = 1 << 26,  /* It is a query that has one answer for a whole sub-group. */
};

struct scl_checked_builtin {
    const char *name; /* As in the source. */
    enum scl_treatment treatment;
    uint32_t traits;                /* enum scl_call_trait */
    struct scl_signature signature; /* Without parameters if the name is not mangled. */
};

/* Takes any value, and returns NULL unless it calls a built-in. `known` starts empty, and remembers the answers. */
const struct scl_checked_builtin *scl_check_builtin(struct scl_unit *unit, struct scl_map *known, LLVMValueRef call);
