/* A command's failure, for as long as the application has yet to learn of it.
 *
 * Later commands still run, but their data may be stale. So each of them refers to the pending error, and the first
 * whose end the application sees is shown as failed. A user event that the application fails makes none.
 */
#pragma once

#include <stdbool.h>

struct scl_pending_error;

/* Never fails. The caller gets a reference. */
struct scl_pending_error *scl_pending_error_create(void);

/* These take NULL too, and are thread-safe. */
void scl_pending_error_release(struct scl_pending_error *error);
bool scl_pending_error_is_unreported(const struct scl_pending_error *error);
bool scl_pending_error_report(struct scl_pending_error *error); /* Returns whether it was unreported. */

/* Makes `*holder` refer to `error` if that is unreported and its own is not. Requires the scheduler's lock. */
void scl_pending_error_pass(struct scl_pending_error **holder, struct scl_pending_error *error);
