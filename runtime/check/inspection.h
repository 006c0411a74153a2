/* The checking of one run of a launch. */
#pragma once

#include "abi/checks.h"
#include "runtime/launch/kernel.h"

struct scl_inspection;

/* All of these outlast the inspection. */
struct scl_inspected {
    const struct scl_definition *definition;
    const struct scl_check_tables *tables;
    const struct scl_code *code;
    const struct scl_launch *range;
    const struct scl_argument *arguments; /* Whose memory objects are held. */
    const char *block;
    bool may_reach_host_memory;
};

/* Returns NULL without memory. */
struct scl_inspection *scl_inspection_create(const struct scl_inspected *launch);

/* Delivers the reports, once no thread runs the launch. Accepts NULL. */
void scl_inspection_conclude(struct scl_inspection *inspection);

/* For struct scl_worker. */
const struct scl_reach *scl_inspection_reaches(const struct scl_inspection *inspection);

/* These two go around each call of the entry point, on its thread. The first returns false without memory. */
bool scl_inspection_enter(struct scl_inspection *inspection, struct scl_worker *worker);
void scl_inspection_leave(bool has_ended_well);
