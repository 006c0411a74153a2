/* Tells a program that ends without a device why it got none, if SOFTCL_ADVICE asks for that. Thread-safe.
 *
 * Many ask for a GPU first and then for any device, and so do ICD loaders. So only the last request counts.
 */
#pragma once

#include <stdbool.h>

void scl_advice_note_request(bool was_for_missing_gpu);
void scl_advice_note_context(void);
