/* A stack of blocks of one size, on which nobody waits. */
#include "runtime/launch/spares.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

/* AddressSanitizer must see each block freed. */
#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_BYTES = 0, MOST_BLOCKS = 0 };
#else
enum { BLOCK_BYTES = 696, MOST_BLOCKS = (16 << 20) / BLOCK_BYTES };
#endif

struct spare {
    struct spare *next;
};

static struct {
    atomic_flag is_busy; /* Guards the rest. Whoever finds it set uses the heap, as a forked child may for good. */
    struct spare *top;
    int count;
} spares;

static bool try_lock(void)
{
    return !atomic_flag_test_and_set_explicit(&spares.is_busy, memory_order_acquire);
}

static void unlock(void)
{
    atomic_flag_clear_explicit(&spares.is_busy, memory_order_release);
}

void *scl_spares_take(size_t bytes)
{
    if (bytes > BLOCK_BYTES)
        return malloc(bytes);
    struct spare *spare = NULL;
    if (try_lock()) {
        spare = spares.top;
        spares.top = spare ? spare->next : NULL;
        spares.count -= spare != NULL;
        unlock();
    }
    return spare ? spare : malloc(BLOCK_BYTES);
}

void scl_spares_give(void *block, size_t bytes)
{
    struct spare *spare = block;
    if (bytes <= BLOCK_BYTES && try_lock()) {
        if (spares.count < MOST_BLOCKS) {
            spare->next = spares.top;
            spares.top = spare;
            spares.count++;
            spare = NULL;
        }
        unlock();
    }
    free(spare);
}
