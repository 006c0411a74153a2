/* What code costs on a CPU. Every choice of the vector engine is made from this table.
 *
 * The unit is a *slot*: the time for which one simple vector operation keeps a core busy. The figures are not timings,
 * and predict none. They are fitted so that the gang and the forms that were tuned for each benchmark kernel come
 * out cheapest. After changing one, compare `softcl compile --explain` before and after, and time what differs.
 */
#pragma once

struct scl_costs {
    /* Slots for one instruction on one vector. */
    double operation;
    double slow_operation; /* A division, a square root, or an access under a mask. */
    double library_call;   /* Of a math function. */
    double locked_update;  /* An atomic one, on a cache line that other threads use. */
    double vector_access;  /* Of consecutive elements. */
    double shuffle;
    double gather;         /* A scatter too. */
    double window;         /* Loading what lanes read near each other, with the test of that. */
    double lane_accesses;  /* A plain access for each lane, */
    double lane_addresses; /* and taking their addresses out of a vector. */
    double scalarised;     /* For each lane of an instruction that has no vector form. */
    double skip;           /* Testing a mask and branching, with its share of mispredictions. */
    double spill_slot;     /* Keeping a value in the arena across a barrier. */
    double chunk_trip;     /* Taking the next trip of a chunk whose slice has run in lanes. */

    /* Slots that one vector alone waits for results, for each slot of its work. Interleaving divides them. */
    double chain_stall;       /* In a loop that carries a result from trip to trip. */
    double loop_stall;        /* In one whose trips the CPU can overlap. */
    double straight_stall;    /* Outside loops, for the work that does not fit in */
    double reorder_window;    /* this many slots, within which the CPU overlaps gangs by itself. */
    double long_vector_stall; /* In code that is written in vectors as long as the CPU's. */

    /* What bounds the gain from interleaving. */
    double gathers_in_flight;  /* This many in a loop keep the load units busy through every stall. */
    double words_in_flight;    /* Of a work-item's accesses to global memory, in a loop that stores there. */
    double memory_bound_share; /* Long vectors with this share of accesses wait for memory, and not for results. */
    double component_chains;   /* The independent chains that splitting long vectors into lanes yields. */

    /* Slots for each slot of work. */
    double row_divergence;  /* In a divergent loop, for each doubling of a gang along a row, */
    double tile_divergence; /* or down a tile, whose work-items are nearer each other. */
    double scalar_share;    /* What uniform work takes from vector work, since it runs on other ports. */
    double splitting;       /* What a count of the components of long vectors misses, such as masks and indices. */
    double tile;            /* Stepping through several rows. */
    double joining; /* Vectors of several registers, which have no windows or look-ups, and fewer guards that pass. */
    double spill;   /* For each time that the live values overfill the registers. */
    double long_vector_spill; /* The same, before long vectors are split. */
    double private_miss;      /* For each doubling of a gang's private memory past `cached_private_bytes`. */
    double code;              /* Fetching and decoding each interleaved copy. */

    /* Slots for each access in a loop. */
    double row_miss;    /* For each lane that walks a row of its own, for each doubling of the gang. */
    double ragged_miss; /* For each lane of a gather in a loop over rows of different lengths. */
    double contention;  /* For each lane of an atomic operation, for each doubling of the gang. */
    double row_reuse;   /* Saved on a load that the rows of a tile share. */

    double doubtful_share;     /* Of the work. Past it, a plan that avoids such work is timed as a rival. */
    double reserved_registers; /* The share that masks, constants and addresses take in code with lanes. */
    double transient_share;    /* Of the values that are live in a loop but not carried, those that need a register. */
    double cached_private_bytes;
    double loop_trips;   /* Assumed of an outermost loop, */
    double nested_trips; /* and of each loop inside another. */
};

/* Fitted for x86-64 cores with AVX2 and AVX-512. It serves any CPU that has no table of its own. */
extern const struct scl_costs scl_costs_default;
