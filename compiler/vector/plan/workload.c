/* Sums up the item function by regions, in the target's slots. */
#include "compiler/vector/plan/workload.h"

#include "compiler/ir/inspect.h"
#include "compiler/ir/primitive.h"
#include "compiler/lower/screen.h"
#include "compiler/vector/plan/lookups.h"
#include "compiler/vector/plan/pressure.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

uint64_t scl_workload_private_bytes(const struct scl_lowering *lowering)
{
    uint64_t bytes = 0;
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_INSTRUCTION (instruction, function)
            if (LLVMIsAAllocaInst(instruction))
                bytes += scl_inspect_alloca_bytes(lowering->unit, instruction);
    return bytes;
}

/* Gives the workload its empty regions, and returns that of each block. */
static struct scl_region **begin(struct scl_workload *workload, const struct scl_analysis *analysis)
{
    /* Deeper loops are taken to run no more often, so that no weight overflows. */
    enum { MOST_DEPTH = 16 };
    const struct scl_cfg *cfg = &analysis->cfg;
    struct scl_region **regions = SCL_NEW(analysis->unit, struct scl_region *, cfg->count);
    unsigned loops = 0;
    for (unsigned b = 0; b < cfg->count; b++)
        loops += cfg->blocks[b].is_header;
    *workload =
        (struct scl_workload){.regions = SCL_NEW(analysis->unit, struct scl_region, loops + 1), .region_count = 1};
    regions[0] = workload->regions;
    for (unsigned b = 1; b < cfg->count; b++) {
        const struct scl_block *block = &cfg->blocks[b];
        regions[b] = block->is_header ? &workload->regions[workload->region_count++] : regions[block->parent];
        if (block->is_header)
            *regions[b] =
                (struct scl_region){.depth = MIN(block->loop_depth, MOST_DEPTH),
                                    .is_loop = true,
                                    .diverges = analysis->flows[b].loop_diverges || regions[block->parent]->diverges};
    }
    return regions;
}

/* Whether a value is a loop's counter, but for offsets that the loop leaves alone. */
static bool follows_counter(const struct scl_analysis *analysis, LLVMValueRef value, unsigned header)
{
    if (!LLVMIsAInstruction(value) || scl_cfg_index(&analysis->cfg, LLVMGetInstructionParent(value)) < header)
        return false;
    if (LLVMIsAPHINode(value)) {
        for (unsigned i = 0; i < LLVMCountIncoming(value); i++) {
            LLVMValueRef next = LLVMGetIncomingValue(value, i);
            if ((scl_inspect_opcode(next) == LLVMAdd || LLVMIsAGetElementPtrInst(next)) &&
                LLVMGetOperand(next, 0) == value && LLVMIsAConstantInt(LLVMGetOperand(next, 1)))
                return true;
        }
        return false;
    }
    if (!LLVMIsAGetElementPtrInst(value) && !LLVMIsACastInst(value) && scl_inspect_opcode(value) != LLVMAdd)
        return false;
    /* Only one operand is followed, so that a long sum takes linear time. */
    for (int i = LLVMGetNumOperands(value); i-- > 0;) {
        LLVMValueRef operand = LLVMGetOperand(value, (unsigned)i);
        if (LLVMIsAInstruction(operand) && scl_cfg_index(&analysis->cfg, LLVMGetInstructionParent(operand)) >= header)
            return follows_counter(analysis, operand, header);
    }
    return false;
}

static bool is_innermost(const struct scl_cfg *cfg, unsigned header)
{
    for (unsigned b = header + 1; b < cfg->blocks[header].end; b++)
        if (cfg->blocks[b].is_header)
            return false;
    return true;
}

static bool walks_ragged_row(const struct scl_analysis *analysis, unsigned header)
{
    for (unsigned b = header; analysis->flows[header].loop_diverges && b < analysis->cfg.blocks[header].end; b++)
        SCL_EACH_IN_BLOCK (instruction, analysis->cfg.blocks[b].ref) {
            LLVMValueRef address = scl_inspect_address(instruction);
            if (address && scl_analysis_shape(analysis, address).kind == SCL_SHAPE_VARYING &&
                scl_inspect_space(address) == SCL_SPACE_GLOBAL && follows_counter(analysis, address, header))
                return true;
        }
    return false;
}

static void find_ragged_rows(struct scl_workload *workload, const struct scl_analysis *analysis,
                             struct scl_region **regions)
{
    workload->walks_ragged_rows = workload->region_count > 1;
    for (unsigned b = 0; b < analysis->cfg.count; b++) {
        if (!analysis->cfg.blocks[b].is_header || !is_innermost(&analysis->cfg, b))
            continue;
        if (walks_ragged_row(analysis, b))
            regions[b]->ragged_gathers = regions[b]->gathers;
        else
            workload->walks_ragged_rows = false;
    }
}

static void count_access(struct scl_region *region, const struct scl_analysis *analysis, LLVMValueRef access)
{
    struct scl_shape shape = scl_analysis_shape(analysis, scl_inspect_address(access));
    if (!scl_inspect_is_plain_access(access))
        region->atomics++;
    else if (shape.kind == SCL_SHAPE_VARYING)
        region->gathers++;
    else if (llabs(shape.stride) >= SCL_CACHE_LINE_BYTES)
        region->own_rows++;
    else
        region->shared_rows += shape.stride && !shape.per_vector && LLVMIsALoadInst(access);
    if (shape.stride && scl_inspect_space(scl_inspect_address(access)) == SCL_SPACE_GLOBAL) {
        region->global_words += howmany(scl_inspect_bytes(analysis->unit, scl_inspect_accessed_type(access)), 4);
        region->stores_globally |= LLVMIsAStoreInst(access) != NULL;
    }
}

static bool is_narrow(LLVMTypeRef type)
{
    unsigned bits = LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
    return bits == 8 || bits == 16;
}

/* A screen calls the host once for a vector, however many lanes that has. */
static double host_slots(const struct scl_costs *costs, LLVMValueRef instruction)
{
    bool tells = scl_primitive_is(instruction, SCL_PRIMITIVE_SCREEN_TOUCH) &&
                 LLVMIsConstant(LLVMGetOperand(instruction, SCL_TELL_CONDITION));
    return tells ? costs->library_call : 0;
}

static void count_in_lanes(struct scl_region *region, const struct scl_body *body, LLVMValueRef instruction)
{
    const struct scl_costs *costs = body->lowering->target.costs;
    region->operations++;
    switch (scl_body_recipe(body, instruction)) {
    case SCL_RECIPE_UNIFORM:
        region->shared_slots += costs->operation;
        break;
    case SCL_RECIPE_ACCESS: {
        const struct scl_access_plan *access = scl_map_get(&body->accesses, instruction);
        if (instruction != access->group.members[access->group.leader])
            break;
        region->own_slots += access->slots;
        region->moving_slots += fmax(access->slots - access->group.span * costs->vector_access, 0);
        region->gather_slots += access->way.form == SCL_ACCESS_GATHER ? access->slots : 0;
        break;
    }
    case SCL_RECIPE_LOOKUP: {
        struct scl_lookup lookup;
        scl_lookup_plan(body, instruction, &lookup);
        region->own_slots += lookup.slots;
        region->moving_slots += lookup.slots;
        break;
    }
    case SCL_RECIPE_AGGREGATE:
    case SCL_RECIPE_SCALARISE:
    case SCL_RECIPE_SCALARISE_UNROLLED:
        region->own_slots += costs->scalarised * body->gang.lanes;
        region->moving_slots += costs->scalarised * body->gang.lanes;
        break;
    default:
        region->own_slots += costs->operation;
        region->narrow_slots += is_narrow(LLVMTypeOf(instruction)) ? costs->operation : 0;
    }
    if (region->is_loop && scl_inspect_address(instruction))
        count_access(region, &body->analysis, instruction);
}

double scl_workload_operation_slots(const struct scl_costs *costs, LLVMValueRef instruction)
{
    if (scl_primitive_is(instruction, SCL_PRIMITIVE_SLEEF))
        return costs->library_call;
    bool is_slow = scl_inspect_is_division(instruction) || scl_inspect_opcode(instruction) == LLVMFDiv ||
                   scl_inspect_call(instruction, "llvm.sqrt.");
    return is_slow ? costs->slow_operation : costs->operation;
}

double scl_workload_straight_slots(const struct scl_body *body)
{
    const struct scl_costs *costs = body->lowering->target.costs;
    struct scl_region region = {0};
    SCL_EACH_INSTRUCTION (instruction, body->function)
        if (!scl_body_is_free(instruction) && !LLVMIsAInsertValueInst(instruction)) {
            count_in_lanes(&region, body, instruction);
            region.own_slots += scl_workload_operation_slots(costs, instruction) - costs->operation;
        }
    return region.own_slots;
}

struct scl_workload scl_workload_lanes(struct scl_lowering *lowering, struct scl_gang gang)
{
    /* In a tile, the shapes also tell what differs between rows. */
    if (gang.layout == SCL_LAYOUT_ROW)
        gang = (struct scl_gang){gang.lanes, 2, SCL_LAYOUT_TILE};
    const struct scl_body *body = scl_body_plan(lowering, gang);
    const struct scl_analysis *analysis = &body->analysis;
    const double *pressure = scl_pressure_by_block(analysis);
    struct scl_workload workload;
    struct scl_region **regions = begin(&workload, analysis);
    for (unsigned b = 0; b < analysis->cfg.count; b++) {
        const struct scl_block *block = &analysis->cfg.blocks[b];
        regions[b]->live_registers = fmax(regions[b]->live_registers, pressure[b]);
        double earlier_slots = regions[b]->own_slots;
        SCL_EACH_IN_BLOCK (instruction, block->ref) {
            if (block->is_header && LLVMIsAPHINode(instruction))
                regions[b]->carried_registers += scl_pressure_of(analysis, instruction);
            if (!scl_body_is_free(instruction)) {
                count_in_lanes(regions[b], body, instruction);
                workload.operations++;
            }
        }
        if (regions[b]->is_loop && regions[analysis->flows[b].mask_owner] == regions[b])
            regions[b]->masked_slots += regions[b]->own_slots - earlier_slots;
    }
    workload.operations += scl_body_callee_operations(lowering->unit);
    find_ragged_rows(&workload, analysis, regions);
    workload.private_bytes = scl_workload_private_bytes(lowering);
    return workload;
}

struct scl_workload scl_workload_one_item(struct scl_lowering *lowering, const struct scl_workload *in_lanes)
{
    struct scl_workload workload = *in_lanes;
    workload.regions = SCL_NEW(lowering->unit, struct scl_region, workload.region_count);
    for (unsigned i = 0; i < workload.region_count; i++) {
        const struct scl_region *region = &in_lanes->regions[i];
        workload.regions[i] = (struct scl_region){.depth = region->depth,
                                                  .is_loop = region->is_loop,
                                                  .operations = region->operations,
                                                  .own_slots = region->operations * lowering->target.costs->operation};
    }
    return workload;
}

static LLVMTypeRef handled_type(LLVMValueRef instruction)
{
    return LLVMIsAStoreInst(instruction) || LLVMIsACmpInst(instruction) ? LLVMTypeOf(LLVMGetOperand(instruction, 0))
                                                                        : LLVMTypeOf(instruction);
}

/* The share of a register that the instruction's vector fills, which may be more than one; 0 if it has none. */
static double vector_registers(const struct scl_lowering *lowering, LLVMValueRef instruction)
{
    LLVMTypeRef type = handled_type(instruction);
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return 0;
    return 8.0 * (double)scl_inspect_bytes(lowering->unit, type) / lowering->target.vector_bits;
}

bool scl_workload_has_long_vectors(const struct scl_lowering *lowering)
{
    SCL_EACH_INSTRUCTION (instruction, lowering->item)
        if (vector_registers(lowering, instruction) >= 0.5)
            return true;
    return false;
}

/* The slots for each work-item once the instruction is split into lanes. */
static double slots_when_split(const struct scl_lowering *lowering, LLVMValueRef instruction)
{
    const struct scl_costs *costs = lowering->target.costs;
    double registers = vector_registers(lowering, instruction);
    if (LLVMIsAExtractElementInst(instruction) || LLVMIsAInsertElementInst(instruction) ||
        LLVMIsAShuffleVectorInst(instruction))
        return 0;
    if (registers <= 0)
        return costs->operation * 32 / lowering->target.vector_bits;
    if (!scl_inspect_address(instruction))
        return registers * costs->operation;
    return registers * (costs->vector_access + costs->shuffle * log2(LLVMGetVectorSize(handled_type(instruction))));
}

/* For each block, the share of its region's trips on which it runs, if each branch goes either way alike. A test that
 * leaves the loop or the kernel is taken to pass. */
static double *block_shares(const struct scl_analysis *analysis)
{
    const struct scl_block *blocks = analysis->cfg.blocks;
    double *shares = SCL_NEW(analysis->unit, double, analysis->cfg.count);
    for (unsigned b = 0; b < analysis->cfg.count; b++) {
        shares[b] = b == 0 || blocks[b].is_header ? 1 : fmin(shares[b], 1);
        bool goes_on = false;
        for (unsigned i = 0; i < blocks[b].successor_count; i++) {
            const struct scl_block *next = &blocks[blocks[b].successors[i]];
            goes_on |= next->loop_depth < blocks[b].loop_depth || !next->successor_count;
        }
        for (unsigned i = 0; i < blocks[b].successor_count; i++)
            if (blocks[b].successors[i] > b)
                shares[blocks[b].successors[i]] += shares[b] / (goes_on ? 1 : blocks[b].successor_count);
    }
    return shares;
}

void scl_workload_long_vectors(struct scl_lowering *lowering, unsigned lanes, struct scl_workload *whole,
                               struct scl_workload *in_lanes)
{
    const struct scl_costs *costs = lowering->target.costs;
    struct scl_analysis analysis = scl_body_begin_analysis(lowering, (struct scl_gang){1, 2, SCL_LAYOUT_ROW});
    scl_analysis_solve(&analysis);
    struct scl_region **kept = begin(whole, &analysis), **split = begin(in_lanes, &analysis);
    const double *shares = block_shares(&analysis);
    for (unsigned b = 0; b < analysis.cfg.count; b++) {
        whole->needs_masks |= analysis.flows[b].is_join && analysis.cfg.blocks[b].successor_count;
        SCL_EACH_IN_BLOCK (instruction, analysis.cfg.blocks[b].ref) {
            struct scl_shape shape = scl_analysis_shape(&analysis, instruction);
            if (LLVMIsATerminatorInst(instruction) || !shape.per_vector)
                continue;
            whole->needs_masks |= shape.kind == SCL_SHAPE_VARYING;
            double registers = vector_registers(lowering, instruction);
            if (LLVMIsAPHINode(instruction) && analysis.cfg.blocks[b].is_header && registers > 0) {
                kept[b]->carried_registers += ceil(registers);
                split[b]->carried_registers +=
                    ceil((double)scl_inspect_bytes(lowering->unit, LLVMTypeOf(instruction)) / 4);
            }
            if (scl_body_is_free(instruction))
                continue;
            double slots = shares[b] * fmax(registers, 1) * costs->operation;
            kept[b]->own_slots += slots + shares[b] * host_slots(costs, instruction);
            split[b]->own_slots +=
                shares[b] * (lanes * slots_when_split(lowering, instruction) + host_slots(costs, instruction));
            kept[b]->whole_access_slots += scl_inspect_address(instruction) ? slots : 0;
            split[b]->whole_access_slots = kept[b]->whole_access_slots;
            split[b]->whole_slots = kept[b]->whole_slots = kept[b]->own_slots;
            whole->operations++;
        }
    }
    whole->needs_masks |= scl_inspect_variables(lowering->unit, lowering->item).count > 0;
    whole->has_long_vectors = in_lanes->has_long_vectors = true;
}
