/* Functions, blocks, branches and calls. No other rule adds a block, so each label stays one block. */
#include "compiler/spirv/reader.h"

#include <llvm-c/DebugInfo.h>

static LLVMBasicBlockRef block_of(struct scl_spirv_reader *reader, struct scl_spirv_instruction *label)
{
    if (label->opcode != SpvOpLabel || !label->value || label->made_for != reader->function->value)
        scl_spirv_refuse(reader, "an operand is not a label of this function");
    return LLVMValueAsBasicBlock(label->value);
}

static LLVMBasicBlockRef target(struct scl_spirv_reader *reader, unsigned index)
{
    return block_of(reader, scl_spirv_operand(reader, index));
}

/* The entry block is ours: it holds the variables, and what scl_spirv_make_for_function makes. */
static LLVMValueRef begin_function(struct scl_spirv_reader *reader)
{
    LLVMContextRef context = reader->unit->context;
    LLVMValueRef function = reader->at->value;
    reader->function = reader->at;
    reader->disguised.count = 0;
    for (struct scl_spirv_instruction *at = reader->at; at < reader->end && at->opcode != SpvOpFunctionEnd; at++) {
        if (at->opcode != SpvOpLabel)
            continue;
        LLVMBasicBlockRef entry =
            LLVMIsDeclaration(function) ? LLVMAppendBasicBlockInContext(context, function, "") : NULL;
        LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(context, function, "");
        at->value = LLVMBasicBlockAsValue(block);
        at->made_for = function;
        if (entry) {
            LLVMPositionBuilderAtEnd(reader->builder, entry);
            scl_spirv_debug_enter(reader);
            LLVMBuildBr(reader->builder, block);
        }
    }
    return NULL;
}

/* LLVM wants an entry for each edge, where SPIR-V has one for each block. */
static void complete_phi(struct scl_spirv_reader *reader)
{
    LLVMValueRef phi = reader->at->value;
    for (unsigned i = 0; i < reader->at->count; i += 2) {
        LLVMValueRef value = scl_spirv_value_of_type(reader, i, LLVMTypeOf(phi));
        LLVMBasicBlockRef from = target(reader, i + 1);
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(from);
        for (unsigned edge = 0; branch && edge < LLVMGetNumSuccessors(branch); edge++)
            if (LLVMGetSuccessor(branch, edge) == LLVMGetInstructionParent(phi))
                LLVMAddIncoming(phi, &value, &from, 1);
    }
}

static LLVMValueRef end_function(struct scl_spirv_reader *reader)
{
    struct scl_spirv_instruction *end = reader->at;
    for (reader->at = reader->function; reader->at < end; reader->at++)
        if (reader->at->opcode == SpvOpPhi)
            complete_phi(reader);
        else if (reader->at->opcode == SpvOpLabel && !LLVMGetBasicBlockTerminator(block_of(reader, reader->at)))
            scl_spirv_refuse(reader, "the block does not end with a branch or a return");
    scl_spirv_read_builtins_privately(reader);
    scl_spirv_debug_leave(reader);
    reader->function = NULL;
    LLVMClearInsertionPosition(reader->builder);
    return NULL;
}

static LLVMValueRef label(struct scl_spirv_reader *reader)
{
    LLVMPositionBuilderAtEnd(reader->builder, block_of(reader, reader->at));
    return NULL;
}

static LLVMValueRef phi(struct scl_spirv_reader *reader)
{
    LLVMValueRef last = LLVMGetLastInstruction(LLVMGetInsertBlock(reader->builder));
    if (last && !LLVMIsAPHINode(last))
        scl_spirv_refuse(reader, "OpPhi must be at the start of its block");
    return LLVMBuildPhi(reader->builder, scl_spirv_sized_type(reader, reader->at->type), "");
}

static LLVMValueRef jump(struct scl_spirv_reader *reader)
{
    return LLVMBuildBr(reader->builder, target(reader, 0));
}

static LLVMValueRef branch(struct scl_spirv_reader *reader)
{
    LLVMValueRef condition = scl_spirv_value_of_type(reader, 0, scl_emit_int_type(reader->unit, 1));
    return LLVMBuildCondBr(reader->builder, condition, target(reader, 1), target(reader, 2));
}

static LLVMValueRef choose(struct scl_spirv_reader *reader)
{
    LLVMValueRef selector = scl_spirv_value_of_kind(reader, 0, LLVMIntegerTypeKind);
    if (!scl_inspect_is(selector, LLVMIntegerTypeKind))
        scl_spirv_refuse(reader, "the selector must be a scalar");
    bool is_long = LLVMGetIntTypeWidth(LLVMTypeOf(selector)) > 32;
    LLVMValueRef choice = LLVMBuildSwitch(reader->builder, selector, target(reader, 1), 0);
    for (unsigned i = 2; i < reader->at->count;) {
        uint64_t value = scl_spirv_literal(reader, i++);
        if (is_long)
            value |= (uint64_t)scl_spirv_literal(reader, i++) << 32;
        LLVMAddCase(choice, scl_emit_integer(LLVMTypeOf(selector), (int64_t)value), target(reader, i++));
    }
    return choice;
}

static LLVMValueRef leave(struct scl_spirv_reader *reader)
{
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(reader->function->value));
    return reader->at->opcode == SpvOpReturnValue || LLVMGetTypeKind(type) != LLVMVoidTypeKind
               ? LLVMBuildRet(reader->builder, scl_spirv_value_of_type(reader, 0, type))
               : LLVMBuildRetVoid(reader->builder);
}

static LLVMValueRef unreachable(struct scl_spirv_reader *reader)
{
    return LLVMBuildUnreachable(reader->builder);
}

static LLVMValueRef call(struct scl_spirv_reader *reader)
{
    const struct scl_spirv_instruction *callee = scl_spirv_operand(reader, 0);
    unsigned count = reader->at->count - 1;
    if (callee->opcode != SpvOpFunction)
        scl_spirv_refuse(reader, "operand 1 must be a function");
    LLVMTypeRef type = scl_spirv_find(reader, callee->operands[1])->llvm_type;
    if (LLVMCountParamTypes(type) != count)
        scl_spirv_refuse(reader, "the operands do not fit the function");
    LLVMTypeRef *types = SCL_NEW(reader->unit, LLVMTypeRef, count);
    LLVMGetParamTypes(type, types);
    LLVMValueRef *arguments = SCL_NEW(reader->unit, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = scl_spirv_value_of_type(reader, i + 1, types[i]);
    return callee->value ? scl_spirv_call_function(reader, callee->value, arguments)
                         : scl_spirv_call_intrinsic(reader, scl_spirv_intrinsic_name(callee), type, arguments);
}

const struct scl_spirv_rule scl_spirv_control_rules[] = {
    {SpvOpFunction, .translate = begin_function},
    {SpvOpFunctionEnd, .translate = end_function},
    {SpvOpLabel, .translate = label},
    {SpvOpPhi, .translate = phi},
    {SpvOpBranch, .translate = jump},
    {SpvOpBranchConditional, .translate = branch},
    {SpvOpSwitch, .translate = choose},
    {SpvOpReturn, .translate = leave},
    {SpvOpReturnValue, .translate = leave},
    {SpvOpUnreachable, .translate = unreachable},
    {SpvOpFunctionCall, .translate = call},
    {0},
};
