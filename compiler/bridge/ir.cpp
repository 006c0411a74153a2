/* Wraps the parts of LLVM's IR library that have no C API. */
#include "compiler/bridge/ir.h"

#include "compiler/bridge/recovery.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace
{

void require(Error error)
{
    if (error)
        scl_recovery_abandon(toString(std::move(error)).c_str());
}

class OpaqueToPointer : public ValueMapTypeRemapper
{
  public:
    Type *remapType(Type *type) override
    {
        if (isa<TargetExtType>(type))
            return PointerType::getUnqual(type->getContext());
        if (!isa<ArrayType, StructType, FunctionType>(type))
            return type;
        if (Type *known = replacements.lookup(type))
            return known;
        Type *replacement = rebuild(type);
        return replacements[type] = replacement;
    }

  private:
    Type *rebuild(Type *type)
    {
        SmallVector<Type *> parts;
        for (Type *part : type->subtypes())
            parts.push_back(remapType(part));
        if (equal(parts, type->subtypes()))
            return type;
        if (isa<ArrayType>(type))
            return ArrayType::get(parts[0], type->getArrayNumElements());
        if (auto *record = dyn_cast<StructType>(type))
            return StructType::get(type->getContext(), parts, record->isPacked());
        return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), type->isFunctionVarArg());
    }

    DenseMap<Type *, Type *> replacements;
};

void retype(Function &old, FunctionType *type)
{
    Function *fresh = Function::Create(type, old.getLinkage(), old.getAddressSpace(), "", old.getParent());
    fresh->takeName(&old);
    fresh->copyAttributesFrom(&old);
    fresh->copyMetadata(&old, 0);
    fresh->splice(fresh->begin(), &old);
    for (auto [from, to] : zip(old.args(), fresh->args())) {
        from.mutateType(to.getType());
        from.replaceAllUsesWith(&to);
    }
    old.replaceAllUsesWith(fresh);
    old.eraseFromParent();
}

void retype(GlobalVariable &old, Type *type, ValueMapper &mapper)
{
    Constant *initializer = old.hasInitializer() ? mapper.mapConstant(*old.getInitializer()) : nullptr;
    auto *fresh = new GlobalVariable(*old.getParent(), type, old.isConstant(), old.getLinkage(), initializer, "", &old,
                                     old.getThreadLocalMode(), old.getAddressSpace());
    fresh->takeName(&old);
    fresh->copyAttributesFrom(&old);
    fresh->copyMetadata(&old, 0);
    old.replaceAllUsesWith(fresh);
    old.eraseFromParent();
}

} // namespace

void scl_ir_read_body(LLVMValueRef function)
{
    require(unwrap<Function>(function)->materialize());
}

void scl_ir_drop_unread_bodies(LLVMModuleRef module)
{
    for (Function &function : *unwrap(module))
        if (function.isMaterializable()) {
            function.deleteBody();
            function.setComdat(nullptr);
        }
    require(unwrap(module)->materializeAll());
}

void scl_ir_replace_opaque_types(LLVMModuleRef module)
{
    OpaqueToPointer types;
    RemapFlags flags = RF_IgnoreMissingLocals | RF_NoModuleLevelChanges;
    for (GlobalVariable &global : make_early_inc_range(unwrap(module)->globals()))
        if (Type *type = types.remapType(global.getValueType()); type != global.getValueType()) {
            ValueToValueMapTy values;
            ValueMapper mapper(values, flags, &types);
            retype(global, type, mapper);
        }
    for (Function &function : make_early_inc_range(*unwrap(module)))
        if (Type *type = types.remapType(function.getFunctionType()); type != function.getFunctionType())
            retype(function, cast<FunctionType>(type));
    ValueToValueMapTy values;
    ValueMapper mapper(values, flags, &types);
    for (Function &function : *unwrap(module))
        mapper.remapFunction(function);
}

void scl_ir_expand_constant_users(LLVMValueRef global)
{
    convertUsersOfConstantsToInstructions(unwrap<Constant>(global));
}

LLVMValueRef scl_ir_clone_function(LLVMValueRef function)
{
    ValueToValueMapTy values;
    return wrap(CloneFunction(unwrap<Function>(function), values));
}

void scl_ir_make_weak(LLVMValueRef constant)
{
    auto *variable = unwrap<GlobalVariable>(constant);
    variable->setLinkage(GlobalValue::LinkOnceODRLinkage);
    variable->setVisibility(GlobalValue::DefaultVisibility);
    variable->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    variable->setDSOLocal(false);
    variable->setComdat(nullptr);
    variable->setSection("");
}

void scl_ir_pad(LLVMValueRef global, unsigned bytes)
{
    auto *variable = unwrap<GlobalVariable>(global);
    variable->setAlignment(variable->getDataLayout().getPreferredAlign(variable));
    Constant *zeros = Constant::getNullValue(ArrayType::get(Type::getInt8Ty(variable->getContext()), bytes));
    variable->replaceInitializer(ConstantStruct::getAnon({variable->getInitializer(), zeros}, true));
}

void scl_ir_inline_call(LLVMValueRef call, void (*note)(void *argument, LLVMValueRef call), void *argument)
{
    InlineFunctionInfo information;
    InlineFunction(*unwrap<CallBase>(call), information, /*MergeAttributes=*/true, nullptr, /*InsertLifetime=*/false);
    for (CallBase *added : information.InlinedCallSites)
        note(argument, wrap(added));
}

LLVMValueRef scl_ir_outline(LLVMBasicBlockRef *blocks, unsigned count)
{
    CodeExtractorAnalysisCache cache(*unwrap(blocks[0])->getParent());
    ArrayRef region(reinterpret_cast<BasicBlock **>(blocks), count);
    // The extractor drops the lines of a function that has no description.
    SmallVector<std::pair<WeakVH, DebugLoc>> lines;
    for (BasicBlock *block : region)
        for (Instruction &instruction : *block)
            if (instruction.getDebugLoc() && !block->getParent()->getSubprogram())
                lines.emplace_back(&instruction, instruction.getDebugLoc());
    Function *outlined = CodeExtractor(region).extractCodeRegion(cache);
    for (auto &[instruction, line] : lines)
        if (instruction)
            cast<Instruction>(instruction)->setDebugLoc(line);
    return wrap(outlined);
}

bool scl_ir_is_intrinsic_signature(unsigned id, LLVMTypeRef signature)
{
    SmallVector<Type *> overloaded;
    return Intrinsic::getIntrinsicSignature(id, unwrap<FunctionType>(signature), overloaded);
}

LLVMValueRef scl_ir_declare_intrinsic(LLVMModuleRef module, unsigned id, LLVMTypeRef signature)
{
    auto *type = unwrap<FunctionType>(signature);
    return wrap(Intrinsic::getOrInsertDeclaration(unwrap(module), id, type->getReturnType(), type->params()));
}

bool scl_ir_is_elementwise(unsigned id)
{
    return isTriviallyScalarizable(id, nullptr);
}

bool scl_ir_keeps_scalar_operand(unsigned id, unsigned operand)
{
    return isVectorIntrinsicWithScalarOpAtArg(id, operand, nullptr);
}

LLVMValueRef scl_ir_splat_value(LLVMValueRef vector)
{
    return wrap(getSplatValue(unwrap(vector)));
}

unsigned scl_ir_operand_number(LLVMUseRef use)
{
    return unwrap(use)->getOperandNo();
}

bool scl_ir_has_side_effects(LLVMValueRef instruction)
{
    return unwrap<Instruction>(instruction)->mayHaveSideEffects();
}

bool scl_ir_reads_memory(LLVMValueRef instruction)
{
    return unwrap<Instruction>(instruction)->mayReadFromMemory();
}

bool scl_ir_writes_memory(LLVMValueRef instruction)
{
    return unwrap<Instruction>(instruction)->mayWriteToMemory();
}

void scl_ir_drop_assumptions(LLVMValueRef instruction)
{
    unwrap<Instruction>(instruction)->dropPoisonGeneratingAnnotations();
    unwrap<Instruction>(instruction)->dropUBImplyingAttrsAndMetadata();
}

LLVMValueRef scl_ir_demote_value(LLVMValueRef instruction)
{
    return wrap(DemoteRegToStack(*unwrap<Instruction>(instruction)));
}

LLVMValueRef scl_ir_demote_phi(LLVMValueRef phi)
{
    return wrap(DemotePHIToStack(unwrap<PHINode>(phi)));
}

void scl_ir_promote_variables(LLVMValueRef *variables, unsigned count)
{
    ArrayRef<AllocaInst *> allocas(unwrap<AllocaInst>(variables, count), count);
    DominatorTree dominators(*allocas.front()->getFunction());
    PromoteMemToReg(allocas, dominators);
}

void scl_ir_clear_fast_math(LLVMValueRef instruction)
{
    unwrap<Instruction>(instruction)->copyFastMathFlags(FastMathFlags());
}

void scl_ir_make_plain(LLVMValueRef atomic)
{
    Value *value = unwrap(atomic);
    if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(value))
        lowerAtomicCmpXchgInst(exchange);
    else if (auto *update = dyn_cast<AtomicRMWInst>(value))
        lowerAtomicRMWInst(update);
    else if (auto *load = dyn_cast<LoadInst>(value))
        load->setAtomic(AtomicOrdering::NotAtomic);
    else
        cast<StoreInst>(value)->setAtomic(AtomicOrdering::NotAtomic);
}
