/* The steps that suit finished code to the CPU and to LLVM's code generator. Each file opens with the contract of its
 * step, and a work-around names the version of LLVM that needs it. */
#pragma once

#include "compiler/lower/lowering.h"

scl_step scl_backend_lower_divisions;
scl_step scl_backend_pair_products;
scl_step scl_backend_sink_rare_code;
scl_step scl_backend_convert_longs;
scl_step scl_backend_widen_masks;
scl_step scl_backend_hide_factors;
scl_step scl_backend_pad_globals;
scl_step scl_backend_export_code;
scl_step scl_backend_cut_long_blocks;

/* An upper bound on the stack that the module's functions need, with room for the host's. */
uint64_t scl_backend_stack_bytes(const struct scl_unit *unit);
