/* Emits look-ups. An index that is out of bounds reads some other element, and writes none. */
#include "compiler/vector/plan/lookups.h"

#include "compiler/vector/widen/widener.h"

#include <sys/param.h>

enum { WORD_BYTES = 4 };

/* Each lane's distance in bytes from the start of what it can reach. 32 bits hold it. */
static LLVMValueRef emit_offsets(struct scl_widener *widener, const struct scl_lookup *lookup, unsigned vector)
{
    LLVMBuilderRef builder = widener->builder;
    LLVMTypeRef type = scl_widen_type(widener, scl_emit_int_type(widener->unit, 32));
    LLVMValueRef sum = scl_emit_integer(type, lookup->address.offset_bytes - (int64_t)lookup->start_bytes);
    for (unsigned i = 0; i < lookup->address.term_count; i++) {
        struct scl_address_term term = lookup->address.terms[i];
        LLVMValueRef index =
            LLVMBuildIntCast2(builder, scl_widen_vector(widener, term.value, vector), type, term.is_signed, "");
        index = LLVMBuildMul(builder, LLVMBuildFreeze(builder, index, ""),
                             scl_emit_integer(type, (int64_t)term.scale_bytes), "");
        sum = LLVMBuildAdd(builder, index, sum, "");
    }
    return sum;
}

/* Chooses the candidate whose `step_bytes` each lane's offset lies in, by a tree with one test for each level. */
static LLVMValueRef choose(struct scl_unit *unit, LLVMValueRef *candidates, unsigned count, LLVMValueRef offsets,
                           uint64_t step_bytes)
{
    for (; count > 1; count = (count + 1) / 2, step_bytes *= 2) {
        LLVMValueRef bit =
            LLVMBuildAnd(unit->builder, offsets, scl_emit_integer(LLVMTypeOf(offsets), (int64_t)step_bytes), "");
        LLVMValueRef is_odd = LLVMBuildIsNotNull(unit->builder, bit, "");
        for (unsigned i = 0; i < count; i += 2)
            candidates[i / 2] = i + 1 < count
                                    ? LLVMBuildSelect(unit->builder, is_odd, candidates[i + 1], candidates[i], "")
                                    : candidates[i];
    }
    return candidates[0];
}

/* One register's worth of the table, as words. Past its end there is anything. */
static LLVMValueRef load_words(struct scl_widener *widener, const struct scl_lookup *lookup, uint64_t at)
{
    struct scl_unit *unit = widener->unit;
    unsigned bytes = widener->lowering->target.vector_bits / 8;
    LLVMTypeRef words = LLVMVectorType(scl_emit_int_type(unit, 32), bytes / WORD_BYTES);
    if (at >= lookup->bytes)
        return LLVMConstNull(words);
    LLVMValueRef pointer = scl_emit_offset(unit, scl_widen_form(widener, lookup->address.root, 0).base,
                                           scl_emit_i64(unit, (int64_t)(lookup->start_bytes + at)));
    LLVMValueRef part = scl_emit_load(
        unit, LLVMVectorType(scl_emit_int_type(unit, 8), (unsigned)MIN(bytes, lookup->bytes - at)), pointer, 1);
    /* Other gangs may be writing the elements that no lane wants, so this is no value that the whole group agrees on.
     */
    LLVMSetVolatile(part, !LLVMIsConstant(lookup->address.root));
    part = LLVMBuildFreeze(unit->builder, scl_emit_slice(unit, part, bytes, 0, 1), "");
    return LLVMBuildBitCast(unit->builder, part, words, "");
}

/* `offsets` fills one register. Returns the words that they lie in. */
static LLVMValueRef permute(struct scl_widener *widener, const struct scl_lookup *lookup, LLVMValueRef offsets)
{
    struct scl_unit *unit = widener->unit;
    const struct scl_target *target = &widener->lowering->target;
    uint64_t vector_bytes = target->vector_bits / 8, step_bytes = vector_bytes * target->permute.vectors;
    unsigned count = (unsigned)howmany(lookup->bytes, step_bytes);
    LLVMValueRef *candidates = SCL_NEW(unit, LLVMValueRef, count);
    LLVMValueRef indices = LLVMBuildLShr(unit->builder, offsets, scl_emit_integer(LLVMTypeOf(offsets), 2), "");
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef arguments[] = {load_words(widener, lookup, i * step_bytes), indices, NULL};
        if (target->permute.vectors == 2)
            arguments[2] = load_words(widener, lookup, i * step_bytes + vector_bytes);
        candidates[i] =
            scl_emit_named(unit, target->permute.name, LLVMTypeOf(offsets), arguments, 1 + target->permute.vectors);
    }
    return choose(unit, candidates, count, offsets, step_bytes);
}

static LLVMValueRef read_table(struct scl_widener *widener, const struct scl_lookup *lookup, LLVMValueRef offsets,
                               LLVMTypeRef element)
{
    struct scl_unit *unit = widener->unit;
    LLVMBuilderRef builder = widener->builder;
    unsigned step = widener->lowering->target.vector_bits / 32, count = howmany(widener->lanes, step);
    LLVMValueRef *pieces = SCL_NEW(unit, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        pieces[i] = permute(widener, lookup,
                            step == widener->lanes
                                ? offsets
                                : LLVMBuildFreeze(builder, scl_emit_slice(unit, offsets, step, i * step, 1), ""));
    LLVMValueRef words = scl_emit_slice(unit, scl_emit_concatenate(unit, pieces, count), widener->lanes, 0, 1);
    if (lookup->element_bytes < WORD_BYTES) {
        LLVMTypeRef type = LLVMTypeOf(offsets);
        LLVMValueRef within = LLVMBuildAnd(builder, offsets, scl_emit_integer(type, WORD_BYTES - 1), "");
        words = LLVMBuildLShr(builder, words, LLVMBuildShl(builder, within, scl_emit_integer(type, 3), ""), "");
        words = LLVMBuildTrunc(builder, words,
                               scl_widen_type(widener, scl_emit_int_type(unit, 8 * lookup->element_bytes)), "");
    }
    return LLVMBuildBitCast(builder, words, scl_widen_type(widener, element), "");
}

static LLVMValueRef row_address(struct scl_widener *widener, const struct scl_lookup *lookup, unsigned row,
                                unsigned vector)
{
    uint64_t at = row * lookup->row_bytes + (uint64_t)vector * widener->lanes * lookup->element_bytes;
    return scl_emit_offset(widener->unit, scl_widen_form(widener, lookup->address.root, 0).base,
                           scl_emit_i64(widener->unit, (int64_t)at));
}

static LLVMValueRef read_rows(struct scl_widener *widener, const struct scl_lookup *lookup, LLVMValueRef offsets,
                              LLVMTypeRef element, unsigned vector)
{
    unsigned count = (unsigned)lookup->row_count;
    LLVMValueRef *rows = SCL_NEW(widener->unit, LLVMValueRef, count);
    for (unsigned row = 0; row < count; row++)
        rows[row] = scl_emit_load(widener->unit, scl_widen_type(widener, element),
                                  row_address(widener, lookup, row, vector), lookup->element_bytes);
    return choose(widener->unit, rows, count, offsets, lookup->row_bytes);
}

/* Each row is stored whole, so that the CPU can forward it to the next load, and LLVM can keep it in a register. */
static void write_rows(struct scl_widener *widener, const struct scl_lookup *lookup, LLVMValueRef offsets,
                       LLVMValueRef store, unsigned vector)
{
    struct scl_unit *unit = widener->unit;
    LLVMValueRef values = scl_widen_vector(widener, LLVMGetOperand(store, 0), vector);
    offsets = scl_widen_blend(widener, scl_widen_mask_for(widener, store, vector), offsets,
                              LLVMConstAllOnes(LLVMTypeOf(offsets)));
    for (unsigned row = 0; row < lookup->row_count; row++) {
        LLVMValueRef address = row_address(widener, lookup, row, vector);
        LLVMValueRef start = scl_emit_integer(LLVMTypeOf(offsets), (int64_t)(row * lookup->row_bytes));
        LLVMValueRef is_here = LLVMBuildICmp(widener->builder, LLVMIntEQ, offsets, start, "");
        LLVMValueRef old = scl_emit_load(unit, LLVMTypeOf(values), address, lookup->element_bytes);
        scl_emit_store(unit, scl_widen_blend(widener, is_here, values, old), address, lookup->element_bytes);
    }
}

void scl_widen_lookup(struct scl_widener *widener, LLVMValueRef access)
{
    struct scl_lookup lookup;
    scl_lookup_plan(widener->body, access, &lookup);
    for (unsigned vector = 0; vector < scl_widen_form_count(widener, access); vector++) {
        LLVMValueRef offsets = emit_offsets(widener, &lookup, vector);
        if (LLVMIsAStoreInst(access))
            write_rows(widener, &lookup, offsets, access, vector);
        else
            scl_widen_define(widener, access)[vector].wide =
                lookup.row_bytes ? read_rows(widener, &lookup, offsets, LLVMTypeOf(access), vector)
                                 : read_table(widener, &lookup, offsets, LLVMTypeOf(access));
    }
}
