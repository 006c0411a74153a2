/* The gate that code with atomic updates passes. */
#include "runtime/host/exclusion.h"

#include <pthread.h>

static pthread_rwlock_t gate; /* Held for writing by the exclusive thread, and for reading by any other. */
static pthread_mutex_t turn;  /* Of the threads that prefer exclusion. Their code never waits, so it is soon free. */

/* A child process has none of the threads. */
__attribute__((constructor)) static void reset(void)
{
    gate = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    turn = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

const struct scl_fork_handlers scl_exclusion_fork_handlers = {.in_child = reset};

bool scl_exclusion_enter(const struct scl_code *code)
{
    if (code->prefers_exclusion) {
        pthread_mutex_lock(&turn);
        if (pthread_rwlock_trywrlock(&gate) == 0)
            return true;
    }
    if (code->prefers_exclusion || code->shares_words)
        pthread_rwlock_rdlock(&gate);
    return false;
}

void scl_exclusion_leave(const struct scl_code *code)
{
    if (code->prefers_exclusion || code->shares_words)
        pthread_rwlock_unlock(&gate);
    if (code->prefers_exclusion)
        pthread_mutex_unlock(&turn);
}
