/* Pipes. Each instruction has the operands of the function that Clang would call, in the same order. */
#include "compiler/spirv/reader.h"

enum { ALONE, IN_GROUP, BY_ACCESS };

static LLVMValueRef argument_of(struct scl_spirv_reader *reader, unsigned index)
{
    LLVMValueRef value = scl_spirv_value(reader, index);
    return scl_inspect_is(value, LLVMPointerTypeKind)     ? scl_spirv_pointer(reader, index, SCL_SPACE_GENERIC)
           : scl_inspect_is(value, LLVMTargetExtTypeKind) ? value
                                                          : scl_spirv_integer(reader, index, 32);
}

static LLVMValueRef operate(struct scl_spirv_reader *reader)
{
    const struct scl_spirv_rule *rule = reader->rule;
    scl_spirv_expect_operands(reader, 2, 6);
    unsigned first = rule->code == IN_GROUP, count = reader->at->count - first;
    LLVMValueRef *arguments = SCL_NEW(reader->unit, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = argument_of(reader, first + i);
    const struct scl_spirv_instruction *pipe = scl_spirv_operand(reader, first)->type;
    if (pipe->opcode != SpvOpTypePipe)
        scl_spirv_refuse(reader, "operand %u must be a pipe", first + 1);

    const char *access = pipe->operands[0] == SpvAccessQualifierReadOnly ? "_ro" : "_wo";
    const char *name = scl_unit_format(reader->unit, "__%s%s%s%s", first ? scl_spirv_group_name(reader) : "",
                                       first ? "_" : "", rule->name, rule->code == BY_ACCESS ? access : "");
    return scl_spirv_call_plain(reader, name, scl_spirv_result_type(reader), arguments, count);
}

static LLVMValueRef is_valid(struct scl_spirv_reader *reader)
{
    return SCL_SPIRV_CALL(reader, reader->rule->name, scl_emit_int_type(reader->unit, 1),
                          scl_spirv_argument(reader, 0, 's'));
}

const struct scl_spirv_rule scl_spirv_pipe_rules[] = {
    {SpvOpReadPipe, operate, ALONE, .name = "read_pipe_2"},
    {SpvOpWritePipe, operate, ALONE, .name = "write_pipe_2"},
    {SpvOpReservedReadPipe, operate, ALONE, .name = "read_pipe_4"},
    {SpvOpReservedWritePipe, operate, ALONE, .name = "write_pipe_4"},
    {SpvOpReserveReadPipePackets, operate, ALONE, .name = "reserve_read_pipe"},
    {SpvOpReserveWritePipePackets, operate, ALONE, .name = "reserve_write_pipe"},
    {SpvOpCommitReadPipe, operate, ALONE, .name = "commit_read_pipe"},
    {SpvOpCommitWritePipe, operate, ALONE, .name = "commit_write_pipe"},
    {SpvOpGroupReserveReadPipePackets, operate, IN_GROUP, .name = "reserve_read_pipe"},
    {SpvOpGroupReserveWritePipePackets, operate, IN_GROUP, .name = "reserve_write_pipe"},
    {SpvOpGroupCommitReadPipe, operate, IN_GROUP, .name = "commit_read_pipe"},
    {SpvOpGroupCommitWritePipe, operate, IN_GROUP, .name = "commit_write_pipe"},
    {SpvOpGetNumPipePackets, operate, BY_ACCESS, .name = "get_pipe_num_packets"},
    {SpvOpGetMaxPipePackets, operate, BY_ACCESS, .name = "get_pipe_max_packets"},
    {SpvOpIsValidReserveId, is_valid, .name = "is_valid_reserve_id"},
    {SpvOpIsValidEvent, is_valid, .name = "is_valid_event"},
    {0},
};
