/* Puts the blocks in one order for the whole gang: partial linearisation, after Moll and Hack.
 *
 * Control always goes to the earliest block at which lanes may be waiting. A uniform branch with nobody waiting in
 * between thus stays a branch, and a divergent one becomes a walk through both of its sides, under masks.
 */
#include "compiler/vector/analysis/analysis.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/primitive.h"

/* A branch around code that hardly ever runs is predicted well, which saves this share of its cost. */
#define RARE_DISCOUNT 0.75

/* A sorted list of blocks. Lists share their tails. */
struct waiting {
    unsigned block;
    const struct waiting *next;
};

struct lineariser {
    struct scl_analysis *analysis;
    const struct waiting **waiting; /* For each block, where other lanes may be while it runs. */
    bool *deferred;                 /* Whether a block is in any of those lists. */
    double *cost_before;            /* The summed cost of all earlier blocks. */
    unsigned after_split;           /* One past the last block so far that splits lanes, or 0. */
};

static const struct waiting *merge(struct scl_unit *unit, const struct waiting *a, const struct waiting *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    struct waiting *first = SCL_NEW(unit, struct waiting, 1);
    first->block = a->block < b->block ? a->block : b->block;
    first->next = merge(unit, a->block == first->block ? a->next : a, b->block == first->block ? b->next : b);
    return first;
}

static const struct waiting *with(struct lineariser *lineariser, const struct waiting *list, unsigned block)
{
    struct waiting *single = SCL_NEW(lineariser->analysis->unit, struct waiting, 1);
    single->block = block;
    return merge(lineariser->analysis->unit, list, single);
}

static void defer(struct lineariser *lineariser, unsigned during, const struct waiting *list)
{
    lineariser->waiting[during] = merge(lineariser->analysis->unit, lineariser->waiting[during], list);
    for (; list; list = list->next)
        lineariser->deferred[list->block] = true;
}

/* Picks the first of the blocks, and leaves the others waiting. */
static unsigned go_to_first(struct lineariser *lineariser, const struct waiting *list)
{
    if (!list)
        return lineariser->analysis->cfg.count;
    defer(lineariser, list->block, list->next);
    return list->block;
}

static bool follows_parent_always(const struct scl_cfg *cfg, unsigned b)
{
    for (unsigned before = b; before-- > cfg->blocks[b].parent;) {
        const struct scl_block *block = &cfg->blocks[before];
        if (!block->successor_count || block->successors[0] > b || block->successors[block->successor_count - 1] > b)
            return false;
    }
    return true;
}

static void choose_mask(struct lineariser *lineariser, unsigned b)
{
    const struct scl_block *block = &lineariser->analysis->cfg.blocks[b];
    struct scl_flow *flows = lineariser->analysis->flows, *flow = &flows[b];
    if (!flow->loop_diverges && follows_parent_always(&lineariser->analysis->cfg, b)) {
        flow->mask_owner = flows[block->parent].mask_owner;
        flow->may_be_empty = flows[block->parent].may_be_empty;
        return;
    }
    bool inherits = !lineariser->deferred[b] && !flow->is_join && !flow->loop_diverges;
    flow->mask_owner = flows[block->predecessors[0]].mask_owner;
    for (unsigned i = 0; i < block->predecessor_count && inherits; i++) {
        const struct scl_flow *from = &flows[block->predecessors[i]];
        inherits = !from->diverges && from->mask_owner == flow->mask_owner;
        flow->may_be_empty |= from->may_be_empty;
    }
    if (!inherits) {
        flow->mask_owner = b;
        flow->may_be_empty = !block->is_header;
    }
}

/* Whether the instruction does something, or could fault, even when no lane is active. */
static bool acts_without_lanes(const struct scl_analysis *analysis, LLVMValueRef instruction)
{
    if (scl_inspect_is_plain_access(instruction))
        return scl_shape_is_uniform(scl_analysis_shape(analysis, scl_inspect_address(instruction)));
    return scl_ir_reads_memory(instruction) || scl_ir_has_side_effects(instruction) ||
           (LLVMIsACallInst(instruction) && !scl_inspect_call(instruction, "llvm."));
}

static bool needs_lanes(const struct scl_analysis *analysis, unsigned b)
{
    const struct scl_block *block = &analysis->cfg.blocks[b];
    if (block->successor_count == 2 && !analysis->flows[b].diverges)
        return true;
    for (unsigned i = 0; i < block->successor_count; i++) {
        unsigned to = block->successors[i];
        const struct scl_block *next = &analysis->cfg.blocks[to];
        /* A loop that only its own condition ends, and a phi that is assigned without a mask. */
        if (next->is_header ? to > b || !analysis->flows[to].loop_diverges
                            : !analysis->flows[to].is_join && next->predecessor_count > 1)
            return true;
    }
    SCL_EACH_IN_BLOCK (instruction, block->ref)
        if (acts_without_lanes(analysis, instruction))
            return true;
    return false;
}

static void defer_exits(struct lineariser *lineariser, unsigned header)
{
    const struct scl_block *blocks = lineariser->analysis->cfg.blocks;
    for (unsigned b = header; b < blocks[header].end; b++)
        for (unsigned i = 0; i < blocks[b].successor_count; i++)
            if (blocks[b].successors[i] >= blocks[header].end)
                defer(lineariser, header, with(lineariser, NULL, blocks[b].successors[i]));
}

static void linearise_block(struct lineariser *lineariser, unsigned b)
{
    const struct scl_block *block = &lineariser->analysis->cfg.blocks[b];
    struct scl_flow *flow = &lineariser->analysis->flows[b];
    if (flow->loop_diverges)
        defer_exits(lineariser, b);
    const struct waiting *waiting = lineariser->waiting[b];
    if (b)
        choose_mask(lineariser, b);
    flow->may_be_empty |= lineariser->after_split > block->parent;
    flow->may_be_empty &= waiting != NULL;
    if (flow->splits_lanes)
        lineariser->after_split = b + 1;
    flow->skips_if_empty = flow->may_be_empty && (lineariser->cost_before[block->end] - lineariser->cost_before[b] >
                                                      lineariser->analysis->costs->skip ||
                                                  needs_lanes(lineariser->analysis, b));
    if (flow->skips_if_empty) {
        flow->may_be_empty = false;
        flow->skip_target = go_to_first(lineariser, waiting);
    }
    /* Lanes that return wait at the end. An endless loop can come after them, and must know that it may have none. */
    if (!block->successor_count && waiting)
        waiting = with(lineariser, waiting, lineariser->analysis->cfg.count);
    if (flow->diverges || !block->successor_count) {
        for (unsigned i = 0; i < block->successor_count; i++)
            if (block->successors[i] > b)
                waiting = with(lineariser, waiting, block->successors[i]);
        flow->targets[0] = go_to_first(lineariser, waiting);
        return;
    }
    for (unsigned i = 0; i < block->successor_count; i++) {
        unsigned to = block->successors[i];
        if (to > b || flow->may_be_empty)
            flow->targets[i] = go_to_first(lineariser, to > b ? with(lineariser, waiting, to) : waiting);
    }
}

/* Whether each trip of a loop stores where it has just loaded. A CPU forwards no masked store to the next load, even
 * one whose mask is empty, so every trip would wait for the cache. */
static bool updates_on_each_trip(const struct scl_analysis *analysis, LLVMValueRef store, unsigned b)
{
    LLVMValueRef address = LLVMIsAStoreInst(store) ? LLVMIsAInstruction(scl_inspect_address(store)) : NULL;
    const struct scl_cfg *cfg = &analysis->cfg;
    if (!address ||
        cfg->blocks[scl_cfg_index(cfg, LLVMGetInstructionParent(address))].loop_depth >= cfg->blocks[b].loop_depth)
        return false;
    LLVMValueRef value = LLVMIsABinaryOperator(LLVMGetOperand(store, 0));
    for (unsigned i = 0; value && i < 2; i++)
        if (LLVMIsALoadInst(LLVMGetOperand(value, i)) && scl_inspect_address(LLVMGetOperand(value, i)) == address)
            return true;
    return false;
}

void scl_analysis_linearise(struct scl_analysis *analysis)
{
    const struct scl_costs *costs = analysis->costs;
    unsigned count = analysis->cfg.count;
    struct lineariser lineariser = {analysis, SCL_NEW(analysis->unit, const struct waiting *, count + 1),
                                    SCL_NEW(analysis->unit, bool, count + 1),
                                    SCL_NEW(analysis->unit, double, count + 1), 0};
    for (unsigned b = 0; b < count; b++) {
        lineariser.cost_before[b + 1] = lineariser.cost_before[b];
        if (scl_inspect_is_rare(analysis->unit, analysis->cfg.blocks[b].ref))
            lineariser.cost_before[b + 1] += costs->skip * RARE_DISCOUNT;
        SCL_EACH_IN_BLOCK (instruction, analysis->cfg.blocks[b].ref) {
            analysis->flows[b].splits_lanes |= scl_primitive_is(instruction, SCL_PRIMITIVE_SPIN_OF_LANES);
            bool slow = scl_inspect_address(instruction) || scl_inspect_is_division(instruction) ||
                        scl_inspect_opcode(instruction) == LLVMFDiv || scl_inspect_call(instruction, "llvm.sqrt.");
            lineariser.cost_before[b + 1] += slow ? costs->slow_operation : costs->operation;
            lineariser.cost_before[b + 1] += updates_on_each_trip(analysis, instruction, b) ? costs->skip : 0;
        }
    }
    for (unsigned b = 0; b < count; b++)
        linearise_block(&lineariser, b);
}
