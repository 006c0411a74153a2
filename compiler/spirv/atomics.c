/* Atomic instructions, barriers and fences. Scopes and semantics need not be constant, so code translates them. */
#include "compiler/spirv/reader.h"

#include "abi/kernel.h"
#include "compiler/ir/attribute.h"

enum { POINTER, SCOPE, SEMANTICS, VALUE };

struct equivalent {
    uint32_t spirv, opencl;
};

static LLVMValueRef has_bits(struct scl_spirv_reader *reader, LLVMValueRef mask, uint32_t bits)
{
    return LLVMBuildIsNotNull(reader->builder,
                              LLVMBuildAnd(reader->builder, mask, scl_emit_i32(reader->unit, bits), ""), "");
}

static struct scl_spirv_argument order_of(struct scl_spirv_reader *reader, unsigned index)
{
    static const struct equivalent orders[] = {{SpvMemorySemanticsAcquireMask, SCL_MEMORY_ACQUIRE},
                                               {SpvMemorySemanticsReleaseMask, SCL_MEMORY_RELEASE},
                                               {SpvMemorySemanticsAcquireReleaseMask, SCL_MEMORY_BOTH},
                                               {SpvMemorySemanticsSequentiallyConsistentMask, SCL_MEMORY_TOTAL}};
    LLVMValueRef semantics = scl_spirv_integer(reader, index, 32),
                 order = scl_emit_i32(reader->unit, SCL_MEMORY_RELAXED);
    for (size_t i = 0; i < SCL_COUNT(orders); i++)
        order = LLVMBuildSelect(reader->builder, has_bits(reader, semantics, orders[i].spirv),
                                scl_emit_i32(reader->unit, orders[i].opencl), order, "");
    return (struct scl_spirv_argument){order, "12memory_order"};
}

static struct scl_spirv_argument scope_of(struct scl_spirv_reader *reader, unsigned index)
{
    static const struct equivalent scopes[] = {{SpvScopeDevice, SCL_SCOPE_DEVICE},
                                               {SpvScopeWorkgroup, SCL_SCOPE_GROUP},
                                               {SpvScopeSubgroup, SCL_SCOPE_SUB_GROUP},
                                               {SpvScopeInvocation, SCL_SCOPE_ITEM}};
    LLVMValueRef given = scl_spirv_integer(reader, index, 32),
                 scope = scl_emit_i32(reader->unit, SCL_SCOPE_ALL_DEVICES);
    for (size_t i = 0; i < SCL_COUNT(scopes); i++) {
        LLVMValueRef is =
            LLVMBuildICmp(reader->builder, LLVMIntEQ, given, scl_emit_i32(reader->unit, scopes[i].spirv), "");
        scope = LLVMBuildSelect(reader->builder, is, scl_emit_i32(reader->unit, scopes[i].opencl), scope, "");
    }
    return (struct scl_spirv_argument){scope, "12memory_scope"};
}

static LLVMValueRef translate_fences(struct scl_spirv_reader *reader, LLVMValueRef mask, bool to_spirv)
{
    static const struct equivalent fences[] = {{SpvMemorySemanticsWorkgroupMemoryMask, SCL_FENCE_LOCAL},
                                               {SpvMemorySemanticsCrossWorkgroupMemoryMask, SCL_FENCE_GLOBAL},
                                               {SpvMemorySemanticsImageMemoryMask, SCL_FENCE_IMAGE}};
    LLVMValueRef none = scl_emit_i32(reader->unit, 0), all = none;
    for (const struct equivalent *fence = fences; fence < fences + SCL_COUNT(fences); fence++) {
        LLVMValueRef one =
            LLVMBuildSelect(reader->builder, has_bits(reader, mask, to_spirv ? fence->opencl : fence->spirv),
                            scl_emit_i32(reader->unit, to_spirv ? fence->spirv : fence->opencl), none, "");
        all = LLVMBuildOr(reader->builder, all, one, "");
    }
    return all;
}

static struct scl_spirv_argument fences_of(struct scl_spirv_reader *reader, unsigned index)
{
    return (struct scl_spirv_argument){translate_fences(reader, scl_spirv_integer(reader, index, 32), false), "j"};
}

static LLVMValueRef control_barrier(struct scl_spirv_reader *reader)
{
    const char *name = scl_unit_format(reader->unit, "%s_barrier", scl_spirv_group_name(reader));
    return SCL_SPIRV_CALL(reader, name, NULL, fences_of(reader, 2), scope_of(reader, 1));
}

static LLVMValueRef memory_barrier(struct scl_spirv_reader *reader)
{
    return SCL_SPIRV_CALL(reader, "atomic_work_item_fence", NULL, fences_of(reader, 1), order_of(reader, 1),
                          scope_of(reader, 0));
}

static LLVMValueRef semantics_of_pointer(struct scl_spirv_reader *reader)
{
    LLVMValueRef fences = SCL_SPIRV_CALL(reader, "get_fence", scl_emit_int_type(reader->unit, 32),
                                         {scl_spirv_pointer(reader, 0, SCL_SPACE_GENERIC), "PU3AS4v"});
    return translate_fences(reader, fences, true);
}

static char sign_of(const struct scl_spirv_reader *reader)
{
    return reader->rule->signs ? reader->rule->signs[0] : 's';
}

static struct scl_spirv_argument object_of(struct scl_spirv_reader *reader)
{
    return scl_spirv_argument(reader, POINTER, sign_of(reader));
}

/* OpenCL C cannot name the memory that an atomic operation orders, so the checker is told to assume the most. */
static LLVMValueRef order_all_memory(struct scl_spirv_reader *reader, LLVMValueRef call)
{
    LLVMSetMetadata(call, scl_attribute_metadata(reader->unit, SCL_ORDERS_ALL_METADATA),
                    LLVMMDNodeInContext(reader->unit->context, NULL, 0));
    return call;
}

static LLVMValueRef without_value(struct scl_spirv_reader *reader)
{
    return order_all_memory(reader,
                            SCL_SPIRV_CALL(reader, reader->rule->name, scl_spirv_result_type(reader), object_of(reader),
                                           order_of(reader, SEMANTICS), scope_of(reader, SCOPE)));
}

/* An increment or a decrement has no operand for its value. */
static LLVMValueRef with_value(struct scl_spirv_reader *reader)
{
    LLVMTypeRef type = scl_spirv_result_type(reader);
    bool steps = reader->at->opcode == SpvOpAtomicIIncrement || reader->at->opcode == SpvOpAtomicIDecrement;
    if (steps && LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        scl_spirv_refuse(reader, "the result must be a scalar integer");
    LLVMValueRef value = steps ? scl_emit_integer(type, 1) : scl_spirv_value(reader, VALUE);
    return order_all_memory(reader, SCL_SPIRV_CALL(reader, reader->rule->name, type, object_of(reader),
                                                   scl_spirv_number(reader, value, sign_of(reader)),
                                                   order_of(reader, SEMANTICS), scope_of(reader, SCOPE)));
}

static LLVMValueRef compare_exchange(struct scl_spirv_reader *reader)
{
    enum { IF_EQUAL = SEMANTICS, IF_UNEQUAL, REPLACEMENT, COMPARATOR };
    struct scl_spirv_argument comparator = scl_spirv_argument(reader, COMPARATOR, 's');
    LLVMValueRef expected = scl_emit_variable(reader->unit, LLVMTypeOf(comparator.value));
    LLVMBuildStore(reader->builder, comparator.value, expected);
    order_all_memory(reader, SCL_SPIRV_CALL(reader, "atomic_compare_exchange_strong_explicit",
                                            scl_emit_int_type(reader->unit, 1), object_of(reader),
                                            {expected, scl_unit_format(reader->unit, "P%s", comparator.mangled)},
                                            scl_spirv_argument(reader, REPLACEMENT, 's'), order_of(reader, IF_EQUAL),
                                            order_of(reader, IF_UNEQUAL), scope_of(reader, SCOPE)));
    return scl_emit_read(reader->unit, expected);
}

const struct scl_spirv_rule scl_spirv_atomic_rules[] = {
    {SpvOpControlBarrier, .translate = control_barrier},
    {SpvOpMemoryBarrier, .translate = memory_barrier},
    {SpvOpGenericPtrMemSemantics, .translate = semantics_of_pointer},
    {SpvOpAtomicLoad, without_value, .name = "atomic_load_explicit"},
    {SpvOpAtomicFlagTestAndSet, without_value, .name = "atomic_flag_test_and_set_explicit"},
    {SpvOpAtomicFlagClear, without_value, .name = "atomic_flag_clear_explicit"},
    {SpvOpAtomicStore, with_value, .name = "atomic_store_explicit"},
    {SpvOpAtomicExchange, with_value, .name = "atomic_exchange_explicit"},
    {SpvOpAtomicCompareExchange, .translate = compare_exchange},
    {SpvOpAtomicCompareExchangeWeak, .translate = compare_exchange},
    {SpvOpAtomicIIncrement, with_value, .name = "atomic_fetch_add_explicit"},
    {SpvOpAtomicIDecrement, with_value, .name = "atomic_fetch_sub_explicit"},
    {SpvOpAtomicIAdd, with_value, .name = "atomic_fetch_add_explicit"},
    {SpvOpAtomicISub, with_value, .name = "atomic_fetch_sub_explicit"},
    {SpvOpAtomicSMin, with_value, .name = "atomic_fetch_min_explicit"},
    {SpvOpAtomicUMin, with_value, .name = "atomic_fetch_min_explicit", .signs = "u"},
    {SpvOpAtomicSMax, with_value, .name = "atomic_fetch_max_explicit"},
    {SpvOpAtomicUMax, with_value, .name = "atomic_fetch_max_explicit", .signs = "u"},
    {SpvOpAtomicAnd, with_value, .name = "atomic_fetch_and_explicit"},
    {SpvOpAtomicOr, with_value, .name = "atomic_fetch_or_explicit"},
    {SpvOpAtomicXor, with_value, .name = "atomic_fetch_xor_explicit"},
    {SpvOpAtomicFAddEXT, with_value, .name = "atomic_fetch_add_explicit"},
    {SpvOpAtomicFMinEXT, with_value, .name = "atomic_fetch_min_explicit"},
    {SpvOpAtomicFMaxEXT, with_value, .name = "atomic_fetch_max_explicit"},
    {0},
};
