/* The table of costs. costs.h says what each figure means. */
#include "compiler/arch/costs.h"

const struct scl_costs scl_costs_default = {
    .operation = 1,
    .slow_operation = 6,
    .library_call = 40,
    .locked_update = 80,
    .vector_access = 1,
    .shuffle = 1,
    .gather = 8.75,
    .window = 6,
    .lane_accesses = 8,
    .lane_addresses = 1.75,
    .scalarised = 4,
    .skip = 16,
    .spill_slot = 12,
    .chunk_trip = 3,

    .chain_stall = 1.6,
    .loop_stall = 1.1,
    .straight_stall = 0.45,
    .reorder_window = 53,
    .long_vector_stall = 6.6,

    .gathers_in_flight = 9.3,
    .words_in_flight = 27,
    .memory_bound_share = 0.13,
    .component_chains = 3.5,

    .row_divergence = 0.41,
    .tile_divergence = 0.31,
    .scalar_share = 0.1,
    .splitting = 0.17,
    .tile = 0.022,
    .joining = 0.08,
    .spill = 0.62,
    .long_vector_spill = 1.5,
    .private_miss = 3,
    .code = 0.11,

    .row_miss = 39,
    .ragged_miss = 7.3,
    .contention = 20,
    .row_reuse = 4.8,

    .doubtful_share = 0.15,
    .reserved_registers = 0.53,
    .transient_share = 0.1,
    .cached_private_bytes = 16384,
    .loop_trips = 43,
    .nested_trips = 4.2,
};
