/* The table of costs. costs.h says what each figure means. */
#include "compiler/arch/costs.h"

const struct scl_costs scl_costs_default = {
    .operation = 1,
    .slow_operation = 6,
    .vector_access = 1,
    .shuffle = 1,
    .gather = 8.75,
    .lane_accesses = 8,
    .lane_addresses = 1.75,
    .scalarised = 4,
    .spilled_value = 0.27,
    .skip = 16,
    .spill_slot = 12,

    .chain_stall = 1.7,
    .loop_stall = 0.96,
    .straight_stall = 0.39,
    .reorder_window = 53,
    .long_vector_stall = 6,

    .gathers_in_flight = 9.1,
    .words_in_flight = 29,
    .memory_bound_share = 0.13,
    .component_chains = 3.9,

    .row_divergence = 0.43,
    .tile_divergence = 0.34,
    .scalar_share = 0.1,
    .splitting = 0.16,
    .tile = 0.022,
    .spill = 0.57,
    .private_miss = 4.5,
    .code = 0.099,

    .row_miss = 43,
    .ragged_miss = 6.3,
    .contention = 11,
    .row_reuse = 16,

    .reserved_registers = 0.54,
    .reserved_for_long_vectors = 0.17,
    .transient_share = 0.16,
    .outer_share = 0.2,
    .cached_private_bytes = 16384,
    .loop_trips = 43,
};
