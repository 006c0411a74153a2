/* Converts vectors of 64-bit integers to double and to 32 bits, where LLVM 22 would take a longer way.
 *
 * Requires: no optimisation follows.   Ensures: those that are left suit the CPU.
 */
#include "compiler/backend/backend.h"

#include "compiler/ir/emit.h"

static bool widens_longs(LLVMValueRef cast)
{
    if ((!LLVMIsASIToFPInst(cast) && !LLVMIsAUIToFPInst(cast)) || !scl_inspect_is(cast, LLVMVectorTypeKind))
        return false;
    return LLVMGetTypeKind(LLVMGetElementType(LLVMTypeOf(cast))) == LLVMDoubleTypeKind &&
           LLVMGetIntTypeWidth(LLVMGetElementType(LLVMTypeOf(LLVMGetOperand(cast, 0)))) == 64;
}

/* Each half becomes a number as the low bits of a large constant. Taking the constants off again is exact, so only the
 * final sum rounds. */
static LLVMValueRef convert(struct scl_unit *unit, LLVMValueRef cast)
{
    const int64_t two_to_52 = INT64_C(0x4330000000000000), two_to_84 = INT64_C(0x4530000000000000);
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef x = LLVMGetOperand(cast, 0);
    LLVMTypeRef longs = LLVMTypeOf(x), doubles = LLVMTypeOf(cast);
    /* Flipping the sign bit adds 2^63, which makes the upper half unsigned. */
    int64_t flip = LLVMIsASIToFPInst(cast) ? INT64_C(1) << 31 : 0;
    LLVMValueRef low = LLVMBuildOr(builder, LLVMBuildAnd(builder, x, scl_emit_integer(longs, UINT32_MAX), ""),
                                   scl_emit_integer(longs, two_to_52), "");
    LLVMValueRef high = LLVMBuildXor(builder, LLVMBuildLShr(builder, x, scl_emit_integer(longs, 32), ""),
                                     scl_emit_integer(longs, two_to_84 | flip), "");
    LLVMValueRef added = LLVMConstBitCast(scl_emit_integer(longs, two_to_84 | flip | INT64_C(1) << 20), doubles);
    high = LLVMBuildFSub(builder, LLVMBuildBitCast(builder, high, doubles, ""), added, "");
    return LLVMBuildFAdd(builder, high, LLVMBuildBitCast(builder, low, doubles, ""), "");
}

static bool narrows_two_registers(const struct scl_target *target, LLVMValueRef cast)
{
    if (!LLVMIsATruncInst(cast) || !scl_inspect_is(cast, LLVMVectorTypeKind))
        return false;
    LLVMTypeRef to = LLVMTypeOf(cast), from = LLVMTypeOf(LLVMGetOperand(cast, 0));
    return LLVMGetIntTypeWidth(LLVMGetElementType(from)) == 64 && LLVMGetIntTypeWidth(LLVMGetElementType(to)) == 32 &&
           LLVMGetVectorSize(to) * 32 == target->vector_bits && target->permute.vectors == 2;
}

/* One permute picks the low or the high words of both. LLVM would narrow each, and join them. */
static LLVMValueRef narrow(struct scl_lowering *lowering, LLVMValueRef cast)
{
    struct scl_unit *unit = lowering->unit;
    LLVMValueRef longs = LLVMGetOperand(cast, 0), halves[2];
    LLVMOpcode opcode = scl_inspect_opcode(longs);
    bool is_high = (opcode == LLVMLShr || opcode == LLVMAShr) &&
                   LLVMGetOperand(longs, 1) == scl_emit_integer(LLVMTypeOf(longs), 32);
    LLVMTypeRef words = LLVMTypeOf(cast);
    unsigned lanes = LLVMGetVectorSize(words);
    for (unsigned i = 0; i < 2; i++) {
        halves[i] = scl_emit_slice(unit, is_high ? LLVMGetOperand(longs, 0) : longs, lanes / 2, i * lanes / 2, 1);
        halves[i] = LLVMBuildBitCast(unit->builder, halves[i], words, "");
    }
    return LLVMBuildShuffleVector(unit->builder, halves[0], halves[1],
                                  scl_emit_ramp(unit, LLVMGetElementType(words), lanes, is_high, 2), "");
}

bool scl_backend_convert_longs(struct scl_lowering *lowering)
{
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_INSTRUCTION (cast, function) {
            if (!LLVMIsACastInst(cast))
                continue;
            LLVMPositionBuilderBefore(lowering->unit->builder, cast);
            if (!lowering->target.converts_longs && widens_longs(cast))
                scl_emit_replace(cast, convert(lowering->unit, cast));
            else if (narrows_two_registers(&lowering->target, cast))
                scl_emit_replace(cast, narrow(lowering, cast));
        }
    return true;
}
