/* Splits the gang function at its barriers. A *region* is the code that can run from one barrier to the next ones.
 *
 * When all gangs provably meet at the same barrier, each region is copied into a loop over the gangs of its own, and a
 * value that they agree on is kept once. Otherwise, or if the copies would be too large or many, there is one loop
 * around all the code, and each gang notes where it resumes; a gang that has returned holds up no other.
 */
#include "compiler/vector/barriers/liveness.h"

#include "compiler/ir/primitive.h"
#include "compiler/vector/barriers/turns.h"

#include <llvm-c/Target.h>

/* The regions together may have this many times the function's instructions, and this many more. */
enum { MAX_GROWTH = 2, SPARE_INSTRUCTIONS = 2000 };

/* Where a value that is live across a barrier is kept. */
struct spill_slot {
    LLVMValueRef current;  /* A variable, for the gang that is running. NULL if the value stays in the arena. */
    LLVMValueRef shared;   /* A variable for the whole group; or NULL, and then it is in the gang's arena, */
    uint64_t offset_bytes; /* here. */
    unsigned alignment;
};

struct splitter {
    struct scl_lowering *lowering;
    struct scl_unit *unit;
    const LLVMValueRef *group;
    struct scl_liveness liveness;
    const struct scl_cfg *cfg;
    struct scl_map slots;
    bool together;
    /* A point to resume at is a block's index, or cfg->count for the end. */
    LLVMValueRef next_point;     /* A variable with the last gang's, or when apart the last unfinished gang's. */
    uint64_t point_offset_bytes; /* Each gang's own, when they are apart. */
};

/* One copy of some blocks, inside a loop over the gangs. */
struct region {
    bool *contains;
    LLVMBasicBlockRef *copies;
    struct scl_map values;
    LLVMValueRef arena; /* The gang's share. */
    LLVMBasicBlockRef next_gang;
    LLVMValueRef busy_width; /* NULL, or a variable: the work-items of a row from this id on are idle. */
    bool meets_barrier;
};

static bool starts_region(const struct splitter *splitter, unsigned b)
{
    return b == 0 || splitter->liveness.resumes[b];
}

static bool *blocks_from(const struct splitter *splitter, unsigned start)
{
    const struct scl_cfg *cfg = splitter->cfg;
    bool *reached = SCL_NEW(splitter->unit, bool, cfg->count);
    unsigned *stack = SCL_NEW(splitter->unit, unsigned, cfg->count), depth = 0;
    reached[stack[depth++] = start] = true;
    while (depth) {
        const struct scl_block *block = &cfg->blocks[stack[--depth]];
        for (unsigned i = 0; i < block->successor_count; i++)
            if (!reached[block->successors[i]] && !starts_region(splitter, block->successors[i]))
                reached[stack[depth++] = block->successors[i]] = true;
    }
    return reached;
}

static bool can_stay_together(const struct splitter *splitter)
{
    const struct scl_cfg *cfg = splitter->cfg;
    uint64_t *sizes = SCL_NEW(splitter->unit, uint64_t, cfg->count), original = 0, copied = 0;
    for (unsigned b = 0; b < cfg->count; b++) {
        if (starts_region(splitter, b) && splitter->liveness.analysis.flows[b].mask_owner != 0)
            return false;
        SCL_EACH_IN_BLOCK (instruction, cfg->blocks[b].ref)
            sizes[b]++;
        original += sizes[b];
    }
    for (unsigned start = 0; start < cfg->count; start++) {
        const bool *contains = starts_region(splitter, start) ? blocks_from(splitter, start) : NULL;
        for (unsigned b = 0; contains && b < cfg->count; b++)
            copied += contains[b] ? sizes[b] : 0;
    }
    return copied <= MAX_GROWTH * original + SPARE_INSTRUCTIONS;
}

static void assign_slots(struct splitter *splitter)
{
    struct scl_unit *unit = splitter->unit;
    struct scl_lowering *lowering = splitter->lowering;
    for (unsigned i = 0; i < splitter->liveness.values.count; i++) {
        LLVMValueRef value = splitter->liveness.values.items[i];
        LLVMTypeRef type = LLVMTypeOf(value);
        struct spill_slot *slot = SCL_NEW(unit, struct spill_slot, 1);
        slot->current = scl_map_get(&splitter->liveness.long_lived, value) ? NULL : scl_emit_variable(unit, type);
        if (slot->current && splitter->together &&
            scl_shape_is_scalar(scl_analysis_shape(&splitter->liveness.analysis, value))) {
            slot->shared = scl_emit_variable(unit, type);
        } else {
            unsigned alignment = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(unit->module), type);
            slot->alignment = alignment < SCL_MAX_ALIGNMENT ? alignment : SCL_MAX_ALIGNMENT;
            slot->offset_bytes = scl_liveness_reserve(lowering, scl_inspect_bytes(unit, type), slot->alignment);
        }
        scl_map_set(unit, &splitter->slots, value, slot);
    }
    if (!splitter->together)
        splitter->point_offset_bytes = scl_liveness_reserve(lowering, sizeof(uint32_t), sizeof(uint32_t));
    scl_liveness_reserve(lowering, 0, SCL_MAX_ALIGNMENT);
}

static LLVMValueRef in_arena(struct splitter *splitter, LLVMValueRef arena, uint64_t offset_bytes)
{
    return scl_emit_offset(splitter->unit, arena, scl_emit_i64(splitter->unit, (int64_t)offset_bytes));
}

/* The copy of an operand, at the builder's position. */
static LLVMValueRef translate(struct splitter *splitter, const struct region *region, LLVMValueRef value)
{
    const struct spill_slot *slot = scl_map_get(&splitter->slots, value);
    if (slot && slot->current)
        return scl_emit_read(splitter->unit, slot->current);
    if (slot)
        return scl_emit_load(splitter->unit, LLVMTypeOf(value), in_arena(splitter, region->arena, slot->offset_bytes),
                             slot->alignment);
    LLVMValueRef copy = scl_map_get(&region->values, value);
    return copy ? copy : value;
}

/* Saves what this region may have changed of what `point` needs, and goes on to the next gang. */
static void leave_for(struct splitter *splitter, const struct region *region, unsigned point)
{
    struct scl_unit *unit = splitter->unit;
    struct scl_values live = point < splitter->cfg->count ? splitter->liveness.live[point] : (struct scl_values){0};
    for (unsigned i = 0; i < live.count; i++) {
        const struct spill_slot *slot = scl_map_get(&splitter->slots, live.items[i]);
        if (!region->contains[scl_cfg_index(splitter->cfg, LLVMGetInstructionParent(live.items[i]))])
            continue;
        LLVMValueRef value = scl_emit_read(unit, slot->current);
        if (slot->shared)
            LLVMBuildStore(unit->builder, value, slot->shared);
        else
            scl_emit_store(unit, value, in_arena(splitter, region->arena, slot->offset_bytes), slot->alignment);
    }
    if (!splitter->together)
        LLVMBuildStore(unit->builder, scl_emit_i32(unit, point),
                       in_arena(splitter, region->arena, splitter->point_offset_bytes));
    if (splitter->together || point < splitter->cfg->count)
        LLVMBuildStore(unit->builder, scl_emit_i32(unit, point), splitter->next_point);
    LLVMBuildBr(unit->builder, region->next_gang);
}

static void spill_if_live(struct splitter *splitter, const struct region *region, LLVMValueRef value)
{
    const struct spill_slot *slot = scl_map_get(&splitter->slots, value);
    if (slot && slot->current)
        LLVMBuildStore(splitter->unit->builder, scl_map_get(&region->values, value), slot->current);
    else if (slot)
        scl_emit_store(splitter->unit, scl_map_get(&region->values, value),
                       in_arena(splitter, region->arena, slot->offset_bytes), slot->alignment);
}

static void copy_block(struct splitter *splitter, struct region *region, unsigned b)
{
    struct scl_unit *unit = splitter->unit;
    const struct scl_block *block = &splitter->cfg->blocks[b];
    LLVMPositionBuilderAtEnd(unit->builder, region->copies[b]);
    SCL_EACH_PHI (phi, block->ref)
        scl_map_set(unit, &region->values, phi, LLVMBuildPhi(unit->builder, LLVMTypeOf(phi), ""));
    SCL_EACH_IN_BLOCK (instruction, block->ref) {
        /* The block before a barrier has no other successor. */
        if (LLVMIsATerminatorInst(instruction) &&
            (!block->successor_count || starts_region(splitter, block->successors[0]))) {
            region->meets_barrier |= block->successor_count > 0;
            leave_for(splitter, region, block->successor_count ? block->successors[0] : splitter->cfg->count);
            return;
        }
        if (region->busy_width && scl_primitive_is(instruction, SCL_PRIMITIVE_IDLE_FROM))
            LLVMBuildStore(unit->builder,
                           scl_emit_binary(unit, "llvm.umax", scl_emit_read(unit, region->busy_width),
                                           translate(splitter, region, LLVMGetOperand(instruction, 0))),
                           region->busy_width);
        if (!LLVMIsAPHINode(instruction) && !scl_vector_is_narrowing_mark(instruction)) {
            LLVMValueRef copy = LLVMInstructionClone(instruction);
            for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(copy); i++)
                LLVMSetOperand(copy, i, translate(splitter, region, LLVMGetOperand(copy, i)));
            scl_emit_insert(unit, copy);
            scl_map_set(unit, &region->values, instruction, copy);
        }
        spill_if_live(splitter, region, instruction);
    }
}

static void connect_phis(struct splitter *splitter, const struct region *region, unsigned b)
{
    SCL_EACH_PHI (phi, splitter->cfg->blocks[b].ref)
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            unsigned from = scl_cfg_index(splitter->cfg, LLVMGetIncomingBlock(phi, i));
            if (from == splitter->cfg->count || !region->contains[from])
                continue;
            LLVMValueRef copy = scl_map_get(&region->values, phi), value = NULL;
            /* Two edges from one block must bring the very same value. */
            for (unsigned j = 0; j < LLVMCountIncoming(copy); j++)
                if (LLVMGetIncomingBlock(copy, j) == region->copies[from])
                    value = LLVMGetIncomingValue(copy, j);
            LLVMPositionBuilderBefore(splitter->unit->builder, LLVMGetBasicBlockTerminator(region->copies[from]));
            value = value ? value : translate(splitter, region, LLVMGetIncomingValue(phi, i));
            LLVMAddIncoming(copy, &value, &region->copies[from], 1);
        }
}

/* `agreed` holds the shared values as they were before the first gang ran. */
static void resume_at(struct splitter *splitter, const struct region *region, unsigned point,
                      const LLVMValueRef *agreed)
{
    struct scl_unit *unit = splitter->unit;
    struct scl_values live = splitter->liveness.live[point];
    for (unsigned i = 0; i < live.count; i++) {
        const struct spill_slot *slot = scl_map_get(&splitter->slots, live.items[i]);
        LLVMValueRef value =
            agreed && agreed[i] ? agreed[i]
                                : scl_emit_load(unit, LLVMTypeOf(live.items[i]),
                                                in_arena(splitter, region->arena, slot->offset_bytes), slot->alignment);
        LLVMBuildStore(unit->builder, value, slot->current);
    }
    LLVMBuildBr(unit->builder, region->copies[point]);
}

static LLVMValueRef gang_arena(struct splitter *splitter, const struct scl_gang_loop *loop)
{
    struct scl_unit *unit = splitter->unit;
    LLVMValueRef index = LLVMBuildSExt(unit->builder, loop->index, scl_emit_int_type(unit, 64), "");
    return LLVMBuildGEP2(unit->builder, scl_emit_bytes_type(unit, splitter->lowering->code.gang_bytes),
                         splitter->group[SCL_ITEM_PRIVATE_ARENA], &index, 1, "");
}

/* Whether the gangs that narrow.c has found idle in the region from `point` can be left out: they must keep nothing for
 * later, and the first gang must see every bound that they would. */
static bool can_narrow(const struct splitter *splitter, unsigned point, const bool *contains)
{
    const struct scl_analysis *analysis = &splitter->liveness.analysis;
    bool is_marked = false;
    SCL_EACH_IN_BLOCK (instruction, splitter->cfg->blocks[point].ref)
        is_marked |= scl_primitive_is(instruction, SCL_PRIMITIVE_NARROW_REGION);
    for (unsigned b = 0; is_marked && b < splitter->cfg->count; b++) {
        if (!contains[b])
            continue;
        SCL_EACH_IN_BLOCK (instruction, splitter->cfg->blocks[b].ref) {
            const struct spill_slot *slot = scl_map_get(&splitter->slots, instruction);
            if ((slot && !slot->shared) ||
                (scl_primitive_is(instruction, SCL_PRIMITIVE_IDLE_FROM) &&
                 (analysis->flows[b].mask_owner ||
                  !scl_shape_is_scalar(scl_analysis_shape(analysis, LLVMGetOperand(instruction, 0))))))
                return false;
        }
    }
    return is_marked;
}

/* Copies the blocks into the open loop. Leaves the builder where it was, to enter them. */
static struct region copy_region(struct splitter *splitter, bool *contains, const struct scl_gang_loop *loop,
                                 bool narrows)
{
    struct scl_unit *unit = splitter->unit;
    const struct scl_cfg *cfg = splitter->cfg;
    struct region region = {.contains = contains,
                            .copies = SCL_NEW(unit, LLVMBasicBlockRef, cfg->count),
                            .arena = gang_arena(splitter, loop),
                            .next_gang = scl_emit_block(unit, "next.gang")};
    if (narrows) {
        region.busy_width = scl_emit_variable(unit, scl_emit_int_type(unit, 32));
        LLVMBuildStore(unit->builder, scl_emit_i32(unit, 0), region.busy_width);
    }
    LLVMBasicBlockRef start = LLVMGetInsertBlock(unit->builder);
    for (unsigned i = 0; i < splitter->lowering->parameter_count; i++)
        scl_map_set(unit, &region.values, LLVMGetParam(splitter->lowering->gang_function, i),
                    i == SCL_ITEM_PRIVATE_ARENA ? region.arena : loop->parameters[i]);
    for (unsigned b = cfg->count; b-- > 0;)
        if (contains[b]) {
            region.copies[b] = scl_emit_block(unit, LLVMGetBasicBlockName(cfg->blocks[b].ref));
            scl_map_set(unit, &region.values, LLVMBasicBlockAsValue(cfg->blocks[b].ref),
                        LLVMBasicBlockAsValue(region.copies[b]));
        }
    for (unsigned b = 0; b < cfg->count; b++)
        if (contains[b])
            copy_block(splitter, &region, b);
    for (unsigned b = 0; b < cfg->count; b++)
        if (contains[b])
            connect_phis(splitter, &region, b);
    LLVMPositionBuilderAtEnd(unit->builder, start);
    return region;
}

/* Closes the loop, and returns whether the group has ended. */
static LLVMValueRef end_region(struct splitter *splitter, const struct region *region, const struct scl_gang_loop *loop)
{
    struct scl_unit *unit = splitter->unit;
    LLVMPositionBuilderAtEnd(unit->builder, region->next_gang);
    scl_turns_lower_leaving(splitter->lowering, region->next_gang);
    struct scl_gang_loop narrowed = *loop;
    unsigned dimension = scl_vector_narrowed_dimension(splitter->lowering);
    if (region->busy_width)
        narrowed.limits[dimension] =
            scl_emit_binary(unit, "llvm.umin", loop->limits[dimension], scl_emit_read(unit, region->busy_width));
    scl_gang_loop_end(splitter->lowering, &narrowed);
    LLVMValueRef ended = LLVMBuildICmp(unit->builder, LLVMIntEQ, scl_emit_read(unit, splitter->next_point),
                                       scl_emit_i32(unit, splitter->cfg->count), "");
    scl_turns_end_region(splitter->lowering, splitter->group, ended);
    return ended;
}

static void emit_region(struct splitter *splitter, unsigned point, const LLVMBasicBlockRef *starts)
{
    struct scl_unit *unit = splitter->unit;
    const struct scl_cfg *cfg = splitter->cfg;
    struct scl_values live = splitter->liveness.live[point];
    LLVMValueRef *agreed = SCL_NEW(unit, LLVMValueRef, live.count);
    LLVMPositionBuilderAtEnd(unit->builder, starts[point]);
    for (unsigned i = 0; i < live.count; i++) {
        const struct spill_slot *slot = scl_map_get(&splitter->slots, live.items[i]);
        agreed[i] = slot->shared ? scl_emit_read(unit, slot->shared) : NULL;
    }
    struct scl_gang_loop loop = scl_gang_loop_begin(splitter->lowering, splitter->group);
    bool *contains = blocks_from(splitter, point);
    struct region region = copy_region(splitter, contains, &loop, can_narrow(splitter, point, contains));
    scl_turns_enter_gang(splitter->lowering, splitter->group, &loop, !region.meets_barrier, region.next_gang);
    resume_at(splitter, &region, point, agreed);
    end_region(splitter, &region, &loop);

    LLVMValueRef onwards =
        LLVMBuildSwitch(unit->builder, scl_emit_read(unit, splitter->next_point), starts[cfg->count], 2);
    for (unsigned b = 0; b < cfg->count; b++) {
        unsigned to = cfg->blocks[b].successors[0];
        if (region.contains[b] && cfg->blocks[b].successor_count && starts_region(splitter, to))
            LLVMAddCase(onwards, scl_emit_i32(unit, to), starts[to]);
    }
}

static void run_together(struct splitter *splitter, LLVMBasicBlockRef end)
{
    unsigned count = splitter->cfg->count;
    LLVMBasicBlockRef *starts = SCL_NEW(splitter->unit, LLVMBasicBlockRef, count + 1);
    for (unsigned b = count; b-- > 0;)
        starts[b] = starts_region(splitter, b) ? scl_emit_block(splitter->unit, "region") : NULL;
    starts[count] = end;
    LLVMBuildBr(splitter->unit->builder, starts[0]);
    for (unsigned b = 0; b < count; b++)
        if (starts[b])
            emit_region(splitter, b, starts);
}

static void run_apart(struct splitter *splitter, LLVMBasicBlockRef end)
{
    struct scl_unit *unit = splitter->unit;
    LLVMBuilderRef builder = unit->builder;
    unsigned count = splitter->cfg->count;
    LLVMValueRef finished = scl_emit_i32(unit, count);
    struct scl_gang_loop loop = scl_gang_loop_begin(splitter->lowering, splitter->group);
    LLVMBuildStore(builder, scl_emit_i32(unit, 0),
                   in_arena(splitter, gang_arena(splitter, &loop), splitter->point_offset_bytes));
    scl_gang_loop_end(splitter->lowering, &loop);

    LLVMBasicBlockRef round = scl_emit_block(unit, "round");
    LLVMBuildBr(builder, round);
    LLVMPositionBuilderAtEnd(builder, round);
    LLVMBuildStore(builder, finished, splitter->next_point);
    bool *everything = SCL_NEW(unit, bool, count);
    for (unsigned b = 0; b < count; b++)
        everything[b] = true;
    loop = scl_gang_loop_begin(splitter->lowering, splitter->group);
    struct region region = copy_region(splitter, everything, &loop, false);
    scl_turns_enter_gang(splitter->lowering, splitter->group, &loop, false, region.next_gang);
    LLVMValueRef point = scl_emit_load(
        unit, LLVMTypeOf(finished), in_arena(splitter, region.arena, splitter->point_offset_bytes), sizeof(uint32_t));
    LLVMValueRef dispatch = LLVMBuildSwitch(builder, point, region.next_gang, count);
    for (unsigned b = 0; b < count; b++)
        if (starts_region(splitter, b)) {
            LLVMBasicBlockRef resume = scl_emit_block(unit, "resume");
            LLVMAddCase(dispatch, scl_emit_i32(unit, b), resume);
            LLVMPositionBuilderAtEnd(builder, resume);
            resume_at(splitter, &region, b, NULL);
        }
    LLVMBuildCondBr(builder, end_region(splitter, &region, &loop), end, round);
}

void scl_vector_split_barriers(struct scl_lowering *lowering, const LLVMValueRef *group)
{
    struct scl_unit *unit = lowering->unit;
    struct splitter splitter = {
        .lowering = lowering, .unit = unit, .group = group, .liveness = scl_liveness_find(lowering)};
    splitter.cfg = &splitter.liveness.analysis.cfg;
    splitter.together = !lowering->has_many_barriers && can_stay_together(&splitter);

    LLVMPositionBuilderAtEnd(unit->builder, LLVMGetEntryBasicBlock(lowering->group));
    assign_slots(&splitter);
    splitter.next_point = scl_emit_variable(unit, scl_emit_int_type(unit, 32));
    LLVMBasicBlockRef end = scl_emit_block(unit, "end");
    (splitter.together ? run_together : run_apart)(&splitter, end);
    LLVMPositionBuilderAtEnd(unit->builder, end);
    LLVMBuildRetVoid(unit->builder);
}
