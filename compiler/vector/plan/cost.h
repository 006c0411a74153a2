/* The cost model: what one work-item costs in a gang, in the slots of compiler/arch/costs.h. */
#pragma once

#include "compiler/vector/plan/workload.h"

enum scl_cost_term {
    SCL_COST_WORK,   /* Issuing its instructions, and its share of those that the gang runs once. */
    SCL_COST_STALLS, /* Waiting for results. */
    SCL_COST_IDLE,   /* Lanes that lie outside the group, or have left a loop. */
    SCL_COST_SPILLS, /* Values for which there is no register. */
    SCL_COST_MEMORY, /* Cache misses and contention that the gang's size brings. */
    SCL_COST_CODE,   /* The size of the code. */
    SCL_COST_TERMS,
};

struct scl_cost {
    double terms[SCL_COST_TERMS];
    double total;
};

/* Requires: the workload is for the gang's number of lanes. */
struct scl_cost scl_cost_estimate(const struct scl_target *target, const struct scl_variant_key *variant,
                                  const struct scl_workload *workload, struct scl_gang gang);

/* The shares of a workload in lanes whose price depends on the data or on the CPU, which only a timing can tell. */
struct scl_doubts {
    double moving, gathering, masked;
};

struct scl_doubts scl_cost_doubts(const struct scl_costs *costs, const struct scl_workload *workload);

/* The share of the work that joining the vectors of a row into one would save, since narrow elements then fill
 * registers. */
double scl_cost_joining_share(const struct scl_costs *costs, const struct scl_workload *workload, unsigned vectors);
