/* Keeps each access inside the object that its pointer came from.
 *
 *     %x = load i32, ptr %p   =>   br (%p is in bounds), %inside, %after
 *                                  inside: %loaded = load i32, ptr %p, align 1
 *                                  after:  %x = phi [%loaded, %inside], [0, ...]
 *
 * Requires: everything is inlined, and no pass has run that assumes accesses to be in bounds.
 * Ensures: every access is tested against its object.
 */
#include "compiler/safety/safety.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/safety/bounds.h"

#include <llvm-c/Target.h>

static bool is_copy(LLVMValueRef instruction)
{
    return scl_inspect_call(instruction, "llvm.memcpy.") || scl_inspect_call(instruction, "llvm.memmove.");
}

static void run_only_if(struct scl_unit *unit, LLVMValueRef instruction, LLVMValueRef condition)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMBasicBlockRef after = scl_emit_split_before(unit, instruction), ways[] = {NULL, LLVMGetInsertBlock(builder)};
    ways[0] = scl_emit_block(unit, "inside");
    scl_emit_likely_branch(unit, condition, ways[0], after);
    if (LLVMGetFirstUse(instruction)) {
        LLVMPositionBuilderBefore(builder, instruction);
        LLVMValueRef result = LLVMBuildPhi(builder, LLVMTypeOf(instruction), "");
        LLVMReplaceAllUsesWith(instruction, result);
        LLVMAddIncoming(result, (LLVMValueRef[]){instruction, LLVMConstNull(LLVMTypeOf(instruction))}, ways, 2);
    }
    LLVMInstructionRemoveFromParent(instruction);
    LLVMPositionBuilderAtEnd(builder, ways[0]);
    LLVMInsertIntoBuilder(builder, instruction);
    LLVMBuildBr(builder, after);
}

static LLVMValueRef is_inside(struct scl_bounds_finder *finder, LLVMValueRef access, LLVMValueRef pointer,
                              LLVMValueRef bytes)
{
    struct scl_unit *unit = finder->lowering->unit;
    struct scl_bounds bounds = scl_bounds_of(finder, pointer);
    LLVMPositionBuilderBefore(unit->builder, access);
    return scl_bounds_contain(unit, bounds, pointer,
                              LLVMBuildZExtOrBitCast(unit->builder, bytes, scl_emit_int_type(unit, 64), ""));
}

struct guards {
    struct scl_values accesses, conditions;
};

static void add_guard(struct scl_unit *unit, struct guards *guards, LLVMValueRef access, LLVMValueRef condition)
{
    scl_values_add(unit, &guards->accesses, access);
    scl_values_add(unit, &guards->conditions, condition);
}

static void guard_block_operation(struct scl_bounds_finder *finder, struct guards *guards, LLVMValueRef call)
{
    struct scl_unit *unit = finder->lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef target = LLVMGetOperand(call, 0), bytes = LLVMGetOperand(call, 2);
    LLVMValueRef writable = is_inside(finder, call, target, bytes);
    scl_attribute_remove(call, 1, "align");
    if (is_copy(call)) {
        scl_attribute_remove(call, 2, "align");
        LLVMValueRef readable = is_inside(finder, call, LLVMGetOperand(call, 1), bytes);
        LLVMValueRef zeroes = LLVMBuildAnd(builder, writable, LLVMBuildNot(builder, readable, ""), "");
        writable = LLVMBuildAnd(builder, writable, readable, "");
        add_guard(unit, guards, LLVMBuildMemSet(builder, target, LLVMConstNull(scl_emit_int_type(unit, 8)), bytes, 1),
                  zeroes);
    }
    add_guard(unit, guards, call, writable);
}

static void guard_access(struct scl_bounds_finder *finder, struct guards *guards, LLVMValueRef access)
{
    struct scl_unit *unit = finder->lowering->unit;
    LLVMValueRef pointer = scl_inspect_address(access);
    int64_t bytes =
        (int64_t)LLVMStoreSizeOfType(LLVMGetModuleDataLayout(unit->module), scl_inspect_accessed_type(access));
    LLVMValueRef allowed = is_inside(finder, access, pointer, scl_emit_i64(unit, bytes));
    if (LLVMIsAtomic(access)) {
        LLVMValueRef address = LLVMBuildPtrToInt(unit->builder, pointer, scl_emit_int_type(unit, 64), "");
        LLVMValueRef excess = LLVMBuildAnd(unit->builder, address, scl_emit_i64(unit, bytes - 1), "");
        allowed = LLVMBuildAnd(unit->builder, allowed, LLVMBuildIsNull(unit->builder, excess, ""), "");
    } else {
        LLVMSetAlignment(access, 1);
    }
    add_guard(unit, guards, access, allowed);
}

bool scl_safety_confine(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_values accesses = {0};
    scl_bounds_settle(lowering, lowering->item);
    SCL_EACH_INSTRUCTION (instruction, lowering->item)
        if (scl_inspect_address(instruction) || is_copy(instruction) || scl_inspect_call(instruction, "llvm.memset."))
            scl_values_add(unit, &accesses, instruction);
    struct scl_bounds_finder finder = scl_bounds_begin(lowering);
    struct guards guards = {0};
    for (unsigned i = 0; i < accesses.count; i++)
        (LLVMIsACallInst(accesses.items[i]) ? guard_block_operation : guard_access)(&finder, &guards,
                                                                                    accesses.items[i]);
    for (unsigned i = 0; i < guards.accesses.count; i++)
        run_only_if(unit, guards.accesses.items[i], guards.conditions.items[i]);
    return true;
}
