/* Runs LLVM's passes. Unlike LLVMRunPasses, it can name the two whose options have no textual form. */
#include "compiler/bridge/ir.h"
#include "compiler/bridge/recovery.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

using namespace llvm;

static bool addFunctionPass(StringRef name, FunctionPassManager &passes,
                            ArrayRef<PassBuilder::PipelineElement> /*inner*/)
{
    constexpr unsigned genericSpace = 4;
    if (name != "infer-generic")
        return false;
    passes.addPass(InferAddressSpacesPass(genericSpace));
    return true;
}

static bool addModulePass(StringRef name, ModulePassManager &passes, ArrayRef<PassBuilder::PipelineElement> /*inner*/)
{
    if (name != "inline-marked")
        return false;
    passes.addPass(AlwaysInlinerPass(/*InsertLifetime=*/false));
    return true;
}

void scl_ir_run_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine)
{
    PassBuilder builder(reinterpret_cast<TargetMachine *>(machine));
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager components;
    ModuleAnalysisManager modules;
    builder.registerLoopAnalyses(loops);
    builder.registerFunctionAnalyses(functions);
    builder.registerCGSCCAnalyses(components);
    builder.registerModuleAnalyses(modules);
    builder.crossRegisterProxies(loops, functions, components, modules);
    builder.registerPipelineParsingCallback(addFunctionPass);
    builder.registerPipelineParsingCallback(addModulePass);

    ModulePassManager passes;
    if (Error error = builder.parsePassPipeline(passes, pipeline))
        scl_recovery_abandon(toString(std::move(error)).c_str());
    passes.run(*unwrap(module), modules);
}
