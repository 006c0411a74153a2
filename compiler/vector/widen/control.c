/* Emits the gang function, block by block in the linearised order.
 *
 * Masks and phis are kept in variables, which each edge updates for the lanes that take it; a later pass puts them
 * back in registers.
 *
 * Requires: the plan is finished, and the item function has not changed since.
 * Ensures: the gang function, and the whole-gang function if the plan has one, have taken the item function's place.
 */
#include "compiler/vector/widen/widener.h"

#include "compiler/lower/lower.h"
#include "compiler/profile/profile.h"
#include "compiler/vector/plan/plan.h"

#include <llvm-c/DebugInfo.h>

struct emitter {
    struct scl_widener widener;
    LLVMBasicBlockRef *arrivals; /* For each block, and one more for the end. */
    LLVMBasicBlockRef refusal;   /* Of the whole-gang function. */
    struct scl_mask *masks;      /* For each block that owns one. */
    struct scl_mask *mask_variables;
    struct scl_map phi_variables; /* From a phi to forms that hold variables. */
};

static bool is_narrow_index(const struct scl_widener *widener, LLVMValueRef value)
{
    struct scl_shape shape = scl_widen_shape(widener, value);
    return shape.stride && shape.extends && scl_inspect_is(value, LLVMIntegerTypeKind) &&
           LLVMGetIntTypeWidth(LLVMTypeOf(value)) < 64;
}

static void declare_phi(struct emitter *emitter, LLVMValueRef phi)
{
    struct scl_widener *widener = &emitter->widener;
    struct scl_unit *unit = widener->unit;
    struct scl_shape shape = scl_widen_shape(widener, phi);
    unsigned count = scl_widen_form_count(widener, phi);
    struct scl_form *variables = SCL_NEW(unit, struct scl_form, count);
    for (unsigned vector = 0; vector < count; vector++) {
        if (shape.kind != SCL_SHAPE_AFFINE)
            variables[vector].wide = scl_emit_variable(unit, scl_widen_type(widener, LLVMTypeOf(phi)));
        if (scl_shape_is_guess(&widener->body->analysis, phi))
            continue;
        if (shape.kind != SCL_SHAPE_VARYING)
            variables[vector].base = scl_emit_variable(unit, LLVMTypeOf(phi));
        if (shape.kind == SCL_SHAPE_SPECULATIVE)
            variables[vector].guard = scl_emit_variable(unit, scl_emit_int_type(unit, 1));
        if (is_narrow_index(widener, phi))
            variables[vector].extended = scl_emit_variable(unit, scl_emit_int_type(unit, 64));
    }
    scl_map_set(unit, &emitter->phi_variables, phi, variables);
}

static LLVMValueRef read_if(struct scl_unit *unit, LLVMValueRef variable)
{
    return variable ? scl_emit_read(unit, variable) : NULL;
}

static void read_phi(struct emitter *emitter, LLVMValueRef phi)
{
    struct scl_widener *widener = &emitter->widener;
    struct scl_unit *unit = widener->unit;
    const struct scl_form *variables = scl_map_get(&emitter->phi_variables, phi);
    struct scl_form *forms = scl_widen_define(widener, phi);
    int64_t stride = scl_widen_shape(widener, phi).stride;
    for (unsigned vector = 0; vector < scl_widen_form_count(widener, phi); vector++) {
        forms[vector].wide = read_if(unit, variables[vector].wide);
        forms[vector].base = read_if(unit, variables[vector].base);
        forms[vector].extended = read_if(unit, variables[vector].extended);
        forms[vector].guard = read_if(unit, variables[vector].guard);
        if (stride && !forms[vector].wide)
            forms[vector].wide = scl_widen_ramp(widener, forms[vector].base, stride);
        if (scl_shape_is_guess(&widener->body->analysis, phi))
            scl_widen_affine(widener, phi, vector, &forms[vector]);
    }
}

/* `mask` is NULL when no other lanes' values need to be kept. */
static void write_phi(struct emitter *emitter, LLVMValueRef phi, LLVMValueRef value, const struct scl_mask *mask)
{
    struct scl_widener *widener = &emitter->widener;
    LLVMBuilderRef builder = widener->builder;
    const struct scl_form *variables = scl_map_get(&emitter->phi_variables, phi);
    for (unsigned vector = 0; vector < scl_widen_form_count(widener, phi); vector++) {
        struct scl_form form = scl_widen_form(widener, value, vector), to = variables[vector];
        if (to.wide) {
            LLVMValueRef wide = scl_widen_vector(widener, value, vector);
            if (mask)
                wide = scl_widen_blend(widener, mask->vectors[vector], wide, scl_emit_read(widener->unit, to.wide));
            LLVMBuildStore(builder, wide, to.wide);
        }
        if (to.base && mask && mask->vectors[vector])
            form.base = LLVMBuildSelect(builder, scl_widen_any(widener, mask->vectors[vector]), form.base,
                                        scl_emit_read(widener->unit, to.base), "");
        if (to.base)
            LLVMBuildStore(builder, form.base, to.base);
        if (to.extended)
            LLVMBuildStore(builder, scl_widen_extended(widener, value, vector), to.extended);
        if (to.guard)
            LLVMBuildStore(builder, form.guard ? form.guard : LLVMConstAllOnes(LLVMGetAllocatedType(to.guard)),
                           to.guard);
    }
}

/* Starts the variables of the blocks below `b` afresh, so that nothing is carried over from an earlier trip. */
static void open_children(struct emitter *emitter, unsigned b)
{
    struct scl_widener *widener = &emitter->widener;
    const struct scl_block *blocks = widener->body->analysis.cfg.blocks;
    LLVMValueRef none = LLVMConstNull(LLVMTypeOf(scl_widen_mask_vector(widener, NULL)));
    for (unsigned child = b + 1; child < blocks[b].end; child = blocks[child].end) {
        for (unsigned vector = 0;
             widener->body->analysis.flows[child].mask_owner == child && vector < widener->interleave; vector++) {
            emitter->mask_variables[child].vectors[vector] = scl_emit_variable(widener->unit, LLVMTypeOf(none));
            LLVMBuildStore(widener->builder, none, emitter->mask_variables[child].vectors[vector]);
        }
        SCL_EACH_PHI (phi, blocks[child].ref) {
            declare_phi(emitter, phi);
            write_phi(emitter, phi, LLVMGetPoison(LLVMTypeOf(phi)), NULL);
        }
    }
}

static void take_edge(struct emitter *emitter, unsigned from, unsigned to, const struct scl_mask *mask)
{
    struct scl_widener *widener = &emitter->widener;
    const struct scl_block *blocks = widener->body->analysis.cfg.blocks;
    const struct scl_flow *flow = &widener->body->analysis.flows[to];
    SCL_EACH_PHI (phi, blocks[to].ref)
        write_phi(emitter, phi, scl_inspect_incoming(phi, blocks[from].ref), flow->is_join ? mask : NULL);
    for (unsigned vector = 0; flow->mask_owner == to && vector < widener->interleave; vector++) {
        LLVMValueRef variable = emitter->mask_variables[to].vectors[vector];
        LLVMValueRef lanes = scl_widen_mask_vector(widener, mask->vectors[vector]);
        if (!blocks[to].is_header)
            lanes = LLVMBuildOr(widener->builder, scl_emit_read(widener->unit, variable), lanes, "");
        LLVMBuildStore(widener->builder, lanes, variable);
    }
}

static void branch_if_any(struct emitter *emitter, const struct scl_mask *mask, LLVMBasicBlockRef some,
                          LLVMBasicBlockRef none)
{
    struct scl_widener *widener = &emitter->widener;
    LLVMBuildCondBr(widener->builder, scl_widen_any(widener, scl_widen_union(widener, mask)), some, none);
}

static void refuse_unless_all(struct emitter *emitter, const struct scl_mask *mask)
{
    struct scl_widener *widener = &emitter->widener;
    LLVMBasicBlockRef whole = scl_emit_block(widener->unit, "whole");
    scl_emit_likely_branch(widener->unit, scl_widen_all(widener, scl_widen_intersection(widener, mask)), whole,
                           emitter->refusal);
    LLVMPositionBuilderAtEnd(widener->builder, whole);
}

static struct scl_mask edge_mask(struct scl_widener *widener, LLVMValueRef branch, unsigned successor)
{
    struct scl_mask mask = {0};
    for (unsigned vector = 0; vector < widener->interleave; vector++) {
        LLVMValueRef taken = scl_widen_vector(widener, LLVMGetCondition(branch), vector);
        mask.vectors[vector] = scl_widen_both(widener, widener->mask.vectors[vector],
                                              successor ? LLVMBuildNot(widener->builder, taken, "") : taken);
    }
    return mask;
}

static void emit_divergent_branch(struct emitter *emitter, unsigned b)
{
    struct scl_widener *widener = &emitter->widener;
    const struct scl_block *block = &widener->body->analysis.cfg.blocks[b];
    LLVMBasicBlockRef onwards = emitter->arrivals[widener->body->analysis.flows[b].targets[0]];
    struct scl_mask masks[2];
    for (unsigned i = 0; i < 2; i++) {
        masks[i] = edge_mask(widener, LLVMGetBasicBlockTerminator(block->ref), i);
        take_edge(emitter, b, block->successors[i], &masks[i]);
    }
    unsigned back = block->successors[0] <= b ? 0 : 1;
    if (block->successors[back] <= b)
        branch_if_any(emitter, &masks[back], emitter->arrivals[block->successors[back]], onwards);
    else
        LLVMBuildBr(widener->builder, onwards);
}

/* The whole gang leaves by one edge. */
static void emit_jump(struct emitter *emitter, unsigned b, unsigned successor)
{
    struct scl_widener *widener = &emitter->widener;
    const struct scl_flow *flow = &widener->body->analysis.flows[b];
    unsigned to = widener->body->analysis.cfg.blocks[b].successors[successor];
    take_edge(emitter, b, to, &widener->mask);
    if (to <= b && flow->may_be_empty)
        branch_if_any(emitter, &widener->mask, emitter->arrivals[to], emitter->arrivals[flow->targets[successor]]);
    else
        LLVMBuildBr(widener->builder, emitter->arrivals[to <= b ? to : flow->targets[successor]]);
}

/* Not on a test such as `id < count`, which only the last gang fails. */
static void remark_on_branch(struct scl_widener *widener, unsigned b)
{
    const struct scl_body *body = widener->body, *whole = widener->lowering->plan->whole_body;
    bool is_precondition = whole && whole->function == body->function && whole->analysis.flows[b].is_precondition;
    if (!is_precondition)
        scl_profile_remark(widener->lowering, LLVMGetBasicBlockTerminator(body->analysis.cfg.blocks[b].ref),
                           "idle lanes: where the work-items of a gang part here, it runs each way in turn");
}

static void emit_terminator(struct emitter *emitter, unsigned b)
{
    struct scl_widener *widener = &emitter->widener;
    const struct scl_block *block = &widener->body->analysis.cfg.blocks[b];
    const struct scl_flow *flow = &widener->body->analysis.flows[b];
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ref);
    if (!block->successor_count) {
        if (LLVMGetNumOperands(branch))
            scl_widen_return(widener, LLVMGetOperand(branch, 0));
        LLVMBuildBr(widener->builder, emitter->arrivals[flow->targets[0]]);
    } else if (block->successor_count == 1) {
        emit_jump(emitter, b, 0);
    } else if (flow->diverges) {
        remark_on_branch(widener, b);
        emit_divergent_branch(emitter, b);
    } else if (flow->is_precondition) {
        unsigned onwards = flow->expected_successor;
        struct scl_mask passed = edge_mask(widener, branch, onwards);
        refuse_unless_all(emitter, &passed);
        emit_jump(emitter, b, onwards);
    } else {
        LLVMBasicBlockRef second = scl_emit_block(widener->unit, "edge"), first = scl_emit_block(widener->unit, "edge");
        LLVMBuildCondBr(widener->builder, scl_widen_form(widener, LLVMGetCondition(branch), 0).base, first, second);
        for (unsigned i = 0; i < 2; i++) {
            LLVMPositionBuilderAtEnd(widener->builder, i ? second : first);
            emit_jump(emitter, b, i);
        }
    }
}

/* The branch that closes a loop has the line of the statement. */
static void explain_loop(struct scl_widener *widener, unsigned header)
{
    const struct scl_block *blocks = widener->body->analysis.cfg.blocks;
    for (unsigned i = 0; i < blocks[header].predecessor_count; i++)
        if (blocks[header].predecessors[i] >= header)
            scl_vector_explain(widener->lowering,
                               LLVMGetBasicBlockTerminator(blocks[blocks[header].predecessors[i]].ref),
                               "divergent loop: each work-item waits for the last of its gang to leave");
}

/* Only a profiler's lines may be in any function. */
static LLVMMetadataRef line_of(struct scl_widener *widener, LLVMValueRef instruction)
{
    return scl_profile_has_lines(widener->lowering) ? LLVMInstructionGetDebugLoc(instruction) : NULL;
}

static void emit_block(struct emitter *emitter, unsigned b)
{
    struct scl_widener *widener = &emitter->widener;
    const struct scl_flow *flow = &widener->body->analysis.flows[b];
    LLVMBasicBlockRef source = widener->body->analysis.cfg.blocks[b].ref;
    LLVMPositionBuilderAtEnd(widener->builder, emitter->arrivals[b]);
    LLVMSetCurrentDebugLocation2(widener->builder, NULL);
    for (unsigned vector = 0; b && flow->mask_owner == b && vector < widener->interleave; vector++)
        emitter->masks[b].vectors[vector] = scl_emit_read(widener->unit, emitter->mask_variables[b].vectors[vector]);
    widener->mask = emitter->masks[flow->mask_owner];
    scl_widen_keep_alive(widener, b);
    widener->may_be_empty = flow->may_be_empty;
    if (flow->skips_if_empty) {
        LLVMBasicBlockRef body = scl_emit_block(widener->unit, "active");
        branch_if_any(emitter, &widener->mask, body, emitter->arrivals[flow->skip_target]);
        LLVMPositionBuilderAtEnd(widener->builder, body);
    }
    if (flow->loop_diverges)
        explain_loop(widener, b);
    SCL_EACH_IN_BLOCK (instruction, source) {
        LLVMSetCurrentDebugLocation2(widener->builder, line_of(widener, instruction));
        if (LLVMIsAPHINode(instruction)) {
            read_phi(emitter, instruction);
        } else if (LLVMIsAAllocaInst(instruction)) {
            LLVMValueRef variable = scl_emit_variable(widener->unit, LLVMGetAllocatedType(instruction));
            LLVMSetAlignment(variable, LLVMGetAlignment(instruction));
            scl_widen_define(widener, instruction)->base = variable;
        } else if (!LLVMIsATerminatorInst(instruction)) {
            scl_widen_instruction(widener, instruction);
        }
    }
    open_children(emitter, b);
    emit_terminator(emitter, b);
}

static LLVMBasicBlockRef add_return(struct scl_unit *unit, LLVMValueRef function, LLVMValueRef value)
{
    LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(unit->context, function, "end");
    LLVMPositionBuilderAtEnd(unit->builder, block);
    LLVMBuildRet(unit->builder, value);
    return block;
}

struct scl_widener scl_widen_begin(const struct scl_body *body)
{
    return (struct scl_widener){.lowering = body->lowering,
                                .unit = body->lowering->unit,
                                .builder = body->lowering->unit->builder,
                                .body = body,
                                .lanes = body->gang.lanes,
                                .interleave = body->gang.interleave};
}

static void emit_blocks(struct emitter *emitter, struct scl_mask lanes, LLVMBasicBlockRef end)
{
    struct scl_widener *widener = &emitter->widener;
    struct scl_unit *unit = widener->unit;
    unsigned count = widener->body->analysis.cfg.count;
    emitter->arrivals = SCL_NEW(unit, LLVMBasicBlockRef, count + 1);
    emitter->masks = SCL_NEW(unit, struct scl_mask, count);
    emitter->mask_variables = SCL_NEW(unit, struct scl_mask, count);
    for (unsigned b = 0; b < count; b++)
        emitter->arrivals[b] = LLVMInsertBasicBlockInContext(
            unit->context, end, LLVMGetBasicBlockName(widener->body->analysis.cfg.blocks[b].ref));
    emitter->arrivals[count] = end;
    emitter->masks[0] = lanes;
    scl_widen_begin_alive(widener, &emitter->masks[0]);
    LLVMBuildBr(unit->builder, emitter->arrivals[0]);
    for (unsigned b = 0; b < count; b++)
        emit_block(emitter, b);
}

void scl_widen_blocks(const struct scl_widener *widener, struct scl_mask lanes, LLVMBasicBlockRef end)
{
    emit_blocks(&(struct emitter){.widener = *widener}, lanes, end);
}

static LLVMValueRef emit_function(struct scl_lowering *lowering, const struct scl_body *body)
{
    struct scl_unit *unit = lowering->unit;
    bool whole = body->is_whole;
    struct emitter emitter = {.widener = scl_widen_begin(body)};
    struct scl_widener *widener = &emitter.widener;
    LLVMTypeRef result = whole ? scl_emit_int_type(unit, 1) : NULL;
    LLVMValueRef function =
        scl_lower_add_function(lowering, whole ? "scl.whole_gang" : "scl.gang", result, false, &widener->parameters);
    struct scl_mask inside = scl_widen_parameters(widener);

    LLVMBasicBlockRef end = add_return(unit, function, whole ? LLVMConstAllOnes(result) : NULL);
    emitter.refusal = whole ? add_return(unit, function, LLVMConstNull(result)) : NULL;
    LLVMPositionBuilderAtEnd(unit->builder, LLVMGetEntryBasicBlock(function));
    if (whole)
        refuse_unless_all(&emitter, &inside);
    emit_blocks(&emitter, whole ? (struct scl_mask){0} : inside, end);
    scl_widen_callees(lowering);
    return function;
}

bool scl_vector_widen(struct scl_lowering *lowering)
{
    const struct scl_plan *plan = lowering->plan;
    if (!plan->body) {
        scl_widen_spins_of_item(lowering);
        lowering->gang_function = lowering->item;
        return true;
    }
    lowering->gang_function = emit_function(lowering, plan->body);
    if (plan->whole_body)
        lowering->whole_gang_function = emit_function(lowering, plan->whole_body);
    LLVMDeleteFunction(lowering->item);
    lowering->item = NULL;
    return true;
}
