/* Operations on masks. No mask has a poison lane, although the conditions that they are made from may. */
#include "compiler/vector/widen/widener.h"

#include <stddef.h>

LLVMValueRef scl_widen_both(struct scl_widener *widener, LLVMValueRef a, LLVMValueRef b)
{
    if (!a || !b)
        return a ? a : b;
    /* Unlike `and`, a select keeps poison in `b` out of the lanes that `a` excludes. */
    return LLVMBuildSelect(widener->builder, a, b, LLVMConstNull(LLVMTypeOf(b)), "");
}

LLVMValueRef scl_widen_mask_vector(struct scl_widener *widener, LLVMValueRef mask)
{
    return mask ? mask : LLVMConstAllOnes(LLVMVectorType(scl_emit_int_type(widener->unit, 1), widener->lanes));
}

LLVMValueRef scl_widen_mask_bits(struct scl_widener *widener, LLVMValueRef mask)
{
    LLVMTypeRef type = scl_emit_int_type(widener->unit, widener->lanes);
    return mask ? LLVMBuildBitCast(widener->builder, mask, type, "") : LLVMConstAllOnes(type);
}

LLVMValueRef scl_widen_any(struct scl_widener *widener, LLVMValueRef mask)
{
    return LLVMBuildIsNotNull(widener->builder, scl_widen_mask_bits(widener, mask), "");
}

LLVMValueRef scl_widen_all(struct scl_widener *widener, LLVMValueRef mask)
{
    LLVMValueRef bits = scl_widen_mask_bits(widener, mask);
    return LLVMBuildICmp(widener->builder, LLVMIntEQ, bits, LLVMConstAllOnes(LLVMTypeOf(bits)), "");
}

LLVMValueRef scl_widen_last_lane(struct scl_widener *widener, LLVMValueRef bits)
{
    LLVMTypeRef type = LLVMTypeOf(bits);
    LLVMValueRef arguments[] = {LLVMBuildOr(widener->builder, bits, scl_emit_integer(type, 1), ""),
                                LLVMConstAllOnes(scl_emit_int_type(widener->unit, 1))};
    return LLVMBuildSub(widener->builder, scl_emit_integer(type, widener->lanes - 1),
                        scl_emit_named(widener->unit, "llvm.ctlz", type, arguments, 2), "");
}

static LLVMValueRef fold_vectors(struct scl_widener *widener, const struct scl_mask *mask, LLVMOpcode opcode)
{
    LLVMValueRef result = mask->vectors[0];
    for (unsigned vector = 1; vector < widener->interleave && result; vector++)
        result = LLVMBuildBinOp(widener->builder, opcode, result, mask->vectors[vector], "");
    return result;
}

LLVMValueRef scl_widen_union(struct scl_widener *widener, const struct scl_mask *mask)
{
    return fold_vectors(widener, mask, LLVMOr);
}

LLVMValueRef scl_widen_intersection(struct scl_widener *widener, const struct scl_mask *mask)
{
    return fold_vectors(widener, mask, LLVMAnd);
}

LLVMValueRef scl_widen_mask_for(struct scl_widener *widener, LLVMValueRef instruction, unsigned vector)
{
    return scl_widen_shape(widener, instruction).per_vector ? widener->mask.vectors[vector]
                                                            : scl_widen_union(widener, &widener->mask);
}

LLVMValueRef scl_widen_safe_address(struct scl_widener *widener, LLVMValueRef pointer, LLVMValueRef mask)
{
    if (!mask)
        return pointer;
    struct scl_unit *unit = widener->unit;
    bool is_vector = scl_inspect_is(pointer, LLVMVectorTypeKind);
    LLVMValueRef sink = scl_emit_offset(unit, widener->parameters[SCL_ITEM_WORKER],
                                        scl_emit_i64(unit, offsetof(struct scl_worker, sink)));
    sink = LLVMBuildPointerCast(widener->builder, sink,
                                is_vector ? LLVMGetElementType(LLVMTypeOf(pointer)) : LLVMTypeOf(pointer), "");
    if (is_vector)
        return LLVMBuildSelect(widener->builder, mask, pointer, scl_emit_splat(unit, sink, widener->lanes), "");
    return LLVMBuildSelect(widener->builder, scl_widen_any(widener, mask), pointer, sink, "");
}
