/* What work-groups and sub-groups do together. The first operand is the scope, except in Intel's instructions. */
#include "compiler/spirv/reader.h"

#include "compiler/library/elements.h"

static const char *scoped_name(struct scl_spirv_reader *reader, const char *rest)
{
    return scl_unit_format(reader->unit, "%s_%s", scl_spirv_group_name(reader), rest);
}

static LLVMValueRef plain(struct scl_spirv_reader *reader)
{
    const struct scl_spirv_rule *rule = reader->rule;
    return scl_spirv_call_with_operands(reader, scoped_name(reader, rule->name), 1, rule->signs ? rule->signs : "s");
}

/* A bool went to the function as an int. */
static LLVMValueRef call_on_value(struct scl_spirv_reader *reader, const char *name,
                                  const struct scl_spirv_argument *arguments)
{
    LLVMValueRef result =
        scl_spirv_call_list(reader, scoped_name(reader, name), LLVMTypeOf(arguments->value), arguments);
    return reader->at->type->opcode == SpvOpTypeBool ? LLVMBuildIsNotNull(reader->builder, result, "") : result;
}

/* A value, and then lanes, distances or sizes, which may have any width. */
static LLVMValueRef exchange(struct scl_spirv_reader *reader)
{
    scl_spirv_expect_operands(reader, 3, reader->at->opcode == SpvOpGroupNonUniformRotateKHR ? 4 : 3);
    struct scl_spirv_argument arguments[4] = {scl_spirv_argument(reader, 1, 's')};
    bool rotates = reader->at->opcode == SpvOpGroupNonUniformRotateKHR;
    for (unsigned i = 2; i < reader->at->count; i++)
        arguments[i - 1] = (struct scl_spirv_argument){scl_spirv_integer(reader, i, 32), rotates && i == 2 ? "i" : "j"};
    return call_on_value(reader, arguments[2].value ? "clustered_rotate" : reader->rule->name, arguments);
}

static LLVMValueRef broadcast(struct scl_spirv_reader *reader)
{
    if (strcmp(scl_spirv_group_name(reader), "sub_group") == 0)
        return exchange(reader);
    struct scl_spirv_argument arguments[5] = {scl_spirv_argument(reader, 1, 's')};
    LLVMValueRef id = scl_spirv_value_of_kind(reader, 2, LLVMIntegerTypeKind);
    for (unsigned i = 0; i < 3 && i < scl_elements_count(LLVMTypeOf(id)); i++) {
        LLVMValueRef part = scl_elements_get(reader->unit, id, i);
        arguments[i + 1] = (struct scl_spirv_argument){
            LLVMBuildIntCast2(reader->builder, part, scl_emit_int_type(reader->unit, 64), false, ""), "m"};
    }
    return call_on_value(reader, "broadcast", arguments);
}

static SpvGroupOperation operation_of(struct scl_spirv_reader *reader, SpvGroupOperation last)
{
    uint32_t operation = scl_spirv_literal(reader, 1);
    if (operation > last)
        scl_spirv_lack(reader, "the device does not support this group operation");
    return operation;
}

enum { UNIFORM, NON_UNIFORM };

static LLVMValueRef combine(struct scl_spirv_reader *reader)
{
    static const char *const operations[] = {"reduce", "scan_inclusive", "scan_exclusive", "clustered_reduce"};
    const struct scl_spirv_rule *rule = reader->rule;
    SpvGroupOperation operation =
        operation_of(reader, rule->code == UNIFORM ? SpvGroupOperationExclusiveScan : SpvGroupOperationClusteredReduce);
    bool is_clustered = operation == SpvGroupOperationClusteredReduce;
    struct scl_spirv_argument arguments[3] = {scl_spirv_argument(reader, 2, rule->signs[0])};
    if (is_clustered)
        arguments[1] = (struct scl_spirv_argument){scl_spirv_integer(reader, 3, 32), "j"};
    /* OpenCL C gives sub-groups the operations of SPV_KHR_uniform_group_instructions only in their non-uniform form. */
    bool of_sub_group = strcmp(scl_spirv_group_name(reader), "sub_group") == 0;
    bool is_uniform = rule->code == UNIFORM && !(of_sub_group && reader->at->opcode >= SpvOpGroupIMulKHR);
    const char *name = scl_unit_format(reader->unit, "%s%s_%s", is_uniform || is_clustered ? "" : "non_uniform_",
                                       operations[operation], rule->name);
    return call_on_value(reader, name, arguments);
}

static LLVMValueRef extract_bit(struct scl_spirv_reader *reader)
{
    LLVMValueRef bit =
        SCL_SPIRV_CALL(reader, scoped_name(reader, "ballot_bit_extract"), scl_emit_int_type(reader->unit, 32),
                       scl_spirv_argument(reader, 1, 'u'), {scl_spirv_integer(reader, 2, 32), "j"});
    return LLVMBuildIsNotNull(reader->builder, bit, "");
}

static LLVMValueRef measure_ballot(struct scl_spirv_reader *reader)
{
    static const char *const counts[] = {"ballot_bit_count", "ballot_inclusive_scan", "ballot_exclusive_scan"};
    const char *name =
        reader->rule->name ? reader->rule->name : counts[operation_of(reader, SpvGroupOperationExclusiveScan)];
    LLVMValueRef count = SCL_SPIRV_CALL(reader, scoped_name(reader, name), scl_emit_int_type(reader->unit, 32),
                                        scl_spirv_argument(reader, reader->at->count - 1, 'u'));
    return LLVMBuildIntCast2(reader->builder, count, scl_spirv_result_like(reader, LLVMIntegerTypeKind, count), false,
                             "");
}

static void require_work_group(struct scl_spirv_reader *reader)
{
    if (strcmp(scl_spirv_group_name(reader), "work_group") != 0)
        scl_spirv_lack(reader, "the execution scope must be Workgroup");
}

static LLVMValueRef copy(struct scl_spirv_reader *reader)
{
    require_work_group(reader);
    struct scl_spirv_argument event = scl_spirv_argument(reader, 5, 's');
    return SCL_SPIRV_CALL(reader, "async_work_group_strided_copy", LLVMTypeOf(event.value),
                          scl_spirv_argument(reader, 1, 's'), scl_spirv_argument(reader, 2, 's'),
                          {scl_spirv_integer(reader, 3, 64), "m"}, {scl_spirv_integer(reader, 4, 64), "m"}, event);
}

static LLVMValueRef wait_for_copies(struct scl_spirv_reader *reader)
{
    require_work_group(reader);
    return SCL_SPIRV_CALL(reader, "wait_group_events", NULL, {scl_spirv_integer(reader, 1, 32), "i"},
                          {scl_spirv_pointer(reader, 2, SCL_SPACE_GENERIC), "PU3AS49ocl_event"});
}

static LLVMValueRef read_clock(struct scl_spirv_reader *reader)
{
    bool of_device = scl_spirv_constant(reader, scl_spirv_literal(reader, 0)) == SpvScopeDevice;
    const char *name =
        scl_unit_format(reader->unit, "clock_read_%s", of_device ? "device" : scl_spirv_group_name(reader));
    LLVMValueRef ticks = SCL_SPIRV_CALL(reader, name, scl_emit_int_type(reader->unit, 64));
    LLVMTypeRef halves = LLVMVectorType(scl_emit_int_type(reader->unit, 32), 2);
    return scl_spirv_result_type(reader) == halves ? LLVMBuildBitCast(reader->builder, ticks, halves, "") : ticks;
}

/* Intel's instructions have no scope. Here the values come first, and then a lane or a distance. */
static LLVMValueRef intel_shuffle(struct scl_spirv_reader *reader)
{
    unsigned count = (unsigned)reader->rule->code;
    struct scl_spirv_argument arguments[4] = {0};
    for (unsigned i = 0; i < count; i++)
        arguments[i] = scl_spirv_argument(reader, i, 's');
    arguments[count] = (struct scl_spirv_argument){scl_spirv_integer(reader, count, 32), "j"};
    LLVMValueRef result = scl_spirv_call_list(reader, reader->rule->name, LLVMTypeOf(arguments->value), arguments);
    return reader->at->type->opcode == SpvOpTypeBool ? LLVMBuildIsNotNull(reader->builder, result, "") : result;
}

/* The rule's code counts the operands that say where the block is. Any further one is the data to write. */
static LLVMValueRef intel_block(struct scl_spirv_reader *reader)
{
    unsigned count = (unsigned)reader->rule->code + !reader->at->type;
    struct scl_spirv_argument arguments[4] = {0};
    for (unsigned i = 0; i < count; i++)
        arguments[i] = scl_spirv_argument(reader, i, i == 1 && reader->rule->code == 2 ? 's' : 'u');
    LLVMTypeRef type = reader->at->type ? scl_spirv_result_type(reader) : LLVMTypeOf(arguments[count - 1].value);
    /* The function for a uchar4 ends with _uc4. */
    const char *element = scl_spirv_number_name(reader, type, 'u');
    const char *name = scl_unit_format(reader->unit, "%s_%.2s%s", reader->rule->name, element,
                                       element + strcspn(element, "123456789"));
    return scl_spirv_call_list(reader, name, scl_spirv_result_type(reader), arguments);
}

const struct scl_spirv_rule scl_spirv_group_rules[] = {
    {SpvOpGroupAsyncCopy, .translate = copy},
    {SpvOpGroupWaitEvents, .translate = wait_for_copies},
    {SpvOpReadClockKHR, .translate = read_clock},

    {SpvOpSubgroupShuffleINTEL, intel_shuffle, 1, .name = "intel_sub_group_shuffle"},
    {SpvOpSubgroupShuffleXorINTEL, intel_shuffle, 1, .name = "intel_sub_group_shuffle_xor"},
    {SpvOpSubgroupShuffleDownINTEL, intel_shuffle, 2, .name = "intel_sub_group_shuffle_down"},
    {SpvOpSubgroupShuffleUpINTEL, intel_shuffle, 2, .name = "intel_sub_group_shuffle_up"},
    {SpvOpSubgroupBlockReadINTEL, intel_block, 1, .name = "intel_sub_group_block_read"},
    {SpvOpSubgroupBlockWriteINTEL, intel_block, 1, .name = "intel_sub_group_block_write"},
    {SpvOpSubgroupImageBlockReadINTEL, intel_block, 2, .name = "intel_sub_group_block_read"},
    {SpvOpSubgroupImageBlockWriteINTEL, intel_block, 2, .name = "intel_sub_group_block_write"},

    {SpvOpGroupAll, plain, .name = "all"},
    {SpvOpGroupAny, plain, .name = "any"},
    {SpvOpGroupBroadcast, broadcast, .name = "broadcast"},
    {SpvOpGroupIAdd, combine, UNIFORM, "add", "s"},
    {SpvOpGroupFAdd, combine, UNIFORM, "add", "s"},
    {SpvOpGroupSMin, combine, UNIFORM, "min", "s"},
    {SpvOpGroupUMin, combine, UNIFORM, "min", "u"},
    {SpvOpGroupFMin, combine, UNIFORM, "min", "s"},
    {SpvOpGroupSMax, combine, UNIFORM, "max", "s"},
    {SpvOpGroupUMax, combine, UNIFORM, "max", "u"},
    {SpvOpGroupFMax, combine, UNIFORM, "max", "s"},
    {SpvOpGroupIMulKHR, combine, UNIFORM, "mul", "s"},
    {SpvOpGroupFMulKHR, combine, UNIFORM, "mul", "s"},
    {SpvOpGroupBitwiseAndKHR, combine, UNIFORM, "and", "s"},
    {SpvOpGroupBitwiseOrKHR, combine, UNIFORM, "or", "s"},
    {SpvOpGroupBitwiseXorKHR, combine, UNIFORM, "xor", "s"},
    {SpvOpGroupLogicalAndKHR, combine, UNIFORM, "logical_and", "s"},
    {SpvOpGroupLogicalOrKHR, combine, UNIFORM, "logical_or", "s"},
    {SpvOpGroupLogicalXorKHR, combine, UNIFORM, "logical_xor", "s"},

    {SpvOpGroupNonUniformElect, plain, .name = "elect"},
    {SpvOpGroupNonUniformAll, plain, .name = "non_uniform_all"},
    {SpvOpGroupNonUniformAny, plain, .name = "non_uniform_any"},
    {SpvOpGroupNonUniformAllEqual, plain, .name = "non_uniform_all_equal"},
    {SpvOpGroupNonUniformBroadcast, exchange, .name = "non_uniform_broadcast"},
    {SpvOpGroupNonUniformBroadcastFirst, plain, .name = "broadcast_first"},
    {SpvOpGroupNonUniformBallot, plain, .name = "ballot"},
    {SpvOpGroupNonUniformInverseBallot, plain, .name = "inverse_ballot", .signs = "u"},
    {SpvOpGroupNonUniformBallotBitExtract, .translate = extract_bit},
    {SpvOpGroupNonUniformBallotBitCount, .translate = measure_ballot},
    {SpvOpGroupNonUniformBallotFindLSB, measure_ballot, .name = "ballot_find_lsb"},
    {SpvOpGroupNonUniformBallotFindMSB, measure_ballot, .name = "ballot_find_msb"},
    {SpvOpGroupNonUniformShuffle, exchange, .name = "shuffle"},
    {SpvOpGroupNonUniformShuffleXor, exchange, .name = "shuffle_xor"},
    {SpvOpGroupNonUniformShuffleUp, exchange, .name = "shuffle_up"},
    {SpvOpGroupNonUniformShuffleDown, exchange, .name = "shuffle_down"},
    {SpvOpGroupNonUniformRotateKHR, exchange, .name = "rotate"},
    {SpvOpGroupNonUniformIAdd, combine, NON_UNIFORM, "add", "s"},
    {SpvOpGroupNonUniformFAdd, combine, NON_UNIFORM, "add", "s"},
    {SpvOpGroupNonUniformIMul, combine, NON_UNIFORM, "mul", "s"},
    {SpvOpGroupNonUniformFMul, combine, NON_UNIFORM, "mul", "s"},
    {SpvOpGroupNonUniformSMin, combine, NON_UNIFORM, "min", "s"},
    {SpvOpGroupNonUniformUMin, combine, NON_UNIFORM, "min", "u"},
    {SpvOpGroupNonUniformFMin, combine, NON_UNIFORM, "min", "s"},
    {SpvOpGroupNonUniformSMax, combine, NON_UNIFORM, "max", "s"},
    {SpvOpGroupNonUniformUMax, combine, NON_UNIFORM, "max", "u"},
    {SpvOpGroupNonUniformFMax, combine, NON_UNIFORM, "max", "s"},
    {SpvOpGroupNonUniformBitwiseAnd, combine, NON_UNIFORM, "and", "s"},
    {SpvOpGroupNonUniformBitwiseOr, combine, NON_UNIFORM, "or", "s"},
    {SpvOpGroupNonUniformBitwiseXor, combine, NON_UNIFORM, "xor", "s"},
    {SpvOpGroupNonUniformLogicalAnd, combine, NON_UNIFORM, "logical_and", "s"},
    {SpvOpGroupNonUniformLogicalOr, combine, NON_UNIFORM, "logical_or", "s"},
    {SpvOpGroupNonUniformLogicalXor, combine, NON_UNIFORM, "logical_xor", "s"},
    {0},
};
