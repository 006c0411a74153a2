/* Rewrites memcpy and memset as loads and stores, which can be widened.
 *
 * They take the size of the other accesses to the private variable involved, so that it can still be interleaved.
 *
 * Requires: the plan splits vector types.   Ensures: none of a constant length is left in the item function.
 */
#include "compiler/vector/vector.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/lower/lower.h"

/* More pieces than this are moved in a loop. */
enum { MAX_UNROLLED = 32 };

/* The size of some load or store through `pointer`, or 0. */
static uint64_t access_bytes(struct scl_unit *unit, LLVMValueRef pointer)
{
    SCL_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        uint64_t bytes = LLVMIsAGetElementPtrInst(user) ? access_bytes(unit, user) : 0;
        if (scl_inspect_address(user) == pointer) {
            LLVMTypeRef type = scl_inspect_accessed_type(user);
            bytes =
                scl_inspect_bytes(unit, LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type);
        }
        if (bytes)
            return bytes;
    }
    return 0;
}

static unsigned alignment_of(LLVMValueRef call, unsigned operand)
{
    LLVMAttributeRef alignment = scl_attribute_get(call, operand + 1, "align");
    return alignment ? (unsigned)LLVMGetEnumAttributeValue(alignment) : 1;
}

static bool is_callees_parameter(LLVMValueRef value)
{
    return LLVMIsAArgument(value) && scl_lower_is_callee(LLVMGetParamParent(value));
}

static unsigned piece_bytes(struct scl_unit *unit, LLVMValueRef call, uint64_t length)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; i < 2 && !bytes; i++) {
        LLVMValueRef root = LLVMGetOperand(call, i);
        while (LLVMIsAGetElementPtrInst(root))
            root = LLVMGetOperand(root, 0);
        bytes = LLVMIsAAllocaInst(root) || is_callees_parameter(root) ? access_bytes(unit, root) : 0;
    }
    if (bytes != 1 && bytes != 2 && bytes != 8)
        bytes = 4;
    while (length % bytes)
        bytes /= 2;
    return (unsigned)bytes;
}

static void move_piece(struct scl_unit *unit, LLVMValueRef call, unsigned bytes, LLVMValueRef offset)
{
    LLVMTypeRef type = scl_emit_int_type(unit, 8 * bytes);
    LLVMValueRef source = LLVMGetOperand(call, 1), value;
    unsigned from = alignment_of(call, 1), to = alignment_of(call, 0);
    if (scl_inspect_is(source, LLVMPointerTypeKind))
        value = scl_emit_load(unit, type, scl_emit_offset(unit, source, offset), from < bytes ? from : bytes);
    else
        value = LLVMBuildMul(unit->builder, LLVMBuildZExtOrBitCast(unit->builder, source, type, ""),
                             scl_emit_integer(type, INT64_C(0x0101010101010101)), "");
    scl_emit_store(unit, value, scl_emit_offset(unit, LLVMGetOperand(call, 0), offset), to < bytes ? to : bytes);
}

static void expand(struct scl_unit *unit, LLVMValueRef call, int64_t length)
{
    unsigned bytes = piece_bytes(unit, call, (uint64_t)length);
    if (length <= (int64_t)MAX_UNROLLED * bytes) {
        LLVMPositionBuilderBefore(unit->builder, call);
        for (int64_t offset = 0; offset < length; offset += bytes)
            move_piece(unit, call, bytes, scl_emit_i64(unit, offset));
    } else {
        LLVMBasicBlockRef rest = scl_emit_split_before(unit, call);
        struct scl_emit_loop loop = scl_emit_loop_begin(unit, scl_emit_i64(unit, 0));
        move_piece(unit, call, bytes, loop.counter);
        scl_emit_loop_end(unit, loop, bytes, scl_emit_i64(unit, length));
        LLVMBuildBr(unit->builder, rest);
    }
    LLVMInstructionEraseFromParent(call);
}

bool scl_vector_expand_copies(struct scl_lowering *lowering)
{
    static const char *const prefixes[] = {"llvm.memcpy.", "llvm.memset."};
    for (unsigned p = 0; p < 2; p++) {
        struct scl_values calls = scl_inspect_calls(lowering->unit, prefixes[p]);
        for (unsigned i = 0; i < calls.count; i++) {
            int64_t length;
            if (scl_inspect_constant(LLVMGetOperand(calls.items[i], 2), &length))
                expand(lowering->unit, calls.items[i], length);
        }
    }
    return true;
}
