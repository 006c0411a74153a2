/* Orders a function's blocks by dominance and loops. */
#include "compiler/ir/cfg.h"

#include "compiler/ir/inspect.h"

#include <limits.h>

#define NONE UINT_MAX

unsigned scl_cfg_index(const struct scl_cfg *cfg, LLVMBasicBlockRef block)
{
    const struct scl_block *found = scl_map_get(&cfg->by_ref, block);
    return found ? (unsigned)(found - cfg->blocks) : cfg->count;
}

/* Makes the graph of `count` blocks in the given order. */
static struct scl_cfg connect(struct scl_unit *unit, LLVMBasicBlockRef *order, unsigned count)
{
    struct scl_cfg cfg = {.blocks = SCL_NEW(unit, struct scl_block, count), .count = count};
    unsigned *edges_in = SCL_NEW(unit, unsigned, count);
    for (unsigned b = 0; b < count; b++) {
        cfg.blocks[b].ref = order[b];
        scl_map_set(unit, &cfg.by_ref, order[b], &cfg.blocks[b]);
    }
    for (unsigned b = 0; b < count; b++) {
        struct scl_block *block = &cfg.blocks[b];
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->ref);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            unsigned to = scl_cfg_index(&cfg, LLVMGetSuccessor(terminator, i));
            if (i == 0 || to != block->successors[0]) {
                block->successors[block->successor_count++] = to;
                edges_in[to]++;
            }
        }
    }
    for (unsigned b = 0; b < count; b++)
        cfg.blocks[b].predecessors = SCL_NEW(unit, unsigned, edges_in[b]);
    for (unsigned b = 0; b < count; b++)
        for (unsigned i = 0; i < cfg.blocks[b].successor_count; i++) {
            struct scl_block *to = &cfg.blocks[cfg.blocks[b].successors[i]];
            to->predecessors[to->predecessor_count++] = b;
            to->is_header |= cfg.blocks[b].successors[i] <= b;
        }
    return cfg;
}

static struct scl_cfg in_reverse_postorder(struct scl_unit *unit, LLVMValueRef function)
{
    struct frame {
        LLVMBasicBlockRef block;
        unsigned visited;
    };
    unsigned total = LLVMCountBasicBlocks(function), first = total, depth = 1;
    LLVMBasicBlockRef *order = SCL_NEW(unit, LLVMBasicBlockRef, total);
    struct frame *stack = SCL_NEW(unit, struct frame, total);
    struct scl_map seen = {0};
    stack[0].block = LLVMGetEntryBasicBlock(function);
    while (depth) {
        struct frame *top = &stack[depth - 1];
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(top->block);
        unsigned count = LLVMGetNumSuccessors(terminator);
        if (top->visited == count) {
            order[--first] = stack[--depth].block;
            continue;
        }
        LLVMBasicBlockRef next = LLVMGetSuccessor(terminator, count - ++top->visited);
        if (!scl_map_get(&seen, next)) {
            scl_map_set(unit, &seen, next, next);
            stack[depth++] = (struct frame){next, 0};
        }
    }
    return connect(unit, order + first, total - first);
}

/* In a reducible graph one pass over the forward edges finds the dominators. */
static void find_dominators(struct scl_cfg *cfg)
{
    for (unsigned b = 1; b < cfg->count; b++) {
        struct scl_block *block = &cfg->blocks[b];
        block->parent = block->predecessors[0];
        for (unsigned i = 1; i < block->predecessor_count && block->predecessors[i] < b; i++)
            for (unsigned other = block->predecessors[i]; other != block->parent;) {
                if (other > block->parent)
                    other = cfg->blocks[other].parent;
                else
                    block->parent = cfg->blocks[block->parent].parent;
            }
    }
}

/* Returns, for each block, the header of the innermost loop around it; for a header, that of the next loop out. */
static unsigned *find_loops(struct scl_unit *unit, const struct scl_cfg *cfg)
{
    unsigned *around = SCL_NEW(unit, unsigned, cfg->count), *stack = SCL_NEW(unit, unsigned, 2 * cfg->count);
    for (unsigned b = 0; b < cfg->count; b++)
        around[b] = NONE;
    for (unsigned header = cfg->count; header-- > 0;) {
        unsigned depth = 0;
        for (unsigned i = 0; i < cfg->blocks[header].predecessor_count; i++)
            if (cfg->blocks[header].predecessors[i] >= header)
                stack[depth++] = cfg->blocks[header].predecessors[i];
        while (depth) {
            unsigned b = stack[--depth];
            while (around[b] != NONE)
                b = around[b];
            if (b == header)
                continue;
            around[b] = header;
            for (unsigned i = 0; i < cfg->blocks[b].predecessor_count && cfg->blocks[b].predecessors[i] < b; i++)
                stack[depth++] = cfg->blocks[b].predecessors[i];
        }
    }
    return around;
}

static void hang_exits_from_preheaders(struct scl_cfg *cfg, const unsigned *around)
{
    for (unsigned b = 1; b < cfg->count; b++) {
        struct scl_block *block = &cfg->blocks[b];
        block->loop_depth = block->is_header + (around[b] == NONE ? 0 : cfg->blocks[around[b]].loop_depth);
        for (;;) {
            unsigned loop = cfg->blocks[block->parent].is_header ? block->parent : around[block->parent];
            if (loop == around[b])
                break;
            block->parent = cfg->blocks[loop].parent;
        }
    }
}

struct scl_cfg scl_cfg_build(struct scl_unit *unit, LLVMValueRef function)
{
    struct scl_cfg first = in_reverse_postorder(unit, function);
    find_dominators(&first);
    hang_exits_from_preheaders(&first, find_loops(unit, &first));

    unsigned count = first.count, *size = SCL_NEW(unit, unsigned, count), *place = SCL_NEW(unit, unsigned, count);
    unsigned *filled = SCL_NEW(unit, unsigned, count);
    LLVMBasicBlockRef *order = SCL_NEW(unit, LLVMBasicBlockRef, count);
    for (unsigned b = count; b-- > 0;) {
        size[b]++;
        size[first.blocks[b].parent] += b ? size[b] : 0;
    }
    for (unsigned b = 0; b < count; b++) {
        unsigned parent = first.blocks[b].parent;
        if (b) {
            place[b] = place[parent] + 1 + filled[parent];
            filled[parent] += size[b];
        }
        order[place[b]] = first.blocks[b].ref;
    }
    struct scl_cfg cfg = connect(unit, order, count);
    for (unsigned b = 0; b < count; b++) {
        struct scl_block *block = &cfg.blocks[place[b]];
        block->parent = place[first.blocks[b].parent];
        block->end = place[b] + size[b];
        block->loop_depth = first.blocks[b].loop_depth;
    }
    return cfg;
}

bool scl_cfg_is_invariant(const struct scl_cfg *cfg, LLVMValueRef value, unsigned header)
{
    return !LLVMIsAInstruction(value) || scl_cfg_index(cfg, LLVMGetInstructionParent(value)) < header;
}
