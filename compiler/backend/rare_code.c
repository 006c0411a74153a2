/* Moves what only rare code needs into that code. LLVM hoists the addresses of an access's slow way out of loops, and
 * shares them between accesses, so that every gang would compute them and keep them in registers.
 *
 * Requires: no optimisation follows.
 * Ensures: within a budget for copies, no pure instruction outside rare code is used only inside it.
 */
#include "compiler/backend/backend.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"

/* Blocks that are reached only through one that is rare. */
struct region {
    LLVMBasicBlockRef first;
    const struct region *outer;
    unsigned depth;
};

struct sinker {
    struct scl_unit *unit;
    struct scl_map regions; /* From a block to the innermost that it is known to lie in. */
    long copies_left;
};

static const struct region *common(const struct region *a, const struct region *b)
{
    while (a && b && a != b)
        if (a->depth > b->depth)
            a = a->outer;
        else
            b = b->outer;
    return b ? a : NULL;
}

/* A predecessor that comes later counts as lying in no region. */
static void find_region(struct sinker *sinker, LLVMBasicBlockRef block)
{
    const struct region *region = NULL;
    bool is_first = true;
    SCL_EACH_USE (use, LLVMBasicBlockAsValue(block)) {
        const struct region *from = scl_map_get(&sinker->regions, LLVMGetInstructionParent(LLVMGetUser(use)));
        region = is_first ? from : common(region, from);
        is_first = false;
    }
    if (scl_inspect_is_rare(sinker->unit, block)) {
        struct region *inner = SCL_NEW(sinker->unit, struct region, 1);
        *inner = (struct region){block, region, region ? region->depth + 1 : 0};
        region = inner;
    }
    scl_map_set(sinker->unit, &sinker->regions, block, (void *)region);
}

static bool is_cheap(LLVMValueRef value)
{
    return LLVMIsACastInst(value) || LLVMIsAGetElementPtrInst(value) || LLVMIsACmpInst(value) ||
           LLVMIsASelectInst(value) || LLVMIsAInsertElementInst(value) || LLVMIsAExtractElementInst(value) ||
           LLVMIsAShuffleVectorInst(value) ||
           (LLVMIsABinaryOperator(value) && !scl_inspect_is_division(value) && scl_inspect_opcode(value) != LLVMFDiv) ||
           scl_inspect_call(value, "llvm.smin.") || scl_inspect_call(value, "llvm.smax.") ||
           scl_inspect_call(value, "llvm.umin.") || scl_inspect_call(value, "llvm.abs.") || LLVMIsAFreezeInst(value);
}

/* The outermost region that holds the use but not the definition; or NULL. */
static const struct region *destination(const struct sinker *sinker, const struct region *home, LLVMUseRef use)
{
    const struct region *region = scl_map_get(&sinker->regions, scl_inspect_block_of_use(use)),
                        *shared = common(home, region);
    while (region && region != shared && region->outer != shared)
        region = region->outer;
    return region == shared ? NULL : region;
}

static void sink(struct sinker *sinker, LLVMValueRef value)
{
    const struct region *home = scl_map_get(&sinker->regions, LLVMGetInstructionParent(value));
    SCL_EACH_USE (use, value)
        if (!destination(sinker, home, use))
            return;
    struct scl_map copies = {0};
    for (LLVMUseRef use; (use = LLVMGetFirstUse(value));) {
        const struct region *region = destination(sinker, home, use);
        if (!scl_map_get(&copies, region)) {
            LLVMValueRef first = scl_inspect_after_phis(LLVMGetFirstInstruction(region->first));
            LLVMPositionBuilderBefore(sinker->unit->builder, first);
            scl_map_set(sinker->unit, &copies, region, scl_emit_clone(sinker->unit, value));
            sinker->copies_left--;
        }
        LLVMSetOperand(LLVMGetUser(use), scl_ir_operand_number(use), scl_map_get(&copies, region));
    }
    LLVMInstructionEraseFromParent(value);
    sinker->copies_left++;
}

bool scl_backend_sink_rare_code(struct scl_lowering *lowering)
{
    SCL_EACH_FUNCTION (function, lowering->unit->module) {
        struct sinker sinker = {.unit = lowering->unit};
        struct scl_values values = {0};
        SCL_EACH_BLOCK (block, function)
            find_region(&sinker, block);
        SCL_EACH_INSTRUCTION (instruction, function)
            if (is_cheap(instruction))
                scl_values_add(sinker.unit, &values, instruction);
        sinker.copies_left = values.count / 2;
        for (unsigned i = values.count; i-- > 0 && sinker.copies_left > 0;)
            sink(&sinker, values.items[i]);
    }
    return true;
}
