/* Wraps what LLVM has for tables of lines. */
#include "compiler/bridge/line_table.h"

#include "compiler/bridge/recovery.h"

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace
{

using Lines = DenseMap<const MachineInstr *, DebugLoc>;

// These come in pairs. The first notes each instruction's line, and the second gives it back where it has been lost.
struct LineKeeper : MachineFunctionPass {
    LineKeeper(char &identity, Lines &lines) : MachineFunctionPass(identity), lines(lines)
    {
    }

    void getAnalysisUsage(AnalysisUsage &usage) const override
    {
        usage.setPreservesAll();
        MachineFunctionPass::getAnalysisUsage(usage);
    }

    bool runOnMachineFunction(MachineFunction &function) override
    {
        Lines earlier = std::exchange(lines, Lines());
        for (MachineBasicBlock &block : function)
            for (MachineInstr &instruction : block) {
                if (!instruction.getDebugLoc() || !instruction.getDebugLoc().getLine())
                    instruction.setDebugLoc(earlier.lookup(&instruction));
                if (earlier.empty())
                    lines[&instruction] = instruction.getDebugLoc();
            }
        return false;
    }

    Lines &lines;
};

struct KeepingManager : legacy::PassManager {
    void add(Pass *pass) override
    {
        static char identity;
        bool sinks = pass->getPassID() == &MachineSinkingLegacyID;
        if (sinks)
            legacy::PassManager::add(new LineKeeper(identity, lines));
        legacy::PassManager::add(pass);
        if (sinks)
            legacy::PassManager::add(new LineKeeper(identity, lines));
    }

    Lines lines;
};

} // namespace

LLVMMemoryBufferRef scl_line_table_emit(LLVMTargetMachineRef machine, LLVMModuleRef module, LLVMCodeGenFileType type)
{
    auto *target = reinterpret_cast<TargetMachine *>(machine);
    SmallString<0> bytes;
    raw_svector_ostream stream(bytes);
    KeepingManager passes;
    unwrap(module)->setDataLayout(target->createDataLayout());
    if (target->addPassesToEmitFile(passes, stream, nullptr,
                                    type == LLVMAssemblyFile ? CodeGenFileType::AssemblyFile
                                                             : CodeGenFileType::ObjectFile))
        scl_recovery_abandon("the code generator cannot write this kind of file");
    passes.run(*unwrap(module));
    return LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.data(), bytes.size(), "");
}

LLVMMetadataRef scl_line_table_add_scope(LLVMModuleRef handle)
{
    Module &module = *unwrap(handle);
    DICompileUnit *unit = module.debug_compile_units().empty() ? nullptr : *module.debug_compile_units_begin();
    DIBuilder builder(module, true, unit);
    if (!unit)
        unit = builder.createCompileUnit(DISourceLanguageName(dwarf::DW_LANG_C99), builder.createFile("places", "."),
                                         "", true, "", 0, "", DICompileUnit::LineTablesOnly);
    DISubprogram *scope = builder.createFunction(unit, "", "", unit->getFile(), 1,
                                                 builder.createSubroutineType(builder.getOrCreateTypeArray({})), 1,
                                                 DINode::FlagZero, DISubprogram::SPFlagDefinition);
    builder.finalize();
    return wrap(scope);
}

void scl_line_table_read(LLVMMemoryBufferRef buffer, const char *name,
                         void (*add)(void *argument, int64_t offset_bytes, unsigned line), void *argument)
{
    auto file = cantFail(object::ObjectFile::createObjectFile(unwrap(buffer)->getMemBufferRef()));
    auto symbol = find_if(file->symbols(), [&](object::SymbolRef each) { return cantFail(each.getName()) == name; });
    uint64_t origin = cantFail(symbol->getValue());
    object::SectionRef section = *cantFail(symbol->getSection());
    std::map<uint64_t, unsigned> lines = {{0, 1}};
    auto context = DWARFContext::create(*file);
    for (const auto &unit : context->compile_units())
        if (const DWARFDebugLine::LineTable *table = context->getLineTableForUnit(unit.get()))
            for (const DWARFDebugLine::Row &row : table->Rows)
                if (row.Line && !row.EndSequence && row.Address.SectionIndex == section.getIndex())
                    lines[row.Address.Address] = row.Line;
    unsigned last = 0;
    for (auto [address, line] : lines)
        if (std::exchange(last, line) != line)
            add(argument, static_cast<int64_t>(address - origin), line);
    add(argument, static_cast<int64_t>(section.getSize() - origin), 1);
}
