/* Converts vectors of 64-bit integers to double, on a CPU that could only do so one element at a time.
 *
 * Each half becomes a number as the low bits of a large constant. Taking the constants off again is exact, so only the
 * final sum rounds.
 *
 * Requires: no optimisation follows.   Ensures: no such conversion is left, unless the CPU has it.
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

bool scl_backend_convert_longs(struct scl_lowering *lowering)
{
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_INSTRUCTION (cast, function) {
            if (lowering->target.converts_longs || !widens_longs(cast))
                continue;
            LLVMPositionBuilderBefore(lowering->unit->builder, cast);
            scl_emit_replace(cast, convert(lowering->unit, cast));
        }
    return true;
}
