/* Tells the host of each read and write of an image, by its coordinates. */
#include "compiler/check/screen.h"

/* The bits of a double. */
static LLVMValueRef coordinate(struct scl_instrumenter *checker, LLVMValueRef all, unsigned index)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMTypeRef real = LLVMDoubleTypeInContext(checker->unit->context);
    LLVMValueRef value = scl_inspect_is(all, LLVMVectorTypeKind)
                             ? LLVMBuildExtractElement(builder, all, scl_emit_i32(checker->unit, index), "")
                             : all;
    value = scl_inspect_is(value, LLVMIntegerTypeKind) ? LLVMBuildSIToFP(builder, value, real, "")
                                                       : LLVMBuildFPExt(builder, value, real, "");
    return LLVMBuildBitCast(builder, value, checker->word, "");
}

/* A fourth coordinate is ignored, and so may be unset. */
static void use_coordinates(struct scl_instrumenter *checker, LLVMValueRef call, LLVMValueRef all)
{
    struct scl_taint taint = scl_check_taint(checker, all);
    if (taint.bits && scl_inspect_is(all, LLVMVectorTypeKind) && LLVMGetVectorSize(LLVMTypeOf(all)) == 4) {
        all = LLVMBuildFreeze(checker->builder, all, "");
        scl_check_set_taint(checker, all,
                            (struct scl_taint){scl_emit_slice(checker->unit, taint.bits, 3, 0, 1), taint.origin});
    }
    scl_check_use(checker, call, all, "is a coordinate in an image");
}

static LLVMValueRef unset_channels(struct scl_instrumenter *checker, LLVMValueRef bits)
{
    LLVMValueRef flags = LLVMBuildIsNotNull(checker->builder, bits, "");
    unsigned count = scl_inspect_is(flags, LLVMVectorTypeKind) ? LLVMGetVectorSize(LLVMTypeOf(flags)) : 1;
    return LLVMBuildBitCast(checker->builder, flags, scl_emit_int_type(checker->unit, count), "");
}

/* The image's type has a name such as ocl_image2d_array_ro. Only a sampler could follow it and be no number. */
static uint64_t flags_of(const struct scl_signature *signature)
{
    struct scl_word type = signature->parameters[0].name;
    uint64_t flags = signature->parameters[1].scalar == SCL_SCALAR_NAMED ? SCL_SITE_SAMPLES : 0;
    if (scl_word_take(&type, "ocl_image2d"))
        flags |= SCL_SITE_HAS_ROWS;
    else if (!scl_word_take(&type, "ocl_image1d"))
        flags |= SCL_SITE_HAS_ROWS | SCL_SITE_HAS_SLICES;
    return flags | (scl_word_take(&type, "_array") ? SCL_SITE_HAS_LAYERS : 0);
}

void scl_check_image(struct scl_instrumenter *checker, LLVMValueRef call, const struct scl_checked_builtin *builtin)
{
    LLVMValueRef zero = LLVMConstNull(checker->word);
    bool writes = scl_inspect_is(call, LLVMVoidTypeKind);
    uint64_t flags = flags_of(&builtin->signature) | (writes ? SCL_SITE_WRITES : SCL_SITE_READS);
    unsigned count = LLVMGetNumArgOperands(call), first = flags & SCL_SITE_SAMPLES ? 2 : 1;
    LLVMValueRef at = LLVMGetOperand(call, first), color = writes ? LLVMGetOperand(call, count - 1) : NULL;
    use_coordinates(checker, call, at);
    /* Which levels a sampler reads is left unchecked. */
    if (!writes && count > first + 1 && !checker->screener)
        return;
    LLVMTypeRef element = scl_inspect_is(at, LLVMVectorTypeKind) ? LLVMGetElementType(LLVMTypeOf(at)) : LLVMTypeOf(at);
    flags |= LLVMGetTypeKind(element) == LLVMIntegerTypeKind ? 0 : SCL_SITE_HAS_REALS;
    if (checker->screener) {
        scl_screen_image(checker->screener, call, at, flags);
        return;
    }
    bool has_rows = flags & SCL_SITE_HAS_ROWS, has_depth = flags & (SCL_SITE_HAS_SLICES | SCL_SITE_HAS_LAYERS);
    struct scl_taint taint = writes ? scl_check_taint(checker, color) : (struct scl_taint){0};
    LLVMValueRef digest = writes ? scl_check_digest(checker->unit, NULL, color) : zero;

    LLVMValueRef origin = SCL_CHECK_CALL(
        checker, SCL_HOST_CHECK_IMAGE, scl_check_site(checker, call, (struct scl_check_site){.flags = flags}),
        LLVMGetOperand(call, 0), first == 2 ? LLVMGetOperand(call, 1) : zero,
        count == 4 ? LLVMGetOperand(call, 2) : zero, coordinate(checker, at, 0),
        has_rows ? coordinate(checker, at, 1) : zero, has_depth ? coordinate(checker, at, 1 + has_rows) : zero, digest,
        taint.bits ? unset_channels(checker, taint.bits) : zero, taint.bits ? taint.origin : zero);
    if (writes)
        return;
    LLVMTypeRef type = scl_check_bits_type(checker, LLVMTypeOf(call));
    LLVMValueRef bits = LLVMBuildSelect(checker->builder, LLVMBuildIsNotNull(checker->builder, origin, ""),
                                        LLVMConstAllOnes(type), LLVMConstNull(type), "");
    scl_check_set_taint(checker, call, (struct scl_taint){bits, origin});
}
