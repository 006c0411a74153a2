/* Makes the item function check what it does, by calling the functions of abi/checks.h.
 *
 * Requires: inlining is done as scl_check_choose_inlining chose, every block can be reached, and no pass has run that
 * assumes the kernel to be correct.   Ensures: no mark remains.
 */
#include "compiler/check/probe.h"

#include "compiler/check/screen.h"
#include "compiler/ir/primitive.h"

#include <llvm-c/DebugInfo.h>
#include <stddef.h>

/* In reverse postorder, so each instruction comes after those whose results it uses, unless it is a phi. Sites are then
 * numbered along the program. */
static struct scl_values list_in_order(struct scl_unit *unit, LLVMValueRef function)
{
    struct scl_values ordered = {0}, path = {0}, finished = {0};
    struct scl_map seen = {0};
    scl_values_add(unit, &path, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function)));
    while (path.count) {
        LLVMValueRef branch = path.items[path.count - 1];
        unsigned left = LLVMGetNumSuccessors(branch);
        while (left && scl_map_get(&seen, LLVMGetSuccessor(branch, left - 1)))
            left--;
        if (left) {
            scl_map_set(unit, &seen, LLVMGetSuccessor(branch, left - 1), branch);
            scl_values_add(unit, &path, LLVMGetBasicBlockTerminator(LLVMGetSuccessor(branch, left - 1)));
        } else {
            scl_values_add(unit, &finished, path.items[--path.count]);
        }
    }
    while (finished.count) {
        LLVMBasicBlockRef block = LLVMGetInstructionParent(finished.items[--finished.count]);
        SCL_EACH_IN_BLOCK (instruction, block)
            scl_values_add(unit, &ordered, instruction);
    }
    return ordered;
}

static struct scl_bounds ask_host(void *context, LLVMValueRef pointer)
{
    struct scl_instrumenter *checker = context;
    LLVMValueRef slot = LLVMIsALoadInst(pointer) ? LLVMGetOperand(pointer, 0) : LLVMConstNull(checker->word);
    LLVMValueRef arguments[] = {checker->item, scl_check_word(checker, pointer), scl_check_word(checker, slot)};
    LLVMValueRef extent = scl_primitive_emit(checker->unit, SCL_HOST_CHECK_FIND, checker->word, arguments, 3);
    LLVMValueRef object = scl_check_get(checker, extent, offsetof(struct scl_check_extent, object));
    return (struct scl_bounds){scl_check_get(checker, extent, offsetof(struct scl_check_extent, start)),
                               scl_check_get(checker, extent, offsetof(struct scl_check_extent, bytes)),
                               LLVMBuildTrunc(checker->builder, object, scl_emit_int_type(checker->unit, 32), "")};
}

static void begin_item(struct scl_instrumenter *checker)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef item = checker->lowering->item, group = LLVMConstNull(checker->word);
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(item)));
    for (unsigned d = 3; d-- > 0;) {
        group = LLVMBuildMul(builder, group, scl_check_word(checker, LLVMGetParam(item, SCL_ITEM_GROUP_COUNT + d)), "");
        group = LLVMBuildAdd(builder, group, scl_check_word(checker, LLVMGetParam(item, SCL_ITEM_GROUP_ID + d)), "");
    }
    LLVMValueRef arguments[] = {LLVMGetParam(item, SCL_ITEM_WORKER), group,
                                scl_check_word(checker, LLVMGetParam(item, SCL_ITEM_LINEAR_ID))};
    checker->item = scl_primitive_emit(checker->unit, SCL_HOST_CHECK_BEGIN, checker->word, arguments, 3);
    checker->sink = scl_check_get(checker, checker->item, offsetof(struct scl_check_item, sink));
    checker->private_delta = scl_check_get(checker, checker->item, offsetof(struct scl_check_item, private_delta));
}

static void open_phi(struct scl_instrumenter *checker, LLVMValueRef phi)
{
    LLVMValueRef bits = LLVMBuildPhi(checker->builder, scl_check_bits_type(checker, LLVMTypeOf(phi)), "");
    scl_check_set_taint(checker, phi, (struct scl_taint){bits, LLVMBuildPhi(checker->builder, checker->word, "")});
}

/* A value that is set has an origin too, which a collective blames if it brings in another work-item's unset one. */
static LLVMValueRef likely_origin(struct scl_instrumenter *checker, LLVMValueRef phi)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef origin = scl_check_taint(checker, LLVMGetIncomingValue(phi, i)).origin;
        if (origin && LLVMIsConstant(origin))
            return origin;
    }
    return scl_emit_i64(checker->unit, SCL_NO_ORIGIN);
}

static void close_phi(struct scl_instrumenter *checker, LLVMValueRef phi)
{
    struct scl_taint merged = scl_check_taint(checker, phi);
    LLVMValueRef origin_if_set = likely_origin(checker, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        struct scl_taint taint = scl_check_taint(checker, LLVMGetIncomingValue(phi, i));
        if (!taint.bits)
            taint = (struct scl_taint){LLVMConstNull(LLVMTypeOf(merged.bits)), origin_if_set};
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(merged.bits, &taint.bits, &from, 1);
        LLVMAddIncoming(merged.origin, &taint.origin, &from, 1);
    }
}

static void begin_unset(struct scl_instrumenter *checker, LLVMValueRef mark)
{
    if (!LLVMGetFirstUse(mark))
        return;
    uint64_t object = scl_check_add_register(checker, mark) & SCL_ORIGIN_OBJECT_MASK;
    scl_check_set_taint(checker, mark,
                        (struct scl_taint){LLVMConstAllOnes(scl_check_bits_type(checker, LLVMTypeOf(mark))),
                                           scl_emit_i64(checker->unit, (int64_t)(object << SCL_ORIGIN_OBJECT_SHIFT))});
}

static void forget(struct scl_instrumenter *checker, LLVMValueRef mark)
{
    struct scl_unit *unit = checker->unit;
    LLVMValueRef variable = LLVMGetOperand(mark, 0);
    LLVMValueRef shadow = LLVMBuildAdd(unit->builder, scl_check_word(checker, variable), checker->private_delta, "");
    LLVMBuildMemSet(unit->builder, LLVMBuildIntToPtr(unit->builder, shadow, LLVMTypeOf(variable), ""),
                    LLVMConstAllOnes(scl_emit_int_type(unit, 8)),
                    scl_emit_i64(unit, (int64_t)scl_inspect_alloca_bytes(unit, variable)), 1);
    LLVMInstructionEraseFromParent(mark);
}

static void begin_copy(struct scl_instrumenter *checker, LLVMValueRef mark)
{
    scl_check_use(checker, mark, LLVMGetOperand(mark, 0), "is given as an event to an asynchronous copy");
    LLVMValueRef site =
        scl_check_site(checker, mark,
                       (struct scl_check_site){.what = "an asynchronous copy",
                                               .element_bytes = LLVMConstIntGetZExtValue(LLVMGetOperand(mark, 2))});
    LLVMValueRef event =
        SCL_CHECK_CALL(checker, SCL_HOST_BARRIER_COPY, site, scl_check_agreed(checker, mark, LLVMGetOperand(mark, 1)),
                       LLVMGetOperand(mark, 0));
    scl_emit_replace(mark, LLVMBuildIntToPtr(checker->builder, event, LLVMTypeOf(mark), ""));
}

static void check_call(struct scl_instrumenter *checker, LLVMValueRef call)
{
    const struct scl_checked_builtin *builtin = scl_check_builtin(checker->unit, &checker->builtins, call);
    if (builtin) {
        scl_check_builtin_call(checker, call, builtin);
    } else if (scl_check_has_frame(checker, scl_inspect_callee(call))) {
        scl_check_pass_arguments(checker, call);
    } else if (scl_primitive_is(call, SCL_PRIMITIVE_MARK_UNSET)) {
        begin_unset(checker, call);
    } else if (scl_primitive_is(call, SCL_PRIMITIVE_MARK_FORGET)) {
        forget(checker, call);
    } else if (scl_primitive_is(call, SCL_PRIMITIVE_MARK_COPIED)) {
        scl_check_call_if(checker, NULL, NULL, SCL_HOST_CHECK_COPIED, NULL, 0);
        LLVMInstructionEraseFromParent(call);
    } else if (scl_primitive_is(call, SCL_PRIMITIVE_MARK_COPY)) {
        begin_copy(checker, call);
    } else if (scl_primitive_is(call, SCL_PRIMITIVE_MARK_REPORT)) {
        scl_probe_report_marked(checker, call);
    } else if (scl_primitive_is(call, SCL_PRIMITIVE_MARK_SUB_GROUP)) {
        scl_check_marked_sub_group(checker, call);
    } else if (scl_inspect_call(call, "llvm.mem")) {
        scl_check_copy(checker, call);
    } else if (scl_inspect_call(call, "printf")) {
        scl_check_printf(checker, call);
    } else {
        scl_check_propagate(checker, call);
    }
}

static void check_instruction(struct scl_instrumenter *checker, LLVMValueRef instruction)
{
    if (checker->screener && scl_screen_instruction(checker, instruction))
        return;
    if (LLVMIsAPHINode(instruction))
        open_phi(checker, instruction);
    else if (LLVMIsALoadInst(instruction))
        scl_check_load(checker, instruction);
    else if (LLVMIsAStoreInst(instruction))
        scl_check_store(checker, instruction);
    else if (LLVMIsACallInst(instruction))
        check_call(checker, instruction);
    else if (LLVMIsAReturnInst(instruction))
        scl_check_pass_result(checker, instruction);
    else if (LLVMIsASwitchInst(instruction))
        scl_check_use(checker, instruction, LLVMGetOperand(instruction, 0), "decides a switch");
    else if (LLVMIsABranchInst(instruction) && LLVMIsConditional(instruction))
        scl_check_use(checker, instruction, LLVMGetCondition(instruction), "decides a branch");
    else
        scl_check_propagate(checker, instruction);
}

static void erase_marks(struct scl_unit *unit, enum scl_primitive mark)
{
    struct scl_values marks = scl_primitive_calls(unit, mark);
    for (unsigned i = 0; i < marks.count; i++)
        LLVMInstructionEraseFromParent(marks.items[i]);
}

static void drop_marks(struct scl_unit *unit, enum scl_primitive mark)
{
    struct scl_values marks = scl_primitive_calls(unit, mark);
    for (unsigned i = 0; i < marks.count; i++)
        scl_emit_replace(marks.items[i], LLVMGetOperand(marks.items[i], 0));
}

/* `instructions` are the function's own, in order. */
static void instrument_function(struct scl_instrumenter *checker, LLVMValueRef function, struct scl_values instructions)
{
    LLVMValueRef item = checker->lowering->item;
    struct scl_values phis = {0};
    checker->lowering->item = function;
    checker->data_variables = (struct scl_map){0};
    checker->has_found_loops = false;
    (checker->lowering->variant->flags & SCL_VARIANT_SCREEN ? scl_screen_begin : begin_item)(checker);
    scl_check_open_frames(checker, instructions);
    scl_check_find_polls(checker, instructions);
    for (unsigned i = 0; i < instructions.count; i++) {
        LLVMValueRef instruction = instructions.items[i];
        if (LLVMIsAPHINode(instruction))
            scl_values_add(checker->unit, &phis, instruction);
        scl_probes_visit_instruction(checker, instruction);
        LLVMPositionBuilderBefore(checker->builder, instruction);
        check_instruction(checker, instruction);
    }
    for (unsigned i = 0; i < phis.count; i++)
        close_phi(checker, phis.items[i]);
    if (checker->screener)
        scl_screen_end(checker);
    checker->lowering->item = item;
}

static struct scl_values prepare_function(struct scl_lowering *lowering, LLVMValueRef function)
{
    scl_check_name_variables(lowering->unit,
                             function); /* A struct argument only becomes a variable by being inlined. */
    if (!(lowering->variant->flags & SCL_VARIANT_SCREEN))
        scl_bounds_settle(lowering, function);
    return list_in_order(lowering->unit, function);
}

bool scl_check_instrument(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    bool screens = lowering->variant->flags & SCL_VARIANT_SCREEN;
    struct scl_instrumenter checker = {
        .lowering = lowering, .unit = unit, .builder = unit->builder, .word = scl_emit_int_type(unit, 64)};
    struct scl_values callees = screens ? (struct scl_values){0} : scl_check_add_frames(&checker);
    checker.restricted = scl_check_follow_parameters(unit);
    struct scl_values own = prepare_function(lowering, lowering->item);
    struct scl_values *theirs = SCL_NEW(unit, struct scl_values, callees.count);
    for (unsigned i = 0; i < callees.count; i++)
        theirs[i] = prepare_function(lowering, callees.items[i]);
    struct scl_values marks = scl_primitive_calls(unit, SCL_PRIMITIVE_MARK_UNSET);
    checker.finder = scl_bounds_begin(lowering);
    checker.finder.look_elsewhere = screens ? NULL : ask_host;
    checker.finder.context = &checker;
    for (unsigned i = 0; i < callees.count; i++)
        scl_bounds_add_function(&checker.finder, callees.items[i]);
    scl_check_list_objects(&checker, marks.count);
    scl_probes_begin(&checker);
    instrument_function(&checker, lowering->item, own);
    for (unsigned i = 0; i < callees.count; i++)
        instrument_function(&checker, callees.items[i], theirs[i]);
    for (unsigned i = 0; i < marks.count; i++)
        scl_emit_replace(marks.items[i], LLVMConstNull(LLVMTypeOf(marks.items[i])));
    drop_marks(unit, SCL_PRIMITIVE_MARK_VECTOR);
    drop_marks(unit, SCL_PRIMITIVE_MARK_ARRAY);
    erase_marks(unit, SCL_PRIMITIVE_MARK_LEAVE);
    erase_marks(unit, SCL_PRIMITIVE_MARK_ENTER);
    scl_check_export_tables(&checker);
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    if (!(lowering->variant->flags & SCL_VARIANT_DEBUG))
        LLVMStripModuleDebugInfo(unit->module);
    return true;
}
