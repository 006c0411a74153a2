/* Finds the loops of the item function, whose control flow is still as the program has it, and counts their trips.
 *
 * Each back edge makes a loop of its own. A cycle that can be entered at several blocks makes none, and no trips
 * are then counted, since nothing says where an iteration begins.
 */
#include "compiler/check/instrumenter.h"

static void add_predecessors(struct scl_unit *unit, LLVMValueRef block, struct scl_values *list)
{
    SCL_EACH_USE (use, block)
        scl_values_add(unit, list, LLVMBasicBlockAsValue(LLVMGetInstructionParent(LLVMGetUser(use))));
}

static void add_loop(struct scl_instrumenter *checker, LLVMValueRef header, LLVMValueRef latch)
{
    struct scl_unit *unit = checker->unit;
    struct scl_check_loop *loop = SCL_NEW(unit, struct scl_check_loop, 1);
    *loop = (struct scl_check_loop){LLVMValueAsBasicBlock(header), .latch = LLVMValueAsBasicBlock(latch)};
    struct scl_values pending = {0};
    scl_map_set(unit, &loop->has_block, header, header);
    scl_values_add(unit, &loop->blocks, header);
    scl_values_add(unit, &pending, latch);
    while (pending.count) {
        LLVMValueRef block = pending.items[--pending.count];
        if (scl_map_get(&loop->has_block, block))
            continue;
        if (!LLVMGetFirstUse(block)) {
            checker->is_irreducible = true;
            return;
        }
        scl_map_set(unit, &loop->has_block, block, block);
        scl_values_add(unit, &loop->blocks, block);
        add_predecessors(unit, block, &pending);
    }
    for (unsigned i = 0; i < loop->blocks.count; i++) {
        struct scl_check_loops *link = SCL_NEW(unit, struct scl_check_loops, 1);
        *link = (struct scl_check_loops){loop, scl_map_get(&checker->loops, loop->blocks.items[i])};
        scl_map_set(unit, &checker->loops, loop->blocks.items[i], link);
    }
}

/* A search in depth, in which an edge to a block that is still open is a back edge. */
static void find_loops(struct scl_instrumenter *checker)
{
    struct visit {
        unsigned next_successor;
        bool is_open;
    };
    struct scl_unit *unit = checker->unit;
    struct scl_map visits = {0};
    struct scl_values path = {0};
    scl_values_add(unit, &path, LLVMBasicBlockAsValue(LLVMGetEntryBasicBlock(checker->lowering->item)));
    while (path.count) {
        LLVMValueRef block = path.items[path.count - 1];
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(LLVMValueAsBasicBlock(block));
        if (!scl_map_get(&visits, block))
            scl_map_set(unit, &visits, block, SCL_NEW(unit, struct visit, 1));
        struct visit *visit = scl_map_get(&visits, block);
        visit->is_open = visit->next_successor < LLVMGetNumSuccessors(branch);
        if (!visit->is_open) {
            path.count--;
            continue;
        }
        LLVMValueRef next = LLVMBasicBlockAsValue(LLVMGetSuccessor(branch, visit->next_successor++));
        const struct visit *known = scl_map_get(&visits, next);
        if (!known)
            scl_values_add(unit, &path, next);
        else if (known->is_open)
            add_loop(checker, next, block);
    }
}

const struct scl_check_loops *scl_check_loops_around(struct scl_instrumenter *checker, LLVMValueRef instruction)
{
    if (!checker->has_found_loops)
        find_loops(checker);
    checker->has_found_loops = true;
    return scl_map_get(&checker->loops, LLVMBasicBlockAsValue(LLVMGetInstructionParent(instruction)));
}

bool scl_check_loop_has(const struct scl_check_loop *loop, LLVMBasicBlockRef block)
{
    return scl_map_get(&loop->has_block, LLVMBasicBlockAsValue(block));
}

static LLVMValueRef count_trips(struct scl_instrumenter *checker, const struct scl_check_loop *loop)
{
    struct scl_unit *unit = checker->unit;
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    LLVMPositionBuilder(builder, loop->header, LLVMGetFirstInstruction(loop->header));
    LLVMValueRef trips = LLVMBuildPhi(builder, checker->word, "");
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(loop->latch));
    LLVMValueRef next = LLVMBuildAdd(builder, trips, scl_emit_i64(unit, 1), "");
    LLVMDisposeBuilder(builder);
    struct scl_values edges = {0};
    add_predecessors(unit, LLVMBasicBlockAsValue(loop->header), &edges);
    for (unsigned i = 0; i < edges.count; i++) {
        LLVMBasicBlockRef from = LLVMValueAsBasicBlock(edges.items[i]);
        LLVMValueRef value = from == loop->latch ? next : LLVMConstNull(checker->word);
        for (const struct scl_check_loops *at = scl_map_get(&checker->loops, edges.items[i]); at; at = at->next)
            if (at->loop->header == loop->header && from != loop->latch)
                value = trips;
        LLVMAddIncoming(trips, &value, &from, 1);
    }
    return trips;
}

/* A `continue` may be a second back edge, and work-items need not take the same one. */
LLVMValueRef scl_check_trips(struct scl_instrumenter *checker, LLVMValueRef instruction)
{
    const struct scl_check_loops *loops = scl_check_loops_around(checker, instruction);
    struct scl_values headers = {0};
    struct scl_map sums = {0};
    for (; loops && !checker->is_irreducible; loops = loops->next) {
        struct scl_check_loop *loop = loops->loop;
        LLVMValueRef header = LLVMBasicBlockAsValue(loop->header), sum = scl_map_get(&sums, header);
        loop->trips = loop->trips ? loop->trips : count_trips(checker, loop);
        if (!sum)
            scl_values_add(checker->unit, &headers, header);
        scl_map_set(checker->unit, &sums, header,
                    sum ? LLVMBuildAdd(checker->builder, sum, loop->trips, "") : loop->trips);
    }
    LLVMValueRef digest = NULL;
    for (unsigned i = 0; i < headers.count; i++)
        digest = scl_check_digest(checker->unit, digest, scl_map_get(&sums, headers.items[i]));
    return digest ? digest : LLVMConstNull(checker->word);
}
