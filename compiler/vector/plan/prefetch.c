/* Plans prefetches for a kernel that walks memory in a way that the CPU's own prefetcher does not follow.
 *
 * GPU code often has each work-item load many elements a whole group apart, or takes a picture in small tiles, each of
 * which touches a few cache lines of many rows. Each such access also asks for the lines that it will need in a later
 * group. In a loop that strides by a group or by the range, an access asks instead for the lines of a later trip.
 *
 * The distance may be wrong: a prefetch changes no result, and cannot fault.
 */
#include "compiler/vector/plan/body.h"

#include "compiler/ir/address.h"
#include "compiler/ir/emit.h"

#include <sys/param.h>

enum {
    FEWEST_IN_ONE_ROW = 8, /* The CPU follows fewer streams by itself, if they are long. */
    MOST_PREFETCHES = 64,
    APART_BYTES = 256,                 /* Nearer accesses share one prefetch. */
    LEAST_AHEAD_BYTES = 1024,          /* Anything nearer would not arrive in time. */
    MOST_VISITS = 2 * MOST_PREFETCHES, /* For one index, which may be the last in a chain of additions. */
    TRIPS_AHEAD = 16,
    LEAST_STRIDE_BYTES = 512, /* From trip to trip. With less, neighbouring trips make one stream. */
    MOST_IN_A_LOOP = 8,
};

/* An index or an address, away from any border at which it is clamped. */
struct trend {
    uint64_t place;  /* Its value, with an arbitrary number for each unknown. Neighbours get places that are near. */
    uint64_t growth; /* From one group to the next in a row. What is not a sum of ids counts as constant. */
};

static struct trend add_scaled(struct trend sum, struct trend term, uint64_t factor)
{
    return (struct trend){sum.place + term.place * factor, sum.growth + term.growth * factor};
}

static struct trend unknown(const struct scl_lowering *lowering, LLVMValueRef value)
{
    uint64_t place = (uintptr_t)value * UINT64_C(0x9e3779b97f4a7c15);
    if (value == LLVMGetParam(lowering->item, SCL_ITEM_GLOBAL_ID))
        return (struct trend){place, MAX(lowering->variant->local_size[0], 1)};
    return (struct trend){place, value == LLVMGetParam(lowering->item, SCL_ITEM_GROUP_ID)};
}

static struct trend trend_of(const struct scl_body *body, LLVMValueRef value, unsigned *visits)
{
    int64_t constant;
    if (scl_inspect_constant(value, &constant))
        return (struct trend){(uint64_t)constant, 0};
    LLVMOpcode opcode = ++*visits > MOST_VISITS ? 0 : scl_inspect_opcode(value);
    if (opcode == LLVMGetElementPtr) {
        unsigned count;
        const struct scl_offset_term *terms = scl_inspect_offsets(body->analysis.unit, value, &count);
        struct trend sum = trend_of(body, LLVMGetOperand(value, 0), visits);
        for (unsigned i = 0; i < count; i++)
            if (terms[i].index)
                sum = add_scaled(sum, trend_of(body, terms[i].index, visits), (uint64_t)terms[i].bytes);
        return sum;
    }
    if (opcode == LLVMAdd || opcode == LLVMOr || opcode == LLVMSub) {
        struct trend left = trend_of(body, LLVMGetOperand(value, 0), visits);
        return add_scaled(left, trend_of(body, LLVMGetOperand(value, 1), visits), opcode == LLVMSub ? UINT64_MAX : 1);
    }
    if ((opcode == LLVMMul || opcode == LLVMShl) && scl_inspect_constant(LLVMGetOperand(value, 1), &constant))
        return add_scaled((struct trend){0}, trend_of(body, LLVMGetOperand(value, 0), visits),
                          opcode == LLVMMul ? (uint64_t)constant : UINT64_C(1) << (constant & 63));
    if (opcode && LLVMIsACastInst(value))
        return trend_of(body, LLVMGetOperand(value, 0), visits);
    int64_t stride = opcode ? scl_analysis_shape(&body->analysis, value).stride : 0;
    for (unsigned i = 0; stride && i < (unsigned)LLVMGetNumOperands(value); i++)
        if (scl_analysis_shape(&body->analysis, LLVMGetOperand(value, i)).stride == stride)
            return trend_of(body, LLVMGetOperand(value, i), visits);
    return unknown(body->lowering, value);
}

static bool moves_along_a_row(const struct scl_body *body, LLVMValueRef instruction)
{
    if (!scl_map_get(&body->accesses, instruction) ||
        scl_inspect_space(scl_inspect_address(instruction)) != SCL_SPACE_GLOBAL)
        return false;
    struct scl_shape shape = scl_analysis_shape(&body->analysis, scl_inspect_address(instruction));
    return shape.kind != SCL_SHAPE_VARYING && shape.stride > 0 && shape.stride <= SCL_CACHE_LINE_BYTES;
}

static void add_prefetch(struct scl_body *body, LLVMValueRef access, struct scl_distance distance)
{
    struct scl_distance *copy = SCL_NEW(body->analysis.unit, struct scl_distance, 1);
    *copy = distance;
    scl_map_set(body->analysis.unit, &body->prefetches, access, copy);
}

/* A constant, or a value that is the same for the whole gang on every trip. Anything else is no distance. */
static struct scl_distance as_distance(const struct scl_body *body, LLVMValueRef value, unsigned header)
{
    int64_t constant;
    if (scl_inspect_constant(value, &constant))
        return (struct scl_distance){NULL, (uint64_t)constant};
    return (struct scl_distance){value, scl_cfg_is_invariant(&body->analysis.cfg, value, header) &&
                                            scl_shape_is_scalar(scl_analysis_shape(&body->analysis, value))};
}

/* How far an integer moves on each trip, as far as its first operand that moves tells. */
static struct scl_distance advance_of(const struct scl_body *body, LLVMValueRef value, unsigned header,
                                      unsigned *visits)
{
    const struct scl_distance none = {0};
    if (scl_cfg_is_invariant(&body->analysis.cfg, value, header) || ++*visits > MOST_VISITS)
        return none;
    LLVMOpcode opcode = scl_inspect_opcode(value);
    for (unsigned i = 0; opcode == LLVMPHI && i < LLVMCountIncoming(value); i++) {
        LLVMValueRef next = LLVMGetIncomingValue(value, i);
        for (unsigned side = 0; scl_inspect_opcode(next) == LLVMAdd && side < 2; side++)
            if (LLVMGetOperand(next, side) == value)
                return as_distance(body, LLVMGetOperand(next, 1 - side), header);
    }
    if (opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMTrunc)
        return advance_of(body, LLVMGetOperand(value, 0), header, visits);
    if (opcode != LLVMAdd && opcode != LLVMOr && opcode != LLVMMul && opcode != LLVMShl)
        return none;
    struct scl_distance advance = advance_of(body, LLVMGetOperand(value, 0), header, visits);
    LLVMValueRef other = LLVMGetOperand(value, advance.bytes ? 1 : 0);
    if (!advance.bytes && opcode != LLVMShl)
        advance = advance_of(body, LLVMGetOperand(value, 1), header, visits);
    if (opcode == LLVMAdd || opcode == LLVMOr || !advance.bytes)
        return advance;
    struct scl_distance scale = as_distance(body, other, header);
    if (scale.factor && (advance.factor || opcode == LLVMShl))
        return none;
    return (struct scl_distance){advance.factor ? advance.factor : scale.factor,
                                 opcode == LLVMShl ? advance.bytes << (scale.bytes & 63) : advance.bytes * scale.bytes};
}

static void plan_later_trips(struct scl_body *body, unsigned b)
{
    const struct scl_block *blocks = body->analysis.cfg.blocks;
    unsigned header = b, count = 0;
    while (!blocks[header].is_header)
        header = blocks[header].parent;
    struct scl_address earlier[MOST_IN_A_LOOP];
    SCL_EACH_IN_BLOCK (access, blocks[b].ref) {
        if (count == MOST_IN_A_LOOP || !moves_along_a_row(body, access))
            continue;
        struct scl_address address = scl_address_decompose(body->analysis.unit, scl_inspect_address(access));
        struct scl_distance advance = {0};
        for (unsigned i = 0; i < address.term_count && !advance.bytes; i++) {
            advance = advance_of(body, address.terms[i].value, header, &(unsigned){0});
            advance.bytes *= address.terms[i].scale_bytes;
        }
        bool is_new = (int64_t)advance.bytes >= (advance.factor ? 1 : LEAST_STRIDE_BYTES);
        for (unsigned i = 0; i < count; i++)
            is_new = is_new && !(scl_address_same_base(&earlier[i], &address) &&
                                 (uint64_t)earlier[i].offset_bytes - (uint64_t)address.offset_bytes + APART_BYTES <
                                     2ULL * APART_BYTES);
        if (!is_new)
            continue;
        earlier[count++] = address;
        add_prefetch(body, access, (struct scl_distance){advance.factor, advance.bytes * TRIPS_AHEAD});
    }
}

void scl_body_plan_prefetches(struct scl_body *body, unsigned b)
{
    const struct scl_block *block = &body->analysis.cfg.blocks[b];
    uint32_t flags = body->lowering->variant->flags;
    bool has_rows = flags & SCL_VARIANT_LARGE_ROWS;
    if (flags & (SCL_VARIANT_LONG_WALKS | SCL_VARIANT_UNCACHED) && block->loop_depth && body->gang.lanes > 1)
        plan_later_trips(body, b);
    /* A loop that lanes leave at different times, such as over a window that the edge clips, tends to be short. A long
     * one tends to read again what is already in the cache. */
    bool is_in_short_loop = has_rows && body->analysis.cfg.blocks[body->analysis.flows[b].mask_owner].loop_depth;
    if (!(has_rows || flags & SCL_VARIANT_UNCACHED) || (block->loop_depth && !is_in_short_loop) ||
        body->gang.lanes == 1)
        return;
    struct trend trends[MOST_PREFETCHES];
    LLVMValueRef accesses[MOST_PREFETCHES];
    unsigned count = 0;
    SCL_EACH_IN_BLOCK (instruction, block->ref) {
        if (count == MOST_PREFETCHES || !moves_along_a_row(body, instruction) ||
            (!has_rows && !LLVMIsALoadInst(instruction)))
            continue;
        accesses[count] = instruction;
        trends[count] = trend_of(body, scl_inspect_address(instruction), &(unsigned){0});
        bool is_new = (int64_t)trends[count].growth > 0;
        for (unsigned i = 0; i < count; i++)
            is_new = is_new && trends[i].place - trends[count].place + APART_BYTES - 1 >= 2 * APART_BYTES - 1;
        count += is_new;
    }
    for (unsigned i = 0; (has_rows || count >= FEWEST_IN_ONE_ROW) && i < count; i++)
        add_prefetch(body, accesses[i],
                     (struct scl_distance){NULL, roundup((uint64_t)LEAST_AHEAD_BYTES, trends[i].growth)});
}
