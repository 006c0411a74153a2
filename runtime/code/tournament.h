/* An optimised variant, and the search for the fastest among it and the rivals that the compiler has named for it.
 *
 * The rivals are compiled one at a time, in the background, and each then plays a match against the champion so far.
 * All give the same results. A tournament lives with its kernel, and is thread-safe.
 */
#pragma once

#include "runtime/code/match.h"
#include "runtime/code/variant.h"

/* What lasts from one process to the next. Plain data. */
struct scl_standings {
    struct scl_variant_key key; /* Of the first champion. Constant. */
    struct scl_rivals rivals;
    bool has_rivals_listed; /* They are known once the first champion has been compiled. */
    bool serves_large_launches;
    uint32_t played_count;
    uint32_t winner;        /* 0 for the first champion, or 1 more than a rival's index. */
    uint32_t attempt_count; /* How many processes have begun to compile the variant that is needed next. */
    uint64_t compile_ns;    /* What a compilation is expected to take. */
    struct scl_budget {
        uint64_t run_ns;     /* How long the launches have taken, */
        uint64_t charged_ns; /* and how long compiling rivals has. */
    } budget;
    struct scl_match match;
};

struct scl_tournament {
    struct scl_tournament *next; /* In the kernel's history. Constant once it is there. */
    struct scl_variant *first;

    /* Stored under the lock, and read without it. */
    _Atomic(struct scl_variant *) champion; /* It may not be ready. */
    _Atomic(struct scl_variant *) fielded;  /* Whose turn it is in a match, and so ready; or NULL. */
    _Atomic uint64_t next_bout_ns;          /* By scl_clock_now_ns. */
    _Atomic uint64_t awaited_until_ns;      /* Likewise, or 0: launches wait so long for the champion's code. */
    _Atomic bool is_recalled; /* From an earlier process, and the cache has not been asked for its code. */
    _Atomic bool has_news;    /* The standings are worth saving at once. */
    _Atomic bool is_settled;  /* The champion is ready, and no rival is left. */

    /* Only hints: any order will do. */
    _Atomic bool is_dropped;            /* It has no code, and is not worth making. */
    _Atomic bool is_exclusion_at_stake; /* The code of a side in the match prefers it. */
    _Atomic uint64_t run_ns;            /* Of this process's launches. */

    pthread_mutex_t lock;           /* Guards the rest. */
    struct scl_standings standings; /* Its budget leaves out `run_ns` and `charged_ns`. */
    uint64_t charged_ns;            /* For this process's rivals. */
    struct scl_variant *challenger; /* The next rival, or NULL until it is listed with the kernel. */
    bool has_estimated_charge;      /* It was charged before its compilation's time was known. */
};

/* Returns NULL without memory. free() destroys it. */
struct scl_tournament *scl_tournament_create(struct scl_kernel_info *info, const struct scl_standings *standings);

/* Loads the champion of a tournament that is recalled. If the cache lacks it, the tournament is dropped unless
 * `is_still_wanted`. Requires, as does the next: the program's variables are ready. */
void scl_tournament_recall(struct scl_tournament *tournament, bool is_still_wanted);

/* Asks for the code that is needed next, or starts a match. */
void scl_tournament_advance(struct scl_tournament *tournament);

/* Waits for the champion's code, if earlier processes have ended before it was made. */
void scl_tournament_await(const struct scl_tournament *tournament);

/* Has the rival that SOFTCL_RIVAL names compiled at once, and makes it the champion. Requires: the first is ready. */
cl_int scl_tournament_force(struct scl_tournament *tournament, cl_context context);

/* Tells of work that `variant` has done, as it was fielded. Returns whether the bout goes on. */
bool scl_tournament_score(struct scl_tournament *tournament, const struct scl_variant *variant, uint64_t spent_ns,
                          uint64_t item_count);

/* The standings as they are now, which then have no news. */
struct scl_standings scl_tournament_report(struct scl_tournament *tournament);

/* Whether a rival that takes `compile_ns` may be compiled, by what earlier processes and this one have spent. */
bool scl_tournament_can_afford(struct scl_budget earlier, struct scl_budget own, uint64_t compile_ns);

/* How long a process waits for code that earlier ones have not lived to see. Often 0. */
uint64_t scl_tournament_patience_ns(const struct scl_standings *standings);
