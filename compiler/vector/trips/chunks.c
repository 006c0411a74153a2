/* Makes a loop compute its slice a chunk ahead, and read the results from buffers.
 *
 * A bit stands for each of the chunk's trips that is still to run. If the slice has a filter, idle trips get none, and
 * the loop jumps over them without a branch to mispredict. The chunk's last trip always runs, as it may end the loop.
 */
#include "compiler/vector/trips/slice.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"

struct feeder {
    struct scl_lowering *lowering;
    struct scl_unit *unit;
    const struct scl_slice *slice;
    struct scl_gang gang;

    /* Variables. */
    LLVMValueRef pending;    /* The bits, as an i32. */
    LLVMValueRef back_edges; /* That the loop will take from the next chunk's first trip on. */
    LLVMValueRef *starts;    /* For each recurrence with a step, its value on the chunk's first trip. */
    LLVMValueRef *buffers;   /* For each result: for each of its components, the value on each trip. */
};

static LLVMTypeRef stored_type(const struct scl_unit *unit, LLVMValueRef result)
{
    LLVMTypeRef type = LLVMTypeOf(result);
    type = scl_inspect_is_scalar(type) ? type : LLVMGetElementType(type);
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return type;
    return scl_emit_int_type(unit, LLVMGetIntTypeWidth(type) < 32 ? 32 : 8 * (unsigned)scl_inspect_bytes(unit, type));
}

static unsigned component_count(LLVMValueRef result)
{
    return scl_inspect_is(result, LLVMVectorTypeKind) ? LLVMGetVectorSize(LLVMTypeOf(result)) : 1;
}

static LLVMValueRef slot(const struct feeder *feeder, unsigned result, unsigned component, LLVMValueRef trip)
{
    LLVMValueRef indices[] = {scl_emit_i32(feeder->unit, 0), scl_emit_i32(feeder->unit, component), trip};
    return LLVMBuildInBoundsGEP2(feeder->unit->builder, LLVMGetAllocatedType(feeder->buffers[result]),
                                 feeder->buffers[result], indices, SCL_COUNT(indices), "");
}

static void add_variables(struct feeder *feeder, LLVMValueRef back_edges)
{
    struct scl_unit *unit = feeder->unit;
    const struct scl_slice *slice = feeder->slice;
    feeder->pending = scl_emit_variable(unit, scl_emit_int_type(unit, SCL_CHUNK_TRIPS));
    feeder->back_edges = scl_emit_variable(unit, LLVMTypeOf(back_edges));
    LLVMBuildStore(unit->builder, scl_emit_i32(unit, 0), feeder->pending);
    LLVMBuildStore(unit->builder, back_edges, feeder->back_edges);
    feeder->starts = SCL_NEW(unit, LLVMValueRef, slice->recurrence_count);
    for (unsigned r = 0; r < slice->recurrence_count; r++)
        feeder->starts[r] = scl_emit_variable(unit, LLVMTypeOf(slice->recurrences[r].phi));
    feeder->buffers = SCL_NEW(unit, LLVMValueRef, slice->results.count);
    for (unsigned i = 0; i < slice->results.count; i++) {
        LLVMTypeRef trips = LLVMArrayType2(stored_type(unit, slice->results.items[i]), SCL_CHUNK_TRIPS);
        feeder->buffers[i] = scl_emit_variable(unit, LLVMArrayType2(trips, component_count(slice->results.items[i])));
        LLVMSetAlignment(feeder->buffers[i], SCL_CACHE_LINE_BYTES);
    }
}

static LLVMValueRef current(const struct scl_map *values, LLVMValueRef value)
{
    LLVMValueRef copy = scl_map_get(values, value);
    return copy ? copy : value;
}

/* Steps the recurrences through the chunk. Returns each one's vectors. What the slice does not use is dead code. */
static LLVMValueRef *run_ahead(const struct feeder *feeder)
{
    struct scl_unit *unit = feeder->unit;
    const struct scl_slice *slice = feeder->slice;
    const struct scl_recurrence *recurrences = slice->recurrences;
    unsigned lanes = feeder->gang.lanes, count = slice->recurrence_count;
    LLVMValueRef *vectors = SCL_NEW(unit, LLVMValueRef, (size_t)count * feeder->gang.interleave);
    LLVMValueRef *nexts = SCL_NEW(unit, LLVMValueRef, count);
    struct scl_map values = {0};
    for (unsigned trip = 0; trip < SCL_CHUNK_TRIPS; trip++) {
        for (unsigned r = 0; r < count; r++) {
            LLVMValueRef *vector = &vectors[r * feeder->gang.interleave + trip / lanes];
            *vector = LLVMBuildInsertElement(
                unit->builder, *vector ? *vector : LLVMGetPoison(LLVMVectorType(LLVMTypeOf(recurrences[r].phi), lanes)),
                current(&values, recurrences[r].phi), scl_emit_i32(unit, trip % lanes), "");
        }
        for (unsigned i = 0; i < slice->advancing.count; i++) {
            LLVMValueRef copy = scl_emit_clone(unit, slice->advancing.items[i]);
            for (unsigned j = 0; j < (unsigned)LLVMGetNumOperands(copy); j++)
                LLVMSetOperand(copy, j, current(&values, LLVMGetOperand(copy, j)));
            scl_ir_drop_assumptions(copy);
            scl_map_set(unit, &values, slice->advancing.items[i], copy);
        }
        for (unsigned r = 0; r < count; r++)
            nexts[r] = current(&values, recurrences[r].next);
        for (unsigned r = 0; r < count; r++)
            scl_map_set(unit, &values, recurrences[r].phi, nexts[r]);
    }
    return vectors;
}

static LLVMValueRef call_slice(const struct feeder *feeder, LLVMValueRef widened, LLVMValueRef last_trip)
{
    struct scl_unit *unit = feeder->unit;
    const struct scl_slice *slice = feeder->slice;
    struct scl_values arguments = {0};
    for (unsigned i = 0; i < SCL_ITEM_ARGUMENTS; i++)
        scl_values_add(unit, &arguments,
                       i == SCL_ITEM_LANE ? scl_emit_i32(unit, 0) : LLVMGetParam(feeder->lowering->item, i));
    scl_values_add(unit, &arguments, last_trip);
    for (unsigned i = 0; i < slice->inputs.count; i++)
        scl_values_add(unit, &arguments, slice->inputs.items[i]);
    const LLVMValueRef *vectors = run_ahead(feeder);
    for (unsigned r = 0; r < slice->recurrence_count; r++) {
        const struct scl_recurrence *recurrence = &slice->recurrences[r];
        LLVMBuildStore(unit->builder, recurrence->phi, feeder->starts[r]);
        for (unsigned vector = 0; vector < (recurrence->step ? 1 : feeder->gang.interleave); vector++)
            scl_values_add(unit, &arguments,
                           recurrence->step ? recurrence->phi : vectors[r * feeder->gang.interleave + vector]);
    }
    return scl_emit_call(unit, widened, arguments.items);
}

/* Returns a bit for each trip that is not idle. Those past the chunk's last trip mean nothing. */
static LLVMValueRef store_results(const struct feeder *feeder, LLVMValueRef call)
{
    struct scl_unit *unit = feeder->unit;
    LLVMBuilderRef builder = unit->builder;
    const struct scl_slice *slice = feeder->slice;
    LLVMValueRef filters[SCL_MAX_INTERLEAVE];
    for (unsigned vector = 0; vector < feeder->gang.interleave; vector++)
        for (unsigned i = 0; i < slice->results.count; i++) {
            LLVMValueRef result = slice->results.items[i];
            LLVMValueRef wide = LLVMBuildExtractValue(builder, LLVMBuildExtractValue(builder, call, vector, ""), i, "");
            if (result == slice->filter) {
                filters[vector] = LLVMBuildFreeze(builder, wide, "");
                continue;
            }
            for (unsigned c = 0; c < component_count(result); c++) {
                LLVMValueRef part =
                    scl_inspect_is(result, LLVMVectorTypeKind) ? LLVMBuildExtractValue(builder, wide, c, "") : wide;
                part = LLVMBuildZExtOrBitCast(builder, part,
                                              LLVMVectorType(stored_type(unit, result), feeder->gang.lanes), "");
                scl_emit_store(unit, part, slot(feeder, i, c, scl_emit_i32(unit, (int64_t)vector * feeder->gang.lanes)),
                               feeder->gang.lanes * (unsigned)sizeof(uint16_t));
            }
        }
    if (!slice->filter)
        return scl_emit_i32(unit, -1);
    LLVMValueRef bits = LLVMBuildBitCast(builder, scl_emit_concatenate(unit, filters, feeder->gang.interleave),
                                         LLVMGetAllocatedType(feeder->pending), "");
    return slice->idle_when ? LLVMBuildNot(builder, bits, "") : bits;
}

/* `busy` receives the bits of the trips that are not idle. */
static void begin_chunk(const struct feeder *feeder, LLVMValueRef widened, LLVMValueRef busy)
{
    struct scl_unit *unit = feeder->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef left = scl_emit_read(unit, feeder->back_edges), one = scl_emit_i32(unit, 1);
    LLVMBuildStore(builder, LLVMBuildSub(builder, left, scl_emit_i64(unit, SCL_CHUNK_TRIPS), ""), feeder->back_edges);
    LLVMValueRef last =
        LLVMBuildTrunc(builder, scl_emit_binary(unit, "llvm.umin", left, scl_emit_i64(unit, SCL_CHUNK_TRIPS - 1)),
                       LLVMTypeOf(one), "");
    LLVMValueRef call = call_slice(feeder, widened, last), bits = store_results(feeder, call);
    LLVMValueRef last_bit = LLVMBuildShl(builder, one, last, "");
    LLVMBuildStore(builder, bits, busy);
    bits = LLVMBuildAnd(builder, bits, LLVMBuildSub(builder, last_bit, one, ""), "");
    LLVMBuildStore(builder, LLVMBuildOr(builder, bits, last_bit, ""), feeder->pending);
}

/* Takes the lowest of the pending trips, and returns its number. */
static LLVMValueRef take_trip(const struct feeder *feeder)
{
    struct scl_unit *unit = feeder->unit;
    LLVMValueRef pending = scl_emit_read(unit, feeder->pending);
    LLVMValueRef lower = LLVMBuildSub(unit->builder, pending, scl_emit_i32(unit, 1), "");
    LLVMBuildStore(unit->builder, LLVMBuildAnd(unit->builder, pending, lower, ""), feeder->pending);
    return scl_emit_lowest_bit(unit, pending);
}

static LLVMValueRef load_result(const struct feeder *feeder, unsigned index, LLVMValueRef trip)
{
    struct scl_unit *unit = feeder->unit;
    LLVMValueRef result = feeder->slice->results.items[index], loaded = LLVMGetPoison(LLVMTypeOf(result));
    bool is_vector = scl_inspect_is(result, LLVMVectorTypeKind);
    for (unsigned c = 0; c < component_count(result); c++) {
        LLVMValueRef part = LLVMBuildLoad2(unit->builder, stored_type(unit, result), slot(feeder, index, c, trip), "");
        part = LLVMBuildTruncOrBitCast(unit->builder, part,
                                       is_vector ? LLVMGetElementType(LLVMTypeOf(result)) : LLVMTypeOf(result), "");
        loaded = is_vector ? LLVMBuildInsertElement(unit->builder, loaded, part, scl_emit_i32(unit, c), "") : part;
    }
    return loaded;
}

void scl_slice_feed_loop(struct scl_lowering *lowering, const struct scl_slice *slice, LLVMValueRef widened,
                         struct scl_gang gang, LLVMValueRef back_edges)
{
    struct scl_unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    const struct scl_block *header = &slice->cfg->blocks[slice->header];
    struct feeder feeder = {.lowering = lowering, .unit = unit, .slice = slice, .gang = gang};
    struct scl_values *users = SCL_NEW(unit, struct scl_values, slice->recurrence_count);
    for (unsigned r = 0; slice->filter && r < slice->recurrence_count; r++)
        users[r] = scl_inspect_users(unit, slice->recurrences[r].phi);
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(slice->cfg->blocks[header->parent].ref));
    add_variables(&feeder, back_edges);
    LLVMValueRef busy = scl_emit_variable(unit, LLVMGetAllocatedType(feeder.pending));

    LLVMValueRef first = scl_inspect_after_phis(LLVMGetFirstInstruction(header->ref));
    LLVMBasicBlockRef body = scl_emit_split_before(unit, first), chunk = scl_emit_block(unit, "chunk");
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, scl_emit_read(unit, feeder.pending), ""), chunk, body);
    LLVMPositionBuilderAtEnd(builder, chunk);
    begin_chunk(&feeder, widened, busy);
    LLVMBuildBr(builder, body);

    LLVMPositionBuilderBefore(builder, first);
    LLVMValueRef trip = take_trip(&feeder);
    for (unsigned r = 0; slice->filter && r < slice->recurrence_count; r++) {
        const struct scl_recurrence *recurrence = &slice->recurrences[r];
        LLVMValueRef value = recurrence->step
                                 ? scl_slice_advance(unit, recurrence, scl_emit_read(unit, feeder.starts[r]), trip)
                                 : recurrence->phi;
        for (unsigned u = 0; u < users[r].count; u++)
            for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(users[r].items[u]); i++)
                if (LLVMGetOperand(users[r].items[u], i) == recurrence->phi)
                    LLVMSetOperand(users[r].items[u], i, value);
    }
    if (slice->filter) {
        LLVMValueRef is_busy = LLVMBuildTrunc(builder, LLVMBuildLShr(builder, scl_emit_read(unit, busy), trip, ""),
                                              LLVMTypeOf(slice->filter), "");
        LLVMReplaceAllUsesWith(slice->filter, slice->idle_when ? LLVMBuildNot(builder, is_busy, "") : is_busy);
    }
    for (unsigned i = 0; i < slice->results.count; i++) {
        LLVMPositionBuilderBefore(builder, scl_inspect_after_phis(slice->results.items[i]));
        if (slice->results.items[i] != slice->filter)
            LLVMReplaceAllUsesWith(slice->results.items[i], load_result(&feeder, i, trip));
    }
}
