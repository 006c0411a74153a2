/* Wraps the parts of LLVM's debug information that have no C API. */
#include "compiler/bridge/debug.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace
{

DIExpression *without_space(DIExpression *expression)
{
    ArrayRef<uint64_t> steps = expression->getElements();
    bool has_space = steps.size() >= 4 && steps[0] == dwarf::DW_OP_constu && steps[2] == dwarf::DW_OP_swap &&
                     steps[3] == dwarf::DW_OP_xderef;
    return has_space ? DIExpression::get(expression->getContext(), steps.drop_front(4)) : expression;
}

SmallVector<DbgVariableRecord *> records_of(Function &function)
{
    SmallVector<DbgVariableRecord *> records;
    for (Instruction &instruction : instructions(function))
        for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
            records.push_back(&record);
    return records;
}

SmallVector<DIGlobalVariableExpression *> descriptions_of(const GlobalVariable &global)
{
    SmallVector<DIGlobalVariableExpression *> descriptions;
    global.getDebugInfo(descriptions);
    return descriptions;
}

bool has_variable(const DISubprogram *function, StringRef name)
{
    return any_of(function->getRetainedNodes(), [&](const DINode *node) {
        const auto *variable = dyn_cast<DILocalVariable>(node);
        return variable && variable->getScope() == function && variable->getName() == name;
    });
}

DIType *triple_type(DIBuilder &builder)
{
    DIType *word = builder.createBasicType("size_t", 64, dwarf::DW_ATE_unsigned);
    SmallVector<Metadata *> members;
    for (StringRef name : {"x", "y", "z"})
        members.push_back(
            builder.createMemberType(nullptr, name, nullptr, 0, 64, 0, members.size() * 64, DINode::FlagZero, word));
    return builder.createStructType(nullptr, "softcl_id", nullptr, 0, members.size() * 64, 0, DINode::FlagZero, nullptr,
                                    builder.getOrCreateArray(members));
}

void declare(Value *address, DILocalVariable *variable, DIExpression *expression, DILocation *inlined_at,
             Instruction *before)
{
    DILocation *location =
        DILocation::get(variable->getContext(), variable->getLine(), 0, variable->getScope(), inlined_at);
    before->getParent()->insertDbgRecordBefore(
        DbgVariableRecord::createDVRDeclare(address, variable, expression, location), before->getIterator());
}

} // namespace

void scl_debug_forget_spaces(LLVMModuleRef module)
{
    for (Function &function : *unwrap(module))
        for (DbgVariableRecord *record : records_of(function))
            record->setExpression(without_space(record->getExpression()));
    for (GlobalVariable &global : unwrap(module)->globals())
        for (DIGlobalVariableExpression *description : descriptions_of(global))
            description->replaceOperandWith(1, without_space(description->getExpression()));
}

void scl_debug_strip(LLVMValueRef function)
{
    stripDebugInfo(*unwrap<Function>(function));
}

void scl_debug_forget_linkage_name(LLVMValueRef function)
{
    if (DISubprogram *description = unwrap<Function>(function)->getSubprogram())
        description->replaceLinkageName(nullptr);
}

void scl_debug_localise(LLVMValueRef value)
{
    auto *global = unwrap<GlobalVariable>(value);
    for (DIGlobalVariableExpression *description : descriptions_of(*global)) {
        DIGlobalVariable *old = description->getVariable();
        auto *scope = dyn_cast_or_null<DILocalScope>(old->getScope());
        for (Function &function : *global->getParent()) {
            if (!scope || function.isDeclaration() || function.getSubprogram() != scope->getSubprogram())
                continue;
            DIBuilder builder(*global->getParent());
            declare(global,
                    builder.createAutoVariable(scope, old->getName(), old->getFile(), old->getLine(), old->getType()),
                    description->getExpression(), nullptr, &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
            global->eraseMetadata(LLVMContext::MD_dbg);
        }
    }
}

void scl_debug_drop_lost_globals(LLVMModuleRef module)
{
    DenseSet<Metadata *> defined;
    for (GlobalVariable &global : unwrap(module)->globals())
        defined.insert_range(descriptions_of(global));
    for (DICompileUnit *unit : unwrap(module)->debug_compile_units()) {
        SmallVector<Metadata *> kept;
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): LLVM keeps a node's operands in front of it.
        for (DIGlobalVariableExpression *description : unit->getGlobalVariables())
            if (defined.contains(description) || description->getExpression()->isConstant())
                kept.push_back(description);
        unit->replaceGlobalVariables(MDTuple::get(unit->getContext(), kept));
    }
}

void scl_debug_pin_variables(LLVMValueRef value)
{
    auto *function = unwrap<Function>(value);
    for (DbgVariableRecord *record : records_of(*function)) {
        Value *address = record->isDbgDeclare() ? record->getAddress() : nullptr;
        if (!address || isa<AllocaInst, UndefValue>(address))
            continue;
        IRBuilder<> builder(&function->getEntryBlock(), function->getEntryBlock().begin());
        AllocaInst *pointer = builder.CreateAlloca(address->getType());
        if (auto *instruction = dyn_cast<Instruction>(address))
            builder.SetInsertPoint(isa<PHINode>(instruction) ? instruction->getParent()->getFirstInsertionPt()
                                                             : std::next(instruction->getIterator()));
        builder.SetCurrentDebugLocation({});
        builder.CreateStore(address, pointer);
        record->replaceVariableLocationOp(address, pointer);
        record->setExpression(DIExpression::prepend(record->getExpression(), DIExpression::DerefBefore));
    }
}

void scl_debug_add_triple(LLVMValueRef alloca, unsigned offset_bytes, const char *name)
{
    auto *address = unwrap<AllocaInst>(alloca);
    SetVector<std::pair<DISubprogram *, DILocation *>> frames;
    for (Instruction &instruction : instructions(address->getFunction()))
        for (DILocation *at = instruction.getDebugLoc().get(); at; at = at->getInlinedAt())
            frames.insert({at->getScope()->getSubprogram(), at->getInlinedAt()});

    DIBuilder builder(*address->getModule());
    DIType *type = triple_type(builder);
    DIExpression *expression = builder.createExpression({dwarf::DW_OP_plus_uconst, offset_bytes});
    for (auto [function, inlined_at] : frames) {
        std::string free_name = (has_variable(function, name) ? "softcl_" : "") + std::string(name);
        declare(address,
                builder.createAutoVariable(function, free_name, function->getFile(), function->getLine(), type, false,
                                           DINode::FlagArtificial),
                expression, inlined_at, address->getNextNode());
    }
}

void scl_debug_adopt_inlined(LLVMValueRef value)
{
    auto *function = unwrap<Function>(value);
    for (Instruction &instruction : instructions(function))
        if (!function->getSubprogram() && instruction.getDebugLoc())
            function->setSubprogram(instruction.getDebugLoc()->getInlinedAtScope()->getSubprogram());
}
