/* Plans prefetches for a kernel that walks more stretches of memory at once than the CPU's own prefetcher follows.
 *
 * GPU code often has each work-item load many elements a whole group apart. Each such load also asks for the cache
 * lines that it will need in a later group. The distance may be wrong: a prefetch changes no result, and cannot fault.
 */
#include "compiler/vector/plan/body.h"

#include "compiler/ir/address.h"
#include "compiler/ir/emit.h"

#include <sys/param.h>

enum {
    FEWEST_PREFETCHES = 8,
    MOST_PREFETCHES = 64,
    APART_BYTES = 256,                 /* Nearer loads share one prefetch. */
    LEAST_AHEAD_BYTES = 1024,          /* Anything nearer would not arrive in time. */
    MOST_VISITS = 2 * MOST_PREFETCHES, /* For one index, which may be the last in a chain of additions. */
};

/* How much `value` grows from one group to the next in a row. What is not a sum of ids counts as constant. */
static uint64_t growth(const struct scl_lowering *lowering, LLVMValueRef value, unsigned *visits)
{
    if (value == LLVMGetParam(lowering->item, SCL_ITEM_GLOBAL_ID))
        return MAX(lowering->variant->local_size[0], 1);
    if (value == LLVMGetParam(lowering->item, SCL_ITEM_GROUP_ID))
        return 1;
    if (++*visits > MOST_VISITS || (!LLVMIsACastInst(value) && !LLVMIsABinaryOperator(value)))
        return 0;
    uint64_t left = growth(lowering, LLVMGetOperand(value, 0), visits);
    if (LLVMIsACastInst(value))
        return left;
    LLVMOpcode opcode = scl_inspect_opcode(value);
    if (opcode == LLVMAdd || opcode == LLVMOr || opcode == LLVMSub) {
        uint64_t right = growth(lowering, LLVMGetOperand(value, 1), visits);
        return opcode == LLVMSub ? left - right : left + right;
    }
    int64_t constant;
    if (!scl_inspect_constant(LLVMGetOperand(value, 1), &constant))
        return 0;
    return opcode == LLVMMul ? left * (uint64_t)constant : opcode == LLVMShl ? left << (constant & 63) : 0;
}

/* A whole number of groups ahead; 0 if the next group does not read further on. */
static int64_t ahead_bytes(const struct scl_lowering *lowering, const struct scl_address *address)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; i < address->term_count; i++)
        bytes += address->terms[i].scale_bytes * growth(lowering, address->terms[i].value, &(unsigned){0});
    return (int64_t)bytes > 0 ? (int64_t)roundup((uint64_t)LEAST_AHEAD_BYTES, bytes) : 0;
}

static bool reads_in_a_row(const struct scl_body *body, LLVMValueRef instruction)
{
    if (!LLVMIsALoadInst(instruction) || scl_inspect_space(scl_inspect_address(instruction)) != SCL_SPACE_GLOBAL)
        return false;
    struct scl_shape shape = scl_analysis_shape(&body->analysis, scl_inspect_address(instruction));
    return shape.kind != SCL_SHAPE_VARYING && shape.stride > 0 && shape.stride <= SCL_CACHE_LINE_BYTES;
}

static bool is_near(const struct scl_address *a, const struct scl_address *b)
{
    return scl_address_same_base(a, b) &&
           (uint64_t)a->offset_bytes - (uint64_t)b->offset_bytes + APART_BYTES - 1 < 2 * APART_BYTES - 1;
}

void scl_body_plan_prefetches(struct scl_body *body, unsigned b)
{
    const struct scl_block *block = &body->analysis.cfg.blocks[b];
    if (!(body->lowering->variant->flags & SCL_VARIANT_UNCACHED) || block->loop_depth || body->gang.lanes == 1)
        return;
    struct scl_address addresses[MOST_PREFETCHES];
    LLVMValueRef loads[MOST_PREFETCHES];
    unsigned count = 0;
    SCL_EACH_IN_BLOCK (instruction, block->ref) {
        if (count == MOST_PREFETCHES || !reads_in_a_row(body, instruction))
            continue;
        loads[count] = instruction;
        addresses[count] = scl_address_decompose(body->analysis.unit, scl_inspect_address(instruction));
        bool is_new = ahead_bytes(body->lowering, &addresses[count]) > 0;
        for (unsigned i = 0; i < count; i++)
            is_new = is_new && !is_near(&addresses[i], &addresses[count]);
        count += is_new;
    }
    for (unsigned i = 0; count >= FEWEST_PREFETCHES && i < count; i++)
        scl_map_set(body->analysis.unit, &body->prefetches, loads[i],
                    scl_emit_i64(body->analysis.unit, ahead_bytes(body->lowering, &addresses[i])));
}
