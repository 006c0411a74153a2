/* A command's failure, for as long as the application has yet to learn of it.
 *
 * Later commands still run, but their data may be stale. So each of them refers to the mishap, and the first whose end
 * the application sees is shown as failed. A user event that the application fails is no mishap.
 */
#pragma once

#include <stdbool.h>

struct scl_mishap;

/* Never fails. The caller gets a reference. */
struct scl_mishap *scl_mishap_create(void);

/* These take NULL too, and are thread-safe. */
void scl_mishap_release(struct scl_mishap *mishap);
bool scl_mishap_is_untold(const struct scl_mishap *mishap);
bool scl_mishap_tell(struct scl_mishap *mishap); /* Returns whether it was untold. */

/* Makes `*holder` refer to `mishap` if that is untold and its own is not. Requires the scheduler's lock. */
void scl_mishap_pass(struct scl_mishap **holder, struct scl_mishap *mishap);
