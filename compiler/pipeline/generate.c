/* Takes one kernel through the pipeline and LLVM's code generator. */
#include "compiler/pipeline/generate.h"

#include "compiler/ir/inspect.h"
#include "compiler/pipeline/machines.h"
#include "compiler/pipeline/memo.h"
#include "compiler/pipeline/stage.h"
#include "compiler/profile/profile.h"

/* LLVM's better register allocator takes minutes for the thousands of calls in one large checked function. */
enum { MOST_CHECKED_INSTRUCTIONS = 20000 };

static LLVMCodeGenOptLevel level_for(uint32_t flags)
{
    return flags & SCL_VARIANT_OPTIMISED                           ? LLVMCodeGenLevelDefault
           : flags & (SCL_VARIANT_SHORT_LIVED | SCL_VARIANT_DEBUG) ? LLVMCodeGenLevelNone
                                                                   : LLVMCodeGenLevelLess;
}

static bool is_large_and_checked(const struct scl_lowering *lowering)
{
    if ((lowering->variant->flags & (SCL_VARIANT_CHECKED | SCL_VARIANT_OPTIMISED)) != SCL_VARIANT_CHECKED)
        return false;
    SCL_EACH_FUNCTION (function, lowering->unit->module) {
        size_t count = 0;
        SCL_EACH_INSTRUCTION (instruction, function)
            if (++count > MOST_CHECKED_INSTRUCTIONS)
                return true;
    }
    return false;
}

static LLVMMemoryBufferRef run_code_generator(struct scl_lowering *lowering, LLVMCodeGenFileType type)
{
    if (scl_profile_has_lines(lowering))
        return scl_profile_emit(lowering, type);
    LLVMMemoryBufferRef object = NULL;
    char *complaint = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(lowering->machine, lowering->unit->module, type, &complaint, &object)) {
        scl_unit_error(lowering->unit, "%s", complaint);
        LLVMDisposeMessage(complaint);
        return NULL;
    }
    return object;
}

static LLVMMemoryBufferRef emit_object(struct scl_lowering *lowering)
{
    if (lowering->variant->flags & SCL_VARIANT_EXPLAINED || lowering->generation->tested_step)
        return LLVMCreateMemoryBufferWithMemoryRangeCopy("", 0, "");
    if (lowering->generation->form == SCL_TAG_IR) {
        char *text = LLVMPrintModuleToString(lowering->unit->module);
        LLVMMemoryBufferRef listing = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "");
        LLVMDisposeMessage(text);
        return listing;
    }
    if (is_large_and_checked(lowering) && !scl_machines_take(lowering, LLVMCodeGenLevelNone))
        return NULL;
    double start_ms = scl_stage_now_ms();
    LLVMCodeGenFileType type = lowering->generation->form == SCL_TAG_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile;
    LLVMMemoryBufferRef object = run_code_generator(lowering, type);
    if (lowering->generation->dump)
        scl_stage_dump_heading(lowering, "emit", "backend", start_ms);
    return object;
}

LLVMMemoryBufferRef scl_generate(struct scl_unit *unit, const struct scl_generation *generation)
{
    struct scl_lowering lowering = {.unit = unit,
                                    .generation = generation,
                                    .variant = generation->variant,
                                    .target = scl_target_describe(unit, generation->cpu)};
    if (!scl_machines_take(&lowering, level_for(generation->variant->flags)))
        return NULL;
    if (generation->starts_at_tested_step) {
        lowering.item = LLVMGetNamedFunction(unit->module, generation->kernel);
        lowering.gang = generation->variant->gang;
    }
    bool has_code = scl_stage_run_all(&lowering, scl_pipeline) && !generation->memo->found.size;
    LLVMMemoryBufferRef object = has_code ? emit_object(&lowering) : NULL;
    scl_machines_give_back(&lowering);
    return object;
}
