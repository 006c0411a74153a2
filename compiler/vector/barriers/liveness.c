/* Finds the values that are live across barriers, and makes them few. */
#include "compiler/vector/barriers/liveness.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

/* A value that is live across more barriers is not moved at each, or the code would grow with the square of the kernel.
 */
enum { MOST_BARRIERS = 24 };

struct finder {
    struct scl_unit *unit;
    struct scl_cfg cfg;
    bool *resumes;
    LLVMValueRef *visited_for; /* For each block, the last value that was found live there. */
    unsigned *stack;
    unsigned barriers_passed[MOST_BARRIERS + 1]; /* By the last value that was traced. */
};

uint64_t scl_liveness_reserve(struct scl_lowering *lowering, uint64_t bytes, unsigned alignment)
{
    uint64_t offset = (lowering->code.gang_bytes + alignment - 1) / alignment * alignment;
    lowering->code.gang_bytes = offset + bytes;
    return offset;
}

static void move_variables(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    LLVMValueRef arena = LLVMGetParam(lowering->gang_function, SCL_ITEM_PRIVATE_ARENA);
    SCL_EACH_INSTRUCTION (variable, lowering->gang_function) {
        if (!LLVMIsAAllocaInst(variable))
            continue;
        unsigned alignment = LLVMGetAlignment(variable);
        uint64_t slack = alignment > SCL_MAX_ALIGNMENT ? alignment - SCL_MAX_ALIGNMENT : 0;
        uint64_t offset = scl_liveness_reserve(lowering, scl_inspect_alloca_bytes(unit, variable) + slack,
                                               slack ? SCL_MAX_ALIGNMENT : alignment);
        LLVMPositionBuilderBefore(unit->builder, variable);
        LLVMValueRef address = scl_emit_offset(unit, arena, scl_emit_i64(unit, (int64_t)(offset + slack)));
        if (slack)
            address = scl_emit_binary(unit, "llvm.ptrmask", address, scl_emit_i64(unit, -(int64_t)alignment));
        scl_emit_replace(variable, address);
    }
}

/* Walks back from the uses to the definition, and returns the number of barriers on the way, or one over the most. */
static unsigned trace(struct finder *finder, LLVMValueRef value)
{
    unsigned definition = scl_cfg_index(&finder->cfg, LLVMGetInstructionParent(value)), depth = 0;
    unsigned count = 0;
    finder->visited_for[definition] = finder->visited_for[finder->cfg.count] = value;
    SCL_EACH_USE (use, value) {
        unsigned b = scl_cfg_index(&finder->cfg, scl_inspect_block_of_use(use));
        if (finder->visited_for[b] != value)
            finder->visited_for[finder->stack[depth++] = b] = value;
    }
    while (depth && count <= MOST_BARRIERS) {
        unsigned b = finder->stack[--depth];
        if (finder->resumes[b])
            finder->barriers_passed[count++] = b;
        const struct scl_block *block = &finder->cfg.blocks[b];
        for (unsigned i = 0; i < block->predecessor_count; i++)
            if (finder->visited_for[block->predecessors[i]] != value)
                finder->visited_for[finder->stack[depth++] = block->predecessors[i]] = value;
    }
    return count;
}

/* Takes the operations that compute `value` from the parameters out of `budget`, and returns whether it sufficed. */
static bool is_cheap(LLVMValueRef value, int *budget)
{
    if (!LLVMIsAInstruction(value))
        return true;
    bool is_simple =
        LLVMIsACastInst(value) || LLVMIsAGetElementPtrInst(value) || LLVMIsAICmpInst(value) ||
        LLVMIsASelectInst(value) || LLVMIsAInsertElementInst(value) || LLVMIsAShuffleVectorInst(value) ||
        scl_shape_clamp_sign(value) >= 0 || LLVMIsAFreezeInst(value) ||
        (LLVMIsABinaryOperator(value) && !scl_inspect_is_division(value) && scl_inspect_opcode(value) != LLVMFDiv);
    if (!is_simple || --*budget < 0)
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!is_cheap(LLVMGetOperand(value, (unsigned)i), budget))
            return false;
    return true;
}

/* Two copies of a freeze agree only if nothing under it is poison. */
static LLVMValueRef recompute(struct scl_unit *unit, LLVMValueRef value, bool is_frozen)
{
    if (!LLVMIsAInstruction(value))
        return value;
    if (is_frozen)
        scl_ir_drop_assumptions(value);
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++)
        LLVMSetOperand(copy, (unsigned)i,
                       recompute(unit, LLVMGetOperand(copy, (unsigned)i), is_frozen || LLVMIsAFreezeInst(value)));
    scl_emit_insert(unit, copy);
    return copy;
}

static void recompute_at_uses(struct scl_unit *unit, LLVMValueRef value)
{
    struct scl_values users = scl_inspect_users(unit, value);
    struct scl_map copies = {0};
    scl_map_set(unit, &copies, LLVMGetInstructionParent(value), value);
    for (unsigned u = 0; u < users.count; u++)
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(users.items[u]); i++) {
            if (LLVMGetOperand(users.items[u], i) != value)
                continue;
            LLVMBasicBlockRef block = scl_inspect_block_of_use(LLVMGetOperandUse(users.items[u], i));
            if (!scl_map_get(&copies, block)) {
                LLVMValueRef first = scl_inspect_after_phis(LLVMGetFirstInstruction(block));
                LLVMPositionBuilderBefore(unit->builder, first);
                scl_map_set(unit, &copies, block, recompute(unit, value, false));
            }
            LLVMSetOperand(users.items[u], i, scl_map_get(&copies, block));
        }
}

enum { RARE_RECOMPUTATIONS = 3, SLOW_WAY_DEPTH = 3 };

/* The operations that are worth a spill slot. An access's slow way, which seldom runs, can afford more. */
static int budget_for(const struct scl_costs *costs, const struct finder *finder, LLVMValueRef value)
{
    int budget = (int)(costs->spill_slot / costs->operation);
    unsigned definition = scl_cfg_index(&finder->cfg, LLVMGetInstructionParent(value));
    SCL_EACH_USE (use, value) {
        unsigned b = scl_cfg_index(&finder->cfg, scl_inspect_block_of_use(use));
        bool is_rare = b == definition || b == finder->cfg.count;
        for (unsigned step = 0; !is_rare && step < SLOW_WAY_DEPTH; step++, b = finder->cfg.blocks[b].parent)
            is_rare = b > definition && scl_inspect_is_rare(finder->unit, finder->cfg.blocks[b].ref);
        if (!is_rare)
            return budget;
    }
    return RARE_RECOMPUTATIONS * budget;
}

static struct finder cut_at_barriers(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_values barriers = scl_primitive_calls(unit, SCL_PRIMITIVE_BARRIER);
    for (unsigned i = 0; i < barriers.count; i++)
        LLVMBuildBr(unit->builder, scl_emit_split_before(unit, barriers.items[i]));
    struct finder finder = {.unit = unit, .cfg = scl_cfg_build(unit, lowering->gang_function)};
    finder.resumes = SCL_NEW(unit, bool, finder.cfg.count + 1);
    finder.stack = SCL_NEW(unit, unsigned, finder.cfg.count);
    for (unsigned i = 0; i < barriers.count; i++) {
        unsigned b = scl_cfg_index(&finder.cfg, LLVMGetInstructionParent(barriers.items[i]));
        finder.resumes[b] = true;
        LLVMInstructionEraseFromParent(barriers.items[i]);
    }
    return finder;
}

static void note_liveness(struct finder *finder, struct scl_liveness *liveness, LLVMValueRef value)
{
    unsigned count = trace(finder, value);
    if (count)
        scl_values_add(finder->unit, &liveness->values, value);
    if (count > MOST_BARRIERS)
        scl_map_set(finder->unit, &liveness->long_lived, value, value);
    for (unsigned i = 0; i < count && count <= MOST_BARRIERS; i++)
        scl_values_add(finder->unit, &liveness->live[finder->barriers_passed[i]], value);
}

/* Gangs that have waited for a lock read different things at one address, with no race. */
static void mark_loads_after_spins(const struct finder *finder, struct scl_analysis *analysis)
{
    struct scl_values spins = scl_primitive_calls(finder->unit, SCL_PRIMITIVE_LEAVE_GANG_IF);
    bool *reached = SCL_NEW(finder->unit, bool, finder->cfg.count + 1);
    unsigned depth = 0;
    reached[finder->cfg.count] = true;
    for (unsigned i = 0; i < spins.count; i++) {
        unsigned b = scl_cfg_index(&finder->cfg, LLVMGetInstructionParent(spins.items[i]));
        if (!reached[b])
            reached[finder->stack[depth++] = b] = true;
    }
    while (depth) {
        const struct scl_block *block = &finder->cfg.blocks[finder->stack[--depth]];
        SCL_EACH_IN_BLOCK (instruction, block->ref)
            if (scl_ir_reads_memory(instruction) &&
                !(LLVMIsALoadInst(instruction) &&
                  scl_inspect_space(LLVMGetOperand(instruction, 0)) == SCL_SPACE_CONSTANT))
                scl_analysis_set_shape(analysis, instruction, (struct scl_shape){.kind = SCL_SHAPE_VARYING});
        for (unsigned i = 0; i < block->successor_count; i++)
            if (!reached[block->successors[i]] && !finder->resumes[block->successors[i]])
                reached[finder->stack[depth++] = block->successors[i]] = true;
    }
}

struct scl_liveness scl_liveness_find(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    LLVMValueRef function = lowering->gang_function;
    move_variables(lowering);
    struct finder finder = cut_at_barriers(lowering);
    finder.visited_for = SCL_NEW(unit, LLVMValueRef, finder.cfg.count + 1);
    for (unsigned b = 0; b < finder.cfg.count; b++)
        SCL_EACH_IN_BLOCK (value, finder.cfg.blocks[b].ref)
            if (trace(&finder, value) && is_cheap(value, &(int){budget_for(lowering->target.costs, &finder, value)}))
                recompute_at_uses(unit, value);

    struct scl_liveness liveness = {.analysis = scl_analysis_begin(unit, lowering->target.costs, function, 1, false),
                                    .resumes = finder.resumes,
                                    .live = SCL_NEW(unit, struct scl_values, finder.cfg.count)};
    finder.visited_for = SCL_NEW(unit, LLVMValueRef, finder.cfg.count + 1);
    for (unsigned b = 0; b < finder.cfg.count; b++)
        SCL_EACH_IN_BLOCK (value, finder.cfg.blocks[b].ref)
            note_liveness(&finder, &liveness, value);

    const struct scl_shape varying = {.kind = SCL_SHAPE_VARYING};
    for (unsigned i = 0; i < SCL_ITEM_LANE; i++)
        scl_analysis_set_shape(&liveness.analysis, LLVMGetParam(function, i), varying);
    scl_analysis_set_shape(&liveness.analysis, LLVMGetParam(function, SCL_ITEM_PRIVATE_ARENA), varying);
    mark_loads_after_spins(&finder, &liveness.analysis);
    scl_analysis_solve(&liveness.analysis);
    return liveness;
}
