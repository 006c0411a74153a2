/* The words of reports. */
#pragma once

#include "runtime/check/findings.h"

/* An object's name in quotes, or else what it is. */
struct scl_title {
    char text[96];
};
struct scl_title scl_report_title(const struct scl_memory_object *object);

/* Such as "read" or "atomic operation"; and the same with the word that leads to an object, as in "write to". */
const char *scl_report_operation(const struct scl_access *access);
const char *scl_report_operation_on(const struct scl_access *access);

void scl_report_deliver(const struct scl_launch_state *launch, const struct scl_hit *hit, uint64_t item,
                        const char *message, uint64_t identity);
