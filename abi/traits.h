/* What the compiler must know about a primitive or a host function, without knowing which it is.
 *
 * A built-in function has the traits of all that it reaches. The build works those out.
 */
#pragma once

enum scl_trait {
    SCL_TRAIT_NEEDS_ITEM = 1 << 0,      /* Only the item function can answer it, so its callers are inlined. */
    SCL_TRAIT_SEES_GROUPS = 1 << 1,     /* Its effect depends on how the range is divided into work-groups. */
    SCL_TRAIT_SEES_SUB_GROUPS = 1 << 2, /* Likewise. */
    SCL_TRAIT_COOPERATES = 1 << 3,      /* The active lanes of a sub-group perform it together. */
    SCL_TRAIT_PRINTS = 1 << 4,
    SCL_TRAIT_ENQUEUES = 1 << 5,
    SCL_TRAIT_POLLS = 1 << 6,         /* It reads memory atomically, or is a fence. Only instructions give this. */
    SCL_TRAIT_SPINS = 1 << 7,         /* The host may set its work-items aside. */
    SCL_TRAIT_ONCE_FOR_GANG = 1 << 8, /* One call serves all the lanes. */
    SCL_TRAIT_SAME_FOR_GANG = 1 << 9, /* All the lanes get one result, whatever their operands. */
    SCL_TRAIT_ELEMENTWISE = 1 << 10,  /* It is pure, and has a form for vectors. */
    SCL_TRAIT_NEEDS_FIBERS = 1 << 11,
    SCL_TRAIT_NEEDS_DRIVER_STACK = 1 << 12, /* It may go deep or switch stacks, so no application's thread runs it. */
    SCL_TRAIT_NEEDS_OWN_GROUP = 1 << 13,    /* It would mix up two work-groups that ran as one. */
    SCL_TRAIT_SCREENS = 1 << 14,            /* It is a screen's, and may give up. */
    SCL_TRAIT_COUNTS = 1 << 15,             /* It is one of abi/lines.h. */
};
