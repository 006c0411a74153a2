/* A function's blocks in an order that makes dominance and loops into ranges of indices.
 *
 * The order is a walk of the dominator tree in which every edge but a loop's back edge goes forwards. One change is
 * made to that tree: a block that follows a loop hangs from the loop's preheader, not from a block inside it. So the
 * subtree of a loop's header is exactly the loop.
 */
#pragma once

#include "compiler/ir/table.h"

struct scl_block {
    LLVMBasicBlockRef ref;
    unsigned successors[2], successor_count; /* Distinct ones, in the terminator's order. */
    unsigned *predecessors, predecessor_count;
    unsigned parent; /* In the tree. The entry is its own. */
    unsigned end;    /* One past the last block of its subtree. */
    unsigned loop_depth;
    bool is_header;
};

struct scl_cfg {
    struct scl_block *blocks;
    unsigned count;
    struct scl_map by_ref;
};

/* Requires: the control flow is reducible, loops are in LLVM's simplified form, and there is no switch. */
struct scl_cfg scl_cfg_build(struct scl_unit *unit, LLVMValueRef function);

/* Returns cfg->count for a block that cannot be reached. */
unsigned scl_cfg_index(const struct scl_cfg *cfg, LLVMBasicBlockRef block);

/* Whether a value that the loop at `header` uses is defined before it. */
bool scl_cfg_is_invariant(const struct scl_cfg *cfg, LLVMValueRef value, unsigned header);
