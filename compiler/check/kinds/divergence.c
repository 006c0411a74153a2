/* Tests the source of a broadcast, and the flags of a sub-group's barrier. The runtime's detector finds the work-items
 * that miss a rendezvous. */
#include "compiler/check/probe.h"

/* An unset `source` has a report of its own. */
static void report_source_if(struct scl_instrumenter *checker, LLVMValueRef call, LLVMValueRef source,
                             LLVMValueRef is_wrong, const char *what)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef unset = scl_check_taint(checker, source).bits;
    if (unset)
        is_wrong = LLVMBuildAnd(builder, is_wrong, LLVMBuildIsNull(builder, unset, ""), "");
    scl_probe_report_if(checker, SCL_BUG_DIVERGENCE, call, is_wrong, what);
}

/* In the flags of a barrier, or else in the source. `lanes` are those that are there. */
static void check_agreement(struct scl_instrumenter *checker, LLVMValueRef call,
                            const struct scl_checked_builtin *builtin, LLVMValueRef lanes)
{
    struct scl_unit *unit = checker->unit;
    bool is_barrier = builtin->treatment == SCL_TREAT_SUB_GROUP_BARRIER;
    LLVMValueRef source = LLVMGetOperand(call, !is_barrier), no = LLVMConstNull(scl_emit_int_type(unit, 1));
    LLVMValueRef lowest = scl_emit_named(unit, "llvm.cttz", checker->word, (LLVMValueRef[]){lanes, no}, 2);
    LLVMValueRef arguments[] = {source, LLVMBuildTrunc(unit->builder, lowest, LLVMTypeOf(source), "")};
    LLVMValueRef first =
        scl_primitive_emit_form(unit, SCL_PRIMITIVE_LANES_SHUFFLE, "uint", LLVMTypeOf(source), arguments, 2);
    report_source_if(checker, call, source, LLVMBuildICmp(unit->builder, LLVMIntNE, source, first, ""),
                     scl_unit_format(unit, "%s is not given the same %s by every work-item of the sub-group",
                                     builtin->name, is_barrier ? "flags" : "source"));
}

static void check_source_lane(struct scl_instrumenter *checker, LLVMValueRef call, LLVMValueRef lanes)
{
    struct scl_unit *unit = checker->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef source = LLVMGetOperand(call, 1);
    LLVMValueRef count = scl_emit_named(unit, "llvm.ctpop", checker->word, &lanes, 1);
    report_source_if(checker, call, source,
                     LLVMBuildICmp(builder, LLVMIntUGE, scl_check_word(checker, source), count, ""),
                     "sub_group_broadcast names a work-item that the sub-group does not have");
}

static void check_source_item(struct scl_instrumenter *checker, LLVMValueRef call)
{
    for (unsigned d = 0; d + 1 < LLVMGetNumArgOperands(call); d++) {
        LLVMValueRef source = LLVMGetOperand(call, d + 1);
        LLVMValueRef size = scl_check_word(checker, LLVMGetParam(checker->lowering->item, SCL_ITEM_LOCAL_SIZE + d));
        report_source_if(checker, call, source, LLVMBuildICmp(checker->builder, LLVMIntUGE, source, size, ""),
                         "work_group_broadcast names a work-item that the group does not have");
    }
}

static void check_collective(struct scl_instrumenter *checker, LLVMValueRef call,
                             const struct scl_checked_builtin *builtin, LLVMValueRef lanes)
{
    if (!(builtin->traits & SCL_CALL_NAMES_SOURCE))
        return;
    if (lanes) {
        check_agreement(checker, call, builtin, lanes);
        check_source_lane(checker, call, lanes);
    } else {
        check_source_item(checker, call);
    }
}

static void check_instruction(struct scl_instrumenter *checker, LLVMValueRef call,
                              const struct scl_checked_builtin *builtin)
{
    if (builtin && builtin->traits & SCL_CALL_LANES_AGREE &&
        !LLVMIsConstant(LLVMGetOperand(call, builtin->treatment != SCL_TREAT_SUB_GROUP_BARRIER)))
        check_agreement(checker, call, builtin, scl_check_active_lanes(checker));
}

const struct scl_probe scl_probe_DIVERGENCE = {.instruction = check_instruction, .collective = check_collective};
