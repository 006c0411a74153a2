/* The one lock of this folder. It may be taken under the scheduler's. No memory object or event is dropped under it,
 * and no shared allocation is looked up. */
#pragma once

void scl_application_lock(void);
void scl_application_unlock(void);
