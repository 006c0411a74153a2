/* Finds what would keep one instruction from getting code that the driver can load. */
#include "compiler/frontend/obstacles.h"

#include "compiler/frontend/refusals.h"
#include "compiler/ir/inspect.h"
#include "compiler/library/c_math.h"
#include "compiler/normalise/assembly.h"

/* For these, LLVM needs no function that runtime/loader/imports.c lacks. Each stands for the names that go on with a
 * dot. */
static const char intrinsics[] =
    " lifetime memcpy fmuladd fptosi.sat fptoui.sat memset memmove"
    " abs smax smin umax umin scmp ucmp sadd ssub smul uadd usub umul bitreverse bswap ctlz cttz ctpop fshl fshr"
    " arithmetic.fence canonicalize ceil copysign fabs floor fma frexp is.fpclass ldexp maximum maximumnum maxnum"
    " minimum minimumnum minnum nearbyint rint round roundeven sqrt trunc convert.from.fp16 convert.to.fp16"
    " vector.reduce get.rounding readcyclecounter trap debugtrap"
    " annotation ptr.annotation var.annotation assume expect is.constant objectsize prefetch ptrmask invariant"
    " experimental.noalias donothing sideeffect clear_cache eh.unwind.init frameaddress returnaddress ";

static bool is_listed(const char *name)
{
    for (const char *word = intrinsics + 1; *word; word += strcspn(word, " ") + 1) {
        size_t length = strcspn(word, " ");
        if (strncmp(name, word, length) == 0 && (name[length] == '.' || !name[length]))
            return true;
    }
    return false;
}

static const char *check_intrinsic(struct scl_unit *unit, LLVMValueRef intrinsic)
{
    const char *name = scl_inspect_name(intrinsic) + strlen("llvm.");
    if (is_listed(name) || (scl_c_math_covers(intrinsic) && scl_unit_take(unit, SCL_LIBERTY_C_MATH)))
        return NULL;
    return scl_unit_format(unit, "__builtin_%.*s is not supported", (int)strcspn(name, "."), name);
}

/* Units that disagree about a function can be linked. Pointers may differ, since their spaces depend on the language.
 */
static bool passes_as(LLVMTypeRef given, LLVMTypeRef taken)
{
    LLVMTypeKind kind = LLVMGetTypeKind(given);
    return given == taken || (kind == LLVMGetTypeKind(taken) && kind == LLVMPointerTypeKind);
}

static bool suits(LLVMValueRef call, LLVMValueRef callee)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(callee);
    if (LLVMGetCalledFunctionType(call) == type)
        return true;
    bool suitable = !LLVMIsFunctionVarArg(type) && LLVMGetNumArgOperands(call) == LLVMCountParams(callee) &&
                    (!LLVMGetFirstUse(call) || passes_as(LLVMGetReturnType(type), LLVMTypeOf(call)));
    for (unsigned i = 0; suitable && i < LLVMCountParams(callee); i++)
        suitable = passes_as(LLVMTypeOf(LLVMGetOperand(call, i)), LLVMTypeOf(LLVMGetParam(callee, i)));
    return suitable;
}

static const char *in_function(struct scl_unit *unit, const char *problem, LLVMValueRef instruction)
{
    return scl_unit_format(unit, "%s function '%s'", problem,
                           scl_refusals_name(unit, scl_inspect_function(instruction)));
}

static const char *check_call(struct scl_unit *unit, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee))
        return scl_assembly_is_empty(call) && scl_unit_take(unit, SCL_LIBERTY_EMPTY_ASSEMBLY)
                   ? NULL
                   : in_function(unit, "inline assembly is not supported, as in", call);
    while (LLVMIsAGlobalAlias(callee))
        callee = LLVMAliasGetAliasee(callee);
    if (!LLVMIsAFunction(callee))
        return in_function(unit, "a call goes through a pointer in", call);
    if (!suits(call, callee))
        return scl_unit_format(unit, "a call has other types than the definition of function '%s'",
                               scl_refusals_name(unit, callee));
    return LLVMGetIntrinsicID(callee) ? check_intrinsic(unit, callee) : NULL;
}

/* What __builtin_alloca makes has a count, and in a loop grows the stack on each trip. */
static bool is_plain_variable(LLVMValueRef alloca)
{
    int64_t count;
    return scl_inspect_constant(LLVMGetOperand(alloca, 0), &count) && count == 1 &&
           LLVMGetInstructionParent(alloca) == LLVMGetEntryBasicBlock(scl_inspect_function(alloca));
}

/* Any other would be a call of a library that takes locks. */
static bool is_native_if_atomic(struct scl_unit *unit, LLVMValueRef instruction)
{
    if (!scl_inspect_address(instruction) || !LLVMIsAtomic(instruction))
        return true;
    uint64_t bytes = scl_inspect_bytes(unit, scl_inspect_accessed_type(instruction));
    return bytes <= sizeof(uint64_t) && bytes <= LLVMGetAlignment(instruction);
}

static bool divides_or_converts(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return scl_inspect_is_division(instruction) || opcode == LLVMSIToFP || opcode == LLVMUIToFP ||
           opcode == LLVMFPToSI || opcode == LLVMFPToUI || scl_inspect_call(instruction, "llvm.fpto");
}

static const char *check_type(struct scl_unit *unit, LLVMValueRef instruction, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    switch (LLVMGetTypeKind(type)) {
    case LLVMFP128TypeKind:
        return in_function(unit, "long double is not supported, as in", instruction);
    case LLVMBFloatTypeKind:
        return in_function(unit, "__bf16 is not supported, as in", instruction);
    case LLVMIntegerTypeKind:
        if (LLVMGetIntTypeWidth(type) <= 64 || !divides_or_converts(instruction) ||
            scl_unit_take(unit, SCL_LIBERTY_LONG_LONG))
            return NULL;
        return in_function(unit, "dividing or converting an integer of over 64 bits is not supported, as in",
                           instruction);
    default:
        return NULL;
    }
}

const char *scl_obstacles_find(struct scl_unit *unit, LLVMValueRef instruction)
{
    const char *obstacle = check_type(unit, instruction, LLVMTypeOf(instruction));
    if (!obstacle && (LLVMIsACastInst(instruction) || LLVMIsAStoreInst(instruction) || LLVMIsACallInst(instruction)))
        obstacle = check_type(unit, instruction, LLVMTypeOf(LLVMGetOperand(instruction, 0)));
    if (obstacle)
        return obstacle;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall:
        return check_call(unit, instruction);
    case LLVMCallBr:
        return in_function(unit, "inline assembly is not supported, as in", instruction);
    case LLVMAlloca:
        return is_plain_variable(instruction) ? NULL
                                              : in_function(unit, "an array has no constant size in", instruction);
    case LLVMVAArg:
        return in_function(unit, "variable arguments are not supported, as in", instruction);
    default:
        return is_native_if_atomic(unit, instruction)
                   ? NULL
                   : in_function(unit, "an atomic object is unaligned, or has over 64 bits, in", instruction);
    }
}
