/* Takes the halves of 32-bit vector products from two multiplications, one of the even lanes and one of the odd.
 *
 * The CPU multiplies the low words of 64-bit lanes. Extending both factors to that size, and narrowing the product
 * again, would take five more shuffles.
 *
 *     trunc (lshr (mul (zext %a), (zext %b)), 32)   =>   shufflevector (mul %a.even, %b.even), (mul %a.odd, %b.odd)
 *
 * Requires: no optimisation follows.   Ensures: no such product is used only for its halves.
 */
#include "compiler/backend/backend.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"

static bool has_elements_of(LLVMValueRef value, unsigned bits)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    type = scl_inspect_is(value, LLVMVectorTypeKind) ? LLVMGetElementType(type) : type;
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) == bits;
}

static bool extends_word(LLVMValueRef value, bool is_signed)
{
    int64_t constant;
    if (scl_inspect_constant(value, &constant))
        return is_signed ? constant == (int32_t)constant : constant == (uint32_t)constant;
    bool fits = LLVMIsAZExtInst(value) ? !is_signed || LLVMGetNNeg(value) : is_signed && LLVMIsASExtInst(value);
    return fits && has_elements_of(LLVMGetOperand(value, 0), 32);
}

static bool is_word(LLVMValueRef factor, bool is_signed)
{
    LLVMValueRef scalar = scl_ir_splat_value(factor);
    return extends_word(scalar ? scalar : factor, is_signed);
}

static bool is_narrowing(LLVMValueRef value)
{
    return LLVMIsATruncInst(value) && has_elements_of(value, 32);
}

static bool is_high_half(LLVMValueRef user)
{
    LLVMOpcode opcode = scl_inspect_opcode(user);
    if ((opcode != LLVMLShr && opcode != LLVMAShr) || LLVMGetOperand(user, 1) != scl_emit_integer(LLVMTypeOf(user), 32))
        return false;
    SCL_EACH_USE (use, user)
        if (!is_narrowing(LLVMGetUser(use)))
            return false;
    return true;
}

static bool only_halves_are_used(LLVMValueRef product)
{
    SCL_EACH_USE (use, product)
        if (!is_narrowing(LLVMGetUser(use)) && !is_high_half(LLVMGetUser(use)))
            return false;
    return true;
}

/* Lanes 0, 2, 4... or 1, 3, 5... of a factor. */
static LLVMValueRef alternate_lanes(struct scl_unit *unit, LLVMValueRef factor, bool are_odd, bool is_signed)
{
    LLVMBuilderRef builder = unit->builder;
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(factor)) / 2;
    LLVMTypeRef type = LLVMVectorType(scl_emit_int_type(unit, 64), count);
    LLVMValueRef scalar = scl_ir_splat_value(factor), half = scl_emit_integer(type, 32), pairs;
    if (scalar && LLVMIsConstant(scalar))
        return scl_emit_splat(unit, scalar, count);
    if (scalar) {
        pairs = LLVMBuildBitCast(builder, scl_emit_splat(unit, LLVMGetOperand(scalar, 0), 2 * count), type, "");
        are_odd = false;
    } else {
        /* A poison lane must not spoil its neighbour. */
        pairs = LLVMBuildBitCast(builder, LLVMBuildFreeze(builder, LLVMGetOperand(factor, 0), ""), type, "");
    }
    if (is_signed)
        return LLVMBuildAShr(builder, are_odd ? pairs : LLVMBuildShl(builder, pairs, half, ""), half, "");
    return are_odd ? LLVMBuildLShr(builder, pairs, half, "")
                   : LLVMBuildAnd(builder, pairs, scl_emit_integer(type, UINT32_MAX), "");
}

/* `half` is 0 for the low one. */
static LLVMValueRef join(struct scl_unit *unit, const LLVMValueRef *products, unsigned half)
{
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(products[0]));
    LLVMValueRef *picks = SCL_NEW(unit, LLVMValueRef, lanes);
    for (unsigned i = 0; i < lanes; i++)
        picks[i] = scl_emit_i32(unit, i % 2 * lanes + i / 2 * 2 + half);
    return LLVMBuildShuffleVector(unit->builder, products[0], products[1], LLVMConstVector(picks, lanes), "");
}

static void multiply_in_pairs(struct scl_unit *unit, LLVMValueRef product, bool is_signed)
{
    LLVMTypeRef words = LLVMVectorType(scl_emit_int_type(unit, 32), LLVMGetVectorSize(LLVMTypeOf(product)));
    LLVMValueRef products[2];
    LLVMPositionBuilderBefore(unit->builder, product);
    for (unsigned odd = 0; odd < 2; odd++) {
        LLVMValueRef left = alternate_lanes(unit, LLVMGetOperand(product, 0), odd, is_signed);
        LLVMValueRef right = alternate_lanes(unit, LLVMGetOperand(product, 1), odd, is_signed);
        products[odd] = LLVMBuildBitCast(unit->builder, LLVMBuildMul(unit->builder, left, right, ""), words, "");
    }
    LLVMValueRef low = join(unit, products, 0), high = join(unit, products, 1);
    SCL_EACH_USE (use, product) {
        LLVMValueRef user = LLVMGetUser(use);
        if (is_narrowing(user))
            LLVMReplaceAllUsesWith(user, low);
        else
            SCL_EACH_USE (further, user)
                LLVMReplaceAllUsesWith(LLVMGetUser(further), high);
    }
}

bool scl_backend_pair_products(struct scl_lowering *lowering)
{
    bool has_changed = false;
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_INSTRUCTION (product, function) {
            if (scl_inspect_opcode(product) != LLVMMul || !scl_inspect_is(product, LLVMVectorTypeKind) ||
                !has_elements_of(product, 64) || LLVMGetVectorSize(LLVMTypeOf(product)) % 4 ||
                !only_halves_are_used(product))
                continue;
            LLVMValueRef left = LLVMGetOperand(product, 0), right = LLVMGetOperand(product, 1);
            bool is_signed = !is_word(left, false) || !is_word(right, false);
            if (is_signed && (!is_word(left, true) || !is_word(right, true)))
                continue;
            multiply_in_pairs(lowering->unit, product, is_signed);
            has_changed = true;
        }
    if (has_changed)
        scl_ir_run_passes(lowering->unit->module, "function(dce)", lowering->machine);
    return true;
}
