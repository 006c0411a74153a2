/* Counts a kernel's operations by what they would become in a gang. */
#include "compiler/vector/prepare/workload.h"

#include "compiler/ir/inspect.h"
#include "compiler/vector/vector.h"

#include <sys/param.h>

enum {
    /* With fewer other operations than this for each, gathers cost more than the lanes save. */
    OPERATIONS_PER_GATHER = 4,
};

bool scl_workload_is_free(LLVMValueRef instruction)
{
    return LLVMIsAPHINode(instruction) || LLVMIsAGetElementPtrInst(instruction) || LLVMIsACastInst(instruction) ||
           LLVMIsATerminatorInst(instruction) || LLVMIsAFreezeInst(instruction);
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

static bool is_gather(const struct scl_analysis *analysis, LLVMValueRef instruction)
{
    LLVMValueRef address = scl_inspect_address(instruction);
    return address && scl_analysis_shape(analysis, address).kind == SCL_SHAPE_VARYING;
}

static bool walks_ragged_row(const struct scl_analysis *analysis, unsigned header)
{
    unsigned gathers = 0, others = 0;
    bool walks = false;
    for (unsigned b = header; b < analysis->cfg.blocks[header].end; b++)
        SCL_EACH_IN_BLOCK (instruction, analysis->cfg.blocks[b].ref) {
            if (is_gather(analysis, instruction)) {
                LLVMValueRef address = scl_inspect_address(instruction);
                gathers++;
                walks |= scl_inspect_space(address) == SCL_SPACE_GLOBAL && follows_counter(analysis, address, header);
            } else {
                others += !scl_workload_is_free(instruction);
            }
        }
    return analysis->flows[header].loop_diverges && walks && others < gathers * OPERATIONS_PER_GATHER;
}

static bool is_innermost(const struct scl_cfg *cfg, unsigned header)
{
    for (unsigned b = header + 1; b < cfg->blocks[header].end; b++)
        if (cfg->blocks[b].is_header)
            return false;
    return true;
}

static void count_loop(struct scl_workload *workload, const struct scl_analysis *analysis, unsigned header)
{
    unsigned words = 0;
    SCL_EACH_PHI (phi, analysis->cfg.blocks[header].ref)
        if (scl_analysis_shape(analysis, phi).kind == SCL_SHAPE_VARYING)
            words += howmany(scl_inspect_bytes(analysis->unit, LLVMTypeOf(phi)), 4);
    workload->carried_words = MAX(workload->carried_words, words);
    if (!workload->has_loop)
        workload->has_loop = workload->walks_ragged_rows = true;
    workload->has_divergent_loop |= analysis->flows[header].loop_diverges;
    if (is_innermost(&analysis->cfg, header))
        workload->walks_ragged_rows &= walks_ragged_row(analysis, header);
}

static void count_access(struct scl_workload *workload, const struct scl_analysis *analysis, LLVMValueRef access)
{
    struct scl_shape shape = scl_analysis_shape(analysis, scl_inspect_address(access));
    if (!scl_inspect_is_plain_access(access))
        workload->atomics++;
    else if (shape.kind == SCL_SHAPE_VARYING)
        workload->gathers++;
    else if (shape.stride >= SCL_CACHE_LINE_BYTES || shape.stride <= -SCL_CACHE_LINE_BYTES)
        workload->own_rows++;
    else
        workload->shared_rows += shape.stride && !shape.per_vector && LLVMIsALoadInst(access);
    if (shape.stride && scl_inspect_space(scl_inspect_address(access)) == SCL_SPACE_GLOBAL) {
        workload->streamed_words += howmany(scl_inspect_bytes(analysis->unit, scl_inspect_accessed_type(access)), 4);
        workload->streams_out |= LLVMIsAStoreInst(access) != NULL;
    }
}

struct scl_workload scl_workload_measure(struct scl_lowering *lowering)
{
    /* In a tile, the shapes tell what differs between rows. */
    struct scl_gang gang = lowering->gang;
    if (gang.layout == SCL_LAYOUT_ROW)
        gang = (struct scl_gang){gang.lanes, 2, SCL_LAYOUT_TILE};
    struct scl_analysis analysis = scl_vector_begin_analysis(lowering, gang);
    scl_analysis_solve(&analysis);

    struct scl_workload workload = {0};
    for (unsigned b = 0; b < analysis.cfg.count; b++) {
        const struct scl_block *block = &analysis.cfg.blocks[b];
        if (block->is_header)
            count_loop(&workload, &analysis, b);
        SCL_EACH_IN_BLOCK (instruction, block->ref) {
            workload.operations += !scl_workload_is_free(instruction);
            if (block->loop_depth && scl_inspect_address(instruction))
                count_access(&workload, &analysis, instruction);
        }
    }
    return workload;
}
