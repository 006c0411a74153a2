/* Mends what Clang gets wrong about queues, events and reservations, whose types in the IR allow no cast and no
 * comparison. The null values become calls, and so does each side of a comparison.
 *
 *     icmp eq target("spirv.Queue") %a, %b   =>   icmp eq i64 @__bits_of_Queue(%a), @__bits_of_Queue(%b)
 */
#include "compiler/frontend/frontend.h"
#include "compiler/ir/emit.h"

const char scl_handles_header[] = "#ifdef __opencl_c_pipes\n"
                                  "reserve_id_t __null_reserve_id(void);\n"
                                  "#undef CLK_NULL_RESERVE_ID\n"
                                  "#define CLK_NULL_RESERVE_ID __null_reserve_id()\n"
                                  "#endif\n"
                                  "#ifdef __opencl_c_device_enqueue\n"
                                  "queue_t __null_queue(void);\n"
                                  "clk_event_t __null_event(void);\n"
                                  "#undef CLK_NULL_QUEUE\n"
                                  "#undef CLK_NULL_EVENT\n"
                                  "#define CLK_NULL_QUEUE __null_queue()\n"
                                  "#define CLK_NULL_EVENT __null_event()\n"
                                  "#endif\n";

static LLVMValueRef bits_of(struct scl_unit *unit, LLVMValueRef handle)
{
    const char *kind = LLVMGetTargetExtTypeName(LLVMTypeOf(handle)) + strlen("spirv.");
    return scl_emit_named(unit, scl_unit_format(unit, "__bits_of_%s", kind), scl_emit_int_type(unit, 64), &handle, 1);
}

void scl_handles_mend_comparisons(struct scl_unit *unit)
{
    SCL_EACH_FUNCTION (function, unit->module)
        SCL_EACH_INSTRUCTION (comparison, function) {
            if (!LLVMIsAICmpInst(comparison) || !scl_inspect_is(LLVMGetOperand(comparison, 0), LLVMTargetExtTypeKind))
                continue;
            LLVMPositionBuilderBefore(unit->builder, comparison);
            for (unsigned i = 0; i < 2; i++)
                LLVMSetOperand(comparison, i, bits_of(unit, LLVMGetOperand(comparison, i)));
        }
}
