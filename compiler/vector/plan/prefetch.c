/* Plans prefetches for a kernel that walks memory in a way that the CPU's own prefetcher does not follow.
 *
 * GPU code often has each work-item load many elements a whole group apart, or takes a picture in small tiles, each of
 * which touches a few cache lines of many rows. Each such access also asks for the lines that it will need in a later
 * group. The distance may be wrong: a prefetch changes no result, and cannot fault.
 */
#include "compiler/vector/plan/body.h"

#include "compiler/ir/emit.h"

#include <sys/param.h>

enum {
    FEWEST_IN_ONE_ROW = 8, /* The CPU follows fewer streams by itself, if they are long. */
    MOST_PREFETCHES = 64,
    APART_BYTES = 256,                 /* Nearer accesses share one prefetch. */
    LEAST_AHEAD_BYTES = 1024,          /* Anything nearer would not arrive in time. */
    MOST_VISITS = 2 * MOST_PREFETCHES, /* For one index, which may be the last in a chain of additions. */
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

void scl_body_plan_prefetches(struct scl_body *body, unsigned b)
{
    const struct scl_block *block = &body->analysis.cfg.blocks[b];
    uint32_t flags = body->lowering->variant->flags;
    bool has_rows = flags & SCL_VARIANT_LARGE_ROWS;
    if (!(has_rows || flags & SCL_VARIANT_UNCACHED) || block->loop_depth || body->gang.lanes == 1)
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
        scl_map_set(body->analysis.unit, &body->prefetches, accesses[i],
                    scl_emit_i64(body->analysis.unit, (int64_t)roundup((uint64_t)LEAST_AHEAD_BYTES, trends[i].growth)));
}
