/* The convert_* functions. The processor only rounds to the nearest, so a directed mode converts that way, converts
 * back to see on which side it landed, and steps to the neighbouring number if that side is wrong. */
#include "compiler/library/conversion.h"

#include "compiler/library/elements.h"
#include "compiler/library/overload_set.h"

#include <stdint.h>

struct emitter {
    struct scl_unit *unit;
    LLVMBuilderRef builder;
    unsigned width;
};

static LLVMTypeRef type_of(const struct emitter *e, enum scl_scalar scalar)
{
    return scl_scalar_type(e->unit->context, scalar, e->width);
}

static LLVMValueRef integer(const struct emitter *e, enum scl_scalar scalar, uint64_t value)
{
    return scl_emit_integer(type_of(e, scalar), (int64_t)value);
}

static LLVMValueRef real(const struct emitter *e, enum scl_scalar scalar, double value)
{
    return scl_elements_spread(e->unit, LLVMConstReal(scl_scalar_type(e->unit->context, scalar, 1), value), e->width);
}

/* The bits of an integer type that are not its sign. */
static unsigned value_bits(enum scl_scalar scalar)
{
    return scl_scalar_bits(scalar) - scl_scalar_is_signed_integer(scalar);
}

static uint64_t greatest(enum scl_scalar scalar)
{
    return UINT64_MAX >> (64 - value_bits(scalar));
}

static int64_t least(enum scl_scalar scalar)
{
    return scl_scalar_is_signed_integer(scalar) ? -(int64_t)greatest(scalar) - 1 : 0;
}

/* Whether float or double holds every value of the integer type. */
static bool holds(enum scl_scalar floating, enum scl_scalar whole)
{
    return value_bits(whole) <= (floating == SCL_SCALAR_FLOAT ? 24U : 53U);
}

/* The greatest float or double that the integer type holds. */
static LLVMValueRef greatest_real(const struct emitter *e, enum scl_scalar floating, enum scl_scalar whole)
{
    uint64_t limit = greatest(whole);
    return real(e, floating, (double)(limit & ~(limit >> (floating == SCL_SCALAR_FLOAT ? 24 : 53))));
}

static enum scl_scalar integer_like(enum scl_scalar floating)
{
    return floating == SCL_SCALAR_HALF    ? SCL_SCALAR_SHORT
           : floating == SCL_SCALAR_FLOAT ? SCL_SCALAR_INT
                                          : SCL_SCALAR_LONG;
}

static LLVMValueRef integer_to_integer(const struct emitter *e, struct scl_conversion c, LLVMValueRef x)
{
    bool is_signed = scl_scalar_is_signed_integer(c.from);
    if (c.saturates && least(c.from) < least(c.to))
        x = scl_emit_binary(e->unit, "llvm.smax", x, integer(e, c.from, (uint64_t)least(c.to)));
    if (c.saturates && greatest(c.from) > greatest(c.to))
        x = scl_emit_binary(e->unit, is_signed ? "llvm.smin" : "llvm.umin", x, integer(e, c.from, greatest(c.to)));
    return LLVMBuildIntCast2(e->builder, x, type_of(e, c.to), is_signed, "");
}

/* Returns x if `x predicate limit` holds, else the limit: one minimum or maximum instruction. */
static LLVMValueRef bound(const struct emitter *e, LLVMValueRef x, LLVMRealPredicate predicate, LLVMValueRef limit)
{
    return LLVMBuildSelect(e->builder, LLVMBuildFCmp(e->builder, predicate, x, limit, ""), x, limit, "");
}

/* LLVM gives a value out of range no result, so even a plain conversion clamps. Its saturating intrinsics would do
 * that one element at a time. */
static LLVMValueRef real_to_integer(const struct emitter *e, struct scl_conversion c, LLVMValueRef x)
{
    static const char *const rounders[] = {
        [SCL_ROUND_NEAREST] = "llvm.rint", [SCL_ROUND_UP] = "llvm.ceil", [SCL_ROUND_DOWN] = "llvm.floor"};
    LLVMBuilderRef builder = e->builder;
    if (c.from == SCL_SCALAR_HALF) {
        c.from = SCL_SCALAR_FLOAT;
        x = LLVMBuildFPExt(builder, x, type_of(e, c.from), "");
    }
    LLVMValueRef top = greatest_real(e, c.from, c.to);
    LLVMValueRef result = bound(e, bound(e, x, LLVMRealOGT, real(e, c.from, (double)least(c.to))), LLVMRealOLT, top);
    if (rounders[c.rounding])
        result = scl_emit_named(e->unit, rounders[c.rounding], LLVMTypeOf(result), &result, 1);
    if (scl_scalar_bits(c.to) < 32) {
        result = LLVMBuildFPToSI(builder, result, type_of(e, SCL_SCALAR_INT), "");
        result = LLVMBuildTrunc(builder, result, type_of(e, c.to), "");
    } else {
        LLVMOpcode opcode = scl_scalar_is_signed_integer(c.to) ? LLVMFPToSI : LLVMFPToUI;
        result = LLVMBuildCast(builder, opcode, result, type_of(e, c.to), "");
    }
    if (c.saturates && !holds(c.from, c.to))
        result = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOGT, x, top, ""),
                                 integer(e, c.to, greatest(c.to)), result, "");
    if (c.saturates && scl_scalar_is_signed_integer(c.to))
        result =
            LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealUNO, x, x, ""), integer(e, c.to, 0), result, "");
    return result;
}

/* The nearest number to an exact value, and on which side of that value it is. */
struct nearest {
    LLVMValueRef value, is_above, is_below;
};

static LLVMValueRef direct(const struct emitter *e, struct scl_conversion c, struct nearest nearest)
{
    LLVMBuilderRef builder = e->builder;
    enum scl_scalar whole = integer_like(c.to);
    LLVMValueRef bits = LLVMBuildBitCast(builder, nearest.value, type_of(e, whole), "");
    LLVMValueRef is_negative = LLVMBuildICmp(builder, LLVMIntSLT, bits, integer(e, whole, 0), "");
    LLVMValueRef inward = integer(e, whole, UINT64_MAX), outward = integer(e, whole, 1), is_wrong, step;
    if (c.rounding == SCL_ROUND_ZERO) {
        is_wrong = LLVMBuildSelect(builder, is_negative, nearest.is_below, nearest.is_above, "");
        step = inward;
    } else if (c.rounding == SCL_ROUND_UP) {
        is_wrong = nearest.is_below;
        step = LLVMBuildSelect(builder, is_negative, inward, outward, "");
    } else {
        is_wrong = nearest.is_above;
        step = LLVMBuildSelect(builder, is_negative, outward, inward, "");
    }
    bits = LLVMBuildSelect(builder, is_wrong, LLVMBuildAdd(builder, bits, step, ""), bits, "");
    return LLVMBuildBitCast(builder, bits, type_of(e, c.to), "");
}

static struct nearest narrow(const struct emitter *e, enum scl_scalar to, LLVMValueRef x)
{
    LLVMValueRef value = LLVMBuildFPTrunc(e->builder, x, type_of(e, to), "");
    LLVMValueRef back = LLVMBuildFPExt(e->builder, value, LLVMTypeOf(x), "");
    return (struct nearest){value, LLVMBuildFCmp(e->builder, LLVMRealOGT, back, x, ""),
                            LLVMBuildFCmp(e->builder, LLVMRealOLT, back, x, "")};
}

/* Rounds a double to the odd one of the floats around it, after which a second rounding is as good as a first. */
static LLVMValueRef round_to_odd_float(const struct emitter *e, LLVMValueRef x)
{
    LLVMBuilderRef builder = e->builder;
    struct nearest nearest = narrow(e, SCL_SCALAR_FLOAT, x);
    struct scl_conversion c = {.to = SCL_SCALAR_FLOAT, .rounding = SCL_ROUND_ZERO};
    LLVMTypeRef type = type_of(e, SCL_SCALAR_INT);
    LLVMValueRef inexact =
        LLVMBuildZExt(builder, LLVMBuildOr(builder, nearest.is_above, nearest.is_below, ""), type, "");
    LLVMValueRef bits = LLVMBuildOr(builder, LLVMBuildBitCast(builder, direct(e, c, nearest), type, ""), inexact, "");
    return LLVMBuildBitCast(builder, bits, type_of(e, SCL_SCALAR_FLOAT), "");
}

static LLVMValueRef real_to_real(const struct emitter *e, struct scl_conversion c, LLVMValueRef x)
{
    /* Processors convert half only to and from float. */
    if (c.from == SCL_SCALAR_HALF && c.to == SCL_SCALAR_DOUBLE)
        x = LLVMBuildFPExt(e->builder, x, type_of(e, SCL_SCALAR_FLOAT), "");
    if (c.from == SCL_SCALAR_DOUBLE && c.to == SCL_SCALAR_HALF)
        x = round_to_odd_float(e, x);
    if (c.to >= c.from || c.rounding <= SCL_ROUND_NEAREST)
        return LLVMBuildFPCast(e->builder, x, type_of(e, c.to), "");
    return direct(e, c, narrow(e, c.to, x));
}

static LLVMValueRef integer_to_real(const struct emitter *e, struct scl_conversion c, LLVMValueRef x)
{
    LLVMBuilderRef builder = e->builder;
    bool is_signed = scl_scalar_is_signed_integer(c.from);
    enum scl_scalar first = c.to == SCL_SCALAR_HALF ? SCL_SCALAR_FLOAT : c.to;
    LLVMValueRef value = LLVMBuildCast(builder, is_signed ? LLVMSIToFP : LLVMUIToFP, x, type_of(e, first), "");
    /* An integer that float cannot hold is far beyond half's range, however it was rounded. */
    if (c.to == SCL_SCALAR_HALF)
        return real_to_real(e, (struct scl_conversion){first, c.to, false, c.rounding}, value);
    if (c.rounding <= SCL_ROUND_NEAREST || holds(c.to, c.from))
        return value;

    LLVMValueRef top = greatest_real(e, c.to, c.from);
    LLVMValueRef fits = LLVMBuildFCmp(builder, LLVMRealOLE, value, top, "");
    LLVMValueRef back = LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, bound(e, value, LLVMRealOLT, top),
                                      LLVMTypeOf(x), "");
    LLVMValueRef greater = LLVMBuildICmp(builder, is_signed ? LLVMIntSGT : LLVMIntUGT, back, x, "");
    LLVMValueRef less = LLVMBuildICmp(builder, is_signed ? LLVMIntSLT : LLVMIntULT, back, x, "");
    return direct(e, c,
                  (struct nearest){value, LLVMBuildOr(builder, greater, LLVMBuildNot(builder, fits, ""), ""),
                                   LLVMBuildAnd(builder, less, fits, "")});
}

LLVMValueRef scl_conversion_emit(struct scl_unit *unit, struct scl_conversion conversion, LLVMValueRef value)
{
    struct emitter e = {unit, unit->builder, scl_elements_count(LLVMTypeOf(value))};
    if (scl_scalar_is_real(conversion.from))
        return (scl_scalar_is_real(conversion.to) ? real_to_real : real_to_integer)(&e, conversion, value);
    return (scl_scalar_is_real(conversion.to) ? integer_to_real : integer_to_integer)(&e, conversion, value);
}

enum scl_rounding scl_conversion_take_rounding(struct scl_word *word)
{
    return scl_word_take(word, "_rte")   ? SCL_ROUND_NEAREST
           : scl_word_take(word, "_rtz") ? SCL_ROUND_ZERO
           : scl_word_take(word, "_rtp") ? SCL_ROUND_UP
           : scl_word_take(word, "_rtn") ? SCL_ROUND_DOWN
                                         : SCL_ROUND_DEFAULT;
}

static bool parse(const struct scl_signature *signature, struct scl_conversion *c)
{
    static const char *const names[] = {"char", "uchar", "short", "ushort", "int",   "uint",
                                        "long", "ulong", "half",  "float",  "double"};
    struct scl_word name = signature->name;
    const struct scl_signature_type *source = signature->parameters;
    if (!scl_word_take(&name, "convert_") || signature->count != 1 || source->is_pointer)
        return false;
    *c = (struct scl_conversion){.from = source->scalar};
    while (scl_scalar_is_number(c->to) && !scl_word_take(&name, names[c->to]))
        c->to++;
    unsigned width = scl_word_take_width(&name);
    c->saturates = scl_word_take(&name, "_sat");
    c->rounding = scl_conversion_take_rounding(&name);
    return name.length == 0 && width == source->width && scl_scalar_is_number(c->from) && scl_scalar_is_number(c->to);
}

static LLVMTypeRef match(LLVMContextRef context, const struct scl_signature *signature)
{
    struct scl_conversion c;
    return parse(signature, &c) ? scl_scalar_type(context, c.to, signature->parameters[0].width) : NULL;
}

static LLVMValueRef emit(struct scl_unit *unit, const struct scl_signature *signature, LLVMValueRef function)
{
    struct scl_conversion c = {0};
    parse(signature, &c);
    return scl_conversion_emit(unit, c, LLVMGetParam(function, 0));
}

const struct scl_overload_set scl_conversion_overloads = {match, emit};
