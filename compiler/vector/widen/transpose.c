/* Shuffles between the order of memory, where each lane's fields lie together, and a vector for each field.
 *
 * Halving the number of fields in each round takes n log n two-source shuffles. LLVM would find n * n.
 */
#include "compiler/vector/widen/widener.h"

static LLVMValueRef pick(struct scl_widener *widener, LLVMValueRef a, LLVMValueRef b, const LLVMValueRef *picks)
{
    return LLVMBuildShuffleVector(widener->builder, a, b, LLVMConstVector((LLVMValueRef *)picks, widener->lanes), "");
}

/* Sends the fields of the `count` vectors in `rows` to fields[0], fields[step], ... */
static void split_rows(struct scl_widener *widener, const LLVMValueRef *rows, unsigned count, LLVMValueRef *fields,
                       size_t step)
{
    struct scl_unit *unit = widener->unit;
    if (count % 2) {
        LLVMValueRef all = scl_emit_concatenate(unit, rows, count);
        for (unsigned i = 0; i < count; i++)
            fields[i * step] = scl_emit_slice(unit, all, widener->lanes, i, count);
        return;
    }
    for (unsigned odd = 0; odd < 2; odd++) {
        LLVMValueRef *halves = SCL_NEW(unit, LLVMValueRef, count / 2);
        LLVMValueRef picks = scl_emit_ramp(unit, scl_emit_int_type(unit, 32), widener->lanes, odd, 2);
        for (size_t i = 0; i < count / 2; i++)
            halves[i] = LLVMBuildShuffleVector(widener->builder, rows[2 * i], rows[2 * i + 1], picks, "");
        split_rows(widener, halves, count / 2, fields + odd * step, 2 * step);
    }
}

void scl_widen_split_fields(struct scl_widener *widener, LLVMValueRef memory, unsigned count, LLVMValueRef *fields)
{
    LLVMValueRef *rows = SCL_NEW(widener->unit, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        rows[i] = scl_emit_slice(widener->unit, memory, widener->lanes, i * widener->lanes, 1);
    split_rows(widener, rows, count, fields, 1);
}

/* The inverse of split_rows. */
static LLVMValueRef *join_rows(struct scl_widener *widener, const LLVMValueRef *fields, unsigned count, size_t step)
{
    struct scl_unit *unit = widener->unit;
    unsigned lanes = widener->lanes;
    LLVMValueRef *rows = SCL_NEW(unit, LLVMValueRef, count), *picks = SCL_NEW(unit, LLVMValueRef, lanes);
    if (count % 2) {
        for (unsigned i = 0; i < count; i++)
            rows[i] = fields[i * step];
        LLVMValueRef all = scl_emit_concatenate(unit, rows, count);
        for (unsigned i = 0; i < count; i++) {
            for (unsigned k = 0, at = i * lanes; k < lanes; k++, at++)
                picks[k] = scl_emit_i32(unit, at % count * lanes + at / count);
            rows[i] = count == 1 ? all : pick(widener, all, LLVMGetPoison(LLVMTypeOf(all)), picks);
        }
        return rows;
    }
    const LLVMValueRef *even = join_rows(widener, fields, count / 2, 2 * step);
    const LLVMValueRef *odd = join_rows(widener, fields + step, count / 2, 2 * step);
    for (unsigned i = 0; i < count; i++) {
        for (unsigned k = 0, at = i % 2 * lanes; k < lanes; k++, at++)
            picks[k] = scl_emit_i32(unit, at % 2 * lanes + at / 2);
        rows[i] = pick(widener, even[i / 2], odd[i / 2], picks);
    }
    return rows;
}

LLVMValueRef scl_widen_join_fields(struct scl_widener *widener, const LLVMValueRef *fields, unsigned count)
{
    return scl_emit_concatenate(widener->unit, join_rows(widener, fields, count, 1), count);
}
