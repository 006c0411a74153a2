/* Two tallies that outlive programs. All fields are relaxed atomics, and a race only loses a count. */
#include "runtime/code/churn.h"

#include "runtime/program/module.h"

#include <sys/param.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { TOLERATED_NS = 100000000, MOST_REMEMBERED_NS = 1000000000, KERNEL_SLOTS = 64 };

static _Atomic uint64_t wasted_ns;

static struct slot {
    _Atomic uint64_t kernel;  /* A hash. Another kernel takes the slot over. */
    _Atomic uint64_t formats; /* One bit for each set, chosen by its hash. */
} slots[KERNEL_SLOTS];

void scl_churn_settle(uint64_t compile_ns, uint64_t run_ns)
{
    uint64_t spent_ns = atomic_load_explicit(&wasted_ns, memory_order_relaxed) + compile_ns;
    atomic_store_explicit(&wasted_ns, MIN(spent_ns - MIN(run_ns, spent_ns), MOST_REMEMBERED_NS), memory_order_relaxed);
}

bool scl_churn_wastes_optimising(void)
{
    return atomic_load_explicit(&wasted_ns, memory_order_relaxed) > TOLERATED_NS;
}

unsigned scl_churn_count_formats(const struct scl_kernel_info *info, const struct scl_variant_key *key)
{
    uint64_t kernel = XXH3_64bits_withSeed(info->name, strlen(info->name), info->module->digest.low);
    uint64_t bit = UINT64_C(1) << XXH3_64bits(key->known, key->known_count * sizeof *key->known) % 64;
    struct slot *slot = &slots[kernel % KERNEL_SLOTS];
    if (atomic_exchange_explicit(&slot->kernel, kernel, memory_order_relaxed) != kernel)
        atomic_store_explicit(&slot->formats, 0, memory_order_relaxed);
    return (unsigned)__builtin_popcountll(atomic_fetch_or_explicit(&slot->formats, bit, memory_order_relaxed) | bit);
}
