/* A command's failure, for as long as the application has yet to learn of it. */
#include "runtime/schedule/pending_error.h"

#include <stdatomic.h>
#include <stdlib.h>

struct scl_mishap {
    atomic_size_t references; /* Atomic additions only. */
    atomic_bool is_told;      /* Set by the thread that tells the application. */
};

/* Commands fail when memory has run out, and then they share this. */
static struct scl_mishap spare = {.references = 1};

struct scl_mishap *scl_mishap_create(void)
{
    struct scl_mishap *mishap = calloc(1, sizeof *mishap);
    mishap = mishap ? mishap : &spare;
    mishap->references++;
    mishap->is_told = false;
    return mishap;
}

void scl_mishap_release(struct scl_mishap *mishap)
{
    if (mishap && --mishap->references == 0)
        free(mishap);
}

bool scl_mishap_is_untold(const struct scl_mishap *mishap)
{
    return mishap && !mishap->is_told;
}

bool scl_mishap_tell(struct scl_mishap *mishap)
{
    return mishap && !atomic_exchange(&mishap->is_told, true);
}

void scl_mishap_pass(struct scl_mishap **holder, struct scl_mishap *mishap)
{
    if (!scl_mishap_is_untold(mishap) || scl_mishap_is_untold(*holder))
        return;
    mishap->references++;
    scl_mishap_release(*holder);
    *holder = mishap;
}
