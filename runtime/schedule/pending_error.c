/* A command's failure, for as long as the application has yet to learn of it. */
#include "runtime/schedule/pending_error.h"

#include <stdatomic.h>
#include <stdlib.h>

struct scl_pending_error {
    atomic_size_t references; /* Atomic additions only. */
    atomic_bool is_reported;  /* Set by the thread that tells the application. */
};

/* Commands fail when memory has run out, and then they share this. */
static struct scl_pending_error spare = {.references = 1};

struct scl_pending_error *scl_pending_error_create(void)
{
    struct scl_pending_error *error = calloc(1, sizeof *error);
    error = error ? error : &spare;
    error->references++;
    error->is_reported = false;
    return error;
}

void scl_pending_error_release(struct scl_pending_error *error)
{
    if (error && --error->references == 0)
        free(error);
}

bool scl_pending_error_is_unreported(const struct scl_pending_error *error)
{
    return error && !error->is_reported;
}

bool scl_pending_error_report(struct scl_pending_error *error)
{
    return error && !atomic_exchange(&error->is_reported, true);
}

void scl_pending_error_pass(struct scl_pending_error **holder, struct scl_pending_error *error)
{
    if (!scl_pending_error_is_unreported(error) || scl_pending_error_is_unreported(*holder))
        return;
    error->references++;
    scl_pending_error_release(*holder);
    *holder = error;
}
