/* Enlarges each private variable to serve every lane of the gang, so that the widener sees ordinary memory.
 *
 * A variable whose address goes nowhere but to callees, and whose accesses have one size, is laid out as
 * [element][lane]: lanes that use the same index then touch one vector. Any other gets a whole copy for each lane.
 *
 *     %a = alloca [8 x float]              =>   %all = alloca [8 x [16 x float]]
 *     %p = getelementptr float, %a, %i          %p = getelementptr [16 x float], (%all + 4 * lane), %i
 *
 * Requires: the gang is chosen.   Ensures: each alloca serves the whole gang, and a lane's address in it is affine.
 */
#include "compiler/vector/vector.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/lower/lower.h"

#include <sys/param.h>

enum { WORD_BYTES = 4 };

/* Pointers that must agree on a layout: variables, what is derived from them, and all that those meet in a phi, a
 * comparison or a callee's parameter. */
struct family {
    struct scl_values members, accesses;
    bool is_open;           /* Its pointers may go, or come from, somewhere else. */
    uint64_t element_bytes; /* If it is interleaved; else 0. */
};

struct families {
    struct scl_unit *unit;
    struct scl_map of_pointer;
};

static bool passes_pointers_on(LLVMValueRef value)
{
    return LLVMIsAGetElementPtrInst(value) || LLVMIsAPHINode(value) || LLVMIsASelectInst(value) ||
           LLVMIsAAddrSpaceCastInst(value) || LLVMIsAICmpInst(value);
}

static void adopt(struct families *families, struct family *family, LLVMValueRef value)
{
    bool is_parameter = LLVMIsAArgument(value) && scl_lower_is_callee(LLVMGetParamParent(value));
    if (!LLVMIsAAllocaInst(value) && !is_parameter && !passes_pointers_on(value)) {
        family->is_open |= !LLVMIsUndef(value);
    } else if (!scl_map_get(&families->of_pointer, value)) {
        scl_map_set(families->unit, &families->of_pointer, value, family);
        scl_values_add(families->unit, &family->members, value);
    }
}

static void adopt_sources(struct families *families, struct family *family, LLVMValueRef member)
{
    if (!LLVMIsAArgument(member)) {
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(member); i++)
            if (scl_inspect_is(LLVMGetOperand(member, i), LLVMPointerTypeKind))
                adopt(families, family, LLVMGetOperand(member, i));
        return;
    }
    LLVMValueRef callee = LLVMGetParamParent(member);
    unsigned index = 0;
    while (LLVMGetParam(callee, index) != member)
        index++;
    family->is_open |= index < SCL_ITEM_ARGUMENTS;
    SCL_EACH_USE (use, callee)
        if (scl_inspect_callee(LLVMGetUser(use)) == callee)
            adopt(families, family, LLVMGetOperand(LLVMGetUser(use), index));
}

static void adopt_user(struct families *families, struct family *family, LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use), callee = scl_inspect_callee(user);
    unsigned operand = scl_ir_operand_number(use);
    if (passes_pointers_on(user))
        adopt(families, family, user);
    else if (scl_lower_is_callee(callee))
        adopt(families, family, LLVMGetParam(callee, operand));
    else if (scl_inspect_is_plain_access(user) && (LLVMIsALoadInst(user) || operand == 1))
        scl_values_add(families->unit, &family->accesses, user);
    else
        family->is_open = true;
}

static uint64_t access_bytes(const struct scl_unit *unit, LLVMValueRef access)
{
    return scl_inspect_bytes(unit, scl_inspect_accessed_type(access));
}

/* LLVM copies two words as one, and programs read them so. */
static bool can_halve(LLVMValueRef access)
{
    LLVMTypeRef type = scl_inspect_accessed_type(access);
    return LLVMGetTypeKind(type) == LLVMDoubleTypeKind ||
           (LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) == 64);
}

/* 0 if the family cannot be interleaved. */
static uint64_t element_bytes(const struct scl_unit *unit, const struct family *family)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; i < family->accesses.count && !family->is_open; i++)
        bytes = MIN(access_bytes(unit, family->accesses.items[i]), i ? bytes : UINT64_MAX);
    for (unsigned i = 0; i < family->accesses.count; i++) {
        LLVMValueRef access = family->accesses.items[i];
        if (LLVMGetAlignment(access) < bytes ||
            (access_bytes(unit, access) != bytes && !(bytes == WORD_BYTES && can_halve(access))))
            return 0;
    }
    for (unsigned i = 0; i < family->members.count; i++)
        if (LLVMIsAAllocaInst(family->members.items[i]) && LLVMGetAlignment(family->members.items[i]) < bytes)
            return 0;
    return bytes;
}

static void gather_family(struct families *families, LLVMValueRef variable)
{
    struct family *family = SCL_NEW(families->unit, struct family, 1);
    adopt(families, family, variable);
    for (unsigned i = 0; i < family->members.count; i++) {
        LLVMValueRef member = family->members.items[i];
        adopt_sources(families, family, member);
        if (!LLVMIsAICmpInst(member))
            SCL_EACH_USE (use, member)
                adopt_user(families, family, use);
    }
    family->element_bytes = element_bytes(families->unit, family);
}

/* The upper word of an interleaved variable is a whole row of lanes further on. */
static void halve(struct scl_unit *unit, LLVMValueRef access, unsigned width)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef word = scl_emit_int_type(unit, 32), both = scl_emit_int_type(unit, 64);
    LLVMValueRef shift = scl_emit_i64(unit, 32), low = scl_inspect_address(access);
    LLVMPositionBuilderBefore(builder, access);
    LLVMValueRef high = scl_emit_offset(unit, low, scl_emit_i64(unit, (int64_t)width * WORD_BYTES));
    if (LLVMIsAStoreInst(access)) {
        LLVMValueRef value = LLVMBuildBitCast(builder, LLVMGetOperand(access, 0), both, "");
        scl_emit_store(unit, LLVMBuildTrunc(builder, value, word, ""), low, WORD_BYTES);
        scl_emit_store(unit, LLVMBuildTrunc(builder, LLVMBuildLShr(builder, value, shift, ""), word, ""), high,
                       WORD_BYTES);
        LLVMInstructionEraseFromParent(access);
        return;
    }
    LLVMValueRef halves[] = {low, high};
    for (unsigned i = 0; i < 2; i++) {
        /* One unset half must not spoil the other. */
        LLVMValueRef half = LLVMBuildFreeze(builder, scl_emit_load(unit, word, halves[i], WORD_BYTES), "");
        halves[i] = LLVMBuildZExt(builder, half, both, "");
    }
    LLVMValueRef value = LLVMBuildOr(builder, halves[0], LLVMBuildShl(builder, halves[1], shift, ""), "");
    scl_emit_replace(access, LLVMBuildBitCast(builder, value, LLVMTypeOf(access), ""));
}

static void interleave(struct scl_unit *unit, const struct family *family, unsigned width)
{
    for (unsigned i = 0; i < family->members.count; i++)
        if (LLVMIsAGetElementPtrInst(family->members.items[i]))
            scl_emit_stretch(unit, family->members.items[i], width);
    for (unsigned i = 0; i < family->accesses.count; i++) {
        LLVMValueRef access = family->accesses.items[i];
        if (access_bytes(unit, access) > family->element_bytes)
            halve(unit, access, width);
        else
            LLVMSetAlignment(access, (unsigned)(family->element_bytes & -family->element_bytes));
    }
}

static void spread(struct scl_unit *unit, LLVMValueRef variable, const struct family *family, unsigned width)
{
    unsigned alignment = LLVMGetAlignment(variable);
    uint64_t bytes = roundup(scl_inspect_alloca_bytes(unit, variable), alignment);
    /* Copies a power of two apart would all fall in one set of the cache. */
    if (!family->element_bytes && bytes % (UINT64_C(8) * SCL_CACHE_LINE_BYTES) == 0)
        bytes += MAX(alignment, SCL_CACHE_LINE_BYTES);

    LLVMPositionBuilderBefore(unit->builder, variable);
    LLVMValueRef all = scl_emit_variable(unit, scl_emit_bytes_type(unit, bytes * width));
    LLVMSetAlignment(all, MAX(alignment, SCL_CACHE_LINE_BYTES));
    LLVMValueRef lane = LLVMBuildSExt(unit->builder, LLVMGetParam(scl_inspect_function(variable), SCL_ITEM_LANE),
                                      scl_emit_int_type(unit, 64), "");
    LLVMTypeRef step = scl_emit_bytes_type(unit, family->element_bytes ? family->element_bytes : bytes);
    scl_emit_replace(variable, LLVMBuildGEP2(unit->builder, step, all, &lane, 1, ""));
}

bool scl_vector_spread_privates(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    unsigned width = scl_gang_items(lowering->gang);
    struct families families = {.unit = unit};
    struct scl_values variables = {0};
    SCL_EACH_FUNCTION (function, unit->module)
        SCL_EACH_INSTRUCTION (instruction, function)
            if (width > 1 && LLVMIsAAllocaInst(instruction))
                scl_values_add(unit, &variables, instruction);
    /* All are found before any instruction is erased, since a new one could take its address. */
    for (unsigned i = 0; i < variables.count; i++)
        if (!scl_map_get(&families.of_pointer, variables.items[i]))
            gather_family(&families, variables.items[i]);
    for (unsigned i = 0; i < variables.count; i++) {
        const struct family *family = scl_map_get(&families.of_pointer, variables.items[i]);
        if (family->element_bytes && family->members.items[0] == variables.items[i])
            interleave(unit, family, width);
    }
    for (unsigned i = 0; i < variables.count; i++)
        spread(unit, variables.items[i], scl_map_get(&families.of_pointer, variables.items[i]), width);
    return true;
}
