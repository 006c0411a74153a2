/* Finds the accesses with a varying index into something so small that registers serve better than a gather.
 *
 * A table in constant or local memory is read by permutes. An interleaved private array has a row of lanes for each
 * element, and selects choose among its rows.
 */
#include "compiler/vector/plan/lookups.h"

#include "compiler/ir/inspect.h"
#include "compiler/lower/lower.h"

#include <sys/param.h>

enum { MOST_DEPTH = 4, FEWEST_LANES = 4, PRICED_LANES = 8 /* That the cost of a gather stands for. */ };

#define UNBOUNDED UINT32_MAX

/* The most that an integer can be as an unsigned number, as far as its last few operations tell. */
static uint64_t bound_of(LLVMValueRef value, unsigned depth)
{
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(value));
    uint64_t all = bits < 32 ? (UINT64_C(1) << bits) - 1 : UNBOUNDED;
    int64_t constant;
    if (scl_inspect_constant(value, &constant))
        return MIN((uint64_t)constant, all);
    LLVMOpcode opcode = depth < MOST_DEPTH ? scl_inspect_opcode(value) : LLVMPHI;
    switch (opcode) {
    case LLVMZExt:
        return bound_of(LLVMGetOperand(value, 0), depth + 1);
    case LLVMAnd:
        return MIN(bound_of(LLVMGetOperand(value, 0), depth + 1), bound_of(LLVMGetOperand(value, 1), depth + 1));
    case LLVMOr:
    case LLVMXor:
        return MIN(bound_of(LLVMGetOperand(value, 0), depth + 1) + bound_of(LLVMGetOperand(value, 1), depth + 1), all);
    case LLVMURem:
        return bound_of(LLVMGetOperand(value, 1), depth + 1);
    case LLVMLShr:
        if (!scl_inspect_constant(LLVMGetOperand(value, 1), &constant) || constant < 0 || constant >= bits || bits > 64)
            return all;
        return MIN(UINT64_MAX >> (64 - bits) >> constant, all);
    default:
        return all;
    }
}

/* Narrows the table to the part that the index can reach, such as one row of a matrix. */
static void narrow_window(struct scl_lookup *lookup)
{
    const struct scl_address *address = &lookup->address;
    uint64_t reach = lookup->element_bytes;
    for (unsigned i = 0; i < address->term_count; i++) {
        struct scl_address_term term = address->terms[i];
        unsigned bits = MIN(LLVMGetIntTypeWidth(LLVMTypeOf(term.value)), 32);
        uint64_t bound = bound_of(term.value, 0);
        if (bound >> (bits - (term.is_signed || bits == 32)) || term.scale_bytes > lookup->bytes)
            return;
        reach += bound * term.scale_bytes;
    }
    if (address->offset_bytes < 0 || (uint64_t)address->offset_bytes >= lookup->bytes)
        return;
    lookup->start_bytes = (uint64_t)address->offset_bytes / lookup->element_bytes * lookup->element_bytes;
    lookup->bytes = MIN(reach + (uint64_t)address->offset_bytes, lookup->bytes) - lookup->start_bytes;
}

/* The size of a constant or a local variable; else 0. */
static uint64_t table_bytes(const struct scl_body *body, LLVMValueRef root)
{
    struct scl_lowering *lowering = body->lowering;
    if (LLVMIsAGlobalVariable(root))
        return LLVMIsGlobalConstant(root) && !LLVMIsDeclaration(root)
                   ? scl_inspect_bytes(lowering->unit, LLVMGlobalGetValueType(root))
                   : 0;
    for (unsigned i = lowering->parameter_count - lowering->locals.count; i < lowering->parameter_count; i++)
        if (LLVMGetParam(lowering->item, i) == root && !scl_lower_joins_columns(lowering))
            return lowering->inputs[i - SCL_ITEM_ARGUMENTS].bytes;
    return 0;
}

static bool plan_table(const struct scl_body *body, LLVMValueRef load, struct scl_lookup *lookup)
{
    const struct scl_target *target = &body->lowering->target;
    LLVMValueRef table = lookup->address.root;
    if (!target->permute.name || !LLVMIsALoadInst(load) || lookup->element_bytes > sizeof(uint32_t) ||
        (LLVMIsAGlobalVariable(table) && LLVMGetAlignment(table) < lookup->element_bytes))
        return false;
    lookup->bytes = table_bytes(body, table);
    narrow_window(lookup);
    uint64_t permutes = howmany(lookup->bytes, target->permute.vectors * target->vector_bits / 8);
    lookup->slots = (double)(permutes * howmany(body->gang.lanes * 32, target->vector_bits)) *
                    (target->costs->shuffle + target->costs->operation);
    return lookup->bytes > 0;
}

static bool plan_rows(const struct scl_body *body, LLVMValueRef access, struct scl_lookup *lookup)
{
    struct scl_address *address = &lookup->address;
    unsigned lane = 0;
    while (lane < address->term_count && address->terms[lane].value != LLVMGetParam(body->function, SCL_ITEM_LANE))
        lane++;
    if (lane == address->term_count || address->terms[lane].scale_bytes != lookup->element_bytes)
        return false;
    address->terms[lane] = address->terms[--address->term_count];
    lookup->bytes = scl_inspect_alloca_bytes(body->analysis.unit, address->root);
    lookup->row_bytes = (uint64_t)lookup->element_bytes * scl_gang_items(body->gang);
    lookup->row_count = lookup->bytes / lookup->row_bytes;

    const struct scl_target *target = &body->lowering->target;
    uint64_t vectors =
        lookup->row_count * howmany(body->gang.lanes * MAX(lookup->element_bytes * 8, 32), target->vector_bits);
    double load = target->costs->vector_access + target->costs->operation;
    lookup->slots = (double)vectors * (LLVMIsAStoreInst(access) ? load : load / 2);
    return vectors > 0 && powerof2(lookup->row_bytes);
}

/* LLVM folds a constant offset from a global into one expression. Returns what it is added to. */
static LLVMValueRef strip_offset(LLVMValueRef pointer, int64_t *offset_bytes)
{
    bool is_offset =
        LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMGetElementPtr &&
        LLVMGetGEPSourceElementType(pointer) == LLVMInt8TypeInContext(LLVMGetTypeContext(LLVMTypeOf(pointer))) &&
        scl_inspect_constant(LLVMGetOperand(pointer, 1), offset_bytes);
    return is_offset ? LLVMGetOperand(pointer, 0) : pointer;
}

bool scl_lookup_plan(const struct scl_body *body, LLVMValueRef access, struct scl_lookup *lookup)
{
    LLVMValueRef pointer = scl_inspect_address(access), root = pointer;
    LLVMTypeRef type = scl_inspect_accessed_type(access);
    while (LLVMIsAGetElementPtrInst(root))
        root = LLVMGetOperand(root, 0);
    int64_t offset_bytes = 0;
    LLVMValueRef object = strip_offset(root, &offset_bytes);
    if ((!LLVMIsAAllocaInst(object) && !table_bytes(body, object)) || body->gang.lanes < FEWEST_LANES ||
        !(body->lowering->variant->flags & SCL_VARIANT_OPTIMISED) ||
        scl_analysis_shape(&body->analysis, pointer).kind != SCL_SHAPE_VARYING)
        return false;
    struct scl_unit *unit = body->analysis.unit;
    *lookup = (struct scl_lookup){.address = scl_address_decompose(unit, pointer),
                                  .element_bytes = (unsigned)scl_inspect_bytes(unit, type)};
    if (lookup->address.root != root || LLVMGetAlignment(access) < lookup->element_bytes ||
        LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(unit->module), type) != 8ULL * lookup->element_bytes)
        return false;
    lookup->address.root = object;
    lookup->address.offset_bytes += offset_bytes;
    const struct scl_costs *costs = body->lowering->target.costs;
    return (LLVMIsAAllocaInst(root) ? plan_rows : plan_table)(body, access, lookup) &&
           lookup->slots < (costs->gather * body->gang.lanes / PRICED_LANES);
}
