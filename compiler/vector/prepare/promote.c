/* Keeps in a register what a loop updates at one address, on only some of its trips.
 *
 * LLVM promotes only what every trip stores, since the address may be invalid otherwise. Here the first trip that
 * needs the value loads it, and it is stored after the loop if any trip changed it.
 *
 *     for (...)                      for (...)
 *         if (near)          =>          if (near) { if (!loaded) sum = *p, loaded = true; sum += term; }
 *             *p += term;            if (loaded) *p = sum;
 *
 * Requires: loops are formed, and invariant addresses are computed outside them.
 * Ensures: such values are in private variables, for SROA.
 */
#include "compiler/vector/vector.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/address.h"
#include "compiler/ir/emit.h"
#include "compiler/vector/analysis/objects.h"

#include <string.h>

/* In one loop. The first bounds the pairs to compare, and the second the registers taken. */
enum { MOST_ACCESSES = 128, MOST_PROMOTED_BYTES = 64 };

struct access {
    LLVMValueRef instruction;
    unsigned block;
    struct scl_address address;
    int64_t bytes;
    scl_object_set objects;
};

/* A set of a loop's blocks that hold accesses, each named by its first access in the list. */
struct block_set {
    uint64_t bits[MOST_ACCESSES / 64];
};

struct location {
    struct scl_values accesses; /* In the order of their blocks. */
    LLVMValueRef address, variable;
    unsigned alignment;
    struct block_set used_in, stored_in;
    struct record *record;
    struct location *next;
};

/* Locations that the same blocks use, and the same blocks store. They share their tests. */
struct record {
    struct location *locations;
    LLVMValueRef entering;      /* The terminator before the loop. */
    struct scl_values resuming; /* The first instruction of each block after it. */
    struct scl_values firsts;   /* The first access to any of the locations, in each block that has one. */
    struct record *next;
};

struct promoter {
    struct scl_unit *unit;
    struct scl_cfg cfg;
    struct scl_objects objects;
    struct scl_map taken; /* The accesses that an outer loop has promoted. */
    struct record *records;
    struct access accesses[MOST_ACCESSES]; /* Of the loop in hand. */
    unsigned count;
};

/* Returns false if the loop does anything else with memory, such as waiting at a barrier. */
static bool list_accesses(struct promoter *promoter, unsigned header)
{
    promoter->count = 0;
    for (unsigned b = header; b < promoter->cfg.blocks[header].end; b++)
        SCL_EACH_IN_BLOCK (instruction, promoter->cfg.blocks[b].ref) {
            if (!scl_inspect_is_plain_access(instruction)) {
                if (scl_ir_reads_memory(instruction) || scl_ir_has_side_effects(instruction))
                    return false;
                continue;
            }
            LLVMValueRef address = scl_inspect_address(instruction);
            scl_object_set objects = scl_objects_reached(&promoter->objects, address);
            if (!objects || scl_map_get(&promoter->taken, instruction))
                continue;
            if (promoter->count == MOST_ACCESSES)
                return false;
            promoter->accesses[promoter->count++] = (struct access){
                instruction, b, scl_address_decompose(promoter->unit, address),
                (int64_t)scl_inspect_bytes(promoter->unit, scl_inspect_accessed_type(instruction)), objects};
        }
    return true;
}

static bool are_apart(const struct access *a, const struct access *b)
{
    if (!(a->objects & b->objects))
        return true;
    int64_t distance = (int64_t)((uint64_t)b->address.offset_bytes - (uint64_t)a->address.offset_bytes);
    return scl_address_same_base(&a->address, &b->address) && (distance >= a->bytes || distance <= -b->bytes);
}

static bool are_alike(const struct access *a, const struct access *b)
{
    return scl_address_same_base(&a->address, &b->address) && a->address.offset_bytes == b->address.offset_bytes &&
           scl_inspect_accessed_type(a->instruction) == scl_inspect_accessed_type(b->instruction);
}

/* Returns NULL unless the loop loads what `store` stores, and touches those bytes in no other way. */
static struct location *find_location(const struct promoter *promoter, const struct access *store)
{
    struct location location = {.address = scl_inspect_address(store->instruction),
                                .alignment = LLVMGetAlignment(store->instruction)};
    bool is_loaded = false;
    for (unsigned i = 0, first_of_block = 0; i < promoter->count; i++) {
        const struct access *access = &promoter->accesses[i];
        if (access->block != promoter->accesses[first_of_block].block)
            first_of_block = i;
        if (are_apart(store, access))
            continue;
        if (!are_alike(store, access))
            return NULL;
        scl_values_add(promoter->unit, &location.accesses, access->instruction);
        if (LLVMGetAlignment(access->instruction) < location.alignment)
            location.alignment = LLVMGetAlignment(access->instruction);
        uint64_t bit = UINT64_C(1) << first_of_block % 64;
        location.used_in.bits[first_of_block / 64] |= bit;
        if (LLVMIsAStoreInst(access->instruction))
            location.stored_in.bits[first_of_block / 64] |= bit;
        else
            is_loaded = true;
    }
    return is_loaded ? memcpy(SCL_NEW(promoter->unit, struct location, 1), &location, sizeof location) : NULL;
}

static struct record *add_record(struct promoter *promoter, unsigned header)
{
    const struct scl_block *blocks = promoter->cfg.blocks;
    struct record *record = SCL_NEW(promoter->unit, struct record, 1);
    record->entering = LLVMGetBasicBlockTerminator(blocks[blocks[header].parent].ref);
    for (unsigned b = header; b < blocks[header].end; b++)
        for (unsigned i = 0; i < blocks[b].successor_count; i++) {
            const struct scl_block *exit = &blocks[blocks[b].successors[i]];
            if (blocks[b].successors[i] < blocks[header].end || exit->predecessors[0] != b)
                continue;
            LLVMValueRef first = scl_inspect_after_phis(LLVMGetFirstInstruction(exit->ref));
            scl_values_add(promoter->unit, &record->resuming, first);
        }
    record->next = promoter->records;
    return promoter->records = record;
}

static bool are_same_blocks(const struct block_set *a, const struct block_set *b)
{
    return !memcmp(a, b, sizeof *a);
}

static void plan_loop(struct promoter *promoter, unsigned header)
{
    const struct record *earlier = promoter->records;
    int64_t bytes = 0;
    for (unsigned i = 0; i < promoter->count; i++) {
        const struct access *store = &promoter->accesses[i];
        if (!LLVMIsAStoreInst(store->instruction) || scl_map_get(&promoter->taken, store->instruction) ||
            bytes + store->bytes > MOST_PROMOTED_BYTES ||
            scl_inspect_space(scl_inspect_address(store->instruction)) == SCL_SPACE_GENERIC ||
            !scl_cfg_is_invariant(&promoter->cfg, scl_inspect_address(store->instruction), header))
            continue;
        struct location *location = find_location(promoter, store);
        if (!location)
            continue;
        bytes += store->bytes;
        for (unsigned j = 0; j < location->accesses.count; j++)
            scl_map_set(promoter->unit, &promoter->taken, location->accesses.items[j], location);
        struct record *record = promoter->records;
        while (record != earlier && !(are_same_blocks(&record->locations->used_in, &location->used_in) &&
                                      are_same_blocks(&record->locations->stored_in, &location->stored_in)))
            record = record->next;
        if (record == earlier)
            record = add_record(promoter, header);
        location->next = record->locations;
        record->locations = location;
        location->record = record;
    }
}

static void find_firsts(const struct promoter *promoter)
{
    for (unsigned i = 0; i < promoter->count; i++) {
        LLVMValueRef access = promoter->accesses[i].instruction;
        const struct location *location = scl_map_get(&promoter->taken, access);
        struct scl_values *firsts = location ? &location->record->firsts : NULL;
        if (firsts && (!firsts->count ||
                       LLVMGetInstructionParent(firsts->items[firsts->count - 1]) != LLVMGetInstructionParent(access)))
            scl_values_add(promoter->unit, firsts, access);
    }
}

/* Leaves the builder in a new block, which runs before `instruction` if the variable `flag` is `expected`. */
static void open_test(struct scl_unit *unit, LLVMValueRef instruction, LLVMValueRef flag, bool expected)
{
    LLVMBasicBlockRef rest = scl_emit_split_before(unit, instruction), taken = scl_emit_block(unit, "promoted");
    if (expected)
        LLVMBuildCondBr(unit->builder, scl_emit_read(unit, flag), taken, rest);
    else
        scl_emit_likely_branch(unit, scl_emit_read(unit, flag), rest, taken);
    LLVMPositionBuilderAtEnd(unit->builder, taken);
    LLVMPositionBuilderBefore(unit->builder, LLVMBuildBr(unit->builder, rest));
}

static void set_flag(struct scl_unit *unit, LLVMValueRef flag, bool value)
{
    LLVMBuildStore(unit->builder, scl_emit_integer(scl_emit_int_type(unit, 1), value), flag);
}

static LLVMValueRef add_flag(struct scl_unit *unit)
{
    LLVMValueRef flag = scl_emit_variable(unit, scl_emit_int_type(unit, 1));
    set_flag(unit, flag, false);
    return flag;
}

static void promote(struct scl_unit *unit, const struct record *record)
{
    LLVMPositionBuilderBefore(unit->builder, record->entering);
    LLVMValueRef loaded = add_flag(unit);
    LLVMValueRef changed =
        are_same_blocks(&record->locations->used_in, &record->locations->stored_in) ? loaded : add_flag(unit);
    for (struct location *location = record->locations; location; location = location->next) {
        LLVMTypeRef type = scl_inspect_accessed_type(location->accesses.items[0]);
        location->variable = scl_emit_variable(unit, type);
        LLVMBuildStore(unit->builder, LLVMConstNull(type), location->variable);
    }
    for (unsigned i = 0; i < record->firsts.count; i++) {
        open_test(unit, record->firsts.items[i], loaded, false);
        for (const struct location *location = record->locations; location; location = location->next)
            LLVMBuildStore(
                unit->builder,
                scl_emit_load(unit, LLVMGetAllocatedType(location->variable), location->address, location->alignment),
                location->variable);
        LLVMPositionBuilderBefore(unit->builder, record->firsts.items[i]);
        set_flag(unit, loaded, true);
    }
    for (unsigned i = 0; i < record->resuming.count; i++) {
        open_test(unit, record->resuming.items[i], changed, true);
        for (const struct location *location = record->locations; location; location = location->next)
            scl_emit_store(unit, scl_emit_read(unit, location->variable), location->address, location->alignment);
    }
    for (const struct location *location = record->locations; location; location = location->next)
        for (unsigned i = 0; i < location->accesses.count; i++) {
            LLVMValueRef access = location->accesses.items[i];
            LLVMSetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0, location->variable);
            LLVMSetAlignment(access, 1);
            LLVMPositionBuilderBefore(unit->builder, access);
            if (LLVMIsAStoreInst(access))
                set_flag(unit, changed, true);
        }
}

bool scl_vector_promote_sums(struct scl_lowering *lowering)
{
    struct promoter *promoter = SCL_NEW(lowering->unit, struct promoter, 1);
    promoter->unit = lowering->unit;
    promoter->cfg = scl_cfg_build(lowering->unit, lowering->item);
    promoter->objects = scl_objects_list(lowering);
    for (unsigned b = 0; b < promoter->cfg.count; b++)
        if (promoter->cfg.blocks[b].is_header && list_accesses(promoter, b)) {
            plan_loop(promoter, b);
            find_firsts(promoter);
        }
    for (const struct record *record = promoter->records; record; record = record->next)
        promote(lowering->unit, record);
    return true;
}
