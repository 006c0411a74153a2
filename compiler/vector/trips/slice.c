/* Finds the slice of a loop. */
#include "compiler/vector/trips/slice.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/address.h"
#include "compiler/ir/filter.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/primitive.h"

enum { MOST_STORES = 64, MOST_ADVANCING = 24 };

static bool is_outside(const struct scl_slice *slice, LLVMValueRef value)
{
    return scl_cfg_is_invariant(slice->cfg, value, slice->header);
}

static LLVMValueRef next_of(const struct scl_slice *slice, LLVMValueRef phi)
{
    return scl_inspect_incoming(phi, slice->cfg->blocks[slice->end - 1].ref);
}

/* Arithmetic that can run for trips that never happen, and that is too cheap to be worth a result. */
static bool is_simple(LLVMValueRef value)
{
    bool is_index = scl_inspect_is(value, LLVMIntegerTypeKind) || scl_inspect_is(value, LLVMPointerTypeKind);
    return is_index && (LLVMIsACastInst(value) || LLVMIsAGetElementPtrInst(value) || LLVMIsAICmpInst(value) ||
                        LLVMIsASelectInst(value) || scl_inspect_call(value, "llvm.fsh") ||
                        (LLVMIsABinaryOperator(value) && !scl_inspect_is_division(value)));
}

/* Whether simple arithmetic leads to `value` from the phis in `ahead`. Takes it out of `budget`. */
static bool runs_ahead(const struct scl_slice *slice, const struct scl_map *ahead, LLVMValueRef value, int *budget)
{
    if (is_outside(slice, value) || scl_map_get(ahead, value))
        return true;
    if (!is_simple(value) || --*budget < 0)
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (!runs_ahead(slice, ahead, LLVMGetOperand(value, i), budget))
            return false;
    return true;
}

static void list_advancing(struct scl_slice *slice, struct scl_map *listed, LLVMValueRef value)
{
    if (is_outside(slice, value) || LLVMIsAPHINode(value) || scl_map_get(listed, value))
        return;
    scl_map_set(slice->unit, listed, value, value);
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        list_advancing(slice, listed, LLVMGetOperand(value, i));
    scl_values_add(slice->unit, &slice->advancing, value);
}

static void find_recurrences(struct scl_slice *slice)
{
    LLVMBasicBlockRef header = slice->cfg->blocks[slice->header].ref;
    struct scl_map listed = {0};
    SCL_EACH_PHI (phi, header)
        scl_map_set(slice->unit, &slice->members, phi, scl_inspect_is_scalar(LLVMTypeOf(phi)) ? phi : NULL);
    slice->recurrences = SCL_NEW(slice->unit, struct scl_recurrence, slice->members.count);
    for (bool changed = true; changed;) {
        changed = false;
        SCL_EACH_PHI (phi, header)
            if (scl_map_get(&slice->members, phi) &&
                !runs_ahead(slice, &slice->members, next_of(slice, phi), &(int){MOST_ADVANCING})) {
                scl_map_set(slice->unit, &slice->members, phi, NULL);
                changed = true;
            }
    }
    SCL_EACH_PHI (phi, header) {
        if (!scl_map_get(&slice->members, phi))
            continue;
        LLVMValueRef next = next_of(slice, phi);
        slice->recurrences[slice->recurrence_count++] =
            (struct scl_recurrence){phi, next, scl_address_step(slice->unit, phi, next)};
        list_advancing(slice, &listed, next);
    }
}

/* Returns false if the loop has an effect that could order its loads, or that cannot be told apart from them. */
static bool list_stores(const struct scl_slice *slice, struct scl_values *stores)
{
    for (unsigned b = slice->header; b < slice->end; b++)
        SCL_EACH_IN_BLOCK (instruction, slice->cfg->blocks[b].ref) {
            if (!scl_ir_has_side_effects(instruction))
                continue;
            bool is_relaxed =
                LLVMIsAAtomicRMWInst(instruction) && LLVMGetOrdering(instruction) == LLVMAtomicOrderingMonotonic;
            if ((!is_relaxed && !scl_inspect_is_plain_access(instruction)) || stores->count == MOST_STORES)
                return false;
            scl_values_add(slice->unit, stores, instruction);
        }
    return true;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

static uint64_t record_bytes(const struct scl_address *address, uint64_t bytes)
{
    for (unsigned i = 0; i < address->term_count; i++) {
        uint64_t scale = address->terms[i].scale_bytes;
        bytes = common_divisor(bytes, (int64_t)scale < 0 ? -scale : scale);
    }
    return bytes;
}

/* Whether the two are apart on any two trips: in different objects, or in different fields of an array's records. */
static bool never_meet(const struct scl_slice *slice, const struct scl_objects *objects, LLVMValueRef load,
                       LLVMValueRef store)
{
    struct scl_unit *unit = slice->unit;
    LLVMValueRef from = scl_inspect_address(load), to = scl_inspect_address(store);
    struct scl_address a = scl_address_decompose(unit, from), b = scl_address_decompose(unit, to);
    if (a.root != b.root) {
        bool may_be_private[] = {scl_inspect_space(from) % SCL_SPACE_GENERIC == SCL_SPACE_PRIVATE,
                                 scl_inspect_space(to) % SCL_SPACE_GENERIC == SCL_SPACE_PRIVATE};
        if (may_be_private[0] && may_be_private[1])
            return LLVMIsAAllocaInst(a.root) && LLVMIsAAllocaInst(b.root);
        return !(scl_objects_reached(objects, from) & scl_objects_reached(objects, to));
    }
    int64_t period = (int64_t)record_bytes(&b, record_bytes(&a, 0));
    if (period <= 0 || period > INT32_MAX || !is_outside(slice, a.root))
        return false;
    int64_t distance = (b.offset_bytes % period - a.offset_bytes % period + 2 * period) % period;
    return distance >= (int64_t)scl_inspect_bytes(unit, scl_inspect_accessed_type(load)) &&
           period - distance >= (int64_t)scl_inspect_bytes(unit, scl_inspect_accessed_type(store));
}

static bool is_known(const struct scl_slice *slice, LLVMValueRef value)
{
    return LLVMValueIsBasicBlock(value) || is_outside(slice, value) || scl_map_get(&slice->members, value);
}

static bool can_join(const struct scl_slice *slice, const struct scl_objects *objects, struct scl_values stores,
                     LLVMValueRef instruction)
{
    LLVMValueRef callee = scl_inspect_callee(instruction);
    if (scl_ir_has_side_effects(instruction) || scl_inspect_is(instruction, LLVMStructTypeKind) ||
        scl_inspect_is(instruction, LLVMArrayTypeKind) ||
        (LLVMIsACallInst(instruction) && !scl_primitive_has(instruction, SCL_TRAIT_ELEMENTWISE) &&
         !(callee && scl_ir_is_elementwise(LLVMGetIntrinsicID(callee)))))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++)
        if (!is_known(slice, LLVMGetOperand(instruction, i)))
            return false;
    for (unsigned i = 0; LLVMIsALoadInst(instruction) && i < stores.count; i++)
        if (!never_meet(slice, objects, instruction, stores.items[i]))
            return false;
    return true;
}

static void find_members(struct scl_slice *slice, const struct scl_objects *objects, struct scl_values stores)
{
    const struct scl_block *blocks = slice->cfg->blocks;
    slice->has_block = SCL_NEW(slice->unit, bool, slice->end - slice->header);
    for (unsigned b = slice->header; b < slice->end; b++) {
        bool is_in = true;
        for (unsigned i = 0; b > slice->header && i < blocks[b].predecessor_count; i++)
            is_in = is_in &&
                    scl_map_get(&slice->members, LLVMGetBasicBlockTerminator(blocks[blocks[b].predecessors[i]].ref));
        slice->has_block[b - slice->header] = is_in;
        SCL_EACH_IN_BLOCK (instruction, blocks[b].ref)
            if (is_in && !(b == slice->header && LLVMIsAPHINode(instruction)) &&
                can_join(slice, objects, stores, instruction))
                scl_map_set(slice->unit, &slice->members, instruction, instruction);
    }
}

/* The loop computes again what is simple, and has its own branches. */
static void find_inputs_and_results(struct scl_slice *slice)
{
    struct scl_map is_input = {0}, is_kept = {0};
    for (unsigned r = 0; r < slice->recurrence_count; r++)
        scl_map_set(slice->unit, &is_kept, slice->recurrences[r].phi, slice);
    struct scl_values moved = {0};
    for (unsigned b = slice->header; b < slice->end; b++)
        SCL_EACH_IN_BLOCK (member, slice->cfg->blocks[b].ref) {
            if (!scl_map_get(&slice->members, member) || scl_map_get(&is_kept, member))
                continue;
            bool stays = is_simple(member);
            for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(member); i++) {
                LLVMValueRef operand = LLVMGetOperand(member, i);
                bool is_from_outside = LLVMValueIsBasicBlock(operand) || is_outside(slice, operand);
                stays = stays && (is_from_outside || scl_map_get(&is_kept, operand));
                if (is_from_outside && (LLVMIsAInstruction(operand) || LLVMIsAArgument(operand)) &&
                    !scl_map_get(&is_input, operand)) {
                    scl_map_set(slice->unit, &is_input, operand, slice);
                    scl_values_add(slice->unit, &slice->inputs, operand);
                }
            }
            if (stays)
                scl_map_set(slice->unit, &is_kept, member, slice);
            else
                scl_values_add(slice->unit, &moved, member);
        }
    for (unsigned i = 0; i < moved.count; i++)
        SCL_EACH_USE (use, moved.items[i])
            if (!scl_map_get(&slice->members, LLVMGetUser(use)) || LLVMIsATerminatorInst(LLVMGetUser(use))) {
                scl_values_add(slice->unit, &slice->results, moved.items[i]);
                break;
            }
}

static void find_filter(struct scl_slice *slice)
{
    const struct scl_block *header = &slice->cfg->blocks[slice->header];
    unsigned idle_successor;
    LLVMValueRef condition = scl_filter_find(slice->cfg, slice->header, &idle_successor);
    if (!condition)
        return;
    unsigned carried = 0;
    SCL_EACH_PHI (phi, header->ref)
        carried += !scl_filter_keeps(slice->cfg, slice->header, phi);
    for (unsigned r = 0; r < slice->recurrence_count; r++)
        carried -= slice->recurrences[r].step != 0;
    for (unsigned i = 0; i < slice->results.count && !carried; i++)
        if (slice->results.items[i] == condition) {
            slice->filter = condition;
            slice->idle_when = idle_successor == 0;
        }
}

bool scl_slice_find(struct scl_slice *slice, const struct scl_objects *objects)
{
    const struct scl_block *blocks = slice->cfg->blocks;
    slice->end = blocks[slice->header].end;
    for (unsigned b = slice->header; b < slice->end; b++) {
        bool leaves =
            blocks[b].successors[0] >= slice->end || blocks[b].successors[blocks[b].successor_count - 1] >= slice->end;
        if (leaves != (b == slice->end - 1) || (b > slice->header && blocks[b].is_header))
            return false;
    }
    struct scl_values stores = {0};
    if (!list_stores(slice, &stores))
        return false;
    find_recurrences(slice);
    find_members(slice, objects, stores);
    find_inputs_and_results(slice);
    find_filter(slice);
    return slice->results.count;
}
