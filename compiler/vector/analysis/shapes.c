/* The rules that give an instruction's shape. compiler/vector/widen/affine.c emits what each of them promises. */
#include "compiler/vector/analysis/analysis.h"

#include "abi/kernel.h"
#include "compiler/bridge/ir.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/primitive.h"
#include "compiler/lower/lower.h"

#include <stdlib.h>

#define MAX_FACTOR (INT64_C(1) << 30)

static const struct scl_shape varying = {.kind = SCL_SHAPE_VARYING};

bool scl_shape_is_uniform(struct scl_shape shape)
{
    return shape.kind == SCL_SHAPE_AFFINE && shape.stride == 0;
}

bool scl_shape_is_scalar(struct scl_shape shape)
{
    return scl_shape_is_uniform(shape) && !shape.per_vector;
}

struct scl_shape scl_shape_meet(struct scl_shape a, struct scl_shape b)
{
    if (a.kind == SCL_SHAPE_UNSET || b.kind == SCL_SHAPE_UNSET)
        return a.kind == SCL_SHAPE_UNSET ? b : a;
    struct scl_shape result = {a.kind > b.kind ? a.kind : b.kind, a.stride, false, a.extends && b.extends};
    if (a.stride != b.stride || result.kind == SCL_SHAPE_VARYING)
        result = varying;
    result.per_vector = a.per_vector || b.per_vector;
    return result;
}

int scl_shape_clamp_sign(LLVMValueRef instruction)
{
    if (scl_inspect_call(instruction, "llvm.smin.") || scl_inspect_call(instruction, "llvm.smax."))
        return 1;
    return scl_inspect_call(instruction, "llvm.umin.") || scl_inspect_call(instruction, "llvm.umax.") ? 0 : -1;
}

static struct scl_shape speculative(int64_t stride)
{
    return (struct scl_shape){.kind = SCL_SHAPE_SPECULATIVE, .stride = stride};
}

/* An affine function of two operands. */
static struct scl_shape combined(struct scl_shape a, struct scl_shape b, int64_t stride, bool cannot_wrap)
{
    return (struct scl_shape){a.kind > b.kind ? a.kind : b.kind, stride, false, cannot_wrap && a.extends && b.extends};
}

/* The low bits in which lanes differ, when the first lane is aligned. */
static uint64_t lane_bits(const struct scl_analysis *analysis, int64_t stride)
{
    return UINT64_MAX >> __builtin_clzll((uint64_t)llabs(stride) * (analysis->lanes - 1) | 1);
}

bool scl_shape_rounds_evenly(int64_t stride, int64_t mask)
{
    uint64_t cleared = ~(uint64_t)mask;
    return !(cleared & (cleared + 1)) && !((uint64_t)stride & cleared);
}

/* `a` has a stride and `b` has none. */
static struct scl_shape derive_bitwise(const struct scl_analysis *analysis, LLVMOpcode opcode, struct scl_shape a,
                                       LLVMValueRef other)
{
    int64_t constant;
    if (!scl_inspect_constant(other, &constant))
        return speculative(a.stride);
    if (opcode == LLVMXor && constant == -1)
        return combined(a, a, -a.stride, true);
    if (opcode == LLVMAnd && scl_shape_rounds_evenly(a.stride, constant))
        return combined(a, a, a.stride, false);
    uint64_t bits = lane_bits(analysis, a.stride), touched = (uint64_t)constant & bits;
    if (touched == (opcode == LLVMAnd ? bits : 0))
        return speculative(a.stride);
    return opcode == LLVMAnd && touched == 0 ? speculative(0) : varying;
}

/* `a` has a stride, and its divisor has none. */
static struct scl_shape derive_division(const struct scl_analysis *analysis, LLVMOpcode opcode, struct scl_shape a,
                                        LLVMValueRef divisor)
{
    int64_t constant;
    bool is_shift = opcode == LLVMLShr || opcode == LLVMAShr;
    if (scl_inspect_constant(divisor, &constant)) {
        if (is_shift && (constant < 0 || constant > 62))
            return speculative(0);
        constant = is_shift ? INT64_C(1) << constant : constant;
        if (is_shift && a.stride % constant == 0)
            return speculative(a.stride / constant);
        if (constant <= llabs(a.stride) * (analysis->lanes - 1))
            return varying;
    }
    return speculative(opcode == LLVMSRem || opcode == LLVMURem ? a.stride : 0);
}

static struct scl_shape derive_binary(const struct scl_analysis *analysis, LLVMValueRef instruction)
{
    LLVMOpcode opcode = scl_inspect_opcode(instruction);
    LLVMValueRef left = LLVMGetOperand(instruction, 0), right = LLVMGetOperand(instruction, 1);
    struct scl_shape a = scl_analysis_shape(analysis, left), b = scl_analysis_shape(analysis, right);
    int64_t constant;
    if (opcode == LLVMAdd || opcode == LLVMSub)
        return combined(a, b, opcode == LLVMAdd ? a.stride + b.stride : a.stride - b.stride, LLVMGetNSW(instruction));
    if (opcode == LLVMOr && LLVMGetIsDisjoint(instruction))
        return combined(a, b, a.stride + b.stride, true);
    if (opcode == LLVMMul || opcode == LLVMShl) {
        if (!scl_inspect_constant(right, &constant) || constant < -MAX_FACTOR || constant > MAX_FACTOR ||
            (opcode == LLVMShl && (constant < 0 || constant > 30)))
            return varying;
        return combined(a, b, a.stride * (opcode == LLVMShl ? INT64_C(1) << constant : constant),
                        LLVMGetNSW(instruction));
    }
    if (a.stride && b.stride)
        return varying;
    if (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor)
        return a.stride ? derive_bitwise(analysis, opcode, a, right) : derive_bitwise(analysis, opcode, b, left);
    if (opcode == LLVMCall)
        return speculative(a.stride + b.stride);
    return a.stride ? derive_division(analysis, opcode, a, right) : varying;
}

static struct scl_shape derive_offset(const struct scl_analysis *analysis, LLVMValueRef gep)
{
    unsigned count;
    const struct scl_offset_term *terms = scl_inspect_offsets(analysis->unit, gep, &count);
    struct scl_shape result = scl_analysis_shape(analysis, LLVMGetOperand(gep, 0));
    for (unsigned i = 0; i < count; i++) {
        if (!terms[i].index)
            continue;
        struct scl_shape index = scl_analysis_shape(analysis, terms[i].index);
        if (index.stride && (LLVMGetIntTypeWidth(LLVMTypeOf(terms[i].index)) != 64 || terms[i].bytes > MAX_FACTOR ||
                             llabs(result.stride) > MAX_FACTOR))
            return varying;
        result = combined(result, index, result.stride + index.stride * terms[i].bytes, true);
    }
    return result;
}

static struct scl_shape derive_select(const struct scl_analysis *analysis, LLVMValueRef select)
{
    struct scl_shape a = scl_analysis_shape(analysis, LLVMGetOperand(select, 1));
    struct scl_shape b = scl_analysis_shape(analysis, LLVMGetOperand(select, 2));
    if (scl_shape_is_uniform(scl_analysis_shape(analysis, LLVMGetOperand(select, 0))))
        return scl_shape_meet(a, b);
    /* An index that is replaced at a border, where few gangs are. */
    if (a.kind == SCL_SHAPE_VARYING || b.kind == SCL_SHAPE_VARYING || (!a.stride && !b.stride) ||
        (a.stride && b.stride && a.stride != b.stride))
        return varying;
    return speculative(a.stride ? a.stride : b.stride);
}

/* No operand is varying, and some has a stride. */
static struct scl_shape derive_strided(const struct scl_analysis *analysis, LLVMValueRef instruction)
{
    struct scl_shape first = scl_analysis_shape(analysis, LLVMGetOperand(instruction, 0));
    switch (scl_inspect_opcode(instruction)) {
    case LLVMGetElementPtr:
        return derive_offset(analysis, instruction);
    case LLVMSExt:
        return first.extends ? first : speculative(first.stride);
    case LLVMZExt:
        return first.extends && LLVMGetNNeg(instruction) ? first : speculative(first.stride);
    case LLVMTrunc:
        return combined(first, first, first.stride, LLVMGetNSW(instruction));
    case LLVMPtrToInt:
        return combined(first, first, first.stride, false);
    case LLVMIntToPtr:
        return LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(instruction, 0))) == 64 ? first : varying;
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
        return first;
    default:
        return LLVMIsABinaryOperator(instruction) || scl_shape_clamp_sign(instruction) >= 0
                   ? derive_binary(analysis, instruction)
                   : varying;
    }
}

/* The width of an integer or a pointer that could be an index; else 0. */
static unsigned index_bits(LLVMValueRef value)
{
    if (scl_inspect_is(value, LLVMPointerTypeKind))
        return 64;
    unsigned bits = scl_inspect_is(value, LLVMIntegerTypeKind) ? LLVMGetIntTypeWidth(LLVMTypeOf(value)) : 0;
    return bits >= 8 && bits <= 64 ? bits : 0;
}

static struct scl_shape for_width(const struct scl_analysis *analysis, struct scl_shape shape, unsigned bits)
{
    /* The tests for wrapping need a vector to span less than half of the type's range. */
    if (!bits || shape.kind == SCL_SHAPE_VARYING || llabs(shape.stride) > MAX_FACTOR ||
        (uint64_t)llabs(shape.stride) * analysis->lanes >> (bits - 1))
        return varying;
    shape.extends = shape.extends || bits == 64 || shape.stride == 0;
    return shape;
}

static struct scl_shape derive_index(const struct scl_analysis *analysis, LLVMValueRef instruction, bool any_varying,
                                     bool any_stride)
{
    unsigned bits = index_bits(instruction);
    struct scl_shape result = varying;
    if (bits && LLVMIsASelectInst(instruction))
        result = derive_select(analysis, instruction);
    else if (bits && !any_varying && !scl_ir_reads_memory(instruction))
        result = any_stride ? derive_strided(analysis, instruction) : speculative(0);
    /* Work-items that share a row, as in `starts[id / 32]`, load the same index for it. */
    else if (bits >= 32 && !any_varying && !any_stride && scl_inspect_is_plain_access(instruction))
        result = speculative(0);
    return for_width(analysis, result, bits);
}

static struct scl_shape guess(const struct scl_analysis *analysis, LLVMValueRef instruction)
{
    int64_t stride = index_bits(instruction) ? scl_shape_guess_stride(analysis, instruction) : 0;
    return stride ? for_width(analysis, speculative(stride), index_bits(instruction)) : varying;
}

struct scl_shape scl_shape_derive_join(const struct scl_analysis *analysis, LLVMValueRef phi)
{
    bool is_header = analysis->cfg.blocks[scl_cfg_index(&analysis->cfg, LLVMGetInstructionParent(phi))].is_header;
    struct scl_shape result = is_header ? varying : guess(analysis, phi);
    result.per_vector = true;
    return result;
}

/* Whether each lane gets its own result even from the same operands. */
static bool differs_by_itself(const struct scl_analysis *analysis, LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction))
        return !analysis->in_lockstep && !scl_inspect_is_plain_access(instruction);
    if (LLVMIsAStoreInst(instruction) || LLVMIsAFenceInst(instruction) ||
        scl_primitive_has(instruction, SCL_TRAIT_ONCE_FOR_GANG) || scl_inspect_is_convergence(instruction))
        return false;
    return LLVMIsAAllocaInst(instruction) ? !analysis->in_lockstep : scl_ir_writes_memory(instruction);
}

static bool is_same_for_sub_group(const struct scl_analysis *analysis, LLVMValueRef call)
{
    int64_t cluster;
    if (scl_primitive_is(call, SCL_PRIMITIVE_LANES_REDUCE))
        return scl_inspect_constant(LLVMGetOperand(call, 2), &cluster) && cluster >= analysis->sub_group_size;
    if (scl_primitive_is(call, SCL_PRIMITIVE_LANES_SHUFFLE))
        return scl_shape_is_scalar(scl_analysis_shape(analysis, LLVMGetOperand(call, 1)));
    return scl_primitive_has(call, SCL_TRAIT_SAME_FOR_GANG);
}

/* A vector with no active lane must not touch memory, so its accesses are pointed at the worker's sink. */
static bool fits_sink(const struct scl_analysis *analysis, LLVMValueRef instruction)
{
    return scl_inspect_is_plain_access(instruction) &&
           scl_inspect_bytes(analysis->unit, scl_inspect_accessed_type(instruction)) <= SCL_MAX_ALIGNMENT;
}

static struct scl_shape derive_by_rule(const struct scl_analysis *analysis, LLVMValueRef instruction)
{
    if (is_same_for_sub_group(analysis, instruction))
        return (struct scl_shape){.kind = SCL_SHAPE_AFFINE, .extends = true};
    if (scl_analysis_has_no_lanes(analysis) && scl_lower_is_callee(scl_inspect_callee(instruction)))
        return (struct scl_shape){.kind = SCL_SHAPE_AFFINE, .per_vector = true, .extends = true};
    if (differs_by_itself(analysis, instruction))
        return (struct scl_shape){.kind = SCL_SHAPE_VARYING, .per_vector = true};
    bool per_vector = false, all_uniform = true, any_varying = false, any_stride = false;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        struct scl_shape operand = scl_analysis_shape(analysis, LLVMGetOperand(instruction, (unsigned)i));
        per_vector |= operand.per_vector;
        all_uniform &= scl_shape_is_uniform(operand);
        any_varying |= operand.kind == SCL_SHAPE_VARYING;
        any_stride |= operand.stride != 0;
    }
    if (per_vector && (scl_ir_reads_memory(instruction) || scl_ir_writes_memory(instruction)) &&
        !fits_sink(analysis, instruction))
        all_uniform = false;
    struct scl_shape result = {.kind = SCL_SHAPE_AFFINE, .extends = true};
    if (!all_uniform)
        result = derive_index(analysis, instruction, any_varying, any_stride);
    result.per_vector = per_vector;
    return result;
}

struct scl_shape scl_shape_derive(const struct scl_analysis *analysis, LLVMValueRef instruction)
{
    struct scl_shape by_rule = derive_by_rule(analysis, instruction);
    struct scl_shape result = by_rule.kind == SCL_SHAPE_VARYING ? guess(analysis, instruction) : by_rule;
    result.per_vector = by_rule.per_vector;
    return result;
}

bool scl_shape_is_guess(const struct scl_analysis *analysis, LLVMValueRef instruction)
{
    if (scl_analysis_shape(analysis, instruction).kind != SCL_SHAPE_SPECULATIVE)
        return false;
    return LLVMIsAPHINode(instruction)
               ? analysis->flows[scl_cfg_index(&analysis->cfg, LLVMGetInstructionParent(instruction))].is_join
               : derive_by_rule(analysis, instruction).kind == SCL_SHAPE_VARYING;
}
