/* Lowers the accumulations that are left. A group runs on one thread and in order, so plain accesses do.
 *
 *     %old = call i32 @__scl_accumulate_add_int(ptr %cell, i32 %x)   =>   %old = load i32, ptr %cell
 *                                                                         store i32 (add %old, %x), ptr %cell
 */
#include "compiler/engine/engine.h"

#include "compiler/bridge/recovery.h"
#include "compiler/ir/emit.h"

#include <string.h>

static const struct {
    const char *name;
    LLVMOpcode opcode;
    const char *intrinsic;
} operations[] = {
    {"add_", LLVMAdd, NULL},
    {"mul_", LLVMMul, NULL},
    {"and_", LLVMAnd, NULL},
    {"or_", LLVMOr, NULL},
    {"xor_", LLVMXor, NULL},
    {"fadd_", LLVMFAdd, NULL},
    {"fmul_", LLVMFMul, NULL},
    {"smin_", LLVMCall, "llvm.smin"},
    {"smax_", LLVMCall, "llvm.smax"},
    {"umin_", LLVMCall, "llvm.umin"},
    {"umax_", LLVMCall, "llvm.umax"},
    {"fmin_", LLVMCall, "llvm.minimumnum"},
    {"fmax_", LLVMCall, "llvm.maximumnum"},
};

LLVMValueRef scl_engine_accumulate(struct scl_unit *unit, LLVMValueRef call, LLVMValueRef left, LLVMValueRef right)
{
    const char *name = scl_inspect_call(call, "__scl_accumulate_");
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        if (strncmp(name, operations[i].name, strlen(operations[i].name)) != 0)
            continue;
        return operations[i].intrinsic ? scl_emit_binary(unit, operations[i].intrinsic, left, right)
                                       : LLVMBuildBinOp(unit->builder, operations[i].opcode, left, right, "");
    }
    scl_recovery_abandon("the built-in library uses an unknown accumulation");
}

bool scl_engine_lower_accumulations(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_list calls = scl_inspect_calls(unit, "__scl_accumulate_");
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i], cell = LLVMGetOperand(call, 0);
        LLVMPositionBuilderBefore(unit->builder, call);
        LLVMValueRef old = LLVMBuildLoad2(unit->builder, LLVMTypeOf(call), cell, "");
        LLVMBuildStore(unit->builder, scl_engine_accumulate(unit, call, old, LLVMGetOperand(call, 1)), cell);
        scl_emit_replace(call, old);
    }
    return true;
}
