/* Short questions about IR. */
#include "compiler/ir/inspect.h"

#include "compiler/ir/attribute.h"

#include "compiler/bridge/ir.h"

#include <llvm-c/Target.h>
#include <string.h>

static LLVMValueRef first_from(LLVMBasicBlockRef block)
{
    while (block && !LLVMGetFirstInstruction(block))
        block = LLVMGetNextBasicBlock(block);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef scl_inspect_first(LLVMValueRef function)
{
    return first_from(LLVMGetFirstBasicBlock(function));
}

LLVMValueRef scl_inspect_next(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    return next ? next : first_from(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

LLVMValueRef scl_inspect_first_phi(LLVMBasicBlockRef block)
{
    return LLVMIsAPHINode(LLVMGetFirstInstruction(block));
}

LLVMValueRef scl_inspect_next_phi(LLVMValueRef phi)
{
    return LLVMIsAPHINode(LLVMGetNextInstruction(phi));
}

LLVMValueRef scl_inspect_after_phis(LLVMValueRef instruction)
{
    while (LLVMIsAPHINode(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

LLVMOpcode scl_inspect_opcode(LLVMValueRef value)
{
    return LLVMGetInstructionOpcode(value);
}

LLVMValueRef scl_inspect_function(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

const char *scl_inspect_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

LLVMValueRef scl_inspect_callee(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

static const char *after_prefix(LLVMValueRef function, const char *prefix)
{
    const char *name = scl_inspect_name(function);
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) ? NULL : name + length;
}

const char *scl_inspect_call(LLVMValueRef value, const char *prefix)
{
    LLVMValueRef callee = scl_inspect_callee(value);
    return callee ? after_prefix(callee, prefix) : NULL;
}

struct scl_values scl_inspect_calls(struct scl_unit *unit, const char *prefix)
{
    struct scl_values calls = {0};
    SCL_EACH_FUNCTION (function, unit->module) {
        if (!after_prefix(function, prefix))
            continue;
        SCL_EACH_USE (use, function)
            if (scl_inspect_callee(LLVMGetUser(use)) == function)
                scl_values_add(unit, &calls, LLVMGetUser(use));
    }
    return calls;
}

struct scl_values scl_inspect_variables(struct scl_unit *unit, LLVMValueRef function)
{
    struct scl_values variables = {0};
    SCL_EACH_INSTRUCTION (instruction, function)
        if (LLVMIsAAllocaInst(instruction))
            scl_values_add(unit, &variables, instruction);
    return variables;
}

struct scl_values scl_inspect_users(struct scl_unit *unit, LLVMValueRef value)
{
    struct scl_values users = {0};
    SCL_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        unsigned first = 0;
        while (LLVMGetOperand(user, first) != value)
            first++;
        if (LLVMGetOperandUse(user, first) == use)
            scl_values_add(unit, &users, user);
    }
    return users;
}

bool scl_inspect_constant(LLVMValueRef value, int64_t *constant)
{
    if (!LLVMIsAConstantInt(value) || !scl_inspect_is(value, LLVMIntegerTypeKind) ||
        LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
        return false;
    *constant = LLVMConstIntGetSExtValue(value);
    return true;
}

LLVMValueRef scl_inspect_address(LLVMValueRef instruction)
{
    switch (scl_inspect_opcode(instruction)) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return LLVMGetOperand(instruction, 0);
    case LLVMStore:
        return LLVMGetOperand(instruction, 1);
    default:
        return NULL;
    }
}

LLVMTypeRef scl_inspect_accessed_type(LLVMValueRef instruction)
{
    if (!scl_inspect_address(instruction))
        return NULL;
    if (LLVMIsALoadInst(instruction))
        return LLVMTypeOf(instruction);
    return LLVMTypeOf(LLVMGetOperand(instruction, LLVMIsAStoreInst(instruction) ? 0 : 1));
}

bool scl_inspect_is_plain_access(LLVMValueRef instruction)
{
    return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) && !LLVMGetVolatile(instruction) &&
           !LLVMIsAtomic(instruction);
}

bool scl_inspect_is_convergence(LLVMValueRef instruction)
{
    return scl_inspect_call(instruction, "llvm.sideeffect");
}

LLVMBasicBlockRef scl_inspect_block_of_use(LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use);
    return LLVMIsAPHINode(user) ? LLVMGetIncomingBlock(user, scl_ir_operand_number(use))
                                : LLVMGetInstructionParent(user);
}

bool scl_inspect_is_shared_update(LLVMValueRef instruction)
{
    if (!LLVMIsAAtomicRMWInst(instruction) && !LLVMIsAAtomicCmpXchgInst(instruction))
        return false;
    enum scl_space space = scl_inspect_space(scl_inspect_address(instruction));
    return space == SCL_SPACE_GLOBAL || space == SCL_SPACE_GENERIC;
}

bool scl_inspect_is_division(LLVMValueRef value)
{
    LLVMOpcode opcode = scl_inspect_opcode(value);
    return opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem;
}

enum scl_space scl_inspect_space(LLVMValueRef pointer)
{
    return (enum scl_space)LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

bool scl_inspect_is(LLVMValueRef value, LLVMTypeKind kind)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == kind;
}

bool scl_inspect_is_scalar(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind != LLVMVectorTypeKind && kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind;
}

uint64_t scl_inspect_member_count(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVectorTypeKind:
        return LLVMGetVectorSize(type);
    case LLVMArrayTypeKind:
        return LLVMGetArrayLength2(type);
    case LLVMStructTypeKind:
        return LLVMCountStructElementTypes(type);
    default:
        return 0;
    }
}

LLVMTypeRef scl_inspect_member_type(LLVMTypeRef type, unsigned index)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index)
                                                       : LLVMGetElementType(type);
}

uint64_t scl_inspect_bytes(const struct scl_unit *unit, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(unit->module), type);
}

uint64_t scl_inspect_alloca_bytes(const struct scl_unit *unit, LLVMValueRef alloca)
{
    int64_t count = 1;
    scl_inspect_constant(LLVMGetOperand(alloca, 0), &count);
    return (uint64_t)count * scl_inspect_bytes(unit, LLVMGetAllocatedType(alloca));
}

LLVMValueRef scl_inspect_incoming(LLVMValueRef phi, LLVMBasicBlockRef block)
{
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != block)
        i++;
    return LLVMGetIncomingValue(phi, i);
}

struct scl_offset_term *scl_inspect_offsets(struct scl_unit *unit, LLVMValueRef gep, unsigned *count)
{
    *count = (unsigned)LLVMGetNumOperands(gep) - 1;
    struct scl_offset_term *terms = SCL_NEW(unit, struct scl_offset_term, *count);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (unsigned i = 0; i < *count; i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i + 1);
        if (i > 0 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            terms[i].bytes = (int64_t)LLVMOffsetOfElement(LLVMGetModuleDataLayout(unit->module), type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        if (i > 0)
            type = LLVMGetElementType(type);
        terms[i] = (struct scl_offset_term){index, (int64_t)scl_inspect_bytes(unit, type)};
    }
    return terms;
}

bool scl_inspect_is_program_variable(LLVMValueRef global)
{
    return !LLVMIsDeclaration(global) && !LLVMIsGlobalConstant(global) &&
           LLVMGetLinkage(global) != LLVMAppendingLinkage && scl_inspect_space(global) != SCL_SPACE_LOCAL;
}

bool scl_inspect_is_rare(const struct scl_unit *unit, LLVMBasicBlockRef block)
{
    LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block));
    LLVMValueRef branch = use && !LLVMGetNextUse(use) ? LLVMIsABranchInst(LLVMGetUser(use)) : NULL;
    LLVMValueRef profile = branch ? LLVMGetMetadata(branch, scl_attribute_metadata(unit, "prof")) : NULL;
    LLVMValueRef operands[4];
    unsigned count = profile ? LLVMGetMDNodeNumOperands(profile) : 0;
    if (count < 3 || count > 4)
        return false;
    LLVMGetMDNodeOperands(profile, operands);
    unsigned side = LLVMGetSuccessor(branch, 1) == block;
    return LLVMConstIntGetZExtValue(operands[count - 2 + side]) * 100 <
           LLVMConstIntGetZExtValue(operands[count - 1 - side]);
}
