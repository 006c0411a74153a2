/* Runs LLVM's passes and analyses. Unlike LLVMRunPasses, it can name the two whose options have no textual form. */
#include "compiler/bridge/ir.h"
#include "compiler/bridge/recovery.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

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

namespace
{

struct Analyses {
    explicit Analyses(LLVMTargetMachineRef machine);

    PassBuilder builder;
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager components;
    ModuleAnalysisManager modules;
};

Analyses::Analyses(LLVMTargetMachineRef machine) : builder(reinterpret_cast<TargetMachine *>(machine))
{
    builder.registerLoopAnalyses(loops);
    builder.registerFunctionAnalyses(functions);
    builder.registerCGSCCAnalyses(components);
    builder.registerModuleAnalyses(modules);
    builder.crossRegisterProxies(loops, functions, components, modules);
    builder.registerPipelineParsingCallback(addFunctionPass);
    builder.registerPipelineParsingCallback(addModulePass);
}

template <typename Manager> Manager parse(Analyses &analyses, const char *pipeline)
{
    Manager passes;
    if (Error error = analyses.builder.parsePassPipeline(passes, pipeline))
        scl_recovery_abandon(toString(std::move(error)).c_str());
    return passes;
}

} // namespace

void scl_ir_run_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine)
{
    Analyses analyses(machine);
    parse<ModulePassManager>(analyses, pipeline).run(*unwrap(module), analyses.modules);
}

void scl_ir_run_function_passes(LLVMValueRef function, const char *pipeline, LLVMTargetMachineRef machine)
{
    Analyses analyses(machine);
    parse<FunctionPassManager>(analyses, pipeline).run(*unwrap<Function>(function), analyses.functions);
}

LLVMValueRef scl_ir_count_back_edges(LLVMBasicBlockRef header)
{
    Analyses analyses(nullptr);
    Function &function = *unwrap(header)->getParent();
    Loop *loop = analyses.functions.getResult<LoopAnalysis>(function).getLoopFor(unwrap(header));
    ScalarEvolution &evolution = analyses.functions.getResult<ScalarEvolutionAnalysis>(function);
    const SCEV *count = evolution.getBackedgeTakenCount(loop);
    Instruction *entering = loop->getLoopPreheader()->getTerminator();
    SCEVExpander expander(evolution, "trips");
    if (isa<SCEVCouldNotCompute>(count) || count->getType()->getIntegerBitWidth() > 64 ||
        !expander.isSafeToExpandAt(count, entering))
        return nullptr;
    Type *type = Type::getInt64Ty(function.getContext());
    return wrap(expander.expandCodeFor(evolution.getNoopOrZeroExtend(count, type), type, entering));
}
