/* Makes a kernel tell the host of its accesses, its branches and its arithmetic: see abi/lines.h.
 *
 *     %x = load float, ptr addrspace(1) %p   =>   call void @scl_host_count_move(worker, site, trip, item, %own, %p, 4)
 *                                                 %x = load float, ptr %own
 *
 * The host makes every access, so the run can leave memory as it was. The accesses of built-in functions count, but not
 * their branches or their arithmetic, since a GPU's would be others.
 */
#include "compiler/profile/profile.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <sys/param.h>

enum { WORKER, SITE, TRIP, ITEM, FIXED_ARGUMENTS, MOST_ARGUMENTS = FIXED_ARGUMENTS + 3 };

/* The first arguments are filled in after inlining. Until then the site only says whether it is to be counted. */
static void call_host(struct scl_unit *unit, enum scl_primitive function, bool is_counted, LLVMValueRef *own,
                      unsigned count)
{
    LLVMTypeRef pointer = scl_emit_pointer_type(unit, SCL_SPACE_PRIVATE);
    LLVMValueRef arguments[MOST_ARGUMENTS] = {LLVMConstNull(pointer), scl_emit_i64(unit, is_counted),
                                              scl_emit_i64(unit, 0), scl_emit_i32(unit, 0)};
    for (unsigned i = 0; i < count; i++)
        arguments[FIXED_ARGUMENTS + i] = scl_inspect_is(own[i], LLVMPointerTypeKind)
                                             ? LLVMBuildPointerCast(unit->builder, own[i], pointer, "")
                                             : own[i];
    scl_primitive_emit(unit, function, NULL, arguments, FIXED_ARGUMENTS + count);
}

static bool is_variable(LLVMValueRef address)
{
    while (LLVMIsAGetElementPtrInst(address) || LLVMIsAAddrSpaceCastInst(address))
        address = LLVMGetOperand(address, 0);
    return LLVMIsAAllocaInst(address);
}

static bool is_counted(LLVMValueRef address)
{
    return scl_inspect_space(address) != SCL_SPACE_PRIVATE && scl_inspect_space(address) != SCL_SPACE_CONSTANT;
}

static void redirect_access(struct scl_unit *unit, LLVMValueRef access)
{
    LLVMValueRef address = scl_inspect_address(access);
    if (is_variable(address) || scl_inspect_space(address) == SCL_SPACE_CONSTANT ||
        LLVMGetMetadata(access, scl_attribute_metadata(unit, "invariant.load")))
        return;
    LLVMTypeRef type = scl_inspect_accessed_type(access);
    LLVMValueRef own = scl_emit_variable(unit, type);
    LLVMValueRef bytes = scl_emit_i64(unit, (int64_t)LLVMStoreSizeOfType(LLVMGetModuleDataLayout(unit->module), type));
    LLVMSetAlignment(own, MAX(LLVMGetAlignment(own), LLVMGetAlignment(access)));
    LLVMSetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0, own);
    if (!LLVMIsAStoreInst(access))
        call_host(unit, SCL_HOST_COUNT_MOVE, is_counted(address), (LLVMValueRef[]){own, address, bytes}, 3);
    if (LLVMIsALoadInst(access))
        return;
    LLVMPositionBuilder(unit->builder, LLVMGetInstructionParent(access), LLVMGetNextInstruction(access));
    LLVMSetCurrentDebugLocation2(unit->builder, LLVMInstructionGetDebugLoc(access));
    call_host(unit, SCL_HOST_COUNT_MOVE, LLVMIsAStoreInst(access) && is_counted(address),
              (LLVMValueRef[]){address, own, bytes}, 3);
}

static void redirect_copy(struct scl_unit *unit, LLVMValueRef call)
{
    LLVMValueRef to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1);
    bool fills = LLVMIsAMemSetInst(call);
    if (is_variable(to) && (fills || is_variable(from)))
        return;
    LLVMValueRef own[] = {
        to, fills ? LLVMBuildZExt(unit->builder, from, scl_emit_int_type(unit, 32), "") : from,
        LLVMBuildZExtOrBitCast(unit->builder, LLVMGetOperand(call, 2), scl_emit_int_type(unit, 64), "")};
    call_host(unit, fills ? SCL_HOST_COUNT_FILL : SCL_HOST_COUNT_MOVE, is_counted(to) || (!fills && is_counted(from)),
              own, 3);
    LLVMInstructionEraseFromParent(call);
}

/* Such as a masked store that SPIR-V has imported. */
static bool may_write_unseen(LLVMValueRef call)
{
    static const char *const harmless[] = {"llvm.lifetime.", "llvm.prefetch", "llvm.invariant.", "llvm.ptrmask",
                                           "llvm.assume"};
    bool has_pointer = false;
    for (unsigned i = 0; scl_inspect_call(call, "llvm.") && i < LLVMGetNumArgOperands(call); i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, i));
        has_pointer |= LLVMGetTypeKind(LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type) ==
                       LLVMPointerTypeKind;
    }
    for (size_t i = 0; has_pointer && i < SCL_COUNT(harmless); i++)
        has_pointer = !scl_inspect_call(call, harmless[i]);
    return has_pointer;
}

/* For each component. A call of a built-in counts as one, unless it is known to do more, or only to move data. */
static unsigned weigh_call(LLVMValueRef call)
{
    static const struct {
        const char *prefix;
        unsigned weight;
    } weights[] = {{"cl.", 0},   {"llvm.fma", 2}, {"llvm.fmul", 2}, {"fma", 2},        {"mad", 2},        {"mix", 3},
                   {"get_", 0},  {"vload", 0},    {"read_", 0},     {"convert_", 0},   {"shuffle", 0},    {"select", 0},
                   {"__scl", 0}, {"scl_", 0},     {"to_", 0},       {"sub_group_", 0}, {"work_group_", 0}};
    const char *name = scl_inspect_callee(call) ? scl_inspect_name(scl_inspect_callee(call)) : "";
    if (strncmp(name, "_Z", 2) == 0)
        name += 2 + strspn(name + 2, "0123456789");
    for (size_t i = 0; i < SCL_COUNT(weights); i++)
        if (strncmp(name, weights[i].prefix, strlen(weights[i].prefix)) == 0)
            return weights[i].weight;
    LLVMTypeRef first = LLVMGetNumArgOperands(call) ? LLVMTypeOf(LLVMGetOperand(call, 0)) : NULL;
    bool reduces = first && LLVMGetTypeKind(first) == LLVMVectorTypeKind && !scl_inspect_is(call, LLVMVectorTypeKind);
    /* As dot and length do. */
    return reduces ? 2 * LLVMGetVectorSize(first) - 1 : 1;
}

/* Adds to the first for reals, or to the second for integers. */
static void weigh(LLVMValueRef instruction, unsigned operations[2])
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    unsigned width = LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type);
    unsigned weight = LLVMIsABinaryOperator(instruction) ? 1
                      : LLVMIsACallInst(instruction)     ? weigh_call(instruction)
                                                         : 0;
    if (kind == LLVMIntegerTypeKind || kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind ||
        kind == LLVMDoubleTypeKind)
        operations[kind == LLVMIntegerTypeKind] += weight * width;
}

static void mark_work(struct scl_unit *unit, LLVMBasicBlockRef block)
{
    unsigned operations[2] = {0};
    SCL_EACH_IN_BLOCK (instruction, block)
        weigh(instruction, operations);
    LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
    LLVMPositionBuilderBefore(unit->builder, last);
    if (operations[0] || operations[1])
        call_host(unit, SCL_HOST_COUNT_WORK, true,
                  (LLVMValueRef[]){scl_emit_i32(unit, operations[0]), scl_emit_i32(unit, operations[1])}, 2);
    if (LLVMIsABranchInst(last) && LLVMIsConditional(last))
        call_host(
            unit, SCL_HOST_COUNT_BRANCH, true,
            (LLVMValueRef[]){LLVMBuildZExt(unit->builder, LLVMGetCondition(last), scl_emit_int_type(unit, 32), "")}, 1);
}

/* Requires: nothing is inlined yet, there is no switch, and the kernel enqueues nothing.
 * Ensures: it calls the host for all that is counted, and prints nothing. */
bool scl_profile_mark_counts(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    SCL_EACH_FUNCTION (function, unit->module) {
        if (strncmp(scl_inspect_name(function), "cl.", strlen("cl.")) == 0)
            SCL_EACH_BLOCK (block, function)
                mark_work(unit, block);
        SCL_EACH_INSTRUCTION (instruction, function) {
            LLVMPositionBuilderBefore(unit->builder, instruction);
            if (scl_inspect_address(instruction))
                redirect_access(unit, instruction);
            else if (LLVMIsAMemIntrinsic(instruction))
                redirect_copy(unit, instruction);
            else if (scl_primitive_has(instruction, SCL_TRAIT_PRINTS))
                scl_emit_replace(instruction, LLVMConstNull(LLVMTypeOf(instruction)));
            else if (may_write_unseen(instruction))
                return scl_unit_error(unit, "%s cannot be counted", scl_inspect_name(scl_inspect_callee(instruction)));
        }
    }
    return true;
}

/* A number that starts from that of the loop outside, and changes with each trip. */
static LLVMValueRef add_trip(struct scl_unit *unit, const struct scl_cfg *cfg, unsigned header, LLVMValueRef outer)
{
    const struct scl_block *block = &cfg->blocks[header];
    LLVMPositionBuilderBefore(unit->builder, LLVMGetFirstInstruction(block->ref));
    LLVMValueRef trip = LLVMBuildPhi(unit->builder, scl_emit_int_type(unit, 64), "trip");
    for (unsigned i = 0; i < block->predecessor_count; i++) {
        LLVMBasicBlockRef from = cfg->blocks[block->predecessors[i]].ref;
        LLVMPositionBuilderBefore(unit->builder, LLVMGetBasicBlockTerminator(from));
        LLVMValueRef next = block->predecessors[i] < header
                                ? LLVMBuildMul(unit->builder, outer, scl_emit_i64(unit, 0x5851f42d4c957f2d), "")
                                : LLVMBuildAdd(unit->builder, trip, scl_emit_i64(unit, 1), "");
        LLVMAddIncoming(trip, &next, &from, 1);
    }
    return trip;
}

/* Requires: those calls are all in the item function, whose loops are formed.
 * Ensures: they have their first arguments. */
bool scl_profile_lower_counts(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_cfg cfg = scl_cfg_build(unit, lowering->item);
    LLVMValueRef *trips = SCL_NEW(unit, LLVMValueRef, cfg.count);
    int64_t site_count = 0;
    for (unsigned b = 0; b < cfg.count; b++) {
        LLVMValueRef outer = b ? trips[cfg.blocks[b].parent] : scl_emit_i64(unit, 0);
        trips[b] = cfg.blocks[b].is_header ? add_trip(unit, &cfg, b, outer) : outer;
        SCL_EACH_IN_BLOCK (call, cfg.blocks[b].ref) {
            if (!scl_primitive_has(call, SCL_TRAIT_COUNTS))
                continue;
            if (!LLVMIsNull(LLVMGetOperand(call, SITE)))
                LLVMSetOperand(call, SITE, scl_emit_i64(unit, ++site_count << 32 | scl_profile_place_of(call)));
            LLVMSetOperand(call, WORKER, LLVMGetParam(lowering->item, SCL_ITEM_WORKER));
            LLVMSetOperand(call, TRIP, trips[b]);
            LLVMSetOperand(call, ITEM, LLVMGetParam(lowering->item, SCL_ITEM_LINEAR_ID));
        }
    }
    return true;
}
