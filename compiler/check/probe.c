/* Calls the probes that a variant asks for. */
#include "compiler/check/probe.h"

static const struct scl_probe *const probes[SCL_PROBE_COUNT] = {
#define SCL_BUG(id, name, level, parts, summary) SCL_IF_IN_COMPILER_##parts(&scl_probe_##id, )
#include "abi/bug_kinds.def"
#undef SCL_BUG
};

static bool is_on(const struct scl_lowering *lowering, unsigned probe)
{
    return lowering->variant->flags & (uint32_t)SCL_VARIANT_FIRST_PROBE << probe;
}

void scl_probes_prepare(struct scl_lowering *lowering, LLVMValueRef function)
{
    for (unsigned i = 0; i < SCL_PROBE_COUNT; i++)
        if (is_on(lowering, i) && probes[i]->prepare)
            probes[i]->prepare(lowering->unit, function);
}

void scl_probes_begin(struct scl_instrumenter *checker)
{
    for (unsigned i = 0; i < SCL_PROBE_COUNT; i++)
        if (is_on(checker->lowering, i) && probes[i]->begin)
            probes[i]->begin(checker);
}

void scl_probes_visit_access(struct scl_instrumenter *checker, const struct scl_probed_access *access)
{
    for (unsigned i = 0; i < SCL_PROBE_COUNT; i++)
        if (is_on(checker->lowering, i) && probes[i]->access)
            probes[i]->access(checker, access);
}

void scl_probes_visit_instruction(struct scl_instrumenter *checker, LLVMValueRef instruction)
{
    for (unsigned i = 0; i < SCL_PROBE_COUNT; i++) {
        if (!is_on(checker->lowering, i) || !probes[i]->instruction)
            continue;
        LLVMPositionBuilderBefore(checker->builder, instruction);
        probes[i]->instruction(checker, instruction, scl_check_builtin(checker->unit, &checker->builtins, instruction));
    }
}

void scl_probes_visit_collective(struct scl_instrumenter *checker, LLVMValueRef call,
                                 const struct scl_checked_builtin *builtin, LLVMValueRef lanes)
{
    for (unsigned i = 0; i < SCL_PROBE_COUNT; i++)
        if (is_on(checker->lowering, i) && probes[i]->collective)
            probes[i]->collective(checker, call, builtin, lanes);
}

void scl_probe_report_if(struct scl_instrumenter *checker, enum scl_bug kind, LLVMValueRef instruction,
                         LLVMValueRef is_wrong, const char *what)
{
    SCL_CHECK_CALL_IF(
        checker, scl_check_any(checker, LLVMBuildFreeze(checker->builder, is_wrong, "")), NULL, SCL_HOST_CHECK_REPORT,
        scl_check_site(checker, instruction, (struct scl_check_site){.what = what}), scl_emit_i64(checker->unit, kind));
}

void scl_probe_report_access_if(struct scl_instrumenter *checker, enum scl_bug kind,
                                const struct scl_probed_access *access, struct scl_bounds extent, LLVMValueRef is_wrong,
                                const char *what)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef unset = scl_check_taint(checker, access->pointer).bits;
    LLVMValueRef is_made = scl_bounds_contain(checker->unit, access->bounds, access->pointer, access->bytes);
    is_made = LLVMBuildAnd(builder, is_made, LLVMBuildIsNotNull(builder, access->bytes, ""), "");
    if (unset)
        is_made = LLVMBuildAnd(builder, is_made, LLVMBuildIsNull(builder, unset, ""), "");
    struct scl_check_site site = access->site;
    site.what = what;
    SCL_CHECK_CALL_IF(checker, LLVMBuildAnd(builder, is_made, is_wrong, ""), NULL, SCL_HOST_CHECK_REPORT_ACCESS,
                      scl_check_site(checker, access->instruction, site), access->bounds.object, extent.start,
                      extent.bytes, access->pointer, access->bytes, scl_emit_i64(checker->unit, kind));
}

void scl_probe_mark_report(struct scl_unit *unit, enum scl_bug kind, LLVMValueRef is_wrong, const char *what)
{
    LLVMValueRef arguments[] = {is_wrong, scl_emit_i64(unit, kind)};
    scl_check_name_mark(unit, scl_primitive_emit(unit, SCL_PRIMITIVE_MARK_REPORT, NULL, arguments, 2), what);
}

void scl_probe_report_marked(struct scl_instrumenter *checker, LLVMValueRef mark)
{
    LLVMValueRef is_wrong = LLVMGetOperand(mark, 0), unset = scl_check_taint(checker, is_wrong).bits;
    if (unset)
        is_wrong = LLVMBuildSelect(checker->builder, unset, LLVMConstNull(LLVMTypeOf(is_wrong)), is_wrong, "");
    scl_probe_report_if(checker, (enum scl_bug)LLVMConstIntGetZExtValue(LLVMGetOperand(mark, 1)), mark, is_wrong,
                        scl_check_marked_name(checker->unit, mark));
    LLVMInstructionEraseFromParent(mark);
}
