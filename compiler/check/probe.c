/* Calls the probes that a variant asks for. */
#include "compiler/check/probe.h"

static const struct scl_probe *const probes[SCL_PROBE_COUNT] = {
#define SCL_BUG(id, name, level, parts, summary) SCL_IF_IN_COMPILER_##parts(&scl_probe_##id, )
#include "abi/bug_kinds.def"
#undef SCL_BUG
};

static bool is_on(const struct scl_instrumenter *checker, unsigned probe)
{
    return checker->lowering->variant->flags & (uint32_t)SCL_VARIANT_FIRST_PROBE << probe;
}

void scl_probes_visit_instruction(struct scl_instrumenter *checker, LLVMValueRef instruction)
{
    for (unsigned i = 0; i < SCL_PROBE_COUNT; i++) {
        if (!is_on(checker, i) || !probes[i]->instruction)
            continue;
        LLVMPositionBuilderBefore(checker->builder, instruction);
        probes[i]->instruction(checker, instruction, scl_check_builtin(checker->unit, &checker->builtins, instruction));
    }
}

void scl_probes_visit_collective(struct scl_instrumenter *checker, LLVMValueRef call,
                                 const struct scl_checked_builtin *builtin, LLVMValueRef lanes)
{
    for (unsigned i = 0; i < SCL_PROBE_COUNT; i++)
        if (is_on(checker, i) && probes[i]->collective)
            probes[i]->collective(checker, call, builtin, lanes);
}

void scl_probe_report_if(struct scl_instrumenter *checker, enum scl_bug kind, LLVMValueRef instruction,
                         LLVMValueRef is_wrong, const char *what)
{
    SCL_CHECK_CALL_IF(
        checker, scl_check_any(checker, LLVMBuildFreeze(checker->builder, is_wrong, "")), NULL, SCL_HOST_CHECK_REPORT,
        scl_check_site(checker, instruction, (struct scl_check_site){.what = what}), scl_emit_i64(checker->unit, kind));
}
