/* Screens the reads and writes of an image's first level. */
#include "compiler/check/screen/screener.h"

#include "abi/image.h"

struct texel_access {
    struct scl_screener *screener;
    LLVMValueRef view, at;
    uint64_t flags; /* enum scl_site_flag */
};

/* The finder lists an object for each image's texels, in the order of the arguments. Returns NULL unless the image is
 * one of those. */
static LLVMValueRef number_of(struct scl_screener *screener, LLVMValueRef image, uint64_t flags)
{
    struct scl_instrumenter *checker = screener->checker;
    const struct scl_lowering *lowering = checker->lowering;
    unsigned argument_count = lowering->parameter_count - lowering->locals.count - SCL_ITEM_ARGUMENTS;
    for (unsigned argument = 0, number = 0; argument < argument_count; argument++) {
        if (!lowering->is_image[argument])
            continue;
        while (!LLVMIsAIntToPtrInst(checker->finder.objects.items[number]))
            number++;
        struct scl_check_object *row = &checker->objects[number++];
        if (LLVMGetParam(lowering->item, SCL_ITEM_ARGUMENTS + argument) != image)
            continue;
        if (row->kind != SCL_OBJECT_SAMPLED_IMAGE)
            row->kind = flags & SCL_SITE_SAMPLES ? SCL_OBJECT_SAMPLED_IMAGE : SCL_OBJECT_IMAGE;
        row->start = argument;
        row->alignment = 1;
        *(flags & SCL_SITE_WRITES ? &row->is_written : &row->is_read) = true;
        /* The host does not know of the fence that a work-item needs to read back its own texel. */
        return row->is_written && row->is_read && !screener->is_only_bounds ? NULL
                                                                            : scl_emit_i64(checker->unit, number - 1);
    }
    return NULL;
}

static LLVMValueRef field(const struct texel_access *access, size_t offset_bytes, unsigned bytes)
{
    struct scl_unit *unit = access->screener->checker->unit;
    return scl_emit_load(unit, scl_emit_int_type(unit, 8 * bytes),
                         scl_emit_offset(unit, access->view, scl_emit_i64(unit, (int64_t)offset_bytes)), bytes);
}

/* Along the columns, the rows, or the slices or layers. Returns NULL if the image has no such axis. */
static LLVMValueRef coordinate(const struct texel_access *access, unsigned axis)
{
    struct scl_unit *unit = access->screener->checker->unit;
    bool has_rows = access->flags & SCL_SITE_HAS_ROWS;
    if ((axis == 1 && !has_rows) || (axis == 2 && !(access->flags & (SCL_SITE_HAS_SLICES | SCL_SITE_HAS_LAYERS))))
        return NULL;
    return scl_inspect_is(access->at, LLVMVectorTypeKind)
               ? LLVMBuildExtractElement(unit->builder, access->at, scl_emit_i32(unit, axis - (axis == 2 && !has_rows)),
                                         "")
               : access->at;
}

static LLVMValueRef size_along(const struct texel_access *access, unsigned axis)
{
    return field(access, offsetof(struct scl_image_view, width) + axis * sizeof(uint32_t), sizeof(uint32_t));
}

static LLVMValueRef has_bits(struct scl_unit *unit, LLVMValueRef word, int64_t bits)
{
    return LLVMBuildIsNotNull(unit->builder, LLVMBuildAnd(unit->builder, word, scl_emit_i64(unit, bits), ""), "");
}

/* A linear filter reaches half a texel to each side. */
static LLVMValueRef real_is_inside(struct scl_unit *unit, LLVMValueRef at, LLVMValueRef size, LLVMValueRef sampler)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef real = LLVMTypeOf(at);
    size = LLVMBuildSIToFP(builder, size, real, "");
    at = LLVMBuildSelect(builder, has_bits(unit, sampler, SCL_SAMPLER_NORMALIZED), LLVMBuildFMul(builder, at, size, ""),
                         at, "");
    LLVMValueRef margin = LLVMBuildSelect(builder, has_bits(unit, sampler, SCL_SAMPLER_LINEAR),
                                          LLVMConstReal(real, 0.5), LLVMConstNull(real), "");
    LLVMValueRef ends =
        LLVMBuildAnd(builder, LLVMBuildFCmp(builder, LLVMRealOGE, at, margin, ""),
                     LLVMBuildFCmp(builder, LLVMRealOLE, at, LLVMBuildFSub(builder, size, margin, ""), ""), "");
    return LLVMBuildAnd(builder, ends, LLVMBuildFCmp(builder, LLVMRealOLT, at, size, ""), "");
}

/* A sampler clamps the layer. */
static void require_sampled(const struct texel_access *access, LLVMValueRef sampler)
{
    struct scl_unit *unit = access->screener->checker->unit;
    for (unsigned axis = 0; axis < (access->flags & SCL_SITE_HAS_SLICES ? 3 : 2); axis++) {
        LLVMValueRef at = coordinate(access, axis);
        if (!at)
            continue;
        LLVMValueRef inside = access->flags & SCL_SITE_HAS_REALS
                                  ? real_is_inside(unit, at, size_along(access, axis), sampler)
                                  : LLVMBuildICmp(unit->builder, LLVMIntULT, at, size_along(access, axis), "");
        scl_screen_require(access->screener,
                           LLVMBuildOr(unit->builder, has_bits(unit, sampler, SCL_SAMPLER_ADDRESSING), inside, ""));
    }
}

/* `texel` has an i32 for each axis, or NULL. */
static void touch_texel(const struct texel_access *access, LLVMValueRef number, LLVMValueRef texel[3],
                        LLVMValueRef is_told)
{
    struct scl_instrumenter *checker = access->screener->checker;
    struct scl_unit *unit = checker->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef format =
        scl_check_word(checker, field(access, offsetof(struct scl_image_view, format), sizeof(uint32_t)));
    LLVMValueRef steps[] = {LLVMBuildAnd(builder,
                                         LLVMBuildLShr(builder, format, scl_emit_i64(unit, SCL_FORMAT_BYTES), ""),
                                         scl_emit_i64(unit, 31), ""),
                            field(access, offsetof(struct scl_image_view, row_pitch), sizeof(uint64_t)),
                            field(access, offsetof(struct scl_image_view, slice_pitch), sizeof(uint64_t))};
    LLVMValueRef offset = LLVMConstNull(checker->word);
    for (unsigned axis = 0; axis < 3; axis++)
        if (texel[axis])
            offset = LLVMBuildAdd(builder, offset,
                                  LLVMBuildMul(builder, scl_check_word(checker, texel[axis]), steps[axis], ""), "");
    scl_screen_touch(access->screener, access->flags & SCL_SITE_WRITES ? SCL_SCREEN_WRITE : SCL_SCREEN_READ, is_told,
                     number, offset, steps[0]);
}

static void touch_unsampled(const struct texel_access *access, LLVMValueRef number)
{
    LLVMValueRef texel[3];
    for (unsigned axis = 0; axis < 3; axis++)
        texel[axis] = coordinate(access, axis);
    for (unsigned axis = 0; axis < 3; axis++)
        if (texel[axis])
            scl_screen_require(access->screener, LLVMBuildICmp(access->screener->checker->builder, LLVMIntULT,
                                                               texel[axis], size_along(access, axis), ""));
    touch_texel(access, number, texel, NULL);
}

/* Any index below 0 may stand for another, as may any past the end. */
static LLVMValueRef nearest_index(struct scl_unit *unit, LLVMValueRef at, LLVMValueRef size, LLVMValueRef sampler)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef end = LLVMBuildSIToFP(builder, size, LLVMTypeOf(at), ""), before = LLVMConstReal(LLVMTypeOf(at), -1);
    at = LLVMBuildSelect(builder, has_bits(unit, sampler, SCL_SAMPLER_NORMALIZED), LLVMBuildFMul(builder, at, end, ""),
                         at, "");
    at = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOLT, at, end, ""), at, end, "");
    at = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOLT, at, LLVMConstNull(LLVMTypeOf(at)), ""), before,
                         at, "");
    return LLVMBuildFPToSI(builder, at, LLVMTypeOf(size), "");
}

/* If the host wants to know the texels, the sampler must take the nearest, in an image that does not repeat. */
static void touch_sampled(const struct texel_access *access, LLVMValueRef number, LLVMValueRef sampler)
{
    struct scl_unit *unit = access->screener->checker->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef is_told = scl_screen_is_followed(access->screener, number), texel[3];
    LLVMValueRef way =
        LLVMBuildAnd(builder, sampler, scl_emit_i64(unit, SCL_SAMPLER_ADDRESSING | SCL_SAMPLER_LINEAR), "");
    LLVMValueRef is_simple = access->flags & SCL_SITE_HAS_LAYERS
                                 ? LLVMConstNull(LLVMTypeOf(is_told))
                                 : LLVMBuildICmp(builder, LLVMIntULE, way, scl_emit_i64(unit, SCL_SAMPLER_CLAMP), "");
    scl_screen_require(access->screener, LLVMBuildOr(builder, is_simple, LLVMBuildNot(builder, is_told, ""), ""));
    LLVMValueRef has_no_border = LLVMBuildICmp(builder, LLVMIntNE, way, scl_emit_i64(unit, SCL_SAMPLER_CLAMP), "");
    for (unsigned axis = 0; axis < 3; axis++) {
        LLVMValueRef at = texel[axis] = coordinate(access, axis);
        if (!at)
            continue;
        LLVMValueRef size = size_along(access, axis), last = LLVMBuildSub(builder, size, scl_emit_i32(unit, 1), "");
        at = access->flags & SCL_SITE_HAS_REALS ? nearest_index(unit, at, size, sampler) : at;
        is_told =
            LLVMBuildAnd(builder, is_told,
                         LLVMBuildOr(builder, has_no_border, LLVMBuildICmp(builder, LLVMIntULT, at, size, ""), ""), "");
        texel[axis] =
            scl_emit_binary(unit, "llvm.smin", scl_emit_binary(unit, "llvm.smax", at, scl_emit_i32(unit, 0)), last);
    }
    touch_texel(access, number, texel, is_told);
}

void scl_screen_image(struct scl_screener *screener, LLVMValueRef call, LLVMValueRef at, uint64_t flags)
{
    struct scl_instrumenter *checker = screener->checker;
    unsigned count = LLVMGetNumArgOperands(call);
    LLVMValueRef image = LLVMGetOperand(call, 0), number = number_of(screener, image, flags);
    if (!number || count != (flags & (SCL_SITE_SAMPLES | SCL_SITE_WRITES) ? 3 : 2)) {
        scl_screen_give_up(screener);
        return;
    }
    const struct texel_access access = {
        screener,
        LLVMBuildPointerCast(checker->builder, image, scl_emit_pointer_type(checker->unit, SCL_SPACE_GLOBAL), ""), at,
        flags};
    if (flags & SCL_SITE_WRITES)
        scl_check_use(checker, call, LLVMGetOperand(call, 2), "is written to an image");
    if (!(flags & SCL_SITE_SAMPLES)) {
        touch_unsampled(&access, number);
        return;
    }
    LLVMValueRef sampler = scl_check_word(checker, LLVMGetOperand(call, 1));
    require_sampled(&access, sampler);
    if (!screener->is_only_bounds)
        touch_sampled(&access, number, sampler);
}
