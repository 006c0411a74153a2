/* Keeps one spare target machine for each level of optimisation. */
#include "compiler/pipeline/machines.h"

#include <stdatomic.h>
#include <string.h>

/* Whoever exchanges a machine out of its place owns it. */
static _Atomic(LLVMTargetMachineRef) spares[LLVMCodeGenLevelAggressive + 1];

static bool suits(LLVMTargetMachineRef machine, const struct scl_target *target)
{
    char *cpu = LLVMGetTargetMachineCPU(machine), *features = LLVMGetTargetMachineFeatureString(machine);
    bool is_same = strcmp(cpu, target->cpu) == 0 && strcmp(features, target->features) == 0;
    LLVMDisposeMessage(cpu);
    LLVMDisposeMessage(features);
    return is_same;
}

bool scl_machines_take(struct scl_lowering *lowering, LLVMCodeGenOptLevel level)
{
    const struct scl_target *target = &lowering->target;
    scl_machines_give_back(lowering);
    lowering->level = level;
    LLVMTargetMachineRef spare = atomic_exchange(&spares[level], NULL);
    if (spare && suits(spare, target)) {
        lowering->machine = spare;
        return true;
    }
    LLVMDisposeTargetMachine(spare);
    LLVMTargetRef architecture;
    char *complaint = NULL;
    if (LLVMGetTargetFromTriple(target->triple, &architecture, &complaint)) {
        scl_unit_error(lowering->unit, "%s", complaint);
        LLVMDisposeMessage(complaint);
        return false;
    }
    lowering->machine = LLVMCreateTargetMachine(architecture, target->triple, target->cpu, target->features, level,
                                                LLVMRelocPIC, LLVMCodeModelSmall);
    return true;
}

void scl_machines_give_back(struct scl_lowering *lowering)
{
    if (lowering->machine)
        LLVMDisposeTargetMachine(atomic_exchange(&spares[lowering->level], lowering->machine));
    lowering->machine = NULL;
}
