/* Finds the shapes and the divergent control flow together, since each depends on the other. */
#include "compiler/vector/analysis/analysis.h"

#include "compiler/ir/inspect.h"

struct scl_analysis scl_analysis_begin(struct scl_unit *unit, const struct scl_costs *costs, LLVMValueRef function,
                                       unsigned lanes, bool in_lockstep)
{
    struct scl_analysis analysis = {
        .unit = unit, .costs = costs, .lanes = lanes, .in_lockstep = in_lockstep, .cfg = scl_cfg_build(unit, function)};
    analysis.flows = SCL_NEW(unit, struct scl_flow, analysis.cfg.count);
    return analysis;
}

struct scl_shape scl_analysis_shape(const struct scl_analysis *analysis, LLVMValueRef value)
{
    const struct scl_shape *shape = scl_map_get(&analysis->shapes, value);
    if (shape)
        return *shape;
    return (struct scl_shape){.kind = LLVMIsAInstruction(value) ? SCL_SHAPE_UNSET : SCL_SHAPE_AFFINE, .extends = true};
}

void scl_analysis_set_shape(struct scl_analysis *analysis, LLVMValueRef value, struct scl_shape shape)
{
    struct scl_shape *slot = scl_map_get(&analysis->shapes, value);
    if (!slot) {
        slot = SCL_NEW(analysis->unit, struct scl_shape, 1);
        scl_map_set(analysis->unit, &analysis->shapes, value, slot);
    }
    *slot = shape;
}

/* The lanes that a branch separated, on their way through the blocks. A label names the last block at which a set of
 * them was known to be together; where two labels meet, lanes join. */
struct spread {
    struct scl_analysis *analysis;
    unsigned *labels; /* 0 for a block that none of them waits at. All are 0 between uses. */
    unsigned waiting;
};

static void arrive(struct spread *spread, unsigned block, unsigned label)
{
    if (!spread->labels[block]) {
        spread->waiting++;
    } else if (spread->labels[block] != label) {
        spread->analysis->flows[block].is_join = true;
        label = block;
    }
    spread->labels[block] = label;
}

/* Some lanes go round while others wait outside, so each exit may be taken on any trip. */
static void diverge_loop(struct spread *spread, unsigned header)
{
    const struct scl_block *blocks = spread->analysis->cfg.blocks;
    spread->analysis->flows[header].loop_diverges = true;
    for (unsigned b = header; b < blocks[header].end; b++)
        for (unsigned i = 0; i < blocks[b].successor_count; i++) {
            unsigned exit = blocks[b].successors[i];
            if (exit >= blocks[header].end) {
                arrive(spread, exit, exit);
                spread->analysis->flows[exit].is_join = true;
            }
        }
}

static void mark_joins(struct spread *spread, unsigned branch)
{
    const struct scl_block *blocks = spread->analysis->cfg.blocks;
    unsigned b = branch;
    for (; b == branch || spread->waiting > 1; b++) {
        unsigned label = spread->labels[b];
        if (!label && b != branch)
            continue;
        spread->waiting -= label != 0;
        spread->labels[b] = 0;
        for (unsigned i = 0; i < blocks[b].successor_count; i++) {
            unsigned to = blocks[b].successors[i];
            if (to > b)
                arrive(spread, to, b == branch ? to : label);
            else if (to <= branch)
                diverge_loop(spread, to);
        }
    }
    for (; spread->waiting; b++) {
        spread->waiting -= spread->labels[b] != 0;
        spread->labels[b] = 0;
    }
}

static struct scl_shape derive_phi(const struct scl_analysis *analysis, LLVMValueRef phi, bool is_join)
{
    if (is_join && !scl_analysis_has_no_lanes(analysis))
        return scl_shape_derive_join(analysis, phi);
    struct scl_shape result = {0};
    if (is_join)
        result = (struct scl_shape){.kind = SCL_SHAPE_AFFINE, .per_vector = true, .extends = true};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (!LLVMIsUndef(LLVMGetIncomingValue(phi, i)))
            result = scl_shape_meet(result, scl_analysis_shape(analysis, LLVMGetIncomingValue(phi, i)));
    return result.kind == SCL_SHAPE_UNSET ? (struct scl_shape){.kind = SCL_SHAPE_AFFINE, .extends = true} : result;
}

/* Returns whether anything changed. Shapes only ever get worse, so that ends. */
static bool update_block(struct spread *spread, unsigned b)
{
    struct scl_analysis *analysis = spread->analysis;
    struct scl_flow *flow = &analysis->flows[b];
    const struct scl_block *block = &analysis->cfg.blocks[b];
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->ref);
    bool changed = false;
    for (LLVMValueRef value = LLVMGetFirstInstruction(block->ref); value != terminator;
         value = LLVMGetNextInstruction(value)) {
        struct scl_shape old = scl_analysis_shape(analysis, value);
        struct scl_shape shape = scl_shape_meet(old, LLVMIsAPHINode(value) ? derive_phi(analysis, value, flow->is_join)
                                                                           : scl_shape_derive(analysis, value));
        if (shape.kind != old.kind || shape.per_vector != old.per_vector || shape.extends != old.extends) {
            scl_analysis_set_shape(analysis, value, shape);
            changed = true;
        }
    }
    if (block->successor_count < 2 || flow->diverges || flow->is_precondition ||
        scl_shape_is_scalar(scl_analysis_shape(analysis, LLVMGetCondition(terminator))))
        return changed;
    flow->diverges = true;
    mark_joins(spread, b);
    return true;
}

void scl_analysis_solve(struct scl_analysis *analysis)
{
    struct spread spread = {analysis, SCL_NEW(analysis->unit, unsigned, analysis->cfg.count), 0};
    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned b = 0; b < analysis->cfg.count; b++)
            changed |= update_block(&spread, b);
    }
    scl_analysis_linearise(analysis);
}
