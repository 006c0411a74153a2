/* Lowers the primitives of a screen that remain, each of which is about one work-item or a whole gang.
 *
 *     call void @__scl_screen_require(i1 %ok)   =>   br i1 %ok, label %rest, label %give_up
 *
 * Requires: no analysis of divergence follows, since it would take the branches for lanes that leave.
 * Ensures: none of the primitives remains.
 */
#include "compiler/lower/screen.h"

#include "abi/screen.h"
#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

#include <stddef.h>

void scl_lower_tell_host(struct scl_unit *unit, LLVMValueRef call, const struct scl_telling *telling)
{
    LLVMTypeRef word = scl_emit_int_type(unit, 64);
    if (telling->lane_words) {
        LLVMValueRef field =
            scl_emit_offset(unit, telling->worker, scl_emit_i64(unit, offsetof(struct scl_worker, screen)));
        LLVMValueRef screen = scl_emit_load(unit, LLVMTypeOf(field), field, sizeof(uint64_t));
        scl_emit_store(unit, telling->lane_words,
                       scl_emit_offset(unit, screen, scl_emit_i64(unit, offsetof(struct scl_screen, lane_words))),
                       sizeof(uint64_t));
    }
    LLVMValueRef arguments[] = {telling->worker,
                                telling->subject,
                                telling->first,
                                telling->stride,
                                LLVMBuildZExt(unit->builder, telling->first_id, word, ""),
                                LLVMBuildZExtOrBitCast(unit->builder, telling->mask, word, "")};
    scl_primitive_emit(
        unit, scl_primitive_is(call, SCL_PRIMITIVE_SCREEN_TOUCH) ? SCL_HOST_SCREEN_TOUCH : SCL_HOST_SCREEN_ARRIVE, NULL,
        arguments, SCL_COUNT(arguments));
}

static void lower_telling(struct scl_unit *unit, LLVMValueRef call)
{
    LLVMValueRef condition = LLVMGetOperand(call, SCL_TELL_CONDITION);
    LLVMBasicBlockRef rest = NULL;
    LLVMPositionBuilderBefore(unit->builder, call);
    if (!LLVMIsAConstantInt(condition)) {
        rest = scl_emit_split_before(unit, call);
        LLVMBasicBlockRef told = scl_emit_block(unit, "told");
        scl_emit_likely_branch(unit, LLVMBuildNot(unit->builder, condition, ""), rest, told);
        LLVMPositionBuilderAtEnd(unit->builder, told);
    }
    if (!LLVMIsNull(condition))
        scl_lower_tell_host(unit, call,
                            &(struct scl_telling){LLVMGetOperand(call, SCL_TELL_WORKER),
                                                  LLVMGetOperand(call, SCL_TELL_SUBJECT),
                                                  LLVMGetOperand(call, SCL_TELL_VALUE), scl_emit_i64(unit, 0),
                                                  LLVMGetOperand(call, SCL_TELL_ID), .mask = scl_emit_i64(unit, 1)});
    if (rest)
        LLVMBuildBr(unit->builder, rest);
}

static LLVMBasicBlockRef add_giving_up(struct scl_unit *unit, LLVMValueRef function)
{
    LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(unit->context, function, "give_up");
    LLVMPositionBuilderAtEnd(unit->builder, block);
    LLVMValueRef host = scl_inspect_callee(scl_primitive_emit(unit, SCL_HOST_SCREEN_GIVE_UP, NULL, NULL, 0));
    scl_attribute_add(unit, host, SCL_ON_FUNCTION, "noreturn", 0);
    scl_attribute_add(unit, host, SCL_ON_FUNCTION, "cold", 0);
    LLVMBuildUnreachable(unit->builder);
    return block;
}

bool scl_lower_screen(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    SCL_EACH_FUNCTION (function, unit->module) {
        /* In the order of the code, since splitting a block takes time for each instruction that comes before. */
        struct scl_values calls = {0};
        SCL_EACH_INSTRUCTION (call, function)
            if (scl_primitive_has(call, SCL_TRAIT_SCREENS))
                scl_values_add(unit, &calls, call);
        LLVMBasicBlockRef giving_up = NULL;
        for (unsigned i = 0; i < calls.count; i++) {
            LLVMValueRef call = calls.items[i];
            if (scl_primitive_is(call, SCL_PRIMITIVE_SCREEN_REQUIRE)) {
                giving_up = giving_up ? giving_up : add_giving_up(unit, function);
                LLVMBasicBlockRef rest = scl_emit_split_before(unit, call);
                scl_emit_likely_branch(unit, LLVMGetOperand(call, 0), rest, giving_up);
            } else {
                lower_telling(unit, call);
            }
            LLVMInstructionEraseFromParent(call);
        }
    }
    return true;
}
