/* Shuffles between the order of memory, where each lane's fields lie together, and a vector for each field.
 *
 * Halving the number of fields in each round takes n log n two-source shuffles. LLVM would find n * n. Where
 * a shuffle of two sources cannot cross the halves of a register, each half is transposed by itself, and whole halves
 * change places on the way from memory or to it.
 */
#include "compiler/vector/widen/widener.h"

#include "compiler/ir/attribute.h"
#include "compiler/vector/widen/packs.h"

#include <sys/param.h>

struct transposer {
    struct scl_unit *unit;
    unsigned lanes;
    unsigned part; /* The lanes among which a round's shuffles stay. */
};

static struct transposer begin(const struct scl_lowering *lowering, LLVMValueRef vector, unsigned lanes, unsigned count)
{
    const struct scl_target *target = &lowering->target;
    uint64_t bits = 8 * scl_inspect_bytes(lowering->unit, LLVMGetElementType(LLVMTypeOf(vector))) * lanes;
    bool keeps_to_halves =
        count % 4 == 0 && bits == target->vector_bits && target->shuffles_within_halves && lanes >= 4;
    return (struct transposer){lowering->unit, lanes, lanes >> keeps_to_halves};
}

/* `place` says which element of a's part followed by b's each lane of a part takes. */
static LLVMValueRef pick(const struct transposer *transposer, LLVMValueRef a, LLVMValueRef b, const unsigned *place)
{
    LLVMValueRef picks[SCL_MAX_LANES];
    unsigned part = transposer->part;
    for (unsigned k = 0; k < transposer->lanes; k++)
        picks[k] = scl_emit_i32(transposer->unit,
                                place[k % part] / part * transposer->lanes + k / part * part + place[k % part] % part);
    return LLVMBuildShuffleVector(transposer->unit->builder, a, b, LLVMConstVector(picks, transposer->lanes), "");
}

/* Any number of rows in one step, which is left to LLVM. With `joins` it is the inverse. */
static LLVMValueRef transpose_row(const struct transposer *transposer, LLVMValueRef all, unsigned count, unsigned row,
                                  bool joins)
{
    LLVMValueRef picks[SCL_MAX_LANES];
    unsigned part = transposer->part;
    for (unsigned k = 0; k < transposer->lanes; k++) {
        unsigned at = joins ? row * part + k % part : k % part * count + row;
        unsigned source = joins ? at % count : at / part, lane = joins ? at / count : at % part;
        picks[k] = scl_emit_i32(transposer->unit, source * transposer->lanes + k / part * part + lane);
    }
    return count == 1 ? all
                      : LLVMBuildShuffleVector(transposer->unit->builder, all, LLVMGetPoison(LLVMTypeOf(all)),
                                               LLVMConstVector(picks, transposer->lanes), "");
}

/* Sends the fields of the `count` vectors in `rows` to fields[0], fields[step], ... */
static void split_rows(const struct transposer *transposer, const LLVMValueRef *rows, unsigned count,
                       LLVMValueRef *fields, size_t step)
{
    if (count % 2) {
        LLVMValueRef all = scl_emit_concatenate(transposer->unit, rows, count);
        for (unsigned i = 0; i < count; i++)
            fields[i * step] = transpose_row(transposer, all, count, i, false);
        return;
    }
    for (unsigned odd = 0; odd < 2; odd++) {
        LLVMValueRef halves[SCL_MAX_FIELDS];
        unsigned place[SCL_MAX_LANES];
        for (unsigned k = 0; k < transposer->part; k++)
            place[k] = 2 * k + odd;
        for (size_t i = 0; i < count / 2; i++)
            halves[i] = pick(transposer, rows[2 * i], rows[2 * i + 1], place);
        split_rows(transposer, halves, count / 2, fields + odd * step, 2 * step);
    }
}

/* Three-byte pixels go through a word each, which takes one shuffle for all of their fields. */
static bool are_byte_triples(LLVMValueRef vector, unsigned count)
{
    LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(vector));
    return count == 3 && element == LLVMInt8TypeInContext(LLVMGetTypeContext(element));
}

/* Copies each run of `from` bytes to a run of `to`. Any further bytes repeat the last. */
static LLVMValueRef respace(struct scl_widener *widener, LLVMValueRef bytes, unsigned from, unsigned to)
{
    LLVMValueRef picks[4 * SCL_MAX_LANES];
    for (unsigned i = 0; i < to * widener->lanes; i++)
        picks[i] = scl_emit_i32(widener->unit, i / to * from + MIN(i % to, from - 1));
    return LLVMBuildShuffleVector(widener->builder, bytes, LLVMGetPoison(LLVMTypeOf(bytes)),
                                  LLVMConstVector(picks, to * widener->lanes), "");
}

static void split_triples(struct scl_widener *widener, LLVMValueRef memory, LLVMValueRef *fields)
{
    LLVMValueRef bytes = respace(widener, LLVMBuildFreeze(widener->builder, memory, ""), 3, 4), all[4];
    scl_widen_split_words(
        widener,
        LLVMBuildBitCast(widener->builder, bytes, scl_widen_type(widener, scl_emit_int_type(widener->unit, 32)), ""), 4,
        all);
    for (unsigned i = 0; i < 3; i++)
        fields[i] = all[i];
}

static LLVMValueRef join_triples(struct scl_widener *widener, const LLVMValueRef *fields)
{
    const LLVMValueRef all[] = {fields[0], fields[1], fields[2], LLVMConstNull(LLVMTypeOf(fields[0]))};
    LLVMTypeRef bytes = LLVMVectorType(scl_emit_int_type(widener->unit, 8), 4 * widener->lanes);
    return respace(widener, LLVMBuildBitCast(widener->builder, scl_widen_join_words(widener, all, 4), bytes, ""), 4, 3);
}

/* Shifts are cheaper than the shuffles of narrow fields, and often merge with the conversions next to them. */
static void split_by_shifts(struct scl_unit *unit, LLVMValueRef words, unsigned count, LLVMValueRef *fields)
{
    LLVMTypeRef type = LLVMTypeOf(words);
    unsigned bits = LLVMGetIntTypeWidth(LLVMGetElementType(type)) / count;
    for (unsigned i = 0; i < count; i++)
        fields[i] = LLVMBuildTrunc(unit->builder,
                                   LLVMBuildLShr(unit->builder, words, scl_emit_integer(type, (int64_t)i * bits), ""),
                                   LLVMVectorType(scl_emit_int_type(unit, bits), LLVMGetVectorSize(type)), "");
}

static LLVMTypeRef word_type(struct scl_unit *unit, LLVMTypeRef field, unsigned count)
{
    return LLVMVectorType(scl_emit_int_type(unit, count * LLVMGetIntTypeWidth(LLVMGetElementType(field))),
                          LLVMGetVectorSize(field));
}

static LLVMValueRef join_by_shifts(struct scl_unit *unit, const LLVMValueRef *fields, unsigned count)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = word_type(unit, LLVMTypeOf(fields[0]), count);
    int64_t bits = LLVMGetIntTypeWidth(LLVMGetElementType(type)) / count;
    LLVMValueRef words = LLVMConstNull(type);
    for (unsigned i = 0; i < count; i++) {
        /* One unset field must not spoil the others. */
        LLVMValueRef field = LLVMBuildZExt(builder, LLVMBuildFreeze(builder, fields[i], ""), type, "");
        words = LLVMBuildOr(builder, LLVMBuildShl(builder, field, scl_emit_integer(type, i * bits), ""), words, "");
    }
    return words;
}

/* Whether `count` fields of this vector's elements are narrow, and fill a word. */
static bool fill_word(LLVMValueRef vector, unsigned count)
{
    LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(vector));
    unsigned bits = LLVMGetTypeKind(element) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(element) : 0;
    return (bits == 8 || bits == 16) && (count == 2 || count == 4);
}

static void split(const struct scl_lowering *lowering, LLVMValueRef memory, unsigned count, LLVMValueRef *fields)
{
    struct transposer transposer = begin(lowering, memory, LLVMGetVectorSize(LLVMTypeOf(memory)) / count, count);
    unsigned part = transposer.part, parts = transposer.lanes / part;
    LLVMValueRef rows[SCL_MAX_FIELDS], pieces[2];
    for (unsigned i = 0; i < count; i++) {
        for (unsigned p = 0; p < parts; p++)
            pieces[p] = scl_emit_slice(lowering->unit, memory, part, (p * count + i) * part, 1);
        rows[i] = scl_emit_concatenate(lowering->unit, pieces, parts);
    }
    split_rows(&transposer, rows, count, fields, 1);
}

/* The inverse of split_rows. */
static void join_rows(const struct transposer *transposer, const LLVMValueRef *fields, unsigned count, size_t step,
                      LLVMValueRef *rows)
{
    if (count % 2) {
        for (unsigned i = 0; i < count; i++)
            rows[i] = fields[i * step];
        LLVMValueRef all = scl_emit_concatenate(transposer->unit, rows, count);
        for (unsigned i = 0; i < count; i++)
            rows[i] = transpose_row(transposer, all, count, i, true);
        return;
    }
    LLVMValueRef even[SCL_MAX_FIELDS] = {0}, odd[SCL_MAX_FIELDS] = {0};
    join_rows(transposer, fields, count / 2, 2 * step, even);
    join_rows(transposer, fields + step, count / 2, 2 * step, odd);
    for (unsigned i = 0; i < count; i++) {
        unsigned place[SCL_MAX_LANES];
        for (unsigned k = 0, at = i % 2 * transposer->part; k < transposer->part; k++, at++)
            place[k] = at % 2 * transposer->part + at / 2;
        rows[i] = pick(transposer, even[i / 2], odd[i / 2], place);
    }
}

static LLVMValueRef join(const struct scl_lowering *lowering, const LLVMValueRef *fields, unsigned count)
{
    struct transposer transposer = begin(lowering, fields[0], LLVMGetVectorSize(LLVMTypeOf(fields[0])), count);
    unsigned part = transposer.part, parts = transposer.lanes / part;
    LLVMValueRef rows[SCL_MAX_FIELDS], pieces[2 * SCL_MAX_FIELDS];
    join_rows(&transposer, fields, count, 1, rows);
    for (unsigned i = 0; i < parts * count; i++)
        pieces[i] = scl_emit_slice(lowering->unit, rows[i % count], part, i / count * part, 1);
    return scl_emit_concatenate(lowering->unit, pieces, parts * count);
}

static LLVMValueRef mark(struct scl_unit *unit, const char *prefix, LLVMTypeRef result, LLVMValueRef *arguments,
                         unsigned count)
{
    static const char *const attributes[] = {"memory", "nounwind", "willreturn"};
    LLVMTypeRef element = LLVMGetElementType(result);
    const char *name = scl_unit_format(
        unit, "%s%u.%u.%c%u", prefix, LLVMGetVectorSize(result), LLVMGetVectorSize(LLVMTypeOf(arguments[0])),
        LLVMGetTypeKind(element) == LLVMIntegerTypeKind ? 'i' : 'f', (unsigned)scl_inspect_bytes(unit, element));
    LLVMValueRef call = scl_emit_named(unit, name, result, arguments, count);
    for (size_t i = 0; i < SCL_COUNT(attributes); i++)
        scl_attribute_add(unit, scl_inspect_callee(call), SCL_ON_FUNCTION, attributes[i], 0);
    return call;
}

LLVMValueRef scl_transpose_mark_field(struct scl_unit *unit, LLVMValueRef records, unsigned count, unsigned field)
{
    LLVMTypeRef type = LLVMTypeOf(records);
    return mark(unit, SCL_FIELD_MARK, LLVMVectorType(LLVMGetElementType(type), LLVMGetVectorSize(type) / count),
                (LLVMValueRef[]){records, scl_emit_i32(unit, field)}, 2);
}

LLVMValueRef scl_transpose_mark_records(struct scl_unit *unit, const LLVMValueRef *fields, unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(fields[0]);
    return mark(unit, SCL_RECORDS_MARK, LLVMVectorType(LLVMGetElementType(type), LLVMGetVectorSize(type) * count),
                (LLVMValueRef *)fields, count);
}

/* A field that does not matter may be poison, which must not spoil the others. */
static LLVMValueRef as_words(struct scl_unit *unit, LLVMValueRef records, LLVMTypeRef type)
{
    if (LLVMIsABitCastInst(records) && LLVMTypeOf(LLVMGetOperand(records, 0)) == type)
        return LLVMGetOperand(records, 0);
    return LLVMBuildBitCast(unit->builder, LLVMBuildFreeze(unit->builder, records, ""), type, "");
}

/* Each field gets all the shuffles. Later passes merge those that are equal, and drop the rest. */
void scl_transpose_lower_marks(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    LLVMValueRef fields[SCL_PACK_FIELDS] = {0};
    struct scl_values calls = scl_inspect_calls(unit, SCL_FIELD_MARK);
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i], records = LLVMGetOperand(call, 0);
        LLVMPositionBuilderBefore(unit->builder, call);
        unsigned count = LLVMGetVectorSize(LLVMTypeOf(records)) / LLVMGetVectorSize(LLVMTypeOf(call));
        if (fill_word(records, count))
            split_by_shifts(unit, as_words(unit, records, word_type(unit, LLVMTypeOf(call), count)), count, fields);
        else
            split(lowering, records, count, fields);
        scl_emit_replace(call, fields[LLVMConstIntGetZExtValue(LLVMGetOperand(call, 1))]);
    }
    calls = scl_inspect_calls(unit, SCL_RECORDS_MARK);
    for (unsigned i = 0; i < calls.count; i++) {
        unsigned count = LLVMGetNumArgOperands(calls.items[i]);
        for (unsigned field = 0; field < count; field++)
            fields[field] = LLVMGetOperand(calls.items[i], field);
        LLVMPositionBuilderBefore(unit->builder, calls.items[i]);
        LLVMValueRef records =
            fill_word(fields[0], count) ? join_by_shifts(unit, fields, count) : join(lowering, fields, count);
        scl_emit_replace(calls.items[i], LLVMBuildBitCast(unit->builder, records, LLVMTypeOf(calls.items[i]), ""));
    }
}

/* Whether the shuffles wait for packing.c, which may do without them. */
static bool is_marked(const struct scl_widener *widener, LLVMValueRef vector, unsigned count)
{
    LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(vector));
    return widener->lowering->variant->flags & SCL_VARIANT_OPTIMISED && count > 1 && count <= SCL_PACK_FIELDS &&
           widener->lanes > 1 && LLVMGetTypeKind(element) != LLVMPointerTypeKind &&
           (scl_inspect_bytes(widener->unit, element) == 4 || scl_inspect_bytes(widener->unit, element) == 8) &&
           (LLVMGetTypeKind(element) != LLVMIntegerTypeKind || LLVMGetIntTypeWidth(element) % 32 == 0);
}

void scl_widen_split_fields(struct scl_widener *widener, LLVMValueRef memory, unsigned count, LLVMValueRef *fields)
{
    if (are_byte_triples(memory, count))
        split_triples(widener, memory, fields);
    else if (!is_marked(widener, memory, count))
        split(widener->lowering, memory, count, fields);
    else
        for (unsigned i = 0; i < count; i++)
            fields[i] = scl_transpose_mark_field(widener->unit, memory, count, i);
}

LLVMValueRef scl_widen_join_fields(struct scl_widener *widener, const LLVMValueRef *fields, unsigned count)
{
    if (are_byte_triples(fields[0], count))
        return join_triples(widener, fields);
    return is_marked(widener, fields[0], count) ? scl_transpose_mark_records(widener->unit, fields, count)
                                                : join(widener->lowering, fields, count);
}

static bool words_are_marked(const struct scl_widener *widener, unsigned word_bits)
{
    return widener->lowering->variant->flags & SCL_VARIANT_OPTIMISED && widener->lanes > 1 && word_bits <= 32;
}

void scl_widen_split_words(struct scl_widener *widener, LLVMValueRef words, unsigned count, LLVMValueRef *fields)
{
    unsigned word_bits = LLVMGetIntTypeWidth(LLVMGetElementType(LLVMTypeOf(words)));
    if (!words_are_marked(widener, word_bits)) {
        split_by_shifts(widener->unit, words, count, fields);
        return;
    }
    LLVMTypeRef type = LLVMVectorType(scl_emit_int_type(widener->unit, word_bits / count), count * widener->lanes);
    LLVMValueRef records = LLVMBuildBitCast(widener->builder, words, type, "");
    for (unsigned i = 0; i < count; i++)
        fields[i] = scl_transpose_mark_field(widener->unit, records, count, i);
}

LLVMValueRef scl_widen_join_words(struct scl_widener *widener, const LLVMValueRef *fields, unsigned count)
{
    LLVMTypeRef type = word_type(widener->unit, LLVMTypeOf(fields[0]), count);
    if (!words_are_marked(widener, LLVMGetIntTypeWidth(LLVMGetElementType(type))))
        return join_by_shifts(widener->unit, fields, count);
    return as_words(widener->unit, scl_transpose_mark_records(widener->unit, fields, count), type);
}
