/* Wraps the parts of LLVM's debug information that have no C API. */
#include "compiler/bridge/debug.h"

#include <llvm-c/DebugInfo.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>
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

DIType *triple_type(DIBuilder &builder, DIType *word)
{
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

DISubprogram *outermost_in(Function &function)
{
    for (Instruction &instruction : instructions(function))
        if (instruction.getDebugLoc())
            return instruction.getDebugLoc()->getInlinedAtScope()->getSubprogram();
    return nullptr;
}

/* Sees through names and qualifiers. */
DIType *plain_type(DIType *type)
{
    while (isa_and_nonnull<DIDerivedType>(type) &&
           is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type, dwarf::DW_TAG_volatile_type,
                         dwarf::DW_TAG_restrict_type},
                        type->getTag()))
        type = cast<DIDerivedType>(type)->getBaseType();
    return type;
}

/* What the first parameter points to, which for a member function is its class; or NULL. */
DIType *object_of(const DISubprogram *function)
{
    DITypeRefArray types = function->getType()->getTypeArray();
    auto *self = types.size() > 1 ? dyn_cast_or_null<DIDerivedType>(plain_type(types[1])) : nullptr;
    return self ? plain_type(self->getBaseType()) : nullptr;
}

/* The names of a function's outermost variables, and of the members that it reaches through `this`. */
StringSet<> names_in(const DISubprogram *function)
{
    StringSet<> names;
    for (const DINode *node : function->getRetainedNodes())
        if (const auto *variable = dyn_cast<DILocalVariable>(node); variable && variable->getScope() == function)
            names.insert(variable->getName());
    auto *object = names.contains("this") ? dyn_cast_or_null<DICompositeType>(object_of(function)) : nullptr;
    for (const DINode *node : object ? object->getElements() : DINodeArray())
        if (const auto *member = dyn_cast<DIDerivedType>(node))
            names.insert(member->getName());
    return names;
}

/* The class of the first member function of the program's own that `function` calls, if it has this size. */
DIType *first_object_in(Function &function, uint64_t bits)
{
    for (Instruction &instruction : instructions(function)) {
        DISubprogram *own = nullptr;
        for (DILocation *at = instruction.getDebugLoc().get(); at; at = at->getInlinedAt())
            own = at->getScope()->getSubprogram()->isArtificial() ? own : at->getScope()->getSubprogram();
        if (!own)
            continue;
        DIType *object = object_of(own);
        return object && object->getSizeInBits() == bits ? object : nullptr;
    }
    return nullptr;
}

/* The budget ends the walk through a damaged struct that holds itself. */
void find_pointers(DIType *type, uint64_t offset_bytes, SmallVector<scl_debug_pointer> &found, unsigned &budget)
{
    auto *whole = dyn_cast_or_null<DICompositeType>(plain_type(type));
    for (DINode *element : whole ? whole->getElements() : DINodeArray()) {
        auto *member = dyn_cast<DIDerivedType>(element);
        DIType *inner = member && !member->isStaticMember() ? plain_type(member->getBaseType()) : nullptr;
        if (!inner || budget == 0)
            continue;
        budget--;
        uint64_t offset = offset_bytes + member->getOffsetInBits() / 8;
        if (inner->getTag() == dwarf::DW_TAG_pointer_type && !member->getName().empty())
            found.push_back({member->getName().data(), member->getName().size(), offset});
        find_pointers(inner, offset, found, budget);
    }
}

} // namespace

/* In its mode for OpenCL C, gdb 13 inverts the result of `&&`. */
void scl_debug_begin_unit(LLVMModuleRef module, LLVMDIBuilderRef builder, LLVMMetadataRef file, bool is_cxx)
{
    LLVMDIBuilderCreateCompileUnit(builder, is_cxx ? LLVMDWARFSourceLanguageC_plus_plus_14 : LLVMDWARFSourceLanguageC99,
                                   file, "", 0, false, "", 0, 0, "", 0, LLVMDWARFEmissionFull, 0, false, false, "", 0,
                                   "", 0);
    unwrap(module)->setModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
}

LLVMMetadataRef scl_debug_create_struct(LLVMContextRef context, const scl_debug_struct *description)
{
    return wrap(DICompositeType::getDistinct(
        *unwrap(context), description->is_union ? dwarf::DW_TAG_union_type : dwarf::DW_TAG_structure_type,
        description->name, unwrap<DIFile>(description->file), description->line,
        cast_or_null<DIScope>(unwrap(description->context)), nullptr, description->bits, 0, 0,
        description->is_declaration ? DINode::FlagFwdDecl : DINode::FlagZero, nullptr, 0, std::nullopt, nullptr));
}

void scl_debug_set_members(LLVMMetadataRef whole, LLVMMetadataRef members, LLVMMetadataRef template_arguments)
{
    unwrap<DICompositeType>(whole)->replaceElements(unwrap<MDTuple>(members));
    unwrap<DICompositeType>(whole)->replaceTemplateParams(cast_or_null<MDTuple>(unwrap(template_arguments)));
}

LLVMMetadataRef scl_debug_create_template_argument(const char *name, LLVMMetadataRef type, LLVMValueRef value)
{
    auto *described = unwrap<DIType>(type);
    auto *number = dyn_cast_or_null<ConstantInt>(unwrap(value));
    if (!number || !number->getType()->isIntegerTy())
        return wrap(DITemplateTypeParameter::get(described->getContext(), name, described, false));
    return wrap(DITemplateValueParameter::get(described->getContext(), dwarf::DW_TAG_template_value_parameter, name,
                                              described, false, ConstantAsMetadata::get(number)));
}

LLVMMetadataRef scl_debug_create_call_site(LLVMMetadataRef scope, unsigned line, unsigned column,
                                           LLVMMetadataRef inlined_at)
{
    auto *block = unwrap<DILocalScope>(scope);
    return wrap(DILocation::getDistinct(block->getContext(), line, column, block,
                                        cast_or_null<DILocation>(unwrap(inlined_at))));
}

LLVMMetadataRef scl_debug_skip_artificial(LLVMMetadataRef location)
{
    auto *at = cast_or_null<DILocation>(unwrap(location));
    while (at && at->getScope()->getSubprogram()->isArtificial())
        at = at->getInlinedAt();
    return wrap(at);
}

size_t scl_debug_list_pointers(LLVMValueRef function, unsigned *passed, uint64_t bytes, scl_debug_pointer *pointers,
                               size_t most)
{
    DISubprogram *outermost = outermost_in(*unwrap<Function>(function));
    DILocalVariable *parameter = nullptr;
    for (DINode *node : outermost ? outermost->getRetainedNodes() : DINodeArray()) {
        auto *variable = dyn_cast<DILocalVariable>(node);
        if (variable && variable->getArg() > *passed && variable->getSizeInBits() == 8 * bytes &&
            isa_and_nonnull<DICompositeType>(plain_type(variable->getType())) &&
            (!parameter || variable->getArg() < parameter->getArg()))
            parameter = variable;
    }
    if (!parameter)
        return 0;
    *passed = parameter->getArg();
    SmallVector<scl_debug_pointer> found;
    unsigned budget = 1000;
    /* DPC++ may pass the kernel's function object as a struct that it does not describe. */
    DIType *type = parameter->getType();
    find_pointers(type->isForwardDecl() ? first_object_in(*unwrap<Function>(function), 8 * bytes) : type, 0, found,
                  budget);
    size_t count = 0;
    for (const scl_debug_pointer &pointer : found)
        if (count < most && pointer.offset_bytes + sizeof(uint64_t) <= bytes)
            pointers[count++] = pointer;
    return count;
}

bool scl_debug_are_namesakes(LLVMValueRef first, LLVMValueRef second)
{
    DISubprogram *one = unwrap<Function>(first)->getSubprogram(), *other = unwrap<Function>(second)->getSubprogram();
    return one && other && one->getName() == other->getName();
}

/* gdb finds a function by the last part of its name only if the other parts are scopes. */
void scl_debug_rename(LLVMValueRef function, const char *name)
{
    constexpr unsigned scope_operand = 1, name_operand = 2;
    DISubprogram *description = unwrap<Function>(function)->getSubprogram();
    LLVMContext &context = description->getContext();
    StringRef rest = name;
    DIScope *scope = nullptr;
    for (size_t end; (end = rest.find("::")) < rest.find_first_of("<("); rest = rest.drop_front(end + 2))
        scope = DINamespace::get(context, scope, rest.take_front(end), false);
    description->replaceOperandWith(scope_operand, scope);
    description->replaceOperandWith(name_operand, MDString::get(context, rest));
    description->replaceLinkageName(nullptr);
}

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
        Value *address = record->hasArgList() ? nullptr : record->getVariableLocationOp(0);
        if (!address || isa<AllocaInst, UndefValue>(address) || (!record->isDbgDeclare() && isa<Constant>(address)))
            continue;
        IRBuilder<> builder(&function->getEntryBlock(), function->getEntryBlock().begin());
        AllocaInst *pointer = builder.CreateAlloca(address->getType());
        if (auto *instruction = dyn_cast<Instruction>(address)) {
            auto next = isa<PHINode>(instruction) ? instruction->getParent()->getFirstInsertionPt()
                                                  : std::next(instruction->getIterator());
            next.setHeadBit(true); // The store goes before the records that are there.
            builder.SetInsertPoint(instruction->getParent(), next);
        }
        builder.SetCurrentDebugLocation({});
        builder.CreateStore(address, pointer);
        record->replaceVariableLocationOp(address, pointer);
        record->setExpression(DIExpression::prepend(record->getExpression(), DIExpression::DerefBefore));
    }
}

void scl_debug_make_vectors_plain(LLVMModuleRef module)
{
    DebugInfoFinder finder;
    finder.processModule(*unwrap(module));
    for (DIType *type : finder.types()) {
        auto *vector = dyn_cast<DICompositeType>(type);
        DIType *element = vector && vector->isVector() ? plain_type(vector->getBaseType()) : nullptr;
        for (unsigned i = 0; element && element->getSizeInBits() == 8 && i < vector->getNumOperands(); i++)
            if (vector->getOperand(i) == vector->getBaseType())
                vector->replaceOperandWith(i, element);
    }
}

void scl_debug_add_fields(LLVMValueRef alloca, const scl_debug_field *fields, size_t count)
{
    auto *address = unwrap<AllocaInst>(alloca);
    SetVector<std::pair<DISubprogram *, DILocation *>> frames;
    for (Instruction &instruction : instructions(address->getFunction()))
        for (DILocation *at = instruction.getDebugLoc().get(); at; at = at->getInlinedAt())
            frames.insert({at->getScope()->getSubprogram(), at->getInlinedAt()});

    DIBuilder builder(*address->getModule());
    StringSet<> globals;
    for (DICompileUnit *unit : address->getModule()->debug_compile_units())
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): LLVM keeps a node's operands in front of it.
        for (DIGlobalVariableExpression *description : unit->getGlobalVariables())
            globals.insert(description->getVariable()->getName());
    DIType *word = builder.createBasicType("size_t", 64, dwarf::DW_ATE_unsigned), *triple = triple_type(builder, word);
    for (auto [function, inlined_at] : frames) {
        StringSet<> taken = names_in(function);
        for (const scl_debug_field &field : ArrayRef(fields, count)) {
            if (function->isArtificial() && inlined_at && !field.is_for_libraries)
                continue;
            bool is_taken = taken.contains(field.name) || globals.contains(field.name);
            declare(address,
                    builder.createAutoVariable(function, (is_taken ? "softcl_" : "") + std::string(field.name),
                                               function->getFile(), function->getLine(),
                                               field.is_triple ? triple : word, false, DINode::FlagArtificial),
                    builder.createExpression({dwarf::DW_OP_plus_uconst, field.word * sizeof(uint64_t)}), inlined_at,
                    address->getNextNode());
        }
    }
}

void scl_debug_adopt_inlined(LLVMValueRef value)
{
    auto *function = unwrap<Function>(value);
    if (!function->getSubprogram())
        function->setSubprogram(outermost_in(*function));
}
