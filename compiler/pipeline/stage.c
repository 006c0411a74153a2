/* Runs a pipeline, and can time, dump and verify the module after each step. */
#include "compiler/pipeline/stage.h"

#include "compiler/bridge/ir.h"
#include "compiler/pipeline/memo.h"

#include <string.h>
#include <time.h>

struct runner {
    struct scl_lowering *lowering;
    bool has_stopped;
};

double scl_stage_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void scl_stage_dump_heading(const struct scl_lowering *lowering, const char *name, const char *phase, double start_ms)
{
    fprintf(lowering->generation->dump, "; ==== after %s (%.2f ms) in %s\n", name, scl_stage_now_ms() - start_ms,
            phase);
}

static bool is_named(const char *path, const char *phase, const struct scl_stage *step)
{
    size_t length = strlen(phase);
    return path && strncmp(path, phase, length) == 0 && path[length] == '/' && !strcmp(path + length + 1, step->name);
}

static bool perform(struct scl_lowering *lowering, const struct scl_stage *step)
{
    LLVMSetCurrentDebugLocation2(lowering->unit->builder, NULL);
    if (step->pass)
        return step->pass(lowering);
    bool is_debugged = lowering->variant->flags & SCL_VARIANT_DEBUG;
    scl_ir_run_passes(lowering->unit->module, is_debugged && step->for_debugger ? step->for_debugger : step->llvm,
                      lowering->machine);
    return true;
}

static bool run_step(struct runner *runner, const char *phase, const struct scl_stage *step)
{
    struct scl_lowering *lowering = runner->lowering;
    const struct scl_generation *generation = lowering->generation;
    struct scl_unit *unit = lowering->unit;
    bool is_tested = is_named(generation->tested_step, phase, step);
    double start_ms = scl_stage_now_ms();
    if (!is_named(generation->skipped_step, phase, step) && !perform(lowering, step))
        return false;
    if (generation->dump && (is_tested || !generation->tested_step)) {
        scl_stage_dump_heading(lowering, step->name, phase, start_ms);
        char *text = LLVMPrintModuleToString(unit->module);
        fprintf(generation->dump, "%s\n", text);
        fflush(generation->dump);
        LLVMDisposeMessage(text);
    }
    runner->has_stopped = is_tested || (step->is_last_explained && lowering->variant->flags & SCL_VARIANT_EXPLAINED) ||
                          (step->is_checkpoint && scl_memo_recall(lowering));
    return !generation->verifies ||
           scl_unit_verify(unit, unit->module,
                           scl_unit_format(unit, "the step %s/%s left invalid IR", phase, step->name));
}

/* Given IR that is ready for the tested step, it passes over all the others. */
static bool run_phase(struct runner *runner, const char *phase, const struct scl_stage *stages)
{
    const struct scl_generation *generation = runner->lowering->generation;
    for (const struct scl_stage *stage = stages; stage->name && !runner->has_stopped; stage++) {
        bool applies = generation->starts_at_tested_step
                           ? stage->phase || is_named(generation->tested_step, phase, stage)
                           : !stage->when || stage->when(runner->lowering);
        if (applies && !(stage->phase ? run_phase(runner, stage->name, stage->phase) : run_step(runner, phase, stage)))
            return false;
    }
    return true;
}

static void list_steps(FILE *log, const char *phase, const struct scl_stage *stages)
{
    for (const struct scl_stage *stage = stages; stage->name; stage++)
        if (stage->phase)
            list_steps(log, stage->name, stage->phase);
        else
            fprintf(log, "%s/%s\n", phase, stage->name);
}

bool scl_stage_run_all(struct scl_lowering *lowering, const struct scl_stage *stages)
{
    struct runner runner = {lowering, false};
    if (!run_phase(&runner, "pipeline", stages))
        return false;
    if (runner.has_stopped || !lowering->generation->tested_step)
        return true;
    scl_unit_error(lowering->unit, "no step %s was reached. The steps are:", lowering->generation->tested_step);
    list_steps(lowering->unit->log, "pipeline", stages);
    return false;
}
