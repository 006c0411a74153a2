/* Takes one kernel through the pipeline and LLVM's code generator. */
#include "compiler/pipeline/generate.h"

#include "compiler/ir/inspect.h"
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

static bool create_machine(struct scl_lowering *lowering, LLVMCodeGenOptLevel level)
{
    const struct scl_target *target = &lowering->target;
    LLVMTargetRef architecture;
    char *complaint = NULL;
    if (LLVMGetTargetFromTriple(target->triple, &architecture, &complaint)) {
        scl_unit_error(lowering->unit, "%s", complaint);
        LLVMDisposeMessage(complaint);
        return false;
    }
    if (lowering->machine)
        LLVMDisposeTargetMachine(lowering->machine);
    lowering->machine = LLVMCreateTargetMachine(architecture, target->triple, target->cpu, target->features, level,
                                                LLVMRelocPIC, LLVMCodeModelSmall);
    return true;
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
    if (is_large_and_checked(lowering) && !create_machine(lowering, LLVMCodeGenLevelNone))
        return NULL;
    double start_ms = scl_stage_now_ms();
    LLVMCodeGenFileType type = lowering->generation->form == SCL_TAG_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile;
    LLVMMemoryBufferRef object = NULL;
    char *complaint = NULL;
    if (scl_profile_has_lines(lowering)) {
        object = scl_profile_emit(lowering, type);
    } else if (LLVMTargetMachineEmitToMemoryBuffer(lowering->machine, lowering->unit->module, type, &complaint,
                                                   &object)) {
        scl_unit_error(lowering->unit, "%s", complaint);
        LLVMDisposeMessage(complaint);
        return NULL;
    }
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
    if (!create_machine(&lowering, level_for(generation->variant->flags)))
        return NULL;
    if (generation->starts_at_tested_step) {
        lowering.item = LLVMGetNamedFunction(unit->module, generation->kernel);
        lowering.gang = generation->variant->gang;
    }
    LLVMMemoryBufferRef object = scl_stage_run_all(&lowering, scl_pipeline) ? emit_object(&lowering) : NULL;
    LLVMDisposeTargetMachine(lowering.machine);
    return object;
}
